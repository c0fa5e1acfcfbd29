{# Everything that differs between engines. Fragments are `str.format` patterns.
   docs/adding-an-engine.md explains each entry. #}

{% macro dialect_names() %}
    {{ return(['duckdb', 'postgres', 'sqlite', 'spark', 'trino']) }}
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
        'read_as': {},
        'as_real': "cast(case when abs({0}) > 3.4028235e38 then {0} * cast('Infinity' as {2}) when abs({0}) < 1e-45 then 0 else {0} end as {1})",
        'unreadable': 'try_cast({0} as {1}) is null',
        'most_columns': none,
        'as_text': {},
        'from_text': {},
        'stand_ins': {},
        'digits': '{0!r}',
        'seconds': {},
        'date_parts': {'hour': 'extract(hour from {0})', 'weekday': 'extract(isodow from {0})', 'month': 'extract(month from {0})'},
        'if_finite': '{0}',
        'in_utc': "timezone('UTC', {0})",
        'floor': 'floor({0})',
        'bucket_floor': none,
        'least': 'least',
        'greatest': 'greatest',
        'bit_and': '({0} & {1})',
        'shift_right': '({0} >> {1})',
        'disjoint_sum': '{0} + {1}',
        'position_in': 'array_position(array[{1}], {0})',
        'list_seam': ', ',
        'element': none,
        'sorted_text': '{0}',
        'unnest_json': none,
        'json_table': none,
        'json_each': none,
        'json_lookup': none,
        'json_element': none,
        'width_bucket': none,
        'stack': none,
        'grouping_sets': false,
        'explode': none,
        'fence': '',
        'rows_per_cell': 40,
        'longest_search': 256,
        'words_per_scan': 200,
        'values': 'select * from (values {0}) as constants ({1})',
        'materialized': '',
        'nesting': 6,
        'columns_per_scan': 200,
        'scores_by_join': false,
        'ordered_rows': false,
        'renames_with_catalog': true,
    }) }}
{% endmacro %}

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
        'stack': 'select {kept}, unnest([{numbers}]) as attribute, unnest([{values}]) as value from ({rows}) as training',
        'columns_per_scan': 1,
        'words_per_scan': 1,
        'if_finite': 'case when isfinite({0}) then {0} end',
        'scores_by_join': true,
        'ordered_rows': true,
    }) }}
{% endmacro %}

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
        'sorted_text': '{0} collate "C"',
        'width_bucket': "(width_bucket({0}, cast('{{{1}}}' as double precision[])) + 1)",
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

{# SQLite has four types. Booleans are integers, and dates and times are ISO 8601 text, which is
   read in one spelling so that it sorts. A name in double quotes would be a string if mistyped.
   Its shortest digits do not always convert exactly, so doubles travel with 17. SQLAlchemy replaces
   its `floor` with a slow one that fails on NULL. It has no reals, so a double is rounded to 24
   bits by Veltkamp's split, with 2^29 + 1. Its casts never fail: text becomes the number 0. #}
{% macro sqlite_dialect() %}
    {% set timestamp = "case when substr({0}, 20) glob '.*' and substr({0}, 21) not glob '*[^0-9]*'"
        ~ " then replace(rtrim(rtrim({0}, '0'), '.'), 'T', ' ')"
        ~ " else rtrim(rtrim(strftime('%Y-%m-%d %H:%M:%f', {0}), '0'), '.') end" %}
    {% set time = "case when {0} glob '*.*' then rtrim(rtrim({0}, '0'), '.') else time({0}) end" %}
    {% set seconds = "(strftime('%s', substr({0}, 1, 19)) + cast(substr({0}, 20) as real))" %}
    {% set float_text = "case when {0} is not null then printf('%!.17g', {0}) end" %}
    {% set float = "cast(replace({0}, 'inf', '9e999') as real)" %}
    {{ return({
        'quote': '`',
        'text_escapes': [["'", "''"], ['\x00', "' || char(0) || '"]],
        'casts': {
            'enum': 'text', 'uuid': 'text', 'boolean': 'integer', 'double': 'real', 'decimal': 'real',
            'date': 'text', 'time': 'text', 'interval': 'text',
            'timestamp': 'text', 'timestamp_ns': 'text', 'timestamptz': 'text',
        },
        'nan_families': [],
        'as_real': 'coalesce({0} * 536870913.0 - ({0} * 536870913.0 - {0}), {0})',
        'unreadable': "'{1}' = 'real' and cast({0} as numeric) <> {0}",
        'most_columns': 2000,
        'read_as': {
            'text': '{0} collate binary', 'enum': '{0} collate binary',
            'time': time, 'timestamp': timestamp, 'timestamp_ns': timestamp, 'timestamptz': timestamp,
        },
        'as_text': {
            'boolean': "case {0} when 1 then 'true' when 0 then 'false' end",
            'real': float_text, 'double': float_text,
        },
        'from_text': {
            'boolean': "({0} = 'true')", 'real': float, 'double': float,
            'timestamptz': timestamp.replace('{0}', "({0} || case when {0} glob '*[+-][0-9][0-9]' then ':00' else '' end)"),
        },
        'stand_ins': {'boolean': 'integer', 'temporal': 'text'},
        'digits': '{0:.17g}',
        'seconds': {
            'date': seconds, 'timestamp': seconds,
            'time': "(strftime('%s', '1970-01-01 ' || substr({0}, 1, 8)) + cast(substr({0}, 9) as real))",
        },
        'floor': '-ceil(-({0}))',
        'least': 'min',
        'greatest': 'max',
        'position_in': none,
        'values': 'values {0}',
        'date_parts': {'hour': "strftime('%H', {0})", 'weekday': "(strftime('%w', {0}) + 6) % 7 + 1", 'month': "strftime('%m', {0})"},
        'nesting': 2,
        'words_per_scan': 1,
        'columns_per_scan': 1,
    }) }}
{% endmacro %}

{# Spark expands ${...} even in a literal. Its `timestamp` is an instant, and its `floor` a bigint. After an `array(...)`,
   its parser takes `>>` for the end of a nested type. #}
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
        'explode': 'explode(array({0}))',
        'json_element': "get(from_json('[{0}]', 'array<int>'), {1})",
        'stack': 'select {kept}, get(array({numbers}), position) as attribute, value'
            ~ ' from ({rows}) as training lateral view posexplode(array({values})) stacked as position, value',
        'date_parts': {'hour': 'hour({0})', 'weekday': 'weekday({0}) + 1', 'month': 'month({0})'},
        'in_utc': "timestampadd(microsecond, unix_micros({0}), timestamp_ntz '1970-01-01')",
        'renames_with_catalog': false,
    }) }}
{% endmacro %}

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
