{# Scoring a row that lacks a tested value as C4.5 does: by sharing it among the branches. #}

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
    {% for node in tree.nodes[1:] if node.weight > 0 and class in node.parent.shares %}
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
    {% set place = sqlgain.cast_to(count ~ ' - ' ~ sqlgain.remainder(sqlgain.greatest_of(scores), count), 'integer') %}
    {% if dialect.element %}
        {{ return(dialect.element.format(place, literals | join(', '))) }}
    {% endif %}
    case {{ place }} {% for literal in literals %}when {{ loop.index }} then {{ literal }} {% endfor %}end
{% endmacro %}

{# An expression for the predicted class, which is the likeliest unless the tree has a threshold. #}
{% macro decided_class(tree, probabilities) %}
    {% if not tree.decision %}
        {{ return(sqlgain.likeliest_class(tree, probabilities)) }}
    {% endif %}
    {% set place = tree.classes.index(tree.decision.positive) %}
    {% set others = dict(tree, classes=tree.classes[:place] + tree.classes[place + 1:]) %}
    case when {{ sqlgain.within_0_and_1(probabilities[place]) }} >= {{ sqlgain.number(tree.decision.threshold) }}
        then {{ sqlgain.literal(tree.decision.positive, tree.type) }}
        else {{ sqlgain.likeliest_class(others, probabilities[:place] + probabilities[place + 1:]) }}
    end
{% endmacro %}

{# An expression for the probability of the `decided_class`. #}
{% macro decided_probability(tree, probabilities) %}
    {% if not tree.decision %}
        {{ return(sqlgain.greatest_of(probabilities)) }}
    {% endif %}
    {% set place = tree.classes.index(tree.decision.positive) %}
    case when {{ probabilities[place] }} >= {{ sqlgain.number(tree.decision.threshold) }} then {{ probabilities[place] }}
        else {{ sqlgain.greatest_of(probabilities[:place] + probabilities[place + 1:]) }}
    end
{% endmacro %}

{# Rounding can take a sum of differences just past either end. #}
{% macro within_0_and_1(probability) -%}
    {{ sqlgain.dialect().least }}(1, {{ sqlgain.dialect().greatest }}(0, {{ sqlgain.as_double(probability) }}))
{%- endmacro %}
