{# Keeping rows back from a tree. #}

{# `columns` of the dataset, with `sqlgain_held_out`: the part of each row to keep back, which
   comes to about `share` of them all. Rows are numbered in sorted order and the numbers are
   scrambled, so the choice depends on the rows' contents alone, yet equal rows fall on both sides.

   A whole weight stands for so many rows, and is divided as they would be by chance. #}
{% macro held_out(dataset, columns, share) %}
    {% set dialect = sqlgain.dialect() %}
    {% set names = sqlgain.quoted_list(columns | map(attribute='name')) %}
    {% set weight = sqlgain.weight_of(dataset) %}
    {% set prime = 2147483647 %}
    {% set draw = '(sqlgain_draw * sqlgain_draw % ' ~ prime ~ ' * 48271 + sqlgain_draw) % ' ~ prime %}
    {% set uniform = '(' ~ sqlgain.as_double(draw) ~ ' + 0.5) / ' ~ prime %}
    select
        {{ names }},
        case
            {%- if dataset.weight %}
            {%- set normal = '0.5513 * ln((' ~ sqlgain.as_double(draw ~ ' % 10007') ~ ' + 0.5) / (10006.5 - ' ~ draw ~ ' % 10007))' %}
            when {{ weight }} > 1 and {{ weight }} = {{ dialect.floor.format(weight) }}
                then {{ dialect.greatest }}(0, {{ dialect.least }}({{ weight }}, {{ dialect.floor.format(
                    weight ~ ' * ' ~ sqlgain.number(share) ~ ' + ' ~ uniform ~ ' + ' ~ normal
                    ~ ' * sqrt((' ~ weight ~ ' - 1) * ' ~ sqlgain.number(share * (1 - share)) ~ ')'
                ) }}))
            when {{ weight }} is null or {{ weight }} <= 0 then 0
            {%- endif %}
            when {{ uniform }} < {{ sqlgain.number(share) }} then {{ weight }}
            else 0
        end as sqlgain_held_out
    from (
        select
            {{ names }},
            {{ sqlgain.cast_to('row_number() over sorted', 'bigint') }} % {{ prime }} * 1103515245 % {{ prime }} as sqlgain_draw
        from {{ dataset.relation }} as source
        window sorted as (order by
            {%- for column in columns %}
            {{ dialect.sorted_text.format(sqlgain.cast_to(sqlgain.value_of(column), 'text'))
                if sqlgain.family(column.type) == 'text' else sqlgain.value_of(column) }} nulls last{{ ',' if not loop.last else '' }}
            {%- endfor %}
        )
    ) as numbered
{% endmacro %}

{# The relation of the rows that are `held` out, or of the others, each with its part of the weight. #}
{% macro holdout_side(relation, columns, weight, held) -%}
    (
        select
            {%- for column in columns %}
            {% if column == weight -%}
                {{ 'sqlgain_held_out' if held else sqlgain.quoted(column.name) ~ ' - sqlgain_held_out' }} as {% endif -%}
            {{ sqlgain.quoted(column.name) }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from {{ relation }} as source
        {% if held or not weight %}where sqlgain_held_out {{ '>' if held else '=' }} 0{% endif %}
    )
{%- endmacro %}

{# One row: how many rows there are, and how many have a part held out and a part left. #}
{% macro holdout_sizes(relation, dataset) %}
    select
        count(*),
        count(case when sqlgain_held_out > 0 then 1 end),
        count(case when sqlgain_held_out < {{ sqlgain.weight_of(dataset) }} then 1 end)
    from {{ relation }} as source
{% endmacro %}
