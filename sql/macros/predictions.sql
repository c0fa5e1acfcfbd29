{# A tree as SQL expressions. The SQL is built from the tree table's structured columns alone. #}

{# The tree, ready to be walked. `rows` are the tree table's, parents first; `model` is its root's
   JSON, parsed; `columns` maps each tested attribute to the column to be scored. A row that lacks
   a value is shared among the branches if the attribute is in `shared`. An outline `to_score` rows
   by joins leaves out the nodes' conditions, which take long to write. #}
{% macro outline(rows, model, columns, shared, to_score=false) %}
    {% set nodes, by_id, conditions = [], {}, {} %}
    {% set types, texts = sqlgain.compared_values(rows, model, columns) %}
    {% set respelt = [] %}
    {% for name, text_of in texts.items() if text_of | list != text_of.values() | list %}
        {% do respelt.append(name) %}
    {% endfor %}
    {% for row in rows %}
        {% set labels = sqlgain.labels_of(row) %}
        {% if row.attribute in respelt %}
            {% set written, labels = labels, [] %}
            {% for label in written %}
                {% do labels.append(texts[row.attribute][label]) %}
            {% endfor %}
        {% endif %}
        {% set value = labels | tojson if row.operator == 'in' else texts.get(row.attribute, {}).get(row.value) %}
        {% set parent = by_id.get(row.parent_id) %}
        {% set weight = row.row_count | float %}
        {% set counts = fromjson(row.class_counts) if model.classes else {} %}
        {% set node = {
            'number': loop.index0, 'id': row.node_id | int, 'parent': parent, 'children': [], 'size': 1,
            'depth': parent.depth + 1 if parent else 0, 'attribute': row.attribute, 'operator': row.operator,
            'includes_null': row.includes_null, 'prediction': row.prediction, 'confidence': row.confidence | float if model.classes else none,
            'weight': weight, 'value': value, 'labels': labels,
            'counts': counts, 'shares': sqlgain.shares_of(counts) if weight > 0 else parent.shares,
        } %}
        {% if parent %}
            {% do parent.children.append(node) %}
        {% endif %}
        {% do nodes.append(node) %}
        {% do by_id.update({row.node_id: node}) %}
    {% endfor %}
    {% for node in nodes[1:] | reverse %}
        {% do node.parent.update(size=node.parent.size + node.size) %}
    {% endfor %}
    {% set is_walked = shared or not (to_score and sqlgain.is_stepped({'nodes': nodes})) %}
    {% for node in nodes[1:] if is_walked %}
        {% set test = (node.attribute, node.operator, node.value, node.includes_null) %}
        {% if test not in conditions %}
            {% do conditions.update({test: sqlgain.condition(node, columns[node.attribute], types[node.attribute])}) %}
        {% endif %}
        {% do node.update(condition=conditions[test]) %}
    {% endfor %}
    {% if model.shrinkage %}
        {% do sqlgain.shrink(nodes, model.classes, model.shrinkage) %}
    {% endif %}
    {% set missing = {} %}
    {% for name, column in columns.items() %}
        {% do missing.update({name: sqlgain.is_missing(column)}) %}
    {% endfor %}
    {{ return({
        'nodes': nodes, 'classes': model.classes, 'missing': missing, 'shared': shared,
        'columns': columns, 'types': types, 'decision': none,
        'type': 'double' if not model.classes else model.target_type if model.target_edges is none else 'text',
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
        {% do values.setdefault(row.attribute, {}).update(sqlgain.keyed(sqlgain.labels_of(row) or [row.value])) %}
        {% do labelled.update({row.attribute: row.operator in ['=', 'in']}) %}
    {% endfor %}
    {% for grown in model.columns if grown.name in columns %}
        {% set compared = sqlgain.values_for(columns[grown.name], values.get(grown.name, {}) | list, grown.type, labelled.get(grown.name, false)) %}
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

{# One expression for a row's prediction. #}
{% macro prediction_expression(tree) %}
    {% set results = sqlgain.literals(tree.nodes | map(attribute='prediction'), tree.type) %}
    {% set prediction = sqlgain.walk(tree, tree.nodes[0], results, ['null'] * results | length) %}
    {% if tree.shared %}
        {% set probabilities = [] %}
        {% for label in tree.classes %}
            {% do probabilities.append(sqlgain.shared_probability(tree, label)) %}
        {% endfor %}
        {% set prediction = 'coalesce(' ~ prediction ~ ',\n' ~ sqlgain.decided_class(tree, probabilities) ~ ')' %}
    {% endif %}
    {{ return(prediction if sqlgain.family(tree.type) in ['text', 'boolean'] else sqlgain.cast_to(prediction, tree.type)) }}
{% endmacro %}

{# One expression for the probability that a row is of `class`. #}
{% macro probability_expression(tree, class) %}
    {% set results = [] %}
    {% for node in tree.nodes %}
        {% do results.append(sqlgain.number(sqlgain.class_share(node, class))) %}
    {% endfor %}
    {% set probability = sqlgain.walk(tree, tree.nodes[0], results, ['null'] * results | length) %}
    {% if tree.shared %}
        {% set probability = 'coalesce(' ~ probability ~ ',\n' ~ sqlgain.within_0_and_1(sqlgain.shared_probability(tree, class)) ~ ')' %}
    {% endif %}
    {{ return(sqlgain.as_double(probability)) }}
{% endmacro %}

{# One expression for the node at which a row stops, or is first shared out. #}
{% macro node_expression(tree) %}
    {% set ids = tree.nodes | map(attribute='id') | list %}
    {{ return(sqlgain.cast_to(sqlgain.walk(tree, tree.nodes[0], ids, ids), 'integer')) }}
{% endmacro %}
