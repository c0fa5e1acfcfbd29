{# dbt-databricks inherits those that it does not replace. #}

{% macro spark__dialect() %}
    {{ return(sqlgain.spark_dialect()) }}
{% endmacro %}

{# A query's description has each column once, with its collation. #}
{% macro spark__catalogue_entry(relation) %}
    {% set entry = sqlgain.default__catalogue_entry(relation) %}
    {% set columns = [] %}
    {% for row in (run_query('describe query select * from ' ~ relation.render()).rows if entry else []) %}
        {% do columns.append([row[0], 'enum' if row[1].startswith('string collate') else row[1]]) %}
    {% endfor %}
    {{ return(entry and dict(entry, columns=columns)) }}
{% endmacro %}

{# Before Spark 4, a table with no format is delimited text, which cannot hold every value. #}
{% macro spark__create_working_table(name, query) %}
    {% do sqlgain.drop_working_table(name) %}
    {% do run_query('create table ' ~ name ~ ' using ' ~ (config.get('file_format') or 'parquet') ~ ' as ' ~ query) %}
{% endmacro %}

{% macro databricks__create_working_table(name, query) %}
    {% do run_query('create or replace table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}

{# Outside ANSI mode a failed cast is only NULL. #}
{% macro spark__failing_with(message) -%}
    case when {{ message }} is null then true else cast(raise_error('sqlgain: ' || {{ message }}) as boolean) end
{%- endmacro %}
