{# What one attribute tells about the target once another is known: the basis of `select` and `pairs`.
   `counts` has a row per (pair, stratum, code, class), where a stratum is a value of the known one. #}

{# One row per pair: the conditional mutual information. Each stratum is scored, and shuffled, on its own. #}
{% macro stratified_gains(counts) %}
    with sizes as materialized ({{ sqlgain.branch_sizes(counts, ['pair', 'stratum']) }}),
    classes as materialized ({{ sqlgain.class_counts(counts, ['pair', 'stratum']) }})
    select
        pair,
        sum(total) as total,
        {%- for score in ['gain', 'expected_gain', 'class_entropy'] %}
        sum(total * {{ score }}) / sum(total) as {{ score }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from ({{ sqlgain.split_scores('sizes', 'classes', ['pair', 'stratum']) }}) as strata
    group by pair
{% endmacro %}

{# One row per pair: how far each branch's classes, over all strata together, are from what the strata
   alone would predict. Many thin strata drown an effect in the test above. If it has the same
   direction in all of them, this finds it (as Mantel and Haenszel's test does). #}
{% macro common_gains(counts) %}
    with predicted as (
        select pair, branch, class, sum(branch_weight * share) as predicted
        from (select pair, stratum, branch, sum(weight) as branch_weight from {{ counts }} group by all) as branches
        join (
            select pair, stratum, class, sum(weight) / sum(sum(weight)) over (partition by pair, stratum) as share
            from {{ counts }}
            group by pair, stratum, class
        ) as shares using (pair, stratum)
        group by all
    )
    select
        pair,
        sum(observed * ln(observed / predicted)) / sum(observed) as common_gain,
        greatest(1, (count(distinct branch) - 1) * (count(distinct class) - 1)) as common_freedom,
        {#- The test needs a few rows in every cell. #}
        min(smallest) >= 2 as is_testable
    from (select pair, branch, class, sum(weight) as observed from {{ counts }} group by all) as cells
    join (select *, min(predicted) over (partition by pair) as smallest from predicted) as predicted using (pair, branch, class)
    group by pair
{% endmacro %}

{# One row per pair: its gain less the expected gain, the `threshold` that chance reaches among so many
   `candidates`, and the same two for the common effect, if that is wanted. #}
{% macro conditional_gains(counts, weight_scale, candidates, base, with_common) %}
    with evidence as materialized (
        select pair, stratum, code as branch, class, {{ sqlgain.evidence_columns(weight_scale) }} from {{ counts }} as counts
    )
    select
        pair,
        {{ sqlgain.in_base(sqlgain.snapped('gain - expected_gain'), base) }} as adjusted_gain,
        {{ sqlgain.in_base(sqlgain.significance_threshold(sqlgain.degrees_of_freedom('expected_gain', 'total'), 'total', candidates), base) }} as threshold,
        {{ sqlgain.in_base('class_entropy', base) }} as class_entropy,
        {{ sqlgain.gives_target_away('gain', 'expected_gain', 'class_entropy', 'total') }} as gives_away
        {%- if with_common %},
        {{ sqlgain.in_base('is_testable::int * ' ~ sqlgain.snapped('common_gain - common_freedom / (2 * total)'), base) }} as common_gain,
        {{ sqlgain.in_base(sqlgain.significance_threshold('common_freedom', 'total', candidates), base) }} as common_threshold
        {%- endif %}
    from ({{ sqlgain.stratified_gains('evidence') }}) as stratified
    {%- if with_common %}
    join ({{ sqlgain.common_gains('evidence') }}) as common using (pair)
    {%- endif %}
{% endmacro %}
