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

{# One row per encoded row of `rows` and each of `rules` that it meets. Under rule n its node is 2n,
   or 2n + 1 if it also meets one of the rules in `taken`. #}
{% macro rows_by_rule(rows, layout, amounts, rules, taken) %}
    select
        {% for word in range(layout.words) %}w{{ word }}, {% endfor %}
        {%- for name in amounts %}{{ name }}, {% endfor %}
        (2 * rule_number + is_taken) * {{ 2 ** layout.class_bits }} + slot as slot
    from (
        select *, case when {{ sqlgain.chain(taken, 'or') or '1 = 0' }} then 1 else 0 end as is_taken
        from {{ rows }} as encoded
    ) as marked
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
