{# How well a tree predicts. #}

{# One row per (actual class, predicted class), with its weight and its summed log loss. The actual
   class comes as text, and as its `number` among `class_values` if the tree knows it.
   A probability counts as at least 1e-15, so that one impossible row leaves the loss finite. #}
{% macro confusion(dataset, tree, class_values, base) %}
    {% set class_type = sqlgain.class_type(dataset) %}
    {% set grown_type = tree.type if dataset.target_edges is none else class_type %}
    {% set shares %}{% for class in class_values %}sqlgain_p{{ loop.index0 }}, {% endfor %}{% endset %}
    {% set probability %}
        case number {% for class in class_values %}when {{ loop.index0 }} then sqlgain_p{{ loop.index0 }} {% endfor %}else 0 end
    {% endset %}
    with sqlgain_judged as (
        select
            {{ shares }}
            {{ sqlgain.class_of(dataset) }} as actual,
            sqlgain_prediction as predicted,
            {{ sqlgain.weight_of(dataset) }} as weight
        from ({{ sqlgain.scored_rows(dataset.relation, tree, true) }}) as scored
    )
    select
        number,
        {{ sqlgain.as_text('actual', class_type) }} as label,
        {{ sqlgain.as_text('predicted', tree.type) }} as prediction,
        sum(weight) as weight,
        {{ sqlgain.in_base('-sum(weight * ln(' ~ sqlgain.dialect().greatest ~ '(1e-15, ' ~ probability ~ ')))', base) }} as loss
    from (
        select *, nullif({{ sqlgain.place_in('actual', sqlgain.literals(class_values, grown_type)) }}, 0) - 1 as number
        from sqlgain_judged
        where actual is not null and weight > 0
    ) as numbered
    group by number, actual, predicted
{% endmacro %}

{# One row if `relation` has more than `count`. #}
{% macro row_after(relation, count) -%}
    select 1 from {{ relation }} as source limit 1 offset {{ count }}
{%- endmacro %}
