{# SQLite has four types. Booleans are integers, and dates and times are ISO 8601 text, which is
   read in one spelling so that it sorts. A name in double quotes would be a string if mistyped.
   Its shortest digits do not always convert exactly, so doubles travel with 17. SQLAlchemy replaces
   its `floor` with a slow one that fails on NULL. It has no reals, so a double is rounded to 24
   bits by Veltkamp's split, with 2^29 + 1. Its casts never fail: text becomes the number 0. Its driver
   tells a statement's kind by the first word, so the mark comes last. #}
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
        'marked': '{0}\n/* sqlgain */',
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
        'matches': none,
        'may_mix': true,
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
        'random': '(random() / 18446744073709551616.0 + 0.5)',
        'date_parts': {'hour': "strftime('%H', {0})", 'weekday': "(strftime('%w', {0}) + 6) % 7 + 1", 'month': "strftime('%m', {0})"},
        'nesting': 2,
        'words_per_scan': 1,
        'columns_per_scan': 1,
    }) }}
{% endmacro %}
