{# From a file's cells, which are text, to typed columns. DuckDB only. A field is a column under
   its generated name, and a reading is the record of that name in `io/readings.py`. #}

{# What stands for a missing number or date, in lower case. #}
{% macro is_marker(text) -%}
    lower({{ text }}) in ('na', 'n/a', 'n.a.', '#n/a', '#na', '<na>', '?', 'null', 'nan', 'nat', '\n')
{%- endmacro %}

{# What a spreadsheet writes for a formula that failed. #}
{% macro error_cells() %}
    {{ return(['#DIV/0!', '#N/A', '#NAME?', '#NULL!', '#NUM!', '#REF!', '#VALUE!', '#SPILL!', '#CALC!', '#ERROR!']) }}
{% endmacro %}

{% macro is_error(text) -%}
    (starts_with({{ text }}, '#') and list_contains({{ sqlgain.text_list(sqlgain.error_cells()) }}, {{ text }}))
{%- endmacro %}

{% macro looks_like(text, pattern) -%}
    regexp_full_match({{ text }}, {{ sqlgain.text(pattern) }})
{%- endmacro %}

{# A cell with no padding, plain spaces and composed accents; NULL if it is empty or one of `nulls`. #}
{% macro cleaned(cell, nulls) %}
    {% set text = 'nfc_normalize(trim(replace(' ~ cell ~ ", chr(160), ' '), " ~ sqlgain.text(' \t\r\n') ~ '))' %}
    {{ return(sqlgain.unless_null(text, [''] + nulls) if nulls else 'nullif(' ~ text ~ ", '')") }}
{% endmacro %}

{% macro unless_null(cell, nulls) %}
    {{ return('case when not list_contains(' ~ sqlgain.text_list(nulls) ~ ', ' ~ cell ~ ') then ' ~ cell ~ ' end' if nulls else cell) }}
{% endmacro %}

{# Unicode classes are left out, because they take far longer to compile than a small file to read. #}
{% macro cell_patterns() %}
    {% set clock = '\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?' %}
    {{ return({
        'currency': '[$€£¥₹]',
        'unit': '[ \u202f]?[%$€£¥₹°/²³µA-Za-z]+',
        'spacer': "[ \u202f'’]",
        'figure': '[^\\dA-Za-z#]*(\\d[\\d,]*(\\.\\d+)?|\\d[\\d.]*,\\d+|\\d+(:\\d\\d)+(\\.\\d+)?)\\D*',
        'clock': clock ~ '( ?[AaPp][Mm])?',
        'date': '\\d{4}-\\d\\d-\\d\\d',
        'timestamp': '\\d{4}-\\d\\d-\\d\\d([ T]' ~ clock ~ ')?',
        'timestamptz': '\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z| UTC|[+-]\\d\\d(:?\\d\\d)?)',
        'bigint': '-?(0|[1-9]\\d{0,17})|-?(0|[1-9]\\d{0,14})\\.00?',
        'double': '-?((0|[1-9]\\d{0,17})(\\.\\d+)?|\\.\\d+)([eE][+-]?\\d\\d?)?',
    }) }}
{% endmacro %}

{# A number and any unit. Thousands may be grouped only if the `decimal` mark is known. #}
{% macro number_pattern(decimal) %}
    {% set patterns = sqlgain.cell_patterns() %}
    {% set mark, group = (',', '\\.') if decimal == ',' else ('\\.', ',') %}
    {% set grouped = '|[1-9]\\d{0,2}((' ~ group ~ '|' ~ patterns.spacer ~ ')\\d{3})+|[1-9]\\d?(' ~ group ~ '\\d\\d)+' ~ group ~ '\\d{3}' %}
    {{ return(
        '([-+−]?(' ~ patterns.currency ~ ' ?)?|' ~ patterns.currency ~ '[-−])'
        ~ '((\\d+' ~ (grouped if decimal else '') ~ ')(' ~ mark ~ '\\d*)?|' ~ mark ~ '\\d+)([eE][+-]?\\d+)?'
        ~ '(' ~ patterns.unit ~ ')?'
    ) }}
{% endmacro %}

{# A cell that matches `number_pattern`, as SQL would write its number. #}
{% macro numeral(text, decimal) -%}
    {%- set patterns = sqlgain.cell_patterns() -%}
    translate(regexp_replace(
        regexp_replace({{ text }}, {{ sqlgain.text('([\\d.,])' ~ patterns.unit ~ '$') }}, '\1'),
        {{ sqlgain.text(patterns.currency ~ '|' ~ patterns.spacer) }}, '', 'g'
    ), {{ "'−,.', '-.'" if decimal == ',' else "'−,', '-'" }})
{%- endmacro %}

{# The numeral of "40.1%" as a fraction. An exponent gives exactly 0.401, where a division may not. #}
{% macro fraction(text, decimal) -%}
    {%- set numeral = sqlgain.numeral(text, decimal) -%}
    case
        when not suffix({{ text }}, '%') then {{ numeral }}
        when {{ text }} ilike '%e%' then (try_cast({{ numeral }} as double) / 100)::varchar
        else {{ numeral }} || 'e-2'
    end
{%- endmacro %}

{# `text`, or what `spellings` maps it to, which may be none. #}
{% macro respelt(text, spellings) -%}
    {%- set found = sqlgain.text_list(spellings) -%}
    case
        when {{ text }} in {{ found }} then ([
            {%- for spelling in spellings.values() %}{{ sqlgain.constant(spelling, 'text') }}, {% endfor -%}
        ]::varchar[])[list_position({{ found }}, {{ text }})]
        else {{ text }}
    end
{%- endmacro %}

{# How a date in each order may be written. Dots mean that the day is first, unless told otherwise. #}
{% macro date_pattern(order, told) %}
    {% set short = '\\d\\d?/\\d\\d?/\\d\\d|\\d\\d-\\d\\d-\\d\\d' %}
    {% set pattern = {
        'ymd': '\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d-\\d\\d-\\d\\d',
        'dmy': '\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d\\.\\d\\d\\.\\d\\d|\\d\\d?[- ][A-Za-z]{3,9}[-, ]+(\\d\\d){1,2}|' ~ short,
        'mdy': '\\d\\d?[-/]\\d\\d?[-/]\\d{4}|[A-Za-z]{3,9}\\.? \\d\\d?,? \\d{4}|' ~ short,
    }[order] %}
    {% set any_digits = '|\\d\\d[-/.]\\d\\d[-/.](\\d\\d){1,2}' if order == told else '' %}
    {{ return('(' ~ pattern ~ any_digits ~ ')(?:,?[ T](' ~ sqlgain.cell_patterns().clock ~ '))?') }}
{% endmacro %}

{% macro time_of_day(text) -%}
    case
        when {{ text }} ilike '%m' then try_strptime(replace({{ text }}, ' ', ''), ['%I:%M%p', '%I:%M:%S%p'])::time
        else try_cast({{ text }} as time)
    end
{%- endmacro %}

{% macro written_moment(text, order, told) -%}
    {%- set pattern = sqlgain.date_pattern(order, told) -%}
    {%- set clock = sqlgain.cell_patterns().clock -%}
    {%- set formats = {
        'ymd': ['%y-%m-%d', '%Y-%m-%d'],
        'dmy': ['%d-%m-%y', '%d-%m-%Y', '%d-%b-%y', '%d-%b-%Y', '%d-%B-%y', '%d-%B-%Y'],
        'mdy': ['%m-%d-%y', '%m-%d-%Y', '%b-%d-%Y', '%B-%d-%Y'],
    }[order] -%}
    case when {{ sqlgain.looks_like(text, pattern) }} then
        try_strptime(
            regexp_replace(regexp_extract({{ text }}, {{ sqlgain.text('^' ~ pattern ~ '$') }}, 1), '[-/., ]+', '-', 'g'),
            {{ sqlgain.text_list(formats) }}
        )::date + case
            when contains({{ text }}, ':') then {{ sqlgain.time_of_day('regexp_extract(' ~ text ~ ', ' ~ sqlgain.text(clock ~ '$') ~ ')') }}
            else time '00:00:00'
        end
    end
{%- endmacro %}

{# The value of a clean cell, or NULL if `reading` does not fit it. #}
{% macro cell_value(text, reading, options) %}
    {% if reading.form == 'as written' %}
        {{ return(sqlgain.unless_null(text, options.null)) }}
    {% elif reading.form == 'time' %}
        {{ return(sqlgain.time_of_day(text)) }}
    {% elif reading.form == 'numeral' %}
        {% set text = sqlgain.numeral(text, reading.decimal) %}
    {% elif reading.form == 'percentage' %}
        {% set text = sqlgain.fraction(text, reading.decimal) %}
    {% elif reading.respelt %}
        {% set text = sqlgain.respelt(text, reading.respelt) %}
    {% elif reading.form %}
        {% set text = sqlgain.written_moment(text, reading.form, options.dates) %}
    {% endif %}
    {{ return(text if reading.type == 'text' else 'try_cast(' ~ text ~ ' as ' ~ sqlgain.engine_type(reading.type) ~ ')') }}
{% endmacro %}

{# The rows of `relation`, with `is_empty` for those that have nothing in any of `checked`.
   The fields in `early` are converted on the way, and flag the cells that are not plainly of their type.
   Of those, only the `passed` ones also stay as they were written. #}
{% macro parsed_cells(relation, fields, checked, early, passed, nulls) %}
    select
        {%- for field in fields %}
        {%- if field in early and field in passed %}
        {{ field }},
        {%- endif %}
        {%- if early.get(field) == 'text' %}
        {{ sqlgain.cleaned(field, nulls) }} as {{ field }}_value, {{ sqlgain.is_error(field ~ '_value') }} as {{ field }}_misfit,
        {%- elif field in early %}
        {%- set cell = sqlgain.unless_null(field, nulls) %}
        {{ 'try_cast(' ~ cell ~ ' as ' ~ sqlgain.engine_type(early[field]) ~ ')' }} as {{ field }}_value,
        case
            {#- These tests settle most numbers in a fraction of a regular expression's time. #}
            {%- if early[field] == 'bigint' %}
            when {{ field }}_value::varchar = {{ field }} then false
            {%- elif early[field] == 'double' and not nulls %}
            when abs({{ field }}_value) < 1e18 and not contains({{ field }}, '_') and (
                {{ field }} between '1' and ':' or {{ field }} between '-1' and '-:'
                or starts_with({{ field }}, '0.') or starts_with({{ field }}, '-0.')
            ) then false
            {%- endif %}
            when {{ sqlgain.looks_like(cell, sqlgain.cell_patterns()[early[field]]) }} then {{ field }}_value is null
            else not {{ sqlgain.is_marker(cell) }} or {{ sqlgain.is_error(cell) }}
        end as {{ field }}_misfit,
        {%- else %}
        {{ field }},
        {%- endif %}
        {%- endfor %}
        {%- if checked %}
        case
            {#- One visible character settles nearly every row. #}
            when {{ checked[0] }} between '!' and '~'{% if nulls %} and {{ sqlgain.cleaned(checked[0], nulls) }} is not null{% endif %} then false
            else len(list_filter([{{ checked | join(', ') }}], lambda cell: {{ sqlgain.cleaned('cell', nulls) }} is not null)) = 0
        end
        {%- else %}
        false
        {%- endif %} as is_empty
    from {{ relation }} as source
{% endmacro %}

{# One row: the number of empty rows, then whether each of the `early` fields has a misfit. Text is
   one too if it turns out to be mostly numbers. #}
{% macro parse_summary(relation, early) -%}
    select
        count(*) filter (is_empty)
        {%- for field, type in early.items() %},
        bool_or({{ field }}_misfit)
        {%- if type == 'text' %}
            or 2 * count(case when {{ field }}_value < ':' then try_cast({{ field }}_value as double) end) > count({{ field }}_value)
        {%- endif %}
        {%- endfor %}
    from {{ relation }}
{%- endmacro %}

{# One row per (place in `fields`, distinct cell), from one scan. #}
{% macro cells_counted_together(relation, fields) -%}
    select place, cell, count(*) as cells
    from (
        select unnest(range({{ fields | length }})::integer[]) as place, unnest([{{ fields | join('::varchar, ') }}::varchar]) as cell
        from {{ relation }} as source
    )
    group by place, cell
{%- endmacro %}

{# The same from a scan for each field, which takes longer to plan and is quicker on many rows. #}
{% macro cells_counted_apart(relation, fields) %}
    {% set scans = [] %}
    {% for field in fields %}
        {% set scan -%}
            select {{ loop.index0 }} as place, {{ field }}::varchar as cell, count(*) as cells from {{ relation }} as source group by {{ field }}
        {%- endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {{ return(sqlgain.union_all(scans)) }}
{% endmacro %}

{# The rows of either of those, `counted`, with each cell's clean `text`. #}
{% macro distinct_cells(counted, nulls) -%}
    select place, cell, {{ sqlgain.cleaned('cell', nulls) }} as text, cells
    from ({{ counted }})
    where cell is not null
{%- endmacro %}

{# One row per (field's place, clean text that is no error), with its number of cells. #}
{% macro text_counts(counted, nulls) -%}
    select place, text, sum(cells)::bigint
    from ({{ sqlgain.distinct_cells(counted, nulls) }})
    where text is not null and not {{ sqlgain.is_error('text') }}
    group by place, text
{%- endmacro %}

{# One row per (field's place, shape, has a unit), with the columns of a `Shape`. Its docstring
   explains the shapes. `decimal` is the decimal mark, if it is known. #}
{% macro cell_shapes(counted, nulls, decimal, dates) %}
    {% set patterns = sqlgain.cell_patterns() %}
    {% set any_date = [] %}
    {% for order in ['ymd', 'dmy', 'mdy'] %}
        {% do any_date.append(sqlgain.date_pattern(order, dates)) %}
    {% endfor %}
    with cells as ({{ sqlgain.distinct_cells(counted, nulls) }}),
    forms as (
        select
            *,
            case
                when text is null then 'missing'
                when {{ sqlgain.is_error('text') }} then 'error'
                when {{ sqlgain.is_marker('text') }} then 'marker'
                when {{ sqlgain.looks_like('text', '(?i)[-+]?inf(inity)?') }} then 'infinite'
                when not regexp_matches(text, '^([^A-Za-z]{0,4}|[A-Za-z]{3,9}\.? )\d') then 'word'
                when {{ sqlgain.looks_like('text', sqlgain.number_pattern(decimal)) }} then 'numeral'
                when {{ sqlgain.looks_like('text', sqlgain.number_pattern('.')) }} then if(
                    {{ sqlgain.looks_like('text', '[^$£,]*,\\d{3}[^,.]*') }} and {{ sqlgain.looks_like('text', sqlgain.number_pattern(',')) }},
                    'either mark',
                    if(regexp_matches(text, '[.,]'), 'point', 'spaced')
                )
                when {{ sqlgain.looks_like('text', sqlgain.number_pattern(',')) }} then 'comma'
                {%- for type in ['date', 'timestamp', 'timestamptz'] %}
                when {{ sqlgain.looks_like('text', patterns[type]) }} and try_cast(text as timestamp) is not null then '{{ type }}'
                {%- endfor %}
                when {{ sqlgain.looks_like('text', patterns.clock) }} and {{ sqlgain.time_of_day('text') }} is not null then 'time'
                when {{ sqlgain.looks_like('text', any_date | join('|')) }}
                    then if(contains(text, ':'), 'written timestamp', 'written date')
                else 'word'
            end as form
        from cells
    ),
    numerals as (
        select
            *,
            case
                when form <> 'numeral' then null
                when {{ sqlgain.looks_like('text', '-?\\d+' if decimal == ',' else '-?[\\d.]+') }} then text
                else {{ sqlgain.numeral('text', decimal) }}
            end as numeral,
            try_cast(numeral as double) as number,
            case when numeral <> text or form in ('point', 'comma', 'either mark', 'spaced') then nullif(
                regexp_extract(text, {{ sqlgain.text('^.?(' ~ patterns.currency ~ ')') }}, 1)
                    || regexp_extract(text, {{ sqlgain.text(patterns.unit ~ '$') }}),
                ''
            ) end as unit,
            case
                when form = 'word' and regexp_matches(text, '\d')
                    then if({{ sqlgain.looks_like('text', patterns.figure) }}, 'figure', 'tag')
                when form <> 'numeral' then form
                when number is null then 'word'
                when regexp_matches(numeral, '^0\d') then 'code'
                when {{ sqlgain.looks_like('numeral', '[-+]?\\d+') }} then if(try_cast(numeral as bigint) is null, 'code', 'digits')
                {%- if not decimal %}
                when {{ sqlgain.looks_like('numeral', '[-+]?[1-9]\\d{0,2}\\.\\d{3}') }} then 'dotted'
                {%- endif %}
                else 'number'
            end as shape
        from forms
    )
    select
        place,
        shape,
        sum(cells)::bigint,
        count(*),
        min(text, 3),
        bool_or(text is distinct from cell),
        bool_and(numeral = text),
        bool_and(number = floor(number) and (shape = 'digits' or abs(number) < 1e15)),
        max(abs(number)),
        bool_or(suffix(numeral, '0')),
        list_distinct([min(unit), max(unit)]),
        count(distinct case when shape in ('word', 'tag', 'figure', 'marker') or unit is not null then lower(text) end)
    from numerals
    group by place, shape, unit is null
{% endmacro %}

{# One row: a cell on which `readings` disagree, then for each of them the number of cells that it
   does not fit and the first few of those. #}
{% macro reading_trials(counted, readings, nulls, options) %}
    select
        min(text) filter (len(list_distinct([{% for _ in readings %}value{{ loop.index }}{{ ', ' if not loop.last else '' }}{% endfor %}])) > 1)
        {%- for _ in readings %},
        coalesce(sum(cells) filter (value{{ loop.index }} is null), 0)::bigint,
        min(text, 3) filter (value{{ loop.index }} is null)
        {%- endfor %}
    from (
        select
            text, cells
            {%- for reading in readings %},
            {{ sqlgain.cell_value('text', reading, options) }} as value{{ loop.index }}
            {%- endfor %}
        from ({{ sqlgain.distinct_cells(counted, nulls) }})
        where not {{ sqlgain.is_marker('text') }} and not {{ sqlgain.is_error('text') }}
    )
{% endmacro %}

{# `parsed_cells` under the columns' own names. A field with no reading stays as it is.
   `copies` names a second column for some fields, which has their cells as written. The fields in
   `enums` are stored so, and are cast back to text. #}
{% macro typed_cells(relation, names, readings, early, copies, has_empty_rows, nulls, options, enums) -%}
    (select
        {%- for field, name in copies.items() %}
        {{ sqlgain.unless_null(field ~ '::varchar' if field in enums else field, options.null) }} as {{ sqlgain.quoted(name) }},
        {%- endfor %}
        {%- for field, name in names.items() %}
        {%- set reading, cell = readings.get(field), field ~ '::varchar' if field in enums else field %}
        {% if field in early -%}
            {{ field }}_value
        {%- elif reading -%}
            {{ sqlgain.cell_value(sqlgain.cleaned(cell, nulls) if reading.cleans else cell, reading, options) }}
        {%- else -%}
            {{ field }}
        {%- endif %} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }}{{ ' where not is_empty' if has_empty_rows else '' }})
{%- endmacro %}

{# `relation` with its columns, in order, under the names of `fields`. #}
{% macro as_fields(relation, fields) -%}
    (select * from {{ relation }} as source({{ fields | join(', ') }}))
{%- endmacro %}
