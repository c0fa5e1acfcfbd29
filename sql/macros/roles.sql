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
        'declared': nominal or numeric, 'part': none, 'origin': none,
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
   be read the same way. 0.1 is not the same number as a real and as a double, so if either side
   is a real, both are compared as reals: this rounds the column, and `values_for` the tree. #}
{% macro scoring_type(column, grown) %}
    {% set comparable = sqlgain.comparable(column.type) %}
    {% if grown.kind == 'presence' %}
        {{ return(column.type) }}
    {% elif comparable == 'number' and grown.type == 'real' %}
        {{ return('real') }}
    {% elif comparable == sqlgain.comparable(grown.type) %}
        {# An enum is already read as plain text, whatever its collation. #}
        {{ return(grown.type if comparable == 'text' and column.type != 'enum' else column.type) }}
    {% endif %}
    {% set stands_in = sqlgain.dialect().stand_ins.get(sqlgain.family(grown.stored_type), '') == sqlgain.family(column.type) %}
    {{ return(grown.type if stands_in or comparable == sqlgain.comparable(grown.stored_type) else none) }}
{% endmacro %}

{# The column that must be in the source, for one that a tree was `grown` on. #}
{% macro needed_column(grown) %}
    {{ return(dict(sqlgain.origin_of(grown), kind='numeric') if grown.get('part') else grown) }}
{% endmacro %}

{# What stands for `grown` in scoring, given the source's `needed_column` and its `scoring_type`. #}
{% macro scoring_column(column, type, grown) %}
    {% if grown.get('part') %}
        {% set stored_type = 'text' if column.type == 'uuid' else column.type %}
        {{ return({'name': grown.name, 'stored_type': stored_type, 'type': grown.type, 'part': grown.part, 'origin': column.name}) }}
    {% endif %}
    {{ return({
        'name': column.name, 'stored_type': column.stored_type, 'type': type, 'part': none, 'origin': none,
        'placeholder': sqlgain.placeholder_in(type, grown),
    }) }}
{% endmacro %}

{# The placeholder of the identifier that a tree was `grown` on, if a column of `type` can hold it. #}
{% macro placeholder_in(type, grown) %}
    {% set placeholder, comparable = grown.get('placeholder'), sqlgain.comparable(type) %}
    {% set fits = placeholder is not none and (
        type in ['text', 'enum', grown.type]
        or (type == 'uuid' and placeholder | length == 36 and not placeholder.strip('0123456789abcdef-'))
        or (comparable == 'number' and placeholder not in ['', '-'] and placeholder.rstrip('0123456789') in ['', '-'])
        or (comparable != 'text' and comparable == sqlgain.comparable(grown.type))
    ) %}
    {{ return(placeholder if fits else none) }}
{% endmacro %}

{# The `type` in which to compare `column` with some `values` of a tree's `grown_type`, and the
   `texts` that stand for them. Of several `labels` that round to one real, only the first matches. #}
{% macro values_for(column, values, grown_type, labels=false) %}
    {% set rounds = column.type == 'real' and grown_type != 'real' %}
    {% set no_real = '1e300' %}
    {% set texts, taken = {}, {} %}
    {% for value in values if value not in texts %}
        {% set text = sqlgain.nearest_real(value) if rounds else value %}
        {% do texts.update({value: no_real if labels and text in taken else text}) %}
        {% do taken.update({text: true}) %}
    {% endfor %}
    {{ return({'type': 'double' if rounds else grown_type, 'texts': texts}) }}
{% endmacro %}

{# One row, with the first cell of a text column that cannot be read as its `type`, if there is one. #}
{% macro first_unreadable(relation, column) %}
    {% set cell = sqlgain.stored_text(column) %}
    select min({{ cell }}) as cell
    from {{ relation }} as sqlgain_source
    where {{ sqlgain.dialect().unreadable.format(cell, sqlgain.engine_type(column.type)) }}
{% endmacro %}

{# One row: for each of `columns`, the number of rows in which it is missing. #}
{% macro any_missing(relation, columns) %}
    select
        {%- for column in columns %}
        count(*) - count({{ sqlgain.value_of(column) }}) as missing_{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as sqlgain_source
{% endmacro %}

{# The `columns` that are named as keys and have no role in `used` (a list of names), as attributes
   numbered from `first_index`. One that the user left out may still name the units. #}
{% macro spare_keys(columns, used, first_index) %}
    {% set spares = [] %}
    {% for column in columns if column.name not in used and column.type != 'other' and sqlgain.is_named_as_key(column.name) %}
        {% do spares.append(sqlgain.as_attribute(column, first_index + loop.index0, false, false)) %}
    {% endfor %}
    {{ return(spares) }}
{% endmacro %}
