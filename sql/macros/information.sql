{# Entropy, Gini impurity and the gain of a split, from weights. Logarithms are natural.

   The entropy of a group whose classes weigh n1, n2, ... and N in all is H = -sum(n/N ln(n/N)).
   These macros use the identity N H = N ln N - sum(n ln n), because its terms can be summed without
   knowing N first. So an "impurity" here is always a group's weight times its impurity. #}

{# What a class of weight `n` adds to a group's sum. `present` counts the classes in it. #}
{% macro term(measure, n) -%}
    {%- if measure == 'entropy' -%}
        {#- 0 at 0 without a branch, and safe where rounding leaves a zero slightly negative. -#}
        ({{ n }}) * ln(abs({{ n }}) + 1e-300)
    {%- elif measure == 'gini' -%}
        ({{ n }}) * ({{ n }})
    {%- elif measure == 'present' -%}
        case when {{ n }} > 1e-6 then 1 else 0 end
    {%- endif -%}
{%- endmacro %}

{# A group's impurity, from its weight and the sum of its classes' terms. #}
{% macro impurity(measure, weight, terms) -%}
    {%- if measure == 'entropy' -%}
        ({{ sqlgain.term('entropy', weight) }} - ({{ terms }}))
    {%- elif measure == 'gini' -%}
        case when {{ weight }} > 0 then {{ weight }} - ({{ terms }}) / ({{ weight }}) else 0 end
    {%- elif measure == 'present' -%}
        ({{ terms }})
    {%- endif -%}
{%- endmacro %}

{# The same as an aggregate over rows that each hold one class's `weight`. #}
{% macro group_impurity(measure, weight) -%}
    {{ sqlgain.impurity(measure, 'sum(' ~ weight ~ ')', 'sum(' ~ sqlgain.term(measure, weight) ~ ')') }}
{%- endmacro %}

{# Information gain, H(Y) - H(Y|X): the fall in impurity per unit of weight. #}
{% macro gain(before, after, total) -%}
    (({{ before }}) - ({{ after }})) / {{ total }}
{%- endmacro %}

{# Split information, H(X): the entropy of the branches' sizes, from the sum of their terms. #}
{% macro split_information(total, size_terms) -%}
    {{ sqlgain.impurity('entropy', total, size_terms) }} / {{ total }}
{%- endmacro %}

{% macro gain_ratio(gain, split_information) -%}
    {{ sqlgain.ratio(gain, split_information) }}
{%- endmacro %}

{# Rounding leaves a true zero slightly off, on either side. #}
{% macro snapped(score) -%}
    case when {{ score }} > 1e-13 then {{ score }} else 0 end
{%- endmacro %}

{% macro ratio(numerator, denominator) -%}
    case when {{ denominator }} > 1e-13 then ({{ numerator }}) / ({{ denominator }}) else 0 end
{%- endmacro %}

{# A score in whole steps, under which scores that differ only by rounding tie. The offset keeps
   round numbers, which tie most often, away from the edge of a step. #}
{% macro sort_key(score, steps='1e10') -%}
    floor(({{ score }}) * {{ steps }} + {{ sqlgain.step_offset() }})
{%- endmacro %}

{% macro step_offset() %}
    {{ return(0.37) }}
{% endmacro %}

{% macro in_base(nats, base) -%}
    ({{ nats }}) / ln({{ sqlgain.as_double(sqlgain.number(base)) }})
{%- endmacro %}

{# One row per group of `keys`, with its `entropy`. `counts` has one row per (keys, class). #}
{% macro entropies(counts, keys, base) %}
    select
        {% for key in keys %}{{ key }}, {% endfor %}
        {{ sqlgain.in_base(sqlgain.snapped('nats'), base) }} as entropy
    from (
        select
            {% for key in keys %}{{ key }}, {% endfor %}
            {{ sqlgain.group_impurity('entropy', 'weight') }} / sum(weight) as nats
        from {{ counts }} as class_counts
        {% if keys %}group by {{ keys | join(', ') }}{% endif %}
    ) as groups_of_classes
{% endmacro %}

{# One row per group of `keys`, with its `weight` and impurities. `counts` has one row per
   (keys, class). By the measure `variance`, both impurities are that of variance.sql. #}
{% macro impurities(counts, keys, measure='entropy') %}
    {% set variance = sqlgain.sum_of_squares('sum(weight)', 'sum(total)', 'sum(total_squares)') ~ ' / 2' %}
    select
        {{ keys | join(', ') }},
        sum(weight) as weight,
        {{ variance if measure == 'variance' else sqlgain.group_impurity('entropy', 'weight') }} as entropy,
        {{ variance if measure == 'variance' else sqlgain.group_impurity('gini', 'weight') }} as gini
    from {{ counts }} as counts
    group by {{ keys | join(', ') }}
{% endmacro %}

{% macro size_columns() %}
    {{ return({
        'known': 'integer', 'copies': 'double', 'branch_weight': 'double',
        'size_terms': 'double', 'entropy': 'double', 'gini': 'double',
    }) }}
{% endmacro %}

{# One row per (keys, known, size of branch): how many `copies` of such a branch the split has, and
   their impurities together. `counts` has one row per (keys, branch, class), and a NULL branch is
   that of the missing values. `size` may round the weight, to keep these rows few. #}
{% macro branch_sizes(counts, keys, measure='entropy', size='weight') %}
    select
        {{ keys | join(', ') }}, known,
        {{ sqlgain.as_double('count(*)') }} as copies,
        avg(weight) as branch_weight,
        sum({{ sqlgain.term('entropy', 'weight') }}) as size_terms,
        sum(entropy) as entropy,
        sum(gini) as gini
    from (
        select *, case when branch is null then 0 else 1 end as known, {{ size }} as size_class
        from ({{ sqlgain.impurities(counts, keys + ['branch'], measure) }}) as branches
    ) as sized
    group by {{ keys | join(', ') }}, known, size_class
{% endmacro %}

{# One row per (keys, class) of `counts`. #}
{% macro class_counts(counts, keys, measure='entropy') %}
    select {{ keys | join(', ') }}, class, {{ sqlgain.summed(sqlgain.scored_statistics(measure)) }}
    from {{ counts }} as counts
    group by {{ keys | join(', ') }}, class
{% endmacro %}

{# One row per split, with its scores in nats. `sizes` has the `branch_sizes` of each (keys,
   variants), and `classes` the `class_counts` of each (keys), which its variants share. The
   `dispersion` is the factor by which a shuffled gain exceeds chi-squared: a number's own variance. #}
{% macro split_scores(sizes, classes, keys, variants=[], measure='entropy') %}
    {% set expected = sqlgain.expected_variance_gains if measure == 'variance' else sqlgain.expected_gains %}
    {% set split = (keys + variants) | join(', ') %}
    with after_split as (
        select
            {{ split }},
            sum(copies) as branches,
            sum(known * copies * branch_weight) as known_weight,
            sum(known * entropy) as known_entropy,
            sum(entropy) as branch_entropy,
            sum(gini) as branch_gini,
            sum(size_terms) as size_terms
        from {{ sizes }} as sizes
        group by {{ split }}
    )
    select
        {{ split }}, weight as total, branches, known_weight, known_entropy, expected_gain,
        {{ '2 * entropy / weight + 1e-12' if measure == 'variance' else 1 }} as dispersion,
        {{ sqlgain.snapped('entropy / weight') }} as class_entropy,
        {{ sqlgain.snapped('branch_entropy / weight') }} as conditional_entropy,
        {{ sqlgain.snapped(sqlgain.gain('entropy', 'branch_entropy', 'weight')) }} as gain,
        {{ sqlgain.snapped(sqlgain.gain('gini', 'branch_gini', 'weight')) }} as gini_gain,
        {{ sqlgain.snapped(sqlgain.split_information('weight', 'size_terms')) }} as split_info
    from ({{ sqlgain.impurities(classes, keys, measure) }}) as before_split
    join after_split using ({{ keys | join(', ') }})
    join ({{ expected(sizes, classes, keys, variants) }}) as shuffled using ({{ split }})
{% endmacro %}
