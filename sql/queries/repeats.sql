{# Finding units that no one column names. A pattern is a combination of some columns' values.

   The target is read here as one number, the `outcome`: a measurement in standard deviations, or else
   1 in the classes numbered `half` and 0 in the others. #}

{# One row per (attribute, value) of the scorer's `profile`, for the attributes that `facts` does not
   pool and whose values repeat. A bucket of a histogram is a value here, and a missing value has no `label` and no `bucket`. #}
{% macro value_outcomes(dataset, profile, facts, half) %}
    select
        attribute, bucket, label, min(low) as low, max(high) as high, max(varies) as varies,
        sum(row_count) as cases, sum(weight) as weight,
        {%- if dataset.center is none %}
        sum(case when class in ({{ half | join(', ') }}) then weight else 0 end) as total, total as total_squares
        {%- else %}
        sum(total) as total, sum(total_squares) as total_squares
        {%- endif %}
    from (select attribute, bucket, label, low, high, varies, class, row_count, {{ sqlgain.evidence_columns(dataset, 1) }} from {{ profile }})
    where attribute not in (select attribute from {{ facts }} where is_pooled = 1 or {{ sqlgain.hardly_repeats(dataset) }})
    group by attribute, bucket, label
{% endmacro %}

{# The condition on `column_facts` that too few values repeat for units to share them. #}
{% macro hardly_repeats(dataset) -%}
    distinct_values > {{ sqlgain.number(0.9 * dataset.rows) }}
{%- endmacro %}

{# One row per attribute of `value_outcomes` that varies: its number of values, its entropy in nats, and
   its `dispersion`, which is how many times more than by chance its values differ in their outcome. Rows
   that repeat raise that in every column that they share. A number's values are compared with their
   neighbours, so that a smooth trend does not raise it. A number of `facts` that hardly repeats has 1.
   All its counts are multiples of its `divisor`, and a number may have a value that `is_fractional`. #}
{% macro value_dispersions(dataset, outcomes, facts) %}
    select
        attribute, count(*) as value_count,
        {#- A bucket that holds several values is taken to hold a value for each row. #}
        round(sum(cases / all_cases * ln(all_cases / case when varies = 1 then 1 else cases end)), 6) as entropy,
        round(coalesce(
            case when count(step) >= 8 then avg(step) else sum(cases * pow(mean - overall, 2)) / (count(*) - 1) end
                / nullif(any_value(variance), 0),
            0
        ), 6) as dispersion,
        list_reduce(list(distinct cast(cases as bigint)), lambda a, b: gcd(a, b)) as divisor,
        coalesce(bool_or(low <> floor(low)), false) as is_fractional
    from (
        select
            *,
            total / weight as mean,
            sum(cases) over whole as all_cases,
            sum(total) over whole / sum(weight) over whole as overall,
            sum(total_squares) over whole / sum(weight) over whole - pow(overall, 2) as variance,
            case when bucket is not null then pow(mean - lag(mean) over in_order, 2) / (1 / cases + 1 / lag(cases) over in_order) end as step
        from {{ outcomes }}
        window whole as (partition by attribute), in_order as (partition by attribute order by bucket nulls last, label)
    )
    group by attribute
    having count(*) > 1
    union all
    select attribute, distinct_values, round(ln(distinct_values), 6), 1, 1, false
    from {{ facts }}
    where is_pooled = 0 and distinct_values > 1 and {{ sqlgain.hardly_repeats(dataset) }}
{% endmacro %}

{# One row per value in a run of the known values of the attribute numbered `index`, with the `share` of all
   cases that it has. The run starts at the median, and is about as long as the share `wanted`. #}
{% macro middle_values(outcomes, index, wanted) %}
    select label, low, high, share
    from (
        select
            *,
            cases / sum(cases) over () as share,
            sum(cases) over (order by bucket nulls last, label nulls last) / sum(cases) over () as reached,
            sum(cases * {{ sqlgain.is_known() }}) over () / sum(cases) over () / 2 as middle
        from {{ outcomes }}
        where attribute = {{ index }}
    )
    where {{ sqlgain.is_known() }} = 1 and reached > middle and reached - share < middle + {{ sqlgain.number(wanted) }}
    order by reached
{% endmacro %}

{# The condition that a row has one of the `middle_values` of `attribute`. #}
{% macro has_one_of(attribute, values) -%}
    {%- if attribute.kind == 'numeric' -%}
        {{ sqlgain.magnitude(sqlgain.value_of(attribute), attribute.type) }} between {{ sqlgain.number(values[0][1]) }} and {{ sqlgain.number(values[-1][2]) }}
    {%- else -%}
        {{ sqlgain.value_of(attribute) }} in ({{ sqlgain.literals(values | map('first'), attribute.type) | join(', ') }})
    {%- endif -%}
{%- endmacro %}

{# One row per training row: attribute n in column `an`, its `cases` and its `outcome`. #}
{% macro outcome_rows(dataset, attributes, half) %}
    select
        {%- for attribute in attributes %} a{{ attribute.index }},{% endfor %}
        {{ 'frequency' if dataset.frequency else sqlgain.as_double(1) }} as cases,
        {%- if dataset.center is none %}
        {{ sqlgain.as_double('case when ' ~ sqlgain.class_number(dataset) ~ ' in (' ~ half | join(', ') ~ ') then 1 else 0 end') }} as outcome
        {%- else %}
        {{ 'capped_' if dataset.caps else '' }}outcome / {{ sqlgain.number(dataset.spread) }} as outcome
        {%- endif %}
    from ({{ sqlgain.attribute_rows(dataset, attributes) }}) as training
{% endmacro %}

{# The same with one row for all that are equal. #}
{% macro merged_outcome_rows(rows, attributes) %}
    {% set names = 'a' ~ attributes | map(attribute='index') | join(', a') %}
    select {{ names }}, sum(cases) as cases, outcome
    from {{ rows }} as counted
    group by {{ names }}, outcome
{% endmacro %}

{# One row: the number of `outcome_rows`, and of their cases. #}
{% macro case_count(rows) -%}
    select count(*), coalesce(sum(cases), 0) from {{ rows }} as counted
{%- endmacro %}

{# One row about the patterns of `attributes` in the `outcome_rows`. The engine runs this, and it shows no value.

   Three variances of the outcome are averaged over the patterns that repeat: that between two rows of one
   pattern (`within`), of neighbouring patterns in sorted order (`between`), and of any two (`overall`).
   `disagreements` is the effective number of neighbours that differ. #}
{% macro pattern_summary(rows, attributes) %}
    {% set columns = [] %}
    {% for attribute in attributes %}
        {% set type = 'text' if sqlgain.family(attribute.type) == 'text' else attribute.type %}
        {% do columns.append({'name': 'a' ~ attribute.index, 'stored_type': type, 'type': type}) %}
    {% endfor %}
    {% set names = columns | map(attribute='name') | join(', ') %}
    {% set in_order = 'over (order by ' ~ sqlgain.sort_order(columns) ~ ')' %}
    select
        count(*) as repeated, sum(cases - 1) as repeats, max(cases) as largest,
        sum(cases * (mean_square - mean * mean)) as squared_error,
        avg((mean_square - mean * mean) * cases / (cases - 1)) as within_patterns,
        avg(step) as between_neighbours,
        avg(mean_square) - avg(mean) * avg(mean) as overall,
        sum(step) * sum(step) / (sum(step * step) + 1e-12) as disagreements
    from (
        select *, (mean_square + lag(mean_square) {{ in_order }}) / 2 - mean * lag(mean) {{ in_order }} as step
        from (
            select
                {{ names }}, sum(cases) as cases,
                sum(cases * outcome) / sum(cases) as mean, sum(cases * outcome * outcome) / sum(cases) as mean_square
            from {{ rows }} as counted
            group by {{ names }}
        ) as patterns
        where cases > 1
    ) as neighbours
{% endmacro %}

{# One row about the patterns of `attributes` in the `outcome_rows`: how many there are, how many of their sizes
   are `indivisible` by `copies`, the share of the outcome's variance that lies within them, and two dispersions,
   which are about 1 among independent rows. The engine runs this, and it shows no value.

   That of the sizes is Pearson's chi-squared against independent columns, per degree of freedom. That of the
   outcomes compares patterns that differ only in the last attribute, less that attribute's own effect, so that
   real effects seldom raise it. It has as many degrees of freedom as there are `contrasts`. #}
{% macro lump_summary(rows, attributes, copies) %}
    {% set names, keys = 'a' ~ attributes | map(attribute='index') | join(', a'), [] %}
    {% for attribute in attributes %}
        {% do keys.append(sqlgain.partition_key('a' ~ attribute.index, attribute.type)) %}
    {% endfor %}
    {% set siblings = 'over (partition by ' ~ keys[:-1] | join(', ') ~ ')' %}
    {% set places = range(1, keys | length + 1) %}
    select
        patterns, cases, largest, indivisible,
        (pearson * power(cases, {{ keys | length - 1 }}) - cases) / nullif(freedom, 0) as size_dispersion,
        contrasts,
        squared_residuals / nullif(contrasts * variance, 0) as outcome_dispersion,
        squared_error / nullif(cases * variance, 0) as share_within
    from (
        select
            sum(patterns) as patterns, sum(cases) as cases, max(largest) as largest, sum(indivisible) as indivisible,
            sum(pearson) as pearson, sum(squared_error) as squared_error,
            {% for n in places %}sum(values_{{ n }}) * {% endfor %}1 - 1{% for n in places %} - (sum(values_{{ n }}) - 1){% endfor %} as freedom,
            sum(total_squares) / sum(cases) - power(sum(total) / sum(cases), 2) as variance,
            sum(contrasts) - count(*) + 1 as contrasts,
            sum(squared_residuals - residuals * residuals / cases) as squared_residuals
        from (
            select
                count(*) as patterns, sum(cases) as cases, max(cases) as largest, sum(total) as total, sum(total_squares) as total_squares,
                sum(case when {{ sqlgain.remainder(sqlgain.cast_to('cases', 'bigint'), copies) }} > 0 then 1 else 0 end) as indivisible,
                sum(cases * cases / margins) as pearson, sum(total_squares - total * total / cases) as squared_error,
                {%- for n in places %}
                {{ sqlgain.as_double('count(case when place_' ~ n ~ ' = 1 then 1 end)') }} as values_{{ n }},
                {%- endfor %}
                sum(contrast) as contrasts, sum(cases * residual) as residuals, sum(cases * residual * residual) as squared_residuals
            from (
                select
                    *,
                    {%- for key in keys %}
                    row_number() over (partition by {{ key }} order by cases) as place_{{ loop.index }},
                    {%- endfor %}
                    {% for key in keys %}sum(cases) over (partition by {{ key }}) * {% endfor %}1 as margins,
                    total / cases - sum(total) {{ siblings }} / sum(cases) {{ siblings }} as residual,
                    1 - {{ sqlgain.as_double(1) }} / count(*) {{ siblings }} as contrast
                from (
                    select {{ names }}, sum(cases) as cases, sum(cases * outcome) as total, sum(cases * outcome * outcome) as total_squares
                    from {{ rows }} as counted
                    group by {{ names }}
                ) as each_pattern
            ) as compared
            group by a{{ attributes[-1].index }}
        ) as by_last_value
    ) as sums
{% endmacro %}

{# The dataset's rows as a profile of one attribute, whose buckets are the patterns of its `unit_pattern`. #}
{% macro pattern_profile(dataset) %}
    {% set names = 'a' ~ dataset.unit_pattern | map(attribute='index') | join(', a') %}
    {% set statistics = sqlgain.statistics(sqlgain.amounts(dataset)) %}
    select {{ sqlgain.split_columns(dataset) }}, class, bucket, '' as label, row_count, weight
    from (
        select
            0 as attribute, {{ 'segment, ' if dataset.segment else '' }}class, dense_rank() over (order by {{ names }}) as bucket,
            {{ sqlgain.as_double(sqlgain.sum_of(statistics.row_count)) }} as row_count,
            {{ sqlgain.as_double(sqlgain.sum_of(statistics.weight)) }} as weight
        from ({{ sqlgain.attribute_rows(dataset, dataset.unit_pattern) }}) as training
        group by {{ 'segment, ' if dataset.segment else '' }}class, {{ names }}
    ) as patterns
{% endmacro %}
