{% macro bigquery__dialect() %}
    {{ return(sqlgain.bigquery_dialect()) }}
{% endmacro %}

{# dbt's columns do not show a collation. #}
{% macro bigquery__catalogue_entry(relation) %}
    {% set entry = sqlgain.default__catalogue_entry(relation) %}
    {{ return(entry and dict(entry, columns=sqlgain.with_collations(relation, entry.columns, 'STRING', sqlgain.warehouse_collated))) }}
{% endmacro %}

{# A table that a failed run leaves goes away by itself. #}
{% macro bigquery__create_working_table(name, query) %}
    {% set expiry = 'options (expiration_timestamp = timestamp_add(current_timestamp(), interval 1 day))' %}
    {% do run_query('create or replace table ' ~ name ~ ' ' ~ expiry ~ ' as ' ~ query) %}
{% endmacro %}

{% macro bigquery__failing_with(message) -%}
    if({{ message }} is null, true, error('sqlgain: ' || {{ message }}))
{%- endmacro %}
