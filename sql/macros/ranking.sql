{# The ranking: `ranking_steps` count, then come the cuts in `sqlgain_cuts`, then `ranking`. #}

{% macro ranking_orders() %}
    {{ return([
        'adjusted_gain', 'explained', 'gain', 'gain_ratio', 'symmetric_uncertainty', 'gini_gain',
        'conditional_entropy', 'split_info',
    ]) }}
{% endmacro %}

{# The columns that tell one ranked split from another. #}
{% macro ranking_keys(dataset) %}
    {{ return(['attribute', 'segment'] if dataset.segment else ['attribute']) }}
{% endmacro %}

{# Named steps that count the numeric attributes, if there are any. #}
{% macro ranking_steps(dataset, attributes, bins) %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% set keys = sqlgain.ranking_keys(dataset)[1:] + ['class'] %}
    {{ return(sqlgain.numeric_profile_steps(dataset, numeric, keys, bins) if numeric else []) }}
{% endmacro %}

{# One row per (attribute, segment, class, label): the branches of every attribute's split. #}
{% macro branch_counts(dataset, attributes) %}
    {% set keys = sqlgain.ranking_keys(dataset) %}
    {% set nominal = attributes | selectattr('kind', 'eq', 'nominal') | list %}
    {% set parts = [] %}
    {% if nominal %}
        {% do parts.append(sqlgain.nominal_counts(dataset, nominal, keys[1:] + ['class'])) %}
    {% endif %}
    {% if nominal | length < attributes | length %}
        {% do parts.append(sqlgain.interval_counts(keys)) %}
    {% endif %}
    {{ sqlgain.union_all(parts) }}
{% endmacro %}

{# One row per attribute and segment, from `sqlgain_branches`: the ranking table. #}
{% macro ranking(dataset, attributes, base, order) %}
    {% set keys = sqlgain.ranking_keys(dataset) %}
    {% set key_list = keys | join(', ') %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% set names = [] %}
    {% for attribute in attributes %}
        {% do names.append([attribute.index, attribute.name, attribute.type == 'other']) %}
    {% endfor %}
    with scores as ({{ sqlgain.split_scores('sqlgain_branches', keys) }}),
    described as (
        select
            {{ key_list }}, name, skipped, total, branches, known_weight, chance,
            class_entropy, conditional_entropy, gain, gini_gain, split_info,
            {%- if numeric %}
            case when is_flag = 0 then '[' || coalesce(cut_items, '') || ']' end as cuts,
            coalesce(distinct_values, known_branches) as distinct_values,
            coalesce(binned, 0) as binned,
            {%- else %}
            {{ sqlgain.cast_to('null', 'text') }} as cuts,
            known_branches as distinct_values,
            0 as binned,
            {%- endif %}
            case
                {%- if numeric %}
                when is_identifier is not null then is_identifier
                {%- endif %}
                when {{ sqlgain.names_rows(dataset, 'known_branches', 'known_weight', 'total') }} then 1
                else 0
            end as is_identifier
        from scores
        join ({{ sqlgain.constants({'attribute': 'integer', 'name': 'text', 'skipped': 'boolean'}, names) }}) as names
            using (attribute)
        {%- if numeric %}
        left join sqlgain_facts using ({{ key_list }})
        left join ({{ sqlgain.cut_lists(numeric, keys) }}) as cut_lists using ({{ key_list }})
        {%- endif %}
    ),
    adjusted as (
        select
            *,
            case when is_identifier = 0 and gain - chance > 1e-12 then gain - chance else 0 end as adjusted_gain,
            case
                when skipped then 4
                when distinct_values = 0 then 3
                when distinct_values = 1 and branches = 1 then 2
                else is_identifier
            end as uselessness
        from described
    ),
    ratios as (
        select
            *,
            {{ sqlgain.ratio('adjusted_gain', 'class_entropy') }} as explained,
            {{ sqlgain.ratio('gain', 'split_info') }} as gain_ratio,
            {{ sqlgain.ratio('2 * gain', 'class_entropy + split_info') }} as symmetric_uncertainty
        from adjusted
    )
    select
        {%- if dataset.segment %}
        case when segment <> '' then substr(segment, 2) end as segment,
        {%- endif %}
        {#- The offset keeps round numbers, which tie most often, away from the edge of a step. #}
        {{ sqlgain.cast_to(
            'row_number() over (' ~ ('partition by segment ' if dataset.segment else '')
            ~ 'order by floor(' ~ order ~ ' * 1e10 + 0.37)' ~ ('' if order == 'conditional_entropy' else ' desc')
            ~ ', uselessness, attribute)', 'integer'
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
            when uselessness = 1 then 'identifier'
            when {{ sqlgain.gives_target_away('gain', 'chance', 'class_entropy', 'total') }} then 'possible leak'
            when cuts = '[]' then 'no cut passed'
            when binned = 1 then 'binned'
        end as note
    from ratios
{% endmacro %}
