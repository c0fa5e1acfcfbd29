{# Groups of rows that may overlap, each chosen by a rule. The engine runs these. #}

{# The condition that an encoded row has, in `field`, one of `codes` or, if `negated`, none. #}
{% macro has_code(field, codes, negated) -%}
    {{ sqlgain.bit_field('w' ~ field.word, field.shift, field.mask) }} {{ 'not in' if negated else 'in' }} ({{ codes | join(', ') }})
{%- endmacro %}

{# The same for the codes from `first` to `last`, and maybe that of missing values. #}
{% macro has_code_between(field, first, last, or_missing) -%}
    {%- set code = sqlgain.bit_field('w' ~ field.word, field.shift, field.mask) -%}
    ({{ code }} between {{ first }} and {{ last }}{{ ' or ' ~ code ~ ' = 0' if or_missing else '' }})
{%- endmacro %}

{# The condition that a row meets all the `conditions`, of which there may be none. #}
{% macro all_of(conditions) -%}
    ({{ sqlgain.chain(conditions, 'and') or '1 = 1' }})
{%- endmacro %}

{# The condition that a row was taken after the first so many `turns`. #}
{% macro taken_after(turns) -%}
    turn > {{ turns }}
{%- endmacro %}

{# The start of a select list that keeps an encoded row's words and amounts. #}
{% macro words_and_amounts(layout, amounts) -%}
    {% for word in range(layout.words) %}w{{ word }}, {% endfor %}{% for name in amounts %}{{ name }}, {% endfor %}
{%- endmacro %}

{# The encoded `rows` with the `turn` in which each was taken, or 0. After the `turns` so far, those
   that are free and meet `rule` are taken. #}
{% macro taken_rows(rows, layout, amounts, rule, turns) %}
    {% set earlier = 'turn' if turns else '0' %}
    select
        {{ sqlgain.words_and_amounts(layout, amounts) }}slot,
        case when {{ earlier }} = 0 and {{ rule }} then {{ turns + 1 }} else {{ earlier }} end as turn
    from {{ rows }} as encoded
{% endmacro %}

{# One row per encoded row of `rows` and each of `rules` that it meets. Under rule n its node is 2n,
   or 2n + 1 if it was taken in one of the `turns`. #}
{% macro rows_by_rule(rows, layout, amounts, rules, turns) %}
    {% set is_taken = 'case when ' ~ sqlgain.taken_after(0) ~ ' then 1 else 0 end' if turns else '0' %}
    select
        {{ sqlgain.words_and_amounts(layout, amounts) }}
        (2 * rule_number + {{ is_taken }}) * {{ 2 ** layout.class_bits }} + slot as slot
    from {{ rows }} as encoded
    {{ sqlgain.each('rules', {'rule_number': 'integer'}, range(rules | length) | batch(1) | list) }}
    where case
        {%- for rule in rules %}
        when rule_number = {{ loop.index0 }} then {{ rule }}
        {%- endfor %}
    end
{% endmacro %}

{# One row: for each of `rules` on the dataset's columns, the weight of the rows that meet it, and
   then their mean of the target, or rate of the class numbered `positive`. #}
{% macro levels_by_rule(dataset, positive, rules) %}
    {% set weight = sqlgain.weight_of(dataset) %}
    {% set number = sqlgain.as_double(sqlgain.value_of(dataset.target)) if positive is none
        else 'case when ' ~ sqlgain.class_of(dataset) ~ ' = ' ~ sqlgain.class_literals(dataset)[positive] ~ ' then 1 else 0 end' %}
    select
        {%- for rule in rules %}
        coalesce(sum(weight{{ loop.index }}), 0) as weight{{ loop.index }},
        sum(weight{{ loop.index }} * outcome) / sum(weight{{ loop.index }}) as level{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from (
        select
            {{ number }} as outcome
            {%- for rule in rules %},
            case when {{ rule }} then {{ weight }} end as weight{{ loop.index }}
            {%- endfor %}
        from {{ dataset.relation }} as sqlgain_source
        where {{ sqlgain.is_training_row(dataset) }}
    ) as weighed
{% endmacro %}
