{# Reading a tree table, which anyone may have edited. #}

{# The `nodes` of the tree in `table`, parents first, and its `model`. #}
{% macro stored_tree(table) %}
    {% set needed = [
        'node_id', 'parent_id', 'is_leaf', 'attribute', 'operator', 'value', 'includes_null', 'split_attribute',
        'row_count', 'class_counts', 'prediction', 'confidence', 'model',
    ] %}
    {% set fields = {} %}
    {% for column in table.columns if column.name | lower in needed %}
        {% do fields.update({column.name | lower: sqlgain.quoted(column.name) ~ ' as ' ~ sqlgain.quoted(column.name | lower)}) %}
    {% endfor %}
    {% set nodes = [] %}
    {% if 'model' in fields %}
        {# The title names the whole table, even under --empty and --sample. #}
        {% set truths = {true: true, false: false, 'true': true, 'false': false} %}
        {% for row in run_query('select ' ~ fields.values() | join(', ') ~ ' from ' ~ table.title).rows %}
            {% set node = dict(row.items()) %}
            {# The table may have passed through an engine or a file that has no booleans. #}
            {% do nodes.append(dict(node, is_leaf=truths.get(node.is_leaf), includes_null=truths.get(node.includes_null))) %}
        {% endfor %}
    {% endif %}
    {% set text = nodes | map(attribute='model') | select('string') | first | default('') %}
    {% set model = fromjson(text) %}
    {# A newer format may have other columns, so its version is read before anything else. #}
    {% set known = sqlgain.limits().tree_format %}
    {% if model.format_version is number and model.format_version > known %}
        {% do sqlgain.refuse(
            '`tree` ' ~ table.title ~ ' has tree format ' ~ model.format_version ~ ', and this package reads up to '
            ~ known ~ '. Upgrade sqlgain in packages.yml.'
        ) %}
    {% endif %}
    {% set absent = needed | reject('in', fields) | list %}
    {% if absent %}
        {% do sqlgain.refuse(
            '`tree` ' ~ table.title ~ ' is not a tree table: it lacks ' ~ sqlgain.listed(absent, 3) ~ '. Name a table that grow wrote.'
        ) %}
    {% endif %}
    {% set nodes = nodes | selectattr('node_id', 'number') | sort(attribute='node_id') %}
    {% set damage = sqlgain.model_damage(nodes, model) or sqlgain.nodes_damage(nodes, model) %}
    {% if damage %}
        {% do sqlgain.refuse('`tree` ' ~ table.title ~ ' is damaged: ' ~ damage ~ '. Restore it, or grow the tree again.') %}
    {% endif %}
    {{ return({'nodes': nodes, 'model': model}) }}
{% endmacro %}

{% macro is_list_of(values, test) %}
    {{ return(values is defined and values is sequence and values is not string and values is not mapping and not values | reject(test) | list) }}
{% endmacro %}

{# Whether `values` are numbers or booleans if they should be. The engine reads other types. #}
{% macro are_of_type(values, type) %}
    {% set number = '(?ai)-?([0-9]*[.]?[0-9]+(e[+-]?[0-9]+)?|inf(inity)?)' %}
    {% set pattern = {'boolean': 'true|false', 'integer': '-?[0-9]+', 'decimal': number, 'float': number}.get(sqlgain.family(type)) %}
    {% for value in values if pattern and not modules.re.fullmatch(pattern, value) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{% macro model_damage(nodes, model) %}
    {% if not (nodes and nodes[0].parent_id is none and nodes[0].model and model is mapping) %}
        {{ return('it has no root with a model') }}
    {% elif not (
        sqlgain.is_list_of(model.classes, 'string') and sqlgain.is_list_of(model.columns, 'mapping')
        and model.classes | unique(true) | list == model.classes and model.target_edges is defined
        and model.options is mapping and model.options.algorithm in (['auto', 'id3', 'c45'] if model.classes else ['auto'])
    ) %}
        {{ return('its model is malformed') }}
    {% elif model.get('positive') not in [none] + model.classes %}
        {{ return('its positive class is unknown') }}
    {% elif model.shrinkage and not (
        model.shrinkage.strength is number and model.shrinkage.prior is number and model.options.algorithm == 'auto' and model.classes
        and 0 <= model.shrinkage.strength < 1e308 and 0 < model.shrinkage.prior < 1e308
    ) %}
        {{ return('its shrinkage is malformed') }}
    {% elif model.node_count != nodes | length %}
        {{ return('it has ' ~ nodes | length ~ ' rows, but was stored with ' ~ model.node_count) }}
    {% endif %}
    {% set types = model.columns | map(attribute='type') | list + model.columns | map(attribute='stored_type') | list %}
    {% for type in [model.target_type] + types if type is not string or not sqlgain.family(type) %}
        {{ return('its model names an unknown type') }}
    {% endfor %}
    {% for column in model.columns if column.part and not (column.part in ['hour', 'weekday', 'month'] and column.origin is string) %}
        {{ return('its model names an unknown part of a date') }}
    {% endfor %}
    {% for column in model.columns if column.get('placeholder') is not none
        and not (column.placeholder is string and sqlgain.are_of_type([column.placeholder], column.type)) %}
        {{ return('its model has a malformed placeholder') }}
    {% endfor %}
    {% if model.target_edges is none and not sqlgain.are_of_type(model.classes, model.target_type) %}
        {{ return('its classes are not of type ' ~ model.target_type) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{% macro nodes_damage(nodes, model) %}
    {% set types, seen, parents = {}, {}, {} %}
    {% for column in model.columns if column.name is string %}
        {% do types.update({column.name: column.type}) %}
    {% endfor %}
    {% for node in nodes %}
        {% set parent = seen.get(node.parent_id) %}
        {% if node.node_id in seen %}
            {% set damage = 'appears twice' %}
        {% elif seen and parent is none %}
            {% set damage = 'has no parent' %}
        {% else %}
            {% set damage = sqlgain.counts_damage(node, model.classes) if model.classes else sqlgain.estimate_damage(node) %}
            {% set damage = damage or (parent and sqlgain.branch_damage(node, parent, types)) %}
        {% endif %}
        {% if damage %}
            {{ return('node ' ~ node.node_id ~ ' ' ~ damage) }}
        {% endif %}
        {% do seen.update({node.node_id: node}) %}
        {% do parents.update({node.parent_id: true}) %}
    {% endfor %}
    {% for node in nodes %}
        {% if node.is_leaf != (node.node_id not in parents) %}
            {{ return('node ' ~ node.node_id ~ ' has lost or gained its branches') }}
        {% elif node.row_count == 0 and (loop.first or not node.is_leaf) %}
            {{ return('node ' ~ node.node_id ~ ' has no rows') }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro counts_damage(node, classes) %}
    {% set counts = fromjson(node.class_counts | string) %}
    {% if counts is not mapping or counts.values() | reject('number') | list %}
        {{ return('has unreadable counts') }}
    {% elif node.prediction not in classes or counts | reject('in', classes) | list %}
        {{ return('names an unknown class') }}
    {% endif %}
    {% set total = counts.values() | sum %}
    {% set adds_up = (total - node.row_count | float(-1)) | abs <= 1e-6 * total < 1e300
        and not counts.values() | reject('gt', 0) | list and 0 <= node.confidence | float(-1) <= 1 + 1e-9 %}
    {{ return(none if adds_up else 'has counts that do not add up') }}
{% endmacro %}

{% macro estimate_damage(node) %}
    {% if not (node.prediction is string and sqlgain.are_of_type([node.prediction], 'double')) %}
        {{ return('predicts no number') }}
    {% endif %}
    {{ return(none if 0 < node.row_count | float(-1) < 1e300 else 'has no count') }}
{% endmacro %}

{% macro branch_damage(node, parent, types) %}
    {% set values = fromjson(node.value | string) if node.operator == 'in' else [node.value] %}
    {% if node.attribute not in types %}
        {{ return('tests an unknown column') }}
    {% elif node.attribute != parent.split_attribute %}
        {{ return('tests the wrong column') }}
    {% elif node.operator not in ['=', '<=', '>', 'in', 'is null', 'is not null'] %}
        {{ return('has an unknown operator') }}
    {% elif node.operator in ['is null', 'is not null'] %}
        {{ return(none) }}
    {% elif node.value is not string %}
        {{ return('has no value') }}
    {% elif not (values and sqlgain.is_list_of(values, 'string')) %}
        {{ return('has no list of values') }}
    {% elif not sqlgain.are_of_type(values, types[node.attribute]) %}
        {{ return('has a value that is not of type ' ~ types[node.attribute]) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
