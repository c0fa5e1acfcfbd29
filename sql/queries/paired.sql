{# Paired counts: two classes of plain rows in one row of a counts table, which halves what a tree
   must subtract, store and sort. The `class` is always 0, the statistics are those of both classes,
   and `second_weight` is the part of them in class 1. DuckDB only. #}

{# The encoded `rows` with a slot below `slots`, all in class 0. `is_second` has their true class. #}
{% macro paired_rows(rows, slots) -%}
    (select * replace (slot & -2 as slot), slot & 1 as is_second from {{ rows }} where slot < {{ slots }})
{%- endmacro %}

{% macro paired_counts(counts) %}
    select
        node, attribute, code, 0 as class, sum(row_count) as row_count, sum(weight) as weight, sum(weight * class) as second_weight
    from ({{ counts }})
    group by node, attribute, code
{% endmacro %}

{# One row per row of `query` and class that occurs in it. #}
{% macro unpaired(query) %}
    select * exclude (second_weight, own_class, own_weight) replace (own_class as class, own_weight as row_count, own_weight as weight)
    from (select *, unnest([0, 1]) as own_class, unnest([weight - second_weight, second_weight]) as own_weight from ({{ query }}))
    where own_weight > 0
{% endmacro %}
