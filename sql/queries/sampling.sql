{# Growing a tree on a sample, and then counting every row in it. #}

{# The `columns` of a random share of the training rows. `shares` has that of each class. #}
{% macro sampled_rows(dataset, columns, shares) %}
    {% set literals = sqlgain.class_literals(dataset) %}
    select {{ sqlgain.quoted_list(columns | map(attribute='name')) }}
    from {{ dataset.relation }} as sqlgain_source
    where {{ sqlgain.is_training_row(dataset) }} and {{ sqlgain.dialect().random }} < case {{ sqlgain.class_of(dataset) }}
        {%- for share in shares %} when {{ literals[loop.index0] }} then {{ sqlgain.number(share) }}{% endfor %} end
{% endmacro %}

{# One row per (attribute, value) of the training rows, with the value as text, or NULL if it is missing. #}
{% macro all_values(dataset, attributes, plan) %}
    {% set parts = [] %}
    {% for type, group in attributes | groupby('type') %}
        {% set counted = sqlgain.scans(dataset, group, plan, [], {'value': 'value'}, {'row_count': 'count(*)'}, '') %}
        {% do parts.append('select attribute, ' ~ sqlgain.as_text('value', type) ~ ' as label from (' ~ counted ~ ') as counted') %}
    {% endfor %}
    {{ return(sqlgain.union_all(parts)) }}
{% endmacro %}

{# One row. For each of the numeric `attributes`: how many training rows lack it, and its top value as the
   `label` and `high` of the `range_columns` macro. #}
{% macro missing_and_top(dataset, attributes) %}
    select
        {%- for attribute in attributes %}
        {%- set value = 'a' ~ attribute.index %}
        {%- set top = sqlgain.range_columns(none, 'max(' ~ value ~ ')', attribute.type) %}
        count(*) - count({{ value }}) as missing{{ loop.index }},
        {{ sqlgain.cast_to(top.label, 'text') }} as label{{ loop.index }},
        {{ top.high }} as high{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from ({{ sqlgain.attribute_rows(dataset, attributes) }}) as training
{% endmacro %}

{# One row per (node, class) of the training rows that stop at a node of `tree`, with the statistics. #}
{% macro stopped_counts(dataset, tree) %}
    {% set amounts = sqlgain.amounts(dataset) %}
    {% set computed = {'sqlgain_class': sqlgain.class_of(dataset)} %}
    {% for name, amount in amounts.items() %}
        {% do computed.update({'sqlgain_' ~ name: amount}) %}
    {% endfor %}
    {% set training = sqlgain.filtered(dataset.relation, sqlgain.is_training_row(dataset)) %}
    select node, class, {{ sqlgain.statistic_list(sqlgain.statistics(amounts)) }}
    from (
        select node, {{ sqlgain.class_number(dataset) }} as class{% for name in amounts %}, {{ name }}{% endfor %}
        from (
            select sqlgain_stop as node, sqlgain_class as class{% for name in amounts %}, sqlgain_{{ name }} as {{ name }}{% endfor %}
            from ({{ sqlgain.stopped_rows(sqlgain.rows_to_score(training, tree.sources, computed), tree) }}) as walked
        ) as named
    ) as numbered
    group by node, class
{% endmacro %}

{# One row per node, with the gain in bits and the gain ratio of its split. `counts` has a row per (node,
   branch, class). DuckDB runs this. #}
{% macro branch_gains(dataset, counts) %}
    {% set measure = sqlgain.measure_of(dataset) %}
    {% set nats = sqlgain.gain('entropy', 'branch_entropy', 'weight') if measure == 'entropy'
        else sqlgain.variance_information(sqlgain.ratio('entropy - branch_entropy', 'entropy')) %}
    with scored as (select node, branch, class, {{ sqlgain.evidence_columns(dataset, 1) }} from {{ counts }}),
    after_split as (
        select node, sum(entropy) as branch_entropy, sum({{ sqlgain.term('entropy', 'weight') }}) as size_terms
        from ({{ sqlgain.impurities('scored', ['node', 'branch'], measure) }})
        group by node
    )
    select node, {{ sqlgain.in_base('nats', 2) }} as gain, {{ sqlgain.gain_ratio('nats', 'split_info') }} as gain_ratio
    from (
        select node, {{ sqlgain.snapped(nats) }} as nats, {{ sqlgain.split_information('weight', 'size_terms') }} as split_info
        from ({{ sqlgain.impurities(sqlgain.subquery(sqlgain.class_counts('scored', ['node'], measure)), ['node'], measure) }})
        join after_split using (node)
    )
{% endmacro %}
