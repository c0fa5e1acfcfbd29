{# Everything that differs between engines. Fragments are `str.format` patterns. #}

{% macro dialect_names() %}
    {{ return(['duckdb', 'postgres']) }}
{% endmacro %}

{% macro dialect_named(name) %}
    {% set dialect = sqlgain.standard_dialect() %}
    {% do dialect.update(sqlgain[name ~ '_dialect'](), name=name) %}
    {{ return(dialect) }}
{% endmacro %}

{% macro standard_dialect() %}
    {{ return({
        'quote': '"',
        'text_escapes': [["'", "''"]],
        'type_aliases': {},
        'casts': {},
        'nan_families': ['float'],
        'not_nan': "nullif({0}, cast('NaN' as {1}))",
        'as_text': {},
        'seconds': {},
        'least': 'least',
        'greatest': 'greatest',
        'bit_and': '({0} & {1})',
        'shift_right': '({0} >> {1})',
        'one_of': '{0} in ({1})',
        'place_in': 'array_position(array[{1}], {0})',
        'element': none,
        'join_text': "string_agg({0}, ', ' order by {1})",
        'sorted_text': '{0}',
        'unnest_json': none,
        'values': 'select * from (values {0}) as constants ({1})',
        'materialized': '',
        'inlined': '',
        'recursion': false,
        'columns_per_scan': 200,
        'bins_by_join': false,
    }) }}
{% endmacro %}

{% macro duckdb_dialect() %}
    {% set seconds = "case when isfinite({0}) then epoch({0})"
        ~ " when {0} > 'epoch' then 'inf'::double when {0} < 'epoch' then '-inf'::double end" %}
    {{ return({
        'text_escapes': [["'", "''"], ['\x00', "' || chr(0) || '"]],
        'type_aliases': {
            'varchar': 'text',
            'float': 'real',
            'timestamp_s': 'timestamp',
            'timestamp_ms': 'timestamp',
            'timestamp with time zone': 'timestamptz',
        },
        'casts': {'text': 'varchar', 'enum': 'varchar'},
        'seconds': {
            'date': seconds,
            'timestamp': seconds,
            'timestamp_ns': seconds,
            'timestamptz': seconds,
            'time': 'epoch({0})',
            'interval': 'epoch({0})',
        },
        'one_of': 'list_contains([{1}], {0})',
        'place_in': 'list_position([{1}], {0})',
        'element': '[{1}][{0}]',
        'unnest_json': "unnest(from_json('{0}', '[\"{1}\"]'))",
        'materialized': 'materialized',
        'inlined': 'not materialized',
        'recursion': true,
        'columns_per_scan': 1,
        'bins_by_join': true,
    }) }}
{% endmacro %}

{% macro postgres_dialect() %}
    {% set seconds = 'cast(extract(epoch from {0}) as double precision)' %}
    {{ return({
        'type_aliases': {
            'character varying': 'text',
            'character': 'enum',
            'double precision': 'double',
            'numeric': 'decimal',
            'timestamp without time zone': 'timestamp',
            'timestamp with time zone': 'timestamptz',
            'time without time zone': 'time',
        },
        'casts': {
            'enum': 'text',
            'double': 'double precision',
            'tinyint': 'smallint',
            'utinyint': 'smallint',
            'usmallint': 'integer',
            'uinteger': 'bigint',
            'ubigint': 'numeric',
            'hugeint': 'numeric',
            'uhugeint': 'numeric',
            'timestamp_ns': 'timestamp',
        },
        'nan_families': ['float', 'decimal'],
        'seconds': {
            'date': seconds,
            'timestamp': seconds,
            'timestamptz': seconds,
            'time': seconds,
            'interval': seconds,
        },
        'element': '(array[{1}])[{0}]',
        'sorted_text': '{0} collate "C"',
        'materialized': 'materialized',
        'inlined': 'not materialized',
        'recursion': true,
        'columns_per_scan': 1,
    }) }}
{% endmacro %}
