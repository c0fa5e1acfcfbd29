{# Counting the classes, and refusing rows that cannot be scored.

   The census runs while compiling where it may, and its problem is then a compiler error. In a
   view, and wherever else the rows are not known yet, it is also a step of the statement. #}

{# The steps up to `sqlgain_census`, which follow those of a `prepared` plan. #}
{% macro census_steps(source, plan, options) %}
    {{ return(plan.steps + [
        ['sqlgain_totals', sqlgain.class_totals(plan.dataset)],
        ['sqlgain_census', sqlgain.census(source, plan.dataset, options)],
    ]) }}
{% endmacro %}

{# One row: the training rows' `row_count`, `classes` and `weight_summary`, the rows `skipped` for
   lack of a target, and the `problem` for which the dataset is refused, if there is one. #}
{% macro census(source, dataset, options) %}
    {% set limits = sqlgain.limits() %}
    {% set target = '`target` "' ~ dataset.target.name ~ '"' %}
    {% set is_measured = sqlgain.is_ordered(dataset.target.type) and not options.target_bins
        and dataset.target.name not in sqlgain.column_names(source, options, 'nominal') %}
    {% set problems = {
        'totals = 0': source.title ~ ' has no rows. Check `source` and `where`.',
        'bad_weights > 0': sqlgain.bad_weights_message(),
        'labels = 0': target ~ ' is missing in every row. Name another column.',
        'classes = 0': 'Every row with a target has weight 0. Check `weight`.',
    } %}
    {% if is_measured %}
        {% do problems.update({'classes > ' ~ limits.numeric_classes:
            target ~ ' is numeric with more than ' ~ limits.numeric_classes ~ ' values. Bin it with `target_bins`,'
            ~ ' or name it in `nominal` to keep every value as a class.'
        }) %}
    {% else %}
        {% do problems.update({'classes > ' ~ limits.classes:
            target ~ ' has more classes than the limit of ' ~ limits.classes ~ '. Group them in a model or with'
            ~ ' `target_bins`, or keep some with `where`.'
        }) %}
    {% endif %}
    select
        row_count, classes, skipped, weight_scale, row_share,
        case
            {%- for condition, message in problems.items() %}
            when {{ condition }} then {{ sqlgain.text(message) }}
            {%- endfor %}
        end as problem
    from (
        select
            count(*) as totals,
            count(label) as labels,
            count(case when row_count > 0 then label end) as classes,
            sum(bad_weights) as bad_weights,
            sum(case when label is null then row_count else 0 end) as skipped,
            sum(case when label is null then 0 else row_count end) as row_count
        from sqlgain_totals
    ) as summary
    cross join ({{ sqlgain.weight_summary('sqlgain_totals') }}) as weights
{% endmacro %}

{% macro bad_weights_message() -%}
    `weight` is negative, infinite or missing in some rows. Mend the weights, or leave those rows out with `where`.
{%- endmacro %}

{# Run the census `steps` now if the source may be inspected, and refuse their problem. Gives what
   they found if that will still be true when the model's SQL runs, or else none. #}
{% macro settled_census(source, steps) %}
    {% if not sqlgain.may_inspect(source) %}
        {{ return(none) }}
    {% endif %}
    {% set query %}
        select census.*, label
        from sqlgain_census as census
        left join sqlgain_totals as totals
            on label is not null and totals.row_count > 0 and classes <= {{ sqlgain.few_classes() }}
    {% endset %}
    {% set rows = run_query(sqlgain.with_steps(steps, query)).rows %}
    {% set row = rows[0] %}
    {% if row.problem %}
        {% do sqlgain.refuse(row.problem) %}
    {% elif row.skipped %}
        {% do log('sqlgain: ' ~ model.name ~ ' skips rows that have no target: ' ~ row.skipped | int ~ '.', info=true) %}
    {% endif %}
    {{ return({
        'row_count': row.row_count, 'weight_scale': sqlgain.number(row.weight_scale),
        'row_share': sqlgain.number(row.row_share),
        'classes': rows | map(attribute='label') | select('string') | sort(case_sensitive=true),
    } if sqlgain.runs_once() else none) }}
{% endmacro %}

{# `query`, which fails with the problem in the step `sqlgain_census` if there is one. The outer
   join makes the engine look even when `query` has no rows. #}
{% macro guarded(query) %}
    {% set passes = 'problem is null' if sqlgain.is_dry_run() else sqlgain.failing_with('problem') %}
    select result.*
    from (select 1 as passed from sqlgain_census where {{ passes }}) as checked
    left join ({{ query }}) as result on true
{% endmacro %}
