{# The `scans` of counts.sql as GROUPING SETS, for PostgreSQL. There a scan costs as much as two
   groupings, so attributes share one. It runs the scans of a UNION ALL at the same time, so they
   are kept small enough to share out; but only if none is parallel in itself, which an empty
   grouping set rules out. The fence hides the columns' statistics from the planner, which would
   take a bucket to have as many values as its number, and sort. #}

{% macro sum_list(sums) -%}
    {% for name, aggregate in sums.items() %}{{ aggregate }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{# One row per (attribute, `keys`, value). The attributes of a bundle are grouped together, which
   takes little longer than one of them, and are then summed apart. #}
{% macro value_sets(dataset, attributes, plan, keys, sums) %}
    {% set scans = [] %}
    {% set in_order = [] %}
    {% for index in plan.bundles %}
        {% do in_order.extend(attributes | selectattr('index', 'eq', index)) %}
    {% endfor %}
    {% for batch in (in_order + attributes | rejectattr('index', 'in', plan.bundles) | list) | batch(6) %}
        {% set indexes = batch | map(attribute='index') | list %}
        {% set bundles = {} %}
        {% for index in indexes %}
            {% do bundles.setdefault(plan.bundles.get(index, index), []).append('a' ~ index) %}
        {% endfor %}
        {% set scan %}
            select {{ (['attribute'] + keys) | join(', ') }}, value, {{ sqlgain.summed(sums) }}
            from (
                select
                    *,
                    unnest(array[{{ indexes | join(', ') }}]) as attribute,
                    unnest(array[a{{ indexes | join(', a') }}]) as value,
                    unnest(left_out) as is_left_out
                from (
                    select
                        {% for key in keys %}{{ key }}, {% endfor %}a{{ indexes | join(', a') }},
                        array[grouping(a{{ indexes | join('), grouping(a') }})] as left_out,
                        {{ sqlgain.sum_list(sums) }}
                    from ({{ sqlgain.attribute_rows(dataset, batch) }}) as training
                    group by {% for key in keys %}{{ key }}, {% endfor %}grouping sets (({{ bundles.values() | map('join', ', ') | join('), (') }}), ())
                ) as bundled
            ) as apart
            where is_left_out = 0
            group by {{ (['attribute'] + keys) | join(', ') }}, value
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {{ return(sqlgain.union_all(scans)) }}
{% endmacro %}

{# One row per (attribute, `keys`, bucket). Every set computes every attribute's range, so a scan takes
   only two. #}
{% macro bucket_sets(dataset, attributes, plan, keys, sums) %}
    {% set scans = [] %}
    {% for batch in attributes | batch(2) %}
        {% set indexes = batch | map(attribute='index') | list %}
        {% set scan %}
            select
                {%- for name, column in {'attribute': '{0}', 'bucket': 'bucket{0}', 'lowest': 'min(a{0})', 'highest': 'max(a{0})'}.items() %}
                case {% for index in indexes %}when grouping(bucket{{ index }}) = 0 then {{ column.format(index) }} {% endfor %}end as {{ name }},
                {%- endfor %}
                {% for key in keys %}{{ key }}, {% endfor %}{{ sqlgain.sum_list(sums) }}
            from (
                select
                    *
                    {%- for attribute in batch %},
                    {{ sqlgain.bucket_of(sqlgain.magnitude('a' ~ attribute.index, attribute.type)) }} as bucket{{ attribute.index }}
                    {%- endfor %}
                from ({{ sqlgain.attribute_rows(dataset, batch) }}) as training
                {{ sqlgain.dialect().fence }}
            ) as keyed
            group by {% for key in keys %}{{ key }}, {% endfor %}grouping sets (bucket{{ indexes | join(', bucket') }})
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {{ return(sqlgain.union_all(scans)) }}
{% endmacro %}
