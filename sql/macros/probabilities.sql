{# What each node of a tree's `outline` gives the rows that stop there: `shares` (a probability for
   each class that has one), a `prediction`, and the `confidence` in it. #}

{# Each class's part of the weights in `counts`. #}
{% macro shares_of(counts) %}
    {% set total, shares = counts.values() | sum, {} %}
    {% for class, weight in counts.items() %}
        {% do shares.update({class: weight / total}) %}
    {% endfor %}
    {{ return(shares) }}
{% endmacro %}

{# Hierarchical shrinkage (Agarwal and others, 2022). A node's probability is its parent's, plus
   their difference in rate times

       1 / (1 + strength / the parent's weight + prior / its own weight).

   That factor falls along a path, so the probability is an average of the path's rates. The root
   has every class, if only by the `prior`, so none is 0 or 1. #}
{% macro shrink(nodes, classes, shrinkage) %}
    {% set root = nodes[0] %}
    {% set at_root, rates = {}, {} %}
    {% for class in classes %}
        {% do at_root.update({class: root.counts.get(class, shrinkage.prior / 2)}) %}
    {% endfor %}
    {% set shrunk = {root.number: sqlgain.shares_of(at_root)} %}
    {% for node in nodes %}
        {% do rates.update({node.number: node.shares if node.parent else shrunk[root.number]}) %}
        {% if node.parent %}
            {% set shares = dict(shrunk[node.parent.number]) %}
            {% for class, rate in rates[node.parent.number].items() if node.weight > 0 %}
                {% set damping = 1 + shrinkage.strength / node.parent.weight + shrinkage.prior / node.weight %}
                {% do shares.update({class: shares[class] + (node.shares.get(class, 0) - rate) / damping}) %}
            {% endfor %}
            {% do shrunk.update({node.number: shares}) %}
        {% endif %}
        {% do node.update(shares=sqlgain.kept_ahead(shrunk[node.number], node.prediction)) %}
        {% do node.update(confidence=node.shares[node.prediction]) %}
    {% endfor %}
{% endmacro %}

{# The probabilities nearest to `shares` in which `leader` is the likeliest class: it and those that
   would pass it share their total equally, but for a millionth that goes to the leader. #}
{% macro kept_ahead(shares, leader) %}
    {% set lead = 1e-6 %}
    {% if shares | length == 1 or shares[leader] * (1 - lead) > (shares.values() | sort)[-2] %}
        {{ return(shares) }}
    {% endif %}
    {% set pooled, kept = {leader: shares[leader]}, dict(shares) %}
    {% for class, share in shares | dictsort(by='value', reverse=true) if class != leader %}
        {% if share >= (1 - lead) * (pooled.values() | sum) / (pooled | length) %}
            {% do pooled.update({class: share}) %}
        {% endif %}
    {% endfor %}
    {% set level = (pooled.values() | sum) / (pooled | length) %}
    {% for class in pooled %}
        {% do kept.update({class: level * (1 + lead * (pooled | length - 1) if class == leader else 1 - lead)}) %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}

{# Have `tree` predict `positive` where its probability is at least `threshold`, and elsewhere the
   likeliest of the other classes. #}
{% macro apply_threshold(tree, positive, threshold) %}
    {% set others = tree.classes | reject('eq', positive) | list %}
    {% for node in tree.nodes if others %}
        {% if node.shares.get(positive, 0) >= threshold %}
            {% do node.update(prediction=positive) %}
        {% elif node.prediction == positive %}
            {% do node.update(prediction=others[0]) %}
            {% for class in others if node.shares.get(class, 0) > node.shares.get(node.prediction, 0) %}
                {% do node.update(prediction=class) %}
            {% endfor %}
        {% endif %}
        {% do node.update(confidence=node.shares.get(node.prediction, 0)) %}
    {% endfor %}
    {% do tree.update(decision={'positive': positive, 'threshold': threshold} if others else none) %}
{% endmacro %}

{% macro class_share(node, class) %}
    {{ return(node.shares.get(class, 0)) }}
{% endmacro %}
