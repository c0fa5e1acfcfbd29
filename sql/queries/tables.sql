{# Statements that list, make and drop tables. #}

{# A statement with the comment by which a query log shows it as sqlgain's. #}
{% macro marked(statement) %}
    {{ return(sqlgain.dialect().marked.format(statement)) }}
{% endmacro %}

{% macro select_all(relation, limit=none) -%}
    select * from {{ relation }} as sqlgain_source{% if limit is not none %} limit {{ limit }}{% endif %}
{%- endmacro %}

{% macro select_columns(relation, names) -%}
    select {% for name in names %}{{ sqlgain.quoted(name) }}{{ ', ' if not loop.last else '' }}{% endfor %}
    from {{ relation }} as sqlgain_source
{%- endmacro %}

{# The `columns` of `relation`, each cast to its type. #}
{% macro typed_columns(relation, columns) -%}
    select {% for name, type in columns.items() %}{{ sqlgain.cast_to(name, type) }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
    from {{ relation }} as sqlgain_source
{%- endmacro %}

{# The relation of `columns` whose values are in `arrays`, each the text of a JSON array. For DuckDB. #}
{% macro json_columns(columns, arrays) -%}
    (
        select
        {%- for name, type in columns.items() %}
            {{ sqlgain.dialect().unnest_json.format(arrays[loop.index0].replace("'", "''"), sqlgain.engine_type(type)) }} as {{ name }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    )
{%- endmacro %}

{% macro create_table(name, query, temporary=false, replace=false) -%}
    create {{ 'or replace ' if replace else '' }}{{ 'temporary ' if temporary else '' }}table {{ name }} as {{ query }}
{%- endmacro %}

{% macro trial_table(name, replace=false) -%}
    {{ sqlgain.create_table(name, sqlgain.integers('trial', [0]), replace=replace) }}
{%- endmacro %}

{% macro delete_all(name) -%}
    delete from {{ name }}
{%- endmacro %}

{% macro truncate(name) -%}
    truncate table {{ name }}
{%- endmacro %}

{% macro drop(name, kind='table') -%}
    drop {{ kind }} if exists {{ name }}
{%- endmacro %}

{% macro describe(relation) -%}
    describe {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{# One row per table or view that `qualifier` (none, a schema, or a catalog and schema) leads to,
   in the order that DuckDB searches them. #}
{% macro duckdb_tables(qualifier) %}
    select database_name, schema_name, name, is_view
    from (
        select database_name, schema_name, table_name as name, false as is_view, temporary from duckdb_tables()
        union all
        select database_name, schema_name, view_name, true, temporary from duckdb_views() where not internal
    )
    where
        {{ sqlgain.duckdb_under(qualifier) if qualifier else 'temporary or in_search_path(database_name, schema_name)' }}
    order by temporary desc, database_name = current_database() desc, schema_name = current_schema() desc
{% endmacro %}

{# Whether `qualifier` (a schema, a catalog, or both) names `database_name` and `schema_name`. #}
{% macro duckdb_under(qualifier) -%}
    {%- if qualifier | length == 2 -%}
        lower(database_name) = lower({{ sqlgain.text(qualifier[0]) }})
        and lower(schema_name) = lower({{ sqlgain.text(qualifier[1]) }})
    {%- elif qualifier -%}
        (database_name = current_database() and lower(schema_name) = lower({{ sqlgain.text(qualifier[0]) }}))
        or (lower(database_name) = lower({{ sqlgain.text(qualifier[0]) }}) and schema_name = 'main')
    {%- else -%}
        database_name = current_database() and schema_name = current_schema()
    {%- endif -%}
{%- endmacro %}

{# One row per schema that a new table under `qualifier` could go to; with none, per schema. #}
{% macro duckdb_schemas(qualifier) %}
    select schema_name, database_name = 'temp', readonly
    from duckdb_schemas() join duckdb_databases() as databases using (database_name)
    where {{ 'not databases.internal' if qualifier is none else sqlgain.duckdb_under(qualifier) }}
{% endmacro %}

{% macro duckdb_settings(names) -%}
    select name, value from duckdb_settings() where name in ({{ sqlgain.literals(names, 'text') | join(', ') }})
{%- endmacro %}

{% macro duckdb_set(name, value) -%}
    set session {{ name }} = {{ sqlgain.text(value) }}
{%- endmacro %}

{% macro duckdb_transaction() -%}
    select txid_current()
{%- endmacro %}

{# Statements that leave a table with just an empty column called `spare`. A dropped table keeps its memory
   until the transaction ends, but a dropped column does not. #}
{% macro duckdb_drop_columns(table, columns, spare) -%}
    alter table {{ table }} add column {{ spare }} boolean
    {%- for column in columns %};
    alter table {{ table }} drop column {{ sqlgain.quoted(column) }}
    {%- endfor %}
{%- endmacro %}

{% macro duckdb_serialized_plan(relation) -%}
    select json_serialize_plan({{ sqlgain.text(sqlgain.select_all(relation)) }}, optimize := false)
{%- endmacro %}

{% macro duckdb_plan(relation) -%}
    explain (format json) {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{# The model of a tree table, which only its root should have. #}
{% macro stored_models(relation, column) -%}
    select {{ sqlgain.quoted(column) }} from {{ relation }} as sqlgain_source where {{ sqlgain.quoted(column) }} is not null limit 1
{%- endmacro %}
