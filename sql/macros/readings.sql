{# How a source's columns are read: as attributes, as weights, or as those that a tree tests. #}

{% macro is_number(type) %}
    {{ return(sqlgain.family(type) in ['integer', 'float', 'decimal']) }}
{% endmacro %}

{% macro is_ordered(type) %}
    {{ return(sqlgain.is_number(type) or sqlgain.family(type) == 'temporal') }}
{% endmacro %}

{# `column` as an attribute. The user may have declared it `nominal` or `numeric`. #}
{% macro as_attribute(column, index, nominal, numeric) %}
    {% set as_number = {'text': 'double', 'boolean': 'integer'} if numeric else {} %}
    {% set type = as_number.get(sqlgain.family(column.type), column.type) %}
    {{ return({
        'name': column.name, 'stored_type': column.stored_type, 'type': type, 'index': index,
        'kind': 'numeric' if sqlgain.is_ordered(type) and not nominal else 'nominal',
        'declared': nominal or numeric,
    }) }}
{% endmacro %}

{# A name that is shared by the types whose values compare as the same things. #}
{% macro comparable(type) %}
    {% if sqlgain.family(type) == 'temporal' %}
        {{ return(type if type in ['time', 'interval'] else 'moment') }}
    {% endif %}
    {{ return('number' if sqlgain.is_number(type) else sqlgain.family(type)) }}
{% endmacro %}

{# The type to read `column` as, in place of the one that a tree was `grown` on; none if it cannot
   be read the same way. #}
{% macro scoring_type(column, grown) %}
    {% set comparable = sqlgain.comparable(column.type) %}
    {% if comparable == sqlgain.comparable(grown.type) %}
        {# An enum is already read as plain text, whatever its collation. #}
        {{ return(grown.type if comparable == 'text' and column.type != 'enum' else column.type) }}
    {% endif %}
    {% set stands_in = sqlgain.dialect().stand_ins.get(sqlgain.family(grown.stored_type), '') == sqlgain.family(column.type) %}
    {{ return(grown.type if stands_in or comparable == sqlgain.comparable(grown.stored_type) else none) }}
{% endmacro %}

{# One row: for each of `columns`, the number of rows in which it is missing. #}
{% macro any_missing(relation, columns) %}
    select
        {%- for column in columns %}
        count(*) - count({{ sqlgain.value_of(column) }}) as missing_{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source
{% endmacro %}

{# One row, from `class_totals`: the `weight_scale` that turns weights into evidence, and the
   `row_share`, the rows that each unit of that evidence stands for.

   Whole weights count rows. Others are sampling weights, whose size says nothing of the evidence:
   that is Kish's effective number of rows. #}
{% macro weight_summary(totals) %}
    select
        case when sum(fractions) > 0 then sum(weight) / sum(squares) else 1 end as weight_scale,
        case when sum(fractions) > 0 then sum(row_count) * sum(squares) / sum(weight) / sum(weight) else 1 end as row_share
    from {{ totals }} as totals
    where label is not null
{% endmacro %}
