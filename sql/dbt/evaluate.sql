{# The `evaluate` model: one row with a tree's scores, from the cells of macros/evaluation.sql. #}

{% macro evaluate(source, tree, where=none, weight=none, frequency=none, base=none, positive=none, threshold=none, allow_unseen=none) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('evaluate', {
        'source': source, 'tree': tree, 'where': where, 'weight': weight, 'frequency': frequency, 'base': base,
        'positive': positive, 'threshold': threshold, 'allow_unseen': allow_unseen,
    }, kwargs) -%}
    {%- set source, table = sqlgain.opened(options, 'source', where), sqlgain.opened(options, 'tree') -%}
    {%- if source is none or table is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {{ sqlgain.evaluation(source, sqlgain.stored_tree(table), options) }}
{% endmacro %}

{% macro evaluation(source, stored, options) %}
    {% set grown = stored.model %}
    {% set types = {
        'row_count': 'double', 'accuracy': 'double', 'baseline': 'double', 'log_loss': 'double', 'positive': 'text', 'auc': 'double', 'ks': 'double',
    } if grown.classes else {'row_count': 'double', 'r2': 'double', 'mae': 'double', 'rmse': 'double'} %}
    {% if not sqlgain.has_rows() %}
        {{ return(sqlgain.not_computed(types)) }}
    {% endif %}
    {% set source = sqlgain.read_now(source) %}
    {% set column = sqlgain.matching_column(
        source, {'name': grown.target, 'stored_type': grown.target_type, 'type': grown.target_type, 'kind': 'target'}, 'The target of `tree`'
    ) %}
    {# The target is checked as labels, however many numbers it has. #}
    {% set options = dict(options, target=column.name, nominal=[column.name]) %}
    {% set dataset = dict(sqlgain.chosen_dataset(source, options), target=column) %}
    {% set outline, work = sqlgain.outline_for(source, stored, options), sqlgain.staged(source) %}
    {% if grown.classes %}
        {{ return(sqlgain.finished(work, types, [sqlgain.class_scores(work, source, dataset, stored, outline, options)])) }}
    {% endif %}
    {{ return(sqlgain.finished(work, types, [sqlgain.number_scores(work, source, dataset, outline, options)])) }}
{% endmacro %}

{% macro number_scores(work, source, dataset, outline, options) %}
    {# With a center, all the rows are one class. Counting it checks them and their weights. #}
    {% set dataset = sqlgain.with_classes(work, source, dict(dataset, center=0.0), options) %}
    {% set cells = sqlgain.keep(work, 'cells', sqlgain.node_errors(dataset, outline)) %}
    {% if sqlgain.fetch(work, sqlgain.any_row(sqlgain.filtered(cells, 'not squared_errors < 1e300'))) %}
        {% do sqlgain.abandon(work, 'The target "' ~ dataset.target.name ~ '" has infinite values, so its errors are too. Leave those rows out with `where`.') %}
    {% endif %}
    {% set scores = sqlgain.fetch(work, sqlgain.error_scores(cells))[0] %}
    {{ return(dict(scores, row_count=scores.weight)) }}
{% endmacro %}

{% macro class_scores(work, source, dataset, stored, outline, options) %}
    {% set grown, positive = stored.model, sqlgain.positive_of(stored, options.positive) %}
    {% set is_binned = grown.target_edges is not none %}
    {% set values = grown.target_edges if is_binned else grown.classes %}
    {% set compared, literals = sqlgain.values_for(dataset.target, values, grown.target_type, not is_binned), [] %}
    {% for value in values %}
        {% do literals.append(sqlgain.literal(compared.texts[value], compared.type)) %}
    {% endfor %}
    {% set dataset = sqlgain.with_classes(work, source, dict(dataset, target_edges=literals if is_binned else none), options) %}
    {% set number = none if positive is none else grown.classes.index(positive) %}
    {% set counted = sqlgain.class_cells(dataset, outline, range(grown.classes | length) | list if is_binned else literals, number) %}
    {% set cells = sqlgain.keep(work, 'cells', sqlgain.cells_with_probabilities(sqlgain.subquery(counted), outline, number)) %}
    {% set query %}
        select *
        from (
            select
                sum(weight) as row_count,
                sum(case when number = predicted_number then weight else 0 end) / sum(weight) as accuracy,
                sum(case when number = {{ grown.classes.index(stored.nodes[0].prediction) }} then weight else 0 end) / sum(weight) as baseline
            from {{ cells }} as cells
        ) as hits
        cross join ({{ sqlgain.log_loss(cells, options.base) }}) as losses
        cross join ({{ sqlgain.separation(cells) }}) as separated
    {% endset %}
    {% set scores = sqlgain.fetch(work, query)[0] %}
    {{ return(dict(scores, positive=positive, log_loss=[0.0, scores.log_loss] | max)) }}
{% endmacro %}

{# One row per row of the `class_cells`, with the `predicted_number` of its class, the weight of its `positives`,
   and both probabilities. A cell that was not shared out has those of its node. #}
{% macro cells_with_probabilities(cells, outline, positive) %}
    {% set shares, classes = [], [] %}
    {% for class in outline.classes %}
        {% set number = loop.index0 %}
        {% do classes.append([number, class]) %}
        {% for node in outline.nodes if sqlgain.class_share(node, class) > 0 %}
            {% do shares.append([node.id, number, sqlgain.class_share(node, class)]) %}
        {% endfor %}
    {% endfor %}
    with shares as ({{ sqlgain.constants({'node': 'integer', 'number': 'integer', 'probability': 'double'}, shares) }})
    select
        cells.number, predicted_number, weight,
        case when cells.number = {{ -1 if positive is none else positive }} then weight else 0 end as positives,
        coalesce(of_positive, positive_shares.probability, 0) as of_positive,
        coalesce(of_actual, actual_shares.probability, 0) as of_actual
    from {{ cells }} as cells
    join (
        select number as predicted_number, {{ sqlgain.as_text(sqlgain.from_text('label', outline.type), outline.type) }} as predicted_label
        from ({{ sqlgain.constants({'number': 'integer', 'label': 'text'}, classes) }}) as listed
    ) as classes on predicted_label = prediction
    left join shares as actual_shares on actual_shares.node = cells.node and actual_shares.number = cells.number
    left join shares as positive_shares on positive_shares.node = cells.node and positive_shares.number = {{ -1 if positive is none else positive }}
{% endmacro %}
