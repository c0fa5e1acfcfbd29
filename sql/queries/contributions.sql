{# What each part contributes to a change, as mix and as rate. DuckDB runs these. #}

{# One row per item of `parts`, which lists a part's number, and its weight and total in each
   period. A part with no rows in one period is given the other period's mean there, so all that it
   contributes is mix. #}
{% macro part_means(parts) %}
    select
        *,
        total_before / nullif(weight_before, 0) as mean_before,
        total_after / nullif(weight_after, 0) as mean_after,
        coalesce(mean_after - mean_before, 0) as change,
        coalesce((mean_before + mean_after) / 2, mean_before, mean_after) as middle
    from ({{ sqlgain.constants({
        'part': 'integer', 'weight_before': 'double', 'total_before': 'double', 'weight_after': 'double', 'total_after': 'double',
    }, parts) }}) as parts
{% endmacro %}

{# One row per part, with what it contributes to the change in a mean. Since s1 v1 - s0 v0 is the mean
   share times the change in value plus the change in share times the mean value, and the changes in
   share add up to 0, the contributions add up to the whole change. #}
{% macro mean_contributions(parts) %}
    select
        part, weight_before, weight_after, mean_before, mean_after,
        (share_after - share_before) * (middle - (overall_before + overall_after) / 2) as mix_effect,
        (share_before + share_after) / 2 * change as rate_effect,
        mix_effect + rate_effect as contribution,
        overall_before, overall_after
    from (
        select
            *,
            weight_before / sum(weight_before) over () as share_before,
            weight_after / sum(weight_after) over () as share_after,
            sum(total_before) over () / sum(weight_before) over () as overall_before,
            sum(total_after) over () / sum(weight_after) over () as overall_after
        from ({{ sqlgain.part_means(parts) }}) as means
    ) as shares
{% endmacro %}

{# The same for a total. A part contributes the change in its own total, and rows take the place of shares. #}
{% macro sum_contributions(parts) %}
    select
        part, weight_before, weight_after, total_before, total_after,
        (weight_after - weight_before) * middle as mix_effect,
        (weight_before + weight_after) / 2 * change as rate_effect,
        total_after - total_before as contribution,
        sum(total_before) over () as overall_before, sum(total_after) over () as overall_after
    from ({{ sqlgain.part_means(parts) }}) as means
{% endmacro %}
