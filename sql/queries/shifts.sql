{# Lasting shifts in the target over time.

   Rows of one day share its weather, its promotion or its outage, so neighbouring periods differ by
   more than chance, and Fayyad and Irani's cuts would pick out particular days. Here the evidence is
   first divided by how much neighbouring periods usually differ. Short spells that stand out even
   then are set aside, and what is left is cut into long intervals. #}

{# One row per attribute of `numbers`: how many times more than by chance neighbours differ among so
   many `periods`, in the median and in the mean. The median of chi-squared is about its freedom less 0.6. #}
{% macro period_dispersions(dataset, numbers, periods) %}
    {% set measure = sqlgain.measure_of(dataset) %}
    {% set statistics = sqlgain.scored_statistics(measure) %}
    {% set freedom = [1, dataset.classes | length - 1] | max %}
    with periods as (
        select attribute, period, class, {{ sqlgain.summed(statistics) }}
        from {{ numbers }}
        join (
            select attribute, code, dense_rank() over (partition by attribute order by {{ sqlgain.part_at('quantile', periods) }}) as period
            from ({{ sqlgain.placed_codes(numbers, '(select 0 as attribute, 0 as code)', ['attribute']) }})
        ) using (attribute, code)
        group by all
    ),
    pairs as (select *, period + side as pair from periods, (values (0), (1)) as sides (side)),
    differences as (
        select attribute, 2 * (any_value(together.entropy) - sum(apart.entropy)) as statistic, 2 * sum(apart.entropy) / sum(apart.weight) as variance
        from ({{ sqlgain.impurities(sqlgain.subquery(sqlgain.class_counts('pairs', ['attribute', 'pair'], measure)), ['attribute', 'pair'], measure) }}) as together
        join ({{ sqlgain.impurities('pairs', ['attribute', 'pair', 'period'], measure) }}) as apart using (attribute, pair)
        group by attribute, pair
        having count(*) = 2
    )
    select
        attribute,
        greatest(1, round(median(statistic) / unit / {{ freedom - 0.55 }}, 6)) as usual_dispersion,
        avg(statistic) / unit / {{ freedom }} as mean_dispersion
    from (select *, {{ 'avg(variance) over (partition by attribute) + 1e-9' if measure == 'variance' else 1 }} as unit from differences)
    group by attribute, unit
{% endmacro %}

{# The condition on a cut of `numbers`: both sides are long. Where periods differ much, their
   dispersion is itself uncertain, so a small shift needs about twice the usual evidence, in nats. #}
{% macro is_lasting(numbers, dispersions) -%}
    least(left_weight, right_weight) >= 0.04 * (select sum(weight) from {{ numbers }} where attribute = sqlgain_source.attribute)
    and (gain > 0.03 or gain * all_weight > 20 or attribute in (select attribute from {{ dispersions }} where usual_dispersion < 2))
{%- endmacro %}

{# One row per attribute of `facts` that is held to its lasting shifts, with the list of the codes below
   them. One that shows neither shifts nor spells is left free, since a shift may show in part of the rows. #}
{% macro lasting_cuts(dataset, counts, facts) %}
    {% set statistics = sqlgain.scored_statistics(sqlgain.measure_of(dataset)) %}
    with numbers as materialized ({{ sqlgain.number_counts(dataset, counts, facts, ['attribute']) }}),
    {#- Short periods show particular days, and long ones spells of some weeks. #}
    dispersions as materialized (
        select attribute, greatest(short.usual_dispersion, long.usual_dispersion) as usual_dispersion, short.mean_dispersion
        from ({{ sqlgain.period_dispersions(dataset, 'numbers', 128) }}) as short
        left join ({{ sqlgain.period_dispersions(dataset, 'numbers', 20) }}) as long using (attribute)
    ),
    deflated as materialized (
        select attribute, code, class, binned{% for name in statistics %}, {{ name }} / usual_dispersion as {{ name }}{% endfor %}
        from numbers
        join dispersions using (attribute)
    ),
    spells as materialized ({{ sqlgain.mdl_cuts(dataset, 'deflated', ['attribute']) }}),
    placed as (
        select attribute, code, max(quantile) over spell - min(quantile) over spell < 0.04 as is_brief
        from ({{ sqlgain.placed_codes('deflated', 'spells', ['attribute']) }})
        window spell as (partition by attribute, interval_number)
    ),
    ordinary as materialized (
        {#- If much of the table is brief spells, they are its ordinary course. #}
        select * exclude (is_brief)
        from deflated
        join placed using (attribute, code)
        window whole as (partition by attribute)
        qualify not is_brief or sum(weight * is_brief::int) over whole > 0.25 * sum(weight) over whole
    ),
    shifts as ({{ sqlgain.mdl_cuts(dataset, 'ordinary', ['attribute'], sqlgain.is_lasting('ordinary', 'dispersions')) }})
    select attribute, coalesce(list(code order by code) filter (code is not null), [])
    from dispersions
    left join shifts using (attribute)
    where mean_dispersion > 1.4 or attribute in (select attribute from spells)
    group by attribute
{% endmacro %}
