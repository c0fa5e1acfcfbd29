{# Entropy, Gini impurity and the gain of a split, from weights. Logarithms are natural. #}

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

{# A group's weight times its impurity, from that weight and the sum of its classes' terms. #}
{% macro impurity(measure, weight, terms) -%}
    {%- if measure == 'entropy' -%}
        ({{ sqlgain.term('entropy', weight) }} - ({{ terms }}))
    {%- else -%}
        case when {{ weight }} > 0 then {{ weight }} - ({{ terms }}) / ({{ weight }}) else 0 end
    {%- endif -%}
{%- endmacro %}

{# The same as an aggregate over rows that each hold one class's `weight`. #}
{% macro group_impurity(measure, weight) -%}
    {{ sqlgain.impurity(measure, 'sum(' ~ weight ~ ')', 'sum(' ~ sqlgain.term(measure, weight) ~ ')') }}
{%- endmacro %}

{# Rounding leaves a true zero slightly off, on either side. #}
{% macro snapped(score) -%}
    case when {{ score }} > 1e-13 then {{ score }} else 0 end
{%- endmacro %}

{% macro ratio(numerator, denominator) -%}
    case when {{ denominator }} > 1e-13 then ({{ numerator }}) / ({{ denominator }}) else 0 end
{%- endmacro %}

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

{# One row per group of `keys`: the gain, in nats, expected if the target were shuffled.
   `sizes` has `copies` branches of each `branch_weight`; `classes` has each `class_weight`.
   A cell's count is hypergeometric: small cells are summed term by term, and large ones
   come from the distribution's moments. #}
{% macro chance_gain(sizes, classes, keys) %}
    {% set keys = keys | join(', ') %}
    {% set dialect = sqlgain.dialect() %}
    with cells as (
        select
            {{ keys }}, class, copies, total,
            branch_weight as a,
            class_weight as b,
            branch_weight * class_weight / total as mean
        from (select {{ keys }}, branch_weight, sum(copies) as copies from {{ sizes }} group by {{ keys }}, branch_weight) as sizes
        join (select *, sum(class_weight) over (partition by {{ keys }}) as total from {{ classes }}) as classes
            using ({{ keys }})
    ),
    outcomes as (
        select *, {{ dialect.greatest }}(0, a + b - total) + step as n
        from cells
        cross join ({{ sqlgain.integers('step', range(80)) }}) as steps
        where step = 0 or (mean < 25 and step < mean + 8 * sqrt(mean) + 8)
    ),
    odds as (
        select
            *,
            exp({{ dialect.greatest }}(-300, sum(
                case when step > 0 then ln((a - n + 1) * (b - n + 1) / (n * (total - a - b + n))) else 0 end
            ) over (partition by {{ keys }}, class, a order by step rows unbounded preceding))) as odds
        from outcomes
        where step = 0 or (n < a + 0.999 and n < b + 0.999)
    ),
    small_cells as (
        select
            {{ keys }}, copies, total, a, b, mean,
            sum(odds * ({{ sqlgain.term('entropy', 'n') }} - n * ln(mean) - n + mean)) / sum(odds) as summed,
            {{ sqlgain.ratio('(total - a) * (total - b)', 'total * (total - 1)') }} as spread
        from odds
        group by {{ keys }}, class, copies, total, a, b, mean
    )
    select
        {{ keys }},
        sum(copies * case
            when mean < 25 then summed
            else spread / 2
                - spread * (total - 2 * a) * (total - 2 * b) / (6 * mean * total * (total - 2))
                + spread * spread / (4 * mean)
        end / total) as chance
    from small_cells
    group by {{ keys }}
{% endmacro %}

{# One row per group of `keys`, scoring a split with a branch per `label`; entropies in nats.
   `counts` names a relation with one row per (keys, label, class). A NULL label is missing. #}
{% macro split_scores(counts, keys) %}
    {% set key_list = keys | join(', ') %}
    with branches as (
        select
            {{ key_list }},
            case when label is null then 0 else 1 end as known,
            sum(weight) as branch_weight,
            {{ sqlgain.group_impurity('entropy', 'weight') }} as entropy,
            {{ sqlgain.group_impurity('gini', 'weight') }} as gini
        from {{ counts }}
        group by {{ key_list }}, label
    ),
    branch_sizes as {{ sqlgain.dialect().materialized }} (
        select {{ key_list }}, known, branch_weight, count(*) as copies, sum(entropy) as entropy, sum(gini) as gini
        from branches
        group by {{ key_list }}, known, branch_weight
    ),
    class_counts as {{ sqlgain.dialect().materialized }} (
        select {{ key_list }}, class, sum(weight) as class_weight
        from {{ counts }}
        group by {{ key_list }}, class
    ),
    before_split as (
        select
            {{ key_list }},
            sum(class_weight) as total,
            {{ sqlgain.group_impurity('entropy', 'class_weight') }} as class_entropy,
            {{ sqlgain.group_impurity('gini', 'class_weight') }} as class_gini
        from class_counts
        group by {{ key_list }}
    ),
    after_split as (
        select
            {{ key_list }},
            sum(copies) as branches,
            sum(known * copies) as known_branches,
            sum(known * copies * branch_weight) as known_weight,
            sum(entropy) as branch_entropy,
            sum(gini) as branch_gini,
            sum(copies * {{ sqlgain.term('entropy', 'branch_weight') }}) as size_terms
        from branch_sizes
        group by {{ key_list }}
    )
    select
        {{ key_list }}, total, branches, known_branches, known_weight, chance,
        {{ sqlgain.snapped('class_entropy / total') }} as class_entropy,
        {{ sqlgain.snapped('branch_entropy / total') }} as conditional_entropy,
        {{ sqlgain.snapped('(class_entropy - branch_entropy) / total') }} as gain,
        {{ sqlgain.snapped('(class_gini - branch_gini) / total') }} as gini_gain,
        {{ sqlgain.snapped(sqlgain.impurity('entropy', 'total', 'size_terms') ~ ' / total') }} as split_info
    from before_split
    join after_split using ({{ key_list }})
    join ({{ sqlgain.chance_gain('branch_sizes', 'class_counts', keys) }}) as shuffled using ({{ key_list }})
{% endmacro %}
