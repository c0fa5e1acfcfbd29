{# Counting the classes, and refusing rows that cannot be scored.

   The summary runs while compiling where it may, and its problem is then a compiler error. In a
   view, and wherever else the rows are not known yet, it is also a step of the statement. #}

{# The steps up to `sqlgain_summary`. #}
{% macro summary_steps(source, dataset, options) %}
    {{ return([
        ['sqlgain_totals', sqlgain.class_totals(dataset)],
        ['sqlgain_summary', sqlgain.class_summary(source, dataset, options)],
    ]) }}
{% endmacro %}

{# One row: the training rows' `row_count` and `classes`, the rows `skipped` for
   lack of a target, and the `problem` for which the dataset is refused, if there is one. #}
{% macro class_summary(source, dataset, options) %}
    {% set limits = sqlgain.limits() %}
    {% set target = '`target` "' ~ dataset.target.name ~ '"' %}
    {% set is_declared = dataset.target.name in sqlgain.column_names(source, options, 'nominal') %}
    {% set is_measured = sqlgain.is_ordered(dataset.target.type) and not options.target_bins and not is_declared %}
    {% set problems = {'totals = 0': source.title ~ ' has no rows. Check `source` and `where`.'} %}
    {% do problems.update(sqlgain.weight_problems()) %}
    {% do problems.update({
        'labels = 0': target ~ ' is missing in every row. Name another column.',
        'classes = 0': 'Every row with a target has weight 0. Check `weight`.',
    }) %}
    {% if not is_declared %}
        {% do problems.update({'spellings > words':
            target ~ ' has classes that differ only in case. Give them one spelling in a model, or name it in `nominal`.'
        }) %}
    {% endif %}
    {% if is_measured %}
        {% do problems.update({'classes > ' ~ limits.numeric_classes:
            target ~ ' is numeric with more than ' ~ limits.numeric_classes ~ ' values, and classes are needed here.'
            ~ ' Bin it with `target_bins`, or name it in `nominal` to keep every value as a class.'
        }) %}
    {% else %}
        {% do problems.update({'classes > ' ~ limits.classes:
            target ~ ' has more classes than the limit of ' ~ limits.classes ~ '. Group them in a model or with'
            ~ ' `target_bins`, or keep some with `where`.'
        }) %}
    {% endif %}
    select
        row_count, classes, skipped,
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
            {#- Codes of one or two letters keep their case. #}
            count(case when length(label) > 2 then label end) as spellings,
            count(distinct case when length(label) > 2 then lower(label) end) as words,
            max(heaviest) as heaviest,
            sum(bad_weights) as bad_weights,
            sum(bad_frequencies) as bad_frequencies,
            sum(case when label is null then row_count else 0 end) as skipped,
            sum(case when label is null then 0 else row_count end) as row_count
        from sqlgain_totals
    ) as summary
{% endmacro %}

{# Conditions on the sums of `class_totals`, with what to say of each. #}
{% macro weight_problems() %}
    {{ return({
        'bad_weights > 0': '`weight` is negative, infinite or missing in some rows. Mend the weights, or leave those rows out with `where`.',
        'bad_frequencies > 0': '`frequency` is not a whole number, 0 or more, in some rows. If it says how much a row matters, give it as `weight`.',
        'heaviest > 0 and heaviest < 1e-50': 'Every `weight` is below 1e-50. Multiply the weights in a model.',
    }) }}
{% endmacro %}

{# Run the summary now, and refuse its problem. Gives `dataset` with its `rows` and `classes`, and their
   `class_weights` and `class_rows`. `totals` is the relation of their weights and squares. #}
{% macro with_classes(work, source, dataset, options) %}
    {% set query %}
        select summary.*, label, totals.row_count as class_rows, totals.weight, totals.squares
        from sqlgain_summary as summary
        left join (select * from sqlgain_totals where label is not null and row_count > 0 limit {{ sqlgain.limits().classes }}) as totals on true
    {% endset %}
    {% set rows = sqlgain.fetch(dict(work, steps=work.steps + sqlgain.summary_steps(source, dataset, options)), query) %}
    {% set row = rows[0] %}
    {% if row.problem %}
        {% do sqlgain.abandon(work, row.problem) %}
    {% elif row.skipped %}
        {% do log('sqlgain: ' ~ model.name ~ ' skips rows that have no target: ' ~ row.skipped | int ~ '.', info=true) %}
    {% endif %}
    {% for class in rows %}
        {% do class.update(label=sqlgain.canonical(class.label, sqlgain.class_type(dataset))) %}
    {% endfor %}
    {% set classes, totals = rows | sort(attribute='label', case_sensitive=true), [] %}
    {% for class in classes %}
        {% do totals.append([class.label, class.weight, class.squares]) %}
    {% endfor %}
    {{ return(dict(
        dataset,
        rows=row.row_count | int,
        classes=classes | map(attribute='label') | list,
        class_weights=classes | map(attribute='weight') | list,
        class_rows=classes | map(attribute='class_rows') | list,
        totals=sqlgain.subquery(sqlgain.constants({'label': 'text', 'weight': 'double', 'squares': 'double'}, totals))
    )) }}
{% endmacro %}

{# `query`, which fails with the problem in the step `sqlgain_summary` if there is one. The outer
   join makes the engine look even when `query` has no rows. #}
{% macro guarded(query) %}
    {% set passes = 'problem is null' if sqlgain.is_dry_run() else sqlgain.failing_with('problem') %}
    select result.*
    from (select 1 as passed from sqlgain_summary where {{ passes }}) as checked
    left join ({{ query }}) as result on true
{% endmacro %}

{# The one of `classes` that is `named`, or the only one that differs in case or padding; or none. #}
{% macro class_named(classes, named) %}
    {% for label in [named, named ~ '.0'] if label in classes %}
        {{ return(label) }}
    {% endfor %}
    {% set alike = [] %}
    {% for label in classes if label | trim | lower == named | trim | lower %}
        {% do alike.append(label) %}
    {% endfor %}
    {{ return(alike[0] if alike | length == 1 else none) }}
{% endmacro %}

{# The rarer of two `classes`, or on a tie the later one; none unless there are two. #}
{% macro rarer_class(classes, weights) %}
    {{ return(none if classes | length != 2 else classes[1] if weights[1] <= weights[0] * (1 + 1e-9) else classes[0]) }}
{% endmacro %}
