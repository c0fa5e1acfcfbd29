{# From a profile to the counts table, whose codes are 1, 2, 3, ... and 0 for missing values.

   In a large table a number's codes are bins. They come from its histogram, not from a sample, so
   they depend on the values alone. A crowded bucket (of dates far from zero, say) is divided into
   parts, and what is crowded even then into a piece per value. Neighbours are merged into bins of
   similar weight. Where the target takes a sharp step, a bin ends at exactly that value. #}

{# The most rows at which so many numeric columns keep every value. An exact search sorts all
   rows of all of them, again for each round of cuts or level of a tree. #}
{% macro exact_rows(numeric_columns=1) %}
    {{ return([10000, [100000, 3000000 // (numeric_columns or 1)] | min] | max) }}
{% endmacro %}

{# One row per bucket, part or piece of `profile`, with its `position` among its attribute's
   `buckets`, and their `known_weight`. Its `quantile` is the share of the weight below its middle.
   There a very common value counts as two `bins` at most, which leaves the other bins to the rest. #}
{% macro buckets(profile, bins) %}
    {% set up_to_here, whole = sqlgain.windows('attribute', 'bucket, part, piece') %}
    select
        attribute, bucket, part, piece, low, high, label, varies, weight, known_weight,
        count(*) over {{ whole }} as buckets,
        row_number() over (partition by attribute order by bucket, part, piece) as position,
        ((sum(room) over {{ up_to_here }}) - room / 2) / sum(room) over {{ whole }} as quantile
    from (
        select *, {{ sqlgain.dialect().least }}(weight, 2 * known_weight / {{ bins }}) as room
        from (
            select
                attribute, bucket, part, piece,
                max(low) as low, max(high) as high, max(label) as label, max(varies) as varies, sum(weight) as weight
            from {{ profile }} as profile
            where bucket is not null
            group by attribute, bucket, part, piece
        ) as each_bucket
        join (
            select attribute, sum(weight) as known_weight from {{ profile }} as profile where bucket is not null group by attribute
        ) as totals using (attribute)
    ) as capped
{% endmacro %}

{% macro divided_columns() %}
    {{ return({'attribute': 'integer', 'bucket': 'double', 'part': 'double', 'low': 'double', 'high': 'double'}) }}
{% endmacro %}

{# One row for each of `buckets` that must be divided: it outweighs two bins, buckets are fewer than
   bins, or it lies beside one of `steps`, which may be none. #}
{% macro crowded_buckets(buckets, bins, steps=none) %}
    select attribute, bucket, part, low, high
    from {{ buckets }} as each_bucket
    {%- if steps %}
    left join (
        select distinct attribute, step + side as position, 1 as is_beside_step
        from {{ steps }} as steps
        cross join ({{ sqlgain.integers('side', [0, 1]) }}) as sides
    ) as beside using (attribute, position)
    {%- endif %}
    where varies = 1 and (
        buckets <= {{ bins }} or weight > 2.000001 * known_weight / {{ bins }}{{ ' or is_beside_step = 1' if steps else '' }}
    )
{% endmacro %}

{# `profile` with its `divided` buckets replaced by the `finer` profile of them. #}
{% macro divided_profile(dataset, profile, divided, finer) %}
    select {{ sqlgain.profile_list(dataset, {}) }}
    from {{ profile }} as profile
    left join (select attribute, bucket, part, 1 as is_divided from {{ divided }} as listed) as divided using (attribute, bucket, part)
    where is_divided is null
    union all
    select {{ sqlgain.profile_list(dataset, {}) }} from {{ finer }} as finer
{% endmacro %}

{# One row per (attribute, code, class) of the numbers that have more `buckets` than `bins`, as the
   `numbers` of cuts.sql. `code` is SQL for the code of a bucket. #}
{% macro bucket_counts(dataset, profile, buckets, bins, code='position') %}
    select attribute, code, class, low, high, {{ sqlgain.evidence_columns(dataset) }}
    from (
        select attribute, code, class, min(ranges.low) as low, max(ranges.high) as high, {{ sqlgain.summed(sqlgain.statistic_names(dataset)) }}
        from {{ profile }} as profile
        join (
            select attribute, bucket, part, piece, {{ code }} as code, low, high from {{ buckets }} as each_bucket where buckets > {{ bins }}
        ) as ranges using (attribute, bucket, part, piece)
        group by attribute, code, class
    ) as counts
{% endmacro %}

{# One row per number whose `buckets` are worth searching for steps, which is slow. The test is one
   cut between stretches of buckets. A stretch is a 64th of the weight in the middle, and ever less
   towards the ends, where a cut can set a thin tail apart. Stretches blur a cut a little, so it must
   gain only 4 nats more than it costs, where one between buckets needs about 8. #}
{% macro telling_numbers(dataset, profile, buckets, bins) %}
    {% set stretch = sqlgain.cast_to('floor(16 * ln((quantile + 1e-12) / (1 - quantile + 1e-12)) + ' ~ sqlgain.step_offset() ~ ')', 'integer') %}
    {% set counts -%}
        (select *, code as position from ({{ sqlgain.bucket_counts(dataset, profile, buckets, bins, stretch) }}) as stretches)
    {%- endset %}
    select distinct attribute
    from {{ sqlgain.candidate_cuts(dataset, counts, ['attribute']) }} as candidates
    where gain * all_weight > cost + 4
{% endmacro %}

{# The rows of `relation` for the attributes that the relation `listed` has. #}
{% macro of_listed_attributes(relation, listed) -%}
    {{ sqlgain.filtered(relation, 'attribute in (select attribute from ' ~ listed ~ ' as listed)') }}
{%- endmacro %}

{# One row for each of the `cuts` of `bucket_counts` that is a sharp step, and not one of the many
   small ones in a smooth trend. `step` is the code below it, and the two intervals beside it run
   from `low` to `high`. Sharpness is the share of entropy that the cut would remove if the two
   intervals weighed the same. A few steps at most are kept, the sharpest first. #}
{% macro sharp_steps(dataset, numbers, cuts, bins) %}
    {% set measure, keys = sqlgain.measure_of(dataset), ['attribute', 'step'] %}
    {% set statistics = sqlgain.scored_statistics(measure) %}
    with sides as (
        select attribute, step, case when code <= step then 0 else 1 end as branch, class, min(low) as low, max(high) as high,
            {{ sqlgain.summed(statistics) }}
        from {{ numbers }} as numbers
        join (
            select
                attribute, code as step,
                coalesce(lag(code) over (partition by attribute order by code), 0) as above,
                coalesce(lead(code) over (partition by attribute order by code), {{ sqlgain.top_code() }}) as up_to
            from {{ cuts }} as cuts
        ) as neighbours using (attribute)
        where code > above and code <= up_to
        group by attribute, step, case when code <= step then 0 else 1 end, class
    ),
    balanced as (
        select attribute, step, branch, class{% for name in statistics %}, {{ name }} / side_weight as {{ name }}{% endfor %}
        from (select *, sum(weight) over (partition by attribute, step, branch) as side_weight from sides) as weighed
    ),
    measured as (
        select attribute, step, {{ sqlgain.ratio('max(before_cut.entropy) - sum(after_cut.entropy)', 'max(before_cut.entropy)') }} as sharpness
        from ({{ sqlgain.impurities(sqlgain.subquery(sqlgain.class_counts('balanced', keys, measure)), keys, measure) }}) as before_cut
        join ({{ sqlgain.impurities('balanced', keys + ['branch'], measure) }}) as after_cut using (attribute, step)
        group by attribute, step
    )
    select attribute, step, min(low) as low, max(high) as high
    from sides
    join (
        select *, row_number() over (partition by attribute order by {{ sqlgain.sort_key('sharpness') }} desc, step) as preference
        from measured
        where sharpness >= 0.01
    ) as ordered using (attribute, step)
    where preference <= {{ [16, bins // 4] | min }}
    group by attribute, step
{% endmacro %}

{# One row per edge that a bin must have: the `position` of the best cut between the two intervals of
   each of `steps`, now that `numbers` has the values around it one by one. #}
{% macro step_edges(dataset, numbers, steps) %}
    {% set counts -%}
        (
            select attribute, step, code as position, class, {{ sqlgain.scored_statistics(sqlgain.measure_of(dataset)) | join(', ') }}
            from {{ numbers }} as numbers
            join {{ steps }} as steps using (attribute)
            where numbers.low >= steps.low and numbers.high <= steps.high
        )
    {%- endset %}
    {% set candidates = sqlgain.candidate_cuts(dataset, counts, ['attribute', 'step']) %}
    select distinct attribute, position
    from ({{ sqlgain.best(candidates, 'position', ['attribute', 'step'], 'gain', 1e-12, 'position') }}) as best_cuts
{% endmacro %}

{# One row for each of `buckets`, with the code and range of its bin. Bins weigh about the same, and
   also end at `edges`, which may be none. #}
{% macro binned_buckets(buckets, edges, bins) %}
    with placed as (
        select
            attribute, bucket, part, piece, low, high, buckets, position,
            case when buckets <= {{ bins }} then position
                else {{ sqlgain.part_at('quantile', '(' ~ bins ~ ' - coalesce(edge_count, 0))') }} + coalesce(edges_below, 0)
            end as bin
        from {{ buckets }} as each_bucket
        {%- if edges %}
        left join (select attribute, count(*) as edge_count from {{ edges }} as listed group by attribute) as edge_counts using (attribute)
        left join (
            select attribute, each_bucket.position, count(*) as edges_below
            from {{ buckets }} as each_bucket
            join {{ edges }} as listed using (attribute)
            where listed.position < each_bucket.position
            group by attribute, each_bucket.position
        ) as passed using (attribute, position)
        {%- else %}
        cross join (select 0 as edge_count, 0 as edges_below) as no_edges
        {%- endif %}
    ),
    bins as (
        select
            attribute, bin, min(low) as low, max(high) as high, max(position) as top,
            row_number() over (partition by attribute order by bin) as code
        from placed
        group by attribute, bin
    )
    select
        attribute, placed.bucket, placed.part, placed.piece, placed.low as bucket_low, code, bins.low, bins.high, top_buckets.label,
        case when placed.buckets > {{ bins }} then 1 else 0 end as binned
    from placed
    join bins using (attribute, bin)
    join (select attribute, position as top, label from {{ buckets }} as each_bucket) as top_buckets using (attribute, top)
{% endmacro %}

{# The counts table: one row per (attribute, segment, code, class) of a `profile`, with the statistics
   and the code's `label`, `low` and `high`. `bins` has the `binned_buckets`, or is none if each
   bucket is a value. #}
{% macro coded_counts(dataset, profile, bins) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    {% set statistics = sqlgain.statistic_names(dataset) %}
    select
        {{ keys }}, class,
        case when label is null then 0 else dense_rank() over (partition by attribute order by label nulls last) end as code,
        label, low, high, 0 as binned, {{ statistics | join(', ') }}
    from {{ profile }} as profile
    where bucket is null
    union all
    {% if bins %}
    select {{ keys }}, class, code, bins.label, bins.low, bins.high, binned, {{ sqlgain.summed(statistics) }}
    from {{ profile }} as profile
    join {{ bins }} as bins using (attribute, bucket, part, piece)
    group by {{ keys }}, class, code, bins.label, bins.low, bins.high, binned
    {% else %}
    select {{ keys }}, class, {{ sqlgain.cast_to('bucket', 'bigint') }}, label, low, high, 0, {{ statistics | join(', ') }}
    from {{ profile }} as profile
    where bucket is not null
    {% endif %}
{% endmacro %}
