{# Spark expands ${...} even in a literal. Its `timestamp` is an instant, and its `floor` a bigint. After an `array(...)`,
   its parser takes `>>` for the end of a nested type. It copies an expression into each filter that
   reads it, unless the expression is nondeterministic, as a partition's number is. #}
{% macro spark_dialect() %}
    {% set seconds = "(timestampdiff(microsecond, timestamp_ntz '1970-01-01', cast({0} as timestamp_ntz)) / 1e6)" %}
    {{ return({
        'quote': '`',
        'text_escapes': [['\\', '\\\\'], ["'", "\\'"], ['${', '$\\{']],
        'type_aliases': {
            'string': 'text', 'varchar': 'text', 'char': 'text', 'int': 'integer', 'float': 'real',
            'timestamp': 'timestamptz', 'timestamp_ntz': 'timestamp',
        },
        'casts': {
            'text': 'string', 'enum': 'string', 'uuid': 'string', 'real': 'float', 'decimal': 'double',
            'utinyint': 'smallint', 'usmallint': 'integer', 'uinteger': 'bigint',
            'ubigint': 'decimal(20, 0)', 'hugeint': 'decimal(38, 0)', 'uhugeint': 'decimal(38, 0)',
            'timestamp': 'timestamp_ntz', 'timestamp_ns': 'timestamp_ntz', 'timestamptz': 'timestamp_ltz',
        },
        'not_nan': 'nanvl({0}, cast(null as {1}))',
        'as_text': {'timestamptz': "(cast(timestampadd(microsecond, unix_micros({0}), timestamp_ntz '1970-01-01') as string) || '+00')"},
        'seconds': {'date': seconds, 'timestamp': seconds, 'timestamptz': 'cast({0} as double)'},
        'floor': 'case when abs({0}) < 1e18 then floor({0}) else {0} end',
        'bucket_floor': 'floor(least({0}, 1e9))',
        'shift_right': 'shiftright({0}, cast({1} as integer))',
        'position_in': 'array_position(array({1}), {0})',
        'element': 'element_at(array({1}), {0})',
        'comma_list': "array_join(sort_array(collect_list(named_struct('place', {1}, 'item', {0}))).item, ', ')",
        'explode': 'explode(array({0}))',
        'json_element': "get(from_json('[{0}]', 'array<int>'), {1})",
        'computed_once': '{0} + 0 * spark_partition_id()',
        'levels_per_table': 4,
        'crc32': 'crc32(cast({0} as binary))',
        'stack': 'select {kept}, get(array({numbers}), position) as attribute, value'
            ~ ' from ({rows}) as training lateral view posexplode(array({values})) stacked as position, value',
        'random': 'rand()',
        'date_parts': {'hour': 'hour({0})', 'weekday': 'weekday({0}) + 1', 'month': 'month({0})'},
        'in_utc': "timestampadd(microsecond, unix_micros({0}), timestamp_ntz '1970-01-01')",
        'renames_with_catalog': false,
    }) }}
{% endmacro %}
