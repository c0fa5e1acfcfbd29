{# What a column's values say about it. #}

{# Whether a nominal column's values are nearly all distinct, with enough of them to tell. #}
{% macro names_rows(distinct_values, known_weight, total) -%}
    ({{ distinct_values }} >= 0.9 * {{ known_weight }}
        and ({{ distinct_values }} >= 20 or ({{ distinct_values }} >= 5 and 2 * {{ known_weight }} >= {{ total }})))
{%- endmacro %}

{# One row per (attribute, keys) of `sqlgain_numeric`. An integer column is a flag if it holds only
   0 and 1. It may number the rows if it has no gaps, or is so dense that a measurement would
   have repeated about ten times. An attribute that the user `declared` numeric is neither. #}
{% macro numeric_ranges(attributes, keys) %}
    {% set keys = (['attribute'] + keys) | join(', ') %}
    {% set integers = [] %}
    {% for attribute in attributes if sqlgain.family(attribute.type) == 'integer' and not attribute.declared %}
        {% do integers.append(attribute.index) %}
    {% endfor %}
    {% set is_integer = 'attribute in (' ~ integers | join(', ') ~ ')' if integers else '1 = 0' %}
    select
        {{ keys }}, distinct_values, binned, known_weight, has_missing, low as lowest,
        case when {{ is_integer }} and low >= 0 and high <= 1 then 1 else 0 end as is_flag,
        case
            when not {{ is_integer }} or known_weight < 5 or high - low + 1.5 < known_weight then 0
            when high - low + 0.5 < known_weight then 1
            when high - low < 4 * known_weight and known_weight * known_weight > 20 * (high - low) then 1
            else 0
        end as is_dense
    from (
        select
            {{ keys }},
            count(distinct nullif(code, 0)) as distinct_values,
            max(case when code = 0 then 1 else 0 end) as has_missing,
            sum(case when code > 0 then weight else 0 end) as known_weight,
            min(low) as low, max(high) as high, max(binned) as binned
        from sqlgain_numeric
        group by {{ keys }}
    ) as ranges
{% endmacro %}

{# `sqlgain_ranges` with `is_identifier`: dense, and no value repeats. Bins hide repeats, so the
   values of `recounted` attributes are counted again, if they turn out to be dense. #}
{% macro numeric_facts(dataset, recounted, keys) %}
    {% set key_list = (['attribute'] + keys) | join(', ') %}
    {% set only_dense %}
        join (select distinct attribute as dense from sqlgain_ranges where is_dense = 1) as dense on dense = attribute
    {% endset %}
    select
        {{ key_list }}, distinct_values, binned, has_missing, lowest, is_flag,
        case when is_dense = 1 and {{ 'exact_values' if recounted else 'distinct_values' }} > known_weight - 0.5
            then 1 else 0
        end as is_identifier
    from sqlgain_ranges
    {% if recounted %}
    left join (
        {% for type, group in recounted | groupby('type') %}
        select {{ key_list }}, count(dense_value) as exact_values
        {#- A key that needs both sides of the join, so that no optimizer counts before joining. #}
        from ({{ sqlgain.counted(
            dataset, group, keys, {'dense_value': 'case when dense >= 0 then value end'}, {}, only_dense
        ) }}) as counted
        group by {{ key_list }}
        {{ 'union all' if not loop.last else '' }}
        {% endfor %}
    ) as recount using ({{ key_list }})
    {% endif %}
{% endmacro %}

{# The steps from the source to `sqlgain_numeric` and its `sqlgain_facts`. #}
{% macro numeric_profile_steps(dataset, attributes, keys, bins) %}
    {% set segments = keys | reject('eq', 'class') | list %}
    {% set recounted = [] %}
    {% for attribute in attributes if bins and sqlgain.family(attribute.type) == 'integer' %}
        {% do recounted.append(attribute) %}
    {% endfor %}
    {{ return(sqlgain.numeric_steps(dataset, attributes, keys, bins) + [
        ['sqlgain_ranges', sqlgain.numeric_ranges(attributes, segments)],
        ['sqlgain_facts', sqlgain.numeric_facts(dataset, recounted, segments)],
    ]) }}
{% endmacro %}

{# Whether a column that explains this share of the target's entropy all but determines it. #}
{% macro gives_target_away(explained, total) -%}
    ({{ explained }} >= 0.9 and {{ total }} >= 20)
{%- endmacro %}
