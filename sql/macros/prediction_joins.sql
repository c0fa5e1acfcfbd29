{# Finding where rows stop in a bushy tree. A vectorized engine pays for every WHEN of a CASE in
   every batch of rows, so there a join per level beats one expression many times over. #}

{# Whether rows find their way through this tree by `stepped_rows`: it is bushy, or lists very many values. #}
{% macro is_stepped(tree) %}
    {% set depth = tree.nodes | map(attribute='depth') | max %}
    {% set longest = tree.nodes | map(attribute='labels') | map('length') | max %}
    {% set is_large = tree.nodes | length > 8 * depth or longest > sqlgain.longest_list() %}
    {{ return(sqlgain.dialect().scores_by_join and 0 < depth <= 100 and is_large) }}
{% endmacro %}

{# How each tested attribute picks one of its numbered `branches`: 0 is for a value that the tree does
   not know, and 1 for a missing one. A number is compared with a `threshold`, whose kind is numbered
   in `types`: 2 is low and 3 is high. Any other has its branch in some bits of a `word`: 2 for
   `presence`, or else the code that `labels` gives. #}
{% macro tested_attributes(tree) %}
    {% set attributes, types = {}, {} %}
    {% for name, tests in tree.nodes[1:] | groupby('attribute', case_sensitive=true) %}
        {% set operators = tests | map(attribute='operator') | list %}
        {% set attribute = {'number': loop.index0, 'labels': {}, 'threshold': 0, 'presence': 'is not null' in operators} %}
        {% if '<=' in operators or '>' in operators %}
            {% do attribute.update(threshold=types.setdefault((tree.columns[name].type, tree.types[name]), types | length + 1)) %}
        {% endif %}
        {% set labels = {} %}
        {% for test in tests %}
            {% do labels.update(sqlgain.keyed(test.labels)) %}
        {% endfor %}
        {% for label in labels %}
            {% do attribute.labels.update({label: loop.index + 1}) %}
        {% endfor %}
        {% do attribute.update(branches=[labels | length + 2, 4] | max, word=0, shift=0, mask=0) %}
        {% do attributes.update({name: attribute}) %}
    {% endfor %}
    {% set free = namespace(word=0, shift=0) %}
    {% for attribute in attributes.values() if not attribute.threshold %}
        {% set bits = sqlgain.bit_length(attribute.branches - 1) %}
        {% if free.shift + bits > 63 %}
            {% set free.word = free.word + 1 %}
            {% set free.shift = 0 %}
        {% endif %}
        {% do attribute.update(word=free.word, shift=free.shift, mask=2 ** bits - 1) %}
        {% set free.shift = free.shift + bits %}
    {% endfor %}
    {{ return([attributes, types]) }}
{% endmacro %}

{# The branch of a row's value, for an attribute that has no threshold. #}
{% macro branch_code(tree, name, attribute) -%}
    {%- set value = sqlgain.value_of(tree.columns[name]) -%}
    {%- if attribute.presence -%}
        case when {{ tree.missing[name] }} then 1 else 2 end
    {%- elif attribute.labels | length > sqlgain.longest_list() -%}
        coalesce(sqlgain_code_{{ attribute.number }} + 1, case when {{ value }} is null then 1 else 0 end)
    {%- else -%}
        {#- Unlike COALESCE, GREATEST is computed once for each value of a compressed column. -#}
        greatest({{ sqlgain.position_in(value, ['null'] + sqlgain.literals(attribute.labels, tree.types[name])) }}, 0)
    {%- endif -%}
{%- endmacro %}

{# The rows of `relation`, with each number in `sqlgain_value_n` and the codes in `sqlgain_word_n`. #}
{% macro tested_values(relation, tree, attributes) %}
    select
        source.*
        {%- for name, attribute in attributes.items() if attribute.threshold %},
        {{ sqlgain.value_of(tree.columns[name]) }} as sqlgain_value_{{ attribute.number }}
        {%- endfor %}
        {%- for word, coded in attributes.items() | rejectattr('1.threshold') | groupby('1.word') %},
        {% for name, attribute in coded -%}
            ({{ sqlgain.branch_code(tree, name, attribute) }} * {{ 2 ** attribute.shift }}::bigint){{ ' | ' if not loop.last else '' }}
        {%- endfor %} as sqlgain_word_{{ word }}
        {%- endfor %}
    from {{ relation }} as source
    {%- for name, attribute in attributes.items() if attribute.labels | length > sqlgain.longest_list() %}
    left join ({{ sqlgain.dictionary(attribute.labels, tree.types[name], attribute.number) }}) as dictionary_{{ attribute.number }}
        on sqlgain_label_{{ attribute.number }} = {{ sqlgain.value_of(tree.columns[name]) }}
    {%- endfor %}
{% endmacro %}

{# The routes that leave the nodes of one `level` are numbered from 1, with one for each branch of a
   node's attribute. Gives each node's first, and the number after the last. #}
{% macro first_routes(level, attributes) %}
    {% set firsts, next = {}, namespace(route=1) %}
    {% for node in level if node.children %}
        {% do firsts.update({node.number: next.route}) %}
        {% set next.route = next.route + attributes[node.children[0].attribute].branches %}
    {% endfor %}
    {{ return([firsts, next.route]) }}
{% endmacro %}

{# The branches that lead to `node`, as a JSON list. #}
{% macro branches_to(tree, node, attribute) -%}
    {%- set codes = attribute.labels -%}
    [{% for label in node.labels %}{{ codes[label] }},{% endfor -%}
    {{ '1,' if node.includes_null and node.attribute not in tree.shared else '' -}}
    {{ {'<=': 2, '>': 3, 'is not null': 2}.get(node.operator, 'null') }}]
{%- endmacro %}

{# One row per route that leads to a node of `level`, with that node's own test and first route.
   `firsts` has those of the level above. A row that is shared out stays at its parent. #}
{% macro step_routes(tree, level, firsts, attributes) %}
    {% set rows, next_firsts = [], sqlgain.first_routes(level, attributes)[0] %}
    {% for node in level %}
        {% set way = [firsts[node.parent.number], sqlgain.branches_to(tree, node, attributes[node.attribute])] if node.parent else [1, '[0]'] %}
        {% if node.children %}
            {% set test = node.children[0] %}
            {% set tested = attributes[test.attribute] %}
            {% do rows.append(way + [node.number, next_firsts[node.number], tested.number, test.value if tested.threshold else none]) %}
        {% else %}
            {% do rows.append(way + [node.number, none, none, none]) %}
        {% endif %}
        {% if node.attribute in tree.shared and node is sameas node.parent.children[0] %}
            {% do rows.append([way[0], '[1]', node.parent.number + tree.nodes | length, none, none, none]) %}
        {% endif %}
    {% endfor %}
    select first_route + unnest(cast(branches as integer[])) as route, child, next_route, attribute, label
    from ({{ sqlgain.constants({
        'first_route': 'integer', 'branches': 'text', 'child': 'integer', 'next_route': 'integer', 'attribute': 'integer', 'label': 'text',
    }, rows) }}) as nodes
{% endmacro %}

{% macro most_filled_routes() %}
    {{ return(100000) }}
{% endmacro %}

{# The join that takes rows along `routes`, whose numbers are below `count`. Route 0 is for the rows
   that have stopped. An inner join on every number is an array look-up, and twice as fast as an outer
   one, so the numbers that lead nowhere are filled in unless they are too many. #}
{% macro step_join(routes, count, attributes, types) %}
    {% set is_filled = count <= sqlgain.most_filled_routes() %}
    {{ 'join' if is_filled else 'left join' }} (
        select
            cast(route as integer) as sqlgain_route, coalesce(child, 0) as sqlgain_child,
            coalesce(next_route, 0) as sqlgain_first, attribute as sqlgain_attribute
            {%- for name in ['threshold', 'word', 'shift', 'mask'] %},
            coalesce([{{ attributes.values() | join(', ', attribute=name) }}][attribute + 1], 0)::bigint as sqlgain_{{ name }}
            {%- endfor %}
            {%- for (_, type), number in types.items() %},
            {{ sqlgain.cast_to('case when sqlgain_threshold = ' ~ number ~ ' then label end', type) }} as sqlgain_threshold_{{ number }}
            {%- endfor %}
        from {% if is_filled %}range({{ count }}) as numbers (route) left join ({{ routes }}) as given using (route){% else %}({{ routes }}) as given{% endif %}
    ) as routes on sqlgain_route = sqlgain_next
{% endmacro %}

{# Of the columns that `prefix` and one of `numbers` name, the one whose number is `chosen`, or else the last. #}
{% macro chosen_column(prefix, numbers, chosen) -%}
    {%- if numbers | length == 1 -%}
        {{ prefix }}{{ numbers[0] }}
    {%- else -%}
        case {{ chosen }} {% for number in numbers[:-1] %}when {{ number }} then {{ prefix }}{{ number }} {% endfor %}else {{ prefix }}{{ numbers[-1] }} end
    {%- endif -%}
{%- endmacro %}

{# The branch that a row takes after a `step_join`, where its node tests one of the `tested` attributes.
   A row that has stopped reads no bits, and takes branch 0. #}
{% macro branch_taken(tested) -%}
    case sqlgain_threshold
        {%- for threshold, alike in tested | groupby('threshold') %}
        when {{ threshold }} then
        {%- if threshold %}
            {%- set value = sqlgain.chosen_column('sqlgain_value_', alike | map(attribute='number') | unique | list, 'sqlgain_attribute') %}
            coalesce(cast({{ value }} > sqlgain_threshold_{{ threshold }} as integer) + 2, 1)
        {%- else %}
            {%- set word = sqlgain.chosen_column('sqlgain_word_', alike | map(attribute='word') | unique | list, 'sqlgain_word') %}
            cast(({{ word }} >> sqlgain_shift) & sqlgain_mask as integer)
        {%- endif %}
        {%- endfor %}
        else 0
    end
{%- endmacro %}

{# The rows of `relation` with `sqlgain_stop`, as the `walk` macro would give it. Step n takes them
   to the nodes at depth n, and finds the route by which each leaves. A child's number is above
   its parent's. #}
{% macro stepped_rows(relation, tree) %}
    {% set attributes, types = sqlgain.tested_attributes(tree) %}
    {% set above = namespace(firsts={}, count=2) %}
    with sqlgain_start as (
        select *, 0 as sqlgain_stop, 1 as sqlgain_next
        from ({{ sqlgain.tested_values(relation, tree, attributes) }}) as tested
    )
    {%- for depth, level in tree.nodes | groupby('depth') %},
    {%- set tested = [] %}
    {%- for node in level if node.children %}
        {%- do tested.append(attributes[node.children[0].attribute]) %}
    {%- endfor %}
    sqlgain_step_{{ depth }} as (
        select
            previous.* replace (
                greatest(sqlgain_child, sqlgain_stop) as sqlgain_stop
                {%- if tested %},
                sqlgain_first + {{ sqlgain.branch_taken(tested) }} as sqlgain_next
                {%- endif %}
            )
        from {{ 'sqlgain_step_' ~ (depth - 1) if depth else 'sqlgain_start' }} as previous
        {{ sqlgain.step_join(sqlgain.step_routes(tree, level, above.firsts, attributes), above.count, attributes, types) }}
    )
    {%- set numbering = sqlgain.first_routes(level, attributes) %}
    {%- set above.firsts = numbering[0] %}
    {%- set above.count = numbering[1] %}
    {%- if loop.last %}
    select * from sqlgain_step_{{ depth }}
    {%- endif %}
    {%- endfor %}
{% endmacro %}
