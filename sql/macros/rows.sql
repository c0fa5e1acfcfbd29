{# A dataset's training rows, and what each adds to a count.

   A dataset is a record with
   - `relation`, and the columns `target`, `weight`, `frequency` and `segment` (all but the target
     may be none);
   - `weight_factor`, by which weights too small to square are multiplied;
   - `target_edges`: SQL for the upper edges of a binned target, or none;
   - `center`: a typical value of a target that is a measurement, or none. Such a target has one class, 0,
     its standard deviation in `spread`, and in `caps` the bounds for its extreme values, or none;
   - `classes`, as text, and the number of `rows`, or none where they are not known yet;
   - `weight_scale`: SQL for the number that turns weights into evidence (see evidence.sql);
   - `segment_scales`: the relation of each segment's own such number, or none if they are all that one.
   An attribute is a column with an `index` and a `kind`.

   Wherever the source is read, CTE names start with `sqlgain_`, so that they hide no table. #}

{% macro filtered(relation, where) -%}
    (select * from {{ relation }} as sqlgain_source where ({{ where }}
    ))
{%- endmacro %}

{# A row's class: its target, or the number of its target's bin. #}
{% macro class_of(dataset) -%}
    {%- set target = sqlgain.value_of(dataset.target) -%}
    {%- if dataset.center is not none -%}
        case when {{ target }} is not null then 0 end
    {%- elif dataset.target_edges is none -%}
        {{ target }}
    {%- else -%}
        case
            when {{ target }} is null then null
            {%- for edge in dataset.target_edges %}
            when {{ target }} <= {{ edge }} then {{ loop.index0 }}
            {%- endfor %}
            else {{ dataset.target_edges | length }}
        end
    {%- endif -%}
{%- endmacro %}

{% macro class_type(dataset) %}
    {{ return(dataset.target.type if dataset.target_edges is none and dataset.center is none else 'integer') }}
{% endmacro %}

{# The classes as SQL, in their order. #}
{% macro class_literals(dataset) %}
    {{ return(sqlgain.literals(dataset.classes, sqlgain.class_type(dataset))) }}
{% endmacro %}

{# How many cases a row stands for. #}
{% macro frequency_of(dataset) -%}
    {{ sqlgain.as_double(sqlgain.value_of(dataset.frequency) if dataset.frequency else 1) }}
{%- endmacro %}

{# How much each of a row's cases matters. #}
{% macro importance_of(dataset) -%}
    {{ sqlgain.as_double(sqlgain.value_of(dataset.weight) if dataset.weight else 1) }}
    {%- if dataset.weight_factor != 1 %} * {{ sqlgain.number(dataset.weight_factor) }}{% endif %}
{%- endmacro %}

{% macro weight_of(dataset) -%}
    {{ sqlgain.importance_of(dataset) }}{% if dataset.frequency %} * {{ sqlgain.frequency_of(dataset) }}{% endif %}
{%- endmacro %}

{# A lighter row counts as having no weight, so that products of weights cannot underflow. #}
{% macro lightest_weight() %}
    {{ return('1e-100') }}
{% endmacro %}

{% macro is_training_row(dataset) -%}
    {{ sqlgain.value_of(dataset.target) }} is not null
    {%- if dataset.weight or dataset.frequency %} and {{ sqlgain.weight_of(dataset) }} > {{ sqlgain.lightest_weight() }}{% endif %}
{%- endmacro %}

{# The numbers that a training row carries beside its class, by name. Plain rows carry none. #}
{% macro amounts(dataset) %}
    {% set amounts = {} %}
    {% if dataset.weight or dataset.frequency %}
        {% do amounts.update(weight=sqlgain.weight_of(dataset)) %}
    {% endif %}
    {% if dataset.frequency %}
        {% do amounts.update(frequency=sqlgain.frequency_of(dataset)) %}
    {% endif %}
    {% if dataset.center is not none %}
        {% do amounts.update(sqlgain.outcomes_of(dataset)) %}
    {% endif %}
    {{ return(amounts) }}
{% endmacro %}

{# A measured target less its center, which keeps sums of squares accurate; and the same within its caps. #}
{% macro outcomes_of(dataset) %}
    {% set value, center = sqlgain.as_double(sqlgain.value_of(dataset.target)), ' - (' ~ sqlgain.number(dataset.center) ~ ')' %}
    {% set outcomes = {'outcome': value ~ center} %}
    {% if dataset.caps %}
        {% set dialect = sqlgain.dialect() %}
        {% do outcomes.update(capped_outcome=dialect.greatest ~ '(' ~ sqlgain.number(dataset.caps[0]) ~ ', '
            ~ dialect.least ~ '(' ~ sqlgain.number(dataset.caps[1]) ~ ', ' ~ value ~ '))' ~ center
        ) %}
    {% endif %}
    {{ return(outcomes) }}
{% endmacro %}

{# The target's statistics, for rows that carry these `amounts`: each name, with what a row adds to
   it. Statistics add up and subtract. `squares` sums the squared weights of the pieces of
   evidence, which are rows or units, if a column has each row's `unit_weight`; evidence.sql turns it
   into a sample size. A measured target has the `total` of its outcomes and their `total_squares`,
   and both again if it is capped. #}
{% macro statistics(amounts, unit_weight=none) %}
    {% set weight = 'weight' if 'weight' in amounts else '1' %}
    {% set statistics = {'row_count': 'frequency' if 'frequency' in amounts else '1', 'weight': weight} %}
    {% if unit_weight %}
        {% do statistics.update(squares=weight ~ ' * ' ~ unit_weight) %}
    {% endif %}
    {% for prefix in ['', 'capped_'] if prefix ~ 'outcome' in amounts %}
        {% set weighted = ('weight * ' if 'weight' in amounts else '') ~ prefix ~ 'outcome' %}
        {% do statistics.update({prefix ~ 'total': weighted, prefix ~ 'total_squares': weighted ~ ' * ' ~ prefix ~ 'outcome'}) %}
    {% endfor %}
    {{ return(statistics) }}
{% endmacro %}

{% macro statistic_names(dataset) %}
    {{ return(sqlgain.statistics(sqlgain.amounts(dataset)) | list) }}
{% endmacro %}

{# The aggregate that adds up what each row `adds`. #}
{% macro sum_of(adds) -%}
    {{ 'count(*)' if adds == '1' else 'sum(' ~ adds ~ ')' }}
{%- endmacro %}

{# The select list that adds up the statistics called `names`. #}
{% macro summed(names) -%}
    {% for name in names %}sum({{ name }}) as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{# One row per source row that has a target and some weight. `columns` maps names to SQL. #}
{% macro training_rows(dataset, columns) %}
    select
        {%- for name, expression in dict(columns, **sqlgain.amounts(dataset)).items() %}
        {{ expression }} as {{ name }},
        {%- endfor %}
        {%- if dataset.segment %}
        {{ sqlgain.value_of(dataset.segment) }} as segment,
        {%- endif %}
        {{ sqlgain.class_of(dataset) }} as class
    from {{ dataset.relation }} as sqlgain_source
    where {{ sqlgain.is_training_row(dataset) }}
{% endmacro %}

{# The training rows, with attribute n in column `an`, and any `others` (names and their SQL). #}
{% macro attribute_rows(dataset, attributes, others={}) %}
    {% set columns = dict(others) %}
    {% for attribute in attributes %}
        {% do columns.update({'a' ~ attribute.index: sqlgain.value_of(attribute)}) %}
    {% endfor %}
    {{ return(sqlgain.training_rows(dataset, columns)) }}
{% endmacro %}
