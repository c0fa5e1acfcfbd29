{# A numeric target on its own. #}

{# Whole numbers with more values than this are a measurement. #}
{% macro most_whole_classes() %}
    {{ return(20) }}
{% endmacro %}

{# Whether a target's numbers, given as `labels`, are classes: two values, or a few whole ones that repeat in its `rows`. #}
{% macro are_classes(labels, rows) %}
    {% set most = sqlgain.most_whole_classes() %}
    {% for label in labels if labels | length > 2 and ('n' in label | lower or label | float % 1 != 0) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(labels | length <= [most, [most / 2, rows / 2] | max] | min) }}
{% endmacro %}

{# One row: the target's mean, and how many values are infinite or too large to square. #}
{% macro outcome_mean(dataset) %}
    {% set weight = sqlgain.statistics(sqlgain.amounts(dataset)).weight %}
    select
        sum(case when abs(outcome) < 1e100 then {{ weight }} * outcome end) / {{ sqlgain.sum_of(weight) }} as mean,
        count(case when abs(outcome) >= 1e100 then 1 end) as infinite
    from ({{ sqlgain.training_rows(dataset, {}) }}) as training
{% endmacro %}

{# One row, from the target's own `histogram`: its standard deviation, the `low` and `high` caps, the
   rows beyond them, and the standard deviation with those rows capped.

   The usual range leaves out five rows at each end, or one in 200 of those that lack the commonest
   value. The caps lie as far again outside it. #}
{% macro outcome_caps(histogram, center) %}
    {% set deviation = 'sqrt(' ~ sqlgain.sum_of_squares('sum(weight)', 'sum({0}total)', 'sum({0}total_squares)') ~ ' / sum(weight))' %}
    with buckets as (
        select
            *,
            sum(row_count) over (order by bucket) - row_count as below,
            sum(row_count) over (order by bucket desc) - row_count as above,
            greatest(least(5, sum(row_count) over () / 10), (sum(row_count) over () - max(row_count) over ()) / 200) as left_out
        from {{ histogram }} as histogram
    ),
    caps as (
        select 2 * usual_low - usual_high as low_cap, 2 * usual_high - usual_low as high_cap
        from (
            select max(case when below <= left_out then low end) as usual_low, min(case when above <= left_out then high end) as usual_high
            from buckets
        ) as usual
    ),
    capped as (
        select *, coalesce(weight * cap, total) as capped_total, coalesce(weight * cap * cap, total_squares) as capped_total_squares
        from (
            select *, case when low > high_cap then high_cap when high < low_cap then low_cap end - ({{ sqlgain.number(center) }}) as cap
            from buckets
            cross join caps
        ) as compared
    )
    select
        {{ deviation.format('') }} as spread, min(low_cap) as low, min(high_cap) as high,
        sum(case when cap is null then 0 else row_count end) as beyond, {{ deviation.format('capped_') }} as capped_spread
    from capped
{% endmacro %}

{# Whether to cap the extreme values, by the row of `outcome_caps`: only if that removes a third of the variance. #}
{% macro needs_caps(spread, low, high, beyond, capped_spread) %}
    {{ return(beyond > 0 and low < high and capped_spread ** 2 < 2 / 3 * spread ** 2) }}
{% endmacro %}
