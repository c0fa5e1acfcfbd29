{# A numeric target that is a measurement, as sqlgain/prepare/measurements.py finds it. #}

{% macro may_be_measurement(source, dataset, options) %}
    {{ return(
        sqlgain.is_number(dataset.target.type) and not options.target_bins
        and dataset.target.name not in sqlgain.column_names(source, options, 'nominal')
    ) }}
{% endmacro %}

{% macro is_measurement(work, source, dataset, options) %}
    {% if not sqlgain.may_be_measurement(source, dataset, options) %}
        {{ return(false) }}
    {% elif dataset.target.name in sqlgain.column_names(source, options, 'numeric') %}
        {{ return(true) }}
    {% endif %}
    {% set query %}
        select label, row_count
        from ({{ sqlgain.class_totals(dataset) }}) as totals
        where label is not null and row_count > 0
        limit {{ sqlgain.most_whole_classes() + 1 }}
    {% endset %}
    {% set totals = sqlgain.fetch(work, query) %}
    {{ return(not sqlgain.are_classes(totals | map(attribute='label') | list, totals | map(attribute='row_count') | sum)) }}
{% endmacro %}

{# `dataset` with its classes or, if the target is a measurement, with its one class, `center`, `spread` and `caps`. #}
{% macro with_target(work, source, dataset, options) %}
    {% if not sqlgain.is_measurement(work, source, dataset, options) %}
        {{ return(sqlgain.with_classes(work, source, dataset, options)) }}
    {% endif %}
    {% set dataset = sqlgain.with_classes(work, source, dict(dataset, center=0.0), options) %}
    {% set overall = sqlgain.fetch(work, sqlgain.outcome_mean(dataset))[0] %}
    {% if overall.infinite %}
        {% do sqlgain.abandon(
            work, '`target` "' ~ dataset.target.name ~ '" is infinite or too large in some rows, so it has no mean. Leave those rows out with `where`.'
        ) %}
    {% endif %}
    {% do dataset.update(center=sqlgain.steady(overall.mean)) %}
    {% set found = sqlgain.target_caps(work, dataset, 'target') %}
    {% if not sqlgain.needs_caps(found.spread, found.low, found.high, found.beyond, found.capped_spread) %}
        {{ return(dict(dataset, spread=sqlgain.steady(found.spread) or 1.0)) }}
    {% endif %}
    {% do log(
        'sqlgain: "' ~ dataset.target.name ~ '" is far outside its usual range in some rows, which would decide every score of ' ~ model.name
        ~ '. Scores take it as within %.6g to %.6g; means take it as it is.' | format(found.low, found.high), info=true
    ) %}
    {# The extreme values have pulled the mean so far off that the others' squares would lose digits. #}
    {% do dataset.update(center=sqlgain.steady((found.low + found.high) / 2)) %}
    {% set spread = sqlgain.target_caps(work, dataset, 'centered_target').capped_spread %}
    {{ return(dict(dataset, spread=sqlgain.steady(spread) or 1.0, caps=[found.low, found.high])) }}
{% endmacro %}

{# The row of `outcome_caps`, from the target's histogram in a step called `name`. #}
{% macro target_caps(work, dataset, name) %}
    {% set attribute = sqlgain.as_attribute(dataset.target, 0, false, true) %}
    {% set histogram = sqlgain.keep(work, name, sqlgain.histogram(dict(dataset, segment=none), [attribute], sqlgain.stacking(1), '')) %}
    {{ return(sqlgain.fetch(work, sqlgain.outcome_caps(histogram, dataset.center))[0]) }}
{% endmacro %}
