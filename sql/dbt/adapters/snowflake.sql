{% macro snowflake__dialect() %}
    {{ return(sqlgain.snowflake_dialect()) }}
{% endmacro %}

{# A temporary table is in a schema too, but only its own session sees it. #}
{% macro snowflake__create_working_table(name, query) %}
    {% do run_query('create or replace temporary table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}
