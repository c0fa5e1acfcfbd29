{# The target on its own: its classes and its bins. #}

{# One row per class, and one with a NULL label for the rows that have no target. #}
{% macro class_totals(dataset) %}
    {% set totals = sqlgain.weighted_class_totals if dataset.weight or dataset.frequency else sqlgain.plain_class_totals %}
    select
        {{ sqlgain.as_text('class', sqlgain.class_type(dataset)) }} as label,
        {%- for name in ['row_count', 'weight', 'squares', 'heaviest'] %}
        {{ sqlgain.as_double(name) }} as {{ name }},
        {%- endfor %}
        bad_weights, bad_frequencies, fractions
    from ({{ totals(dataset) }}) as classes
{% endmacro %}

{% macro plain_class_totals(dataset) %}
    select
        class, count(*) as row_count, count(*) as weight, count(*) as squares, 1 as heaviest,
        0 as bad_weights, 0 as bad_frequencies, 0 as fractions
    from (select {{ sqlgain.class_of(dataset) }} as class from {{ dataset.relation }} as sqlgain_source) as all_rows
    group by class
{% endmacro %}

{# The checks are written so that NULL and NaN fail them. #}
{% macro weighted_class_totals(dataset) %}
    {% set floor = sqlgain.dialect().floor.format %}
    {% set counts = 'importance > ' ~ sqlgain.lightest_weight() ~ ' and importance < 1e100 and frequency < 1e18' %}
    select
        class,
        sum(case when {{ counts }} then frequency else 0 end) as row_count,
        sum(case when {{ counts }} then frequency * importance else 0 end) as weight,
        sum(case when {{ counts }} then frequency * importance * importance else 0 end) as squares,
        max(importance) as heaviest,
        count(case when importance >= 0 and importance < 1e100 then null else 1 end) as bad_weights,
        count(case when frequency >= 0 and frequency < 1e18 and frequency = {{ floor('frequency') }} then null else 1 end) as bad_frequencies,
        count(case when importance > {{ floor('importance') }} then 1 end) as fractions
    from (
        select
            {{ sqlgain.class_of(dataset) }} as class,
            {{ sqlgain.importance_of(dataset) }} as importance,
            {{ sqlgain.frequency_of(dataset) }} as frequency
        from {{ dataset.relation }} as sqlgain_source
    ) as all_rows
    group by class
{% endmacro %}

{# One row per bin of the target but the last, with its upper `edge`. Bins weigh about the same. #}
{% macro target_edges(dataset, bins) %}
    select bin, max(class) as edge, {{ sqlgain.as_text('max(class)', dataset.target.type) }} as label
    from (
        select
            class,
            floor((sum(weight) over (order by class rows unbounded preceding) - weight / 2)
                * {{ bins }} / sum(weight) over () + 1e-9) as bin,
            max(class) over () as highest
        from (
            select class, {{ sqlgain.as_double(sqlgain.sum_of(sqlgain.statistics(sqlgain.amounts(dataset)).weight)) }} as weight
            from ({{ sqlgain.training_rows(dataset, {}) }}) as training
            group by class
        ) as target_values
    ) as placed
    group by bin
    having max(class) < max(highest)
{% endmacro %}
