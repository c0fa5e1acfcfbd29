{# BigQuery escapes with backslashes, in names too, and allows no line break inside quotes. Its `timestamp`
   is an instant and its `datetime` a clock time. A cast may not give a decimal's size, and a bare 0.1 is a
   double. It has no reals, so a double is rounded to 24 bits by Veltkamp's split, with 2^29 + 1. A window
   cannot be partitioned by a double, so it is by the double's text, in which adding zero leaves no -0. #}
{% macro bigquery_dialect() %}
    {% set line_escapes = [['\\', '\\\\'], ['\n', '\\n'], ['\r', '\\r'], ['\x00', '\\x00']] %}
    {% set seconds = "(unix_micros(timestamp({0}, 'UTC')) / 1e6)" %}
    {% set in_utc = "datetime({0}, 'UTC')" %}
    {% set unfit_in_names = [] %}
    {% for character in '!"$()*,./;?@[\\]^`{}~\x00' %}
        {% do unfit_in_names.append([character, '_']) %}
    {% endfor %}
    {{ return({
        'quote': '`',
        'name_escapes': line_escapes + [['`', '\\`']],
        'name_stand_ins': unfit_in_names,
        'text_escapes': line_escapes + [["'", "\\'"]],
        'type_aliases': {
            'string': 'text', 'bool': 'boolean', 'int64': 'bigint', 'integer': 'bigint', 'float64': 'double', 'float': 'double',
            'numeric': 'decimal', 'bignumeric': 'decimal', 'datetime': 'timestamp', 'timestamp': 'timestamptz',
            'interval': 'other',
        },
        'casts': {
            'text': 'string', 'enum': 'string', 'uuid': 'string', 'boolean': 'bool',
            'tinyint': 'int64', 'smallint': 'int64', 'integer': 'int64', 'bigint': 'int64',
            'utinyint': 'int64', 'usmallint': 'int64', 'uinteger': 'int64',
            'ubigint': 'bignumeric', 'hugeint': 'bignumeric', 'uhugeint': 'bignumeric', 'decimal': 'bignumeric',
            'real': 'float64', 'double': 'float64',
            'timestamp': 'datetime', 'timestamp_ns': 'datetime', 'timestamptz': 'timestamp',
        },
        'sized_decimal': 'bignumeric',
        'not_nan': 'if(is_nan({0}), null, {0})',
        'read_as': {'enum': "collate({0}, '')"},
        'as_real': 'if(abs({0}) < 1e39, {0} * 536870913.0 - ({0} * 536870913.0 - {0}), {0})',
        'unreadable': 'safe_cast({0} as {1}) is null',
        'most_columns': 10000,
        'as_text': {'timestamptz': '(cast(' ~ in_utc ~ " as string) || '+00')"},
        'number_literals': {'decimal': "bignumeric '{0}'"},
        'matches': 'regexp_contains({0}, {1})',
        'seconds': {
            'date': '(unix_date({0}) * 864e2)', 'timestamp': seconds, 'timestamptz': '(unix_micros({0}) / 1e6)',
            'time': "(time_diff({0}, time '00:00:00', microsecond) / 1e6)",
        },
        'random': 'rand()',
        'date_parts': {
            'hour': 'extract(hour from {0})', 'weekday': 'mod(extract(dayofweek from {0}) + 5, 7) + 1', 'month': 'extract(month from {0})',
        },
        'in_utc': in_utc,
        'remainder': 'mod({0}, {1})',
        'float_partition': 'cast({0} + 0 as string)',
        'position_in': none,
        'element': '[{1}][ordinal({0})]',
        'stack': 'select {kept}, [{numbers}][offset(position)] as attribute, value'
            ~ ' from ({rows}) as training cross join unnest([{values}]) as value with offset as position',
        'values': 'select * from unnest(array<struct<{2}>>[{0}])',
        'values_row': 'struct({0})',
    }) }}
{% endmacro %}
