{% macro duckdb__dialect() %}
    {{ return(sqlgain.duckdb_dialect()) }}
{% endmacro %}

{# dbt's own look-up splits structs, and misses enums. #}
{% macro duckdb__catalogue_entry(relation) %}
    {% set types = ['file'] if relation.external else run_query(
        'select table_type from system.information_schema.tables'
        ~ ' where lower(table_catalog) = lower(' ~ sqlgain.text(relation.database) ~ ')'
        ~ ' and lower(table_schema) = lower(' ~ sqlgain.text(relation.schema) ~ ')'
        ~ ' and lower(table_name) = lower(' ~ sqlgain.text(relation.identifier) ~ ')'
    ).rows | map('first') | list %}
    {% if not types %}
        {{ return(none) }}
    {% endif %}
    {% set described = run_query('describe select * from ' ~ relation.render()).rows %}
    {% set texts = described | selectattr(1, 'eq', 'VARCHAR') | map(attribute=0) | list %}
    {% set collated = run_query(sqlgain.duckdb_collated(relation.render(), texts)).rows[0] if texts else [] %}
    {% set columns = [] %}
    {% for row in described %}
        {# Like an enum, collated text is converted to plain text wherever it is read. #}
        {% do columns.append([row[0], 'ENUM' if row[0] in texts and collated[texts.index(row[0])] else row[1]]) %}
    {% endfor %}
    {{ return({'columns': columns, 'computed': types[0] != 'BASE TABLE'}) }}
{% endmacro %}

{% macro duckdb__ranks_in_one_statement() %}
    {{ return(true) }}
{% endmacro %}

{% macro duckdb__working_qualifier(database, schema) %}
    {{ return('') }}
{% endmacro %}

{% macro duckdb__create_working_table(name, query) %}
    {% do run_query('create or replace temporary table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}
