{# What must be known of a table before it is replaced: what ties it to other tables, and what
   would be lost with it. #}

{# PostgreSQL #}

{# One row per reason why the table `name` may not be replaced in any way. #}
{% macro postgres_obstacles(name) %}
    with existing as (select * from pg_catalog.pg_class where oid = to_regclass({{ sqlgain.text(name) }}))
    select 'is a partition or child of ' || inhparent::regclass
    from existing join pg_catalog.pg_inherits on inhrelid = existing.oid
    union all
    select 'is a parent of other tables'
    from existing
    where relkind = 'p' or exists (select from pg_catalog.pg_inherits where inhparent = existing.oid)
    union all
    select 'is a foreign table' from existing where relkind = 'f'
    union all
    select 'is referenced by a foreign key of ' || conrelid::regclass
    from existing join pg_catalog.pg_constraint on confrelid = existing.oid
    union all
    select 'has row-level security that applies to you' from existing where row_security_active(oid)
    union all
    select 'is not yours to change'
    from existing
    where not (has_table_privilege(oid, 'insert') and has_table_privilege(oid, 'delete'))
{% endmacro %}

{# One row per thing that the table `name` has, and a new table in its place would not. #}
{% macro postgres_attachments(name) %}
    with existing as (select * from pg_catalog.pg_class where oid = to_regclass({{ sqlgain.text(name) }})),
    granted as (
        select grantee, privilege_type from existing, aclexplode(relacl) where grantee <> relowner
    ),
    granted_by_default as (
        select grantee, privilege_type
        from existing, pg_catalog.pg_default_acl, aclexplode(defaclacl)
        where defaclobjtype = 'r' and defaclrole = relowner and defaclnamespace in (0, relnamespace)
            and grantee <> relowner
    )
    select 'its grants'
    from existing
    where exists (table granted except table granted_by_default)
        or exists (table granted_by_default except table granted)
        or exists (select from pg_catalog.pg_attribute where attrelid = existing.oid and attacl is not null)
    union
    select 'its owner' from existing where pg_get_userbyid(relowner) <> current_user
    union
    select 'its row-level security' from existing where relrowsecurity
    union
    {#- Indexes, policies, triggers, constraints, views, and whatever uses the type of its rows. #}
    select pg_describe_object(classid, objid, 0)
    from existing
    join pg_catalog.pg_depend on (refclassid, refobjid) in (
        ('pg_catalog.pg_class'::regclass, existing.oid), ('pg_catalog.pg_type'::regclass, reltype)
    )
    where deptype in ('n', 'a')
    order by 1
{% endmacro %}

{# One row: whether the text of a `plan` names a function that was written in the database. #}
{% macro postgres_calls_function(plan) %}
    select exists (
        select
        from pg_catalog.pg_proc
        join pg_catalog.pg_language as language on language.oid = prolang
        where lanname not in ('internal', 'c')
            and pronamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
            and strpos({{ sqlgain.text(plan) }}, proname) > 0
    )
{% endmacro %}

{# Computes every row and column of `relation`, and sends none of them. #}
{% macro postgres_read_through(relation) -%}
    explain (analyze, timing off) {{ sqlgain.select_all(relation) }}
{%- endmacro %}

{# One row: how often this transaction has scanned the table `name` or its indexes; NULL on a
   server that does not count. #}
{% macro postgres_scans(name) %}
    select sum(pg_stat_get_xact_numscans(oid))
    from (
        select to_regclass({{ sqlgain.text(name) }})::oid
        union all
        select indexrelid from pg_catalog.pg_index where indrelid = to_regclass({{ sqlgain.text(name) }})
    ) as scanned (oid)
    where current_setting('track_counts') = 'on'
{% endmacro %}

{% macro postgres_lock(name) -%}
    lock table {{ name }} in exclusive mode
{%- endmacro %}

{# DuckDB #}

{# One row per table with a foreign key to this one. #}
{% macro duckdb_referrers(catalog, schema, name) %}
    select distinct table_name
    from duckdb_constraints()
    where database_name = {{ sqlgain.text(catalog) }} and schema_name = {{ sqlgain.text(schema) }}
        and lower(referenced_table) = lower({{ sqlgain.text(name) }})
{% endmacro %}

{# One row per index or constraint of a table. #}
{% macro duckdb_attachments(catalog, schema, name) %}
    select attachment
    from (
        select database_name, schema_name, table_name, 'index ' || index_name as attachment from duckdb_indexes()
        union
        select database_name, schema_name, table_name, 'constraint ' || constraint_text from duckdb_constraints()
    )
    where database_name = {{ sqlgain.text(catalog) }} and schema_name = {{ sqlgain.text(schema) }}
        and table_name = {{ sqlgain.text(name) }}
    order by attachment
{% endmacro %}

{# SQLite #}

{# One row per table with a foreign key to this one. #}
{% macro sqlite_referrers(schema, name) %}
    select distinct child.name
    from {{ sqlgain.quoted(schema) }}.sqlite_master as child,
        pragma_foreign_key_list(child.name, {{ sqlgain.text(schema) }}) as foreign_key
    where child.type = 'table' and foreign_key.`table` = {{ sqlgain.text(name) }} collate nocase
{% endmacro %}

{# One row per index or trigger of a table. #}
{% macro sqlite_attachments(schema, name) %}
    select type || ' ' || name
    from {{ sqlgain.quoted(schema) }}.sqlite_master
    where type in ('index', 'trigger') and tbl_name = {{ sqlgain.text(name) }} collate nocase
    order by 1
{% endmacro %}

{# Trino #}

{# One row per other user or role with a right on a table, where the connector keeps rights. #}
{% macro trino_grantees(catalog, schema, name) %}
    select distinct grantee
    from {{ sqlgain.quoted(catalog) }}.information_schema.table_privileges
    where table_schema = {{ sqlgain.text(schema) }} and table_name = {{ sqlgain.text(name) }}
        and grantee <> current_user
{% endmacro %}
