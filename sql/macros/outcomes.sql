{# The target as one number per row: 1 for the positive class and 0 for the others, or a measurement
   less its center. A rate is then a mean, and one set of formulas serves both. `outcome` is the
   record of sqlgain/rates/outcome.py. #}

{# The `kept` columns and the weight of `counts`, with the `total` and `total_squares` of that number, by which
   groups are chosen, and the `exact_total`, which is reported. They differ where a measurement's extreme
   values are capped. #}
{% macro outcome_counts(counts, kept, positive, is_capped) -%}
    {%- if positive is not none -%}
        {%- set sums = ['case when class = ' ~ positive ~ ' then weight else 0 end'] * 3 -%}
    {%- else -%}
        {%- set sums = ['capped_total', 'capped_total_squares', 'total'] if is_capped else ['total', 'total_squares', 'total'] -%}
    {%- endif -%}
    (
        select {{ kept | join(', ') }}, weight, {{ sums[2] }} as exact_total, {{ sums[1] }} as total_squares, {{ sums[0] }} as total
        from {{ counts }} as counts
    )
{%- endmacro %}

{# One row: the weight, mean, exact mean and variance of all rows, from the counts of any one attribute. #}
{% macro outcome_moments(counts, positive, is_capped) %}
    select
        sum(weight) as all_weight, sum(total) / sum(weight) as mean, sum(exact_total) / sum(weight) as exact_mean,
        {{ sqlgain.group_variance('sum(weight)', 'sum(total)', 'sum(total_squares)') }} as variance
    from {{ sqlgain.outcome_counts(counts, ['attribute'], positive, is_capped) }} as counts
    group by attribute
    order by attribute
    limit 1
{% endmacro %}

{% macro group_variance(weight, total, total_squares) -%}
    greatest(0, {{ total_squares }} / {{ weight }} - power({{ total }} / {{ weight }}, 2))
{%- endmacro %}

{# The variance by which a group's mean is judged: its own, but no less than that of all rows. A few
   huge values raise it as much as they raise the mean, and so they prove nothing. A group that has
   little else is taken to vary as if it had four ordinary rows as well. #}
{% macro cautious_variance(outcome, weight, total, total_squares) -%}
    greatest(
        {{ sqlgain.group_variance(weight, total, total_squares) }}
            + {{ sqlgain.number(4 / outcome.weight_scale) }} / {{ weight }} * power({{ total }} / {{ weight }} - {{ sqlgain.number(outcome.mean) }}, 2),
        {{ sqlgain.number(outcome.variance or 1) }}
    )
{%- endmacro %}

{# How much likelier a group's targets are under its own mean than under `baseline`: the log of the
   ratio, binomial for a rate and normal for a mean. Multiply it by a weight scale to get evidence. #}
{% macro log_likelihood_ratio(outcome, weight, total, total_squares, baseline) -%}
    {%- if outcome.positive is none -%}
        (power({{ total }} - {{ weight }} * {{ baseline }}, 2)
            / (2 * {{ weight }} * {{ sqlgain.cautious_variance(outcome, weight, total, total_squares) }}))
    {%- else -%}
        ({{ sqlgain.term('entropy', total) }} + {{ sqlgain.term('entropy', weight ~ ' - ' ~ total) }} - {{ sqlgain.term('entropy', weight) }}
            - {{ total }} * ln(greatest({{ baseline }}, 1e-300)) - ({{ weight }} - {{ total }}) * ln(greatest(1 - {{ baseline }}, 1e-300)))
    {%- endif -%}
{%- endmacro %}

{# A group's mean as standard deviations above that of all rows. It is drawn towards zero as if the
   group had so many more `cases`, so that a value with a few rows does not come first by luck. #}
{% macro smoothed_level(outcome, weight, total, cases) -%}
    (({{ total }} - {{ weight }} * {{ sqlgain.number(outcome.mean) }})
        / ({{ weight }} + {{ sqlgain.number(cases / outcome.weight_scale) }}) / {{ sqlgain.number(outcome.variance ** 0.5 or 1) }})
{%- endmacro %}

{# The select list of a group's `row_count`, its `level` (rate or mean) and its `lift`. A ratio to a
   mean that is not above zero would mislead, so then there is no lift. #}
{% macro level_columns(outcome) -%}
    {%- set overall = outcome.center + outcome.exact_mean -%}
    {%- set level = '(' ~ sqlgain.number(outcome.center) ~ ' + exact_total / weight)' -%}
    weight / {{ sqlgain.number(outcome.weight_factor) }} as row_count,
    {{ level }} as level,
    {{ level ~ ' / ' ~ sqlgain.number(overall) if overall > 1e-9 * outcome.variance ** 0.5 else sqlgain.as_double('null') }} as lift
{%- endmacro %}
