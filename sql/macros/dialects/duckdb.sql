{# Intervals compare with years of 360 days. `epoch_us` counts them so, but `epoch` gives 365.25.
   DuckDB 1.4 misorders those whose parts differ in sign, so all that fit are read as microseconds. #}
{% macro duckdb_dialect() %}
    {% set seconds = "case when isfinite({0}) then epoch({0})"
        ~ " when {0} > 'epoch' then 'inf'::double when {0} < 'epoch' then '-inf'::double end" %}
    {% set if_it_fits = 'case when abs(epoch({0})) < 9e12 then ' %}
    {% set in_days = 'to_days(cast(epoch_us({0}) // 86400000000 as integer)) + to_microseconds(epoch_us({0}) % 86400000000)' %}
    {{ return({
        'text_escapes': [["'", "''"], ['\x00', "' || chr(0) || '"]],
        'type_aliases': {
            'varchar': 'text',
            '"null"': 'enum',
            'time with time zone': 'enum',
            'time_ns': 'enum',
            'bignum': 'enum',
            'varint': 'enum',
            'float': 'real',
            'timestamp_s': 'timestamp',
            'timestamp_ms': 'timestamp',
            'timestamp with time zone': 'timestamptz',
        },
        'casts': {'text': 'varchar', 'enum': 'varchar', 'decimal': 'double'},
        'seconds': {
            'date': seconds,
            'timestamp': seconds,
            'timestamp_ns': seconds,
            'timestamptz': seconds,
            'time': 'epoch({0})',
            'interval': '(epoch({0}) - year({0}) * 5.25e0 * 86400)',
        },
        'read_as': {'enum': '{0} collate "C"', 'interval': if_it_fits ~ 'to_microseconds(epoch_us({0})) else {0} end'},
        'as_text': {
            'interval': 'cast(' ~ if_it_fits ~ in_days ~ ' else {0} end as varchar)',
            'enum': '(cast({0} as varchar) collate "C")',
            'timestamptz': "(cast(timezone('UTC', {0}) as varchar) || if(isfinite({0}), '+00', ''))",
        },
        'disjoint_sum': '{0} | {1}',
        'position_in': 'list_position([{1}], {0})',
        'element': '[{1}][{0}]',
        'unnest_json': "unnest(from_json('{0}', '[\"{1}\"]'))",
        'materialized': 'materialized',
        'cheap_limit': true,
        'stack': 'select {kept}, unnest([{numbers}]) as attribute, unnest([{values}]) as value from ({rows}) as training',
        'columns_per_scan': 1,
        'words_per_scan': 1,
        'most_cells': 16384,
        'if_finite': 'case when isfinite({0}) then {0} end',
        'scores_by_join': true,
        'matches': 'regexp_matches({0}, {1})',
        'has_dictionaries': true,
        'ordered_rows': true,
    }) }}
{% endmacro %}
