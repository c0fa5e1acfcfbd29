{# Small looks at a source, or at its profile, that decide what to do next. #}

{% macro attributes_in(relation) -%}
    select distinct attribute from {{ relation }} as listed
{%- endmacro %}

{# One row: how many rows there are, and how many different ones in the `columns`. #}
{% macro distinct_rows(dataset, columns) %}
    select sum(copies), count(*)
    from (
        select count(*) as copies
        from ({{ sqlgain.attribute_rows(dataset, columns) }}) as training
        group by class{% for column in columns %}, a{{ column.index }}{% endfor %}
    ) as combinations
{% endmacro %}

{# One row if the counts tables `one` and `other` have different numbers of rows anywhere. #}
{% macro first_difference(one, other, statistic) %}
    select 1
    from {{ one }} as one
    full join {{ other }} as other using (attribute, code, class)
    where one.{{ statistic }} is distinct from other.{{ statistic }}
    limit 1
{% endmacro %}

{% macro of_attributes(relation, indexes) -%}
    {{ sqlgain.filtered(relation, 'attribute in (' ~ indexes | join(', ') ~ ')') }}
{%- endmacro %}

{% macro of_nodes(counts, numbers) -%}
    {{ sqlgain.filtered(counts, 'node between ' ~ numbers | min ~ ' and ' ~ numbers | max) }}
{%- endmacro %}

{# The relation `old`, with the rows of `new` in place of its own for the attributes numbered `indexes`. #}
{% macro with_attributes_replaced(old, new, indexes) -%}
    (select * from {{ old }} where attribute not in ({{ indexes | join(', ') }}) union all by name select * from {{ new }})
{%- endmacro %}

{# One row per attribute of `facts` that is a possible leak. #}
{% macro leaks(dataset, scores, chosen, facts) -%}
    select attribute from ({{ sqlgain.judged_scores(dataset, scores, chosen, facts) }}) as judged where is_leak
{%- endmacro %}

{# One row per attribute, with its number of values in the first so many `rows`. #}
{% macro first_distinct_counts(dataset, attributes, rows) %}
    {% set parts = [] %}
    {% for _, group in attributes | groupby('type') %}
        {% do parts.append(
            'select attribute, count(distinct value) from ('
            ~ sqlgain.stack(sqlgain.attribute_rows(dataset, group) ~ ' limit ' ~ rows, group, ['class'])
            ~ ') as first_rows group by attribute'
        ) %}
    {% endfor %}
    {{ return(sqlgain.union_all(parts)) }}
{% endmacro %}
