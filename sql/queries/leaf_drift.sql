{# How far the spread of rows over a tree's leaves moved. #}

{# One row per outcome of `scored_rows`, with the rows that end there. `names` are the columns that
   the tree tests. The engine runs this. #}
{% macro stop_counts(dataset, names, tree) %}
    {% set computed = {'sqlgain_cases': sqlgain.frequency_of(dataset), 'sqlgain_weight': sqlgain.weight_of(dataset)} %}
    select sqlgain_outcome as outcome, sum(sqlgain_cases) as row_count, sum(sqlgain_weight) as weight
    from ({{ sqlgain.scored_rows(dataset.relation, names, computed, tree, false) }}) as scored
    where sqlgain_weight > 0
    group by sqlgain_outcome
{% endmacro %}

{# One row: the adjusted gain, `psi` and `new_share` of a tree's leaves. `weights` lists (node, period,
   weight), and a weight times `rows_per_weight` is a number of rows. #}
{% macro leaf_shift(weights, rows_per_weight, base) %}
    with counts as (
        select 0 as attribute, code, code as branch, class, weight * {{ sqlgain.number(rows_per_weight) }} as row_count, row_count as weight
        from (
            select code, class, sum(given) as weight
            from ({{ sqlgain.constants({'code': 'integer', 'class': 'integer', 'given': 'double'}, weights) }}) as given
            where given > 0
            group by code, class
        ) as summed
    ),
    bins as (select *, code as bin from ({{ sqlgain.period_shares('counts') }}) as shares),
    sizes as ({{ sqlgain.branch_sizes('counts', ['attribute']) }}),
    classes as ({{ sqlgain.class_counts('counts', ['attribute']) }})
    select
        {{ sqlgain.in_base(sqlgain.snapped('gain - expected_gain'), base) }} as adjusted_gain,
        psi,
        (select coalesce(sum(share_after), 0) from bins where weight_before = 0) as new_share
    from ({{ sqlgain.split_scores('sizes', 'classes', ['attribute']) }}) as scores
    join ({{ sqlgain.stability_indexes('bins') }}) as indexes using (attribute)
{% endmacro %}
