{# The effective sample size. Weights say how much rows matter, and not how much they prove.

   Wherever chance is judged, weights are first multiplied by the `weight_scale` from here. It is
   one over the design effect: how many times more the classes' shares vary by chance than they
   would among as many independent rows as the weights add up to. #}

{# One row per `keys`: the `weight_scale`. `totals` has one row per (keys, class), with the `weight` and the `squares` of
   the pieces of evidence. Each class's design effect is Kish's, and a rare class counts most, since
   its share is the least certain (Rao and Scott). A lone class is a little rare, to count at all.

   That average holds while a common class has many pieces of evidence. If nearly all its weight is in one, the
   rare classes would make that piece count as hundreds. So a class that has most of the weight counts as at most
   the square of its own effective size, weight² / squares. #}
{% macro weight_scale(totals, keys=[]) %}
    select
        {% for key in keys %}{{ key }}, {% endfor %}
        {{ sqlgain.dialect().least }}(
            sum(rarity) / sum(rarity * squares / weight),
            min(case when rarity < 0.5 then (weight / squares * weight) * (weight / squares) else 1e300 end)
        ) as weight_scale
    from (
        select *, 1.000000001 - weight / sum(weight) over ({{ 'partition by ' ~ keys | join(', ') if keys else '' }}) as rarity
        from {{ totals }} as totals
        where weight > 0
    ) as classes
    {{ 'group by ' ~ keys | join(', ') if keys else '' }}
{% endmacro %}

{# The weight of the piece of evidence that a row belongs to, where no unit's rows are known. #}
{% macro lump_weight_of(dataset) -%}
    {{ sqlgain.importance_of(dataset) }}
    {%- if dataset.lump_size is defined and dataset.lump_size %} * {{ sqlgain.number(dataset.lump_size) }}{% endif %}
{%- endmacro %}

{# One row per (segment, class), with the `weight` and `squares` of its rows. The engine runs this. #}
{% macro segment_totals(dataset) %}
    select {{ sqlgain.split_columns(dataset) }}, weight, squares
    from (
        select 0 as attribute, segment, sum(amount) as weight, sum(amount * importance) as squares
        from ({{ sqlgain.training_rows(dataset, {'amount': sqlgain.weight_of(dataset), 'importance': sqlgain.lump_weight_of(dataset)}) }}) as training
        group by segment, class
    ) as classes
{% endmacro %}

{# One row per segment, with its own `weight_scale` as `segment_scale`. `totals` are by segment. #}
{% macro segment_scales(totals) %}
    select segment, weight_scale as segment_scale from ({{ sqlgain.weight_scale(totals, ['segment']) }}) as scales
{% endmacro %}

{# One row per (keys, class) of an exact `profile`, with the `weight` and `squares` that it
   would have if each value were a unit. Each row that lacks the value is a unit of its own. #}
{% macro unit_totals(profile, keys=['attribute']) %}
    {% set keys = keys | join(', ') %}
    select {{ keys }}, class, sum(weight) as weight, sum(weight * unit_weight) as squares
    from (
        select
            {{ keys }}, class, weight,
            case when {{ sqlgain.is_known() }} = 1 then sum(weight) over (partition by {{ keys }}, {{ sqlgain.partition_key('bucket', 'double') }}, label)
                else weight / row_count
            end as unit_weight
        from {{ profile }} as profile
    ) as units
    group by {{ keys }}, class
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

{# The same with each segment's own scale, if the dataset has `segment_scales`. The query needs `scale_join`. #}
{% macro segment_evidence_columns(dataset) -%}
    {{ sqlgain.evidence_columns(dataset, 'segment_scale' if dataset.segment_scales else none) }}
{%- endmacro %}

{% macro scale_join(dataset) -%}
    {% if dataset.segment_scales %}join {{ dataset.segment_scales }} as segment_scales using (segment){% endif %}
{%- endmacro %}
