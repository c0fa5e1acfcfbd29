{# The best split of every node of a level, from its `counts`. `rules` holds the algorithm's
   choices, and `table` what is known of the attributes. Gains are in bits. #}

{% macro split_measures(rules) %}
    {{ return(['entropy', 'gini'] if rules.criterion == 'gini' else ['entropy']) }}
{% endmacro %}

{% macro per_row(bits, table) -%}
    {{ bits }} / (total * {{ sqlgain.number(table.weight_scale) }})
{%- endmacro %}

{# The gain less a `charge` in bits per row. A Gini gain shrinks in the same proportion. #}
{% macro net_score(criterion, charge) -%}
    (gain_entropy - {{ charge }})
    {%- if criterion == 'gini' %} * case when gain_entropy > 1e-13 then gain_gini / gain_entropy else 1 end{% endif %}
{%- endmacro %}

{# One row per (node, attribute): its weights, and the impurity that the branches of its known
   values compete against. Missing rows are a branch of their own, or are left out and shared. #}
{% macro known_totals(counts, rules) %}
    select
        node, attribute,
        {%- for measure in sqlgain.split_measures(rules) %}
        {%- if rules.missing == 'shared' %}
        {{ sqlgain.group_impurity(measure, 'known') }} as before_{{ measure }},
        {%- else %}
        {{ sqlgain.group_impurity(measure, 'known + missing') }}
            - {{ sqlgain.group_impurity(measure, 'missing') }} as before_{{ measure }},
        {%- endif %}
        {%- endfor %}
        sum(known + missing) as total, sum(missing) as missing_weight, sum(known_rows) as known_rows
    from (
        select
            node, attribute,
            sum(case when code > 0 then weight else 0 end) as known,
            sum(case when code > 0 then 0 else weight end) as missing,
            sum(case when code > 0 then row_count else 0 end) as known_rows
        from {{ counts }}
        group by node, attribute, class
    ) as class_counts
    group by node, attribute
{% endmacro %}

{# One row per (node, nominal attribute, ordering): the classes that it tells most about. #}
{% macro telling_classes(counts, rules) %}
    select node, attribute, class as ordering
    from (
        select
            node, attribute, class,
            row_number() over (
                partition by node, attribute order by floor(information * 1e9 + 0.37) desc, class
            ) as preference
        from (
            select
                node, attribute, class,
                sum(weight * ln(weight * total / (value_weight * class_weight)) / total) as information
            from (
                select
                    node, attribute, class, weight,
                    sum(weight) over (partition by node, attribute, code) as value_weight,
                    sum(weight) over (partition by node, attribute, class) as class_weight,
                    sum(weight) over (partition by node, attribute) as total
                from {{ counts }}
                where is_numeric = 0 and weight > 0
            ) as cells
            group by node, attribute, class
        ) as classes
    ) as preferred
    where preference <= {{ rules.orderings }}
{% endmacro %}

{# One row per (node, nominal attribute, ordering, code). An ordering places the values by their
   smoothed share of one class, and a grouping is a cut of an ordering. A value's `place` is the
   number of values up to it; equal shares stay together. Two classes need only one ordering, and
   two values need none. #}
{% macro ordered_values(counts, rules, table) %}
    {% set smoothing = sqlgain.number(rules.smoothing / table.weight_scale) %}
    {% set ordering = 0 if table.classes == 2 else 'ordering' %}
    select
        node, attribute, ordering, code, value_count,
        count(*) over (partition by node, attribute, ordering order by standing) as place
    from (
        select
            node, attribute, ordering, code,
            count(*) over one_ordering as value_count,
            case when count(*) over one_ordering = 2 then code else floor(0.37 + 1e9
                * (class_weight + {{ smoothing }} * sum(class_weight) over one_ordering / sum(value_weight) over one_ordering)
                / (value_weight + {{ smoothing }})
            ) end as standing
        from (
            select
                node, attribute, code, {{ ordering }} as ordering,
                sum(case when class = {{ ordering }} then weight else 0 end) as class_weight,
                sum(weight) as value_weight
            from {{ counts }}
            {%- if table.classes > 2 %}
            join ({{ sqlgain.telling_classes(counts, rules) }}) as orderings using (node, attribute)
            {%- endif %}
            where is_numeric = 0
            group by node, attribute, code{{ ', ordering' if table.classes > 2 else '' }}
        ) as value_totals
        window one_ordering as (partition by node, attribute, ordering)
    ) as standings
{% endmacro %}

{# The bits needed to say which `place` of the `value_count` values are on the left: few for one
   value against the rest, a bit per value for an even division, and none for just two values. #}
{% macro grouping_charge() -%}
    case when value_count > 2 then {{ sqlgain.in_base(sqlgain.impurity(
        'entropy', sqlgain.as_double('value_count'),
        sqlgain.term('entropy', sqlgain.as_double('place')) ~ ' + ' ~ sqlgain.term('entropy', sqlgain.as_double('value_count - place'))
    ), 2) }} - 2 else 0 end
{%- endmacro %}

{# One row per (node, attribute, ordering, code, class) of the attributes that are split in two.
   Where missing numbers go to a side, ordering 0 places them first and ordering 1 last. #}
{% macro placed_counts(counts, rules, table) %}
    select node, attribute, 0 as ordering, 0 as value_count, class, weight, code as place
    from {{ counts }}
    where is_numeric = 1{{ '' if rules.missing == 'side' else ' and code > 0' }}
    {%- if rules.missing == 'side' and table.missing_numbers %}
    union all
    select node, attribute, 1, 0, class, weight, case when code = 0 then {{ sqlgain.top_code() }} else code end
    from {{ counts }}
    join (select distinct node, attribute from {{ counts }} where is_numeric = 1 and code = 0) as with_missing
        using (node, attribute)
    {%- endif %}
    {%- if rules.groups and table.nominal %}
    union all
    select node, attribute, ordering, value_count, class, weight, place
    from {{ counts }}
    join ordered_values using (node, attribute, code)
    where value_count > 1
    {%- endif %}
{% endmacro %}

{# One row per (node, attribute) that can be split in two, with its best `cut`. #}
{% macro binary_splits(rules, table) %}
    {% set measures = sqlgain.split_measures(rules) %}
    {% set least = sqlgain.number(rules.min_leaf - rules.tolerance) %}
    {% set sides = rules.missing == 'side' %}
    {% set keys = ['node', 'attribute'] + (['ordering', 'value_count'] if sides else []) %}
    {% set candidates -%}
        (
            select
                node, attribute, place, next_place, left_weight, right_weight,
                {{ 'ordering, value_count' if sides else '0 as ordering, 0 as value_count' }},
                {%- for measure in measures %}
                ({{ sqlgain.side_impurity(measure, 'all') if sides else 'before_' ~ measure }}
                    - {{ sqlgain.side_impurity(measure, 'left') }}
                    - {{ sqlgain.side_impurity(measure, 'right') }})
                    / {{ 'all_weight' if sides else 'total' }} / ln({{ sqlgain.as_double(2) }}) as gain_{{ measure }},
                {%- endfor %}
                {{ 'all_weight as total, 0 as missing_weight' if sides else 'total, missing_weight' }}
            from ({{ sqlgain.boundaries('placed', keys, measures, range(table.classes)) }}) as boundaries
            {%- if sides %}
            where place > 0 and next_place is not null and left_weight >= {{ least }} and right_weight >= {{ least }}
            {%- elif rules.missing == 'shared' %}
            {#- Each side needs a tenth of the average class, but at least `min_leaf` and at most 25. #}
            {%- set tenth = '0.1e0 * all_weight / ' ~ table.classes %}
            {%- set side = 'case when ' ~ tenth ~ ' <= ' ~ rules.min_leaf ~ ' or 25 <= ' ~ rules.min_leaf ~ ' then ' ~ sqlgain.number(rules.min_leaf)
                ~ ' else ' ~ sqlgain.dialect().least ~ '(' ~ tenth ~ ', 25) end - ' ~ sqlgain.number(rules.tolerance) %}
            join totals using (node, attribute)
            where next_place is not null
                and left_weight >= {{ side }} and right_weight >= {{ side }} and known_rows >= 2 * ({{ side }})
            {%- else %}
            join totals using (node, attribute)
            where left_weight >= {{ least }}
                and case when next_place is null then missing_weight > 0 else right_weight >= {{ least }} end
                and (missing_weight = 0 or missing_weight >= {{ least }})
            {%- endif %}
        ) as candidates
    {%- endset %}
    {% set gains = 'gain_' ~ measures | join(', gain_') %}
    {% set score = 'gain_' ~ measures[-1] %}
    {% if rules.groups and table.nominal %}
        {% set candidates = '(select *, ' ~ sqlgain.grouping_charge() ~ ' as grouping_charge from ' ~ candidates ~ ') as charged' %}
        {% set score = sqlgain.net_score(rules.criterion, sqlgain.per_row('grouping_charge', table)) %}
    {% endif %}
    select
        node, attribute, ordering, place as cut, next_place, total, missing_weight, {{ gains }},
        {{ sqlgain.term('entropy', 'left_weight') }} + {{ sqlgain.term('entropy', 'right_weight') }} as size_terms,
        case
            when value_count > 0 then {{ sqlgain.grouping_charge() if rules.groups else 0 }}
            else {{ sqlgain.in_base('ln(' ~ sqlgain.as_double('tried') ~ ')', 2) if rules.charges else 0 }}
        end as charge
    from ({{ sqlgain.best(
        candidates, 'ordering, value_count, place, next_place, left_weight, right_weight, total, missing_weight, ' ~ gains,
        keys[:2], score, rules.tolerance, 'place, ordering'
    ) }}) as best_cuts
{% endmacro %}

{# One row per (node, attribute) that can be split with a branch per value. Its `cut` is 0. #}
{% macro multiway_splits(counts, rules) %}
    {% set measures = sqlgain.split_measures(rules) %}
    {% set least = sqlgain.number(rules.min_leaf - rules.tolerance) %}
    select
        node, attribute, 0 as ordering, 0 as cut, 0 as next_place, total, missing_weight,
        {%- for measure in measures %}
        (before_{{ measure }} - after_{{ measure }}) / total / ln({{ sqlgain.as_double(2) }}) as gain_{{ measure }},
        {%- endfor %}
        size_terms, 0 as charge
    from (
        select
            node, attribute,
            {%- for measure in measures %}
            sum({{ measure }}) as after_{{ measure }},
            {%- endfor %}
            sum({{ sqlgain.term('entropy', 'branch_weight') }}) as size_terms,
            count(*) as branches,
            count(case when branch_weight >= {{ least }} then 1 end) as large_branches
        from (
            select
                node, attribute,
                {%- for measure in measures %}
                {{ sqlgain.group_impurity(measure, 'weight') }} as {{ measure }},
                {%- endfor %}
                sum(weight) as branch_weight
            from {{ counts }}
            where is_numeric = 0 and code > 0
            group by node, attribute, code
        ) as branches
        group by node, attribute
    ) as divisions
    join totals using (node, attribute)
    {%- if rules.missing == 'shared' %}
    where large_branches >= 2
    {%- else %}
    where large_branches = branches and case when missing_weight > 0 then missing_weight >= {{ least }} else branches > 1 end
    {%- endif %}
{% endmacro %}

{# One row per node that has a split worth making: that of `splits` with the highest merit. #}
{% macro chosen_splits(splits, rules, table) %}
    {% set tolerance = sqlgain.number(rules.tolerance) %}
    {% set candidates -%}
        (
            select
                *,
                {%- if rules.criterion == 'gain_ratio' %}
                {{ sqlgain.ratio('net_gain', 'split_info') }} as merit
                {%- else %}
                {{ sqlgain.net_score(rules.criterion, sqlgain.per_row('charge', table)) }} as merit
                {%- endif %}
            from (
                select
                    *
                    {%- if rules.above_average %},
                    avg({% if table.many_valued -%}
                        case when attribute not in ({{ table.many_valued | join(', ') }}) then net_gain end
                    {%- else %}net_gain{% endif %}) over (partition by node) as average_gain
                    {%- endif %}
                from (
                    select
                        *,
                        {{ sqlgain.snapped('gain_entropy') }} as gain,
                        {{ sqlgain.net_score('gain', sqlgain.per_row('charge', table)) }} as net_gain,
                        {{ sqlgain.in_base(sqlgain.impurity(
                            'entropy', 'total', 'size_terms + ' ~ sqlgain.term('entropy', 'missing_weight')
                        ) ~ ' / total', 2) }} as split_info
                    from {{ splits }}
                ) as charged
                {%- if rules.needs_gain %}
                where cut = 0 or net_gain > {{ tolerance }}
                {%- endif %}
            ) as valid
            {%- if rules.above_average %}
            where net_gain >= average_gain - 0.001
            {%- endif %}
        ) as merits
        {%- if rules.needs_gain %}
        where merit > {{ tolerance }}
        {%- endif %}
    {%- endset %}
    {{ sqlgain.best(
        candidates, 'attribute, ordering, cut, next_place, gain, split_info, charge',
        ['node'], 'merit', rules.tolerance, 'attribute'
    ) }}
{% endmacro %}

{# One row per (node, branch, code, class) of each node's best split. A branch is a code or, under
   a cut, 1 for low, 2 for high and 0 for missing values that have no side. Known numbers have
   no code here. #}
{% macro best_splits(counts, rules, table) %}
    {% set materialized = sqlgain.dialect().materialized %}
    {% set binary = table.numeric or (rules.groups and table.nominal) %}
    {% set multiway = table.nominal and not rules.groups %}
    with
    {%- if rules.missing != 'side' %}
    totals as ({{ sqlgain.known_totals(counts, rules) }}),
    {%- endif %}
    {%- if rules.groups and table.nominal %}
    ordered_values as {{ materialized }} ({{ sqlgain.ordered_values(counts, rules, table) }}),
    {%- endif %}
    {%- if binary %}
    placed as ({{ sqlgain.placed_counts(counts, rules, table) }}),
    {%- endif %}
    splits as ({{ sqlgain.union_all(
        ([sqlgain.binary_splits(rules, table)] if binary else [])
        + ([sqlgain.multiway_splits(counts, rules)] if multiway else [])
    ) }}),
    chosen as ({{ sqlgain.chosen_splits('splits', rules, table) }}),
    branches as (
        select
            node, attribute, cut, next_place, gain, split_info, charge, tried, class, weight,
            case
                when cut = 0 then code
                {%- if rules.groups and table.nominal %}
                when is_numeric = 0 then case when place <= cut then 1 else 2 end
                {%- endif %}
                when code = 0 then {{ 'ordering + 1' if rules.missing == 'side' else 0 }}
                when code <= cut then 1
                else 2
            end as branch,
            case when is_numeric = 0 or code = 0 then code end as code
        from {{ counts }}
        join chosen using (node, attribute)
        {%- if rules.groups and table.nominal %}
        left join ordered_values using (node, attribute, ordering, code)
        {%- endif %}
    )
    select
        node, attribute, cut, nullif(next_place, {{ sqlgain.top_code() }}) as next_code,
        gain, {{ sqlgain.ratio('gain', 'split_info') }} as gain_ratio, charge, tried,
        branch, code, class, sum(weight) as weight
    from branches
    group by node, attribute, cut, next_place, gain, split_info, charge, tried, branch, code, class
{% endmacro %}
