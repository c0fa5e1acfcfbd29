{# The best split of every node of a level, from its `counts`. `rules` holds the algorithm's
   choices, and `table` what is known of the attributes. Gains are in bits. #}

{% macro split_measures(rules) %}
    {{ return(['entropy', 'gini'] if rules.criterion == 'gini' else ['entropy']) }}
{% endmacro %}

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

{# One row per (node, attribute, ordering, code, class) of the nominal attributes. An ordering
   places the values by their smoothed share of one class; a grouping is a cut of an ordering.
   The classes that the attribute tells most about get one each. #}
{% macro ordered_values(counts, rules, table) %}
    {% set smoothing = sqlgain.number(rules.smoothing / table.weight_scale) %}
    with nominal as {{ sqlgain.dialect().materialized }} (
        select node, attribute, code, class, weight, sum(weight) over (partition by node, attribute, code) as value_weight
        from {{ counts }}
        where is_numeric = 0 and weight > 0
    ),
    classes as (
        select
            node, attribute, class,
            sum(weight) as class_weight,
            sum(weight) / sum(sum(weight)) over (partition by node, attribute) as class_share,
            sum(weight * ln(weight / value_weight)) as fit,
            round(sum(sum(weight / value_weight)) over (partition by node, attribute)) as value_count
        from nominal
        group by node, attribute, class
    ),
    orderings as (
        select node, attribute, class as ordering, class_share, value_count
        {%- if table.classes == 2 %}
        from classes
        where class = 0 and value_count > 1
        {%- else %}
        from (
            select
                *,
                row_number() over (
                    partition by node, attribute
                    order by floor((fit / class_weight - ln(class_share)) * class_share * 1e9 + 0.37) desc, class
                ) as preference
            from classes
        ) as preferred
        where value_count > 1 and preference <= case when value_count = 2 then 1 else {{ rules.orderings }} end
        {%- endif %}
    )
    select
        node, attribute, ordering, code, class, weight, value_count,
        case when value_count = 2 then code + 1 else {{ sqlgain.cast_to(
            'floor(1.37 + 1e9 * (sum(case when class = ordering then weight else 0 end) over one_value + '
            ~ smoothing ~ ' * class_share) / (value_weight + ' ~ smoothing ~ '))', 'integer'
        ) }} end as place
    from nominal
    join orderings using (node, attribute)
    window one_value as (partition by node, attribute, ordering, code)
{% endmacro %}

{# One row per (node, attribute, ordering, code, class) of the attributes that are split in two.
   Where missing numbers go to a side, ordering 0 places them first and ordering 1 last. #}
{% macro placed_counts(counts, rules, table) %}
    select node, attribute, 0 as ordering, code, class, weight, code as place
    from {{ counts }}
    where is_numeric = 1
    {%- if rules.missing == 'side' and table.missing_numbers %}
    union all
    select node, attribute, 1, code, class, weight, case when code = 0 then {{ sqlgain.top_code() }} else code end
    from {{ counts }}
    join (select distinct node, attribute from {{ counts }} where is_numeric = 1 and code = 0) as with_missing
        using (node, attribute)
    {%- endif %}
    {%- if rules.groups and table.nominal %}
    union all
    select node, attribute, ordering, code, class, weight, place from ordered_values
    {%- endif %}
{% endmacro %}

{# One row per (node, attribute) that can be split in two, with its best `cut`. #}
{% macro binary_splits(rules, table) %}
    {% set measures = sqlgain.split_measures(rules) %}
    {% set least = sqlgain.number(rules.min_leaf - rules.tolerance) %}
    {% set sides = rules.missing == 'side' %}
    {% set cells = 'placed' if sides else '(select * from placed where code > 0)' %}
    {% set keys = ['node', 'attribute', 'ordering'] %}
    {% set candidates -%}
        (
            select
                node, attribute, ordering, place, next_place, left_weight, right_weight,
                {%- for measure in measures %}
                ({{ sqlgain.side_impurity(measure, 'all') if sides else 'before_' ~ measure }}
                    - {{ sqlgain.side_impurity(measure, 'left') }}
                    - {{ sqlgain.side_impurity(measure, 'right') }})
                    / {{ 'all_weight' if sides else 'total' }} / ln({{ sqlgain.as_double(2) }}) as gain_{{ measure }},
                {%- endfor %}
                {{ 'all_weight as total, 0 as missing_weight' if sides else 'total, missing_weight' }}
            from ({{ sqlgain.boundaries(cells, keys, measures) }}) as boundaries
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
    {% set columns = 'ordering, place, next_place, left_weight, right_weight, total, missing_weight, gain_' ~ measures | join(', gain_') %}
    select
        node, attribute, ordering, place as cut, next_place, total, missing_weight, gain_{{ measures | join(', gain_') }},
        {{ sqlgain.term('entropy', 'left_weight') }} + {{ sqlgain.term('entropy', 'right_weight') }} as size_terms,
        {%- set threshold_charge = sqlgain.number(rules.threshold_charge) ~ ' * ln(' ~ sqlgain.as_double('tried') ~ ') / ln(' ~ sqlgain.as_double(2) ~ ')' %}
        {%- if rules.groups and table.nominal %}
        coalesce({{ sqlgain.number(rules.grouping_charge) }} * (value_count - 2), {{ threshold_charge }}) as charge
        {%- else %}
        {{ threshold_charge }} as charge
        {%- endif %}
    from ({{ sqlgain.best(
        candidates, columns, keys[:2], 'gain_' ~ measures[-1], rules.tolerance, 'place, ordering'
    ) }}) as best_cuts
    {%- if rules.groups and table.nominal %}
    left join (select distinct node, attribute, value_count from ordered_values) as value_counts using (node, attribute)
    {%- endif %}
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
                {%- elif rules.criterion == 'gini' %}
                case when gain > 1e-13 then gain_gini * net_gain / gain else net_gain end as merit
                {%- else %}
                net_gain as merit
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
                        gain_entropy - charge / (total * {{ sqlgain.number(table.weight_scale) }}) as net_gain,
                        {{ sqlgain.in_base(sqlgain.impurity(
                            'entropy', 'total', 'size_terms + ' ~ sqlgain.term('entropy', 'missing_weight')
                        ) ~ ' / total', 2) }} as split_info
                    from ({{ splits }}) as splits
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
    chosen as {{ materialized }} ({{ sqlgain.chosen_splits(
        sqlgain.union_all(
            ([sqlgain.binary_splits(rules, table)] if binary else [])
            + ([sqlgain.multiway_splits(counts, rules)] if multiway else [])
        ), rules, table
    ) }}),
    branches as (
        select
            node, class, weight,
            case
                when cut = 0 then code
                when code = 0 then {{ 'ordering + 1' if rules.missing == 'side' else 0 }}
                when code <= cut then 1
                else 2
            end as branch,
            case when is_numeric = 0 or code = 0 then code end as code
        from {{ counts }}
        join chosen using (node, attribute)
        {%- if rules.groups and table.nominal %}
        where is_numeric = 1
        union all
        select node, class, weight, case when place <= cut then 1 else 2 end, code
        from ordered_values
        join chosen using (node, attribute, ordering)
        {%- endif %}
    )
    select
        node, attribute, cut, nullif(next_place, {{ sqlgain.top_code() }}) as next_code,
        gain, {{ sqlgain.ratio('gain', 'split_info') }} as gain_ratio, charge, tried,
        branch, code, class, weight
    from (
        select node, branch, code, class, sum(weight) as weight from branches group by node, branch, code, class
    ) as branch_counts
    join chosen using (node)
{% endmacro %}
