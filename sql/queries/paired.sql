{# Paired counts: two classes of plain rows in one row of a counts table, which halves what a tree must
   subtract, store and sort. The `class` is always 0, and the only statistic is the `tally`: the rows of
   class 0, plus those of class 1 times `tally_base`. Tallies add up and subtract as counts do. DuckDB only. #}

{# A double holds two whole numbers below this exactly. #}
{% macro tally_base() %}
    {{ return(2 ** 26) }}
{% endmacro %}

{% macro tally_of(class) -%}
    (1 + ({{ class }}) * {{ sqlgain.number(sqlgain.tally_base() - 1) }})
{%- endmacro %}

{# The rows of each class in a `tally`. #}
{% macro tallied_rows() %}
    {% set second = 'floor(tally / ' ~ sqlgain.tally_base() ~ ')' %}
    {{ return(['tally - ' ~ second ~ ' * ' ~ sqlgain.tally_base(), second]) }}
{% endmacro %}

{# The encoded `rows` with a slot below `slots`, all in class 0, with what each adds to a `tally`. #}
{% macro paired_rows(rows, slots) -%}
    (select * replace (slot & -2 as slot), {{ sqlgain.tally_of('slot & 1') }} as tally from {{ rows }} where slot < {{ slots }})
{%- endmacro %}

{% macro paired_counts(counts) %}
    select node, attribute, code, 0 as class, sum(row_count * {{ sqlgain.tally_of('class') }}) as tally
    from ({{ counts }})
    group by node, attribute, code
{% endmacro %}

{# One row per row of `query` and class that occurs in it, with the statistics of plain rows. #}
{% macro unpaired(query) %}
    select *, row_count as weight
    from (
        select * exclude (class, tally), unnest([0, 1]) as class, unnest([{{ sqlgain.tallied_rows() | join(', ') }}]) as row_count
        from ({{ query }})
    )
    where row_count > 0
{% endmacro %}
