{# Statements that BigQuery and Snowflake need besides the mathematics. #}

{# BigQuery #}

{# No row matches, so every old row is deleted and every new one inserted, at once. #}
{% macro bigquery_refill(name, query) -%}
    merge {{ name }} as sqlgain_old using ({{ query }}) as sqlgain_new on false
    when not matched then insert row
    when not matched by source then delete
{%- endmacro %}

{% macro bigquery_end_session() -%}
    call bq.abort_session()
{%- endmacro %}

{# Snowflake #}

{# One row: the open transaction, the database and the schema, each NULL if there is none. #}
{% macro snowflake_facts() -%}
    select current_transaction(), current_database(), current_schema()
{%- endmacro %}

{# One row per table or view in a schema, with its kind. #}
{% macro snowflake_tables(database, schema) -%}
    select table_name, table_type
    from {{ sqlgain.quoted(database) }}.information_schema.tables
    where table_schema = {{ sqlgain.text(schema) }}
{%- endmacro %}

{% macro snowflake_plan(relation) -%}
    explain using json {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{% macro snowflake_refill(name, query) -%}
    insert overwrite into {{ name }} {{ query }}
{%- endmacro %}
