{% macro snowflake__dialect() %}
    {{ return(sqlgain.snowflake_dialect()) }}
{% endmacro %}

{% macro snowflake__catalogue_entry(relation) %}
    {% set entry = sqlgain.default__catalogue_entry(relation) %}
    {{ return(entry and dict(entry, columns=sqlgain.with_collations(relation, entry.columns, 'text', sqlgain.warehouse_collated))) }}
{% endmacro %}

{# A temporary table is in a schema too, but only its own session sees it. #}
{% macro snowflake__create_working_table(name, query) %}
    {% do run_query('create or replace temporary table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}
