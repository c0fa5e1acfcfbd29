{# Numeric attributes as ordered codes: a code per value or, in a large table, per bin.

   Bins come from a histogram, not from a sample, so they depend on the values alone. Its cells lie
   on a logarithmic grid, each about 0.2% wide, which suits any scale, skew or outlier. A crowded
   cell (dates far from zero, say) gets a grid of its own that starts at its lowest value, and
   what is crowded even then is counted value by value. Neighbouring cells are merged into bins. #}

{# The most rows at which so many numeric columns keep every value. An exact search sorts all
   rows of all of them, again for each round of cuts or level of a tree. #}
{% macro exact_rows(numeric_columns=1) %}
    {{ return([10000, [100000, 3000000 // (numeric_columns or 1)] | min] | max) }}
{% endmacro %}

{% macro grid_cell(number) -%}
    sign({{ number }}) * {{ sqlgain.dialect().floor.format('ln(abs(' ~ number ~ ') + 1e-30) * 512 + 36000') }}
{%- endmacro %}

{# The `low` and `high` magnitudes of a range, and its top value as text. A double needs none. #}
{% macro range_columns(lowest, highest, type) -%}
    {{ sqlgain.magnitude(lowest, type) }} as low,
    {{ sqlgain.magnitude(highest, type) }} as high,
    {{ sqlgain.cast_to('null', 'text') if type == 'double' else sqlgain.as_text(highest, type) }} as label
{%- endmacro %}

{# One row per (attribute, keys, code), with a code for each value and 0 for the missing ones. #}
{% macro exact_counts(dataset, attributes, keys) %}
    {% for type, group in attributes | groupby('type') %}
        select
            {{ (['attribute'] + keys) | join(', ') }},
            case when value is null then 0
                else dense_rank() over (partition by attribute order by value nulls last)
            end as code,
            {{ sqlgain.range_columns('value', 'value', type) }},
            0 as binned, weight
        from ({{ sqlgain.counted(dataset, group, keys, {'value': 'value'}) }}) as counted
        {{ 'union all' if not loop.last else '' }}
    {% endfor %}
{% endmacro %}

{# One row per (attribute, keys, cell, part, piece) at one `depth` of the histogram, 1 to 3. #}
{% macro grid_counts(dataset, attributes, keys, depth) %}
    {% for type, group in attributes | groupby('type') %}
        {% set number = sqlgain.magnitude('value', type) %}
        {% set groups = {'cell': sqlgain.grid_cell(number)} %}
        {% if depth > 1 %}
            {% do groups.update(part=sqlgain.grid_cell(number ~ ' - origin_1')) %}
        {% endif %}
        {% if depth > 2 %}
            {% do groups.update(value='value') %}
        {% endif %}
        {% set joins %}
            {% for above in range(1, depth) %}
            join (
                select attribute as of_{{ above }}, cell as cell_{{ above }}, part as part_{{ above }}, low as origin_{{ above }}
                from sqlgain_crowded_{{ above }}
            ) as crowded_{{ above }}
                on of_{{ above }} = attribute and cell_{{ above }} = {{ groups.cell }}
                {% if above > 1 %}and part_{{ above }} = {{ groups.part }}{% endif %}
            {% endfor %}
        {% endset %}
        select
            {{ (['attribute'] + keys) | join(', ') }}, cell, part, piece,
            {{ sqlgain.range_columns('lowest', 'highest', type) }},
            case when lowest < highest then 1 else 0 end as varies,
            weight
        from (
            select
                {{ (['attribute'] + keys) | join(', ') }}, cell, weight,
                {{ 'part' if depth > 1 else 0 }} as part,
                {{ 'dense_rank() over (partition by attribute order by value)' if depth > 2 else 0 }} as piece,
                {%- if keys == [] or (keys == ['class'] and sqlgain.has_few_classes(dataset)) %}
                lowest, highest
                {%- else %}
                {%- set whole_cell = '(partition by attribute, ' ~ groups | join(', ') ~ ')' %}
                min(lowest) over {{ whole_cell }} as lowest,
                max(highest) over {{ whole_cell }} as highest
                {%- endif %}
            from ({{ sqlgain.counted(
                dataset, group, keys, groups, {'lowest': 'min(value)', 'highest': 'max(value)'}, joins
            ) }}) as counted
        ) as ranges
        {{ 'union all' if not loop.last else '' }}
    {% endfor %}
{% endmacro %}

{# One row per cell of `grid`, with its attribute's number of `cells` and `known_weight`. #}
{% macro grid_cells(grid) %}
    select
        attribute, cell, part, piece,
        max(low) as low, max(high) as high, max(label) as label, max(varies) as varies,
        sum(weight) as weight,
        sum(sum(weight)) over (partition by attribute) as known_weight,
        count(*) over (partition by attribute) as cells
    from {{ grid }}
    where cell is not null
    group by attribute, cell, part, piece
{% endmacro %}

{# One row per cell that must be divided: it outweighs two bins, or cells are fewer than bins. #}
{% macro crowded_cells(grid, bins) %}
    select attribute, cell, part, low
    from ({{ sqlgain.grid_cells(grid) }}) as cells
    where varies = 1 and (cells <= {{ bins }} or weight > 2.000001 * known_weight / {{ bins }})
{% endmacro %}

{# The histogram at `depth`: that of the depth above, with its crowded cells divided. #}
{% macro divided_grid(dataset, attributes, keys, depth) %}
    select grid.*
    from sqlgain_grid_{{ depth - 1 }} as grid
    left join sqlgain_crowded_{{ depth - 1 }} as crowded
        on crowded.attribute = grid.attribute and crowded.cell = grid.cell and crowded.part = grid.part
    where crowded.attribute is null
    union all
    {{ sqlgain.grid_counts(dataset, attributes, keys, depth) }}
{% endmacro %}

{# One row per cell of `grid`, with the code and range of its bin. A very common value counts as
   two bins at most, which gives it a bin of its own and leaves the other bins to the rest. #}
{% macro binned_cells(grid, bins) %}
    with capped as (
        select *, {{ sqlgain.dialect().least }}(weight, 2 * known_weight / {{ bins }}) as room
        from ({{ sqlgain.grid_cells(grid) }}) as cells
    ),
    placed as (
        select
            *,
            case when cells <= {{ bins }} then count(*) over up_to_here
                else floor(((sum(room) over up_to_here) - room / 2) * {{ bins }}
                    / sum(room) over (partition by attribute) + 1e-7)
            end as bin
        from capped
        window up_to_here as (partition by attribute order by cell, part, piece rows unbounded preceding)
    )
    select
        attribute, cell, part, piece,
        dense_rank() over (partition by attribute order by bin) as code,
        min(low) over (partition by attribute, bin) as low,
        max(high) over (partition by attribute, bin) as high,
        first_value(label) over (partition by attribute, bin order by cell desc, part desc, piece desc) as label,
        case when cells > {{ bins }} then 1 else 0 end as binned
    from placed
{% endmacro %}

{# One row per (attribute, keys, code), as `exact_counts` gives, with a code for each bin. #}
{% macro binned_counts(grid, keys) %}
    select
        {{ (['attribute'] + keys) | join(', ') }},
        coalesce(code, 0) as code,
        max(bins.low) as low, max(bins.high) as high, max(bins.label) as label,
        coalesce(max(binned), 0) as binned,
        sum(weight) as weight
    from {{ grid }} as grid
    left join sqlgain_bins as bins using (attribute, cell, part, piece)
    group by {{ (['attribute'] + keys) | join(', ') }}, code
{% endmacro %}

{# The steps of the histogram at `depth`, where only `attributes` may have cells to divide. #}
{% macro grid_steps(dataset, attributes, keys, bins, depth) %}
    {% set grid = 'sqlgain_grid_' ~ depth %}
    {% set counts = (sqlgain.divided_grid if depth > 1 else sqlgain.grid_counts)(dataset, attributes, keys, depth) %}
    {{ return([[grid, counts], ['sqlgain_crowded_' ~ depth, sqlgain.crowded_cells(grid, bins)]][:2 if depth < 3 else 1]) }}
{% endmacro %}

{# The steps from the histogram at `depth` to `sqlgain_numeric`, the counts by code. #}
{% macro bin_steps(keys, bins, depth) %}
    {{ return([
        ['sqlgain_bins', sqlgain.binned_cells('sqlgain_grid_' ~ depth, bins)],
        ['sqlgain_numeric', sqlgain.binned_counts('sqlgain_grid_' ~ depth, keys)],
    ]) }}
{% endmacro %}

{# All the steps that lead to `sqlgain_numeric`, whatever the data. With 0 `bins` it is exact. #}
{% macro numeric_steps(dataset, attributes, keys, bins) %}
    {% if not bins %}
        {{ return([['sqlgain_numeric', sqlgain.exact_counts(dataset, attributes, keys)]]) }}
    {% endif %}
    {% set steps = [] %}
    {% for depth in [1, 2, 3] %}
        {% do steps.extend(sqlgain.grid_steps(dataset, attributes, keys, bins, depth)) %}
    {% endfor %}
    {{ return(steps + sqlgain.bin_steps(keys, bins, 3)) }}
{% endmacro %}
