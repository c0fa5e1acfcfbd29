{# Everything that can differ between engines. Each engine's file beside this one replaces some entries.
   Fragments are `str.format` patterns. docs/adding-an-engine.md explains each entry. #}

{% macro dialect_names() %}
    {{ return(['duckdb', 'postgres', 'sqlite', 'spark', 'trino', 'bigquery', 'snowflake']) }}
{% endmacro %}

{% macro dialect_named(name) %}
    {% set dialect = sqlgain.standard_dialect() %}
    {% do dialect.update(sqlgain[name ~ '_dialect'](), name=name) %}
    {{ return(dialect) }}
{% endmacro %}

{% macro standard_dialect() %}
    {{ return({
        'quote': '"',
        'name_escapes': none,
        'name_stand_ins': [['\x00', '\\x00']],
        'upper_case_names': false,
        'text_escapes': [["'", "''"]],
        'marked': '/* sqlgain */ {0}',
        'type_aliases': {},
        'casts': {},
        'sized_decimal': 'decimal({0})',
        'whole_decimal': none,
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
        'number_literals': {},
        'matches': 'regexp_like({0}, {1})',
        'may_mix': false,
        'seconds': {},
        'date_parts': {'hour': 'extract(hour from {0})', 'weekday': 'extract(isodow from {0})', 'month': 'extract(month from {0})'},
        'if_finite': '{0}',
        'in_utc': "timezone('UTC', {0})",
        'floor': 'floor({0})',
        'bucket_floor': none,
        'least': 'least',
        'greatest': 'greatest',
        'remainder': '(({0}) % {1})',
        'float_partition': '{0}',
        'bit_and': '({0} & {1})',
        'shift_right': '({0} >> {1})',
        'disjoint_sum': '{0} + {1}',
        'position_in': 'array_position(array[{1}], {0})',
        'list_seam': ', ',
        'element': none,
        'sorted_text': '{0}',
        'comma_list': "string_agg({0}, ', ' order by {1})",
        'unnest_json': none,
        'json_table': none,
        'json_each': none,
        'json_lookup': none,
        'json_element': none,
        'width_bucket': none,
        'cheap_limit': false,
        'stack': none,
        'grouping_sets': false,
        'explode': none,
        'fence': '',
        'computed_once': '{0}',
        'levels_per_table': 1,
        'crc32': none,
        'rows_per_cell': 40,
        'longest_search': 256,
        'words_per_scan': 200,
        'values': 'select * from (values {0}) as constants ({1})',
        'values_row': '({0})',
        'materialized': '',
        'nesting': 6,
        'columns_per_scan': 200,
        'scores_by_join': false,
        'has_dictionaries': false,
        'ordered_rows': false,
        'renames_with_catalog': true,
    }) }}
{% endmacro %}
