{# What Python must know of the counts table, to encode rows and to word a tree's tests. #}

{# One row per code of the attributes numbered `indexes`, with its value or range. #}
{% macro code_ranges(counts, indexes) %}
    select distinct attribute, code, label, low, high
    from {{ counts }} as counts
    where code > 0 and attribute in ({{ sqlgain.integers('attribute', indexes) }})
{% endmacro %}

{# One row per row of `gaps` (attribute, code below, code above): the largest value in the whole
   table that is at most the gap's midpoint, and in `next_low` the magnitude of the one after it. #}
{% macro thresholds(counts, gaps) %}
    with gaps as ({{ sqlgain.constants({'attribute': 'integer', 'below': 'integer', 'above': 'integer'}, gaps) }}),
    ranges as materialized ({{ sqlgain.code_ranges(counts, gaps | map('first') | unique | list) }}),
    values_and_midpoints as (
        select attribute, high as magnitude, code, 0 as below, 0 as above from ranges
        union all
        select gaps.attribute, {{ sqlgain.midpoint('under.high', 'upper_end.low') }}, 0, below, above
        from gaps
        join ranges as under on under.attribute = gaps.attribute and under.code = below
        join ranges as upper_end on upper_end.attribute = gaps.attribute and upper_end.code = above
    ),
    reached as (
        select
            attribute, below, above,
            max(code) over (partition by attribute order by magnitude, below rows unbounded preceding) as reached
        from values_and_midpoints
    )
    select attribute, below, above, label, high, next_low
    from (select attribute, below, above, greatest(below, least(reached, above - 1)) as code from reached where below > 0) as chosen
    join ranges using (attribute, code)
    left join (select attribute, code - 1 as code, low as next_low from ranges) as next_codes using (attribute, code)
{% endmacro %}

{# One row per (attribute, bucket, part) of `binned_buckets`: how to find a value's code from where it
   lies in the histogram. The code is `base_code`, plus one for each inner edge that the value is
   above. An inner edge ends a bin inside a part; here they are those of the codes from `first_code`
   to just below `last_code`. `origin` is set in a bucket that was divided. #}
{% macro bucket_codes(bins) %}
    with divided as (select distinct attribute from {{ bins }} where part > 0 or piece > 0)
    select
        attribute, bucket, part, first_code, last_code,
        cast(last_code - sum(last_code - first_code) over (partition by attribute order by bucket, part) as bigint) as base_code,
        case when max(part) over one_bucket > 0 then min(low) over one_bucket end as origin
    from (
        select attribute, bucket, part, min(code) as first_code, max(code) as last_code, min(bucket_low) as low
        from {{ bins }}
        semi join divided using (attribute)
        group by attribute, bucket, part
    ) as parts
    window one_bucket as (partition by attribute, bucket)
    union all
    select attribute, bucket, part, code, code, code, null from {{ bins }} anti join divided using (attribute)
    {#- Each attribute's join then skips the others' rows. #}
    order by attribute
{% endmacro %}

{# One row per attribute of `bucket_codes`: whether it has divided buckets, and its inner edges' codes. #}
{% macro bucket_facts(bucket_codes) %}
    select attribute, count(origin) > 0, coalesce(list_sort(flatten(list(range(first_code, last_code)) filter (first_code < last_code))), [])
    from {{ bucket_codes }}
    group by attribute
{% endmacro %}

{# One row per cut of the numbers for `select` and `pairs`, with the top value below it. Beside `cuts`,
   which look at the target, there are cuts into `parts` of about equal weight, which do not:
   `always`, or else only in an attribute that has no other cut. #}
{% macro interval_edges(counts, numbers, cuts, parts, always) %}
    select distinct attribute, code, label, high
    from (
        select
            attribute, code, is_cut, max(is_cut) over (partition by attribute) as has_cuts,
            case when codes <= {{ parts }} then code else {{ sqlgain.part_at('quantile', parts) }} end as part,
            lead(part) over (partition by attribute order by code) as next_part
        from ({{ sqlgain.placed_codes(numbers, cuts, ['attribute']) }}) as placed
    ) as marked
    join {{ counts }} as counts using (attribute, code)
    where is_cut = 1 or (next_part > part and (has_cuts = 0 or {{ always }}))
{% endmacro %}
