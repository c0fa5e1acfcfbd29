{# How the values of any source are written, where its types do not tell. #}

{# One row: the mean size of each of `columns`. #}
{% macro mean_sizes(relation, columns) %}
    select
        {%- for column in columns %}
        avg(abs({{ sqlgain.as_double(sqlgain.value_of(column)) }})) as size_{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source
{% endmacro %}

{# `relation`, with any value that differs only in case from one of its column's `labels` spelt as that. #}
{% macro with_labels(relation, columns, labels) -%}
    (select
        {%- for column in columns %}
        {%- if column.name in labels %}
        case lower({{ sqlgain.typed(column) }})
            {%- for label in sqlgain.literals(labels[column.name], 'text') %}
            when lower({{ label }}) then {{ label }}
            {%- endfor %}
            else {{ sqlgain.typed(column) }}
        end as
        {%- endif %} {{ sqlgain.quoted(column.name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source)
{%- endmacro %}

{# One row per shape of the values in a column that mixes numbers and text, as only SQLite's can:
   the shape's name, its rows, its distinct values, and the first and last of them. #}
{% macro mixed_shapes(relation, name) %}
    select shape, count(*), count(distinct cell), cast(min(cell) as text), cast(max(cell) as text)
    from (
        select
            cell,
            case
                when typeof(cell) <> 'text' then case when cell = round(cell) then 'digits' else 'number' end
                when cell not glob '*[0-9]*' then 'word'
                when cell glob '[A-Za-z]*' or cell glob '*[0-9][- /][0-9]*' then 'tag'
                else 'figure'
            end as shape
        from (select {{ sqlgain.quoted(name) }} as cell from {{ relation }} as source) as cells
        where cell is not null
    ) as shaped
    group by shape
{% endmacro %}
