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
    {% set columns = sqlgain.with_collations(relation, described, 'VARCHAR', sqlgain.duckdb_collated) %}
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
