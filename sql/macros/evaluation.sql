{# How well a tree predicts. The rows are counted by where they stop, and every score comes from those cells. #}

{# The `scored_rows` that have a target and some weight, with `sqlgain_actual`, `sqlgain_weight` and
   `sqlgain_importance`. #}
{% macro judged_rows(dataset, tree, actual) %}
    {% set computed = {
        'sqlgain_actual': actual, 'sqlgain_weight': sqlgain.weight_of(dataset), 'sqlgain_importance': sqlgain.importance_of(dataset),
    } %}
    select *
    from ({{ sqlgain.scored_rows(dataset.relation, tree.sources, computed, tree, false) }}) as scored
    where sqlgain_actual is not null and sqlgain_weight > {{ sqlgain.lightest_weight() }}
{% endmacro %}

{# A smaller probability counts as this, so that one impossible row leaves the log loss finite. #}
{% macro least_probability() %}
    {{ return('1e-15') }}
{% endmacro %}

{# One row per (node, actual class, predicted class). The actual class comes as text, and as its
   `number` among the `class_literals` if the tree knows it. Rows that are shared out have
   probabilities of their own, so they are also grouped by that of the class numbered `positive`,
   and come with the geometric mean of that of their actual class. #}
{% macro class_cells(dataset, tree, class_literals, positive) %}
    select
        node, number,
        {{ sqlgain.as_text('actual', sqlgain.class_type(dataset)) }} as label,
        {{ sqlgain.as_text('predicted', tree.type) }} as prediction,
        sum(weight) as weight,
        sum(weight * importance) as squares,
        of_positive,
        exp(sum(weight * ln(of_actual)) / sum(weight)) as of_actual
    from (
        select
            sqlgain_node_id as node, sqlgain_number as number, sqlgain_actual as actual, sqlgain_prediction as predicted,
            sqlgain_weight as weight, sqlgain_importance as importance,
            {{ 'sqlgain_p' ~ positive if tree.shared and positive is not none else sqlgain.as_double('null') }} as of_positive,
            {%- if tree.shared %}
            case when sqlgain_p0 is not null then {{ sqlgain.dialect().greatest }}(
                {{ sqlgain.least_probability() }},
                case sqlgain_number {% for _ in tree.classes %}when {{ loop.index0 }} then sqlgain_p{{ loop.index0 }} {% endfor %}else 0 end
            ) end
            {%- else %}
            {{ sqlgain.as_double('null') }}
            {%- endif %} as of_actual
        from (
            select *, nullif({{ sqlgain.position_in('sqlgain_actual', class_literals) }}, 0) - 1 as sqlgain_number
            from ({{ sqlgain.judged_rows(dataset, tree, sqlgain.class_of(dataset)) }}) as judged
        ) as numbered
    ) as named
    group by node, number, actual, predicted, of_positive
{% endmacro %}

{# One row per node of a regression tree at which rows stop, with the weighted sums of their errors. #}
{% macro node_errors(dataset, tree) %}
    select
        node, min(predicted) as predicted, sum(weight) as weight, sum(weight * importance) as squares,
        sum(weight * miss) as errors, sum(weight * abs(miss)) as absolute_errors, sum(weight * miss * miss) as squared_errors
    from (
        select
            sqlgain_node_id as node, sqlgain_prediction as predicted, sqlgain_actual - sqlgain_prediction as miss,
            sqlgain_weight as weight, sqlgain_importance as importance
        from ({{ sqlgain.judged_rows(dataset, tree, sqlgain.as_double(sqlgain.value_of(dataset.target))) }}) as judged
    ) as named
    group by node
{% endmacro %}

{# One row: the log loss of `cells`, which have a `weight` and the probability `of_actual` class. #}
{% macro log_loss(cells, base) %}
    select {{ sqlgain.in_base('-sum(weight * ln(greatest(' ~ sqlgain.least_probability() ~ ', of_actual))) / sum(weight)', base) }} as log_loss
    from {{ cells }} as cells
{% endmacro %}

{# One row: how well the probability `of_positive` orders the rows; NULL unless there are both
   positive and other ones. AUC is the chance that a positive row comes above another, with a tie as
   half. KS is the widest gap between the two kinds' cumulative shares. #}
{% macro separation(cells) %}
    with by_probability as (
        select of_positive, sum(positives) as positives, sum(weight - positives) as others
        from {{ cells }} as cells
        group by of_positive
    ),
    shares as (
        select
            positives / nullif(sum(positives) over (), 0) as positives_here,
            others / nullif(sum(others) over (), 0) as others_here,
            sum(positives) over (order by of_positive) / nullif(sum(positives) over (), 0) as positives_so_far,
            sum(others) over (order by of_positive) / nullif(sum(others) over (), 0) as others_so_far
        from by_probability
    )
    select
        sum(positives_here * (others_so_far - others_here / 2)) as auc,
        max(abs(positives_so_far - others_so_far)) as ks
    from shares
{% endmacro %}

{# One row per node of `node_errors`, with the `mean` of its actual values.
   Their squared `deviations` from it are the squared errors, less the part that the mean error makes. #}
{% macro node_spreads(cells) %}
    select *, predicted + errors / weight as mean, greatest(0, squared_errors - errors * errors / weight) as deviations
    from {{ cells }} as cells
{% endmacro %}

{# One row: the weight, R² (NULL if the target never varies), and the mean absolute and root mean
   squared errors. #}
{% macro error_scores(cells) %}
    with nodes as (
        select *, sum(weight * mean) over () / sum(weight) over () as overall_mean from ({{ sqlgain.node_spreads(cells) }}) as spreads
    ),
    totals as (
        select
            sum(weight) as weight, sum(absolute_errors) as absolute_errors, sum(squared_errors) as squared_errors,
            sum(deviations + weight * power(mean - overall_mean, 2)) as deviations
        from nodes
    )
    select
        weight,
        {#- A spread this far below the errors is what rounding leaves of none. #}
        case when deviations > 1e-13 * squared_errors then 1 - squared_errors / deviations end as r2,
        absolute_errors / weight as mae,
        sqrt(squared_errors / weight) as rmse
    from totals
{% endmacro %}
