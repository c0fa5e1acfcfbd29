{% macro trino__dialect() %}
    {{ return(sqlgain.trino_dialect()) }}
{% endmacro %}

{# The longest timestamps are those of nanoseconds. #}
{% macro trino__catalogue_entry(relation) %}
    {% set entry = sqlgain.default__catalogue_entry(relation) %}
    {% set columns = [] %}
    {% for row in (run_query('describe ' ~ relation.render()).rows if entry else []) %}
        {% do columns.append([row[0], 'timestamp_ns' if row[1] in ['timestamp(7)', 'timestamp(8)', 'timestamp(9)'] else row[1]]) %}
    {% endfor %}
    {{ return(entry and dict(entry, columns=columns)) }}
{% endmacro %}
