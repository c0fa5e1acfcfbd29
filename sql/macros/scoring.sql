{# A table of scored rows, from the tree's `outline`. #}

{# What a source's column is called while its rows are scored. The working columns have names that
   start with `sqlgain_`, so a user's column with such a name gets a second underscore. #}
{% macro name_in_scoring(name) %}
    {{ return(name[:8] ~ '_' ~ name[8:] if name[:8] | lower == 'sqlgain_' else name) }}
{% endmacro %}

{# The `outline` that `scored_rows` takes. Its `sources` are the names of the columns that it reads. #}
{% macro scoring_outline(rows, model, columns, shared) %}
    {% set renamed, sources = {}, [] %}
    {% for attribute, column in columns.items() %}
        {% do renamed.update({attribute: {
            'name': sqlgain.name_in_scoring(column.name), 'stored_type': column.stored_type, 'type': column.type,
            'part': column.part, 'origin': column.part and sqlgain.name_in_scoring(column.origin), 'placeholder': column.placeholder,
        }}) %}
        {% do sources.append(column.origin if column.part else column.name) %}
    {% endfor %}
    {{ return(dict(sqlgain.outline(rows, model, renamed, shared, true), sources=sources | unique(true) | list)) }}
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
            {% do row.append(sqlgain.class_share(node, class)) %}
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
        {{ sqlgain.from_text('label', tree.type) }} as sqlgain_stop_prediction,
        confidence as sqlgain_stop_confidence
    from ({{ sqlgain.constants(columns, rows) }}) as outcomes
{% endmacro %}

{# One row per row of `relation`: its columns called `names`, under their `name_in_scoring`, and
   the `computed` ones (a map of working names to SQL). #}
{% macro rows_to_score(relation, names, computed) -%}
    (select
        {%- for name in names %}
        {{ sqlgain.quoted(name) }} as {{ sqlgain.quoted(sqlgain.name_in_scoring(name)) }}{{ ',' if computed or not loop.last else '' }}
        {%- endfor %}
        {%- for name, value in computed.items() %}
        {{ value }} as {{ name }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as sqlgain_source)
{%- endmacro %}

{# The `rows_to_score`, with `sqlgain_outcome`,
   `sqlgain_prediction`, `sqlgain_confidence`, `sqlgain_node_id` and class n's probability in
   `sqlgain_pn`: for every row if `probabilities` is set, or else only for a row that is shared out. #}
{% macro scored_rows(relation, names, computed, tree, probabilities) %}
    {% set count = tree.nodes | length %}
    {% set columns, shares = [], [] %}
    {% for name in names %}
        {% do columns.append(sqlgain.quoted(sqlgain.name_in_scoring(name))) %}
    {% endfor %}
    {% do columns.extend(computed) %}
    {% for class in tree.classes if probabilities or tree.shared %}
        {% do shares.append('sqlgain_p' ~ loop.index0) %}
    {% endfor %}
    select
        *,
        {%- if tree.shared %}
        case when sqlgain_outcome < {{ count }} then sqlgain_stop_prediction
            else {{ sqlgain.cast_to(sqlgain.decided_class(tree, shares), tree.type) }}
        end as sqlgain_prediction,
        case when sqlgain_outcome < {{ count }} then sqlgain_stop_confidence
            else {{ sqlgain.decided_probability(tree, shares) }}
        end as sqlgain_confidence
        {%- else %}
        sqlgain_stop_prediction as sqlgain_prediction,
        sqlgain_stop_confidence as sqlgain_confidence
        {%- endif %}
    from (
        select
            {{ columns | join(', ') }},
            sqlgain_outcome, sqlgain_node_id, sqlgain_stop_prediction, sqlgain_stop_confidence
            {%- for share in shares %},
            {% if tree.shared -%}
            case when sqlgain_outcome < {{ count }} then {{ 'sqlgain_stop_' ~ loop.index0 if probabilities else 'null' }}
                else {{ sqlgain.within_0_and_1(sqlgain.shared_probability(tree, tree.classes[loop.index0])) }}
            end
            {%- else %}sqlgain_stop_{{ loop.index0 }}{% endif %} as {{ share }}
            {%- endfor %}
        from ({{ sqlgain.stopped_rows(sqlgain.rows_to_score(relation, names, computed), tree) }}) as sqlgain_walked
        join ({{ sqlgain.outcomes(tree, probabilities) }}) as sqlgain_outcomes on sqlgain_outcome = sqlgain_stop
    ) as sqlgain_stopped
{% endmacro %}

{# The rows of `relation`, with the number of each one's outcome in `sqlgain_stop`. #}
{% macro stopped_rows(relation, tree) %}
    {% if sqlgain.is_stepped(tree) %}
        {{ return(sqlgain.stepped_rows(relation, tree)) }}
    {% endif %}
    {% set numbers = tree.nodes | map(attribute='number') | list %}
    {% set shared_numbers = [] %}
    {% for number in numbers %}
        {% do shared_numbers.append(number + numbers | length) %}
    {% endfor %}
    select *, {{ sqlgain.walk(tree, tree.nodes[0], numbers, shared_numbers) }} as sqlgain_stop
    from {{ relation }} as sqlgain_source
{% endmacro %}

{# The names of the columns that scoring adds. Classes that differ only in letter case are
   numbered, because most engines would take their columns for one. #}
{% macro prediction_names(classes, probabilities, prefix) %}
    {% set names = [prefix ~ 'prediction', prefix ~ 'confidence', prefix ~ 'node_id'] %}
    {% set labels = [] %}
    {% for class in classes if probabilities %}
        {% do labels.append(sqlgain.with_escapes(class, sqlgain.dialect().name_stand_ins)) %}
    {% endfor %}
    {% set folded = labels | map('lower') | list %}
    {% for label in labels %}
        {% do names.append(prefix ~ 'probability_' ~ label ~ ('_' ~ loop.index if folded.count(label | lower) > 1 else '')) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# One row per row of `relation`: its columns, called `names`, and those that scoring adds.
   Joins shuffle rows, so they are sorted back if they must stay `in_order`. #}
{% macro predictions(relation, names, tree, probabilities, prefix, in_order=false) %}
    {% set computed = {'sqlgain_row': 'row_number() over ()'} if in_order else {} %}
    {% set working = ['sqlgain_prediction', 'sqlgain_confidence', 'sqlgain_node_id'] %}
    select
        {%- for name in names %}
        {{ sqlgain.quoted(sqlgain.name_in_scoring(name)) }} as {{ sqlgain.quoted(name) }},
        {%- endfor %}
        {%- for name in sqlgain.prediction_names(tree.classes, probabilities, prefix) %}
        {{ working[loop.index0] if loop.index0 < 3 else 'sqlgain_p' ~ (loop.index0 - 3) }} as {{ sqlgain.own_name(name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from ({{ sqlgain.scored_rows(relation, names, computed, tree, probabilities) }}) as sqlgain_scored
    {{ 'order by sqlgain_scored.sqlgain_row' if in_order else '' }}
{% endmacro %}
