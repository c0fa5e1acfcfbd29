{# A level's counts, placed in the orders in which they may be cut. DuckDB runs these. #}

{# A series is one order of an attribute's codes in one node. It is a single number, because rows are
   sorted and grouped by that in two thirds of the time that three take. #}
{% macro series_of(ordering) -%}
    (node::bigint << 32) + (attribute * {{ sqlgain.ordering_room() }} + {{ ordering }})
{%- endmacro %}

{# An ordering is numbered as a class is, and there are fewer classes than this. #}
{% macro ordering_room() %}
    {{ return(1024) }}
{% endmacro %}

{# The rows of `query`, with the node, attribute and ordering of their series. #}
{% macro with_series_parts(query) -%}
    select
        *,
        (series >> 32)::integer as node,
        (series & 4294967295)::integer // {{ sqlgain.ordering_room() }} as attribute,
        (series % {{ sqlgain.ordering_room() }})::integer as ordering
    from ({{ query }})
{%- endmacro %}

{# Placed counts have a row per (series, position), with the `statistics`, and per class if `class` is
   among those. In ordering 0 a number's missing values come first. #}
{% macro placed_numbers(counts, statistics) %}
    select {{ sqlgain.series_of(0) }} as series, code as position, {{ statistics | join(', ') }}
    from {{ counts }}
    where is_numeric = 1
{% endmacro %}

{# In ordering 1 they come last. #}
{% macro placed_missing_last(counts, statistics) %}
    select {{ sqlgain.series_of(1) }}, case when code = 0 then {{ sqlgain.top_code() }} else code end, {{ statistics | join(', ') }}
    from {{ counts }}
    semi join (select node, attribute from {{ counts }} where is_numeric = 1 and code = 0) as with_missing using (node, attribute)
{% endmacro %}

{# Nominal values of equal shares have one position. #}
{% macro placed_values(counts, ordered_values, statistics) %}
    select {{ sqlgain.series_of('ordering') }} as series, position, {{ 'class, ' if 'class' in statistics else '' }}{{ sqlgain.summed(statistics | reject('eq', 'class') | list) }}
    from {{ counts }}
    join {{ ordered_values }} using (node, attribute, code)
    where value_count > 1
    group by all
{% endmacro %}
