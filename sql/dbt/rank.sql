{# The `rank` and `entropy` models. Each is one statement, and makes no working table. #}

{% macro rank(
    source, target, columns=none, exclude=none, nominal=none, numeric=none, where=none, weight=none,
    base=none, bins=none, target_bins=none, order=none, by=none
) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('rank', {
        'source': source, 'target': target, 'columns': columns, 'exclude': exclude, 'nominal': nominal,
        'numeric': numeric, 'where': where, 'weight': weight, 'base': base, 'bins': bins,
        'target_bins': target_bins, 'order': order, 'by': by,
    }, kwargs) -%}
    {%- set source = sqlgain.opened(options, 'source', where) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set ranking = sqlgain.ranking_statement(source, options) -%}
    {%- if adapter.type() == 'postgres' and not sqlgain.runs_once() -%}
        {%- set ranking = sqlgain.postgres_without_jit(ranking, sqlgain.ranking_types(by is not none)) -%}
    {%- endif -%}
    select * from ({{ ranking }}) as ranking
    order by {% if by is not none %}{{ sqlgain.dialect().sorted_text.format('segment') }} nulls last, {% endif %}{{ sqlgain.quoted('rank') }}
{% endmacro %}

{% macro entropy(source, target, nominal=none, where=none, weight=none, base=none, target_bins=none) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('entropy', {
        'source': source, 'target': target, 'nominal': nominal, 'where': where, 'weight': weight,
        'base': base, 'target_bins': target_bins,
    }, kwargs) -%}
    {%- set source = sqlgain.opened(options, 'source', where) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set plan = sqlgain.prepared(source, sqlgain.chosen_dataset(source, options), [], options) -%}
    {%- set steps = sqlgain.census_steps(source, plan, options) -%}
    {%- set query = sqlgain.target_entropy(plan.dataset, options.base) -%}
    {%- if sqlgain.settled_census(source, steps) is none -%}
        {{ sqlgain.with_steps(steps, sqlgain.guarded(query)) }}
    {%- else -%}
        {{ sqlgain.with_steps(plan.steps, query) }}
    {%- endif %}
{% endmacro %}

{# One row per attribute and segment: the ranking table, in no order. #}
{% macro ranking_statement(source, options) %}
    {% set dataset = sqlgain.chosen_dataset(source, options) %}
    {% set attributes = sqlgain.chosen_attributes(source, dataset, options) %}
    {% set plan = sqlgain.prepared(source, dataset, attributes, options) %}
    {% set steps = sqlgain.census_steps(source, plan, options) %}
    {% set settled = sqlgain.settled_census(source, steps) %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% set exact_rows = sqlgain.exact_rows(numeric | length) %}
    {% if settled is not none %}
        {% set dataset = dict(plan.dataset, weight_scale=settled.weight_scale, row_share=settled.row_share, classes=settled.classes) %}
        {% set bins = options.bins if settled.row_count > exact_rows else 0 %}
        {{ return(sqlgain.with_steps(plan.steps, sqlgain.whole_ranking(dataset, attributes, bins, options))) }}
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
            relation=sqlgain.filtered(plan.dataset.relation, '(select problem is null and ' ~ condition ~ ' from sqlgain_census)'),
            weight_scale='(select weight_scale from sqlgain_census)',
            row_share='(select row_share from sqlgain_census)'
        ) %}
        {% do rankings.append('select * from (' ~ sqlgain.whole_ranking(dataset, attributes, bins, options) ~ ') as ranking') %}
    {% endfor %}
    {{ return(sqlgain.with_steps(steps, sqlgain.guarded(sqlgain.union_all(rankings)))) }}
{% endmacro %}

{% macro whole_ranking(dataset, attributes, bins, options) %}
    {% set steps = sqlgain.ranking_steps(dataset, attributes, bins) %}
    {% if steps %}
        {% set cuts = sqlgain.recursive_cuts(sqlgain.ranking_keys(dataset), sqlgain.class_texts(dataset)) %}
        {% do steps.append(['sqlgain_cuts', cuts]) %}
    {% endif %}
    {% do steps.append(['sqlgain_branches', sqlgain.branch_counts(dataset, attributes)]) %}
    {{ return(sqlgain.with_steps(steps, sqlgain.ranking(dataset, attributes, options.base, options.order))) }}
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
