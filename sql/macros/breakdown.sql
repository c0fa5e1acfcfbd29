{# A breakdown: each attribute's codes merged into a few bins.

   Codes are put in order, a number's by value and any other's by rate, and merged into a few dozen
   fine bins, numbered by `place`. The bins are then the runs of places that fit the target best
   after a penalty for each, which bin_paths.sql finds. `outcome` is as in outcomes.sql. #}

{# One row per (attribute, code) of `kinds`, which lists (attribute, is_ordered), with its sums. #}
{% macro code_sums(counts, kinds, outcome) %}
    select
        attribute, is_ordered, code,
        max(label) as label, max(low) as low, max(high) as high, max(binned) as binned,
        {{ sqlgain.summed(['weight', 'total', 'total_squares', 'exact_total']) }},
        sum(case when total = 0 then weight else 0 end) as other_weight
    from {{ sqlgain.outcome_counts(counts, ['attribute', 'code', 'label', 'low', 'high', 'binned'], outcome.positive, outcome.is_capped) }} as counts
    join ({{ sqlgain.constants({'attribute': 'integer', 'is_ordered': 'boolean'}, kinds) }}) as kinds using (attribute)
    group by attribute, is_ordered, code
{% endmacro %}

{# One row per known code of the numbers, with its `place`. A fine bin ends at each twentieth of the
   weight. It also ends at the first and last of the ranking's `cuts` in that twentieth, which find
   a sharp step or a thin tail exactly. #}
{% macro number_places(sums, cuts) %}
    with parts as (
        select attribute, code, is_cut, case when codes <= 20 then code else {{ sqlgain.part_at('quantile', 20) }} end as part
        from ({{ sqlgain.placed_codes(sqlgain.filtered(sums, 'is_ordered and code > 0'), cuts, ['attribute']) }}) as placed
    ),
    outer_cuts as (
        select attribute, part, min(case when is_cut = 1 then code end) as first_cut, max(case when is_cut = 1 then code end) as last_cut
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
    {% set whole = '(partition by attribute)' %}
    with levels as (
        select attribute, code, weight, {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'total', 10), '1e9') }} as level
        from {{ sums }} as sums
        where not is_ordered and code > 0
    ),
    shares as (
        select
            attribute, code,
            sum(weight) over (partition by attribute order by level) / sum(weight) over {{ whole }} as of_weight,
            (level - min(level) over {{ whole }}) / (1 + max(level) over {{ whole }} - min(level) over {{ whole }}) as of_range
        from levels
    )
    select
        attribute, code,
        dense_rank() over (partition by attribute order by {{ sqlgain.part_at('of_weight', 16) }}, {{ sqlgain.part_at('of_range', 16) }}) as place
    from shares
{% endmacro %}

{# A bin must add `bin_nats`, and `bin_share` of all that its column tells. A group pays the part `naming`
   of the nats that it takes to name its values. An interval holds `least_share` of the rows, or else
   `least_class_share` and `fewest_cases` of one class's. #}
{% macro bin_rules() %}
    {{ return({'bin_nats': 1.5, 'bin_share': 0.01, 'naming': 0.7, 'least_share': 0.025, 'least_class_share': 0.1, 'fewest_cases': 10}) }}
{% endmacro %}

{# One row per run of an attribute's `places` that may be a bin. Its `score` is its evidence in nats
   less its penalties, in whole steps so that sums tie exactly. Every bin pays a fixed amount against
   chance, and a share of all that its attribute tells, which keeps bins few in a large table. A group
   of values also pays for naming them, since sorting by rate makes even noise look like a trend.

   An interval needs a fair share of all rows or of one class. #}
{% macro candidate_bins(sums, places, outcome) %}
    {% set rules = sqlgain.bin_rules() %}
    {% set evidence = sqlgain.number(outcome.weight_scale) ~ ' * '
        ~ sqlgain.log_likelihood_ratio(outcome, 'weight', 'total', 'total_squares', 'known_mean') %}
    {% set fewest = sqlgain.number(rules.fewest_cases / outcome.weight_scale) %}
    with fine_bins as (
        select attribute, is_ordered, place, {{ sqlgain.as_double('count(*)') }} as codes, {{ sqlgain.summed(['weight', 'total', 'total_squares', 'exact_total']) }}
        from {{ sums }} as sums
        join {{ places }} as places using (attribute, code)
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
    weighed as (select *, {{ evidence }} as evidence from runs join wholes using (attribute)),
    penalized as (
        select
            *,
            {{ rules.bin_nats }} + {{ rules.bin_share }}
                * sum(case when first_place = last_place then evidence end) over (partition by attribute) as bin_penalty,
            case when is_ordered then 0 else {{ rules.naming }} * codes * ln(known_codes / codes) end as naming_penalty
        from weighed
    )
    select
        attribute, first_place, last_place,
        case when is_ordered then {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'exact_total', 0), '1e9') }} else first_place end as level,
        {{ sqlgain.sort_key('evidence - bin_penalty - naming_penalty', '1e4') }} as score,
        {{ sqlgain.sort_key('bin_penalty', '1e4') }} as turn_penalty
    from penalized
    where not is_ordered
        or weight >= {{ rules.least_share }} * known_weight * (1 - 1e-9)
        {%- if outcome.positive is not none %}
        or total >= greatest({{ fewest }}, {{ rules.least_class_share }} * known_weight * known_mean) * (1 - 1e-9)
        or weight - total >= greatest({{ fewest }}, {{ rules.least_class_share }} * known_weight * (1 - known_mean)) * (1 - 1e-9)
        {%- endif %}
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

{# One row per bin of the `binned_codes`, with its `position` in reading order: attributes by their information
   value, or the variance that they explain; then intervals upwards, or values from the highest rate; then the
   missing values. `low` is its lowest value. #}
{% macro breakdown_rows(binned_codes, outcome) %}
    {% set measure = sqlgain.mean_bins if outcome.positive is none else sqlgain.rate_bins %}
    with bins as (
        select
            attribute, is_ordered, bin, min(code) as first_code, min(low) as low,
            {{ sqlgain.summed(['weight', 'total', 'exact_total', 'other_weight']) }}
        from {{ binned_codes }} as codes
        group by attribute, is_ordered, bin
    )
    select
        row_number() over (
            order by
                {{ sqlgain.sort_key('all_strength', '1e9') }} desc, attribute, case when bin = 0 then 1 else 0 end,
                case when is_ordered then 0 else {{ sqlgain.sort_key(sqlgain.smoothed_level(outcome, 'weight', 'exact_total', 0), '1e9') }} end desc,
                first_code
        ) as position,
        attribute, bin, low, {{ sqlgain.level_columns(outcome) }}, woe, iv
    from (select *, sum(strength) over (partition by attribute) as all_strength from ({{ measure('bins', outcome) }}) as measured) as compared
{% endmacro %}

{# The `bins` of a rate, with their `woe` and `iv`. The `strength` of each is its information value. #}
{% macro rate_bins(bins, outcome) %}
    select *, iv as strength
    from (
        select *, (other_share - positive_share) * woe as iv
        from (
            select *, {{ sqlgain.weight_of_evidence('other_share', 'positive_share', outcome) }} as woe
            from (
                select
                    *,
                    other_weight / sum(other_weight) over (partition by attribute) as other_share,
                    total / sum(total) over (partition by attribute) as positive_share
                from {{ bins }} as bins
            ) as shares
        ) as weighed
    ) as valued
{% endmacro %}

{# The `bins` of a mean, which have neither. The `strength` of each is the share of the variance that it explains. #}
{% macro mean_bins(bins, outcome) %}
    select
        *, {{ sqlgain.as_double('null') }} as woe, {{ sqlgain.as_double('null') }} as iv,
        weight / {{ sqlgain.number(outcome.weight) }} * power({{ sqlgain.smoothed_level(outcome, 'weight', 'total', 0) }}, 2) as strength
    from {{ bins }} as bins
{% endmacro %}

{# One row per value that names a bin of the `binned_codes`, with its `label` and `high`: each value of a
   group, the heaviest first, or an interval's top value. #}
{% macro bin_members(binned_codes, outcome) %}
    select attribute, bin, label, high
    from (select *, max(code) over (partition by attribute, bin) as last_code from {{ binned_codes }} as codes) as members
    where bin > 0 and (code = last_code or not is_ordered)
    order by {{ sqlgain.sort_key('weight / ' ~ sqlgain.number(outcome.weight)) }} desc, code
{% endmacro %}
