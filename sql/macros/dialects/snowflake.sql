{# Snowflake folds unquoted names to upper case, and drops a comment at the start of a statement. Every
   whole number is a decimal, and so is a bare 1e-3. A cast to text would cut a double's digits, and write
   a date or time in the session's format, so each has a format here. It has no reals, so a double is
   rounded to 24 bits by Veltkamp's split, with 2^29 + 1. Its arrays hold variants, so none is used. #}
{% macro snowflake_dialect() %}
    {% set seconds = '(cast(date_part(epoch_microsecond, {0}) as double) / 1000000)' %}
    {% set in_utc = "cast(convert_timezone('UTC', {0}) as timestamp_ntz)" %}
    {% set timestamp_text = "to_varchar({0}, 'YYYY-MM-DD HH24:MI:SS.FF9')" %}
    {% set float_text = "iff(abs({0}) < cast('inf' as double), trim(to_varchar({0}, '9.0000000000000000EE')), cast({0} as varchar))" %}
    {{ return({
        'upper_case_names': true,
        'text_escapes': [['\\', '\\\\'], ["'", "''"], ['\x00', '\\x00']],
        'marked': '{0}\n/* sqlgain */',
        'type_aliases': {
            'varchar': 'text', 'character varying': 'text', 'string': 'text',
            'number': 'decimal', 'numeric': 'decimal', 'fixed': 'decimal', 'float': 'double', 'real': 'double',
            'timestamp_ntz': 'timestamp', 'timestamp_ltz': 'timestamptz', 'timestamp_tz': 'timestamptz',
            'interval': 'other', 'uuid': 'enum',
        },
        'casts': {
            'text': 'varchar', 'enum': 'varchar', 'uuid': 'varchar', 'real': 'double', 'decimal': 'double',
            'utinyint': 'smallint', 'usmallint': 'integer', 'uinteger': 'bigint',
            'ubigint': 'decimal(38, 0)', 'hugeint': 'decimal(38, 0)', 'uhugeint': 'decimal(38, 0)',
            'timestamp': 'timestamp_ntz', 'timestamp_ns': 'timestamp_ntz', 'timestamptz': 'timestamp_tz',
        },
        'whole_decimal': 'hugeint',
        'read_as': {'enum': "collate({0}, '')"},
        'as_real': 'iff(abs({0}) < 1e39, {0} * 536870913 - ({0} * 536870913 - {0}), {0})',
        'as_text': {
            'real': float_text, 'double': float_text,
            'date': "to_varchar({0}, 'YYYY-MM-DD')",
            'time': "to_varchar(timestamp_ntz_from_parts(date '1970-01-01', {0}), 'HH24:MI:SS.FF9')",
            'timestamp': timestamp_text, 'timestamp_ns': timestamp_text,
            'timestamptz': '(' ~ timestamp_text.format(in_utc) ~ " || '+00')",
        },
        'number_literals': {'float': "cast('{0}' as double)"},
        'seconds': {
            'date': seconds.format('cast({0} as timestamp_ntz)'), 'timestamp': seconds, 'timestamp_ns': seconds, 'timestamptz': seconds,
            'time': seconds.format("timestamp_ntz_from_parts(date '1970-01-01', {0})"),
        },
        'random': 'uniform(0::float, 1::float, random())',
        'date_parts': {'hour': 'hour({0})', 'weekday': 'dayofweekiso({0})', 'month': 'month({0})'},
        'in_utc': in_utc,
        'bit_and': '(bitand({0}, {1}))',
        'shift_right': 'bitshiftright({0}, {1})',
        'comma_list': "listagg({0}, ', ') within group (order by {1})",
        'position_in': none,
        'stack': 'select {kept}, attribute, case attribute {cases} end as value'
            ~ ' from ({rows}) as training cross join (values {number_rows}) as stacked (attribute)',
    }) }}
{% endmacro %}
