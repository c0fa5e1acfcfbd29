{# A node's test as SQL. A test has an `operator`, a `value` as text and `includes_null`.
   `column` is the tested column as it is stored, and `type` the type that the tree was grown on. #}

{# What is NULL where a row lacks a value. A nested column has no values to compare, but may be present. #}
{% macro presence_of(column) %}
    {{ return(sqlgain.quoted(column.name) if column.type == 'other' else sqlgain.value_of(column)) }}
{% endmacro %}

{% macro is_missing(column) -%}
    {{ sqlgain.presence_of(column) }} is null
{%- endmacro %}

{% macro condition(test, column, type) %}
    {% set value = sqlgain.typed(column) %}
    {% if test.operator == 'is null' %}
        {{ return(sqlgain.is_missing(column)) }}
    {% elif test.operator == 'is not null' %}
        {{ return(sqlgain.presence_of(column) ~ ' is not null') }}
    {% elif test.operator == 'in' %}
        {% set known = value ~ ' in (' ~ sqlgain.literals(fromjson(test.value), type) | join(', ') ~ ')' %}
    {% elif test.operator == '>' %}
        {# Some engines put NaN above every number. #}
        {% set known = sqlgain.value_of(column) ~ ' > ' ~ sqlgain.literal(test.value, type) %}
    {% else %}
        {% set known = value ~ (' <= ' if test.operator == '<=' else ' = ') ~ sqlgain.literal(test.value, type) %}
    {% endif %}
    {{ return('(' ~ known ~ ' or ' ~ sqlgain.is_missing(column) ~ ')' if test.includes_null else known) }}
{% endmacro %}

{# The nodes of `path` that are still needed once `node` follows them: a later test on the same
   side of the same attribute implies the earlier one. #}
{% macro merged_path(path, node) %}
    {% set kept = [] %}
    {% for step in path %}
        {% if step.attribute != node.attribute or [step.operator, node.operator] | sort == ['<=', '>'] %}
            {% do kept.append(step) %}
        {% endif %}
    {% endfor %}
    {{ return(kept + [node]) }}
{% endmacro %}

{# Past this many values, a join finds a value's code faster than a search of their list. #}
{% macro longest_list() %}
    {{ return(256) }}
{% endmacro %}

{# One row per label: `sqlgain_label_n` as a value of `type`, and its place `sqlgain_code_n`. #}
{% macro dictionary(labels, type, n) %}
    {% set rows = [] %}
    {% for label in labels %}
        {% do rows.append([loop.index, label]) %}
    {% endfor %}
    select {{ sqlgain.from_text('label', type) }} as sqlgain_label_{{ n }}, code as sqlgain_code_{{ n }}
    from ({{ sqlgain.constants({'code': 'integer', 'label': 'text'}, rows) }}) as labels
{% endmacro %}

{# The condition that a column has a value, and not one of `values`. #}
{% macro none_of(column, values) -%}
    {{ sqlgain.value_of(column) }} not in ({{ sqlgain.literals(values, column.type) | join(', ') }})
{%- endmacro %}
