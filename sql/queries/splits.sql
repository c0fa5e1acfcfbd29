{# The best split of every node of a level. DuckDB runs these on the level's counts, which have a row
   per (node, attribute, code, class) and say whether the attribute `is_numeric`.

   `rules` holds the algorithm's choices, and `table` what is known of the attributes. Each way of
   splitting gives a row per (node, attribute) with the same columns, and `best_splits` chooses among
   them. A `gain` is information gain in bits, and a `score` is the gain by the chosen criterion.
   For a numeric target the score is the information, and the gain is its trusted part. #}

{% macro split_measures(rules) %}
    {{ return(['entropy', 'gini'] if rules.criterion == 'gini' else ['entropy']) }}
{% endmacro %}

{# The `gain` and `score` of a split. `before` and `after` are its impurities, with {0} for the measure. #}
{% macro split_gains(rules, before, after, total) -%}
    {%- set measures = sqlgain.split_measures(rules) -%}
    {{ sqlgain.in_base(sqlgain.gain(before.format(measures[0]), after.format(measures[0]), total), 2) }} as gain,
    {{ sqlgain.in_base(sqlgain.gain(before.format(measures[-1]), after.format(measures[-1]), total), 2) }} as score
{%- endmacro %}

{# The gain less a `penalty` in bits, which is spread over the rows. #}
{% macro net_gain(penalty, table) -%}
    (gain - {{ penalty }} / (total * {{ sqlgain.number(table.weight_scale) }}))
{%- endmacro %}

{# The score shrinks in the same proportion. #}
{% macro net_score(penalty, rules, table) -%}
    {{ sqlgain.net_gain(penalty, table) }}{% if rules.criterion in ['gini', 'variance'] %} * case when gain > 1e-13 then score / gain else 1 end{% endif %}
{%- endmacro %}

{% macro least_weight(rules) %}
    {{ return(sqlgain.number(rules.min_leaf - rules.tolerance)) }}
{% endmacro %}

{# One row per (node, attribute): its weights, and the impurity that the branches of its known
   values compete against. In ID3 the missing rows are a branch of their own. C4.5 leaves them out,
   and later shares them among the branches. #}
{% macro attribute_totals(counts, rules) %}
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

{# ID3 needs every branch to be large enough, and at least two. #}
{% macro id3_conditions(rules, table) %}
    {% set least = sqlgain.least_weight(rules) %}
    {{ return({
        'values': 'large_branches = branches and case when missing_weight > 0 then missing_weight >= ' ~ least ~ ' else branches > 1 end',
        'threshold': 'left_weight >= ' ~ least ~ ' and (missing_weight = 0 or missing_weight >= ' ~ least ~ ')'
            ~ ' and case when next_position is null then missing_weight > 0 else right_weight >= ' ~ least ~ ' end',
    }) }}
{% endmacro %}

{# C4.5 needs two large branches. Each side of a threshold needs a tenth of the average class, but
   at least `min_leaf` and at most 25. #}
{% macro c45_conditions(rules, table) %}
    {% set side -%}
        (greatest({{ sqlgain.number(rules.min_leaf) }}, least(0.1e0 * all_weight / {{ table.classes }}, 25)) - {{ sqlgain.number(rules.tolerance) }})
    {%- endset %}
    {{ return({
        'values': 'large_branches >= 2',
        'threshold': 'next_position is not null and least(left_weight, right_weight, known_rows / 2) >= ' ~ side,
    }) }}
{% endmacro %}

{# A branch per value of a nominal attribute, where that meets the `condition`. Its `cut` is 0. #}
{% macro value_splits(counts, totals, condition, rules) %}
    {% set known -%}
        (select * from {{ counts }} where is_numeric = 0 and code > 0)
    {%- endset %}
    select
        node, attribute, 0 as ordering, 0 as cut, 0 as next_position, total, missing_weight,
        {{ sqlgain.split_gains(rules, 'before_{0}', 'after_{0}', 'total') }},
        size_terms, 0 as penalty
    from (
        select
            node, attribute,
            sum(entropy) as after_entropy,
            sum(gini) as after_gini,
            sum({{ sqlgain.term('entropy', 'weight') }}) as size_terms,
            count(*) as branches,
            count(case when weight >= {{ sqlgain.least_weight(rules) }} then 1 end) as large_branches
        from ({{ sqlgain.impurities(known, ['node', 'attribute', 'code']) }}) as branches
        group by node, attribute
    ) as divisions
    join {{ totals }} using (node, attribute)
    where {{ condition }}
{% endmacro %}

{# The best threshold on the known values of a number, among those that meet the `condition`. #}
{% macro threshold_splits(counts, totals, condition, rules, table) %}
    {% set known -%}
        (select *, {{ sqlgain.series_of(0) }} as series, code as position from {{ counts }} where is_numeric = 1 and code > 0)
    {%- endset %}
    {% set candidates %}
        select
            node, attribute, ordering, position, next_position, left_weight, right_weight, total, missing_weight,
            {{ sqlgain.split_gains(rules, 'before_{0}', 'left_{0} + right_{0}', 'total') }},
            cast(null as double) as grouping_penalty
        from ({{ sqlgain.with_series_parts(sqlgain.boundaries(known, ['series'], sqlgain.split_measures(rules), table.classes)) }}) as boundaries
        join {{ totals }} using (node, attribute)
        where {{ condition }}
    {% endset %}
    {{ sqlgain.best_boundaries(candidates, rules, table) }}
{% endmacro %}

{# The further condition that a time is cut only across one of its `lasting_cuts`, or from its
   missing values. #}
{% macro at_lasting_shifts(table) -%}
    {%- for attribute, cuts in table.lasting_cuts.items() %}
    and (attribute <> {{ attribute }} or next_position = {{ sqlgain.top_code() }}
        {%- for cut in cuts %} or (position <= {{ cut }} and next_position > {{ cut }}){% endfor %})
    {%- endfor %}
{%- endmacro %}

{# Those of `boundaries` that may split a node in two. A grouping has its penalty, for which
   `value_counts` has the number of values of each nominal (node, attribute). It may be none. #}
{% macro two_way_candidates(boundaries, gains, value_counts, rules, table) %}
    select
        node, attribute, ordering, position, next_position, left_weight, right_weight, all_weight as total, 0 as missing_weight,
        {{ gains }},
        case when value_count > 0 then {{ sqlgain.grouping_penalty('position', 'value_count') }} end as grouping_penalty
    from ({{ sqlgain.with_series_parts(boundaries) }}) as boundaries
    {{ 'left join (' ~ value_counts ~ ') using (node, attribute)' if value_counts else 'cross join (select 0 as value_count)' }}
    where position > 0 and next_position is not null and least(left_weight, right_weight) >= {{ sqlgain.least_weight(rules) }}
        {{- sqlgain.at_lasting_shifts(table) }}
{% endmacro %}

{# The best way to split any attribute in two, from the placed counts of series.sql. #}
{% macro two_way_splits(placed, value_counts, rules, table) %}
    {% set boundaries_of = sqlgain.pivoted_boundaries if table.classes == 2 else sqlgain.boundaries %}
    {% set boundaries = boundaries_of(placed, ['series'], sqlgain.split_measures(rules), table.classes) %}
    {% set gains = sqlgain.split_gains(rules, 'all_{0}', 'left_{0} + right_{0}', 'all_weight') %}
    {{ sqlgain.best_boundaries(sqlgain.two_way_candidates(boundaries, gains, value_counts, rules, table), rules, table) }}
{% endmacro %}

{# The same for a numeric target. #}
{% macro variance_splits(placed, value_counts, rules, table) %}
    {% set boundaries = sqlgain.running_variances(placed, ['series']) %}
    {% set gains = sqlgain.in_base(sqlgain.trusted_gain(), 2) ~ ' as gain, ' ~ sqlgain.in_base(sqlgain.variance_gain(), 2) ~ ' as score' %}
    {{ sqlgain.best_boundaries(sqlgain.two_way_candidates(boundaries, gains, value_counts, rules, table), rules, table, threshold_bits=8) }}
{% endmacro %}

{# One row per (node, attribute) of `candidates`. A threshold's penalty is the bits that name it among
   those that were tried. That is not known while they compete, so `threshold_bits` stands in.
   Candidates are many, so the best merit comes from a GROUP BY, which unlike a window sorts none. #}
{% macro best_boundaries(candidates, rules, table, threshold_bits=0) %}
    with merits as materialized (
        select *, {{ sqlgain.net_score('coalesce(grouping_penalty, ' ~ threshold_bits ~ ')', rules, table) }} as merit
        from ({{ candidates }})
    ),
    compared as (
        select *
        from merits
        join (select node, attribute, max(merit) as best_score, count(*) as tried from merits group by all) using (node, attribute)
    )
    select
        node, attribute, ordering, position as cut, next_position, total, missing_weight, gain, score,
        {{ sqlgain.term('entropy', 'left_weight') }} + {{ sqlgain.term('entropy', 'right_weight') }} as size_terms,
        coalesce(grouping_penalty, {{ 'log2(tried)' if rules.penalises else 0 }}) as penalty
    from ({{ sqlgain.first_of_tied('compared', ['node', 'attribute'], 'merit', rules.tolerance, 'position, ordering') }}) as best_cuts
{% endmacro %}

{# Each of `splits` with its `merit`: the gain ratio or the score, after the penalty. #}
{% macro split_merits(splits, rules, table) %}
    select
        *,
        {{ sqlgain.net_gain('penalty', table) }} as net_gain,
        {{ sqlgain.in_base(sqlgain.split_information('total', 'size_terms + ' ~ sqlgain.term('entropy', 'missing_weight')), 2) }} as split_info,
        {{ sqlgain.gain_ratio('net_gain', 'split_info') if rules.criterion == 'gain_ratio' else sqlgain.net_score('penalty', rules, table) }} as merit
    from {{ splits }}
{% endmacro %}

{# Those of `merits` that C4.5 considers. A threshold must gain something. By the gain ratio, a split
   must also gain at least the average, which leaves out attributes with very many values. #}
{% macro c45_merits(merits, rules, table) %}
    select *
    from (
        select *, avg(net_gain) filter (attribute not in ({{ ([-1] + table.many_valued) | join(', ') }})) over (partition by node) as average_gain
        from ({{ merits }}) as merits
        where cut = 0 or net_gain > {{ sqlgain.number(rules.tolerance) }}
    ) as valid
    where merit > {{ sqlgain.number(rules.tolerance) }}
        {%- if rules.criterion == 'gain_ratio' %} and net_gain >= average_gain - 0.001{% endif %}
{% endmacro %}

{# One row per (node, branch, code, class) of each node's best split among `merits`. A branch is a
   code or, under a cut, 1 for low, 2 for high and 0 for missing values that have no side. Known
   numbers have no code here. `ordered_values` places the nominal values that are grouped, or is none. #}
{% macro best_splits(counts, merits, ordered_values, rules, statistics) %}
    select
        node, attribute, cut, nullif(next_position, {{ sqlgain.top_code() }}) as next_code,
        {{ sqlgain.snapped('score' if rules.criterion == 'variance' else 'gain') }} as split_gain,
        {{ sqlgain.gain_ratio('split_gain', 'split_info') }} as gain_ratio, penalty, tried, gain as trusted_gain,
        case
            when cut = 0 then code
            {%- if ordered_values %}
            when is_numeric = 0 then case when position <= cut then 1 else 2 end
            {%- endif %}
            when code = 0 then {{ 'ordering + 1' if rules.missing == 'side' else 0 }}
            when code <= cut then 1
            else 2
        end as branch,
        case when is_numeric = 0 or code = 0 then code end as branch_code,
        class, {{ sqlgain.summed(statistics) }}
    from {{ counts }}
    join ({{ sqlgain.best(
        sqlgain.subquery(merits), 'attribute, ordering, cut, next_position, gain, score, split_info, penalty',
        ['node'], 'merit', rules.tolerance, 'attribute'
    ) }}) as chosen using (node, attribute)
    {%- if ordered_values %}
    left join {{ ordered_values }} using (node, attribute, ordering, code)
    {%- endif %}
    group by node, attribute, cut, next_position, gain, score, split_info, penalty, tried, branch, branch_code, class
{% endmacro %}

{# `counts` with `is_numeric`, from the (attribute, is_numeric) pairs in `kinds`. #}
{% macro counts_with_kinds(counts, kinds) %}
    select *
    from {{ counts }} as counts
    join ({{ sqlgain.constants({'attribute': 'integer', 'is_numeric': 'integer'}, kinds) }}) as kinds using (attribute)
{% endmacro %}

{# `counts` with only the `scored_statistics`, in the weights that they have. #}
{% macro scored_counts(dataset, counts) -%}
    (select node, attribute, is_numeric, code, class, {{ sqlgain.evidence_columns(dataset, 1) }} from {{ counts }})
{%- endmacro %}

{# One row per (node, attribute, code) of `counts` that have two classes, with `weight_0` and `weight_1`.
   Counts that `are_paired` have one row already. #}
{% macro two_class_counts(counts, are_paired) -%}
    {%- if are_paired -%}
        {%- set first, second = sqlgain.tallied_rows() -%}
        (select node, attribute, is_numeric, code, {{ first }} as weight_0, {{ second }} as weight_1 from {{ counts }})
    {%- else -%}
        (select * rename (position as code) from ({{ sqlgain.class_columns('(select *, code as position from ' ~ counts ~ ')', ['node', 'attribute', 'is_numeric'], 2) }}))
    {%- endif -%}
{%- endmacro %}
