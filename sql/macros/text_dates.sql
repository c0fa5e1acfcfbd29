{# Dates and timestamps that a table holds as ISO 8601 text. #}

{# The text in a column that is stored as text or as an enum. #}
{% macro stored_text(column) %}
    {% set as_enum = {'name': column.name, 'stored_type': 'enum', 'type': 'enum'} %}
    {{ return(sqlgain.typed(as_enum) if column.stored_type == 'enum' else sqlgain.quoted(column.name)) }}
{% endmacro %}

{# A day of the calendar, so that no cast of it can fail. #}
{% macro iso_day_pattern() %}
    {% set any_year = '(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31' %}
    {% set leap_year = '[1-9][0-9](0[48]|[2468][048]|[13579][26])|([2468][048]|[13579][26])00' %}
    {{ return('([1-9][0-9]{3}-(' ~ any_year ~ ')|(' ~ leap_year ~ ')-02-29)') }}
{% endmacro %}

{# 1 for an ISO date, 2 for an ISO timestamp, 0 for other text and NULL for none. #}
{% macro iso_form(text) %}
    {% set matches = sqlgain.dialect().matches %}
    {% set day = '^' ~ sqlgain.iso_day_pattern() %}
    {% set clock = '[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?' %}
    {% set zone = '(Z|[+-]((0[0-9]|1[0-3])(:?[0-5][0-9])?|14(:?00)?))?$' %}
    case
        when {{ text }} is null then null
        {%- if matches %}
        when length({{ text }}) = 10 and {{ matches.format(text, sqlgain.text(day)) }} then 1
        when {{ matches.format(text, sqlgain.text(day ~ clock ~ zone)) }} then 2
        {%- else %}
        when {{ text }} not glob '[1-9]*' or date(substr({{ text }}, 1, 10), '+0 days') is not substr({{ text }}, 1, 10) then 0
        when length({{ text }}) = 10 then 1
        {#- SQLite reads these forms itself, but it also passes over spaces, and knows an hour 24. #}
        when {{ text }} glob '??????????[ T][0-2][0-9]:[0-5][0-9]*' and substr({{ text }}, 12, 2) < '24'
            and substr({{ text }}, 17) not glob '*[^0-9:.+Z-]*' and datetime({{ sqlgain.with_offset_minutes(text) }}) is not null then 2
        {%- endif %}
        else 0
    end
{% endmacro %}

{# An ISO timestamp whose offset, if it has one, is written like +02:00. #}
{% macro with_offset_minutes(text) -%}
    case when length({{ text }}) > 16 and substr({{ text }}, length({{ text }}) - 2, 1) in ('+', '-') then {{ text }} || ':00' {# -#}
    when length({{ text }}) > 20 and substr({{ text }}, -5, 1) in ('+', '-') {# -#}
    then substr({{ text }}, 1, length({{ text }}) - 2) || ':' || substr({{ text }}, -2) else {{ text }} end
{%- endmacro %}

{# `timestamp`, which ends as `text` does, with an offset like +0200 written as +02:00. #}
{% macro with_offset_colon(timestamp, text) -%}
    {%- set from_end = 'substr(' ~ text ~ ', length(' ~ text ~ ') - ' -%}
    replace({{ timestamp }}, case when {{ from_end }}4, 1) in ('+', '-') then {{ from_end }}4) else '#' end, {# -#}
    {{ from_end }}4, 3) || ':' || {{ from_end }}1))
{%- endmacro %}

{# The timestamp that `text` of an `iso_form` stands for. One with an offset is read in UTC. Not every engine
   casts the T of ISO 8601 or a time without seconds. One that has no `matches` reads all the forms itself. #}
{% macro iso_timestamp(text) -%}
    {%- set spaced = 'replace(replace(' ~ text ~ ", 'T', ' '), 'Z', '')" -%}
    {%- set in_full = 'case when length(' ~ text ~ ') > 10 and ' ~ text ~ " not like '________________:%' then substr(" ~ spaced
        ~ ", 1, 16) || ':00' || substr(" ~ spaced ~ ', 17) else ' ~ spaced ~ ' end' -%}
    {%- if sqlgain.dialect().matches -%}
        case when substr({{ text }}, 17) like '%+%' or substr({{ text }}, 17) like '%-%' {# -#}
        then {{ sqlgain.cast_to(sqlgain.dialect().in_utc.format(sqlgain.cast_to(sqlgain.with_offset_colon(in_full, text), 'timestamptz')), 'timestamp') }} {# -#}
        else {{ sqlgain.cast_to(in_full, 'timestamp') }} end
    {%- else -%}
        {{ sqlgain.with_offset_minutes(spaced) }}
    {%- endif -%}
{%- endmacro %}

{# One row for each of the text `columns`, by its number, unless `relation` has no rows: how many
   values it has, and how many of them start as a date does. #}
{% macro date_like_counts(relation, columns) %}
    {% set names = columns | map(attribute='name') | list %}
    select
        sqlgain_column,
        count(sqlgain_cell) as known,
        count(case when substr(sqlgain_cell, 5, 1) = '-' and substr(sqlgain_cell, 8, 1) = '-' then 1 end) as alike
    from (
        select
            sqlgain_column,
            case sqlgain_column {% for column in columns %}when {{ loop.index0 }} then {{ sqlgain.stored_text(column) }} {% endfor %}end as sqlgain_cell
        from (select {{ sqlgain.quoted_list(names) }} from {{ relation }} as sqlgain_source) as sqlgain_texts
        cross join ({{ sqlgain.integers('sqlgain_column', range(names | length)) }}) as sqlgain_numbers
    ) as cells
    group by sqlgain_column
{% endmacro %}

{# One row per `iso_form` of a text `column`, with its number of rows and its first value. #}
{% macro iso_forms(relation, column) %}
    {% set cell = sqlgain.stored_text(column) %}
    select form, count(*) as row_count, min(cell) as example
    from (
        select {{ sqlgain.iso_form(cell) }} as form, {{ cell }} as cell
        from {{ relation }} as sqlgain_source
        where {{ cell }} is not null
    ) as forms
    group by form
{% endmacro %}
