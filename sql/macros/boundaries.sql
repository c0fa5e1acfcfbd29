{# Every way to divide ordered counts in two.

   `counts` has a row per (keys, position, class). A boundary sends its position and all lower ones
   to the left. It has the `next_position`, and the weight and the impurity by each of `measures` on
   the left, on the right and in all: `left_weight`, `right_entropy`, `all_gini` and so on. #}

{# One row per (keys, position). `classes` is how many there are, or none if that is not known. #}
{% macro boundaries(counts, keys, measures, classes) %}
    {% if classes and classes <= sqlgain.few_classes() %}
        {{ return(sqlgain.pivoted_boundaries(sqlgain.class_columns(counts, keys, classes), keys, measures, classes)) }}
    {% endif %}
    {{ sqlgain.side_impurities(sqlgain.running_changes(counts, keys, measures, classes), keys, measures) }}
{% endmacro %}

{# The same from a query that has the `class_columns` already. #}
{% macro pivoted_boundaries(pivoted, keys, measures, classes) %}
    {{ sqlgain.side_impurities(sqlgain.running_classes(pivoted, keys, measures, classes), keys, measures) }}
{% endmacro %}

{# One row per (keys, position), with the weight of class n in `weight_n`. #}
{% macro class_columns(counts, keys, classes) %}
    select
        {{ keys | join(', ') }}, position
        {%- for class in range(classes) %},
        sum(case when class = {{ class }} then weight else 0 end) as weight_{{ class }}
        {%- endfor %}
    from {{ counts }} as counts
    group by {{ keys | join(', ') }}, position
{% endmacro %}

{# The boundaries, from each side's weight and the sum of its `terms`. #}
{% macro side_impurities(terms, keys, measures) %}
    select
        {{ keys | join(', ') }}, position, next_position
        {%- for side in ['left', 'right', 'all'] %},
        {{ side }}_weight
        {%- for measure in measures %},
        {{ sqlgain.impurity(measure, side ~ '_weight', side ~ '_' ~ measure) }} as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from ({{ terms }}) as terms
{% endmacro %}

{# Two windows on the rows that share `keys`: those up to this one in `order`, and all of them.
   Snowflake has no WINDOW clause to name them in. #}
{% macro windows(keys, order) %}
    {{ return(['(partition by ' ~ keys ~ ' order by ' ~ order ~ ' rows unbounded preceding)', '(partition by ' ~ keys ~ ')']) }}
{% endmacro %}

{# Each side's weight and terms, from a running sum for each class. #}
{% macro running_classes(pivoted, keys, measures, classes) %}
    {% set keys = keys | join(', ') %}
    {% set up_to_here, whole = sqlgain.windows(keys, 'position') %}
    select
        {{ keys }}, position, next_position
        {%- for side in ['left', 'right', 'all'] %},
        {% for class in range(classes) %}{{ side }}_{{ class }}{{ ' + ' if not loop.last else '' }}{% endfor %} as {{ side }}_weight
        {%- for measure in measures %},
        {% for class in range(classes) %}{{ sqlgain.term(measure, side ~ '_' ~ class) }}{{ ' + ' if not loop.last else '' }}{% endfor %} as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from (
        select
            {{ keys }}, position,
            {%- for class in range(classes) %}
            sum(weight_{{ class }}) over {{ up_to_here }} as left_{{ class }},
            sum(weight_{{ class }}) over {{ whole }} - sum(weight_{{ class }}) over {{ up_to_here }} as right_{{ class }},
            sum(weight_{{ class }}) over {{ whole }} as all_{{ class }},
            {%- endfor %}
            lead(position) over (partition by {{ keys }} order by position) as next_position
        from ({{ pivoted }}) as pivoted
    ) as running
{% endmacro %}

{# Moving a count to the left changes only its own class's terms, so running sums of those changes
   give every boundary, in time that does not depend on the number of classes. #}
{% macro running_changes(counts, keys, measures, classes) %}
    {#- Rows sort quicker by one number than by two. A lone key is a whole number, and so is a class once they are known. #}
    {% set class_keys = keys[0] ~ ' * ' ~ classes ~ ' + class' if classes and keys | length == 1 else keys | join(', ') ~ ', class' %}
    {% set keys = keys | join(', ') %}
    {% set up_to_here, whole = sqlgain.windows(keys, 'position') %}
    {% set class_up_to_here, whole_class = sqlgain.windows(class_keys, 'position') %}
    with running as (
        select
            {{ keys }}, position, weight,
            sum(weight) over {{ class_up_to_here }} as so_far,
            sum(weight) over {{ whole_class }} as class_weight
        from {{ counts }} as counts
    ),
    changes as (
        select
            {{ keys }}, position,
            {% for measure in measures -%}
            sum({{ sqlgain.term(measure, 'so_far') }}
                - {{ sqlgain.term(measure, 'so_far - weight') }}) as gained_{{ measure }},
            sum({{ sqlgain.term(measure, 'class_weight - so_far + weight') }}
                - {{ sqlgain.term(measure, 'class_weight - so_far') }}) as lost_{{ measure }},
            {% endfor -%}
            sum(weight) as weight
        from running
        group by {{ keys }}, position
    )
    select
        {{ keys }}, position,
        {% for measure in measures -%}
        sum(gained_{{ measure }}) over {{ up_to_here }} as left_{{ measure }},
        sum(lost_{{ measure }}) over {{ whole }} - sum(lost_{{ measure }}) over {{ up_to_here }} as right_{{ measure }},
        sum(lost_{{ measure }}) over {{ whole }} as all_{{ measure }},
        {% endfor -%}
        sum(weight) over {{ up_to_here }} as left_weight,
        sum(weight) over {{ whole }} - sum(weight) over {{ up_to_here }} as right_weight,
        sum(weight) over {{ whole }} as all_weight,
        lead(position) over (partition by {{ keys }} order by position) as next_position
    from changes
{% endmacro %}

{% macro boundary_gain(measure) -%}
    {{ sqlgain.gain('all_' ~ measure, 'left_' ~ measure ~ ' + right_' ~ measure, 'all_weight') }}
{%- endmacro %}

{# One row per group of `keys`: the one of `candidates` with the highest `score`, and how many were `tried`. #}
{% macro best(candidates, columns, keys, score, tolerance, order) %}
    {% set key_list = keys | join(', ') %}
    {% set compared -%}
        (
            select
                *,
                max({{ score }}) over (partition by {{ key_list }}) as best_score,
                count(*) over (partition by {{ key_list }}) as tried
            from {{ candidates }} as candidates
        )
    {%- endset %}
    select {{ key_list }}, {{ columns }}, tried
    from ({{ sqlgain.first_of_tied(compared, keys, score, tolerance, order) }}) as chosen
{% endmacro %}

{# One row per group of `keys` in `compared`, whose rows have their group's `best_score`. Parallel sums
   differ in the last digits, so scores within `tolerance` of it tie, and `order` decides. #}
{% macro first_of_tied(compared, keys, score, tolerance, order) %}
    {% set keys = keys | join(', ') %}
    select *
    from (
        {#- Few rows are left, and one sort of them all costs less than a partition each. #}
        select *, row_number() over (order by {{ keys }}, {{ order }}) - rank() over (order by {{ keys }}) as preference
        from {{ compared }} as compared
        where {{ score }} >= best_score - {{ sqlgain.number(tolerance) }}
    ) as tied
    where preference = 0
{% endmacro %}
