{# Rows that stop short of a leaf, because the tree has no branch for their value. #}

{# The nodes of a `scoring_outline` at which a row could stop so, with what each does take. #}
{% macro open_nodes(tree) %}
    {% set open = [] %}
    {% for node in tree.nodes if node.children %}
        {% set operators = node.children | map(attribute='operator') | list %}
        {% set attribute = node.children[0].attribute %}
        {% set takes_missing = attribute in tree.shared or node.children | selectattr('includes_null') | list %}
        {% set takes_any_value = '>' in operators or 'is not null' in operators %}
        {% if not (takes_missing and takes_any_value) %}
            {% do open.append({'node': node, 'attribute': attribute, 'takes_missing': takes_missing, 'takes_any_value': takes_any_value}) %}
        {% endif %}
    {% endfor %}
    {{ return(open) }}
{% endmacro %}

{# The values that have a branch wherever they may arrive, at these `nodes` that test one attribute,
   parents first. #}
{% macro safe_labels(nodes) %}
    {% set unsafe, candidates = {}, nodes[0].children | sum(attribute='labels', start=[]) %}
    {% for node in nodes %}
        {% set branches = sqlgain.keyed(node.children | sum(attribute='labels', start=[])) %}
        {% set above = namespace(step=node) %}
        {% for _ in range(node.depth) if above.step.attribute != node.children[0].attribute %}
            {% set above.step = above.step.parent %}
        {% endfor %}
        {# Below an earlier test of the attribute, only the values that passed it arrive. #}
        {% do unsafe.update(sqlgain.keyed((above.step.labels or candidates) | reject('in', branches))) %}
    {% endfor %}
    {{ return(candidates | reject('in', unsafe) | list) }}
{% endmacro %}

{# Conditions on one column each. A row that stops at one of the `open_nodes` meets one of them. Few
   others do, and they are much quicker than finding where a row stops. #}
{% macro stop_tests(tree, open) %}
    {% set tests = [] %}
    {% for attribute, column in tree.columns.items() %}
        {% set here = open | selectattr('attribute', 'eq', attribute) | list %}
        {% if here | rejectattr('takes_missing') | list %}
            {% do tests.append(tree.missing[attribute]) %}
        {% endif %}
        {% set nodes = here | rejectattr('takes_any_value') | map(attribute='node') | list %}
        {% if nodes %}
            {% do tests.append(sqlgain.is_none_of(sqlgain.value_of(column), sqlgain.safe_labels(nodes), tree.types[attribute])) %}
        {% endif %}
    {% endfor %}
    {{ return(tests) }}
{% endmacro %}

{# The condition that `value` is known, and is none of these `labels` of `type`. Among several conditions, DuckDB
   runs NOT IN as one comparison after another. A search of a list is many times quicker, and so is a join.
   The search finds NULL in a list that has it. #}
{% macro is_none_of(value, labels, type) -%}
    {%- if not labels -%}
        {{ value }} is not null
    {%- elif not sqlgain.dialect().scores_by_join -%}
        {{ value }} not in ({{ sqlgain.literals(labels, type) | join(', ') }})
    {%- elif labels | length > sqlgain.longest_list() -%}
        {{ value }} not in (select sqlgain_label_0 from ({{ sqlgain.dictionary(labels, type, 0) }}) as safe)
    {%- else -%}
        {{ sqlgain.position_in(value, ['null'] + sqlgain.literals(labels, type)) }} is null
    {%- endif -%}
{%- endmacro %}

{# One row for each of the `stop_tests` that some row meets. Taken one at a time, DuckDB answers them
   from a table's dictionaries and ranges, without reading its rows. #}
{% macro met_stop_tests(relation, tree) %}
    {% set rows = sqlgain.rows_to_score(relation, tree.sources, {}) %}
    {% for test in sqlgain.stop_tests(tree, sqlgain.open_nodes(tree)) %}
    {{ 'union all' if not loop.first else '' }} (select 1 from {{ rows }} as sqlgain_scored where {{ test }} limit 1)
    {% endfor %}
{% endmacro %}

{# One row per (tested column, each of its three commonest values with no branch). `attribute` is the
   column's place in the tree's, and `value` is in quotes, or NULL for a missing one. #}
{% macro unseen_values(relation, tree) %}
    {% set attributes, stops = tree.columns | list, [] %}
    {% set open = sqlgain.open_nodes(tree) %}
    {% for stop in open %}
        {% do stops.append([stop.node.number, attributes.index(stop.attribute)]) %}
    {% endfor %}
    {% set suspects = sqlgain.filtered(sqlgain.rows_to_score(relation, tree.sources, {}), sqlgain.chain(sqlgain.stop_tests(tree, open), 'or')) %}
    select
        attribute, '"' || substr(value, 1, 60) || '"' as value, column_rows, known_rows,
        (select count(*) from {{ relation }} as sqlgain_source) as all_rows
    from (
        select
            attribute, value,
            sum(row_count) over (partition by attribute) as column_rows,
            sum(case when value is null then 0 else row_count end) over () as known_rows,
            row_number() over (partition by attribute order by row_count desc, value is null, value) as place
        from (
            select attribute, value, count(*) as row_count
            from (
                select
                    sqlgain_column as attribute,
                    case sqlgain_column
                        {%- for number in stops | map('last') | unique %}
                        {%- set column = tree.columns[attributes[number]] %}
                        when {{ number }} then {{ sqlgain.as_text(sqlgain.value_of(column), column.type) }}
                        {%- endfor %}
                    end as value
                from ({{ sqlgain.stopped_rows(suspects, tree) }}) as sqlgain_walked
                join ({{ sqlgain.constants({'sqlgain_open': 'integer', 'sqlgain_column': 'integer'}, stops) }}) as sqlgain_stops
                    on sqlgain_open = sqlgain_stop
            ) as sqlgain_stopped
            group by attribute, value
        ) as counted
    ) as placed
    where place <= 3
    order by column_rows desc, attribute, place
{% endmacro %}

{# The `rows` of `unseen_values` in words, and whether they are `too_many` to be an accident: over
   half of 100 rows or more, not counting missing values. None if every row reached a leaf. #}
{% macro unseen_finding(rows, tree) %}
    {% set attributes, values, counts, phrases = tree.columns | list, {}, {}, [] %}
    {% for attribute, value, column_rows, _, _ in rows %}
        {% set name = attributes[attribute | int] %}
        {% do values.setdefault(name, []).append(value or 'missing') %}
        {% do counts.update({name: column_rows | int}) %}
    {% endfor %}
    {% if not counts %}
        {{ return(none) }}
    {% endif %}
    {% for name in (counts | list)[:5] %}
        {% do phrases.append('"' ~ name ~ '" in ' ~ sqlgain.with_commas(counts[name]) ~ ' (such as ' ~ values[name] | join(', ') ~ ')') %}
    {% endfor %}
    {% set known_rows, all_rows = rows[0][3] | int, rows[0][4] | int %}
    {{ return({
        'text': 'The tree has no branch for a value in ' ~ sqlgain.with_commas(counts.values() | sum) ~ ' of ' ~ sqlgain.with_commas(all_rows) ~ ' rows: '
            ~ phrases | join('; ') ~ ('; and other columns.' if counts | length > 5 else '.'),
        'too_many': all_rows >= 100 and 2 * known_rows > all_rows,
    }) }}
{% endmacro %}
