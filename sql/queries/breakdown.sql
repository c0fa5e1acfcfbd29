{# A breakdown: each attribute's codes merged into a few bins. Only the scorer runs these.

   Codes are put in order, a number's by value and any other's by rate, and merged into a few dozen
   fine bins, numbered by `place`. The bins are then the runs of places that fit the target best
   after a penalty for each, found by dynamic programming. `outcome` is as in outcomes.sql. #}

{# One row per (attribute, code) of `kinds`, which lists (attribute, is_ordered), with its sums. #}
{% macro code_sums(counts, kinds, outcome) %}
    select
        attribute, is_ordered, code,
        any_value(label) as label, any_value(low) as low, any_value(high) as high, max(binned) as binned,
        {{ sqlgain.summed(['weight', 'total', 'total_squares', 'exact_total']) }},
        sum(if(total = 0, weight, 0)) as other_weight
    from {{ sqlgain.outcome_counts(counts, outcome.positive, outcome.is_capped) }} as counts
    join ({{ sqlgain.constants({'attribute': 'integer', 'is_ordered': 'boolean'}, kinds) }}) as kinds using (attribute)
    group by attribute, is_ordered, code
{% endmacro %}

{# One row per known code of the numbers, with its `place`. A fine bin ends at each twentieth of the
   weight. It also ends at the first and last of the ranking's `cuts` in that twentieth, which find
   a sharp step or a thin tail exactly. #}
{% macro number_places(sums, cuts) %}
    with parts as (
        select attribute, code, is_cut, if(codes <= 20, code, {{ sqlgain.part_at('quantile', 20) }}) as part
        from ({{ sqlgain.placed_codes('(select * from ' ~ sums ~ ' where is_ordered and code > 0)', cuts, ['attribute']) }}) as placed
    ),
    outer_cuts as (
        select attribute, part, min(code) filter (is_cut = 1) as first_cut, max(code) filter (is_cut = 1) as last_cut
        from parts
        group by attribute, part
    )
    select attribute, code, dense_rank() over (partition by attribute order by part, code > first_cut, code > last_cut) as place
    from parts
    join outer_cuts using (attribute, part)
{% endmacro %}

{# One row per known code of the other attributes, with its `place` by rate. A fine bin ends at each
   sixteenth of the weight, and of the range of rates, which sets apart small values that differ. #}
{% macro value_places(sums, outcome) %}
    with levels as (
        select attribute, code, weight, {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'total', 10), '1e9') }} as level
        from {{ sums }}
        where not is_ordered and code > 0
    ),
    shares as (
        select
            attribute, code,
            sum(weight) over (partition by attribute order by level) / sum(weight) over whole as of_weight,
            (level - min(level) over whole) / (1 + max(level) over whole - min(level) over whole) as of_range
        from levels
        window whole as (partition by attribute)
    )
    select
        attribute, code,
        dense_rank() over (partition by attribute order by {{ sqlgain.part_at('of_weight', 16) }}, {{ sqlgain.part_at('of_range', 16) }}) as place
    from shares
{% endmacro %}

{# One row per run of an attribute's `places` that may be a bin. Its `score` is its evidence in nats
   less its penalties, in whole steps so that sums tie exactly. Every bin pays a fixed amount against
   chance, and a share of all that its attribute tells, which keeps bins few in a large table. A group
   of values also pays for naming them, since sorting by rate makes even noise look like a trend.

   An interval needs a fair share of all rows or of one class. #}
{% macro candidate_bins(sums, places, outcome, rules) %}
    {% set evidence = sqlgain.number(outcome.weight_scale) ~ ' * '
        ~ sqlgain.log_likelihood_ratio(outcome, 'weight', 'total', 'total_squares', 'known_mean') %}
    {% set fewest = sqlgain.number(rules.fewest_cases / outcome.weight_scale) %}
    with fine_bins as (
        select attribute, is_ordered, place, count(*) as codes, {{ sqlgain.summed(['weight', 'total', 'total_squares', 'exact_total']) }}
        from {{ sums }}
        join {{ places }} using (attribute, code)
        group by attribute, is_ordered, place
    ),
    runs as (
        select
            attribute, is_ordered, first_place, place as last_place,
            {%- for name in ['codes', 'weight', 'total', 'total_squares', 'exact_total'] %}
            sum({{ name }}) over (partition by attribute, first_place order by place) as {{ name }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from fine_bins
        join (select attribute, place as first_place from fine_bins) as starts using (attribute)
        where place >= first_place
    ),
    wholes as (
        select attribute, sum(codes) as known_codes, sum(weight) as known_weight, sum(total) / sum(weight) as known_mean
        from fine_bins
        group by attribute
    ),
    weighed as (
        select
            *,
            {{ evidence }} as evidence,
            sum(evidence) filter (first_place = last_place) over (partition by attribute) as all_evidence,
            {{ rules.bin_nats }} + {{ rules.bin_share }} * all_evidence as bin_penalty,
            if(is_ordered, 0, {{ rules.naming }} * codes * ln(known_codes / codes)) as naming_penalty
        from runs
        join wholes using (attribute)
    )
    select
        attribute, first_place, last_place,
        if(is_ordered, {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'exact_total', 0), '1e9') }}, first_place) as level,
        {{ sqlgain.sort_key('evidence - bin_penalty - naming_penalty', '1e4') }} as score,
        {{ sqlgain.sort_key('bin_penalty', '1e4') }} as turn_penalty
    from weighed
    where not is_ordered
        or weight >= {{ rules.least_share }} * known_weight * (1 - 1e-9)
        {%- if outcome.positive is not none %}
        or total >= greatest({{ fewest }}, {{ rules.least_class_share }} * known_weight * known_mean) * (1 - 1e-9)
        or weight - total >= greatest({{ fewest }}, {{ rules.least_class_share }} * known_weight * (1 - known_mean)) * (1 - 1e-9)
        {%- endif %}
{% endmacro %}

