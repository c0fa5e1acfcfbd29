{# Up to this many classes, a column per class is faster than a row per class. #}
{% macro few_classes() %}
    {{ return(4) }}
{% endmacro %}

{# One row per (keys, place): the split that sends that place and all lower ones to the left.
   `cells` has (keys, place, class, weight), and `classes` may list the classes as SQL. The result
   holds the weight, and for each of `measures` the sum of the classes' terms, on the left, on the
   right and in all. #}
{% macro boundaries(cells, keys, measures, classes=none) %}
    {% set keys = keys | join(', ') %}
    {% set windows %}
        window
            up_to_here as (partition by {{ keys }} order by place rows unbounded preceding),
            whole as (partition by {{ keys }})
    {% endset %}
    {% if classes and classes | length <= sqlgain.few_classes() %}
        {{ sqlgain.boundaries_by_columns(cells, keys, measures, classes, windows) }}
    {% else %}
        {{ sqlgain.boundaries_by_changes(cells, keys, measures, windows) }}
    {% endif %}
{% endmacro %}

{# A running sum for each class. #}
{% macro boundaries_by_columns(cells, keys, measures, classes, windows) %}
    select
        {{ keys }}, place, next_place
        {%- for side in ['left', 'right', 'all'] %},
        {% for _ in classes %}{{ side }}_{{ loop.index }}{{ ' + ' if not loop.last else '' }}{% endfor %} as {{ side }}_weight
        {%- for measure in measures %},
        {% for _ in classes %}{{ sqlgain.term(measure, side ~ '_' ~ loop.index) }}{{ ' + ' if not loop.last else '' }}{% endfor %} as {{ side }}_{{ measure }}
        {%- endfor %}
        {%- endfor %}
    from (
        select
            {{ keys }}, place,
            {%- for _ in classes %}
            sum(weight_{{ loop.index }}) over up_to_here as left_{{ loop.index }},
            sum(weight_{{ loop.index }}) over whole - sum(weight_{{ loop.index }}) over up_to_here as right_{{ loop.index }},
            sum(weight_{{ loop.index }}) over whole as all_{{ loop.index }},
            {%- endfor %}
            lead(place) over (partition by {{ keys }} order by place) as next_place
        from (
            select
                {{ keys }}, place
                {%- for class in classes %},
                sum(case when class = {{ class }} then weight else 0 end) as weight_{{ loop.index }}
                {%- endfor %}
            from {{ cells }} as cells
            group by {{ keys }}, place
        ) as places
        {{ windows }}
    ) as running
{% endmacro %}

{# Moving a cell to the left changes only its own class's terms, so running sums of those changes
   give every boundary, in time that does not depend on the number of classes. #}
{% macro boundaries_by_changes(cells, keys, measures, windows) %}
    with running as (
        select
            {{ keys }}, place, weight,
            sum(weight) over (partition by {{ keys }}, class order by place rows unbounded preceding) as so_far,
            sum(weight) over (partition by {{ keys }}, class) as class_weight
        from {{ cells }} as cells
    ),
    changes as (
        select
            {{ keys }}, place,
            {% for measure in measures -%}
            sum({{ sqlgain.term(measure, 'so_far') }}
                - {{ sqlgain.term(measure, 'so_far - weight') }}) as gained_{{ measure }},
            sum({{ sqlgain.term(measure, 'class_weight - so_far + weight') }}
                - {{ sqlgain.term(measure, 'class_weight - so_far') }}) as lost_{{ measure }},
            {% endfor -%}
            sum(weight) as weight
        from running
        group by {{ keys }}, place
    )
    select
        {{ keys }}, place,
        {% for measure in measures -%}
        sum(gained_{{ measure }}) over up_to_here as left_{{ measure }},
        sum(lost_{{ measure }}) over whole - sum(lost_{{ measure }}) over up_to_here as right_{{ measure }},
        sum(lost_{{ measure }}) over whole as all_{{ measure }},
        {% endfor -%}
        sum(weight) over up_to_here as left_weight,
        sum(weight) over whole - sum(weight) over up_to_here as right_weight,
        sum(weight) over whole as all_weight,
        lead(place) over (partition by {{ keys }} order by place) as next_place
    from changes
    {{ windows }}
{% endmacro %}

{# The impurity of one side of a boundary (left, right or all), times its weight. #}
{% macro side_impurity(measure, side) -%}
    {{ sqlgain.impurity(measure, side ~ '_weight', side ~ '_' ~ measure) }}
{%- endmacro %}

{# The gain at a boundary, times the weight on both sides. #}
{% macro boundary_gain(measure) -%}
    ({{ sqlgain.side_impurity(measure, 'all') }}
        - {{ sqlgain.side_impurity(measure, 'left') }}
        - {{ sqlgain.side_impurity(measure, 'right') }})
{%- endmacro %}

{# One row per group of `keys`: the candidate with the highest `score`, and how many were `tried`.
   Parallel sums differ in the last digits, so scores within `tolerance` tie; `order` decides. #}
{% macro best(candidates, columns, keys, score, tolerance, order) %}
    {% set keys = keys | join(', ') %}
    select {{ keys }}, {{ columns }}, tried
    from (
        {#- Few rows are left, and one sort of them all costs less than a partition each. #}
        select *, row_number() over (order by {{ keys }}, {{ order }}) - rank() over (order by {{ keys }}) as preference
        from (
            select
                *,
                max({{ score }}) over (partition by {{ keys }}) as best_score,
                count(*) over (partition by {{ keys }}) as tried
            from {{ candidates }}
        ) as compared
        where {{ score }} >= best_score - {{ sqlgain.number(tolerance) }}
    ) as tied
    where preference = 0
{% endmacro %}
