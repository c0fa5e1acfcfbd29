{# Statements that one engine or another needs besides the mathematics. #}

{% macro rename_table(name, new_name) -%}
    alter table {{ name }} rename to {{ new_name }}
{%- endmacro %}

{% macro insert_into(name, query) -%}
    insert into {{ name }} {{ query }}
{%- endmacro %}

{# PostgreSQL #}

{# One row: the server's version, whether the transaction may write, whether the user may make
   temporary tables, and whether all its statements see the same rows. #}
{% macro postgres_facts() -%}
    select
        cast(current_setting('server_version_num') as integer),
        current_setting('transaction_read_only') = 'off',
        has_database_privilege(current_database(), 'temporary'),
        current_setting('transaction_isolation') in ('repeatable read', 'serializable')
{%- endmacro %}

{# One row: each of the columns of `query` that have these `names`, as the text of a JSON array. #}
{% macro postgres_json_arrays(query, names) -%}
    select {% for name in names %}cast(to_json(coalesce(array_agg({{ name }}), '{}')) as text){{ ', ' if not loop.last else '' }}{% endfor %}
    from ({{ query }}) as counts
{%- endmacro %}

{# A dropped table keeps its disk space until the transaction ends, but a truncated new one does not. #}
{% macro postgres_drop_now(name) -%}
    truncate {{ name }}; drop table {{ name }}
{%- endmacro %}

{# The settings of a run from Python. It leaves nested loops on, as a view that looks a few rows up
   by an index needs them. A working table's statistics come from a small sample, and a
   level's counts get room to stay in memory. #}
{% macro postgres_run_settings() %}
    {% set settings = dict(sqlgain.postgres_settings(), default_statistics_target='5', hash_mem_multiplier='16') %}
    {% do settings.pop('enable_nestloop') %}
    {{ return(settings) }}
{% endmacro %}

{# One row: the values of `settings` before they are set until the end of the transaction. #}
{% macro postgres_configure(settings) -%}
    select
        {%- for name in settings %} current_setting({{ sqlgain.text(name) }}),{% endfor %}
        {%- for name, value in settings.items() %}
        set_config({{ sqlgain.text(name) }}, {{ sqlgain.text(value) }}, true){{ ',' if not loop.last else '' }}
        {%- endfor %}
{%- endmacro %}

{# One row per table or view under `qualifier`, or else on the search path. #}
{% macro postgres_tables(qualifier) %}
    select nspname, relname, relkind in ('v', 'm')
    from pg_catalog.pg_class as class
    join pg_catalog.pg_namespace as namespace on namespace.oid = relnamespace
    where relkind in ('r', 'p', 'f', 'v', 'm')
    {%- if qualifier %}
        and {{ sqlgain.text(qualifier[-1]) }} in (nspname, lower(nspname), upper(nspname))
        {%- if qualifier[:-1] %} and lower(current_database()) = lower({{ sqlgain.text(qualifier[0]) }}){% endif %}
        and (nspname = {{ sqlgain.text(qualifier[-1]) }}
            or not exists (select from pg_catalog.pg_namespace where nspname = {{ sqlgain.text(qualifier[-1]) }}))
    {%- else %}
        and pg_catalog.pg_table_is_visible(class.oid) and nspname <> 'pg_catalog'
    {%- endif %}
{% endmacro %}

{# One row per type that `oids` number, with its name. #}
{% macro postgres_types(oids) -%}
    select oid, case when typtype = 'e' then 'enum' when typname = 'citext' then 'citext' else format_type(oid, null) end
    from pg_catalog.pg_type
    where oid in ({{ oids | join(', ') }})
{%- endmacro %}

{% macro postgres_plan(relation) -%}
    explain (verbose, format json) {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{# One row per column of the table `name`, with whether the user may read it. #}
{% macro postgres_permitted_columns(name) -%}
    select attname, has_column_privilege(attrelid, attnum, 'select')
    from pg_catalog.pg_attribute
    where attrelid = to_regclass({{ sqlgain.text(name) }}) and attnum > 0 and not attisdropped
    order by attnum
{%- endmacro %}

{# Trino #}

{% macro trino_plan(relation) -%}
    explain (type io, format json) {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{# One row per table or view under `qualifier`, or else in the session's schema. #}
{% macro trino_tables(qualifier) %}
    select table_catalog, table_schema, table_name, table_type = 'VIEW'
    from {% if qualifier[:-1] %}{{ sqlgain.quoted(qualifier[0]) }}.{% endif %}information_schema.tables
    where table_schema = {{ sqlgain.text(qualifier[-1] | lower) if qualifier else 'current_schema' }}
{% endmacro %}

{# Spark #}

{# Under these, literals and names are read as they are written. The JVM never compiles a method of
   over 8,000 bytes, so one that encodes many columns must be split, or it runs ten times slower.
   Adaptive planning would make each level of a tree two jobs, and has nothing to adapt there.
   A level has more counts than the quick hash map holds by default. #}
{% macro spark_settings() %}
    {{ return({
        'spark.sql.variable.substitute': 'false',
        'spark.sql.parser.escapedStringLiterals': 'false',
        'spark.sql.parser.quotedRegexColumnNames': 'false',
        'spark.sql.codegen.hugeMethodLimit': '8000',
        'spark.sql.codegen.aggregate.fastHashMap.capacityBit': '20',
        'spark.sql.adaptive.enabled': 'false',
    }) }}
{% endmacro %}

{# One row, which is (1, one backslash, the variable as written) under `spark_settings`. #}
{% macro spark_parser_trial() -%}
    select `a.`, '\\', '${sqlgain}' from (select 1 as `a.`, 2 as ab)
{%- endmacro %}

{% macro spark_listing(kind, namespace) -%}
    show {{ kind }}{% if namespace %} in {{ namespace }}{% endif %}
{%- endmacro %}

{# One row: how many tasks the cluster runs at once. #}
{% macro spark_parallelism() -%}
    select max(task) + 1 from (select spark_partition_id() as task from range(10000))
{%- endmacro %}

{# SQLite #}

{# One row per attached database, in the order that SQLite searches them. #}
{% macro sqlite_schemas() -%}
    select 'temp' union all select name from pragma_database_list where name <> 'temp'
{%- endmacro %}

{% macro sqlite_tables(schema) -%}
    select name, type = 'view' from {{ sqlgain.quoted(schema) }}.sqlite_master
    where type in ('table', 'view') and name not glob 'sqlite_*'
{%- endmacro %}

{# One row for a table and one for each of its indexes, with the numbers that a program opens. #}
{% macro sqlite_root_pages(schema, name) -%}
    select (select seq from pragma_database_list where name = {{ sqlgain.text(schema) }}), rootpage
    from {{ sqlgain.quoted(schema) }}.sqlite_master
    where tbl_name = {{ sqlgain.text(name) }}
{%- endmacro %}

{% macro sqlite_view(name, relation) -%}
    create temporary view {{ name }} as {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{% macro sqlite_declared_types(name) -%}
    select name, lower(type) from pragma_table_info({{ sqlgain.text(name) }})
{%- endmacro %}

{# One row: for each of `names`, the kinds of value that the column holds, joined by commas. #}
{% macro sqlite_value_kinds(relation, names) %}
    select
        {%- for name in names %}
        {%- set value = sqlgain.quoted(name) %}
        group_concat(distinct case typeof({{ value }})
            when 'null' then null
            when 'integer' then case when {{ value }} in (0, 1) then 'boolean' else 'bigint' end
            when 'real' then 'double'
            when 'blob' then 'blob'
            else case
                when {{ value }} glob '[0-9][0-9]:[0-9][0-9]*' and {{ value }} not glob '*[^0-9:.]*' and time({{ value }}) is not null then 'time'
                when {{ value }} not glob '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*' or date({{ value }}) is null then 'text'
                when length({{ value }}) = 10 then 'date'
                else 'timestamp'
            end
        end){{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source
{% endmacro %}
