{# The `rank` and `entropy` models. Each is one statement, and makes no working table. #}

{% macro rank(
    source, target, columns=none, exclude=none, nominal=none, numeric=none, where=none, weight=none,
    base=none, bins=none, target_bins=none, order=none, by=none, frequency=none, unit=none, cuts=none
) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('rank', {
        'source': source, 'target': target, 'columns': columns, 'exclude': exclude, 'nominal': nominal,
        'numeric': numeric, 'where': where, 'weight': weight, 'base': base, 'bins': bins,
        'target_bins': target_bins, 'order': order, 'by': by, 'frequency': frequency, 'unit': unit, 'cuts': cuts,
    }, kwargs) -%}
    {%- set source = sqlgain.opened(options, 'source', where) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set ranking = sqlgain.ranking_statement(source, options) -%}
    {%- if adapter.type() == 'postgres' and not sqlgain.runs_once() -%}
        {%- set ranking = sqlgain.postgres_without_jit(ranking, sqlgain.ranking_types(by is not none)) -%}
    {%- endif -%}
    select * from ({{ ranking }}) as ranking
    order by {% if by is not none %}{{ sqlgain.segment_order(sqlgain.column_named(source, by, '`by`')) }} nulls last, {% endif %}{{ sqlgain.quoted('rank') }}
{% endmacro %}

{# Segments that are numbers are in the order of their size, and others in that of their text. #}
{% macro segment_order(column) %}
    {{ return(sqlgain.from_text('segment', 'double') if sqlgain.is_number(column.type) else sqlgain.dialect().sorted_text.format('segment')) }}
{% endmacro %}

{% macro entropy(source, target, nominal=none, where=none, weight=none, base=none, target_bins=none, frequency=none) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('entropy', {
        'source': source, 'target': target, 'nominal': nominal, 'where': where, 'weight': weight,
        'base': base, 'target_bins': target_bins, 'frequency': frequency,
    }, kwargs) -%}
    {%- set source = sqlgain.opened(options, 'source', where) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set plan = sqlgain.prepared(source, sqlgain.chosen_dataset(source, options), [], options) -%}
    {%- set steps = sqlgain.summary_steps(source, plan, options) -%}
    {%- set query = sqlgain.entropies(sqlgain.filtered('sqlgain_totals', 'label is not null'), [], options.base) -%}
    {%- do sqlgain.settled_summary(source, steps) -%}
    {{ sqlgain.with_steps(steps, sqlgain.guarded(query)) }}
{% endmacro %}

{# One row per attribute and segment: the ranking table, in no order. #}
{% macro ranking_statement(source, options) %}
    {% set dataset = sqlgain.chosen_dataset(source, options) %}
    {% set attributes = sqlgain.chosen_attributes(source, dataset, options) %}
    {% set used = attributes | map(attribute='name') | list + sqlgain.role_names(dataset) %}
    {% set spares = [] if dataset.unit else sqlgain.spare_keys(source.columns, used, attributes | length) %}
    {% set plan = sqlgain.prepared(source, dataset, attributes + spares, options) %}
    {% set steps = sqlgain.summary_steps(source, plan, options) %}
    {% set settled = sqlgain.settled_summary(source, steps) %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% set exact_rows = sqlgain.exact_rows(numeric | length) %}
    {% set taken = options.exclude + source.columns | map(attribute='name') | list %}
    {% set attributes = attributes + sqlgain.date_parts(attributes, taken, attributes | length + spares | length) %}
    {% if settled is not none %}
        {% set bins = options.bins if settled.rows > exact_rows else 0 %}
        {{ return(sqlgain.with_steps(plan.steps, sqlgain.whole_ranking(dict(plan.dataset, **settled), attributes, spares, bins, options))) }}
    {% endif %}

    {# The number of rows is not known yet, so it lets them into one of two rankings. #}
    {% set ways = {0: 'row_count > 0'} %}
    {% if options.bins and numeric %}
        {% set ways = {0: 'row_count <= ' ~ exact_rows, options.bins: 'row_count > ' ~ exact_rows} %}
    {% endif %}
    {% set rankings = [] %}
    {% for bins, condition in ways.items() %}
        {% set dataset = dict(
            plan.dataset,
            relation=sqlgain.filtered(plan.dataset.relation, '(select problem is null and ' ~ condition ~ ' from sqlgain_summary)'),
            totals='sqlgain_totals'
        ) %}
        {% do rankings.append('select * from (' ~ sqlgain.whole_ranking(dataset, attributes, spares, bins, options) ~ ') as ranking') %}
    {% endfor %}
    {{ return(sqlgain.with_steps(steps, sqlgain.guarded(sqlgain.union_all(rankings)))) }}
{% endmacro %}

{# The ranking table's columns and their types. #}
{% macro ranking_types(segmented) %}
    {{ return(dict({'segment': 'text'} if segmented else {}, **{
        'rank': 'integer', 'attribute': 'text', 'kind': 'text', 'gain': 'double', 'adjusted_gain': 'double',
        'explained': 'double', 'conditional_entropy': 'double', 'split_info': 'double', 'gain_ratio': 'double',
        'symmetric_uncertainty': 'double', 'gini_gain': 'double', 'distinct_values': 'bigint',
        'missing_share': 'double', 'cuts': 'text', 'note': 'text',
    })) }}
{% endmacro %}
