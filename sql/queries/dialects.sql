{# How Python finds an engine's dialect. dbt finds it by `adapter.dispatch`. #}

{% macro dialect_names() %}
    {{ return(['duckdb', 'postgres', 'sqlite', 'spark', 'trino', 'bigquery', 'snowflake']) }}
{% endmacro %}

{% macro dialect_named(name) %}
    {% set dialect = sqlgain.standard_dialect() %}
    {% do dialect.update(sqlgain[name ~ '_dialect'](), name=name) %}
    {{ return(dialect) }}
{% endmacro %}
