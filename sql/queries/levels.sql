{# One level of a tree: route the rows to its nodes, and count them for all nodes at once. #}

{# One row per row of `rows` and child that it goes to. `splits` says where each node reads its
   code, and `routes` where each of its branches leads. A branch is the code itself or, under a
   `cut`, 0 for missing, 1 for low and 2 for high. A row that is shared out has several routes. #}
{% macro routed_rows(rows, layout, splits, routes, weighted, shares) %}
    {% set words = splits | map(attribute=1) | unique | sort %}
    select
        {% for word in range(layout.words) %}w{{ word }}, {% endfor %}
        {%- if shares %}
        {{ 'weight * ' if weighted else '' }}share as weight,
        {%- elif weighted %}
        weight,
        {%- endif %}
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

{# One row per (node, attribute, code, class), for the nodes numbered below `counted`.
   Neighbouring fields are counted together, as a bundle, and then summed apart. #}
{% macro node_counts(rows, layout, bundles, weighted, counted=none) %}
    {% set bits = bundles | map(attribute='bits') | max %}
    {% set bundle_bits = (bundles | length).bit_length() %}
    {% set plus = sqlgain.dialect().disjoint_sum.format %}
    {% set scans = [] %}
    {% for words in range(layout.words) | batch(sqlgain.dialect().columns_per_scan) %}
        {% set places = [] %}
        {% for bundle in bundles if bundle.word in words %}
            {% do places.append([bundle.number * 2 ** bits, bundle.word, bundle.shift, 2 ** bundle.bits - 1]) %}
        {% endfor %}
        {% set scan %}
            select
                cell,
                {{ 'sum(weight)' if weighted else sqlgain.as_double('count(*)') }} as weight,
                count(*) as row_count
            from (
                select
                    {{ 'weight,' if weighted else '' }}
                    {{ plus(plus('slot_start', 'bundle_start'), sqlgain.bit_field(sqlgain.picked_word(words), 'shift', 'mask')) }} as cell
                from (
                    select *, {{ sqlgain.cast_to('slot', 'bigint') }} * {{ 2 ** (bits + bundle_bits) }} as slot_start
                    from {{ rows }} as level_rows
                    {% if counted is not none %}where slot < {{ counted * 2 ** layout.class_bits }}{% endif %}
                ) as counted_rows
                cross join ({{ sqlgain.constants(
                    {'bundle_start': 'bigint', 'word': 'integer', 'shift': 'bigint', 'mask': 'bigint'}, places
                ) }}) as bundles
            ) as cells
            group by cell
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {% set members = [] %}
    {% for bundle in bundles %}
        {% for field in bundle.fields %}
            {% do members.append([
                bundle.number, field.coding.attribute.index, field.coding.is_numeric | int,
                field.shift - bundle.shift, field.mask,
            ]) %}
        {% endfor %}
    {% endfor %}
    {% set apart %}
        select
            {{ sqlgain.cast_to(sqlgain.slot_node('cell', bits + bundle_bits + layout.class_bits), 'integer') }} as node,
            attribute, is_numeric,
            {{ sqlgain.cast_to(sqlgain.bit_field('cell', 'shift', 'mask'), 'integer') }} as code,
            {{ sqlgain.cast_to(sqlgain.bit_field('cell', bits + bundle_bits, 2 ** layout.class_bits - 1), 'integer') }} as class,
            weight, row_count
        from ({{ sqlgain.union_all(scans) }}) as bundle_counts
        {{ sqlgain.lookup('members', {
            'bundle': 'bigint', 'attribute': 'integer', 'is_numeric': 'integer', 'shift': 'integer', 'mask': 'bigint',
        }, members, sqlgain.bit_field('cell', bits, 2 ** bundle_bits - 1)) }}
    {% endset %}
    {{ sqlgain.summed_counts(apart) if members | length > bundles | length else apart }}
{% endmacro %}

{% macro summed_counts(counts) %}
    select
        node, attribute, is_numeric, code, class,
        sum(weight) as weight, {{ sqlgain.cast_to('sum(row_count)', 'bigint') }} as row_count
    from ({{ counts }}) as parts
    group by node, attribute, is_numeric, code, class
    having sum(row_count) > 0
{% endmacro %}

{# The counts of a whole level, where some nodes were not counted: such a node is its parent less
   its siblings. `inherited` and `counted` list (from node, to node, sign). #}
{% macro completed_counts(parent_counts, inherited, counts, counted) %}
    {% set parts %}
        {% for relation, moves in [(parent_counts, inherited), ('(' ~ counts ~ ')', counted)] %}
        select
            to_node as node, attribute, is_numeric, code, class,
            weight * direction as weight, row_count * direction as row_count
        from {{ relation }} as counts
        join ({{ sqlgain.constants({'node': 'integer', 'to_node': 'integer', 'direction': 'integer'}, moves) }}) as moves
            using (node)
        {{ 'union all' if loop.first else '' }}
        {% endfor %}
    {% endset %}
    {{ sqlgain.summed_counts(parts) }}
{% endmacro %}
