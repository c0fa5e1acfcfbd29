{# Plain counts: the training rows grouped by each attribute in turn. The engine runs these.

   Counts have a row per (attribute, segment, class, group) with the target's statistics. There is a
   `segment` only if the dataset has one. A class is its number or, if the classes are not known
   yet, its text. #}

{# The columns that tell one attribute's split from another. #}
{% macro key_columns(dataset) %}
    {{ return({'attribute': 'integer', 'segment': 'text'} if dataset.segment else {'attribute': 'integer'}) }}
{% endmacro %}

{% macro split_keys(dataset) %}
    {{ return(sqlgain.key_columns(dataset) | list) }}
{% endmacro %}

{# Up to this many classes, a column per class is faster than a row per class. #}
{% macro few_classes() %}
    {{ return(4) }}
{% endmacro %}

{# None if the classes are not known yet. #}
{% macro class_count(dataset) %}
    {{ return(dataset.classes | length if dataset.classes else none) }}
{% endmacro %}

{% macro has_few_classes(dataset) %}
    {{ return(0 < (dataset.classes or []) | length <= sqlgain.few_classes()) }}
{% endmacro %}

{# How attributes share scans: stacked, `per_scan` at a time, or else in grouping `sets`. `bundles` has
   a number for each attribute that seems to have few values. Those with the same number are grouped
   together, unless they are stacked. Planning a scan takes longer the wider the table is, so with
   few rows it is quicker to stack, whatever the engine prefers otherwise. #}
{% macro scan_plan(dataset, width, bundles={}) %}
    {% set dialect = sqlgain.dialect() %}
    {% if dataset.rows is not none and dataset.rows < 5000 + 20 * width and dialect.stack %}
        {{ return(sqlgain.stacking(200)) }}
    {% endif %}
    {{ return({'per_scan': dialect.columns_per_scan, 'sets': dialect.grouping_sets, 'bundles': bundles}) }}
{% endmacro %}

{% macro stacking(per_scan) %}
    {{ return({'per_scan': per_scan, 'sets': false, 'bundles': {}}) }}
{% endmacro %}

{# One row per training row and attribute. The attributes share a type, which `value` keeps. #}
{% macro stacked(dataset, attributes) %}
    {% if attributes | length == 1 %}
        {{ return(sqlgain.training_rows(dataset, {'attribute': attributes[0].index, 'value': sqlgain.value_of(attributes[0])})) }}
    {% endif %}
    {% set kept = sqlgain.split_keys(dataset)[1:] + ['class'] + sqlgain.amounts(dataset) | list %}
    {{ return(sqlgain.stack(sqlgain.attribute_rows(dataset, attributes), attributes, kept)) }}
{% endmacro %}

{# One row per row of `query` and attribute: the `kept` columns, the `attribute` and its `value`. #}
{% macro stack(query, attributes, kept) %}
    {% set indexes = attributes | map(attribute='index') | list %}
    {% set cases %}{% for index in indexes %}when {{ index }} then a{{ index }} {% endfor %}{% endset %}
    {{ return(sqlgain.dialect().stack.format(
        kept=kept | join(', '),
        numbers=indexes | join(', '),
        number_rows='(' ~ indexes | join('), (') ~ ')',
        values='a' ~ indexes | join(', a'),
        cases=cases,
        rows=query
    )) }}
{% endmacro %}

{# One row per (attribute, `keys`, value). The `attributes` are grouped together, so that each row adds
   to the `sums` only once, and are then summed apart. #}
{% macro grouped_together(dataset, attributes, keys, sums) %}
    {% set columns = (keys + ['a' ~ attributes | map(attribute='index') | join(', a')]) | join(', ') %}
    {% set together %}
        select {{ columns }}, {{ sqlgain.sum_list(sums) }}
        from ({{ sqlgain.attribute_rows(dataset, attributes) }}) as training
        group by {{ columns }}
    {% endset %}
    select {{ (['attribute'] + keys) | join(', ') }}, value, {{ sqlgain.summed(sums) }}
    from ({{ sqlgain.stack(together, attributes, keys + sums | list) }}) as apart
    group by {{ (['attribute'] + keys) | join(', ') }}, value
{% endmacro %}

{# One row per (attribute, `keys`, `groups`) of one scan, with the `aggregates`. `groups` maps names
   to expressions of `value`, and of whatever `joins` brings. A lone attribute is a constant, which
   would only slow the grouping down. #}
{% macro grouped(dataset, attributes, keys, groups, aggregates, joins) %}
    {% set is_alone = attributes | length == 1 %}
    {% set columns = (keys + groups | list) | join(', ') %}
    select
        {{ attributes[0].index if is_alone else 'attribute' }} as attribute, {{ columns }}
        {%- for name, aggregate in aggregates.items() %}, {{ aggregate }} as {{ name }}{% endfor %}
    from (
        select *{% for name, expression in groups.items() if name != expression %}, {{ expression }} as {{ name }}{% endfor %}
        from ({{ sqlgain.stacked(dataset, attributes) }}) as stacked
        {{ joins }}
    ) as keyed
    group by {{ '' if is_alone else 'attribute, ' }}{{ columns }}
{% endmacro %}

{# The rows of `grouped` for attributes of one type, in as many scans as the `plan` needs, with the
   `sums`. Unless the values themselves are grouped, there are also the `lowest` and `highest`. #}
{% macro scans(dataset, attributes, plan, keys, groups, sums, joins) %}
    {% set keys, by_value, scans = sqlgain.split_keys(dataset)[1:] + keys, 'value' in groups, [] %}
    {% if plan.sets and not joins %}
        {{ return((sqlgain.value_sets if by_value else sqlgain.bucket_sets)(dataset, attributes, plan, keys, sums)) }}
    {% endif %}
    {% set aggregates = sums if by_value else dict(sums, lowest='min(value)', highest='max(value)') %}
    {% set may_bundle, bundles, others = by_value and plan.per_scan == 1 and sqlgain.dialect().stack and not joins, {}, [] %}
    {% for attribute in attributes %}
        {% do (bundles.setdefault(plan.bundles[attribute.index], []) if may_bundle and attribute.index in plan.bundles else others).append(attribute) %}
    {% endfor %}
    {% for bundle in bundles.values() %}
        {% do scans.append(sqlgain.grouped_together(dataset, bundle, keys, sums)) %}
    {% endfor %}
    {% for batch in others | batch(plan.per_scan) %}
        {% do scans.append(sqlgain.grouped(dataset, batch, keys, groups, aggregates, joins)) %}
    {% endfor %}
    {{ return(sqlgain.union_all(scans)) }}
{% endmacro %}

{# The attribute, and the segment as text. The text is marked, so that the segment of missing
   values can be joined on. #}
{% macro split_columns(dataset) -%}
    attribute
    {%- if dataset.segment %}, coalesce('=' || {{ sqlgain.as_text('segment', dataset.segment.type) }}, '') as segment{% endif %}
{%- endmacro %}

{# One row per (attribute, segment, class, `groups`) for attributes of one type, with the statistics
   and whatever else `scans` gives. #}
{% macro counted(dataset, attributes, plan, groups, joins) %}
    {% set columns = groups | list + ([] if 'value' in groups else ['lowest', 'highest']) %}
    {% set count = sqlgain.counted_in_columns if sqlgain.has_few_classes(dataset) else sqlgain.counted_in_rows %}
    {{ return(count(dataset, attributes, plan, groups, columns, joins)) }}
{% endmacro %}

{# The class is one more column to group by. #}
{% macro counted_in_rows(dataset, attributes, plan, groups, columns, joins) %}
    {% set sums = {} %}
    {% for name, adds in sqlgain.statistics(sqlgain.amounts(dataset)).items() %}
        {% do sums.update({name: sqlgain.as_double(sqlgain.sum_of(adds))}) %}
    {% endfor %}
    select
        {{ sqlgain.split_columns(dataset) }},
        {{ sqlgain.class_number(dataset) if dataset.classes else sqlgain.as_text('class', sqlgain.class_type(dataset)) }} as class,
        {{ (columns + sums | list) | join(', ') }}
    from ({{ sqlgain.scans(dataset, attributes, plan, ['class'], groups, sums, joins) }}) as scans
{% endmacro %}

{# A GROUP BY on one column is the fastest by far, so each class is pivoted into aggregates of its
   own, which are then turned back into rows. #}
{% macro counted_in_columns(dataset, attributes, plan, groups, columns, joins) %}
    {% set pivot = sqlgain.pivot(sqlgain.statistics(sqlgain.amounts(dataset)), 'class', sqlgain.class_literals(dataset)) %}
    {% set scans = sqlgain.scans(dataset, attributes, plan, [], groups, pivot.aggregates, joins) %}
    {{ sqlgain.unpivoted(scans, [sqlgain.split_columns(dataset)] + columns, pivot) }}
{% endmacro %}

{# The `aggregates` that sum the statistics for each of `classes`, the values of `column`; and for
   each statistic, its `values` by class. Whole numbers subtract exactly, so the first class's count
   is what the others leave. #}
{% macro pivot(statistics, column, classes) %}
    {% set aggregates, values = {}, {} %}
    {% for name, adds in statistics.items() %}
        {% set prefix = 'rows' if adds == '1' else name %}
        {% set columns = [] %}
        {% for class in classes %}
            {% do columns.append(prefix ~ '_' ~ loop.index0) %}
            {% do aggregates.update({columns[-1]: sqlgain.sum_of(
                adds if loop.first and (adds == '1' or loop.last) else ('' if adds == '1' else adds ~ ' * ') ~ sqlgain.cast_to(column ~ ' = ' ~ class, 'integer')
            )}) %}
        {% endfor %}
        {% do values.update({name: [columns | join(' - ')] + columns[1:] if adds == '1' else columns}) %}
    {% endfor %}
    {{ return({'aggregates': aggregates, 'values': values, 'classes': classes | length}) }}
{% endmacro %}

{# One row per row of `query` and class that occurs in it, with `columns` and the statistics. #}
{% macro unpivoted(query, columns, pivot) %}
    select *
    from (
        select
            {{ columns | join(', ') }}, class
            {%- for name, values in pivot['values'].items() %},
            case class {% for value in values %}when {{ loop.index0 }} then {{ sqlgain.as_double(value) }} {% endfor %}end as {{ name }}
            {%- endfor %}
        from ({{ query }}) as pivoted
        {{ sqlgain.each('classes', {'class': 'integer'}, range(pivot.classes) | batch(1) | list) }}
    ) as by_class
    where row_count > 0
{% endmacro %}

{% macro class_number(dataset) -%}
    {{ sqlgain.cast_to(sqlgain.position_in('class', sqlgain.class_literals(dataset)) ~ ' - 1', 'integer') }}
{%- endmacro %}

{# The position of `value` among `literals`, from 1. #}
{% macro position_in(value, literals) -%}
    {%- set pattern = sqlgain.dialect().position_in -%}
    {%- if pattern -%}
        {{ pattern.format(value, literals | batch(250) | map('join', ', ') | join(sqlgain.dialect().list_seam)) }}
    {%- else -%}
        case {{ value }} {% for literal in literals %}when {{ literal }} then {{ loop.index }} {% endfor %}end
    {%- endif -%}
{%- endmacro %}
