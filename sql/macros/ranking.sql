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
            select {{ keys | join(', ') }}, label as branch, class, {{ sqlgain.segment_evidence_columns(dataset) }}
            from {{ profile }} as profile {{ sqlgain.scale_join(dataset) }}
            join {{ pooled }} as pooled using ({{ keys | join(', ') }})
        )
    {%- endset %}
    {{ sqlgain.branch_sizes(counts, keys, sqlgain.measure_of(dataset), sqlgain.dialect().floor.format('ln(weight) * 1000 + 0.5')) }}
{% endmacro %}

{# The steps from the counts table to the scores of every reading, each a name and its query. The names
   start with `prefix`, and the last four are `intervals`, `sizes`, `scores` and `chosen`.
   `summaries` has the `pooled_sizes`, or is none. #}
{% macro scoring_steps(dataset, counts, facts, summaries, cuts, prefix) %}
    {% set keys = sqlgain.split_keys(dataset) %}
    {% set readings, measure = sqlgain.readings(cuts), sqlgain.measure_of(dataset) %}
    {% set numbers, mdl_cuts, intervals = prefix ~ 'numbers', prefix ~ 'cuts', prefix ~ 'intervals' %}
    {% set classes, sizes, scores = prefix ~ 'classes', prefix ~ 'sizes', prefix ~ 'scores' %}
    {% set branches -%}
        (select * from {{ intervals }} union all {{ sqlgain.value_branches(dataset, counts, facts, readings, keys) }})
    {%- endset %}
    {% set all_sizes %}
        {{ sqlgain.branch_sizes(branches, keys + ['reading'], measure) }}
        {% if summaries %}
        union all
        select {{ keys | join(', ') }}, 'summary', {{ sqlgain.size_columns() | join(', ') }} from {{ summaries }} as summaries
        {% endif %}
    {% endset %}
    {% set evidence -%}
        (select {{ keys | join(', ') }}, class, {{ sqlgain.segment_evidence_columns(dataset) }} from {{ counts }} as counts {{ sqlgain.scale_join(dataset) }})
    {%- endset %}
    {{ return([
        [numbers, sqlgain.number_counts(dataset, counts, facts, keys)],
        [mdl_cuts, sqlgain.mdl_cuts(dataset, numbers, keys)],
        [classes, sqlgain.class_counts(evidence, keys, measure)],
        [intervals, sqlgain.interval_branches(numbers, mdl_cuts, readings, keys, measure)],
        [sizes, all_sizes],
        [scores, sqlgain.split_scores(sizes, classes, keys, ['reading'], measure)],
        [prefix ~ 'chosen', sqlgain.chosen_readings(scores, keys)],
    ]) }}
{% endmacro %}

{# One row per (attribute, segment), with the scores that the ranking shows, in nats. A pooled column
   shows those of its summary. An identifier is judged on its own reading: on being present. #}
{% macro judged_scores(dataset, scores, chosen, facts) %}
    {% set key_list = sqlgain.split_keys(dataset) | join(', ') %}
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
        {#- It takes two pieces of evidence to show a difference. #}
        case when judged_gain - judged_expected > 1e-12 and total > 1.999 then judged_gain - judged_expected else 0 end as adjusted_gain,
        {{ sqlgain.gives_target_away('judged_gain', 'judged_expected', 'class_entropy', 'total', sqlgain.measure_of(dataset)) }}
            {#- Or only one class ever has it, and it is an identifier, or an uncut number or time of many values. #}
            or ((is_identifier = 1 or (is_numeric = 1 and distinct_values >= 20 and own_branches = 2 and known_weight < 0.999999 * total))
                and present_entropy < 1e-9 and judged_gain > 0.2 * class_entropy and judged_gain * total > 20) as is_leak
    from (
        select
            *,
            case when is_identifier = 1 then present_gain else gain end as judged_gain,
            case when is_identifier = 1 then present_expected else expected_gain end as judged_expected
        from picks
        join {{ scores }} as scores using ({{ key_list }}, reading)
        join (
            select {{ key_list }}, gain as present_gain, expected_gain as present_expected, known_entropy as present_entropy,
                branches as own_branches, known_weight as present_weight
            from {{ scores }} as scores
            where reading = 'own'
        ) as own using ({{ key_list }})
    ) as judged
{% endmacro %}

{# The SQL of the scores that a ranking shows, from `judged_scores`. #}
{% macro class_ranking_scores(base) %}
    {{ return({
        'gain': sqlgain.in_base('judged.gain', base),
        'adjusted_gain': sqlgain.in_base('judged.adjusted_gain', base),
        'explained': sqlgain.ratio('judged.adjusted_gain', 'class_entropy'),
        'conditional_entropy': sqlgain.in_base('judged.conditional_entropy', base),
        'gain_ratio': sqlgain.gain_ratio('judged.gain', 'split_info'),
        'symmetric_uncertainty': sqlgain.ratio('2 * judged.gain', 'class_entropy + split_info'),
        'gini_gain': 'judged.gini_gain',
    }) }}
{% endmacro %}

{# The same for a numeric target. Gains are the information in a share of the variance. The scores
   that need the target's own entropy, which a number lacks, are shares of the variance themselves. #}
{% macro variance_ranking_scores(base) %}
    {% set share, explained = sqlgain.ratio('judged.gain', 'class_entropy'), sqlgain.ratio('judged.adjusted_gain', 'class_entropy') %}
    {{ return({
        'gain': sqlgain.in_base(sqlgain.snapped(sqlgain.variance_information(share)), base),
        'adjusted_gain': sqlgain.in_base(sqlgain.snapped(sqlgain.variance_information(explained)), base),
        'explained': explained,
        'conditional_entropy': sqlgain.ratio('judged.conditional_entropy', 'class_entropy'),
        'gain_ratio': sqlgain.gain_ratio(sqlgain.snapped(sqlgain.variance_information(share)), 'split_info'),
        'symmetric_uncertainty': share,
        'gini_gain': share,
    }) }}
{% endmacro %}

{# One row per attribute and segment: the ranking table. The relations are those of `scoring_steps`.
   `left_out` may list attributes that are not to be shown. #}
{% macro ranking(dataset, attributes, counts, facts, intervals, scores, chosen, base, order, left_out=none) %}
    {% set keys = sqlgain.split_keys(dataset) %}
    {% set key_list = keys | join(', ') %}
    {% set segments = 'partition by segment' if dataset.segment else '' %}
    {% set shown = (sqlgain.class_ranking_scores if dataset.center is none else sqlgain.variance_ranking_scores)(base) %}
    {% set names = [] %}
    {% for attribute in attributes %}
        {% do names.append([attribute.index, attribute.name, attribute.type == 'other']) %}
    {% endfor %}
    with described as (
        select
            {{ key_list }}, name, skipped, total, present_weight, is_leak,
            class_entropy, split_info,
            {%- for name, score in shown.items() %}
            {{ score }} as {{ name }},
            {%- endfor %}
            case when is_numeric = 1 then '[' || coalesce(cut_items, '') || ']' end as cuts,
            coalesce(codes, distinct_values) as distinct_values,
            binned,
            case
                when skipped then 4
                when distinct_values = 0 then 3
                when coalesce(codes, distinct_values) = 1 and branches = 1 then 2
                else is_identifier
            end as uselessness
        from ({{ sqlgain.judged_scores(dataset, scores, chosen, facts) }}) as judged
        join ({{ sqlgain.constants({'attribute': 'integer', 'name': 'text', 'skipped': 'boolean'}, names) }}) as names
            using (attribute)
        {%- if left_out %}
        left join (select attribute, 1 as is_left_out from {{ left_out }} as listed) as left_out using (attribute)
        {%- endif %}
        left join (
            select {{ key_list }}, count(distinct code) as codes, max(binned) as binned
            from {{ counts }} as counts
            where low is not null
            group by {{ key_list }}
        ) as coded using ({{ key_list }})
        left join ({{ sqlgain.cut_lists(
            counts, sqlgain.subquery(sqlgain.chosen_cuts(intervals, chosen, keys)), attributes, keys
        ) }}) as cut_lists using ({{ key_list }})
        {{ 'where is_left_out is null' if left_out else '' }}
    )
    select
        {%- if dataset.segment %}
        case when segment <> '' then substr(segment, 2) end as segment,
        {%- endif %}
        {{ sqlgain.cast_to(
            'row_number() over (' ~ segments ~ ' order by ' ~ sqlgain.sort_key(order)
            ~ ('' if order == 'conditional_entropy' else ' desc') ~ ', uselessness, attribute)', 'integer'
        ) }} as {{ sqlgain.own_name('rank') }},
        name as attribute,
        case when cuts is null then 'nominal' else 'numeric' end as kind,
        gain, adjusted_gain, explained, conditional_entropy,
        {{ sqlgain.in_base('split_info', base) }} as split_info,
        gain_ratio, symmetric_uncertainty, gini_gain,
        {{ sqlgain.cast_to('distinct_values', 'bigint') }} as distinct_values,
        case when skipped then 0 else {{ sqlgain.snapped('1 - present_weight / total') }} end as missing_share,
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
