{# The counts behind a report's charts of the target by value. #}

{# The rows that have a target. #}
{% macro rows_with_target(dataset) -%}
    {{ sqlgain.filtered(dataset.relation, sqlgain.value_of(dataset.target) ~ ' is not null') }}
{%- endmacro %}

{# One row per (attribute, place, class) of nominal attributes, with the number of `merged` values.
   Missing is at place 0, then come the `most` heaviest values, and the rest share the last place. #}
{% macro value_rates(dataset, attributes, most) %}
    {% set dialect = sqlgain.dialect() %}
    select attribute, place, min(label) as label, class, sum(weight) as weight, max(last_order) - place + 1 as merged
    from (
        select
            attribute, label, class, weight,
            case when label is null then 0 else {{ dialect.least }}(weight_order, {{ most + 1 }}) end as place,
            case when label is null then 0
                when weight_order <= {{ most }} then weight_order
                else max(case when label is not null then weight_order end) over (partition by attribute)
            end as last_order
        from (
            select
                *,
                dense_rank() over (
                    partition by attribute
                    order by value_weight desc, {{ dialect.sorted_text.format('label') }}
                ) as weight_order
            from (
                select
                    *,
                    case when label is null then -1
                        else floor(sum(weight) over (partition by attribute, label) * 1e4 + 0.37)
                    end as value_weight
                from ({{ sqlgain.nominal_counts(dataset, attributes, ['class']) }}) as counts
            ) as weighed
        ) as ordered
    ) as placed
    group by attribute, place, class
{% endmacro %}

{# One row per (attribute, interval, class) of numeric attributes that have just been ranked. #}
{% macro interval_rates(attributes) %}
    select attribute, {{ sqlgain.cast_to('label', 'bigint') }} as top, class, weight
    from ({{ sqlgain.interval_counts(['attribute']) }}) as counts
    where attribute in ({{ attributes | map(attribute='index') | join(', ') }})
{% endmacro %}
