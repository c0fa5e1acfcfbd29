{# Fayyad and Irani's cuts of a number: halve it where the gain is highest, and halve the halves, for
   as long as a cut gains more than it costs to state (minimum description length).

   `numbers` has a row per (keys, code, class) of the known values, with weights as evidence. An
   interval holds the codes above `above` up to `up_to`; one that ends at a cut also has the
   `next_code` present after it. #}

{% macro top_code() %}
    {{ return(2147483647) }}
{% endmacro %}

{# One row per boundary of `counts`, with its `gain` and the nats that it would cost to state the
   classes on each side. #}
{% macro class_cuts(dataset, counts, interval) %}
    select
        {{ interval | join(', ') }}, position, next_position, left_weight, right_weight, all_weight,
        {{ sqlgain.boundary_gain('entropy') }} as gain,
        {#- ln(3^k - 2), written so that it cannot overflow. #}
        all_present * ln({{ sqlgain.as_double(3) }})
            + ln(1 - 2 / power({{ sqlgain.as_double(3) }}, {{ sqlgain.dialect().least }}(all_present, 50)))
            - all_present * all_entropy / all_weight
            + left_present * left_entropy / left_weight
            + right_present * right_entropy / right_weight as cost
    from ({{ sqlgain.boundaries(counts, interval, ['entropy', 'present'], sqlgain.class_count(dataset)) }}) as boundaries
    where next_position is not null and all_present > 1 and right_weight > 0
{% endmacro %}

{# The same for a numeric target, whose cost is that of one more mean. A smooth trend could be cut
   without end, so a cut that explains under 0.01% of the variance is never worth its cost. #}
{% macro variance_cuts(dataset, counts, interval) %}
    select
        {{ interval | join(', ') }}, position, next_position, left_weight, right_weight, all_weight,
        {{ sqlgain.trusted_gain() }} as gain,
        case when all_variance - left_variance - right_variance > 1e-4 * {{ sqlgain.number(dataset.evidence) }} then 3 else 1e300 end as cost
    from ({{ sqlgain.variance_boundaries(counts, interval) }}) as boundaries
    where next_position is not null and left_weight > 4.999 and right_weight > 4.999
{% endmacro %}

{% macro candidate_cuts(dataset, counts, interval) %}
    {{ return(sqlgain.subquery((sqlgain.class_cuts if dataset.center is none else sqlgain.variance_cuts)(dataset, counts, interval))) }}
{% endmacro %}

{# Two rows, its halves, for each of `intervals` whose best cut is worth making. If there is a
   `condition`, only the cuts that meet it compete. #}
{% macro halved_intervals(dataset, numbers, intervals, keys, condition) %}
    {% set interval = keys + ['above', 'up_to'] %}
    {% set counts -%}
        (
            select {{ interval | join(', ') }}, code as position, class, {{ sqlgain.scored_statistics(sqlgain.measure_of(dataset)) | join(', ') }}
            from {{ numbers }} as numbers
            join {{ intervals }} as intervals using ({{ keys | join(', ') }})
            where code > above and code <= up_to
        )
    {%- endset %}
    {% set candidates = sqlgain.candidate_cuts(dataset, counts, interval) %}
    select
        {{ keys | join(', ') }},
        case when half = 0 then above else position end as above,
        case when half = 0 then position else up_to end as up_to,
        case when half = 0 then next_position end as next_code
    from ({{ sqlgain.best(
        sqlgain.filtered(candidates, condition) if condition else candidates,
        'position, next_position, all_weight, gain, cost', interval, 'gain', 1e-12, 'position'
    ) }}) as best_cuts
    cross join ({{ sqlgain.integers('half', [0, 1]) }}) as halves
    where gain > 1e-12 and gain * all_weight > ln({{ sqlgain.as_double('tried') }}) + cost
{% endmacro %}

{# One row per (keys): the interval of all its codes, from which the halving starts. #}
{% macro whole_intervals(numbers, keys) %}
    select
        {{ keys | join(', ') }},
        {{ sqlgain.cast_to(0, 'bigint') }} as above,
        {{ sqlgain.cast_to(sqlgain.top_code(), 'bigint') }} as up_to,
        {{ sqlgain.cast_to('null', 'bigint') }} as next_code
    from {{ numbers }} as numbers
    group by {{ keys | join(', ') }}
{% endmacro %}

{# One row per cut among the `intervals` of every round, with the `code` below it and the `next_code` above. #}
{% macro cuts_among(intervals, keys) %}
    select {{ keys | join(', ') }}, up_to as code, next_code
    from {{ intervals }} as intervals
    where next_code is not null
{% endmacro %}

{# The `cuts_among` the halves, and the halves of those, in one recursive query. #}
{% macro mdl_cuts(dataset, numbers, keys, condition=none) %}
    {% set halves = sqlgain.halved_intervals(dataset, numbers, sqlgain.last_round(), keys, condition) %}
    {{ sqlgain.cuts_among(sqlgain.subquery(sqlgain.recursion(sqlgain.whole_intervals(numbers, keys), halves)), keys) }}
{% endmacro %}

{# The rows of the query `first`, and of each round of `following`, which reads the `last_round`, until one has
   none. Warehouses allow no aggregate in a recursive query, so there dbt runs the rounds one by one. #}
{% macro recursion(first, following) %}
    with recursive {{ sqlgain.last_round() }} as ({{ first }} union all {{ following }})
    select * from {{ sqlgain.last_round() }}
{% endmacro %}

{% macro last_round() %}
    {{ return('sqlgain_round') }}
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
    select {{ key_list }}, {{ sqlgain.dialect().comma_list.format('item', 'cut') }} as cut_items
    from items
    group by {{ key_list }}
{% endmacro %}
