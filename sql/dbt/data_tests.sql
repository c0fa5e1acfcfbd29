{# Generic data tests. Each gives the rows that fail it. #}

{% test no_leak(
    model, target, column_name=none, columns=none, exclude=none, nominal=none, numeric=none, weight=none,
    bins=none, target_bins=none, by=none, frequency=none, unit=none, cuts=none
) %}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('no_leak', {
        'target': target, 'columns': columns, 'exclude': exclude, 'nominal': nominal, 'numeric': numeric,
        'weight': weight, 'bins': bins, 'target_bins': target_bins, 'by': by,
        'frequency': frequency, 'unit': unit, 'cuts': cuts,
    }, kwargs) -%}
    {{ sqlgain.failing_scores(model, column_name, options, "note = 'possible leak'") }}
{% endtest %}

{% test gain_at_least(
    model, column_name, target, floor, score=none, nominal=none, numeric=none, weight=none, base=none,
    bins=none, target_bins=none, by=none, frequency=none, unit=none, cuts=none
) %}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('gain_at_least', {
        'column_name': column_name, 'target': target, 'floor': floor, 'score': score, 'nominal': nominal,
        'numeric': numeric, 'weight': weight, 'base': base, 'bins': bins, 'target_bins': target_bins, 'by': by,
        'frequency': frequency, 'unit': unit, 'cuts': cuts,
    }, kwargs) -%}
    {{ sqlgain.failing_scores(model, column_name, options, sqlgain.is_below(score or 'adjusted_gain', sqlgain.number(floor))) }}
{% endtest %}

{# Missing is one more value here, so that a feed that has nearly dried up has little entropy. #}
{% test entropy_between(model, column_name, min_value=none, max_value=none, weight=none, base=none, frequency=none) %}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('entropy_between', {
        'column_name': column_name, 'min_value': min_value, 'max_value': max_value, 'weight': weight, 'base': base,
        'frequency': frequency,
    }, kwargs) -%}
    {%- set outside = [] -%}
    {%- if min_value is not none %}{% do outside.append(sqlgain.is_below('entropy', sqlgain.number(min_value))) %}{% endif -%}
    {%- if max_value is not none %}{% do outside.append(sqlgain.is_below(sqlgain.number(max_value), 'entropy')) %}{% endif -%}
    {%- if not outside -%}
        {%- do sqlgain.refuse('entropy_between needs `min_value`, `max_value` or both.') -%}
    {%- elif outside | length == 2 and min_value > max_value -%}
        {%- do sqlgain.refuse('`min_value` cannot be above `max_value`.') -%}
    {%- endif -%}
    {%- set source = sqlgain.tested_source(model) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set dataset = sqlgain.chosen_dataset(source, dict(options, column_name=sqlgain.unquoted(column_name)), 'column_name') -%}
    {%- set summary -%}
        select
            case
                {%- for condition, message in sqlgain.weight_problems().items() %}
                when {{ condition }} then {{ sqlgain.text(message) }}
                {%- endfor %}
                {%- if sqlgain.is_dry_run() %}
                when totals = 0 then 'no rows'
                {%- endif %}
            end as problem
        from (
            select count(*) as totals, max(heaviest) as heaviest, sum(bad_weights) as bad_weights, sum(bad_frequencies) as bad_frequencies
            from sqlgain_totals
        ) as checked
    {%- endset -%}
    {%- set entropy = sqlgain.entropies('(select weight from sqlgain_totals where weight > 0)', [], options.base) -%}
    select *
    from ({{ sqlgain.with_steps(
        [['sqlgain_totals', sqlgain.class_totals(dataset)], ['sqlgain_summary', summary]], sqlgain.guarded(entropy)
    ) }}) as measured
    where {{ outside | join(' or ') }}
{% endtest %}

