{# Why a measure changed: the splits that tell where. DuckDB runs these.

   The measure is a mean; a rate is the mean of 0s and 1s. Moments have a row per (node, attribute,
   code, class), where the class is the period. They hold the `weight`, the `total` and `total_squares`
   of the measure within any caps, its `actual_total`, and the `squares` of evidence.sql. In the counts
   that they come from, the rows of node n are in node 2n before and in node 2n + 1 after. #}

{% macro moment_names() %}
    {{ return(['weight', 'total', 'total_squares', 'squares']) }}
{% endmacro %}

{# The moments of a target whose classes stand for numbers. `values` lists (class, number). #}
{% macro class_moments(counts, values, squares) %}
    select
        node // 2 as node, attribute, code, node % 2 as class, sum(row_count) as row_count, sum(weight) as weight,
        sum(weight * number) as total, sum(weight * number * number) as total_squares, sum({{ squares }}) as squares,
        sum(weight * number) as actual_total
    from {{ counts }} as counts
    join ({{ sqlgain.constants({'class': 'integer', 'number': 'double'}, values) }}) as numbers using (class)
    group by counts.node, attribute, code
{% endmacro %}

{# The moments of a target that is a measurement. `prefix` is that of the statistics to score. #}
{% macro number_moments(counts, prefix, squares) %}
    select
        node // 2 as node, attribute, code, node % 2 as class, row_count, weight,
        counts.{{ prefix }}total as total, counts.{{ prefix }}total_squares as total_squares, {{ squares }} as squares,
        counts.total as actual_total
    from {{ counts }} as counts
{% endmacro %}

{# One row per period of node 0, from the moments of one `attribute`. #}
{% macro period_totals(moments, attribute) %}
    select class, sum(weight) as weight, sum(total) as total, sum(actual_total) as actual_total
    from {{ moments }} as moments
    where attribute = {{ attribute }}
    group by class
{% endmacro %}

{# The select list that sums each moment in each period: `weight_before`, `total_after` and so on. #}
{% macro moments_by_period() -%}
    {%- for name in sqlgain.moment_names() %}
    sum(if(class = 0, {{ name }}, 0)) as {{ name }}_before, sum(if(class = 1, {{ name }}, 0)) as {{ name }}_after{{ ',' if not loop.last else '' }}
    {%- endfor %}
{%- endmacro %}

{# One row: whether the whole change is within chance, by a z-test at 5% on the moments of one
   `attribute` in node 0. A total also varies with its number of rows, and for a total `center` is the
   number that the moments are measured from; else it is none. #}
{% macro change_is_within_chance(moments, attribute, center) %}
    with periods as (
        select
            sum(weight) as period_weight,
            {%- if center is none %}
            sum(total) / sum(weight) as figure,
            {{ sqlgain.group_variance('sum(weight)', 'sum(total)', 'sum(total_squares)') }} as variance,
            sum(squares) / sum(weight) ** 2 as noise_per_variance
            {%- else %}
            {%- set center = sqlgain.number(center) %}
            sum(total + {{ center }} * weight) as figure,
            sum(total_squares + 2 * {{ center }} * total + {{ center }} * {{ center }} * weight) / sum(weight) as variance,
            sum(squares) as noise_per_variance
            {%- endif %}
        from {{ moments }} as moments
        where attribute = {{ attribute }}
        group by class
    )
    select (max(figure) - min(figure)) ** 2 < 1.96 ** 2 * sum(greatest(variance, pooled_variance) * noise_per_variance)
    from (select *, sum(variance * period_weight) over () / sum(period_weight) over () as pooled_variance from periods) as pooled
{% endmacro %}

{# The `amounts` of groupings.sql, which put a nominal attribute's values in three orders: by their
   change in the measure, by their change in share, and by their level of the measure. #}
{% macro change_amounts(moments) %}
    with by_value as (
        select
            *,
            weight_before + weight_after as weight,
            sqrt(sum(total_squares_before + total_squares_after) over whole / sum(weight_before + weight_after) over whole) + 1e-300 as spread
        from (
            select node, attribute, code, {{ sqlgain.moments_by_period() }}
            from {{ moments }}
            where is_numeric = 0
            group by node, attribute, code
        ) as pivoted
        window whole as (partition by node, attribute)
    )
    select
        node, attribute, 0 as ordering, code,
        (total_after * weight_before - total_before * weight_after) / weight / spread as amount,
        weight_before * weight_after / weight + 1e-300 as value_weight
    from by_value
    union all
    select node, attribute, 1, code, weight_after, weight from by_value
    union all
    select node, attribute, 2, code, (total_before + total_after) / spread, weight from by_value
{% endmacro %}

{# One row per way to divide `placed` moments in two, as in boundaries.sql, with each period's moments on
   the left, on the right and in all: `left_weight_before`, `all_total_after` and so on. #}
{% macro change_boundaries(placed) %}
    {% set up_to_here, whole = sqlgain.windows('series', 'position') %}
    select
        series, position,
        {%- for name in sqlgain.moment_names() %}{% for period in ['before', 'after'] %}
        {%- set column = name ~ '_' ~ period %}
        sum({{ column }}) over {{ up_to_here }} as left_{{ column }},
        sum({{ column }}) over {{ whole }} as all_{{ column }},
        all_{{ column }} - left_{{ column }} as right_{{ column }},
        {%- endfor %}{% endfor %}
        count(*) over {{ whole }} - 1 as cuts,
        lead(position) over (partition by series order by position) as next_position
    from (
        select series, position, {{ sqlgain.moments_by_period() }}
        from {{ placed }} as placed
        group by series, position
    ) as pivoted
{% endmacro %}

{# One row per boundary, with the mean of each side in each period (`left_before`) and its variance by
   chance (`left_before_noise`). Both are NULL where there are no rows.

   A row's variance is taken to be that of its own side and period, or the node's if that is more. So a
   few huge values raise the noise as much as the mean, and a side that lacks them gains nothing. #}
{% macro side_means(boundaries) %}
    select
        *
        {%- for side in ['left', 'right'] %}{% for period in ['before', 'after'] %},
        {%- set weight = 'if(' ~ side ~ '_weight_' ~ period ~ ' > 1e-10 * all_weight, ' ~ side ~ '_weight_' ~ period ~ ', null)' %}
        {{ side }}_total_{{ period }} / {{ weight }} as {{ side }}_{{ period }},
        greatest(
            node_variance,
            ({{ side }}_total_squares_{{ period }} - 2 * {{ side }}_mean * {{ side }}_total_{{ period }}) / {{ weight }} + {{ side }}_mean ** 2
        ) * {{ side }}_squares_{{ period }} / {{ weight }} ** 2 as {{ side }}_{{ period }}_noise
        {%- endfor %}{% endfor %}
    from (
        select
            *,
            all_weight_before + all_weight_after as all_weight,
            (left_weight_before + left_weight_after) / all_weight as left_share,
            (left_total_before + left_total_after) / (left_weight_before + left_weight_after) as left_mean,
            (right_total_before + right_total_after) / (right_weight_before + right_weight_after) as right_mean,
            {#- A little is added, so that rounding cannot pass for a difference where nothing varies. #}
            (
                (all_total_squares_before + all_total_squares_after) * (1 + 1e-12)
                - all_total_before ** 2 / all_weight_before - all_total_after ** 2 / all_weight_after
            ) / all_weight + 1e-200 as node_variance
        from {{ boundaries }} as boundaries
        where position > 0 and next_position is not null
    ) as pooled
    where left_share between 1e-9 and 1 - 1e-9
{% endmacro %}

{# One row per boundary of `means`, with three differences and the variance of each by chance:
   - `change_gap`: how much more the mean changed on the left than on the right (its `even_change_noise`
     is that if all rows had the node's variance);
   - `shift`: how much the left's share of the rows changed;
   - `level_gap`: how much higher the mean is on the left, within the periods. #}
{% macro side_differences(means) %}
    select
        *,
        (left_after - left_before) - (right_after - right_before) as change_gap,
        left_after_noise + left_before_noise + right_after_noise + right_before_noise as change_noise,
        node_variance * (
            left_squares_after / left_weight_after ** 2 + left_squares_before / left_weight_before ** 2
            + right_squares_after / right_weight_after ** 2 + right_squares_before / right_weight_before ** 2
        ) as even_change_noise,
        left_weight_after / all_weight_after - left_weight_before / all_weight_before as shift,
        {% for period in ['before', 'after'] -%}
        greatest(
            left_share * (1 - left_share) * all_squares_{{ period }},
            (1 - left_share) ** 2 * left_squares_{{ period }} + left_share ** 2 * right_squares_{{ period }}
        ) / all_weight_{{ period }} ** 2 {{ 'as shift_noise,' if loop.last else '+' }}
        {% endfor -%}
        (coalesce(overlap_before * (left_before - right_before), 0) + coalesce(overlap_after * (left_after - right_after), 0))
            / nullif(overlap_before + overlap_after, 0) as level_gap,
        (
            coalesce(overlap_before ** 2 * (left_before_noise + right_before_noise), 0)
            + coalesce(overlap_after ** 2 * (left_after_noise + right_after_noise), 0)
        ) / nullif(overlap_before + overlap_after, 0) ** 2 as level_noise,
        node_variance * (all_squares_before / all_weight_before ** 2 + all_squares_after / all_weight_after ** 2) as node_noise
    from (
        select
            *,
            left_weight_before * right_weight_before / all_weight_before as overlap_before,
            left_weight_after * right_weight_after / all_weight_after as overlap_after
        from {{ means }} as means
    ) as weighed
{% endmacro %}

{# The squared z-score that chance passes in one node in a hundred, when so many `attributes` are tried
   and the split is one of 2^`bits` on its own attribute. #}
{% macro chance_level(attributes, bits) -%}
    {%- set surprise = '(ln(100 * ' ~ attributes ~ ') + ln(2) * ' ~ bits ~ ')' -%}
    2 * {{ surprise }} - ln(pi() * {{ surprise }})
{%- endmacro %}

{# One side of a grouping has at most this many values, so that it can be read. #}
{% macro longest_group() %}
    {{ return(25) }}
{% endmacro %}

{# One row per boundary of `differences`, with its `merit`, which is above 0 if it is beyond chance, and
   its `effect`: how much of the node's change in mean it places.

   A split is worth making if the sides changed differently (rate), or if their shares shifted and
   their levels differ (mix). A sure but slight shift counts only by its effect. Any shift moves a
   total, so for a total `center` is the number that the moments are measured from; else it is none.
   Neighbouring thresholds are so alike that all of a number's count as 64.

   Merit says whether to split, and `fit` where. A group's variance grows with its change, so merit
   favours a cut that dilutes the group, and fit leans less that way. The fit of a mix is its size. #}
{% macro change_merits(differences, attributes, center) %}
    select
        node, attribute, ordering, position, next_position,
        greatest(rate_merit, mix_merit) as merit,
        mix_merit > rate_merit as is_mix,
        case
            when merit <= 0 then merit
            when is_mix then mix_size
            else change_gap ** 2 / sqrt(change_noise * even_change_noise) - chance
        end as fit,
        abs(if(is_mix, mix, left_share * (1 - left_share) * change_gap)) as effect
    from (
        select
            *,
            coalesce(change_gap ** 2 / change_noise, 0) - chance as rate_merit,
            4 * mix ** 2 / node_noise as mix_size,
            least(coalesce(mix_evidence, 0) - chance, mix_size) as mix_merit
        from (
            select
                *,
                {%- if center is none %}
                shift * level_gap as mix,
                least(shift ** 2 / shift_noise, coalesce(level_gap ** 2 / nullif(level_noise, 0), 0)) as mix_evidence,
                {%- else %}
                shift * greatest(abs(left_mean + {{ sqlgain.number(center) }}), abs(right_mean + {{ sqlgain.number(center) }})) as mix,
                shift ** 2 / shift_noise as mix_evidence,
                {%- endif %}
                {{ sqlgain.chance_level(attributes, 'bits') }} as chance
            from (
                select *, if(value_count > 0, {{ sqlgain.grouping_penalty('position', 'value_count') }} + least(1, value_count - 2), log2(least(cuts, 64))) as bits
                from {{ differences }} as differences
                where least(position, value_count - position) <= {{ sqlgain.longest_group() }}
            ) as named
        ) as tested
    ) as judged
{% endmacro %}

{# One row per (node, preference, branch, code, period) of each node's `most` best splits, which are on
   different attributes. `kinds` lists the (attribute, is_numeric) to try. Branches and codes are those
   of `best_splits` in splits.sql. #}
{% macro change_splits(moments, kinds, weight_scale, center, most) %}
    {% set names = sqlgain.moment_names() %}
    with moments as materialized ({{ sqlgain.counts_with_kinds(moments, kinds) }}),
    ordered_values as materialized (
        {{ sqlgain.ordered_values(sqlgain.change_amounts('moments'), {'smoothing': 10}, {'weight_scale': weight_scale}) }}
    ),
    placed as ({{ sqlgain.union_all([
        sqlgain.placed_numbers('moments', ['class'] + names),
        sqlgain.placed_missing_last('moments', ['class'] + names),
        sqlgain.placed_values('moments', 'ordered_values', ['class'] + names),
    ]) }}),
    boundaries as (
        select * replace (coalesce(value_count, 0) as value_count)
        from ({{ sqlgain.with_series_parts(sqlgain.change_boundaries('placed')) }})
        left join ({{ sqlgain.value_counts('ordered_values') }}) using (node, attribute)
    ),
    means as ({{ sqlgain.side_means('boundaries') }}),
    differences as ({{ sqlgain.side_differences('means') }}),
    merits as ({{ sqlgain.change_merits('differences', kinds | length, center) }}),
    nearly_best as (
        select *, max(merit) over one_attribute as best_merit
        from merits
        window one_attribute as (partition by node, attribute)
        qualify merit >= least(best_merit, 0.75 * best_merit) - 1e-6
            or (is_mix and merit > 0 and arg_max(is_mix, merit) over one_attribute)
    ),
    chosen as (
        select
            node, attribute, ordering, position as cut, next_position, best_merit as merit, effect,
            row_number() over (partition by node order by {{ sqlgain.sort_key('best_merit', '1e5') }} desc, attribute) as preference
        from ({{ sqlgain.best(
            'nearly_best', 'ordering, position, next_position, best_merit, effect', ['node', 'attribute'], 'fit', 1e-6, 'ordering, position'
        ) }}) as best_cuts
        qualify preference <= {{ most }}
    )
    select
        node, preference, attribute, cut, nullif(next_position, {{ sqlgain.top_code() }}) as next_code, merit, effect,
        case
            when is_numeric = 0 then if(position <= cut, 1, 2)
            when code = 0 then ordering + 1
            else if(code <= cut, 1, 2)
        end as branch,
        case when is_numeric = 0 or code = 0 then code end as branch_code,
        class, sum(weight) as weight, sum(total) as total, sum(actual_total) as actual_total
    from moments
    join chosen using (node, attribute)
    left join ordered_values using (node, attribute, ordering, code)
    group by all
    order by all
{% endmacro %}
