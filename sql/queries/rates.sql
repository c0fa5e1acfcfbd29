{# The counts behind a report's charts of the target by value. #}

{# One row per (attribute, position, class) of the nominal attributes numbered `indexes`, with the number
   of `merged` values. Missing is at position 0, then come the `most` heaviest values, and the rest
   share the last position. #}
{% macro value_rates(counts, indexes, most) %}
    with chosen as (select * from {{ counts }} as counts where attribute in ({{ indexes | join(', ') }})),
    positions as (
        select
            attribute, code,
            case when code = 0 then 0 else least({{ most + 1 }}, row_number() over (
                partition by attribute order by code = 0, {{ sqlgain.sort_key('sum(weight)', '1e4') }} desc, code
            )) end as position
        from chosen
        group by attribute, code
    )
    select attribute, position, min(label) as label, class, sum(weight) as weight, any_value(merged)
    from chosen
    join (select *, count(*) over (partition by attribute, position) as merged from positions) using (attribute, code)
    group by attribute, position, class
{% endmacro %}

{# One row per (attribute, interval, class) of the numbers, between their `cuts`. Missing is interval 0. #}
{% macro interval_rates(counts, cuts, indexes) %}
    select counts.attribute, case when counts.code = 0 then 0 else coalesce(cuts.code, {{ sqlgain.top_code() }}) end, class, sum(weight)
    from {{ counts }} as counts
    asof left join {{ cuts }} as cuts on cuts.attribute = counts.attribute and counts.code <= cuts.code
    where counts.attribute in ({{ indexes | join(', ') }})
    group by all
{% endmacro %}
