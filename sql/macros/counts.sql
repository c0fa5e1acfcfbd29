{# From rows to counts: the only shared macros that read the source.

   A dataset is a record with `relation`, the columns `target`, `weight` and `segment` (the last
   two may be none), `target_edges` (SQL for the upper edges of a binned target, or none),
   the `weight_scale` and `row_share` of `weight_summary` and, if they are known, the `classes` as
   text. An attribute is a column with an `index` and a `kind`.

   Wherever the source is read, CTE names start with `sqlgain_`, so that they hide no table. #}

{% macro filtered(relation, where) -%}
    (select * from {{ relation }} as source where ({{ where }}
    ))
{%- endmacro %}

{# A row's class: its target, or the number of its target's bin. #}
{% macro class_of(dataset) -%}
    {%- set target = sqlgain.value_of(dataset.target) -%}
    {%- if dataset.target_edges is none -%}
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
    {{ return(dataset.target.type if dataset.target_edges is none else 'integer') }}
{% endmacro %}

{% macro weight_of(dataset) -%}
    {{ sqlgain.as_double(sqlgain.value_of(dataset.weight) if dataset.weight else 1) }}
{%- endmacro %}

{# The aggregate that weighs a group of training rows. #}
{% macro total_weight(dataset) -%}
    {{ 'sum(weight)' if dataset.weight else sqlgain.as_double('count(*)') }}
{%- endmacro %}

{# One row per source row that has a target and some weight. `columns` maps names to SQL. #}
{% macro training_rows(dataset, columns) %}
    select
        {%- for name, expression in columns.items() %}
        {{ expression }} as {{ name }},
        {%- endfor %}
        {%- if dataset.segment %}
        {{ sqlgain.value_of(dataset.segment) }} as segment,
        {%- endif %}
        {%- if dataset.weight %}
        {{ sqlgain.weight_of(dataset) }} as weight,
        {%- endif %}
        {{ sqlgain.class_of(dataset) }} as class
    from {{ dataset.relation }} as source
    where {{ sqlgain.value_of(dataset.target) }} is not null
    {%- if dataset.weight %} and {{ sqlgain.weight_of(dataset) }} > 0{% endif %}
{% endmacro %}

{# The training rows, with attribute n in column `an`, and the `carried` columns as they are. #}
{% macro attribute_rows(dataset, attributes, carried=[]) %}
    {% set columns = {} %}
    {% for name in carried %}
        {% do columns.update({name: name}) %}
    {% endfor %}
    {% for attribute in attributes %}
        {% do columns.update({'a' ~ attribute.index: sqlgain.value_of(attribute)}) %}
    {% endfor %}
    {{ return(sqlgain.training_rows(dataset, columns)) }}
{% endmacro %}

{# One row per class, and one with a NULL label for the rows that have no target. #}
{% macro class_totals(dataset) %}
    select
        {{ sqlgain.as_text('class', sqlgain.class_type(dataset)) }} as label,
        row_count, weight, bad_weights, squares, fractions
    from (
        select
            class,
            {%- if dataset.weight %}
            count(case when weight > 0 then 1 end) as row_count,
            count(case when weight >= 0 and weight < 1e100 then null else 1 end) as bad_weights,
            sum(case when weight < 1e100 then weight * weight end) as squares,
            count(case when weight > {{ sqlgain.dialect().floor.format('weight') }} then 1 end) as fractions,
            {%- else %}
            count(*) as row_count,
            0 as bad_weights, 0 as squares, 0 as fractions,
            {%- endif %}
            {{ sqlgain.total_weight(dataset) }} as weight
        from (
            select {{ sqlgain.class_of(dataset) }} as class, {{ sqlgain.weight_of(dataset) }} as weight
            from {{ dataset.relation }} as source
        ) as all_rows
        group by class
    ) as classes
{% endmacro %}

{# One row: the target's entropy. #}
{% macro target_entropy(dataset, base) %}
    {% set classes -%}
        (select weight from ({{ sqlgain.class_totals(dataset) }}) as totals where label is not null)
    {%- endset %}
    {{ sqlgain.entropies(classes, [], base) }}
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
            select class, {{ sqlgain.total_weight(dataset) }} as weight
            from ({{ sqlgain.training_rows(dataset, {}) }}) as training
            group by class
        ) as target_values
    ) as placed
    group by bin
    having max(class) < max(highest)
{% endmacro %}

{# One row per training row and attribute. The attributes share a type, which `value` keeps. #}
{% macro stacked(dataset, attributes) %}
    {%- if attributes | length == 1 %}
    {{ sqlgain.training_rows(dataset, {'attribute': attributes[0].index, 'value': sqlgain.value_of(attributes[0])}) }}
    {%- else %}
    select
        *,
        case attribute
            {%- for attribute in attributes %}
            when {{ attribute.index }} then a{{ attribute.index }}
            {%- endfor %}
        end as value
    from ({{ sqlgain.attribute_rows(dataset, attributes) }}) as training
    cross join ({{ sqlgain.integers('attribute', attributes | map(attribute='index')) }}) as attributes
    {%- endif %}
{% endmacro %}

{% macro has_few_classes(dataset) %}
    {{ return(0 < (dataset.classes or []) | length <= sqlgain.few_classes()) }}
{% endmacro %}

{# The classes of counts as SQL, or none where they are not known. #}
{% macro class_texts(dataset) %}
    {% set type = sqlgain.class_type(dataset) %}
    {% set texts = [] %}
    {% for literal in sqlgain.literals(dataset.classes or [], type) %}
        {% do texts.append(sqlgain.as_text(sqlgain.cast_to(literal, type), type)) %}
    {% endfor %}
    {{ return(texts or none) }}
{% endmacro %}

{# One row per (attribute, keys, groups), with its `weight` and any `aggregates`, for attributes of
   one type. `keys` may hold 'segment' and 'class', which come back as text. `groups` maps names to
   expressions of `value`, and of whatever `joins` brings.

   A GROUP BY on one column is the fastest by far, so a few known classes are counted side by side
   and then turned into rows. #}
{% macro counted(dataset, attributes, keys, groups, aggregates={}, joins='') %}
    {% set classes = sqlgain.literals(dataset.classes or [], sqlgain.class_type(dataset)) %}
    {% set side_by_side = 'class' in keys and sqlgain.has_few_classes(dataset) %}
    {% set grouped = (keys | reject('eq', 'class') | list if side_by_side else keys) + groups | list %}
    {% set scans = [] %}
    {% for batch in attributes | batch(sqlgain.dialect().columns_per_scan) %}
        {% set alone = batch | length == 1 %}
        {% set scan %}
            select
                {{ batch[0].index if alone else 'attribute' }} as attribute, {{ grouped | join(', ') }},
                {%- for name, aggregate in aggregates.items() %} {{ aggregate }} as {{ name }},{% endfor %}
                {%- for class in classes[1:] if side_by_side %}
                sum(case when class = {{ class }} then {{ 'weight' if dataset.weight else 1 }} else 0 end) as weight_{{ loop.index }},
                {%- endfor %}
                {%- if side_by_side and dataset.weight %}
                sum(case when class = {{ classes[0] }} then weight else 0 end) as weight
                {%- else %}
                {{ sqlgain.total_weight(dataset) }} as weight
                {%- endif %}
            from {% if joins or groups | list != ['value'] %}(
                select
                    *{% for name, expression in groups.items() if name != expression %}, {{ expression }} as {{ name }}{% endfor %}
                from ({{ sqlgain.stacked(dataset, batch) }}) as stacked
                {{ joins }}
            ){% else %}({{ sqlgain.stacked(dataset, batch) }}){% endif %} as keyed
            group by {{ '' if alone else 'attribute, ' }}{{ grouped | join(', ') }}
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {% set weight -%}
        {%- if side_by_side -%}
            case class_number
                {%- for _ in classes[1:] %} when {{ loop.index }} then {{ sqlgain.as_double('weight_' ~ loop.index) }}{% endfor %}
                {#- Only whole numbers subtract exactly. #}
                when 0 then weight{% for _ in classes[1:] if not dataset.weight %} - weight_{{ loop.index }}{% endfor %}
            end
        {%- else -%}
            weight
        {%- endif -%}
        {%- if dataset.weight %} * {{ dataset.weight_scale }}{% endif -%}
    {%- endset %}
    select
        attribute,
        {%- if 'segment' in keys %}
        {#- Marked, so that the segment of missing values can be joined on. #}
        coalesce('=' || {{ sqlgain.as_text('segment', dataset.segment.type) }}, '') as segment,
        {%- endif %}
        {%- if side_by_side %}
        case class_number
            {%- for text in sqlgain.class_texts(dataset) %} when {{ loop.index0 }} then {{ text }}{% endfor %}
        end as class,
        {%- elif 'class' in keys %}
        {{ sqlgain.as_text('class', sqlgain.class_type(dataset)) }} as class,
        {%- endif %}
        {%- for name in groups | list + aggregates | list %} {{ name }},{% endfor %}
        {{ weight }} as weight
    from ({{ sqlgain.union_all(scans) }}) as scans
    {%- if side_by_side %}
    cross join ({{ sqlgain.integers('class_number', range(classes | length)) }}) as classes
    where {{ weight }} > 0
    {%- endif %}
{% endmacro %}

{# One row per (attribute, keys, value of a nominal attribute). A missing value's label is NULL. #}
{% macro nominal_counts(dataset, attributes, keys) %}
    {% for type, group in attributes | groupby('type') %}
        select
            {{ (['attribute'] + keys) | join(', ') }},
            {{ sqlgain.as_text('value', type) }} as label,
            weight
        from ({{ sqlgain.counted(dataset, group, keys, {'value': 'value'}) }}) as counted
        {{ 'union all' if not loop.last else '' }}
    {% endfor %}
{% endmacro %}
