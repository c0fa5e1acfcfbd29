{# The hour, weekday and month of a date or timestamp, as attributes of their own. #}

{# The parts to try for `attributes`, numbered from `first_index`. A name in `taken` is not used. #}
{% macro date_parts(attributes, taken, first_index) %}
    {% set parts = [] %}
    {% for attribute in attributes if sqlgain.comparable(attribute.type) == 'moment' and not attribute.declared %}
        {% for part in ['hour', 'weekday', 'month'][1 if attribute.type == 'date' else 0:] %}
            {% set name = part ~ '(' ~ attribute.name ~ ')' %}
            {% if name not in taken %}
                {% do parts.append({
                    'name': name, 'stored_type': attribute.stored_type, 'type': 'integer', 'part': part, 'origin': attribute.name,
                    'index': first_index + parts | length, 'kind': 'numeric' if part == 'hour' else 'nominal', 'declared': false,
                }) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}

{# The column that a part is read from. #}
{% macro origin_of(column) %}
    {{ return({
        'name': column.origin, 'stored_type': column.stored_type,
        'type': 'timestamp' if column.stored_type == 'text' else column.stored_type,
    }) }}
{% endmacro %}

{# A part's value. Monday is 1. An instant is read in UTC, so that no session's time zone matters. #}
{% macro date_part(column) %}
    {% set dialect, origin = sqlgain.dialect(), sqlgain.origin_of(column) %}
    {% set moment = dialect.if_finite.format(sqlgain.typed(origin)) %}
    {% if origin.type == 'timestamptz' %}
        {% set moment = dialect.in_utc.format(moment) %}
    {% elif origin.type == 'date' and column.part == 'hour' %}
        {% set moment = sqlgain.cast_to(moment, 'timestamp') %}
    {% endif %}
    {{ return(sqlgain.cast_to(dialect.date_parts[column.part].format(moment), 'integer')) }}
{% endmacro %}

{# One row for each part among `attributes` that is of no use, by the counts table. Either the table
   spans less than about two of its cycles, so that it names particular times; or its values differ no
   more than chance would make them in about one run in 300. #}
{% macro useless_parts(dataset, attributes, counts) %}
    {% set measure, days, indexes, parts = sqlgain.measure_of(dataset), {'hour': 1, 'weekday': 7, 'month': 365}, {}, [] %}
    {% for attribute in attributes %}
        {% do indexes.update({attribute.name: attribute.index}) %}
    {% endfor %}
    {% for attribute in attributes if attribute.part %}
        {% do parts.append([attribute.index, indexes[attribute.origin], 1.8 * 86400 * days[attribute.part]]) %}
    {% endfor %}
    with parts as ({{ sqlgain.constants({'attribute': 'integer', 'origin': 'integer', 'least_span': 'double'}, parts) }}),
    spans as (
        select attribute as origin, max(high) - min(low) as span
        from {{ counts }} as counts
        where attribute in (select origin from parts) and abs(low) < 1e300 and abs(high) < 1e300
        group by attribute
    ),
    branches as (
        select attribute, code as branch, class, {{ sqlgain.summed(sqlgain.scored_statistics(measure)) }}
        from (select attribute, code, class, {{ sqlgain.evidence_columns(dataset) }} from {{ counts }} as counts) as evidence
        where code > 0 and attribute in (select attribute from parts)
        group by attribute, code, class
    ),
    sizes as ({{ sqlgain.branch_sizes('branches', ['attribute'], measure) }}),
    classes as ({{ sqlgain.class_counts('branches', ['attribute'], measure) }}),
    tests as (
        select
            attribute, 2 * total * gain / dispersion as statistic,
            {{ sqlgain.degrees_of_freedom('expected_gain', 'total / dispersion') }} as freedom
        from ({{ sqlgain.split_scores('sizes', 'classes', ['attribute'], [], measure) }}) as scores
    )
    select attribute
    from parts
    left join spans using (origin)
    left join tests using (attribute)
    where not coalesce(span >= least_span and {{ sqlgain.z_score('statistic', 'freedom') }} > 2.75, false)
{% endmacro %}
