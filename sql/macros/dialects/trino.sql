{# A cast would cut a real to seven digits. #}
{% macro trino_dialect() %}
    {% set seconds = "to_unixtime(with_timezone(cast({0} as timestamp(6)), 'UTC'))" %}
    {{ return({
        'type_aliases': {'varchar': 'text', 'char': 'enum', 'timestamp with time zone': 'timestamptz'},
        'casts': {
            'text': 'varchar', 'enum': 'varchar', 'decimal': 'double',
            'utinyint': 'smallint', 'usmallint': 'integer', 'uinteger': 'bigint',
            'ubigint': 'decimal(20, 0)', 'hugeint': 'decimal(38, 0)', 'uhugeint': 'decimal(38, 0)',
            'time': 'time(6)', 'timestamp': 'timestamp(6)', 'timestamp_ns': 'timestamp(9)',
            'timestamptz': 'timestamp(6) with time zone',
        },
        'not_nan': 'if(not is_nan({0}), {0})',
        'as_text': {
            'real': "if({0} is not null, format('%s', {0}))",
            'timestamptz': "(cast(cast(at_timezone({0}, 'UTC') as timestamp(6)) as varchar) || '+00')",
        },
        'from_text': {
            'real': "cast(replace({0}, 'inf', 'Infinity') as real)",
            'double': "cast(replace({0}, 'inf', 'Infinity') as double)",
        },
        'seconds': {
            'date': seconds, 'timestamp': seconds, 'timestamp_ns': seconds, 'timestamptz': 'to_unixtime({0})',
            'time': "(date_diff('millisecond', time '00:00:00', {0}) / 1e3)",
        },
        'date_parts': {'hour': 'hour({0})', 'weekday': 'day_of_week({0})', 'month': 'month({0})'},
        'in_utc': "at_timezone({0}, 'UTC')",
        'comma_list': "array_join(array_agg({0} order by {1}), ', ')",
        'list_seam': '] || array[',
        'bit_and': 'bitwise_and({0}, {1})',
        'shift_right': 'bitwise_right_shift({0}, cast({1} as integer))',
        'json_table': "unnest(cast(json '{0}' as array(row({1}))))",
        'json_each': "cross join unnest(cast(json '{json}' as array(row({fields})))) as {alias} ({names})",
        'json_lookup': "cross join unnest(element_at(cast(json '{json}' as array(array(row({fields})))), {key} + 1)) as {alias} ({names})",
        'width_bucket': "(width_bucket({0}, cast(json '[{1}]' as array(double))) + 1)",
        'stack': 'select {kept}, attribute, value'
            ~ ' from ({rows}) as training cross join unnest(array[{numbers}], array[{values}]) as stacked (attribute, value)',
    }) }}
{% endmacro %}
