{# What the grower must know about each attribute before it encodes the rows. #}

{# One row per value of each nominal attribute that has at most `most` values and is no identifier,
   and one row with a NULL label for every other attribute. `counts` names their `nominal_counts`. #}
{% macro value_lists(dataset, counts, most, named) %}
    with summary as (
        select
            attribute,
            count(label) as distinct_values,
            max(case when label is null then 1 else 0 end) as has_missing,
            case when {{ sqlgain.names_rows(
                dataset, 'count(label)', 'sum(case when label is null then 0 else weight end)', 'sum(weight)'
            ) }} then 1 else 0 end as is_identifier
        from {{ counts }}
        group by attribute
    )
    select summary.attribute, distinct_values, has_missing, is_identifier, label
    from summary
    left join (
        select attribute, label
        from {{ counts }}
        where label is not null and attribute in (
            select attribute from summary
            where distinct_values <= {{ most }} {{ '' if named else 'and is_identifier = 0' }}
        )
    ) as listed on listed.attribute = summary.attribute
{% endmacro %}

{# One row per numeric attribute. #}
{% macro numeric_summary() %}
    select attribute, distinct_values, has_missing, is_identifier, is_flag, lowest, binned from sqlgain_facts
{% endmacro %}

{# One row per bin, with its top value, and the depth of the histogram that it reaches. #}
{% macro bin_edges() %}
    select attribute, code, max(label), max(high), max(case when piece > 0 then 3 when part > 0 then 2 else 1 end)
    from sqlgain_bins
    group by attribute, code
{% endmacro %}

{# One row per row of `gaps` (attribute, code below, code above): the largest value in the whole
   table that is at most the gap's midpoint. #}
{% macro thresholds(gaps) %}
    {% set dialect = sqlgain.dialect() %}
    with gaps as ({{ sqlgain.constants({'attribute': 'integer', 'below': 'integer', 'above': 'integer'}, gaps) }}),
    scale as (
        select attribute, code, low, high, label
        from sqlgain_numeric
        where code > 0 and attribute in (select attribute from gaps)
    ),
    values_and_midpoints as (
        select attribute, high as magnitude, code, 0 as below, 0 as above from scale
        union all
        select gaps.attribute, {{ sqlgain.midpoint('under.high', 'upper_end.low') }}, 0, below, above
        from gaps
        join scale as under on under.attribute = gaps.attribute and under.code = below
        join scale as upper_end on upper_end.attribute = gaps.attribute and upper_end.code = above
    ),
    reached as (
        select
            attribute, below, above,
            max(code) over (partition by attribute order by magnitude, below rows unbounded preceding) as reached
        from values_and_midpoints
    )
    select attribute, below, above, label, high
    from (
        select attribute, below, above, {{ dialect.greatest }}(below, {{ dialect.least }}(reached, above - 1)) as code
        from reached
        where below > 0
    ) as chosen
    join scale using (attribute, code)
{% endmacro %}

{# The first cell of a text column that DuckDB cannot read as a number, if there is one. #}
{% macro first_non_number(relation, name) %}
    select min({{ sqlgain.quoted(name) }})
    from {{ relation }} as source
    where try_cast({{ sqlgain.quoted(name) }} as double) is null
    having count({{ sqlgain.quoted(name) }}) > 0
{% endmacro %}

{# One row per attribute with a crowded cell at `depth` of the histogram. #}
{% macro crowded_attributes(depth) -%}
    select distinct attribute from sqlgain_crowded_{{ depth }}
{%- endmacro %}

{# One row per attribute that may number the rows. #}
{% macro dense_attributes() -%}
    select distinct attribute from sqlgain_ranges where is_dense = 1
{%- endmacro %}
