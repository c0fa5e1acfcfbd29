{% macro bigquery__dialect() %}
    {{ return(sqlgain.bigquery_dialect()) }}
{% endmacro %}

{# A table that a failed run leaves goes away by itself. #}
{% macro bigquery__create_working_table(name, query) %}
    {% set expiry = 'options (expiration_timestamp = timestamp_add(current_timestamp(), interval 1 day))' %}
    {% do run_query('create or replace table ' ~ name ~ ' ' ~ expiry ~ ' as ' ~ query) %}
{% endmacro %}

{% macro bigquery__failing_with(message) -%}
    if({{ message }} is null, true, error('sqlgain: ' || {{ message }}))
{%- endmacro %}