{# A shift that chance could have made is no drift, however high its PSI. #}
{% test no_drift(
    model, column_name=none, before=none, after=none, baseline=none, max_psi=none, columns=none, exclude=none, nominal=none,
    numeric=none, weight=none, frequency=none, unit=none, bins=none, cuts=none
) %}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('no_drift', {
        'before': before, 'after': after, 'baseline': baseline, 'max_psi': max_psi, 'columns': columns, 'exclude': exclude,
        'nominal': nominal, 'numeric': numeric, 'weight': weight, 'frequency': frequency, 'unit': unit, 'bins': bins, 'cuts': cuts,
    }, kwargs) -%}
    {%- set source = sqlgain.tested_source(model) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    select *
    from ({{ sqlgain.drift_table(source, sqlgain.for_column(source, column_name, options), config.get('where') or none) }}) as drifts
    where adjusted_gain > 0 and {{ sqlgain.is_below(sqlgain.number(options.get('max_psi', 0.25)), 'psi') }}
{% endtest %}

{# Rows of one class have no AUC, and fail. #}
{% test auc_at_least(model, tree, floor, positive=none, weight=none, frequency=none, allow_unseen=none) %}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('auc_at_least', {
        'tree': tree, 'floor': floor, 'positive': positive, 'weight': weight, 'frequency': frequency, 'allow_unseen': allow_unseen,
    }, kwargs) -%}
    {%- if floor > 1 %}{% do sqlgain.refuse('`floor` must be an AUC, from 0 to 1, not ' ~ floor ~ '.') %}{% endif -%}
    {%- set source, table = sqlgain.tested_source(model), sqlgain.opened(options, 'tree') -%}
    {%- if source is none or table is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set stored = sqlgain.stored_tree(table) -%}
    {%- if not stored.model.classes -%}
        {%- do sqlgain.refuse('AUC is about classes, but `tree` predicts a number. Test the `r2` of an evaluate model instead.') -%}
    {%- elif sqlgain.positive_of(stored, options.positive) is none -%}
        {%- do sqlgain.refuse('AUC is about one class. Name it in `positive`: `tree` has ' ~ sqlgain.listed(stored.model.classes) ~ '.') -%}
    {%- endif -%}
    select * from ({{ sqlgain.evaluation(source, stored, options) }}) as scores
    where auc is null or {{ sqlgain.is_below('auc', sqlgain.number(floor)) }}
{% endtest %}

{# The rows that meet `condition` in the ranking of one column of `tested`, or of all. #}
{% macro failing_scores(tested, column_name, options, condition) %}
    {%- set source = sqlgain.tested_source(tested) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    select * from ({{ sqlgain.ranking_table(source, sqlgain.for_column(source, column_name, options)) }}) as ranking where {{ condition }}
{% endmacro %}

{# `options`, narrowed to the column under which the test is listed, if there is one. #}
{% macro for_column(source, column_name, options) %}
    {% if column_name is none %}
        {{ return(options) }}
    {% endif %}
    {{ return(dict(options, columns=[sqlgain.column_named(source, sqlgain.unquoted(column_name), '`column_name`').name])) }}
{% endmacro %}

{# A score that equals its bound but for rounding is not below it. #}
{% macro is_below(lower, upper) -%}
    {{ lower }} < {{ upper }} - 1e-12
{%- endmacro %}

{# dbt hands a test that has a `where` config a subquery, so its relation is looked up again. The test's
   arguments may name other relations, so it is found by the call that dbt wrote for it. #}
{% macro tested_source(tested) %}
    {% if tested is string %}
        {% set names = modules.re.findall("'([^']*)'", model.test_metadata.kwargs.model) %}
        {% set tested = source(names[0], names[1]) if sqlgain.tests_a_source() else ref(names[0], version=names[1] if names[1:] else none) %}
    {% endif %}
    {{ return(sqlgain.opened({'model': tested}, 'model', config.get('where') or none)) }}
{% endmacro %}

{% macro tests_a_source() %}
    {{ return('(source(' in model.test_metadata.kwargs.model) }}
{% endmacro %}

{# dbt quotes the name of a column that has `quote: true`. #}
{% macro unquoted(name) %}
    {{ return(name[1:-1] if name[0] in '"`' and name[-1] == name[0] else name) }}
{% endmacro %}
