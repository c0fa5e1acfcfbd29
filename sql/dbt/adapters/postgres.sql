{% macro postgres__dialect() %}
    {{ return(sqlgain.postgres_dialect()) }}
{% endmacro %}

{# dbt-redshift would inherit the macros here, which Redshift cannot run. #}
{% macro redshift__dialect() %}
    {% do sqlgain.refuse('The dbt package does not run on Redshift, whose SQL differs too much from that of PostgreSQL.') %}
{% endmacro %}

{# dbt's own look-up misses enums, collations and materialized views. #}
{% macro postgres__catalogue_entry(relation) %}
    {% set query %}
        select
            cast(attname as text) as name,
            case
                when base.typtype = 'e' or base.typname = 'citext' then 'enum'
                when base.typname in ('text', 'varchar') and attcollation <> base.typcollation then 'enum'
                else format_type(base.oid, case when own.typtype = 'd' then own.typtypmod else atttypmod end)
            end as type,
            relkind in ('v', 'f') as computed
        from pg_attribute
        join pg_class on pg_class.oid = attrelid
        join pg_type as own on own.oid = atttypid
        join pg_type as base on base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
        where attrelid = to_regclass({{ sqlgain.text(relation.render()) }}) and attnum > 0 and not attisdropped
        order by attnum
    {% endset %}
    {% set rows = run_query(query).rows %}
    {{ return({'columns': rows, 'computed': rows[0].computed} if rows else none) }}
{% endmacro %}

{# The settings last as long as the model's transaction. #}
{% macro postgres__prepare_session() %}
    {% set calls = [] %}
    {% for name, value in sqlgain.postgres_settings().items() %}
        {% do calls.append('set_config(' ~ sqlgain.text(name) ~ ', ' ~ sqlgain.text(value) ~ ', true)') %}
    {% endfor %}
    {% do run_query('select ' ~ calls | join(', ')) %}
{% endmacro %}

{% macro postgres__ranks_in_one_statement() %}
    {{ return(true) }}
{% endmacro %}

{% macro postgres__working_qualifier(database, schema) %}
    {{ return('') }}
{% endmacro %}

{% macro postgres__create_working_table(name, query) %}
    {% do sqlgain.drop_working_table('pg_temp.' ~ name) %}
    {% do run_query('create temporary table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}

{# PostgreSQL compiles a costly plan to machine code, which for a ranking takes far longer than running it, and a view cannot turn that
   off. The planner puts no cost on a correlated subquery in a VALUES list, so the query goes there. #}
{% macro postgres__for_view(query, types) %}
    {% set columns = [] %}
    {% for name, type in types.items() %}
        {% do columns.append(sqlgain.quoted(name) ~ ' ' ~ sqlgain.engine_type(type)) %}
    {% endfor %}
    select unpacked.*
    from
        generate_series(1, 1) as sqlgain_once,
        lateral (
            values ((select array_agg(packed) from ({{ query }}) as packed where sqlgain_once = 1)), (null)
        ) as uncosted (records),
        unnest(records) as unpacked ({{ columns | join(', ') }})
{% endmacro %}
