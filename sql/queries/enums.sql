{# Working tables whose text is stored as enums. DuckDB only. `labels` maps a column's name to the
   values of its enum. #}

{% macro enum_type(values) -%}
    enum({{ sqlgain.literals(values, 'text') | join(', ') }})
{%- endmacro %}

{# The position of the enum `value` among `values`, from 1. A cast between enums compares no text. #}
{% macro enum_position(value, values) -%}
    (enum_code(try_cast({{ value }} as {{ sqlgain.enum_type(values) }}))::integer + 1)
{%- endmacro %}

{# The list of distinct `values`, or NULL if there are more than `most` or an enum's definition cannot
   spell one. #}
{% macro enum_values(values, most) -%}
    case when len({{ values }}) <= {{ most }} and not contains(array_to_string({{ values }}, ''), chr(0)) then {{ values }} end
{%- endmacro %}

{# One row per place in `names` whose column has the same few values in both halves of the first so
   many `rows`, with its `enum_values`. A sorted column has not, and its later rows would not fit. #}
{% macro first_enum_values(relation, names, rows, most) %}
    select place, {{ sqlgain.enum_values('list(value)', most) }}
    from (
        select place, value, bool_or(is_early) and not bool_and(is_early) as is_in_both
        from (
            select is_early, unnest(range({{ names | length }})) as place, unnest(texts) collate "C" as value
            from (
                select
                    row_number() over () <= {{ rows // 2 }} as is_early,
                    [{% for name in names %}first_rows.{{ sqlgain.quoted(name) }}::varchar, {% endfor %}] as texts
                from ({{ sqlgain.select_columns(relation, names) }} limit {{ rows }}) as first_rows
            )
        )
        where value is not null
        group by all
    )
    group by place
    having count(*) filter (is_in_both) > greatest(1, count(*) / 2)
{% endmacro %}

{# The rows of `query`, with enums. A row with values that the enums lack has them in the list `rest`,
   each at its column's place in `labels`. #}
{% macro with_enums(query, labels, rest) %}
    {% set codes, values, are_lost = [], [], [] %}
    {% for name in labels %}
        {% set code, text = rest ~ '_' ~ loop.index, sqlgain.quoted(name) %}
        {% do codes.append(code) %}
        {% do values.append('case when ' ~ code ~ ' is null then ' ~ text ~ '::varchar end') %}
        {% do are_lost.append('(' ~ code ~ ' is null and ' ~ text ~ ' is not null)') %}
    {% endfor %}
    select
        * exclude ({{ codes | join(', ') }}) replace (
            {%- for name in labels %}
            {{ codes[loop.index0] }} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        ),
        case when {{ sqlgain.chain(are_lost, 'or') }} then [{{ values | join(', ') }}] end as {{ rest }}
    from (
        select
            *
            {%- for name, known in labels.items() %},
            try_cast({{ sqlgain.quoted(name) }} as {{ sqlgain.enum_type(known) }}) as {{ codes[loop.index0] }}
            {%- endfor %}
        from {{ sqlgain.subquery(query) }} as source
    ) as coded
{% endmacro %}

{# One row per place in the lists `rest` of `with_enums` that holds a value, with their `enum_values`. #}
{% macro lost_values(table, rest, most) %}
    select place, {{ sqlgain.enum_values('list(value)', most) }}
    from (
        select distinct place, value collate "C" as value
        from (select unnest(range(len({{ rest }}))) as place, unnest({{ rest }}) as value from {{ table }} where {{ rest }} is not null)
        where value is not null
    )
    group by place
{% endmacro %}

{# Puts the lost values back in the column at `place`. It gets an enum of `values`, or else is text. #}
{% macro restore_values(table, name, rest, place, values) -%}
    alter table {{ table }} alter column {{ sqlgain.quoted(name) }}
    type {{ sqlgain.enum_type(values) if values else 'varchar' }}
    using coalesce({{ sqlgain.quoted(name) }}::varchar, {{ rest }}[{{ place + 1 }}])
{%- endmacro %}

{% macro drop_column(table, name) -%}
    alter table {{ table }} drop column {{ name }}
{%- endmacro %}
