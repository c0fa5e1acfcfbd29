{# Fayyad-Irani cuts of the codes in `sqlgain_numeric`. An interval holds the codes above `above`
   up to `up_to`; one that ends at a cut also has the `next_code` present after it. #}

{% macro top_code() %}
    {{ return(2147483647) }}
{% endmacro %}

{# One row per (keys): the interval of all known values. #}
{% macro whole_intervals(keys) %}
    select
        {{ keys | join(', ') }},
        {{ sqlgain.cast_to(0, 'bigint') }} as above,
        {{ sqlgain.cast_to(sqlgain.top_code(), 'bigint') }} as up_to,
        {{ sqlgain.cast_to('null', 'bigint') }} as next_code
    from sqlgain_facts
    where is_flag = 0 and distinct_values > 1
{% endmacro %}

{# Two rows, its halves, for each of `intervals` whose best cut gains more than it costs to state.
   `class_texts` may list the classes as SQL. #}
{% macro halved_intervals(intervals, keys, class_texts=none) %}
    {% set interval = keys + ['above', 'up_to'] %}
    {% set cells -%}
        (
            select {{ interval | join(', ') }}, code as place, class, weight
            from sqlgain_numeric
            join {{ intervals }} as intervals using ({{ keys | join(', ') }})
            where code > above and code <= up_to
        )
    {%- endset %}
    {% set candidates -%}
        (
            select
                {{ interval | join(', ') }}, place, next_place, all_weight,
                {{ sqlgain.boundary_gain('entropy') }} / all_weight as gain,
                {#- ln(3^k - 2), written so that it cannot overflow. #}
                all_present * ln({{ sqlgain.as_double(3) }})
                    + ln(1 - 2 / power({{ sqlgain.as_double(3) }}, {{ sqlgain.dialect().least }}(all_present, 50)))
                    - all_present * {{ sqlgain.side_impurity('entropy', 'all') }} / all_weight
                    + left_present * {{ sqlgain.side_impurity('entropy', 'left') }} / left_weight
                    + right_present * {{ sqlgain.side_impurity('entropy', 'right') }} / right_weight as class_cost
            from ({{ sqlgain.boundaries(cells, interval, ['entropy', 'present'], class_texts) }}) as boundaries
            where next_place is not null and all_present > 1 and right_weight > 0
        ) as candidates
    {%- endset %}
    select
        {{ keys | join(', ') }},
        case when half = 0 then above else place end as above,
        case when half = 0 then place else up_to end as up_to,
        case when half = 0 then next_place end as next_code
    from ({{ sqlgain.best(
        candidates, 'place, next_place, all_weight, gain, class_cost', interval, 'gain', 1e-12, 'place'
    ) }}) as best_cuts
    cross join ({{ sqlgain.integers('half', [0, 1]) }}) as halves
    where gain > 1e-12 and gain * all_weight > ln({{ sqlgain.as_double('tried') }}) + class_cost
{% endmacro %}

{# One row per cut, with the `code` below it, on engines whose recursion allows aggregates. #}
{% macro recursive_cuts(keys, class_texts=none) %}
    with recursive halving as (
        {{ sqlgain.whole_intervals(keys) }}
        union all
        {{ sqlgain.halved_intervals('halving', keys, class_texts) }}
    )
    select {{ keys | join(', ') }}, up_to as code, next_code
    from halving
    where next_code is not null
{% endmacro %}

{# One row per (keys, label, class): counts between the cuts in `sqlgain_cuts`. An interval's label
   is the code at its top. A flag keeps its two values. #}
{% macro interval_counts(keys) %}
    {% set key_list = keys | join(', ') %}
    select {{ key_list }}, class, {{ sqlgain.cast_to('top', 'text') }} as label, sum(weight) as weight
    from (
        select
            {% for key in keys %}counts.{{ key }}, {% endfor %}class, weight,
            case
                when code = 0 then null
                when is_flag = 1 then code
                else coalesce(up_to, {{ sqlgain.top_code() }})
            end as top
        from sqlgain_numeric as counts
        join sqlgain_facts as facts
            on {% for key in keys %}facts.{{ key }} = counts.{{ key }}{{ ' and ' if not loop.last else '' }}{% endfor %}
        left join (
            select
                {{ key_list }}, code as up_to,
                coalesce(lag(code) over (partition by {{ key_list }} order by code), 0) as above
            from sqlgain_cuts
        ) as intervals
            on {% for key in keys %}intervals.{{ key }} = counts.{{ key }} and {% endfor %}code > above and code <= up_to
    ) as labelled
    group by {{ key_list }}, class, top
{% endmacro %}

{# The number halfway between two magnitudes. Halving first cannot overflow, but the
   smallest numbers would underflow, which is an error on PostgreSQL. #}
{% macro midpoint(below, above) -%}
    case when {{ below }} < -1.7e308 then {{ below }} else
        {%- for end in [below, above] %} {{ '+' if loop.last else '' }} case when abs({{ end }}) < 1e-320 then 0 else {{ end }} / 2 end{% endfor %}
    end
{%- endmacro %}

{# One row per (keys) that has cuts, with the items of their JSON array. A cut is the midpoint
   between two values. It is the lower value itself for dates and times, and wherever a double
   could not hold a midpoint that separates the two. #}
{% macro cut_lists(attributes, keys) %}
    {% set key_list = keys | join(', ') %}
    {% set temporal = [] %}
    {% for attribute in attributes if sqlgain.family(attribute.type) == 'temporal' %}
        {% do temporal.append(attribute.index) %}
    {% endfor %}
    with ends as (
        select
            {{ key_list }}, cut,
            max(case when code = cut then label end) as label,
            min(high) as below,
            max(low) as above
        from sqlgain_numeric
        join (
            select {{ key_list }}, code as cut, code from sqlgain_cuts
            union all
            select {{ key_list }}, code as cut, next_code as code from sqlgain_cuts
        ) as wanted using ({{ key_list }}, code)
        group by {{ key_list }}, cut
    ),
    items as (
        select
            {{ key_list }}, cut,
            case
                {%- if temporal %}
                when attribute in ({{ temporal | join(', ') }}) then '"' || label || '"'
                {%- endif %}
                when below < -1.7e308 then '-1.7976931348623157e308'
                when middle < above and (label is null or abs(below) < 9e15)
                    then {{ sqlgain.as_text('middle', 'double') }}
                else coalesce(label, {{ sqlgain.as_text('below', 'double') }})
            end as item
        from (select *, {{ sqlgain.midpoint('below', 'above') }} as middle from ends) as middles
    )
    select {{ key_list }}, {{ sqlgain.dialect().join_text.format('item', 'cut') }} as cut_items
    {#- For the engines whose aggregates take no order of their own. #}
    from (select * from items order by {{ key_list }}, cut) as items
    group by {{ key_list }}
{% endmacro %}
