{# The `rank` and `entropy` models. #}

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
    select * from ({{ sqlgain.ranking_table(source, options) }}) as ranking
    order by {% if by is not none %}{{ sqlgain.segment_order(sqlgain.column_named(source, by, '`by`')) }} nulls last, {% endif %}{{ sqlgain.own_name('rank') }}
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
    {%- set work = sqlgain.one_statement() -%}
    {%- set dataset = sqlgain.prepared(work, source, sqlgain.chosen_dataset(source, options), [], options) -%}
    {%- set query = sqlgain.entropies(sqlgain.filtered('sqlgain_totals', 'label is not null'), [], options.base) -%}
    {%- if sqlgain.may_inspect(source) %}{% do sqlgain.with_classes(work, source, dataset, options) %}{% endif -%}
    {{ sqlgain.with_steps(work.steps + sqlgain.summary_steps(source, dataset, options), sqlgain.guarded(query)) }}
{% endmacro %}

{# One row per attribute and segment: the ranking table, in no order. #}
{% macro ranking_table(source, options) %}
    {% set types = sqlgain.ranking_types(options.by is not none) %}
    {% if sqlgain.ranks_in_one_statement() and not sqlgain.needs_measuring(source, options) %}
        {% set query = sqlgain.ranking_statement(source, options) %}
        {{ return(query if sqlgain.runs_once() else sqlgain.for_view(query, types)) }}
    {% elif not sqlgain.has_rows() %}
        {% do sqlgain.chosen_attributes(source, sqlgain.chosen_dataset(source, options), options) %}
        {{ return(sqlgain.not_computed(types)) }}
    {% endif %}
    {% set work = sqlgain.staged(source) %}
    {% set counted = sqlgain.counted_source(work, source, options) %}
    {% set scores, attribute_types = sqlgain.fetch(work, sqlgain.ranking_of(work, counted, options)), {} %}
    {% for attribute in counted.attributes %}
        {% do attribute_types.update({attribute.name: attribute.type}) %}
    {% endfor %}
    {% for score in scores %}
        {% do score.update(
            cuts=score.cuts and sqlgain.canonical_cuts(score.cuts, attribute_types[score.attribute]),
            segment=score.segment and sqlgain.canonical(score.segment, counted.dataset.segment.type)
        ) %}
    {% endfor %}
    {{ return(sqlgain.finished(work, types, scores)) }}
{% endmacro %}

{# Whether the target's mean and spread must be known first, which takes staged work. A source that is a
   view is not computed twice just to find that out. #}
{% macro needs_measuring(source, options) %}
    {% set dataset = sqlgain.chosen_dataset(source, options) %}
    {% if not (sqlgain.has_rows() and sqlgain.may_be_measurement(source, dataset, options)) or sqlgain.is_named_in_hook(source) %}
        {{ return(false) }}
    {% endif %}
    {{ return(
        (source.computed and sqlgain.runs_once() and not pre_hooks) or sqlgain.is_measurement(sqlgain.one_statement(), source, dataset, options)
    ) }}
{% endmacro %}

{# The ranking of a target with classes, as one statement. #}
{% macro ranking_statement(source, options) %}
    {% set dataset = sqlgain.chosen_dataset(source, options) %}
    {% set attributes = sqlgain.chosen_attributes(source, dataset, options) %}
    {% set spares = sqlgain.spares_of(source, dataset, attributes) %}
    {% set work = sqlgain.one_statement() %}
    {% set dataset = sqlgain.prepared(work, source, dataset, attributes + spares, options) %}
    {% set settled = sqlgain.with_classes(work, source, dataset, options) if sqlgain.may_inspect(source) else none %}
    {% set attributes = sqlgain.with_text_dates(source.relation, attributes) if settled else attributes %}
    {% set exact_rows = sqlgain.most_exact_rows(attributes) %}
    {% set attributes = sqlgain.with_date_parts(source, attributes, spares, options) %}
    {% if settled and sqlgain.runs_once() %}
        {{ return(sqlgain.whole_ranking(work, settled, attributes, spares, options.bins if settled.rows > exact_rows else 0, options)) }}
    {% endif %}

    {# The number of rows is not known yet, so it lets them into one of two rankings. #}
    {% set ways = {0: 'row_count > 0'} %}
    {% if options.bins and attributes | selectattr('kind', 'eq', 'numeric') | list %}
        {% set ways = {0: 'row_count <= ' ~ exact_rows, options.bins: 'row_count > ' ~ exact_rows} %}
    {% endif %}
    {% set rankings = [] %}
    {% for bins, condition in ways.items() %}
        {% set admitted = dict(
            dataset,
            relation=sqlgain.filtered(dataset.relation, '(select problem is null and ' ~ condition ~ ' from sqlgain_summary)'),
            totals='sqlgain_totals'
        ) %}
        {% set ranking = sqlgain.whole_ranking(sqlgain.one_statement(), admitted, attributes, spares, bins, options) %}
        {% do rankings.append('select * from (' ~ ranking ~ ') as ranking') %}
    {% endfor %}
    {{ return(sqlgain.with_steps(work.steps + sqlgain.summary_steps(source, dataset, options), sqlgain.guarded(sqlgain.union_all(rankings)))) }}
{% endmacro %}

{% macro whole_ranking(work, dataset, attributes, spares, bins, options) %}
    {% set query = sqlgain.ranking_of(work, sqlgain.counted_dataset(work, dataset, attributes, spares, bins), options) %}
    {{ return(sqlgain.with_steps(work.steps, query)) }}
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
