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
        'type': 'timestamp' if column.stored_type in ['text', 'enum'] else column.stored_type,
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
   more than chance would make them in about one run in 300; or they owe that to a single bad day or week. #}
{% macro useless_parts(dataset, attributes, counts) %}
    {% set measure, days, indexes, parts = sqlgain.measure_of(dataset), {'hour': 1, 'weekday': 7, 'month': 365.2425}, {}, [] %}
    {% set values = {'hour': 24, 'weekday': 7, 'month': 12} %}
    {% for attribute in attributes %}
        {% do indexes.update({attribute.name: attribute.index}) %}
    {% endfor %}
    {% for attribute in attributes if attribute.part %}
        {% do parts.append([attribute.index, indexes[attribute.origin], 86400 * days[attribute.part], 86400 * days[attribute.part] / values[attribute.part]]) %}
    {% endfor %}
    with parts as ({{ sqlgain.constants({'attribute': 'integer', 'origin': 'integer', 'cycle_length': 'double', 'period_length': 'double'}, parts) }}),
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
    periods as (
        select
            parts.attribute, class,
            {{ sqlgain.cast_to('floor(low / cycle_length)', 'bigint') }} as cycle_number,
            {{ sqlgain.cast_to('floor(low / period_length)', 'bigint') }} as period_number,
            {{ sqlgain.scored_statistics(measure) | join(', ') }}
        from (select attribute as origin, low, class, {{ sqlgain.evidence_columns(dataset) }} from {{ counts }} as counts where abs(low) < 1e15) as times
        join parts using (origin)
    ),
    part_squares as ({{ sqlgain.mean_squares(dataset, 'branches', [], 'branch') }}),
    period_squares as ({{ sqlgain.mean_squares(dataset, 'periods', ['cycle_number'], 'period_number') }}),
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
    left join (select attribute, mean_square as by_part from part_squares) as part_squares using (attribute)
    left join (select attribute, mean_square as by_period from period_squares) as period_squares using (attribute)
    where not coalesce(span >= 1.8 * cycle_length and {{ sqlgain.z_score('statistic', 'freedom') }} > 2.75, false)
        {#- An effect that comes back in n cycles has about n times the mean square of single periods. #}
        or by_part < 1.6 * by_period
{% endmacro %}

{# One row per attribute of `counts`: the `mean_square` between the values of `inner` within the groups `outer`,
   as in an analysis of variance. It is NULL if no group has two values. #}
{% macro mean_squares(dataset, counts, outer, inner) %}
    select attribute, (coarse.impurity - fine.impurity) / nullif(fine.group_count - coarse.group_count, 0) as mean_square
    from ({{ sqlgain.impurity_within(dataset, counts, outer) }}) as coarse
    join ({{ sqlgain.impurity_within(dataset, counts, outer + [inner]) }}) as fine using (attribute)
{% endmacro %}
