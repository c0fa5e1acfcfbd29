{# What one attribute tells about the target once another is known: the basis of `select` and `pairs`. #}

{# One row per cut of each numeric attribute, with the top value below it. Beside the cuts in
   `sqlgain_cuts`, which look at the target, there are cuts into `parts` of about equal weight,
   which do not: `always`, or else only in an attribute that has no other cut. #}
{% macro interval_edges(parts, always) %}
    with codes as (
        select attribute, code, max(label) as label, max(high) as high, sum(weight) as weight
        from sqlgain_numeric
        where code > 0
        group by attribute, code
    ),
    placed as (
        select
            attribute, code, label, high,
            case when count(*) over whole <= {{ parts }} then code
                else floor(((sum(weight) over up_to_here) - weight / 2) * {{ parts }} / sum(weight) over whole + 1e-7)
            end as part
        from codes
        window
            up_to_here as (partition by attribute order by code rows unbounded preceding),
            whole as (partition by attribute)
    ),
    marked as (
        select
            attribute, code, label, high, is_cut, part,
            lead(part) over (partition by attribute order by code) as next_part,
            max(is_cut) over (partition by attribute) as has_cuts
        from placed
        left join (select attribute, code, 1 as is_cut from sqlgain_cuts) as cuts using (attribute, code)
    )
    select attribute, code, label, high
    from marked
    where is_cut = 1 or (next_part > part {{ '' if always else 'and has_cuts is null' }})
{% endmacro %}

{# A block's key number `place`: one of a row's words, with only the block's fields left in it.
   Masking a whole word is several times quicker than moving its fields side by side. #}
{% macro block_key(block, place) -%}
    {%- if place < block.words | length -%}
        {{ sqlgain.dialect().bit_and.format('w' ~ block.words[place], block.masks[place]) }}
    {%- else -%}
        {{ sqlgain.cast_to(0, 'bigint') }}
    {%- endif -%}
{%- endmacro %}

{# One row per (block, keys, class), from encoded `rows`. Every block has `width` keys.
   Each grouping column costs time, so two classes can be counted `side_by_side` instead: the
   `class` column then holds the weight of the second. #}
{% macro block_counts(dataset, rows, blocks, width, side_by_side) %}
    {% set scans = [] %}
    {% for batch in blocks | batch(sqlgain.dialect().columns_per_scan) %}
        {% set alone = batch | length == 1 %}
        {% set used = batch | map(attribute='words') | map('length') | max %}
        {% set scan %}
            select
                {{ batch[0].number ~ ' as ' if alone else '' }}block,
                {%- for place in range(width) %}
                {{ sqlgain.block_key(batch[0], place) ~ ' as ' if place >= used else '' }}key{{ place }},
                {%- endfor %}
                {{ 'sum(slot)' if side_by_side else 'slot' }} as class, {{ sqlgain.total_weight(dataset) }} as weight
            from (
                select
                    {%- for place in range(used) %}
                    {% if alone %}{{ sqlgain.block_key(batch[0], place) }}{% else %}case block
                        {%- for block in batch %}
                        when {{ block.number }} then {{ sqlgain.block_key(block, place) }}
                        {%- endfor %}
                    end{% endif %} as key{{ place }},
                    {%- endfor %}
                    {{ 'weight, ' if dataset.weight else '' }}{{ '' if alone else 'block, ' }}slot
                from {{ rows }} as encoded
                {%- if not alone %}
                cross join ({{ sqlgain.integers('block', batch | map(attribute='number')) }}) as blocks
                {%- endif %}
            ) as keyed
            group by {{ '' if alone else 'block, ' }}key0{% for place in range(1, used) %}, key{{ place }}{% endfor %}
                {{- '' if side_by_side else ', slot' }}
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {{ sqlgain.union_all(scans) }}
{% endmacro %}

{# One row per (pair, stratum, label, class). The stratum is the code of the pair's known attribute,
   and the label that of the added one. Both are summed out of the counts of the pair's block. #}
{% macro joint_counts(dataset, rows, blocks, side_by_side) %}
    {% set width = blocks | map(attribute='words') | map('length') | max %}
    {% set members = [] %}
    {% for block in blocks %}
        {% for pair, (known, added) in block.pairs.items() %}
            {% do members.append(
                [block.number, pair, block.words.index(added.word), added.shift, added.mask]
                + ([block.words.index(known.word), known.shift, known.mask] if known else [0, 0, 0])
            ) %}
        {% endfor %}
    {% endfor %}
    {% set apart %}
        select
            {%- for side, name in [('known', 'stratum'), ('added', 'label')] %}
            {%- set key -%}
                case {{ side }}_key {% for place in range(width) %}when {{ place }} then key{{ place }} {% endfor %}end
            {%- endset %}
            {{ sqlgain.cast_to(sqlgain.bit_field(key, side ~ '_shift', side ~ '_mask'), 'integer') }} as {{ name }},
            {%- endfor %}
            pair, class, weight
        from ({{ sqlgain.block_counts(dataset, rows, blocks, width, side_by_side) }}) as block_counts
        join ({{ sqlgain.constants({
            'block': 'integer', 'pair': 'integer',
            'added_key': 'integer', 'added_shift': 'integer', 'added_mask': 'bigint',
            'known_key': 'integer', 'known_shift': 'integer', 'known_mask': 'bigint',
        }, members) }}) as members using (block)
    {% endset %}
    {% if side_by_side %}
    {% set weight = 'case when class = 1 then second_weight else both_weights - second_weight end' %}
    select pair, stratum, label, class, {{ weight }} as weight
    from (
        select pair, stratum, label, sum(weight) as both_weights, {{ sqlgain.as_double('sum(class)') }} as second_weight
        from ({{ apart }}) as apart
        group by pair, stratum, label
    ) as cells
    cross join ({{ sqlgain.integers('class', [0, 1]) }}) as classes
    where {{ weight }} > 0
    {% else %}
    select pair, stratum, label, class, sum(weight){% if dataset.weight %} * {{ dataset.weight_scale }}{% endif %} as weight
    from ({{ apart }}) as apart
    group by pair, stratum, label, class
    {% endif %}
{% endmacro %}

{# How far luck can lift a gain above its `chance` value, in one run in a hundred, when so many
   `tries` are made. Twice the total times a shuffled gain is close to chi-squared, and the cube
   root of that is close to normal (Wilson and Hilferty). #}
{% macro luck(chance, total, tries) -%}
    {%- set surprise = 'ln(' ~ sqlgain.as_double(100 * tries) ~ ')' -%}
    {%- set deviations = 'sqrt(2 * ' ~ surprise ~ ' - ln(4 * pi() * ' ~ surprise ~ '))' -%}
    {%- set freedom = sqlgain.dialect().greatest ~ '(1, 2 * ' ~ total ~ ' * ' ~ chance ~ ')' -%}
    {%- set variance = '2 / (9 * ' ~ freedom ~ ')' -%}
    {{ freedom }} * (power(1 - {{ variance }} + {{ deviations }} * sqrt({{ variance }}), 3) - 1) / (2 * {{ total }})
{%- endmacro %}

{# One row per pair of `sqlgain_joint`. Each stratum is scored, and shuffled, on its own. #}
{% macro conditional_gains(tries, base) %}
    select
        pair,
        {{ sqlgain.in_base(sqlgain.snapped('gain - chance'), base) }} as adjusted_gain,
        {{ sqlgain.in_base(sqlgain.luck('chance', 'total', tries), base) }} as luck,
        {{ sqlgain.in_base('class_entropy', base) }} as class_entropy,
        case when {{ sqlgain.gives_target_away('gain', 'chance', 'class_entropy', 'total') }}
            then 1 else 0
        end as gives_away
    from (
        select
            pair,
            sum(total) as total,
            {%- for score in ['gain', 'chance', 'class_entropy'] %}
            sum(total * {{ score }}) / sum(total) as {{ score }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from ({{ sqlgain.split_scores('sqlgain_joint', ['pair', 'stratum']) }}) as strata
        group by pair
    ) as averaged
{% endmacro %}
