{# A tree as SQL expressions. The SQL is built from the tree table's structured columns alone. #}

{# The tree, ready to be walked. `rows` are the tree table's, parents first; `model` is its root's
   JSON, parsed; `columns` maps each tested attribute to the column to be scored. A row that lacks
   a value is shared among the branches if the attribute is in `shared`. #}
{% macro outline(rows, model, columns, shared) %}
    {% set nodes, by_id, conditions = [], {}, {} %}
    {% set types, texts = sqlgain.compared_values(rows, model, columns) %}
    {% for row in rows %}
        {% set labels = [] %}
        {% for label in sqlgain.labels_of(row) %}
            {% do labels.append(texts[row.attribute][label]) %}
        {% endfor %}
        {% set value = labels | tojson if row.operator == 'in' else texts.get(row.attribute, {}).get(row.value) %}
        {% set parent = by_id.get(row.parent_id) %}
        {% set weight = row.row_count | float %}
        {% set node = {
            'number': loop.index0, 'id': row.node_id | int, 'parent': parent, 'children': [], 'size': 1,
            'depth': parent.depth + 1 if parent else 0, 'attribute': row.attribute, 'operator': row.operator,
            'includes_null': row.includes_null, 'prediction': row.prediction, 'confidence': row.confidence | float,
            'weight': weight, 'value': value, 'labels': labels,
            'counts': fromjson(row.class_counts) if weight > 0 else parent.counts,
            'counted': weight if weight > 0 else parent.counted,
        } %}
        {% if parent %}
            {% set test = (row.attribute, row.operator, row.value, row.includes_null) %}
            {% if test not in conditions %}
                {% do conditions.update({test: sqlgain.condition(node, columns[row.attribute], types[row.attribute])}) %}
            {% endif %}
            {% do node.update(condition=conditions[test]) %}
            {% do parent.children.append(node) %}
        {% endif %}
        {% do nodes.append(node) %}
        {% do by_id.update({row.node_id: node}) %}
    {% endfor %}
    {% for node in nodes[1:] | reverse %}
        {% do node.parent.update(size=node.parent.size + node.size) %}
    {% endfor %}
    {% set missing = {} %}
    {% for name, column in columns.items() %}
        {% do missing.update({name: sqlgain.is_missing(column)}) %}
    {% endfor %}
    {{ return({
        'nodes': nodes, 'classes': model.classes, 'missing': missing, 'shared': shared,
        'columns': columns, 'types': types,
        'type': model.target_type if model.target_edges is none else 'text',
    }) }}
{% endmacro %}

{# The attributes among `names` whose missing values are shared out. Only C4.5 does that, and not
   where being missing is the very thing that it tests. #}
{% macro shared_attributes(model, names) %}
    {% set shared = [] %}
    {% for grown in model.columns if model.options.algorithm == 'c45' and grown.kind != 'presence' and grown.name in names %}
        {% do shared.append(grown.name) %}
    {% endfor %}
    {{ return(shared) }}
{% endmacro %}

{# The values that pass a node's test by being equal. #}
{% macro labels_of(row) %}
    {{ return(fromjson(row.value) if row.operator == 'in' else [row.value] if row.operator == '=' else []) }}
{% endmacro %}

{# Two maps by attribute: the types and the texts of `values_for`, for all that the tree tests. #}
{% macro compared_values(rows, model, columns) %}
    {% set values, labelled, types, texts = {}, {}, {}, {} %}
    {% for row in rows if row.operator in ['=', 'in', '<=', '>'] %}
        {% do values.setdefault(row.attribute, []).extend(sqlgain.labels_of(row) or [row.value]) %}
        {% do labelled.update({row.attribute: row.operator in ['=', 'in']}) %}
    {% endfor %}
    {% for grown in model.columns if grown.name in columns %}
        {% set compared = sqlgain.values_for(columns[grown.name], values.get(grown.name, []), grown.type, labelled.get(grown.name, false)) %}
        {% do types.update({grown.name: compared.type}) %}
        {% do texts.update({grown.name: compared.texts}) %}
    {% endfor %}
    {{ return([types, texts]) }}
{% endmacro %}

{# An expression for `results[n]`, where n numbers the node at which a row stops, or
   `shared_results[n]` where it is shared out. The largest branch continues the same CASE, so the
   nesting grows with the logarithm of the tree's size and not with its depth. #}
{% macro walk(tree, start, results, shared_results) -%}
    {%- if not start.children -%}
        {{ results[start.number] }}
    {%- else -%}
        {%- set indent = '\n' ~ '  ' * ([start.depth, 12] | min + 1) -%}
        {%- set at = namespace(node=start) -%}
        case
        {%- for _ in tree.nodes %}
            {%- set node = at.node %}
            {%- set largest = node.children | max(attribute='size') %}
            {%- set stop = results[node.number] %}
            {%- set missing = tree.missing[largest.attribute] %}
            {%- if largest.attribute in tree.shared %}
                {{- indent }}when {{ missing }} then {{ shared_results[node.number] }}
            {%- endif %}
            {%- for child in node.children if child is not sameas largest or not largest.children %}
                {{- indent }}when {{ child.condition }} then {{ sqlgain.walk(tree, child, results, shared_results) }}
            {%- endfor %}
            {%- if not largest.children %}
                {{- indent }}else {{ stop }}
                {%- break %}
            {%- elif not node.children | selectattr('operator', 'eq', '>') | list or largest.operator == 'is null' %}
                {{- indent }}when not coalesce({{ largest.condition }}, false) then {{ stop }}
            {%- elif largest.attribute not in tree.shared and not node.children | selectattr('includes_null') | list %}
                {{- indent }}when {{ missing }} then {{ stop }}
            {%- endif %}
            {%- set at.node = largest %}
        {%- endfor %} end
    {%- endif -%}
{%- endmacro %}

{% macro class_share(node, class) %}
    {{ return(node.counts.get(class, 0) | float / node.counted) }}
{% endmacro %}

{# An expression for `amount` times the part of a row that passes `node`'s test. #}
{% macro passing(tree, node, share, amount) -%}
    {%- if node.attribute in tree.shared -%}
        {%- set missing = tree.missing[node.attribute] -%}
        case when {{ missing }} or {{ node.condition }} then case when {{ missing }} then {{ sqlgain.number(share) }} else 1 end * ({{ amount }}) else 0 end
    {%- else -%}
        case when {{ node.condition }} then {{ amount }} else 0 end
    {%- endif -%}
{%- endmacro %}

{# An expression for the probability of `class` in a row that may be shared out. Each node adds its
   difference from its parent, times the part of the row that reaches it. Sums nest for some levels
   and then start again from the node's whole path, which keeps the expression shallow. #}
{% macro shared_probability(tree, class) %}
    {% set paths, sums = {0: []}, {} %}
    {% set nodes = [] %}
    {% for node in tree.nodes[1:] if node.weight > 0 and class in node.parent.counts %}
        {% do nodes.append(node) %}
        {% do paths.update({node.number: sqlgain.merged_path(paths[node.parent.number], node)}) %}
    {% endfor %}
    {% for node in nodes | reverse %}
        {% set change = sqlgain.class_share(node, class) - sqlgain.class_share(node.parent, class) %}
        {% set below = sums.get(node.number, []) %}
        {% set amount = sqlgain.chain([sqlgain.number(change)] + below, '+') %}
        {% if node.depth % sqlgain.dialect().nesting == 0 %}
            {% do sums.setdefault(0, []).append(sqlgain.reaching(tree, node, paths[node.number], amount)) %}
        {% else %}
            {% do sums.setdefault(node.parent.number, []).append(sqlgain.passing(tree, node, node.weight / node.parent.weight, amount)) %}
        {% endif %}
    {% endfor %}
    {{ return(sqlgain.chain([sqlgain.number(sqlgain.class_share(tree.nodes[0], class))] + sums.get(0, []), '+')) }}
{% endmacro %}

{# An expression for `amount` times the part of a row that follows `path` from the root to `node`. #}
{% macro reaching(tree, node, path, amount) %}
    {% set shares, tests, factors = {}, [], [] %}
    {% set at = namespace(node=node) %}
    {% for _ in range(node.depth) %}
        {% set step = at.node %}
        {% do shares.update({step.attribute: shares.get(step.attribute, 1) * step.weight / step.parent.weight}) %}
        {% set at.node = step.parent %}
    {% endfor %}
    {% for step in path %}
        {% set missing = tree.missing[step.attribute] %}
        {% do tests.append('(' ~ missing ~ ' or ' ~ step.condition ~ ')' if step.attribute in tree.shared else step.condition) %}
    {% endfor %}
    {% for attribute, share in shares.items() if attribute in tree.shared %}
        {% do factors.append('case when ' ~ tree.missing[attribute] ~ ' then ' ~ sqlgain.number(share) ~ ' else 1 end') %}
    {% endfor %}
    {{ return(
        'case when ' ~ sqlgain.chain(tests, 'and') ~ ' then ' ~ sqlgain.chain(factors + ['(' ~ amount ~ ')'], '*') ~ ' else 0 end'
    ) }}
{% endmacro %}

{# An expression for the class with the highest of `probabilities`; the earlier class wins a tie.
   The class's number rides in the low digits of the score, so each probability appears once. #}
{% macro likeliest_class(tree, probabilities) %}
    {% set dialect = sqlgain.dialect() %}
    {% set count = tree.classes | length %}
    {% set literals = sqlgain.literals(tree.classes, tree.type) %}
    {% set scores = [] %}
    {% for probability in probabilities %}
        {% do scores.append(
            sqlgain.cast_to('floor((' ~ probability ~ ') * 1e9 + 1.37)', 'bigint') ~ ' * ' ~ count ~ ' + ' ~ loop.revindex0
        ) %}
    {% endfor %}
    {% set place = sqlgain.cast_to(count ~ ' - ' ~ sqlgain.greatest_of(scores) ~ ' % ' ~ count, 'integer') %}
    {% if dialect.element %}
        {{ return(dialect.element.format(place, literals | join(', '))) }}
    {% endif %}
    case {{ place }} {% for literal in literals %}when {{ loop.index }} then {{ literal }} {% endfor %}end
{% endmacro %}

{# One expression for a row's predicted class. #}
{% macro class_expression(tree) %}
    {% set results = sqlgain.literals(tree.nodes | map(attribute='prediction'), tree.type) %}
    {% set class = sqlgain.walk(tree, tree.nodes[0], results, ['null'] * results | length) %}
    {% if tree.shared %}
        {% set probabilities = [] %}
        {% for label in tree.classes %}
            {% do probabilities.append(sqlgain.shared_probability(tree, label)) %}
        {% endfor %}
        {% set class = 'coalesce(' ~ class ~ ',\n' ~ sqlgain.likeliest_class(tree, probabilities) ~ ')' %}
    {% endif %}
    {{ return(class if sqlgain.family(tree.type) in ['text', 'boolean'] else sqlgain.cast_to(class, tree.type)) }}
{% endmacro %}
