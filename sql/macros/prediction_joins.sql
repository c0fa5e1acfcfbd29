{# Finding where rows stop in a bushy tree. A vectorized engine pays for every WHEN of a CASE in
   every batch of rows, so there a join per level beats one expression many times over. #}

{% macro is_bushy(tree) %}
    {% set depth = tree.nodes | map(attribute='depth') | max %}
    {{ return(0 < depth <= 100 and tree.nodes | length > 8 * depth) }}
{% endmacro %}

{# How each tested attribute picks a branch: by the code of its value among `labels`, or by
   comparison with a threshold of the type numbered `threshold`, or by its `presence`. #}
{% macro tested_attributes(tree) %}
    {% set attributes, types = {}, {} %}
    {% for node in tree.nodes[1:] %}
        {% set attribute = attributes.setdefault(node.attribute, {'number': attributes | length, 'labels': {}, 'threshold': none, 'presence': false}) %}
        {% if node.operator in ['<=', '>'] %}
            {% do attribute.update(threshold=types.setdefault(tree.types[node.attribute], types | length + 1)) %}
        {% elif node.operator == 'is not null' %}
            {% do attribute.update(presence=true) %}
        {% endif %}
        {% for label in node.labels if label not in attribute.labels %}
            {% do attribute.labels.update({label: attribute.labels | length + 1}) %}
        {% endfor %}
    {% endfor %}
    {{ return([attributes, types]) }}
{% endmacro %}

{# One row per branch that leaves `parents`, with what the next step needs to know of its node.
   A route is a parent's number, scaled, plus 0 for missing, 1 for low or present, 2 for high, or a code. #}
{% macro step_routes(tree, parents, attributes, types, scale) %}
    {% set rows = [] %}
    {% for parent in parents %}
        {% set name = parent.children[0].attribute %}
        {% for child in parent.children %}
            {% set branches = [0] if child.includes_null and name not in tree.shared else [] %}
            {% do branches.extend({'<=': [1], '>': [2], 'is not null': [1]}.get(child.operator, [])) %}
            {% for label in child.labels %}
                {% do branches.append(attributes[name].labels[label]) %}
            {% endfor %}
            {% set test = child.children[0] if child.children else none %}
            {% set next = [child.number, attributes[test.attribute].number, attributes[test.attribute].threshold, test.value]
                if test else [child.number, none, none, none] %}
            {% for branch in branches %}
                {% do rows.append([parent.number * scale + branch, next[0], next[1], next[2], next[3] if next[2] else none]) %}
            {% endfor %}
        {% endfor %}
        {% if name in tree.shared %}
            {% do rows.append([parent.number * scale, parent.number + tree.nodes | length, none, none, none]) %}
        {% endif %}
    {% endfor %}
    select
        {%- for type, number in types.items() %}
        {{ sqlgain.cast_to('case when threshold = ' ~ number ~ ' then label end', type) }} as sqlgain_threshold_{{ number }},
        {%- endfor %}
        route as sqlgain_route, child as sqlgain_child, attribute as sqlgain_attribute
    from ({{ sqlgain.constants(
        {'route': 'bigint', 'child': 'integer', 'attribute': 'integer', 'threshold': 'integer', 'label': 'text'}, rows
    ) }}) as routes
{% endmacro %}

{# The branch that a row takes at a node which tests `attribute`. #}
{% macro branch_taken(attribute, threshold) -%}
    {%- if attribute.threshold -%}
        coalesce({{ sqlgain.cast_to('sqlgain_value_' ~ attribute.number ~ ' > ' ~ threshold, 'integer') }} + 1, 0)
    {%- else -%}
        sqlgain_value_{{ attribute.number }}
    {%- endif -%}
{%- endmacro %}

{# The rows of `relation` with `sqlgain_stop`, as the `walk` macro would give it. #}
{% macro stepped_rows(relation, tree) %}
    {% set attributes, types = sqlgain.tested_attributes(tree) %}
    {% set scale = attributes.values() | map(attribute='labels') | map('length') | max + 3 %}
    {% set first = tree.nodes[0].children[0] %}
    {% set root = attributes[first.attribute] %}
    with sqlgain_values as (
        select
            source.*
            {%- for name, attribute in attributes.items() %},
            {% set value = sqlgain.value_of(tree.columns[name]) -%}
            {% if attribute.threshold -%}
                {{ value }}
            {%- elif attribute.presence -%}
                case when {{ tree.missing[name] }} then 0 else 1 end
            {%- else -%}
                {% set literals = sqlgain.literals(attribute.labels, tree.types[name]) -%}
                coalesce(
                    {% if literals | length > sqlgain.longest_list() %}sqlgain_code_{{ attribute.number }},
                    {% elif literals %}{{ sqlgain.dialect().position_in.format(value, literals | join(', ')) }},{% endif %}
                    case when {{ value }} is null then 0 end
                )
            {%- endif %} as sqlgain_value_{{ attribute.number }}
            {%- endfor %}
        from {{ relation }} as source
        {%- for name, attribute in attributes.items() if attribute.labels | length > sqlgain.longest_list() %}
        left join ({{ sqlgain.dictionary(attribute.labels, tree.types[name], attribute.number) }}) as dictionary_{{ attribute.number }}
            on sqlgain_label_{{ attribute.number }} = {{ sqlgain.value_of(tree.columns[name]) }}
        {%- endfor %}
    ),
    sqlgain_step_0 as (
        select
            *,
            0 as sqlgain_stop,
            {{ sqlgain.cast_to(sqlgain.branch_taken(
                root, sqlgain.literal(first.value, tree.types[first.attribute]) if root.threshold and first.value is not none else 'null'
            ), 'bigint') }} as sqlgain_next
        from sqlgain_values
    )
    {%- for depth, parents in tree.nodes | selectattr('children') | groupby('depth') %},
    {%- set tested = [] %}
    {%- for parent in parents %}
        {%- do tested.extend(parent.children | selectattr('children') | map(attribute='children.0.attribute')) %}
    {%- endfor %}
    sqlgain_step_{{ depth + 1 }} as (
        select
            previous.* replace (
                coalesce(sqlgain_child, sqlgain_stop) as sqlgain_stop
                {%- if tested %},
                {{ sqlgain.cast_to('sqlgain_child', 'bigint') }} * {{ scale }} + case sqlgain_attribute
                    {%- for name, attribute in attributes.items() if name in tested %}
                    when {{ attribute.number }} then {{ sqlgain.branch_taken(attribute, 'sqlgain_threshold_' ~ attribute.threshold) }}
                    {%- endfor %}
                end as sqlgain_next
                {%- endif %}
            )
        from sqlgain_step_{{ depth }} as previous
        left join ({{ sqlgain.step_routes(tree, parents, attributes, types, scale) }}) as routes on sqlgain_route = sqlgain_next
    )
    {%- if loop.last %}
    select * from sqlgain_step_{{ depth + 1 }}
    {%- endif %}
    {%- endfor %}
{% endmacro %}
