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

{# The encoded `rows`, each in a node for the set of `rules` that it fails, so that it is counted once however
   many it meets. Rule n is bit n + 1 of the node, and bit 0 says that the row was taken in one of the `turns`.
   So the last two nodes have the rows that meet no rule. #}
{% macro rows_by_rules(rows, layout, amounts, rules, turns) %}
    {% set classes = 2 ** layout.class_bits %}
    select
        {{ sqlgain.words_and_amounts(layout, amounts) }}
        slot
            {%- if turns %} + {{ sqlgain.cast_to(sqlgain.taken_after(0), 'integer') }} * {{ classes }}{% endif %}
            {%- for rule in rules %}
            + {{ sqlgain.cast_to('not ' ~ rule, 'integer') }} * {{ classes * 2 ** loop.index }}
            {%- endfor %} as slot
    from {{ rows }} as encoded
    {{ sqlgain.dialect().fence }}
{% endmacro %}

{# One row per (node, attribute, code, class), from the `counts` of `rows_by_rules` for so many `rules`. The node
   of rule n is 2n, or 2n + 1 for its rows that were taken. DuckDB runs this. #}
{% macro counts_by_rule(counts, rules, statistics) %}
    select 2 * rule_number + (counts.node & 1) as node, attribute, code, class, {{ sqlgain.summed(statistics) }}
    from {{ counts }} as counts
    cross join ({{ sqlgain.integers('rule_number', range(rules)) }}) as rules
    where (counts.node >> (rule_number + 1)) & 1 = 0
    group by all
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
