{# The effective sample size. Weights say how much rows matter, and not how much they prove.

   Wherever chance is judged, weights are first multiplied by the `weight_scale` from here. It is
   one over the design effect: how many times more the classes' shares vary by chance than they
   would among as many independent rows as the weights add up to. #}

{# One row: the `weight_scale`. `totals` has one row per class, with the `weight` and the `squares` of
   the pieces of evidence. Each class's design effect is Kish's, and a rare class counts most, since
   its share is the least certain (Rao and Scott). A lone class is a little rare, to count at all. #}
{% macro weight_scale(totals) %}
    select sum(rarity) / sum(rarity * squares / weight) as weight_scale
    from (
        select *, 1.000000001 - weight / sum(weight) over () as rarity
        from {{ totals }} as totals
        where weight > 0
    ) as classes
{% endmacro %}

{# One row per (attribute, class) of an exact `profile`, with the `weight` and `squares` that it
   would have if each value were a unit. Each row that lacks the value is a unit of its own. #}
{% macro unit_totals(profile) %}
    select attribute, class, sum(weight) as weight, sum(weight * unit_weight) as squares
    from (
        select
            attribute, class, weight,
            case when {{ sqlgain.is_known() }} = 1 then sum(weight) over (partition by attribute, {{ sqlgain.partition_key('bucket', 'double') }}, label)
                else weight / row_count
            end as unit_weight
        from {{ profile }} as profile
    ) as units
    group by attribute, class
{% endmacro %}

{# One row per attribute of `guessed_kinds` that may name units: its values are many and repeat, and
   few of them have several classes. A key with more values than rows per value may have more such,
   and a numeric target may vary a little within all of its values. #}
{% macro unit_suspects(dataset, guesses) %}
    {% set are_many = '2e0 * sum(distinct_values) * sum(distinct_values) >= sum(known_rows) and sum(distinct_values) >= 50' %}
    select attribute, is_named_as_key, max(1 - is_numeric + may_be_key) as may_be_key
    from {{ guesses }} as guesses
    where is_declared = 0
    group by attribute, is_named_as_key
    having sum(known_rows) >= 0.9 * sum(all_rows)
        and sum(known_rows) >= 1.5 * sum(distinct_values)
        and (is_named_as_key = 1 or ({{ are_many }}))
        and sum(value_classes) <= sum(distinct_values)
            * case when is_named_as_key = 1 and {{ are_many }} then {{ 1.4 if dataset.center is none else 2 }} else 1.03 end
{% endmacro %}

{% macro repeat_columns() %}
    {{ return({
        'attribute': 'integer', 'units': 'bigint', 'known_rows': 'double', 'known_weight': 'double', 'classes': 'bigint',
        'largest_rows': 'double', 'impurity': 'double', 'within_values': 'double', 'within_neighbours': 'double',
    }) }}
{% endmacro %}

{# One row per attribute of an exact `profile`: the target's Gini impurity, or its variance, in all,
   within each value, and within each pair of neighbouring numbers. The engine runs this, and it
   shows no value. #}
{% macro repeat_summary(dataset, profile) %}
    {% set known -%}
        (
            select
                attribute, class, bucket, label, row_count, {{ sqlgain.evidence_columns(dataset, 1) }},
                {{ sqlgain.dialect().floor.format('bucket / 2') }} as pair
            from {{ profile }} as profile
            where {{ sqlgain.is_known() }} = 1
        )
    {%- endset %}
    select attribute, units, known_rows, known_weight, classes, largest_rows, impurity, within_values, within_neighbours
    from (
        select attribute, count(distinct class) as classes, sum(row_count) as known_rows, sum(weight) as known_weight, max(row_count) as largest_rows
        from {{ known }} as known
        group by attribute
    ) as sizes
    join (select attribute, impurity from ({{ sqlgain.impurity_within(dataset, known, []) }}) as overall) as overall using (attribute)
    join (
        select attribute, group_count as units, impurity as within_values from ({{ sqlgain.impurity_within(dataset, known, ['bucket', 'label']) }}) as each_value
    ) as by_value using (attribute)
    join (
        select attribute, impurity as within_neighbours from ({{ sqlgain.impurity_within(dataset, known, ['pair']) }}) as each_pair
    ) as by_pair using (attribute)
{% endmacro %}

{# One row per attribute of `counts`, with the number of its `groups` and their Gini impurity together. #}
{% macro impurity_within(dataset, counts, groups) %}
    {% set keys, measure = ['attribute'] + groups, sqlgain.measure_of(dataset) %}
    select attribute, count(*) as group_count, sum(gini) as impurity
    from ({{ sqlgain.impurities(sqlgain.subquery(sqlgain.class_counts(counts, keys, measure)), keys, measure) }}) as each_group
    group by attribute
{% endmacro %}

{# One row per attribute among `suspects` whose values name units, in order of `preference`. Its
   values repeat, and the target is all but constant within them, where chance would have mixed
   dozens. Unless it is named as a key, it must have more values than rows per value, and its
   neighbouring numbers must disagree: else it may simply be the cause of the target. A key with so
   many values may leave a fifth of the variation. A value that fills a quarter of the rows is a
   placeholder such as 'none', and no unit. #}
{% macro unit_attributes(repeats, suspects) %}
    {% set are_many = 'units >= 50 and 1e0 * units * units >= known_rows' %}
    select
        attribute, units, may_be_key,
        row_number() over (order by is_named_as_key desc, may_be_key desc, units, attribute) as preference
    from {{ repeats }} as repeats
    join {{ suspects }} as suspects using (attribute)
    where known_rows >= 1.5 * units and units >= 20 and units >= 5 * classes and largest_rows < known_rows / 4
        and (known_rows - units) * impurity / known_weight >= 20
        and within_values <= impurity * (known_rows - units) / known_rows
            * case when is_named_as_key = 1 and {{ are_many }} then 0.2 else 0.05 end
        and (is_named_as_key = 1 or ({{ are_many }} and within_neighbours >= 0.2 * impurity))
{% endmacro %}

{# The select list of the `scored_statistics`, with weights times `scale`, or else as evidence. #}
{% macro evidence_columns(dataset, scale=none) -%}
    {%- set scale = scale or dataset.weight_scale -%}
    weight * {{ scale }} as weight
    {%- if dataset.center is not none -%}
        {%- set prefix, spread = 'capped_' if dataset.caps else '', sqlgain.number(dataset.spread) -%}
        , {{ prefix }}total * {{ scale }} / {{ spread }} as total
        , {{ prefix }}total_squares * {{ scale }} / {{ spread }} / {{ spread }} as total_squares
    {%- endif -%}
{%- endmacro %}
