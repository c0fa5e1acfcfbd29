{# The ranking, from the counts table. #}

{% macro ranking_orders() %}
    {{ return([
        'adjusted_gain', 'explained', 'gain', 'gain_ratio', 'symmetric_uncertainty', 'gini_gain',
        'conditional_entropy', 'split_info',
    ]) }}
{% endmacro %}

{# The `branch_sizes` of the nominal splits in `pooled`, as the reading `summary`. The engine runs
   this on its `profile`, since their values are too many or too private to leave it. #}
{% macro pooled_sizes(dataset, profile, pooled) %}
    {% set keys = sqlgain.split_keys(dataset) %}
    {% set counts -%}
        (
            select {{ keys | join(', ') }}, label as branch, class, {{ sqlgain.evidence_columns(dataset.weight_scale) }}
            from {{ profile }} as profile
            join {{ pooled }} as pooled using ({{ keys | join(', ') }})
        )
    {%- endset %}
    {{ sqlgain.branch_sizes(counts, keys, sqlgain.dialect().floor.format('ln(weight) * 1000 + 0.5')) }}
{% endmacro %}

{# The steps from the counts table to the scores of every reading, each a name and its query. The names
   start with `prefix`, and the last four are `intervals`, `sizes`, `scores` and `chosen`.
   `summaries` has the `pooled_sizes`, or is none. #}
{% macro scoring_steps(dataset, counts, facts, summaries, cuts, prefix) %}
    {% set keys = sqlgain.split_keys(dataset) %}
    {% set readings = sqlgain.readings(cuts) %}
    {% set numbers, mdl_cuts, intervals = prefix ~ 'numbers', prefix ~ 'cuts', prefix ~ 'intervals' %}
    {% set classes, sizes, scores = prefix ~ 'classes', prefix ~ 'sizes', prefix ~ 'scores' %}
    {% set branches -%}
        (select * from {{ intervals }} union all {{ sqlgain.value_branches(counts, facts, readings, keys, dataset.weight_scale) }})
    {%- endset %}
    {% set all_sizes %}
        {{ sqlgain.branch_sizes(branches, keys + ['reading']) }}
        {% if summaries %}
        union all
        select {{ keys | join(', ') }}, 'summary', {{ sqlgain.size_columns() | join(', ') }} from {{ summaries }} as summaries
        {% endif %}
    {% endset %}
    {% set evidence -%}
        (select {{ keys | join(', ') }}, class, {{ sqlgain.evidence_columns(dataset.weight_scale) }} from {{ counts }} as counts)
    {%- endset %}
    {{ return([
        [numbers, sqlgain.number_counts(counts, facts, keys, dataset.weight_scale)],
        [mdl_cuts, sqlgain.mdl_cuts(numbers, keys, sqlgain.class_count(dataset))],
        [classes, sqlgain.class_counts(evidence, keys)],
        [intervals, sqlgain.interval_branches(numbers, mdl_cuts, readings, keys)],
        [sizes, all_sizes],
        [scores, sqlgain.split_scores(sizes, classes, keys, ['reading'])],
        [prefix ~ 'chosen', sqlgain.chosen_readings(scores, keys)],
    ]) }}
{% endmacro %}

{# One row per (attribute, segment), with the scores that the ranking shows, in nats. A pooled column
   shows those of its summary. An identifier is judged on its own reading: on being present. #}
{% macro judged_scores(scores, chosen, facts, keys) %}
    {% set key_list = keys | join(', ') %}
    with picks as (
        select
            {{ key_list }}, distinct_values, is_identifier, is_numeric,
            coalesce(summary, reading) as reading
        from {{ facts }} as facts
        join {{ chosen }} as chosen using ({{ key_list }})
        left join (select {{ key_list }}, reading as summary from {{ scores }} as scores where reading = 'summary') as summaries
            using ({{ key_list }})
    )
    select
        *,
        case when judged_gain - judged_expected > 1e-12 then judged_gain - judged_expected else 0 end as adjusted_gain,
        {{ sqlgain.gives_target_away('judged_gain', 'judged_expected', 'class_entropy', 'total') }}
            {#- Or it is an identifier that only one class ever has. #}
            or (is_identifier = 1 and present_entropy < 1e-9 and judged_gain > 0.2 * class_entropy and judged_gain * total > 20) as is_leak
    from (
        select
            *,
            case when is_identifier = 1 then present_gain else gain end as judged_gain,
            case when is_identifier = 1 then present_expected else expected_gain end as judged_expected
        from picks
        join {{ scores }} as scores using ({{ key_list }}, reading)
        join (
            select {{ key_list }}, gain as present_gain, expected_gain as present_expected, known_entropy as present_entropy
            from {{ scores }} as scores
            where reading = 'own'
        ) as own using ({{ key_list }})
    ) as judged
{% endmacro %}

{# One row per attribute and segment: the ranking table. The relations are those of `scoring_steps`. #}
{% macro ranking(dataset, attributes, counts, facts, intervals, scores, chosen, base, order) %}
    {% set keys = sqlgain.split_keys(dataset) %}
    {% set key_list = keys | join(', ') %}
    {% set segments = 'partition by segment' if dataset.segment else '' %}
    {% set names = [] %}
    {% for attribute in attributes %}
        {% do names.append([attribute.index, attribute.name, attribute.type == 'other']) %}
    {% endfor %}
    with described as (
        select
            {{ key_list }}, name, skipped, total, known_weight, is_leak,
            class_entropy, conditional_entropy, gain, adjusted_gain, gini_gain, split_info,
            case when is_numeric = 1 then '[' || coalesce(cut_items, '') || ']' end as cuts,
            coalesce(codes, distinct_values) as distinct_values,
            binned,
            {{ sqlgain.ratio('adjusted_gain', 'class_entropy') }} as explained,
            {{ sqlgain.gain_ratio('gain', 'split_info') }} as gain_ratio,
            {{ sqlgain.ratio('2 * gain', 'class_entropy + split_info') }} as symmetric_uncertainty,
            case
                when skipped then 4
                when distinct_values = 0 then 3
                when coalesce(codes, distinct_values) = 1 and branches = 1 then 2
                else is_identifier
            end as uselessness
        from ({{ sqlgain.judged_scores(scores, chosen, facts, keys) }}) as judged
        join ({{ sqlgain.constants({'attribute': 'integer', 'name': 'text', 'skipped': 'boolean'}, names) }}) as names
            using (attribute)
        left join (
            select {{ key_list }}, count(distinct code) as codes, max(binned) as binned
            from {{ counts }} as counts
            where low is not null
            group by {{ key_list }}
        ) as coded using ({{ key_list }})
        left join ({{ sqlgain.cut_lists(
            counts, sqlgain.subquery(sqlgain.chosen_cuts(intervals, chosen, keys)), attributes, keys
        ) }}) as cut_lists using ({{ key_list }})
    )
    select
        {%- if dataset.segment %}
        case when segment <> '' then substr(segment, 2) end as segment,
        {%- endif %}
        {{ sqlgain.cast_to(
            'row_number() over (' ~ segments ~ ' order by ' ~ sqlgain.sort_key(order)
            ~ ('' if order == 'conditional_entropy' else ' desc') ~ ', uselessness, attribute)', 'integer'
        ) }} as {{ sqlgain.quoted('rank') }},
        name as attribute,
        case when cuts is null then 'nominal' else 'numeric' end as kind,
        {{ sqlgain.in_base('gain', base) }} as gain,
        {{ sqlgain.in_base('adjusted_gain', base) }} as adjusted_gain,
        explained,
        {{ sqlgain.in_base('conditional_entropy', base) }} as conditional_entropy,
        {{ sqlgain.in_base('split_info', base) }} as split_info,
        gain_ratio,
        symmetric_uncertainty,
        gini_gain,
        {{ sqlgain.cast_to('distinct_values', 'bigint') }} as distinct_values,
        case when skipped then 0 else {{ sqlgain.snapped('1 - known_weight / total') }} end as missing_share,
        cuts,
        case
            when uselessness = 4 then 'skipped: nested or binary type'
            when uselessness = 3 then 'empty'
            when uselessness = 2 then 'constant'
            when is_leak then 'possible leak'
            when uselessness = 1 then 'identifier'
            when {{ sqlgain.dominates('(' ~ segments ~ ' order by explained desc rows between unbounded preceding and unbounded following)') }}
                then 'dominates; may not be known in time'
            when cuts = '[]' then 'no cut passed'
            when binned = 1 then 'binned'
        end as note
    from described
{% endmacro %}

{# Whether a column explains much, and four times as much as the next, which is real too. A column
   that is recorded along with the outcome looks so. `ranked` is the window of its ranking. #}
{% macro dominates(ranked) -%}
    {%- set runner_up = 'nth_value(explained, 2) over ' ~ ranked -%}
    explained >= 0.25 and explained >= 4 * {{ runner_up }} and {{ runner_up }} * class_entropy * total >= 10
{%- endmacro %}
