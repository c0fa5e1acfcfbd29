{# Files as DuckDB relations. #}

{% macro text_list(values) -%}
    [{{ sqlgain.literals(values, 'text') | join(', ') }}]
{%- endmacro %}

{# `types` maps each name to one of DuckDB's types, which the reader takes as text. #}
{% macro reader_columns(types) -%}
    { {%- for name, type in types.items() -%}
        {{ sqlgain.text(name) }}: {{ sqlgain.text(type) }}{{ ', ' if not loop.last else '' }}
    {%- endfor -%} }
{%- endmacro %}

{% macro read_parquet(paths, partitioned) -%}
    read_parquet(
        {{ sqlgain.text_list(paths) }}, union_by_name = {{ paths | length > 1 }}
        {{- '' if partitioned else ', hive_partitioning = false' }}
    )
{%- endmacro %}

{# Without `types`, every record is read to find the keys and their types. #}
{% macro read_json(paths, types=none) -%}
    read_json(
        {{ sqlgain.text_list(paths) }}, records = true, hive_partitioning = false,
        {%- if types %}
        columns = {{ sqlgain.reader_columns(types) }}
        {%- else %}
        sample_size = -1, maximum_sample_files = -1, map_inference_threshold = -1, field_appearance_threshold = 0
        {%- endif %}
    )
{%- endmacro %}

{# Nothing is guessed, and every cell is text. Lines that do not fit go to the first of the two
   `rejects` tables, because an error would abort the caller's transaction. Only a sample is read
   without them. #}
{% macro read_csv(paths, delimiter, fields, verbatim, rejects=none) -%}
    read_csv(
        {{ sqlgain.text_list(paths) }}, auto_detect = false, header = true, strict_mode = true,
        delim = {{ sqlgain.text(delimiter) }}, quote = '"', escape = '"', comment = '',
        compression = 'none', hive_partitioning = false, allow_quoted_nulls = {{ not verbatim }},
        columns = {{ sqlgain.reader_columns({}.fromkeys(fields, 'varchar')) }},
        {%- if rejects %}
        rejects_table = {{ sqlgain.text(rejects[0]) }}, rejects_scan = {{ sqlgain.text(rejects[1]) }}
        {%- else %}
        ignore_errors = true
        {%- endif %}
    )
{%- endmacro %}

{% macro sniffed_delimiter(path) %}
    select Delimiter
    from sniff_csv(
        {{ sqlgain.text(path) }}, header = true, skip = 0, all_varchar = true, quote = '"', escape = '"',
        comment = '', compression = 'none', null_padding = true, ignore_errors = true, sample_size = 200
    )
{% endmacro %}

{# The first rejected line that has something on it, with the number of lines of its kind; or else
   only the number of rejected lines. #}
{% macro rejected_lines(rejects, delimiter, nulls) %}
    with lines as (
        select file_path, line, min(error_type::varchar) as fault, trim(any_value(csv_line), {{ sqlgain.text('\r\n') }}) as content
        from {{ rejects[0] }} join {{ rejects[1] }} using (scan_id, file_id)
        group by file_path, line
    ),
    judged as (
        select *, {{ sqlgain.cleaned('content', nulls) }} is null
            or {{ sqlgain.cleaned('trim(content, ' ~ sqlgain.text(delimiter ~ ' "') ~ ')', nulls) }} is null as is_empty
        from lines
    )
    select count(*) over (partition by is_empty), is_empty, file_path, line, fault, content
    from judged
    order by is_empty, file_path, line
    limit 1
{% endmacro %}

{% macro row_total(table) -%}
    select count(*) from {{ table }}
{%- endmacro %}

{# The rows of `relations`, whose columns have the same names in any order. #}
{% macro union_by_name(relations) -%}
    ({% for relation in relations -%}
        {{ sqlgain.select_all(relation) }}{{ '\nunion all by name\n' if not loop.last else '' }}
    {%- endfor %})
{%- endmacro %}

{# `relation` with NULLs of a type in place of each column that `types` names. #}
{% macro with_empty_columns(relation, types) -%}
    (select * replace (
        {%- for name, type in types.items() %}
        {{ sqlgain.cast_to('null', type) }} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    ) from {{ relation }} as source)
{%- endmacro %}

{# One row: how many values each of `columns` has. #}
{% macro filled_counts(relation, columns) -%}
    select
    {%- for column in columns %}
        count({{ sqlgain.quoted(column.name) if column.type == 'other' else sqlgain.value_of(column) }}){{ ',' if not loop.last else '' }}
    {%- endfor %}
    from {{ relation }} as source
{%- endmacro %}
