{# How well a tree predicts. #}

{# One row per (actual class, predicted class), with its weight and its summed log loss. The actual
   class comes as text, and as its `number` among the `class_literals` if the tree knows it.
   `names` are the columns that the tree tests.
   A probability counts as at least 1e-15, so that one impossible row leaves the loss finite. #}
{% macro confusion(dataset, names, tree, class_literals, base) %}
    {% set computed = {'sqlgain_actual': sqlgain.class_of(dataset), 'sqlgain_weight': sqlgain.weight_of(dataset)} %}
    {% set number = 'nullif(' ~ sqlgain.position_in('sqlgain_actual', class_literals) ~ ', 0) - 1' %}
    {% set probability = 'coalesce(share_of_node, share_if_shared, 0)' if tree.shared else 'coalesce(share_of_node, 0)' %}
    with sqlgain_judged as (
        select
            sqlgain_outcome as outcome, sqlgain_number as number, sqlgain_actual as actual,
            {%- if tree.shared %}
            case sqlgain_number {% for _ in tree.classes %}when {{ loop.index0 }} then sqlgain_p{{ loop.index0 }} {% endfor %}end as share_if_shared,
            {%- endif %}
            sqlgain_prediction as predicted, sqlgain_weight as weight
        from (
            select *, {{ number }} as sqlgain_number
            from ({{ sqlgain.scored_rows(dataset.relation, names, computed, tree, false) }}) as scored
            where sqlgain_actual is not null and sqlgain_weight > 0
        ) as numbered
    )
    select
        number,
        {{ sqlgain.as_text('actual', sqlgain.class_type(dataset)) }} as label,
        {{ sqlgain.as_text('predicted', tree.type) }} as prediction,
        sum(weight) as weight,
        {{ sqlgain.in_base('-sum(weight * ln(' ~ sqlgain.dialect().greatest ~ '(1e-15, ' ~ probability ~ ')))', base) }} as loss
    from sqlgain_judged
    left join ({{ sqlgain.node_shares(tree) }}) as shares on node = outcome and class = number
    group by number, actual, predicted
{% endmacro %}

{# One row per (node, class that occurs in it). A column per class would pass some engines' limits. #}
{% macro node_shares(tree) %}
    {% set numbers, rows = {}, [] %}
    {% for class in tree.classes %}
        {% do numbers.update({class: loop.index0}) %}
    {% endfor %}
    {% for node in tree.nodes %}
        {% for class in node.counts %}
            {% do rows.append([node.number, numbers[class], sqlgain.class_share(node, class)]) %}
        {% endfor %}
    {% endfor %}
    {{ return(sqlgain.constants({'node': 'integer', 'class': 'integer', 'share_of_node': 'double'}, rows)) }}
{% endmacro %}

{# One row if `relation` has more than `count`. #}
{% macro row_after(relation, count) -%}
    select 1 from {{ relation }} as source limit 1 offset {{ count }}
{%- endmacro %}

{# The rows of a file, without the cells such as NA in its text columns called `names`. #}
{% macro without_markers(relation, names) -%}
    (select * replace (
        {%- for name in names %}
        {%- set cell = sqlgain.quoted(name) %}
        case when not {{ sqlgain.is_marker(cell) }} then {{ cell }} end as {{ cell }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    ) from {{ relation }} as source)
{%- endmacro %}
