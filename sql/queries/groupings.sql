{# How `auto` splits any attribute in two. A number's values are in order already. A nominal
   attribute's are put in order by their share of one class, and a grouping is a cut of that order.
   With two classes that finds the best grouping of all (Breiman and others). `counts`, `rules` and
   `table` are as in splits.sql. #}

{# One row per (node, nominal attribute, ordering): the classes that it tells most about. #}
{% macro telling_classes(counts, rules) %}
    with cells as (select node, attribute, code, class, weight from {{ counts }} where is_numeric = 0 and weight > 0),
    by_class as (select node, attribute, class, sum(weight) as class_weight from cells group by all),
    classes as (
        select node, attribute, class, sum(weight * ln(weight * total / (value_weight * class_weight)) / total) as information
        from cells
        join (select node, attribute, code, sum(weight) as value_weight from cells group by all) using (node, attribute, code)
        join (select *, sum(class_weight) over (partition by node, attribute) as total from by_class) using (node, attribute, class)
        group by all
    )
    select node, attribute, class as ordering
    from classes
    qualify row_number() over (partition by node, attribute order by {{ sqlgain.sort_key('information', '1e9') }} desc, class) <= {{ rules.orderings }}
{% endmacro %}

{# One row per (node, nominal attribute, ordering, code): the value's weight, and the `amount` of the
   class that orders it. Two classes, as `two_class_counts`, need only one ordering. #}
{% macro first_class_amounts(counts, rules) %}
    select node, attribute, 0 as ordering, code, weight_0 as amount, weight_0 + weight_1 as value_weight from {{ counts }} where is_numeric = 0
{% endmacro %}

{# A numeric target orders the values by their means. #}
{% macro mean_amounts(counts, rules) %}
    select node, attribute, 0 as ordering, code, total as amount, weight as value_weight from {{ counts }} where is_numeric = 0
{% endmacro %}

{% macro telling_class_amounts(counts, rules) %}
    select node, attribute, ordering, code, sum(case when class = ordering then weight else 0 end) as amount, sum(weight) as value_weight
    from {{ counts }}
    join ({{ sqlgain.telling_classes(counts, rules) }}) as orderings using (node, attribute)
    group by node, attribute, ordering, code
{% endmacro %}

{# One row per row of `amounts`. A value's `position` is the number of values up to it, by their
   smoothed shares; equal shares stay together. Two values need no order. #}
{% macro ordered_values(amounts, rules, table) %}
    {% set smoothing = sqlgain.number(rules.smoothing / table.weight_scale) %}
    select
        node, attribute, ordering, code, value_count,
        cast(count(*) over (partition by node, attribute, ordering order by sort_key) as integer) as position
    from (
        select
            node, attribute, ordering, code,
            count(*) over one_ordering as value_count,
            case when count(*) over one_ordering = 2 then code else {{ sqlgain.sort_key(
                '(amount + ' ~ smoothing ~ ' * sum(amount) over one_ordering / sum(value_weight) over one_ordering) / (value_weight + ' ~ smoothing ~ ')', '1e9'
            ) }} end as sort_key
        from ({{ amounts }}) as amounts
        window one_ordering as (partition by node, attribute, ordering)
    ) as shares
{% endmacro %}

{# One row per (node, attribute) of `ordered_values`, with its number of values. #}
{% macro value_counts(ordered_values) -%}
    select distinct node, attribute, value_count from {{ ordered_values }}
{%- endmacro %}

{# The bits needed to say which `chosen` of so many `values` are on the left: few for one value against
   the rest, a bit per value for an even division, and none for just two values. #}
{% macro grouping_penalty(chosen, values) -%}
    {%- set terms = sqlgain.term('entropy', sqlgain.as_double(chosen)) ~ ' + ' ~ sqlgain.term('entropy', sqlgain.as_double(values ~ ' - ' ~ chosen)) -%}
    case when {{ values }} > 2 then {{ sqlgain.in_base(sqlgain.impurity('entropy', sqlgain.as_double(values), terms), 2) }} - 2 else 0 end
{%- endmacro %}