{# One row per attribute of `candidates`: the best bins that cover its places, as a number with a bit
   set at each place where one `ends`. A path is a choice of bins from the first place on. Of those
   that end in the same bin and direction, only the best is extended. A trend that turns pays as for
   one more bin, and may not turn at all if `monotonic`. #}
{% macro best_bins(candidates, max_bins, monotonic) %}
    with recursive paths as (
        select attribute, 1 as bins, last_place, level, 0 as direction, {'score': score, 'ends': 1::ubigint << last_place::ubigint} as best
        from {{ candidates }}
        where first_place = 1
        union all
        select attribute, bins, last_place, level, direction, max({'score': score, 'ends': ends})
        from (
            select
                paths.attribute, paths.bins + 1 as bins, added.first_place, added.last_place, added.level,
                sign(added.level - paths.level) as direction,
                sign(added.level - paths.level) = -paths.direction as turns,
                paths.best.score + added.score - if(turns, added.turn_penalty, 0) as score,
                paths.best.ends + (1::ubigint << added.last_place::ubigint) as ends
            from paths
            join {{ candidates }} as added on added.attribute = paths.attribute and added.first_place = paths.last_place + 1
            where paths.bins < {{ max_bins }} and added.level <> paths.level
        ) as extended
        where not (turns and {{ monotonic }})
        group by attribute, bins, first_place, last_place, level, direction
    )
    select attribute, first(best.ends order by last_place desc, best.score desc, bins, best.ends desc) as ends
    from paths
    group by attribute
{% endmacro %}

{# One row per (attribute, code) of `sums`, with its `bin`. Missing values are bin 0. Values that are
   few enough to have a bin each are not grouped. #}
{% macro binned_codes(sums, places, best_bins, max_bins) %}
    select
        *,
        case
            when code = 0 then 0
            when not is_ordered and max(code) over (partition by attribute) <= {{ max_bins }} then code
            else 1 + bit_count(ends & ((1::ubigint << place::ubigint) - 1::ubigint))
        end as bin
    from {{ sums }}
    left join {{ places }} using (attribute, code)
    left join ({{ best_bins }}) as best using (attribute)
{% endmacro %}

{# The weight of evidence: ln(a bin's share of the other rows / its share of the positive rows).
   Where it lacks one class, both shares are raised by that of half a row of that class. So the
   result is finite, and has the right sign however small the bin is. #}
{% macro weight_of_evidence(other_share, positive_share, outcome) -%}
    {%- set raised -%}
        case
            when {{ positive_share }} = 0 then {{ sqlgain.number(0.5 / outcome.positive_rows) }}
            when {{ other_share }} = 0 then {{ sqlgain.number(0.5 / outcome.other_rows) }}
            else 0
        end
    {%- endset -%}
    ln(({{ other_share }} + {{ raised }}) / ({{ positive_share }} + {{ raised }}))
{%- endmacro %}

{# One row per bin, in reading order: attributes by their information value, or the variance that
   they explain; then intervals upwards, or values from the highest rate; then the missing values.
   `members` has the (label, high) of its values, heaviest first, or of an interval's top value;
   `low` is its lowest. #}
{% macro breakdown_rows(binned_codes, outcome) %}
    with bins as (
        select
            attribute, is_ordered, bin, min(code) as first_code, min(low) as low,
            coalesce(
                list((label, high) order by {{ sqlgain.sort_key('weight / ' ~ sqlgain.number(outcome.weight)) }} desc, code) filter (not is_ordered),
                [arg_max((label, high), code)]
            ) as members,
            {{ sqlgain.summed(['weight', 'total', 'exact_total', 'other_weight']) }}
        from ({{ binned_codes }}) as codes
        group by attribute, is_ordered, bin
    ),
    measured as (
        select
            *,
            {{ sqlgain.level_columns(outcome) }},
            {%- if outcome.positive is none %}
            null as woe, null as iv,
            weight / {{ sqlgain.number(outcome.weight) }} * pow({{ sqlgain.smoothed_level(outcome, 'weight', 'total', 0) }}, 2) as strength
            {%- else %}
            other_weight / sum(other_weight) over (partition by attribute) as other_share,
            total / sum(total) over (partition by attribute) as positive_share,
            {{ sqlgain.weight_of_evidence('other_share', 'positive_share', outcome) }} as woe,
            (other_share - positive_share) * woe as iv,
            iv as strength
            {%- endif %}
        from bins
    )
    select attribute, bin = 0 as is_missing, members, low, row_count, level, lift, woe, iv
    from measured
    order by
        {{ sqlgain.sort_key('sum(strength) over (partition by attribute)', '1e9') }} desc, attribute, is_missing,
        if(is_ordered, 0, {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'exact_total', 0), '1e9') }}) desc, first_code
{% endmacro %}
