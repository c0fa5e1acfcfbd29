{# What a column's values say about it. #}

{# The number of rows behind a weight of the counts. #}
{% macro rows_behind(dataset, weight) -%}
    {{ weight }}{% if dataset.weight %} * {{ dataset.row_share }}{% endif %}
{%- endmacro %}

{# Whether a nominal column's values are nearly all distinct, with enough of them to tell. #}
{% macro names_rows(dataset, distinct_values, known_weight, total) -%}
    ({{ distinct_values }} >= 0.9 * {{ sqlgain.rows_behind(dataset, known_weight) }}
        and ({{ distinct_values }} >= 20 or ({{ distinct_values }} >= 5 and 2 * {{ known_weight }} >= {{ total }})))
{%- endmacro %}

{# Whether a column is called as keys are: `id`, `order_id`, `OrderID`, `order key`. #}
{% macro is_named_as_key(name) %}
    {% set last_word = name.replace('_', ' ').replace('-', ' ').lower().split(' ')[-1] %}
    {{ return(last_word in ['id', 'key'] or (name.endswith(('Id', 'ID')) and name[-3:-2].islower())) }}
{% endmacro %}

{# One row per (attribute, keys) of `sqlgain_numeric`. An integer column is a flag if it holds only
   0 and 1. It may number the rows if it has no gaps, is so dense that a measurement would have
   repeated about ten times, or is named as a key, whose gaps a filter may have widened.
   An attribute that the user `declared` numeric is neither. #}
{% macro numeric_ranges(dataset, attributes, keys) %}
    {% set keys = (['attribute'] + keys) | join(', ') %}
    {% set integers, named = [], [] %}
    {% for attribute in attributes if sqlgain.family(attribute.type) == 'integer' and not attribute.declared %}
        {% do integers.append(attribute.index) %}
        {% do named.append(attribute.index) if sqlgain.is_named_as_key(attribute.name) else none %}
    {% endfor %}
    {% set is_integer = 'attribute in (' ~ integers | join(', ') ~ ')' if integers else '1 = 0' %}
    select
        {{ keys }}, distinct_values, binned, known_rows, has_missing, low as lowest,
        case when {{ is_integer }} and low >= 0 and high <= 1 then 1 else 0 end as is_flag,
        case
            when not {{ is_integer }} or known_rows < 4.5 then 0
            {%- if named %}
            when attribute in ({{ named | join(', ') }}) then 1
            {%- endif %}
            when high - low + 1 < 0.98 * known_rows then 0
            when high - low + 0.5 < known_rows then 1
            when high - low < 4 * known_rows and known_rows * known_rows > 20 * (high - low) then 1
            else 0
        end as is_dense
    from (
        select
            {{ keys }},
            count(distinct nullif(code, 0)) as distinct_values,
            max(case when code = 0 then 1 else 0 end) as has_missing,
            {{ sqlgain.rows_behind(dataset, 'sum(case when code > 0 then weight else 0 end)') }} as known_rows,
            min(low) as low, max(high) as high, max(binned) as binned
        from sqlgain_numeric
        group by {{ keys }}
    ) as ranges
{% endmacro %}

{# `sqlgain_ranges` with `is_identifier`: dense, and hardly a value repeats. Bins hide repeats, so the
   values of `recounted` attributes are counted again, if they turn out to be dense. #}
{% macro numeric_facts(dataset, recounted, keys) %}
    {% set key_list = (['attribute'] + keys) | join(', ') %}
    {% set only_dense %}
        join (select distinct attribute as dense from sqlgain_ranges where is_dense = 1) as dense on dense = attribute
    {% endset %}
    select
        {{ key_list }}, distinct_values, binned, has_missing, lowest, is_flag,
        case when is_dense = 1 and {{ 'exact_values' if recounted else 'distinct_values' }} > 0.98 * known_rows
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
        ['sqlgain_ranges', sqlgain.numeric_ranges(dataset, attributes, segments)],
        ['sqlgain_facts', sqlgain.numeric_facts(dataset, recounted, segments)],
    ]) }}
{% endmacro %}

{# Whether a column all but determines the target: it gains 90% of what chance leaves to be gained.
   Where chance alone gains half, there are too few rows for each value to tell. #}
{% macro gives_target_away(gain, chance, entropy, total) -%}
    ({{ gain }} - {{ chance }} >= 0.9 * ({{ entropy }} - {{ chance }}) and 2 * {{ chance }} < {{ entropy }} - 1e-12 and {{ total }} >= 20)
{%- endmacro %}
