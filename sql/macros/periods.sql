{# Two periods as one relation, whose column `period` is 0 before and 1 after. The periods may as well
   be two groups. #}

{# One row, unless `relation` is empty. #}
{% macro any_row(relation) -%}
    select 1 as found from {{ relation }} as sqlgain_source limit 1
{%- endmacro %}

{# One row: how many rows meet the condition `before`, how many `after`, and how many both. #}
{% macro period_sizes(relation, before, after) %}
    select count(in_before) as rows_before, count(in_after) as rows_after, count(in_before + in_after) as rows_in_both
    from (
        select
            case when {{ sqlgain.subquery(before) }} then 1 end as in_before,
            case when {{ sqlgain.subquery(after) }} then 1 end as in_after
        from {{ relation }} as sqlgain_source
    ) as marked
{% endmacro %}

{# One row per row of `relation` that meets either condition. #}
{% macro rows_in_periods(relation, before, after, period) -%}
    (
        select sqlgain_source.*, case when {{ sqlgain.subquery(after) }} then 1 else 0 end as {{ period }}
        from {{ relation }} as sqlgain_source
        where {{ sqlgain.subquery(before) }} or {{ sqlgain.subquery(after) }}
    )
{%- endmacro %}

{# One row per row of `relation`, all in the period `number`. `columns` maps names to the columns that
   fill them. Those named in `empty` have no values. #}
{% macro rows_of_period(relation, columns, empty, period, number) %}
    select
        {%- for name, column in columns.items() %}
        {{ sqlgain.cast_to('null', column.type) if name in empty else sqlgain.typed(column) }} as {{ sqlgain.quoted(name) }},
        {%- endfor %}
        {{ number }} as {{ period }}
    from {{ relation }} as sqlgain_source
{% endmacro %}

{# One row per (attribute, code) of `counts`, whose class is the period: its weight in each period, and
   its share of that period. The weight is the statistic called `amount`. #}
{% macro period_shares(counts, amount='weight') %}
    select
        attribute, code, weight_before, weight_after,
        weight_before / sum(weight_before) over (partition by attribute) as share_before,
        weight_after / sum(weight_after) over (partition by attribute) as share_after,
        sum(counted_before) over (partition by attribute) as rows_before,
        sum(counted_after) over (partition by attribute) as rows_after
    from (
        select
            attribute, code,
            {%- for period in ['before', 'after'] %}
            sum(case when class = {{ loop.index0 }} then {{ amount }} else 0 end) as weight_{{ period }},
            sum(case when class = {{ loop.index0 }} then row_count else 0 end) as counted_{{ period }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from {{ counts }} as counts
        group by attribute, code
    ) as codes
{% endmacro %}

{# One row per attribute of `counts` that tells the period of nearly every row, and whether it
   `is_label`, with one value for each period. Either one threshold divides a number's periods, or
   the values are each absent from a period in which chance would have put them twice. #}
{% macro separating_attributes(counts, facts) %}
    select attribute, count(*) = 2 and min(code) > 0 as is_label
    from (
        select
            *,
            sum(share_before - share_after) over (partition by attribute order by code rows unbounded preceding) as distance,
            case
                when weight_after = 0 and share_before * rows_after >= 2 then share_before
                when weight_before = 0 and share_after * rows_before >= 2 then share_after
                else 0
            end as unmatched
        from ({{ sqlgain.period_shares(counts, 'row_count') }}) as shares
    ) as compared
    join {{ facts }} as facts using (attribute)
    group by attribute
    having sum(unmatched) / 2 >= 0.95 or max(is_ordered * abs(distance)) >= 0.95
{% endmacro %}

{# The type in which values of both types can be compared, or none. Of two kinds of moment, that is the finer one. #}
{% macro common_type(one, other) %}
    {% set types = [one, other] %}
    {% if one == other %}
        {{ return(one) }}
    {% elif sqlgain.comparable(one) != sqlgain.comparable(other) %}
        {{ return(none) }}
    {% elif sqlgain.family(one) == 'integer' and sqlgain.family(other) == 'integer' %}
        {{ return('hugeint' if types | select('in', ['hugeint', 'ubigint', 'uhugeint']) | list else 'bigint') }}
    {% elif sqlgain.is_number(one) %}
        {# 0.1 is not the same number as a real and as a double. #}
        {{ return('real' if 'real' in types else 'double') }}
    {% elif sqlgain.family(one) == 'text' %}
        {{ return('enum') }}
    {% endif %}
    {{ return(['timestamptz', 'timestamp_ns', 'timestamp', 'date'] | select('in', types) | first) }}
{% endmacro %}
