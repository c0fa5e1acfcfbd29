{# How far distributions moved. `shares` are the `period_shares` of periods.sql. #}

{# A number with at most this many values is compared value by value. #}
{% macro most_values_compared_singly() %}
    {{ return(20) }}
{% endmacro %}

{# One row per row of `shares`, with the `bin` that both periods share, and whether it is one value.
   Numbers are cut at the deciles of the earlier period. Missing values have a bin of their own. #}
{% macro shared_bins(shares, facts) %}
    select
        *,
        is_ordered = 0 or codes <= {{ sqlgain.most_values_compared_singly() }} as is_by_value,
        case when is_by_value or code = 0 then code else 1 + least(9, {{ sqlgain.part_at('quantile', 10) }}) end as bin
    from (
        select
            shares.*, is_ordered,
            max(code) over whole as codes,
            {{ sqlgain.ratio('(sum(known) over up_to_here) - known / 2', 'sum(known) over whole') }} as quantile
        from (select *, if(code > 0, share_before, 0) as known from {{ shares }} as shares) as shares
        join {{ facts }} as facts using (attribute)
        window
            up_to_here as (partition by attribute order by code rows unbounded preceding),
            whole as (partition by attribute)
    ) as placed
{% endmacro %}

{# One row per attribute of `bins`, with its population stability index: the sum over bins of
   (after - before) ln(after / before), in shares. A bin that is empty in one period counts as half
   a row there, but as no more than its share of the other period. #}
{% macro stability_indexes(bins) %}
    select attribute, sum((filled_after - filled_before) * ln(filled_after / filled_before)) as psi
    from (
        select
            attribute,
            coalesce(nullif(sum(share_before), 0), least(0.5 / max(rows_before), sum(share_after))) as filled_before,
            coalesce(nullif(sum(share_after), 0), least(0.5 / max(rows_after), sum(share_before))) as filled_after
        from {{ bins }} as bins
        group by attribute, bin
    ) as filled
    group by attribute
{% endmacro %}

{# One row per number: the share of the later period that lies outside the earlier one's range.
   `ranges` has the `low` and `high` of the finest groups of values that were counted. #}
{% macro shares_out_of_range(ranges) %}
    select
        attribute,
        sum(weight) filter (low > highest or high < lowest or (low is not null and lowest is null)) / sum(weight) as outside_share
    from {{ ranges }} as ranges
    join (
        select attribute, min(low) as lowest, max(high) as highest from {{ ranges }} as ranges where class = 0 group by attribute
    ) as earlier using (attribute)
    where class = 1
    group by attribute
{% endmacro %}

{# One row per attribute: its `psi` and `new_share`, the share of each period that lacks it, and
   whether it is one of the `separating_attributes`. #}
{% macro column_shifts(counts, ranges, facts) %}
    with shares as materialized ({{ sqlgain.period_shares(counts) }}),
    bins as materialized ({{ sqlgain.shared_bins('shares', facts) }}),
    by_value as (
        select
            attribute, bool_and(is_by_value) as is_by_value,
            sum(share_after) filter (code > 0 and weight_before = 0) as unseen_share,
            coalesce(sum(share_before) filter (code = 0), 0) as missing_before,
            coalesce(sum(share_after) filter (code = 0), 0) as missing_after
        from bins
        group by attribute
    )
    select
        attribute, psi, coalesce(if(is_by_value, unseen_share, outside_share), 0) as new_share,
        missing_before, missing_after, is_label is not null as separates, coalesce(is_label, false) as is_label
    from by_value
    join ({{ sqlgain.stability_indexes('bins') }}) as indexes using (attribute)
    left join ({{ sqlgain.shares_out_of_range(ranges) }}) as outside using (attribute)
    left join ({{ sqlgain.separating_attributes(counts, facts) }}) as separating using (attribute)
{% endmacro %}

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
