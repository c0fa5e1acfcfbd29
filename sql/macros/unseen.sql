{# Rows that stop short of a leaf, because the tree has no branch for their value. #}

{# The nodes of a `scoring_outline` at which a row could stop so. #}
{% macro open_nodes(tree) %}
    {% set open = [] %}
    {% for node in tree.nodes if node.children %}
        {% set operators = node.children | map(attribute='operator') | list %}
        {% set takes_missing = node.children[0].attribute in tree.shared or node.children | selectattr('includes_null') | list %}
        {% if not (takes_missing and ('>' in operators or 'is not null' in operators)) %}
            {% do open.append(node) %}
        {% endif %}
    {% endfor %}
    {{ return(open) }}
{% endmacro %}

{# One row per (tested column, each of its three commonest values with no branch), and one with no
   `attribute` for all other rows. `attribute` is the column's place in the tree's, and `value` is in
   quotes, or NULL for a missing one. #}
{% macro unseen_values(relation, tree) %}
    {% set attributes, stops = tree.columns | list, [] %}
    {% for node in sqlgain.open_nodes(tree) %}
        {% do stops.append([node.number, attributes.index(node.children[0].attribute)]) %}
    {% endfor %}
    select attribute, '"' || substr(value, 1, 60) || '"' as value, column_rows, known_rows, all_rows
    from (
        select
            attribute, value,
            sum(row_count) over (partition by attribute) as column_rows,
            sum(case when value is null then 0 else row_count end) over () as known_rows,
            sum(row_count) over () as all_rows,
            row_number() over (partition by attribute order by row_count desc, value is null, value) as place
        from (
            select attribute, value, count(*) as row_count
            from (
                select
                    sqlgain_column as attribute,
                    case when sqlgain_column is not null then case sqlgain_column
                        {%- for number in stops | map('last') | unique %}
                        {%- set column = tree.columns[attributes[number]] %}
                        when {{ number }} then {{ sqlgain.as_text(sqlgain.value_of(column), column.type) }}
                        {%- endfor %}
                    end end as value
                from ({{ sqlgain.stopped_rows(sqlgain.rows_to_score(relation, tree.sources, {}), tree) }}) as walked
                left join ({{ sqlgain.constants({'sqlgain_open': 'integer', 'sqlgain_column': 'integer'}, stops) }}) as stops
                    on sqlgain_open = sqlgain_stop
            ) as stopped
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
    {% for attribute, value, column_rows, _, _ in rows if attribute is not none %}
        {% set name = attributes[attribute | int] %}
        {% do values.setdefault(name, []).append(value or 'missing') %}
        {% do counts.update({name: column_rows | int}) %}
    {% endfor %}
    {% if not counts %}
        {{ return(none) }}
    {% endif %}
    {% for name in (counts | list)[:5] %}
        {% do phrases.append('"' ~ name ~ '" in ' ~ '{:,}'.format(counts[name]) ~ ' (such as ' ~ values[name] | join(', ') ~ ')') %}
    {% endfor %}
    {% set known_rows, all_rows = rows[0][3] | int, rows[0][4] | int %}
    {{ return({
        'text': 'The tree has no branch for a value in {:,} of {:,} rows: '.format(counts.values() | sum, all_rows)
            ~ phrases | join('; ') ~ ('; and other columns.' if counts | length > 5 else '.'),
        'too_many': all_rows >= 100 and 2 * known_rows > all_rows,
    }) }}
{% endmacro %}
