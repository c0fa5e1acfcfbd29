{# Packed counts: encoded rows counted by node, or by pair of attributes, for all of them at once.

   Several attributes' codes are grouped as one key, which takes fewer passes over the rows. The
   engine routes and counts; DuckDB sums each attribute's counts back out of the keys. #}

{# One row per row of `rows` and child that it goes to. `splits` says where each node reads its
   code, and `routes` where each of its branches leads. A branch is the code itself or, under a
   `cut`, 0 for missing, 1 for low and 2 for high. A row that is shared out has several routes.
   `amounts` maps the columns to carry on to their SQL. #}
{% macro routed_rows(rows, layout, splits, routes, amounts) %}
    {% set words = splits | map(attribute=1) | unique | sort %}
    select
        {% for word in range(layout.words) %}w{{ word }}, {% endfor %}
        {%- for name, amount in amounts.items() %}{{ amount }} as {{ name }}, {% endfor %}
        child * {{ 2 ** layout.class_bits }} + {{ sqlgain.slot_class('slot', layout.class_bits) }} as slot
    from (
        select *, {{ sqlgain.bit_field(sqlgain.picked_word(words), 'shift', 'mask') }} as code
        from {{ rows }} as parent_rows
        {{ sqlgain.lookup('splits', {
            'node': 'integer', 'word': 'integer', 'shift': 'integer', 'mask': 'bigint',
            'cut': 'integer', 'first_route': 'integer',
        }, splits, sqlgain.slot_node('slot', layout.class_bits)) }}
    ) as coded
    {{ sqlgain.lookup(
        'routes', {'route': 'bigint', 'child': 'integer', 'share': 'double'}, routes,
        'first_route + case when cut = 0 or code = 0 then code when code <= cut then 1 else 2 end'
    ) }}
{% endmacro %}

{# The same where each row has one route or none, from arrays in place of joins. `splits` maps each
   of their columns to its values by node, and `children` has each route's child, or -1. #}
{% macro indexed_routed_rows(rows, layout, splits, children, amounts) %}
    {% set element, node = sqlgain.dialect().json_element.format, sqlgain.slot_node('slot', layout.class_bits) %}
    {% set once, of_node = sqlgain.dialect().computed_once.format, {} %}
    {% for name, values in splits.items() %}
        {% do of_node.update({name: element(values | join(','), node)}) %}
    {% endfor %}
    {% set word = sqlgain.picked_word(splits.word | unique | sort, of_node.word) %}
    {% set branch = 'case when cut = 0 or code = 0 then code when code <= cut then 1 else 2 end' %}
    select
        {% for word in range(layout.words) %}w{{ word }}, {% endfor %}
        {%- for name in amounts %}{{ name }}, {% endfor %}
        child * {{ 2 ** layout.class_bits }} + {{ sqlgain.slot_class('slot', layout.class_bits) }} as slot
    from (
        select *, {{ once(element(children | join(','), of_node.first_route ~ ' + ' ~ branch)) }} as child
        from (
            select *, {{ of_node.cut }} as cut, {{ sqlgain.cast_to(sqlgain.bit_field(word, of_node.shift, of_node.mask), 'integer') }} as code
            from {{ rows }} as parent_rows
            {{ sqlgain.dialect().fence }}
        ) as coded
        {{ sqlgain.dialect().fence }}
    ) as routed
    where child >= 0
{% endmacro %}

{% macro statistic_list(statistics) -%}
    {% for name, adds in statistics.items() %}{{ sqlgain.as_double(sqlgain.sum_of(adds)) }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{# One row per `cell` of the rows with a slot below `slots`. A cell is a slot, then the number of one
   of `bundles`, then that bundle's codes, which start at the bits `slot_shift` and `number_shift`. #}
{% macro bundle_counts(rows, slots, bundles, slot_shift, number_shift, statistics) %}
    {% set plus = sqlgain.dialect().disjoint_sum.format %}
    {% set positions = [] %}
    {% for bundle in bundles %}
        {% do positions.append([bundle.number * 2 ** number_shift, bundle.word, bundle.shift, bundle.mask]) %}
    {% endfor %}
    {% set codes = sqlgain.bit_field(sqlgain.picked_word(bundles | map(attribute='word') | unique | list), 'shift', 'mask') %}
    select cell, {{ sqlgain.statistic_list(statistics) }}
    from (
        select *, {{ plus(plus('slot_start', 'bundle_start'), codes) }} as cell
        from ({{ sqlgain.slotted_rows(rows, slots, slot_shift) }}) as counted_rows
        {{ sqlgain.each('bundles', {'bundle_start': 'bigint', 'word': 'integer', 'shift': 'bigint', 'mask': 'bigint'}, positions) }}
    ) as cells
    group by cell
{% endmacro %}

{# The same from an array of each row's cells, for an engine on which a join is a job of its own. #}
{% macro exploded_bundle_counts(rows, slots, bundles, slot_shift, number_shift, statistics) %}
    {% set cells = [] %}
    {% for bundle in bundles %}
        {% do cells.append(sqlgain.cell_of(bundle, number_shift)) %}
    {% endfor %}
    select cell, {{ sqlgain.statistic_list(statistics) }}
    from (
        select *, {{ sqlgain.dialect().explode.format(cells | join(', ')) }} as cell
        from ({{ sqlgain.slotted_rows(rows, slots, slot_shift) }}) as counted_rows
    ) as cells
    group by cell
{% endmacro %}

{# The same with a grouping set per bundle. Each has a hash table of its own, which stays small. #}
{% macro bundle_set_counts(rows, slots, bundles, slot_shift, number_shift, statistics) %}
    {% set cells = 'cell' ~ bundles | map(attribute='number') | join(', cell') %}
    {% set type = 'integer' if slots * 2 ** slot_shift < 2 ** 31 else 'bigint' %}
    select coalesce({{ cells }}) as cell, {{ sqlgain.statistic_list(statistics) }}
    from (
        select
            *
            {%- for bundle in bundles %},
            {{ sqlgain.cast_to(sqlgain.cell_of(bundle, number_shift), type) }} as cell{{ bundle.number }}
            {%- endfor %}
        from ({{ sqlgain.slotted_rows(rows, slots, slot_shift) }} {{ sqlgain.dialect().fence }}) as counted_rows
        {{ sqlgain.dialect().fence }}
    ) as cells
    group by grouping sets ({{ cells }})
{% endmacro %}

{% macro cell_of(bundle, number_shift) -%}
    slot_start + {{ bundle.number * 2 ** number_shift }} + {{ sqlgain.bit_field('w' ~ bundle.word, bundle.shift, bundle.mask) }}
{%- endmacro %}

{% macro slotted_rows(rows, slots, slot_shift) %}
    select *, {{ sqlgain.cast_to('slot', 'bigint') }} * {{ 2 ** slot_shift }} as slot_start
    from {{ rows }} as level_rows
    where slot < {{ slots }}
{% endmacro %}

{# One row per (node, attribute, code, class) and cell of `bundle_counts`. `members` lists each
   bundle's (number, attribute, shift, mask), and `statistics` maps each to the column that has it. #}
{% macro bundle_members(cells, members, slot_shift, number_shift, class_bits, statistics) %}
    select
        cast(cell >> {{ slot_shift + class_bits }} as integer) as node,
        attribute,
        cast({{ sqlgain.bit_field('cell', 'shift', 'mask') }} as integer) as code,
        cast({{ sqlgain.bit_field('cell', slot_shift, 2 ** class_bits - 1) }} as integer) as class,
        {% for name, column in statistics.items() %}{{ column }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
    from {{ cells }} as cells
    {{ sqlgain.lookup(
        'members', {'bundle': 'bigint', 'attribute': 'integer', 'shift': 'integer', 'mask': 'bigint'}, members,
        sqlgain.bit_field('cell', number_shift, 2 ** (slot_shift - number_shift) - 1)
    ) }}
{% endmacro %}

{# One row per (node, attribute, code, class) of `members`, of which the `bundled` attributes have several
   for each. The others have the most codes, and are spared the summing. #}
{% macro unbundled_counts(members, bundled, statistics) %}
    {% set is_bundled = 'attribute in (' ~ sqlgain.integers('attribute', bundled) ~ ')' %}
    with members as materialized ({{ members }})
    select * from members where not {{ is_bundled }}
    union all
    {{ sqlgain.summed_counts('select * from members where ' ~ is_bundled, statistics) }}
{% endmacro %}

{# One row per (node, attribute, code, class) of `parts`, which may have several for each. The first of the
   `statistics` is exactly 0 where there are no rows. #}
{% macro summed_counts(parts, statistics) %}
    select node, attribute, code, class, {{ sqlgain.summed(statistics) }}
    from ({{ parts }}) as parts
    group by node, attribute, code, class
    having sum({{ statistics[0] }}) > 0
{% endmacro %}

{# The counts of the root, which the profile already has. `fields` lists each attribute that is
   encoded, with the code that its missing values get. #}
{% macro root_counts(counts, fields, statistics) %}
    select
        0 as node, attribute, cast(case when code = 0 then missing_code else code end as integer) as code, class,
        {{ statistics | join(', ') }}
    from {{ counts }} as counts
    join ({{ sqlgain.constants({'attribute': 'integer', 'missing_code': 'integer'}, fields) }}) as fields using (attribute)
{% endmacro %}

{# The counts of a whole level, where some nodes were not counted: such a node is its parent less
   its siblings. `parents` and `siblings` list (from node, to node), and the `counted` nodes stay. #}
{% macro completed_counts(parent_counts, parents, counts, siblings, counted, statistics) %}
    {% set parts %}
        {% for relation, moves, sign in [(parent_counts, parents, '+'), ('counted', siblings, '-')] %}
        select to_node as node, attribute, code, class{% for name in statistics %}, {{ sign }}{{ name }} as {{ name }}{% endfor %}
        from {{ relation }} as counts
        join ({{ sqlgain.constants({'node': 'integer', 'to_node': 'integer'}, moves) }}) as moves using (node)
        {{ 'union all' if loop.first else '' }}
        {% endfor %}
    {% endset %}
    with counted as materialized (select * from {{ counts }})
    select * from counted where node in ({{ sqlgain.integers('node', counted) }})
    union all
    {{ sqlgain.summed_counts(parts, statistics) }}
{% endmacro %}

{# One row per (block, its `width` keys, `others`), with the `aggregates`. A key is one of a row's
   words with only the block's fields left in it: masking a whole word is several times quicker than
   moving its fields next to each other. #}
{% macro block_counts(rows, block, width, others, aggregates) %}
    select
        {{ block.number }} as block,
        {%- for position in range(width) %}
        {{ sqlgain.cast_to(0, 'bigint') ~ ' as ' if position >= block.words | length else '' }}key{{ position }},
        {%- endfor %}
        {%- for name in others %} {{ name }},{% endfor %}
        {% for name, aggregate in aggregates.items() %}{{ aggregate }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
    from (
        select *{% for word in block.words %}, {{ sqlgain.dialect().bit_and.format('w' ~ word, block.masks[loop.index0]) }} as key{{ loop.index0 }}{% endfor %}
        from {{ rows }} as encoded
    ) as keyed
    group by {{ (['key' ~ range(block.words | length) | join(', key')] + others) | join(', ') }}
{% endmacro %}

{# The same for many `blocks` in one scan. #}
{% macro stacked_block_counts(rows, blocks, width, others, aggregates) %}
    {% set columns, positions = {'block': 'integer'}, [] %}
    {% for position in range(width) %}
        {% do columns.update({'word' ~ position: 'integer', 'mask' ~ position: 'bigint'}) %}
    {% endfor %}
    {% for block in blocks %}
        {% do positions.append([block.number] + block.keys(width)) %}
    {% endfor %}
    {% set words = blocks | sum(attribute='words', start=[]) | unique | list %}
    {% set keys = (['block', 'key' ~ range(width) | join(', key')] + others) | join(', ') %}
    select {{ keys }}{% for name, aggregate in aggregates.items() %}, {{ aggregate }} as {{ name }}{% endfor %}
    from (
        select
            *
            {%- for position in range(width) %},
            {{ sqlgain.dialect().bit_and.format(sqlgain.picked_word(words, 'word' ~ position), 'mask' ~ position) }} as key{{ position }}
            {%- endfor %}
        from {{ rows }} as encoded
        {{ sqlgain.each('blocks', columns, positions) }}
    ) as keyed
    group by {{ keys }}
{% endmacro %}

{# One row per (pair, stratum, attribute, code, `others`) of the counts of blocks, with their `sums`.
   The stratum is the code of the pair's known attribute. `members` says where both codes lie. #}
{% macro block_members(cells, members, width, others, sums) %}
    select
        pair, attribute,
        {%- for side, name in [('known', 'stratum'), ('added', 'code')] %}
        {%- set key -%}
            case {{ side }}_key {% for position in range(width) %}when {{ position }} then key{{ position }} {% endfor %}end
        {%- endset %}
        cast({{ sqlgain.bit_field(key, side ~ '_shift', side ~ '_mask') }} as integer) as {{ name }},
        {%- endfor %}
        {%- for name in others %} {{ name }} as class,{% endfor %}
        {{ sqlgain.summed(sums) }}
    from {{ cells }} as cells
    join ({{ sqlgain.constants({
        'block': 'integer', 'pair': 'integer', 'attribute': 'integer',
        'added_key': 'integer', 'added_shift': 'integer', 'added_mask': 'bigint',
        'known_key': 'integer', 'known_shift': 'integer', 'known_mask': 'bigint',
    }, members) }}) as members using (block)
    group by all
{% endmacro %}
