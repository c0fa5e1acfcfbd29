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
                else floor((sum(weight) over up_to_here - weight / 2) * {{ parts }} / sum(weight) over whole + 1e-7)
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

{# A row's cell in a block: the block's fields side by side, above the class. #}
{% macro block_cell(block) -%}
    {%- for field, shift in block.shifts.items() -%}
        {{ sqlgain.bit_field('w' ~ field.word, field.shift, field.mask) }} * {{ 2 ** shift }} + {% endfor %}slot
{%- endmacro %}

{# One row per (pair, stratum, label, class), from encoded `rows`. The stratum is the code of the
   pair's known attribute, and the label that of the other. A block counts several fields as one
   key, and all the pairs among them are summed out of it. #}
{% macro joint_counts(dataset, rows, class_bits, blocks) %}
    {% set scans = [] %}
    {% for batch in blocks | batch(sqlgain.dialect().columns_per_scan) %}
        {% set alone = batch | length == 1 %}
        {% set scan %}
            select {{ batch[0].number ~ ' as ' if alone else '' }}block, cell, {{ sqlgain.total_weight(dataset) }} as weight
            from (
                select
                    {{ 'weight,' if dataset.weight else '' }}
                    {%- if alone %}
                    {{ sqlgain.block_cell(batch[0]) }} as cell
                from {{ rows }} as encoded
                    {%- else %}
                    block,
                    case block
                        {%- for block in batch %}
                        when {{ block.number }} then {{ sqlgain.block_cell(block) }}
                        {%- endfor %}
                    end as cell
                from {{ rows }} as encoded
                cross join ({{ sqlgain.integers('block', batch | map(attribute='number')) }}) as blocks
                    {%- endif %}
            ) as cells
            group by {{ '' if alone else 'block, ' }}cell
        {% endset %}
        {% do scans.append(scan) %}
    {% endfor %}
    {% set members = [] %}
    {% for block in blocks %}
        {% for pair, (known, added) in block.pairs.items() %}
            {% do members.append([
                block.number, pair, block.shifts[known] if known else 0, known.mask if known else 0,
                block.shifts[added], added.mask,
            ]) %}
        {% endfor %}
    {% endfor %}
    select pair, stratum, label, class, sum(weight){% if dataset.weight %} * {{ dataset.weight_scale }}{% endif %} as weight
    from (
        select
            pair,
            {{ sqlgain.cast_to(sqlgain.bit_field('cell', 'known_shift', 'known_mask'), 'integer') }} as stratum,
            {{ sqlgain.cast_to(sqlgain.bit_field('cell', 'added_shift', 'added_mask'), 'integer') }} as label,
            {{ sqlgain.cast_to(sqlgain.slot_class('cell', class_bits), 'integer') }} as class,
            weight
        from ({{ sqlgain.union_all(scans) }}) as block_counts
        join ({{ sqlgain.constants({
            'block': 'integer', 'pair': 'integer', 'known_shift': 'integer', 'known_mask': 'bigint',
            'added_shift': 'integer', 'added_mask': 'bigint',
        }, members) }}) as members using (block)
    ) as apart
    group by pair, stratum, label, class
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
        case when {{ sqlgain.gives_target_away(sqlgain.ratio('gain - chance', 'class_entropy'), 'total') }}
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
