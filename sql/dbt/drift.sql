{# The `drift` model, in the order of sqlgain/change/drift.py. The period is the target of one ranking. #}

{% macro drift(
    source, before=none, after=none, baseline=none, columns=none, exclude=none, nominal=none, numeric=none, where=none,
    weight=none, frequency=none, unit=none, base=none, bins=none, cuts=none
) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('drift', {
        'source': source, 'before': before, 'after': after, 'baseline': baseline, 'columns': columns, 'exclude': exclude,
        'nominal': nominal, 'numeric': numeric, 'where': where, 'weight': weight, 'frequency': frequency, 'unit': unit,
        'base': base, 'bins': bins, 'cuts': cuts,
    }, kwargs) -%}
    {{ sqlgain.drift_table(sqlgain.opened(options, 'source', where), options, where) }}
{% endmacro %}

{# One row per column, the most shifted first. `where` chooses the rows of a baseline. #}
{% macro drift_table(source, options, where) %}
    {% set has_baseline = 'baseline' in options %}
    {% if [options.before, options.after] | reject('none') | list | length != (0 if has_baseline else 2) %}
        {% do sqlgain.refuse('Say what to compare: either two conditions, `before` and `after`, or a second relation, `baseline`.') %}
    {% endif %}
    {% set baseline = sqlgain.opened(options, 'baseline', where) if has_baseline else source %}
    {% set types = {'attribute': 'text', 'adjusted_gain': 'double', 'psi': 'double', 'new_share': 'double', 'note': 'text'} %}
    {% if source is none or baseline is none %}
        {{ return(sqlgain.not_built_yet()) }}
    {% elif not sqlgain.has_rows() %}
        {{ return(sqlgain.not_computed(types)) }}
    {% endif %}
    {% set source = sqlgain.read_now(source) %}
    {% set periods = sqlgain.stacked_periods(sqlgain.read_now(baseline), source, options) if has_baseline else sqlgain.chosen_periods(source, options) %}
    {% set work = sqlgain.staged(source) %}
    {{ return(sqlgain.finished(work, types, sqlgain.column_drifts(work, periods, types | list))) }}
{% endmacro %}

{# A record for each column of the `periods`, with these `fields`. No unit is sought: the rows of one day share their
   period as a matter of course. #}
{% macro column_drifts(work, periods, fields) %}
    {% set source, options = periods.source, periods.options %}
    {% set dataset = dict(sqlgain.chosen_dataset(source, dict(options, target=none)), target=periods.column) %}
    {% set attributes = sqlgain.chosen_attributes(source, dataset, options) %}
    {% set dataset = sqlgain.with_classes(work, source, sqlgain.prepared(work, source, dataset, attributes, options), options) %}
    {% if dataset.classes | length == 1 %}
        {% set period = 'after' if dataset.classes == ['0'] else 'before' %}
        {% do sqlgain.abandon(work, 'No row of the "' ~ period ~ '" period has a weight above 0. Check the rows that it is given.') %}
    {% endif %}
    {% set attributes = sqlgain.with_text_dates(dataset.relation, attributes) %}
    {% set bins = options.bins if dataset.rows > sqlgain.most_exact_rows(attributes) else 0 %}
    {% set counted = sqlgain.counted_dataset(work, dataset, attributes, [], bins, false) %}
    {% set scores, shifts, drifts = {}, {}, [] %}
    {% for score in sqlgain.fetch(work, sqlgain.ranking_of(work, counted, options)) %}
        {% do scores.update({score.attribute: score}) %}
    {% endfor %}
    {% set shared = sqlgain.keep(work, 'shared_bins', sqlgain.shared_bins(counted.counts, counted.facts)) %}
    {% for shift in sqlgain.fetch(work, sqlgain.column_shifts(shared, counted.counts, counted.ranges, counted.facts)) %}
        {% do shifts.update({shift.attribute: shift}) %}
    {% endfor %}
    {% for attribute in attributes %}
        {% set row = sqlgain.drift_row(attribute, scores[attribute.name], shifts[attribute.index], attribute.name | lower in periods.defining, dataset.rows) %}
        {% set drift = dict(zip(fields, row)) %}
        {% do drifts.append(dict(drift, sort_key=[-drift.adjusted_gain | round(10), -drift.psi | round(9)])) %}
    {% endfor %}
    {{ return(drifts | sort(attribute='sort_key')) }}
{% endmacro %}
