{# How far distributions moved. #}

{# A number with at most this many values is compared value by value. #}
{% macro most_values_compared_singly() %}
    {{ return(20) }}
{% endmacro %}

{# The `period_shares` of `counts`, with the `bin` that both periods share, and whether it is one value.
   Numbers are cut at the deciles of the earlier period. Missing values have a bin of their own. #}
{% macro shared_bins(counts, facts) %}
    {% set up_to_here, whole = sqlgain.windows('attribute', 'code') %}
    select *, case when is_by_value = 1 or code = 0 then code else 1 + least(9, {{ sqlgain.part_at('quantile', 10) }}) end as bin
    from (
        select
            *,
            case when is_ordered = 0 or max(code) over {{ whole }} <= {{ sqlgain.most_values_compared_singly() }} then 1 else 0 end as is_by_value,
            {{ sqlgain.ratio('(sum(known) over ' ~ up_to_here ~ ') - known / 2', 'sum(known) over ' ~ whole) }} as quantile
        from (select *, case when code > 0 then share_before else 0 end as known from ({{ sqlgain.period_shares(counts) }}) as shares) as shares
        join (select attribute, is_ordered from {{ facts }} as facts) as facts using (attribute)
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
        sum(case when low > highest or high < lowest or (low is not null and lowest is null) then weight end) / sum(weight) as outside_share
    from {{ ranges }} as ranges
    join (
        select attribute, min(low) as lowest, max(high) as highest from {{ ranges }} as ranges where class = 0 group by attribute
    ) as earlier using (attribute)
    where class = 1
    group by attribute
{% endmacro %}

{# One row per attribute of the `shared_bins`: its `psi` and `new_share`, the share of each period that lacks
   it, and whether it is one of the `separating_attributes`. #}
{% macro column_shifts(bins, counts, ranges, facts) %}
    with by_value as (
        select
            attribute, min(is_by_value) as is_by_value,
            sum(case when code > 0 and weight_before = 0 then share_after end) as unseen_share,
            sum(case when code = 0 then share_before else 0 end) as missing_before,
            sum(case when code = 0 then share_after else 0 end) as missing_after
        from {{ bins }} as bins
        group by attribute
    )
    select
        attribute, psi, coalesce(case when is_by_value = 1 then unseen_share else outside_share end, 0) as new_share,
        missing_before, missing_after, is_label is not null as separates, coalesce(is_label, false) as is_label
    from by_value
    join ({{ sqlgain.stability_indexes(bins) }}) as indexes using (attribute)
    left join ({{ sqlgain.shares_out_of_range(ranges) }}) as outside using (attribute)
    left join ({{ sqlgain.separating_attributes(counts, facts) }}) as separating using (attribute)
{% endmacro %}
