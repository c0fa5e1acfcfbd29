{# Statements that BigQuery and Snowflake need besides the mathematics. #}

{# One row: for each of the text columns `names`, whether a collation equates values that differ in
   letter case, accents, the way that accents are composed, punctuation or padding. No source row is read. #}
{% macro warehouse_collated(relation, names) %}
    {% set others = sqlgain.literals(['A-\u00c9', 'a-e', 'a-e\u0301', 'a\u00e9', ' a-\u00e9', 'a-\u00e9 '], 'text') %}
    select
        {%- for name in names %}
        {%- set value = 'coalesce(sqlgain_no_rows.' ~ sqlgain.quoted(name) ~ ', ' ~ sqlgain.text('a-\u00e9') ~ ')' %}
        {{ value }} in ({{ others | join(', ') }}) as collated_{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from (select 1 as sqlgain_one) as sqlgain_one_row
    left join (
        select 1 as sqlgain_one, {{ sqlgain.quoted_list(names) }} from {{ relation }} as sqlgain_source where false limit 0
    ) as sqlgain_no_rows on sqlgain_no_rows.sqlgain_one = sqlgain_one_row.sqlgain_one
{% endmacro %}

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
