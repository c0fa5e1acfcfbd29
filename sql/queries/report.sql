{# The counts that only a report needs. #}

{# One row per (attribute, code, class) of the attributes numbered `indexes`, with the code's value. #}
{% macro value_mixes(counts, indexes) %}
    select attribute, code, min(label) as label, max(high) as high, class, sum(weight) as weight
    from {{ counts }} as counts
    where attribute in ({{ indexes | join(', ') }})
    group by attribute, code, class
    order by attribute, code, class
{% endmacro %}

{# One row per (attribute, interval, class) of the numbers, between their `cuts`, with the columns of
   `value_mixes`. Missing is interval 0, and the value is the interval's highest. #}
{% macro interval_mixes(counts, cuts, indexes) %}
    with placed as (
        select counts.*, if(counts.code = 0, 0, coalesce(cuts.code, {{ sqlgain.top_code() }})) as top
        from {{ counts }} as counts
        asof left join {{ cuts }} as cuts on cuts.attribute = counts.attribute and counts.code <= cuts.code
        where counts.attribute in ({{ indexes | join(', ') }})
    ),
    tops as (
        select attribute, top, arg_max(label, code) as label, max(high) as high from placed group by attribute, top
    )
    select attribute, top, tops.label, tops.high, class, sum(weight) as weight
    from placed
    join tops using (attribute, top)
    group by all
    order by attribute, top, class
{% endmacro %}

{# At most one row: the value of the time numbered `index` after which the latest `share` of the rows
   come, or as near to that as leaves some rows on each side. #}
{% macro start_of_latest(counts, index, share) %}
    with times as (
        select code, min(label) as label, max(high) as high, sum(weight) as weight
        from {{ counts }} as counts
        where attribute = {{ index }} and code > 0
        group by code
    )
    select label, high
    from times
    qualify code < max(code) over ()
    order by round(abs(sum(weight) over (order by code) / sum(weight) over () - {{ 1 - share }}), 9), code
    limit 1
{% endmacro %}

{# One row per (node, class number), where the expression `node` gives a row's node: the weight, and for
   a measurement its total and total of squares about the center. Any engine may run this. #}
{% macro node_totals(dataset, node) %}
    select node, class, sum(weight) as weight, sum(weight * deviation) as total, sum(weight * deviation * deviation) as squares
    from (
        select
            {{ node }} as node,
            case {{ sqlgain.class_of(dataset) }}
                {%- for class in sqlgain.class_literals(dataset) %} when {{ class }} then {{ loop.index0 }}{% endfor %}
            end as class,
            {{ sqlgain.as_double(sqlgain.weight_of(dataset)) }} as weight,
            {{ 0 if dataset.center is none
                else sqlgain.as_double(sqlgain.value_of(dataset.target)) ~ ' - ' ~ sqlgain.number(dataset.center) }} as deviation
        from {{ dataset.relation }} as sqlgain_source
        where {{ sqlgain.is_training_row(dataset) }}
    ) as placed
    group by node, class
{% endmacro %}

{# One row if any row lacks the `target`, and otherwise none. Any engine may run this. #}
{% macro first_without(relation, target) %}
    select 1 as found from {{ relation }} as sqlgain_source where {{ sqlgain.value_of(target) }} is null limit 1
{% endmacro %}

{# `condition` for the rows that DuckDB itself reads from a file. The columns that it leaves as text
   are converted as their `readings` say. #}
{% macro on_file_cells(condition, readings, nulls, options) -%}
    (select {{ condition }} from (select
        {%- for name, reading in readings.items() %}
        {%- set cell = sqlgain.quoted(name) %} case when typeof({{ cell }}) = 'VARCHAR' then {{
            sqlgain.cell_value(sqlgain.cleaned(cell ~ '::varchar', nulls), reading, options)
        }} else try_cast({{ cell }} as {{ sqlgain.engine_type(reading.type) }}) end{{ ',' if not loop.last else '' }}
        {%- endfor -%}
    ) as cells({{ sqlgain.quoted_list(readings) }}))
{%- endmacro %}
