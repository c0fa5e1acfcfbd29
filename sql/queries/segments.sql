{# One step of the search for a segment: every way to add a condition to each `parent` rule of a beam,
   scored from the parents' counts. Only the scorer runs these, and `outcome` is as in outcomes.sql.

   Each sum is kept twice: for all of a group's rows, and for its `new_` rows, which are in no
   segment found so far. A condition's `cost` is the log of the number of others like it, which is
   the evidence in nats that the best of them would show by chance. #}

{% macro segment_sums() %}
    {% set sums = ['weight', 'squares', 'total', 'total_squares'] %}
    {{ return(sums + ['exact_total'] + ('new_' ~ sums | join(' new_')).split()) }}
{% endmacro %}

{# One row per landmark of the numbers in `indexes`, in order, with its value. A threshold is put
   between each two. They are the values at `quantiles`, and the neighbours of any very common
   value; or all values, if there are few. #}
{% macro landmarks(counts, indexes, quantiles) %}
    select attribute, label, high
    from (
        select
            attribute, code, label, high,
            weight / sum(weight) over whole as share,
            sum(weight) over upwards / sum(weight) over whole as reached,
            greatest(lag(weight) over upwards, lead(weight) over upwards) / sum(weight) over whole as beside,
            count(*) over whole as codes
        from (
            select attribute, code, any_value(label) as label, any_value(high) as high, sum(weight) as weight
            from {{ counts }} as counts
            where code > 0 and attribute in ({{ indexes | join(', ') }})
            group by attribute, code
        ) as codes
        window whole as (partition by attribute), upwards as (partition by attribute order by code)
    ) as placed
    where codes < 32 or beside > 0.0500001
        {%- for quantile in quantiles %}
        or {{ sqlgain.number(quantile - 1e-9) }} between reached - share and reached
        {%- endfor %}
    order by attribute, code
{% endmacro %}

{# One row per (node, attribute, code, class) of the `counts_by_rule`. For the rules that are
   `known`, `counts` has only the rows that were taken since, which move to the rule's second node. #}
{% macro updated_counts(counts, known, statistics) %}
    with counted as materialized (select * from {{ counts }} as counts),
    parts as (
        select node, attribute, code, class, {{ statistics | join(', ') }} from counted
        {%- for number, earlier in known.items() %}
        union all
        select node - 1, attribute, code, class, -{{ statistics | join(', -') }} from counted where node = {{ 2 * number + 1 }}
        union all
        select {{ 2 * number }} + node % 2, attribute, code, class, {{ statistics | join(', ') }}
        from {{ earlier.table }} where node // 2 = {{ earlier.number }}
        {%- endfor %}
    )
    select node, attribute, code, class, {{ sqlgain.summed(statistics) }}
    from parts
    group by node, attribute, code, class
    having sum(row_count) > 0
{% endmacro %}

{# One row per (parent, attribute, code) of the `counts_by_rule`. `kinds` lists (attribute,
   is_ordered, may_have_two_bounds), and `used` the (parent, attribute) that are tested already. #}
{% macro parent_cells(counts, kinds, used, outcome, has_squares) %}
    {% set sums = {'weight': 'weight', 'squares': 'squares' if has_squares else 'weight', 'total': 'total', 'total_squares': 'total_squares'} %}
    select
        node // 2 as parent, attribute, is_ordered, may_have_two_bounds, code, sum(exact_total) as exact_total
        {%- for name, column in sums.items() %},
        sum({{ column }}) as {{ name }}, sum(if(node % 2 = 0, {{ column }}, 0)) as new_{{ name }}
        {%- endfor %}
    from {{ sqlgain.outcome_counts(counts, ['node', 'attribute', 'code'] + ['squares'] * has_squares, outcome.positive, outcome.is_capped) }} as counts
    join ({{ sqlgain.constants({'attribute': 'integer', 'is_ordered': 'boolean', 'may_have_two_bounds': 'boolean'}, kinds) }}) as kinds using (attribute)
    anti join ({{ sqlgain.constants({'parent': 'integer', 'attribute': 'integer'}, used) }}) as used
        on used.parent = node // 2 and used.attribute = counts.attribute
    group by all
{% endmacro %}

{# One row per range of a number's codes in `cells`, with and without its missing values. `codes` has
   its first and last code, or NULL for an end that is open. #}
{% macro range_conditions(cells) %}
    with known as (
        select *, min(code) over whole as lowest, max(code) over whole as highest, count(*) over whole as intervals
        from {{ cells }}
        where is_ordered and code > 0
        window whole as (partition by parent, attribute)
    ),
    ranges as (
        select
            parent, attribute, intervals, may_have_two_bounds, nullif(first_code, lowest) as low, nullif(code, highest) as high
            {%- for name in sqlgain.segment_sums() %},
            sum({{ name }}) over upwards as {{ name }}
            {%- endfor %}
        from known
        join (select parent, attribute, code as first_code from known) as starts using (parent, attribute)
        where code >= first_code
        window upwards as (partition by parent, attribute, first_code order by code rows unbounded preceding)
    ),
    allowed as (
        select *, (low is not null)::integer + (high is not null)::integer as bounds
        from ranges
        where may_have_two_bounds or bounds < 2
    )
    select parent, attribute, 'range' as kind, [low, high] as codes, bounds * ln(intervals) + ln(2) as cost, {{ sqlgain.segment_sums() | join(', ') }}
    from allowed
    union all
    select
        parent, attribute, 'range or missing', [low, high], bounds * ln(intervals) + ln(4)
        {%- for name in sqlgain.segment_sums() %}, allowed.{{ name }} + missing.{{ name }}{% endfor %}
    from allowed
    join (select * from {{ cells }} where code = 0) as missing using (parent, attribute)
    where bounds > 0
{% endmacro %}

{# One row per short list of an attribute's `codes` to keep or to leave out. Missing is a value like
   any other, and a number's only one. The lists are the first few values in each of four orders:
   by rate and by excess to keep, and by shortfall and by rows already taken to leave out. #}
{% macro list_conditions(cells, outcome, rules) %}
    with measured as (
        select
            *,
            {{ sqlgain.smoothed_level(outcome, 'new_weight', 'new_total', 10) }} as level,
            level * sqrt(new_weight / {{ sqlgain.number(outcome.weight) }}) as excess,
            count(*) over whole as value_count
            {%- for name in sqlgain.segment_sums() %},
            sum({{ name }}) over whole as parent_{{ name }}
            {%- endfor %}
        from {{ cells }}
        where not is_ordered or code = 0
        window whole as (partition by parent, attribute)
    ),
    firsts as (
        select
            *,
            row_number() over (partition by parent, attribute, ordering order by {{ sqlgain.sort_key(
                "case ordering when 'rate' then level when 'excess' then excess when 'shortfall' then -excess else 1 - new_weight / weight end", '1e9'
            ) }} desc, code) as listed
        from measured
        cross join (values ('rate', 'in'), ('excess', 'in'), ('shortfall', 'not in'), ('taken', 'not in')) as orders (ordering, kind)
        qualify if(kind = 'in', listed <= {{ rules.most_kept }}, listed <= {{ rules.most_left_out }} and 2 * listed < value_count)
    )
    select
        parent, attribute, kind, list_sort(list(code) over so_far) as codes,
        lgamma(value_count + 1) - lgamma(listed + 1) - lgamma(value_count - listed + 1) + ln(listed) as cost
        {%- for name in sqlgain.segment_sums() %},
        if(kind = 'in', sum({{ name }}) over so_far, parent_{{ name }} - sum({{ name }}) over so_far) as {{ name }}
        {%- endfor %}
    from firsts
    window so_far as (partition by parent, attribute, ordering order by listed rows unbounded preceding)
{% endmacro %}

{# A group's own weight scale, which is smaller if it rests on a few heavy rows or large units. #}
{% macro group_scale(outcome, prefix) -%}
    least({{ sqlgain.number(outcome.weight_scale) }}, {{ prefix }}weight / greatest({{ prefix }}squares, 1e-300))
{%- endmacro %}

{# The evidence in nats that a group's mean is not the `mean` of the rows, of that `weight`, that it is
   part of. The rows outside it differ as well, which at most doubles the evidence. #}
{% macro group_evidence(outcome, prefix, weight, mean) -%}
    {{ sqlgain.group_scale(outcome, prefix) }}
        * {{ sqlgain.log_likelihood_ratio(outcome, prefix ~ 'weight', prefix ~ 'total', prefix ~ 'total_squares', sqlgain.number(mean)) }}
        / greatest(0.5, 1 - {{ prefix }}weight / {{ sqlgain.number(weight) }})
{%- endmacro %}

{# One row per parent of `cells`, with its sums: `parent_weight`, `parent_new_total` and so on. Every
   attribute's cells add up to the same. #}
{% macro parent_sums(cells) %}
    select parent{% for name in sqlgain.segment_sums() %}, sum({{ name }}) as parent_{{ name }}{% endfor %}
    from {{ cells }}
    group by parent, attribute
    qualify attribute = min(attribute) over (partition by parent)
{% endmacro %}

{# The evidence in nats that the rows which a condition keeps differ from those of its parent which it
   drops: a G-test for a rate, and a z-test for a mean. `prefix` says which rows are compared. #}
{% macro narrowing_evidence(outcome, prefix) -%}
    {%- set weight, total, parent = prefix ~ 'weight', prefix ~ 'total', 'parent_' ~ prefix -%}
    {%- set mean = '(' ~ parent ~ 'total / ' ~ parent ~ 'weight)' -%}
    {%- set dropped_weight = '(' ~ parent ~ 'weight - ' ~ weight ~ ')' -%}
    {%- set dropped_total = '(' ~ parent ~ 'total - ' ~ total ~ ')' -%}
    case when {{ dropped_weight }} > 1e-9 * {{ parent }}weight then
        least({{ sqlgain.group_scale(outcome, prefix) }}, {{ sqlgain.group_scale(outcome, parent) }}) * (
        {%- if outcome.positive is none %}
            pow({{ total }} - {{ weight }} * {{ mean }}, 2) * {{ parent }}weight / (2 * {{ weight }} * {{ dropped_weight }}) / greatest(
                {{ sqlgain.cautious_variance(outcome, weight, total, prefix ~ 'total_squares') }},
                {{ sqlgain.group_variance(parent ~ 'weight', parent ~ 'total', parent ~ 'total_squares') }}
            )
        {%- else %}
            {{ sqlgain.log_likelihood_ratio(outcome, weight, total, none, mean) }}
            + {{ sqlgain.log_likelihood_ratio(outcome, dropped_weight, dropped_total, none, mean) }}
        {%- endif %}
        )
    else 0 end
{%- endmacro %}

{# Whether a condition of that `cost` beats chance by itself, in all its parent's rows or in the new ones. #}
{% macro condition_beats_chance(outcome, cost, rules) -%}
    greatest({{ sqlgain.narrowing_evidence(outcome, '') }}, {{ sqlgain.narrowing_evidence(outcome, 'new_') }})
        > {{ cost }} + {{ rules.condition_margin }}
{%- endmacro %}

{# One row: whether the condition that narrows parent 0 of `cells` to parent 1 beats chance. #}
{% macro narrowing_beats_chance(cells, cost, outcome, rules) %}
    with sums as materialized ({{ sqlgain.parent_sums('(' ~ cells ~ ') as cells') }}),
    kept as (
        select {% for name in sqlgain.segment_sums() %}parent_{{ name }} as {{ name }}{{ ', ' if not loop.last else '' }}{% endfor %}
        from sums
        where parent = 1
    )
    select {{ sqlgain.condition_beats_chance(outcome, sqlgain.number(cost), rules) }}
    from sums
    cross join kept
    where parent = 0
{% endmacro %}

{# How well a group's new rows beat `mean`. A group's quality is the square root of its share times its
   rise in the mean, and this is the square of that on the scale of evidence, less `penalty` times
   its cost. The penalty grows where chance plays a larger part than in the table as a whole. #}
{% macro penalised_quality(outcome, mean, penalty) -%}
    {%- set excess = '(new_total - new_weight * ' ~ sqlgain.number(mean) ~ ')' -%}
    (
        {{ excess }} * abs({{ excess }}) / (2 * new_weight)
        - {{ penalty }} * rule_cost * {{ sqlgain.cautious_variance(outcome, 'new_weight', 'new_total', 'new_total_squares') }}
            / {{ sqlgain.group_scale(outcome, 'new_') }}
    ) / {{ sqlgain.number(outcome.weight * (outcome.variance or 1)) }}
{%- endmacro %}

{# The best refinements of the `parents`, a list of (parent, cost). `rest` has the `weight` and
   `mean` of the rows that are in no segment yet. There is one row for the best that `is_segment`,
   if any, and then the most promising for the next beam, at most one per parent and attribute.

   A segment is large enough, and mostly new. It stands out from all rows beyond chance, and so do
   its new rows from the rest. Of rules with the same new rows, the one with fewer others wins.

   A condition is added only if it `beats_chance`. A first one may be promising without, since it can
   be faint until it is combined. #}
{% macro refinements(cells, parents, attributes, rest, outcome, rules, is_first) %}
    {% set least_weight = rules.min_share * outcome.weight * (1 - 1e-9) %}
    {% set ties = sqlgain.sort_key('weight / ' ~ sqlgain.number(outcome.weight)) ~ ', parent, attribute, kind, codes' %}
    with cells as materialized ({{ cells }}),
    conditions as (({{ sqlgain.range_conditions('cells') }}) union all ({{ sqlgain.list_conditions('cells', outcome, rules) }})),
    scored as materialized (
        select
            parent, attribute, kind, codes, weight, total, exact_total, new_weight, new_total,
            parent_cost + ln({{ attributes }}) + cost as rule_cost,
            {{ sqlgain.condition_beats_chance(outcome, 'ln(' ~ attributes ~ ') + cost', rules) }} as beats_chance,
            {{ sqlgain.sort_key(sqlgain.penalised_quality(outcome, outcome.mean, rules.penalty)) }} as score,
            {{ sqlgain.sort_key(sqlgain.penalised_quality(outcome, rest.mean, rules.penalty)) }} as promise,
            least(total / weight, new_total / new_weight) > {{ sqlgain.number(outcome.mean) }}
                and weight - new_weight <= (1 + 1e-9) * least(
                    {{ rules.most_taken }} * weight,
                    {{ rules.most_overlap }} * (new_weight + {{ sqlgain.number(outcome.weight - rest.weight) }})
                )
                and least(
                    {{ sqlgain.group_evidence(outcome, '', outcome.weight, outcome.mean) }},
                    {{ sqlgain.group_evidence(outcome, 'new_', rest.weight, rest.mean) }}
                ) > rule_cost + {{ rules.margin }} as is_segment
        from conditions
        join ({{ sqlgain.constants({'parent': 'integer', 'parent_cost': 'double'}, parents) }}) as parents using (parent)
        join ({{ sqlgain.parent_sums('cells') }}) as sums using (parent)
        where weight between {{ sqlgain.number(least_weight) }} and parent_weight * (1 - 1e-9)
            and new_weight >= {{ sqlgain.number(least_weight * (1 - rules.most_taken)) }}
    ),
    best as (
        select * from scored where is_segment and beats_chance order by score desc, {{ ties }} limit 1
    ),
    promising as (
        select * replace (false as is_segment)
        from scored
        where beats_chance or {{ 'true' if is_first else 'false' }}
        qualify row_number() over (partition by parent, attribute order by promise desc, {{ ties }}) = 1
        order by promise desc, {{ ties }}
        limit {{ 3 * rules.beam }}
    )
    select is_segment, parent, attribute, kind, codes, beats_chance, rule_cost, score, weight, total, exact_total, new_weight, new_total
    from (select * from best union all select * from promising) as chosen
    order by is_segment desc, promise desc, {{ ties }}
{% endmacro %}

{# One row per row of `found` (number, weight, total, exact_total), from the highest quality down. #}
{% macro segment_rows(found, outcome) %}
    select
        number,
        {{ sqlgain.level_columns(outcome) }},
        weight / {{ sqlgain.number(outcome.weight) }} as share,
        (exact_total - weight * {{ sqlgain.number(outcome.exact_mean) }}) / {{ sqlgain.number(outcome.weight_factor) }} as excess
    from ({{ sqlgain.constants({'number': 'integer', 'weight': 'double', 'total': 'double', 'exact_total': 'double'}, found) }}) as found
    order by {{ sqlgain.sort_key('sqrt(share) * ' ~ sqlgain.smoothed_level(outcome, 'weight', 'total', 0)) }} desc, number
{% endmacro %}
