{# Scoring rows with a tree. The SQL is built from the tree table's structured columns alone. #}

{# The tree, ready to be walked. `rows` are the tree table's, parents first; `model` is its root's
   JSON, parsed; `columns` maps each tested attribute to the column to be scored. A row that lacks
   a value is shared among the branches if the attribute is in `shared`. #}
{% macro outline(rows, model, columns, shared) %}
    {% set nodes, by_id, types, conditions = [], {}, {}, {} %}
    {% for column in model.columns %}
        {% do types.update({column.name: column.type}) %}
    {% endfor %}
    {% for row in rows %}
        {% set parent = by_id.get(row.parent_id) %}
        {% set weight = row.row_count | float %}
        {% set node = {
            'number': loop.index0, 'id': row.node_id | int, 'parent': parent, 'children': [], 'size': 1,
            'depth': parent.depth + 1 if parent else 0, 'attribute': row.attribute, 'operator': row.operator,
            'includes_null': row.includes_null, 'prediction': row.prediction, 'confidence': row.confidence | float,
            'weight': weight, 'value': row.value,
            'labels': fromjson(row.value) if row.operator == 'in' else [row.value] if row.operator == '=' else [],
            'counts': fromjson(row.class_counts) if weight > 0 else parent.counts,
            'counted': weight if weight > 0 else parent.counted,
        } %}
        {% if parent %}
            {% set test = (row.attribute, row.operator, row.value, row.includes_null) %}
            {% if test not in conditions %}
                {% do conditions.update({test: sqlgain.condition(row, columns[row.attribute], types[row.attribute])}) %}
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

{# One row per node, as a row that stops there is scored; and again for rows shared out there. #}
{% macro outcomes(tree, probabilities) %}
    {% set columns = {'sqlgain_outcome': 'integer', 'sqlgain_node_id': 'integer', 'label': 'text', 'confidence': 'double'} %}
    {% for class in tree.classes if probabilities %}
        {% do columns.update({'p' ~ loop.index0: 'double'}) %}
    {% endfor %}
    {% set rows = [] %}
    {% for node in tree.nodes %}
        {% set row = [node.id, node.prediction, node.confidence] %}
        {% for class in tree.classes if probabilities %}
            {% do row.append(node.counts.get(class, 0) | float / node.counted) %}
        {% endfor %}
        {% do rows.append([node.number] + row) %}
        {% if tree.shared and node.children %}
            {% do rows.append([node.number + tree.nodes | length] + row) %}
        {% endif %}
    {% endfor %}
    select
        sqlgain_outcome, sqlgain_node_id,
        {%- for class in tree.classes if probabilities %}
        p{{ loop.index0 }} as sqlgain_stop_{{ loop.index0 }},
        {%- endfor %}
        {{ sqlgain.from_text('label', tree.type) }} as sqlgain_stop_class,
        confidence as sqlgain_stop_confidence
    from ({{ sqlgain.constants(columns, rows) }}) as outcomes
{% endmacro %}

{# The rows of `relation` with `sqlgain_prediction`, `sqlgain_confidence`, `sqlgain_node_id` and,
   if asked for, each class's probability in `sqlgain_pn`. #}
{% macro scored_rows(relation, tree, probabilities) %}
    {% set count = tree.nodes | length %}
    {% set numbers = tree.nodes | map(attribute='number') | list %}
    {% set shared_numbers, shares = [], [] %}
    {% for number in numbers %}
        {% do shared_numbers.append(number + count) %}
    {% endfor %}
    {% for class in tree.classes if probabilities or tree.shared %}
        {% do shares.append('sqlgain_p' ~ loop.index0) %}
    {% endfor %}
    {% set greatest = sqlgain.dialect().greatest %}
    select
        *,
        {%- if tree.shared %}
        case when sqlgain_outcome < {{ count }} then sqlgain_stop_class
            else {{ sqlgain.cast_to(sqlgain.likeliest_class(tree, shares), tree.type) }}
        end as sqlgain_prediction,
        case when sqlgain_outcome < {{ count }} then sqlgain_stop_confidence
            else {{ sqlgain.greatest_of(shares) }}
        end as sqlgain_confidence
        {%- else %}
        sqlgain_stop_class as sqlgain_prediction,
        sqlgain_stop_confidence as sqlgain_confidence
        {%- endif %}
    from (
        select
            *
            {%- for share in shares %},
            {% if tree.shared -%}
            case when sqlgain_outcome < {{ count }} then sqlgain_stop_{{ loop.index0 }}
                else {{ sqlgain.dialect().least }}(1, {{ greatest }}(0, {{ sqlgain.shared_probability(tree, tree.classes[loop.index0]) }}))
            end
            {%- else %}sqlgain_stop_{{ loop.index0 }}{% endif %} as {{ share }}
            {%- endfor %}
        from (
            {%- if sqlgain.dialect().scores_by_join and sqlgain.is_bushy(tree) %}
            {{ sqlgain.stepped_rows(relation, tree) }}
            {%- else %}
            select *, {{ sqlgain.walk(tree, tree.nodes[0], numbers, shared_numbers) }} as sqlgain_stop
            from {{ relation }} as source
            {%- endif %}
        ) as walked
        join ({{ sqlgain.outcomes(tree, shares) }}) as outcomes on sqlgain_outcome = sqlgain_stop
    ) as stopped
{% endmacro %}

{# The names of the columns that scoring adds. Classes that differ only in letter case are
   numbered, because most engines would take their columns for one. #}
{% macro prediction_names(classes, probabilities, prefix) %}
    {% set names = [prefix ~ 'prediction', prefix ~ 'confidence', prefix ~ 'node_id'] %}
    {% set folded = classes | map('lower') | list %}
    {% for class in classes if probabilities %}
        {% do names.append(prefix ~ 'probability_' ~ class.replace('\x00', '\\x00') ~ ('_' ~ loop.index if folded.count(class | lower) > 1 else '')) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# One row per row of `relation`: its columns, called `names`, and those that scoring adds.
   Joins shuffle rows, so they are sorted back if they must stay `in_order`. #}
{% macro predictions(relation, names, tree, probabilities, prefix, in_order=false) %}
    {% if in_order %}
        {% set relation = '(select *, row_number() over () as sqlgain_row from ' ~ relation ~ ' as source)' %}
    {% endif %}
    {% set working = ['sqlgain_prediction', 'sqlgain_confidence', 'sqlgain_node_id'] %}
    select
        {%- for name in names %}
        {{ sqlgain.quoted(name) }},
        {%- endfor %}
        {%- for name in sqlgain.prediction_names(tree.classes, probabilities, prefix) %}
        {{ working[loop.index0] if loop.index0 < 3 else 'sqlgain_p' ~ (loop.index0 - 3) }} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from ({{ sqlgain.scored_rows(relation, tree, probabilities) }}) as scored
    {{ 'order by sqlgain_row' if in_order else '' }}
{% endmacro %}
