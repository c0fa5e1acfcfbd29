{# Looking at the rows that a tree is applied to. #}

{# One row if `relation` has more than `count`. #}
{% macro row_after(relation, count) -%}
    select 1 from {{ relation }} as source limit 1 offset {{ count }}
{%- endmacro %}

{# The rows of a file, without the cells such as NA in its text columns called `names`. #}
{% macro without_markers(relation, names) -%}
    (select * replace (
        {%- for name in names %}
        {%- set cell = sqlgain.quoted(name) %}
        case when not {{ sqlgain.is_marker(cell) }} then {{ cell }} end as {{ cell }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    ) from {{ relation }} as source)
{%- endmacro %}

{# One row if the column called `name` has a NaN. #}
{% macro first_nan(relation, name) -%}
    select 1 from {{ relation }} as source where isnan({{ sqlgain.quoted(name) }}) limit 1
{%- endmacro %}
