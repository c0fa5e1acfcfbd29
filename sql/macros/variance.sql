{# A numeric target. Its impurity is half its sum of squares, in units of the whole table's variance:
   that is its entropy, but for a constant, if it is normal. So the macros for classes serve numbers
   too, and a gain is half the share of the variance that a split explains. #}

{% macro measure_of(dataset) %}
    {{ return('entropy' if dataset.center is none else 'variance') }}
{% endmacro %}

{# The statistics that scoring by `measure` needs. #}
{% macro scored_statistics(measure) %}
    {{ return(['weight', 'total', 'total_squares'] if measure == 'variance' else ['weight']) }}
{% endmacro %}

{# Rounding can leave a sum of squares slightly below zero. #}
{% macro sum_of_squares(weight, total, total_squares) -%}
    case when {{ weight }} > 0 then {{ sqlgain.dialect().greatest }}(0, {{ total_squares }} - ({{ total }}) * ({{ total }}) / ({{ weight }})) else 0 end
{%- endmacro %}

{# The information, in nats, in a split that explains this `share` of the variance. #}
{% macro variance_information(share) -%}
    -ln({{ sqlgain.dialect().greatest }}(1 - ({{ share }}), 1e-12)) / 2
{%- endmacro %}

{# Each side's weight, total and sum of squares at every boundary, as boundaries.sql describes. #}
{% macro variance_boundaries(counts, keys) %}
    {% set positions %}
        select {{ keys | join(', ') }}, position, {{ sqlgain.summed(sqlgain.scored_statistics('variance')) }}
        from {{ counts }} as counts
        group by {{ keys | join(', ') }}, position
    {% endset %}
    {{ sqlgain.running_variances(positions, keys) }}
{% endmacro %}

{# The same from a query that has one row per (keys, position). #}
{% macro running_variances(positions, keys) %}
    {% set keys = keys | join(', ') %}
    {% set up_to_here, whole = sqlgain.windows(keys, 'position') %}
    select
        *
        {%- for side in ['left', 'right', 'all'] %},
        {{ sqlgain.sum_of_squares(side ~ '_weight', side ~ '_total', side ~ '_total_squares') }} as {{ side }}_variance
        {%- endfor %}
    from (
        select
            {{ keys }}, position,
            {%- for name in sqlgain.scored_statistics('variance') %}
            sum({{ name }}) over {{ up_to_here }} as left_{{ name }},
            sum({{ name }}) over {{ whole }} - sum({{ name }}) over {{ up_to_here }} as right_{{ name }},
            sum({{ name }}) over {{ whole }} as all_{{ name }},
            {%- endfor %}
            lead(position) over (partition by {{ keys }} order by position) as next_position
        from ({{ positions }}) as positions
    ) as running
{% endmacro %}

{# The information at a boundary. #}
{% macro variance_gain() -%}
    {{ sqlgain.variance_information(sqlgain.ratio('all_variance - left_variance - right_variance', 'all_variance')) }}
{%- endmacro %}

{# The part of that information that can be trusted. It comes from the t statistic of the two means,
   with each side's variance taken as its own or the pooled one, whichever is larger. So it is the
   same where the sides vary alike, but a few huge values raise their side's variance as much as its
   mean, and prove nothing. #}
{% macro trusted_gain() -%}
    {%- set greatest = sqlgain.dialect().greatest -%}
    {%- set pooled = '(left_variance + right_variance + 1e-12 * all_variance) / all_weight' -%}
    {%- set error -%}
        {% for side in ['left', 'right'] %}{{ greatest }}({{ pooled }}, {{ side }}_variance / {{ side }}_weight) / {{ side }}_weight{{ ' + ' if loop.first else '' }}{% endfor %}
    {%- endset -%}
    case when all_variance > 1e-13 * all_weight
        then ln(1 + power(left_total / left_weight - right_total / right_weight, 2) / ({{ error }}) / all_weight) / 2
        else 0
    end
{%- endmacro %}

{# One row per split: the gain expected if the target were shuffled. The arguments are those of
   `split_scores`. Each branch but one then explains 1 / (total - 1) of the variance. #}
{% macro expected_variance_gains(sizes, classes, keys, variants) %}
    {% set split = (keys + variants) | join(', ') %}
    select {{ split }}, entropy / weight * {{ sqlgain.dialect().least }}(1, (branches - 1) / {{ sqlgain.dialect().greatest }}(weight - 1, 1e-9)) as expected_gain
    from (select {{ split }}, sum(copies) as branches from {{ sizes }} as sizes group by {{ split }}) as splits
    join ({{ sqlgain.impurities(classes, keys, 'variance') }}) as before_split using ({{ keys | join(', ') }})
{% endmacro %}
