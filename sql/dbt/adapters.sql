{# What the macros need to know about the adapter, its catalogue and the run. #}

{# The shared macros' dialect, which Python supplies for itself. A model asks for it thousands of
   times, so it is kept in the model's Jinja context. #}
{% macro dialect() %}
    {% if 'sqlgain_dialect' not in context %}
        {% do context.update(sqlgain_dialect=sqlgain.dialect_named(adapter.type())) %}
    {% endif %}
    {{ return(context['sqlgain_dialect']) }}
{% endmacro %}

{% macro require_tested_adapter() %}
    {% set tested = ['duckdb', 'postgres'] %}
    {% if adapter.type() not in tested %}
        {% do sqlgain.refuse(
            'The dbt package is not tested on the "' ~ adapter.type() ~ '" adapter, only on '
            ~ sqlgain.listed(tested) ~ '. Use the sqlgain command, and read its table as a source.'
        ) %}
    {% endif %}
{% endmacro %}

{# Give the model's transaction the settings that the macros need. #}
{% macro apply_postgres_settings() %}
    {% set calls = [] %}
    {% for name, value in sqlgain.postgres_settings().items() %}
        {% do calls.append('set_config(' ~ sqlgain.text(name) ~ ', ' ~ sqlgain.text(value) ~ ', true)') %}
    {% endfor %}
    {% do run_query('select ' ~ calls | join(', ')) %}
{% endmacro %}

{# A relation's `columns` as rows of a name and a type, and whether it is `computed` each time that
   it is read; none if it does not exist. dbt's own look-up splits structs, and misses enums and
   materialized views. #}
{% macro duckdb_catalogue_entry(relation) %}
    {% set types = ['file'] if relation.external else run_query(
        'select table_type from system.information_schema.tables'
        ~ ' where lower(table_catalog) = lower(' ~ sqlgain.text(relation.database) ~ ')'
        ~ ' and lower(table_schema) = lower(' ~ sqlgain.text(relation.schema) ~ ')'
        ~ ' and lower(table_name) = lower(' ~ sqlgain.text(relation.identifier) ~ ')'
    ).rows | map('first') | list %}
    {% if not types %}
        {{ return(none) }}
    {% endif %}
    {% set described = run_query('describe select * from ' ~ relation.render()).rows %}
    {% set texts = described | selectattr(1, 'eq', 'VARCHAR') | map(attribute=0) | list %}
    {% set collated = run_query(sqlgain.duckdb_collated(relation.render(), texts)).rows[0] if texts else [] %}
    {% set columns = [] %}
    {% for row in described %}
        {# Like an enum, collated text is converted to plain text wherever it is read. #}
        {% do columns.append([row[0], 'ENUM' if row[0] in texts and collated[texts.index(row[0])] else row[1]]) %}
    {% endfor %}
    {{ return({'columns': columns, 'computed': types[0] != 'BASE TABLE'}) }}
{% endmacro %}

{% macro postgres_catalogue_entry(relation) %}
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

{# The few rows of `query`, whose columns have these `types`. PostgreSQL compiles a costly plan to
   machine code, which for a ranking takes far longer than running it, and a view cannot turn that
   off. The planner puts no cost on a correlated subquery in a VALUES list, so the query goes there. #}
{% macro postgres_without_jit(query, types) %}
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

{# Whether the SQL is about to be run, and not only compiled. #}
{% macro is_building() %}
    {{ return(flags.WHICH not in ['compile', 'generate']) }}
{% endmacro %}

{# Whether `--empty` hides every row of the relations. #}
{% macro is_dry_run() %}
    {{ return(invocation_args_dict.get('empty', false)) }}
{% endmacro %}

{# Whether the SQL runs now and never again, so that it may rely on the rows that are there now. #}
{% macro runs_once() %}
    {{ return(
        sqlgain.is_building()
        and config.get('materialized') in ['table', 'incremental', 'external', 'test']
        and config.get('store_failures_as') != 'view'
    ) }}
{% endmacro %}

{# Whether to look at the rows of `source` while compiling. A view must not be computed twice,
   and a pre-hook may yet change the rows. #}
{% macro may_inspect(source) %}
    {{ return(
        sqlgain.is_building() and not sqlgain.is_dry_run() and not pre_hooks
        and (not source.computed or config.get('materialized') == 'view')
    ) }}
{% endmacro %}
