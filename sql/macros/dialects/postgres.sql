{# Intervals compare with months of 30 days, but a year's `epoch` has 365.25, so months become days.
   The fence's OFFSET is quoted, since one that needs a cast rules parallel work out. #}
{% macro postgres_dialect() %}
    {% set seconds = 'cast(extract(epoch from {0}) as double precision)' %}
    {% set in_days = "case when isfinite({0}) then justify_hours({0} - date_trunc('month', {0})"
        ~ " + (12 * extract(year from {0}) + extract(month from {0})) * interval '30 days') else {0} end" %}
    {{ return({
        'type_aliases': {
            'character varying': 'text',
            'character': 'enum',
            'citext': 'enum',
            'name': 'enum',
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
        'unreadable': none,
        'most_columns': 1664,
        'read_as': {'enum': '{0} collate "C"'},
        'as_text': {
            'decimal': 'cast(trim_scale({0}) as text)',
            'interval': 'cast(' ~ in_days ~ ' as text)',
            'timestamptz': "(cast(timezone('UTC', {0}) as text) || case when isfinite({0}) then '+00' else '' end)",
        },
        'shift_right': '({0} >> cast({1} as integer))',
        'seconds': {
            'date': seconds,
            'timestamp': seconds,
            'timestamptz': seconds,
            'time': seconds,
            'interval': seconds.format(in_days),
        },
        'element': '(array[{1}])[{0}]',
        'matches': '({0} collate "C") ~ {1}',
        'sorted_text': '{0} collate "C"',
        'width_bucket': "(width_bucket({0}, cast('{{{1}}}' as double precision[])) + 1)",
        'cheap_limit': true,
        'stack': 'select {kept}, unnest(array[{numbers}]) as attribute, unnest(array[{values}]) as value from ({rows}) as training',
        'if_finite': 'case when isfinite({0}) then {0} end',
        'grouping_sets': true,
        'fence': "offset '0'",
        'json_element': "(cast('{{{0}}}' as integer[]))[1 + {1}]",
        'words_per_scan': 20,
        'rows_per_cell': 20,
        'longest_search': 24,
        'materialized': 'materialized',
        'columns_per_scan': 1,
    }) }}
{% endmacro %}

{# What a run on PostgreSQL needs: values as text in one lossless spelling, and plans that suit long statements
   over intermediate results, for which the planner has no statistics. #}
{% macro postgres_settings() %}
    {{ return({
        'standard_conforming_strings': 'on',
        'DateStyle': 'ISO',
        'IntervalStyle': 'postgres',
        'extra_float_digits': '3',
        'jit': 'off',
        'enable_nestloop': 'off',
    }) }}
{% endmacro %}
