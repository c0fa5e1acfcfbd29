{# The scores of each leaf, from the cells of macros/evaluation.sql. #}

{# The normal quantile of a 95% interval. #}
{% macro z_95() %}
    {{ return('1.959963984540054e0') }}
{% endmacro %}

{# Kish's effective sample size. Where rows come in units, a weight is worth at most `weight_scale`. #}
{% macro effective_rows(weight, squares, weight_scale) -%}
    {{ weight }} * least({{ weight }} / {{ squares }}, {{ sqlgain.number(weight_scale) }})
{%- endmacro %}

{# One row per node of `cells`, the highest predicted rate first, with Wilson's interval for its rate. #}
{% macro leaf_rates(cells, weight_scale) %}
    with nodes as (
        select
            node, sum(weight) as weight, sum(positives) as positives,
            round(sum(weight * of_positive) / sum(weight), 14) as predicted,
            sum(positives) / sum(weight) as rate,
            {{ sqlgain.z_95() }} ** 2 / ({{ sqlgain.effective_rows('sum(weight)', 'sum(squares)', weight_scale) }}) as z2_by_n
        from {{ cells }} as cells
        group by node
    ),
    intervals as (
        select
            *,
            (rate + z2_by_n / 2) / (1 + z2_by_n) as centre,
            sqrt(z2_by_n * greatest(0, rate * (1 - rate)) + z2_by_n ** 2 / 4) / (1 + z2_by_n) as reach
        from nodes
    )
    select
        node, weight, predicted, rate,
        case when rate > 0 then centre - reach else 0 end as low,
        least(1, centre + reach) as high,
        sum(weight) over so_far / sum(weight) over () as cumulative_share,
        sum(positives) over so_far / nullif(sum(positives) over (), 0) as cumulative_capture
    from intervals
    window so_far as (order by predicted desc, node)
    order by predicted desc, node
{% endmacro %}

{# One row per node of `cells`, the highest prediction first, with an interval for its mean. The
   quantile of Student's t comes from Fisher's series. #}
{% macro leaf_means(cells, weight_scale) %}
    with nodes as (
        select
            *, {{ sqlgain.z_95() }} as z,
            {{ sqlgain.effective_rows('weight', 'squares', weight_scale) }} - 1 as all_freedom,
            case when all_freedom >= 1 - 1e-9 then all_freedom end as freedom,
            z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2)
                + (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / (384 * freedom ** 3) as t,
            t * sqrt(deviations / weight / freedom) as reach
        from ({{ sqlgain.node_spreads(cells) }}) as spreads
    )
    select
        node, weight, predicted, mean, mean - reach as low, mean + reach as high,
        sum(weight) over so_far / sum(weight) over () as cumulative_share,
        sum(weight * mean) over so_far / nullif(sum(weight * mean) over (), 0) as cumulative_capture
    from nodes
    window so_far as (order by predicted desc, node)
    order by predicted desc, node
{% endmacro %}
