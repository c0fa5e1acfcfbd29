{# Choosing the intervals on which a number is scored.

   Fayyad and Irani's cuts miss a weak trend, scattered peaks and codes in no order, because no single
   cut of those pays. So a number is also read in 2, 4, 8 and 16 parts of equal weight, and value by
   value. Each `reading` is scored as a split. A column's `own` reading is its values if it is
   nominal, and those cuts if it is a number. #}

{# One row per (keys, code, class) of the known values of ordered attributes, with weights as evidence. #}
{% macro number_counts(dataset, counts, facts, keys) %}
    select {{ keys | join(', ') }}, code, class, binned, {{ sqlgain.segment_evidence_columns(dataset) }}
    from {{ counts }} as counts {{ sqlgain.scale_join(dataset) }}
    join (select {{ keys | join(', ') }} from {{ facts }} as facts where is_ordered = 1) as ordered using ({{ keys | join(', ') }})
    where code > 0
{% endmacro %}

{# One row per reading of a number, under the option `cuts`. One part shows what being missing tells. #}
{% macro readings(cuts) %}
    {{ sqlgain.constants(
        {'reading': 'text', 'parts': 'integer'},
        [['own', none]] + ([['1', 1], ['2', 2], ['4', 4], ['8', 8], ['16', 16], ['values', none]] if cuts == 'auto' else [])
    ) }}
{% endmacro %}

{# One row per (keys, code) of `numbers`: how many `codes` there are, the `total` weight, the share of it
   below the code's middle (its `quantile`), and which `interval_number` of `cuts` it is in. #}
{% macro placed_codes(numbers, cuts, keys) %}
    {% set keys = keys | join(', ') %}
    {% set up_to_here, whole = sqlgain.windows(keys, 'code') %}
    select
        {{ keys }}, code, binned, coalesce(is_cut, 0) as is_cut,
        count(*) over {{ whole }} as codes,
        sum(weight) over {{ whole }} as total,
        ((sum(weight) over {{ up_to_here }}) - weight / 2) / sum(weight) over {{ whole }} as quantile,
        (count(is_cut) over {{ up_to_here }}) - coalesce(is_cut, 0) as interval_number
    from (select {{ keys }}, code, max(binned) as binned, sum(weight) as weight from {{ numbers }} as numbers group by {{ keys }}, code) as codes
    left join (select {{ keys }}, code, 1 as is_cut from {{ cuts }} as cuts) as cuts using ({{ keys }}, code)
{% endmacro %}

{# Which of so many `parts` of equal weight a quantile is in, from 0. #}
{% macro part_at(quantile, parts) -%}
    floor({{ quantile }} * {{ parts }} + 1e-7)
{%- endmacro %}

{% macro most_values_read_singly() %}
    {{ return(1000) }}
{% endmacro %}

{# One row per (keys, reading, branch, class) of the known values of numbers, with the branch's first
   and last code. The codes are first merged as far as all readings allow, so that few rows are
   multiplied. A number is read by value only if it has several rows for each. #}
{% macro interval_branches(numbers, cuts, readings, keys, measure) %}
    {% set sums = sqlgain.summed(sqlgain.scored_statistics(measure)) %}
    {% set key_list = keys | join(', ') %}
    select {{ key_list }}, reading, branch, class, min(first_code) as first_code, max(last_code) as last_code, {{ sums }}
    from (
        select
            *,
            case reading
                when 'own' then interval_number
                when 'values' then own_code
                else floor(sixteenth * parts / 16)
            end as branch
        from (
            select
                {{ key_list }}, class, interval_number, sixteenth, own_code,
                min(code) as first_code, max(code) as last_code, {{ sums }}
            from {{ numbers }} as numbers
            join (
                select
                    {{ key_list }}, code, interval_number,
                    {{ sqlgain.part_at('quantile', 16) }} as sixteenth,
                    case when binned = 0 and codes <= {{ sqlgain.most_values_read_singly() }} and total >= 4 * codes then code else 0 end as own_code
                from ({{ sqlgain.placed_codes(numbers, cuts, keys) }}) as placed
            ) as places using ({{ key_list }}, code)
            group by {{ key_list }}, class, interval_number, sixteenth, own_code
        ) as merged
        cross join ({{ readings }}) as readings
    ) as labelled
    group by {{ key_list }}, reading, branch, class
{% endmacro %}

{# The same for everything else: a branch per nominal value, and a NULL branch for missing values. #}
{% macro value_branches(dataset, counts, facts, readings, keys) %}
    select
        {{ keys | join(', ') }}, reading, {{ sqlgain.as_double('nullif(code, 0)') }} as branch, class,
        code as first_code, code as last_code, {{ sqlgain.segment_evidence_columns(dataset) }}
    from {{ counts }} as counts {{ sqlgain.scale_join(dataset) }}
    join (
        select {{ keys | join(', ') }}, is_ordered, reading
        from {{ facts }} as facts
        cross join ({{ readings }}) as readings
        where is_ordered = 1 or reading = 'own'
    ) as read_as using ({{ keys | join(', ') }})
    where is_ordered = 0 or code = 0
{% endmacro %}

{# One row per (keys) of `scores`, with the `reading` to report. It is the attribute's own, unless
   the most significant of the others passes a test at about 1% for all of them together, and
   explains a quarter more. Significance leaves out what being missing tells, which all share.

   A number `is_scattered` if it tells much more value by value than in quarters, and its cuts are
   no help: it is a code, in no useful order. Of few values, 8 or 16 parts are much the same reading
   as value by value, so the rival is known by its number of branches. #}
{% macro chosen_readings(scores, keys) %}
    {% set key_list = keys | join(', ') %}
    with beyond_missing as (
        select
            {{ key_list }}, reading, branches, total / dispersion as total,
            gain - max(case when reading = '1' then gain end) over (partition by {{ key_list }}) as gain,
            expected_gain - max(case when reading = '1' then expected_gain end) over (partition by {{ key_list }}) as expected_gain
        from {{ scores }} as scores
    ),
    tested as (
        select *, {{ sqlgain.z_score('statistic', 'freedom') }} as z
        from (
            select
                {{ key_list }}, reading, branches, gain - expected_gain as adjusted, 2 * total * gain as statistic,
                {{ sqlgain.degrees_of_freedom('expected_gain', 'total') }} as freedom
            from beyond_missing
        ) as statistics
    ),
    compared as (
        select
            {{ key_list }},
            max(case when preference = 1 and z > 2.75 then reading end) as rival,
            max(case when preference = 1 then adjusted end) as rival_gain,
            max(case when preference = 1 then branches end) as rival_branches,
            {%- for name in ['own', '4', 'values'] %}
            max(case when reading = '{{ name }}' then adjusted end) as gain_{{ name }},
            max(case when reading = '{{ name }}' then branches end) as branches_{{ name }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from (
            select
                *,
                row_number() over (
                    partition by {{ key_list }}
                    order by case when reading = 'own' then 1 else 0 end, {{ sqlgain.sort_key('z', '1e6') }} desc, branches, reading
                ) as preference
            from tested
        ) as ordered
        group by {{ key_list }}
    )
    select
        {{ key_list }},
        case when rival is not null and rival_gain > 1.25 * gain_own then rival else 'own' end as reading,
        case
            when rival is null or branches_values < 8 or gain_values < 2 * gain_4 then 0
            when (4 * rival_branches > 3 * branches_values and gain_values > 1.25 * gain_own) or 4 * branches_own > branches_values + 8 then 1
            else 0
        end as is_scattered
    from compared
{% endmacro %}

{# One row per cut of the `chosen` readings of numbers, as `mdl_cuts` gives. #}
{% macro chosen_cuts(intervals, chosen, keys) %}
    {% set key_list = keys | join(', ') %}
    select *
    from (
        select
            {{ key_list }}, max(last_code) as code,
            lead(min(first_code)) over (partition by {{ key_list }} order by branch) as next_code
        from {{ intervals }} as intervals
        join {{ chosen }} as chosen using ({{ key_list }}, reading)
        group by {{ key_list }}, branch
    ) as ends
    where next_code is not null
{% endmacro %}
