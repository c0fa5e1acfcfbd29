{# A numeric target on its own. #}

{# One row: how many different values the first so many `rows` have. #}
{% macro first_target_values(dataset, rows) %}
    select count(distinct class) from ({{ sqlgain.training_rows(dataset, {}) }} limit {{ rows }}) as first_rows
{% endmacro %}

{# One row: the target's mean, and how many values are infinite or too large to square. #}
{% macro outcome_mean(dataset) %}
    {% set weight = sqlgain.statistics(sqlgain.amounts(dataset)).weight %}
    select
        sum(case when abs(outcome) < 1e100 then {{ weight }} * outcome end) / {{ sqlgain.sum_of(weight) }},
        count(case when abs(outcome) >= 1e100 then 1 end)
    from ({{ sqlgain.training_rows(dataset, {}) }}) as training
{% endmacro %}

{# One row: the dataset's statistics. #}
{% macro dataset_statistics(dataset) %}
    select {{ sqlgain.statistic_list(sqlgain.statistics(sqlgain.amounts(dataset))) }}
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
        select 2 * first - last as low_cap, 2 * last - first as high_cap
        from (select max(low) filter (below <= left_out) as first, min(high) filter (above <= left_out) as last from buckets)
    ),
    capped as (
        select
            *,
            case when low > high_cap then high_cap when high < low_cap then low_cap end - {{ sqlgain.number(center) }} as cap,
            coalesce(weight * cap, total) as capped_total,
            coalesce(weight * cap * cap, total_squares) as capped_total_squares
        from buckets, caps
    )
    select {{ deviation.format('') }}, min(low_cap), min(high_cap), coalesce(sum(row_count) filter (cap is not null), 0), {{ deviation.format('capped_') }}
    from capped
{% endmacro %}
