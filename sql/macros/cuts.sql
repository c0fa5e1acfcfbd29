{# Fayyad and Irani's cuts of a number: halve it where the gain is highest, and halve the halves, for
   as long as a cut gains more than it costs to state (minimum description length).

   `numbers` has a row per (keys, code, class) of the known values, with weights as evidence. An
   interval holds the codes above `above` up to `up_to`; one that ends at a cut also has the
   `next_code` present after it. `classes` is as for `boundaries`. #}

{% macro top_code() %}
    {{ return(2147483647) }}
{% endmacro %}

{# Two rows, its halves, for each of `intervals` whose best cut is worth making. #}
{% macro halved_intervals(numbers, intervals, keys, classes) %}
    {% set interval = keys + ['above', 'up_to'] %}
    {% set counts -%}
        (
            select {{ interval | join(', ') }}, code as position, class, weight
            from {{ numbers }} as numbers
            join {{ intervals }} as intervals using ({{ keys | join(', ') }})
            where code > above and code <= up_to
        )
    {%- endset %}
    {% set candidates -%}
        (
            select
                {{ interval | join(', ') }}, position, next_position, all_weight,
                {{ sqlgain.boundary_gain('entropy') }} as gain,
                {#- ln(3^k - 2), written so that it cannot overflow. #}
                all_present * ln({{ sqlgain.as_double(3) }})
                    + ln(1 - 2 / power({{ sqlgain.as_double(3) }}, {{ sqlgain.dialect().least }}(all_present, 50)))
                    - all_present * all_entropy / all_weight
                    + left_present * left_entropy / left_weight
                    + right_present * right_entropy / right_weight as class_cost
            from ({{ sqlgain.boundaries(counts, interval, ['entropy', 'present'], classes) }}) as boundaries
            where next_position is not null and all_present > 1 and right_weight > 0
        )
    {%- endset %}
    select
        {{ keys | join(', ') }},
        case when half = 0 then above else position end as above,
        case when half = 0 then position else up_to end as up_to,
        case when half = 0 then next_position end as next_code
    from ({{ sqlgain.best(
        candidates, 'position, next_position, all_weight, gain, class_cost', interval, 'gain', 1e-12, 'position'
    ) }}) as best_cuts
    cross join ({{ sqlgain.integers('half', [0, 1]) }}) as halves
    where gain > 1e-12 and gain * all_weight > ln({{ sqlgain.as_double('tried') }}) + class_cost
{% endmacro %}

{# One row per cut, with the `code` below it and the `next_code` above. #}
{% macro mdl_cuts(numbers, keys, classes) %}
    with recursive halving as (
        select
            {{ keys | join(', ') }},
            {{ sqlgain.cast_to(0, 'bigint') }} as above,
            {{ sqlgain.cast_to(sqlgain.top_code(), 'bigint') }} as up_to,
            {{ sqlgain.cast_to('null', 'bigint') }} as next_code
        from {{ numbers }} as numbers
        group by {{ keys | join(', ') }}
        union all
        {{ sqlgain.halved_intervals(numbers, 'halving', keys, classes) }}
    )
    select {{ keys | join(', ') }}, up_to as code, next_code
    from halving
    where next_code is not null
{% endmacro %}

{# The number halfway between two magnitudes. Halving first cannot overflow, but the
   smallest numbers would underflow, which is an error on PostgreSQL. #}
{% macro midpoint(below, above) -%}
    case when {{ below }} < -1.7e308 then {{ below }} else
        {%- for end in [below, above] %} {{ '+' if loop.last else '' }} case when abs({{ end }}) < 1e-320 then 0 else {{ end }} / 2 end{% endfor %}
    end
{%- endmacro %}

{# One row per (keys) that has `cuts`, with the items of their JSON array. `counts` has the codes'
   ranges. A cut is the midpoint between two values. It is the lower value itself for dates and
   times, and wherever a double could not hold a midpoint that separates the two. #}
{% macro cut_lists(counts, cuts, attributes, keys) %}
    {% set key_list = keys | join(', ') %}
    {% set temporal = [-1] %}
    {% for attribute in attributes if sqlgain.family(attribute.type) == 'temporal' %}
        {% do temporal.append(attribute.index) %}
    {% endfor %}
    with ends as (
        select
            {{ key_list }}, cut,
            max(case when code = cut then label end) as label,
            min(high) as below,
            max(low) as above
        from {{ counts }} as counts
        join (
            select {{ key_list }}, code as cut, case when side = 0 then code else next_code end as code
            from {{ cuts }} as cuts
            cross join ({{ sqlgain.integers('side', [0, 1]) }}) as sides
        ) as wanted using ({{ key_list }}, code)
        group by {{ key_list }}, cut
    ),
    items as (
        select
            {{ key_list }}, cut,
            case
                when attribute in ({{ temporal | join(', ') }}) then '"' || label || '"'
                when below < -1.7e308 then '-1.7976931348623157e308'
                when middle < above and (label is null or abs(below) < 9e15)
                    then {{ sqlgain.as_text('middle', 'double') }}
                else coalesce(label, {{ sqlgain.as_text('below', 'double') }})
            end as item
        from (select *, {{ sqlgain.midpoint('below', 'above') }} as middle from ends) as middles
    )
    select {{ key_list }}, string_agg(item, ', ' order by cut) as cut_items
    from items
    group by {{ key_list }}
{% endmacro %}
