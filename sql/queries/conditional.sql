{# What one attribute tells about the target once another is known: the basis of `select` and `pairs`.
   `counts` has a row per (pair, stratum, code, class), where a stratum is a value of the known one. #}

{# One row per pair: the conditional mutual information. Each stratum is scored, and shuffled, on its own. #}
{% macro stratified_gains(counts, measure) %}
    with sizes as materialized ({{ sqlgain.branch_sizes(counts, ['pair', 'stratum'], measure) }}),
    classes as materialized ({{ sqlgain.class_counts(counts, ['pair', 'stratum'], measure) }})
    select
        pair,
        sum(total) as total,
        {%- for score in ['gain', 'expected_gain', 'class_entropy', 'dispersion'] %}
        sum(total * {{ score }}) / sum(total) as {{ score }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from ({{ sqlgain.split_scores('sizes', 'classes', ['pair', 'stratum'], [], measure) }}) as strata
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

{# The same for a numeric target: how far each branch's mean is from what its strata would predict. #}
{% macro common_variance_gains(counts) %}
    select
        pair,
        sum(residual * residual / weight) / sum(weight) / 2 as common_gain,
        greatest(1, count(*) - 1) as common_freedom,
        min(weight) >= 5 as is_testable
    from (
        select pair, branch, sum(weight) as weight, sum(total - weight * stratum_mean) as residual
        from (
            select *, sum(total) over one_stratum / sum(weight) over one_stratum as stratum_mean
            from {{ counts }}
            window one_stratum as (partition by pair, stratum)
        ) as cells
        group by pair, branch
    ) as branches
    group by pair
{% endmacro %}

{# One row per pair: its gain less the expected gain, the `threshold` that chance reaches among so many
   `candidates`, and the same two for the common effect, if that is wanted. For a numeric target they
   are shares of its variance. #}
{% macro conditional_gains(dataset, counts, candidates, base, with_common) %}
    {% set measure, evidence = sqlgain.measure_of(dataset), '(total / dispersion)' %}
    {% set unit = 2 if measure == 'variance' else sqlgain.in_base(1, base) %}
    with evidence as materialized (
        select pair, stratum, code as branch, class, {{ sqlgain.evidence_columns(dataset) }} from {{ counts }} as counts
    )
    select
        pair,
        {{ unit }} * {{ sqlgain.snapped('gain - expected_gain') }} as adjusted_gain,
        {{ unit }} * {{ sqlgain.significance_threshold(sqlgain.degrees_of_freedom('expected_gain', evidence), evidence, candidates) }} as threshold,
        {{ unit }} * class_entropy as target_entropy,
        {{ sqlgain.gives_target_away('gain', 'expected_gain', 'class_entropy', 'total', measure) }} as gives_away
        {%- if with_common %},
        {{ unit }} * is_testable::int * {{ sqlgain.snapped('common_gain - common_freedom / (2 * ' ~ evidence ~ ')') }} as common_gain,
        {{ unit }} * {{ sqlgain.significance_threshold('common_freedom', evidence, candidates) }} as common_threshold
        {%- endif %}
    from ({{ sqlgain.stratified_gains('evidence', measure) }}) as stratified
    {%- if with_common %}
    join ({{ (sqlgain.common_variance_gains if measure == 'variance' else sqlgain.common_gains)('evidence') }}) as common using (pair)
    {%- endif %}
{% endmacro %}
