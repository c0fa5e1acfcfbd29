{# A file's rows: one of totals, and the cells that scoring passes through. DuckDB only. #}

{# One row, or none: the `rowid` of the last row of `parsed_cells` that is not empty, and its `cells`. #}
{% macro last_row(table, cells) %}
    select rowid, {{ cells | join(', ') }}
    from {{ table }}
    where rowid = (select max(rowid) from {{ table }} where not is_empty)
{% endmacro %}

{# One row per place in `cells` where the row `last` has a larger number than any row above it:
   how many of those are not zero, and whether it is their sum. A series that doubles is always its
   own sum, so its numbers count for nothing. With `limit`, the first rows stand for all. #}
{% macro column_sums(table, cells, last, decimal, limit=none) %}
    with cells as (
        select is_last, unnest(range({{ cells | length }})) as place, unnest([{{ cells | join('::varchar, ') }}::varchar]) as cell
        from (
            (select false as is_last, {{ cells | join(', ') }} from {{ table }} where rowid < {{ last }}{{ ' limit ' ~ limit if limit else '' }})
            union all
            select true, {{ cells | join(', ') }} from {{ table }} where rowid = {{ last }}
        )
    ),
    numbers as (
        select *, coalesce(try_cast(cell as double), try_cast({{ sqlgain.numeral('cell', decimal) }} as double)) as number
        from cells
    ),
    sums as (
        select
            place,
            max(number) filter (is_last) as total,
            coalesce(max(abs(number)) filter (not is_last), 0) as largest,
            count(*) filter (not is_last and number <> 0) as addends,
            sum(number) filter (not is_last) as above
        from numbers
        where isfinite(number)
        group by place
    )
    select place, if(abs(total) > 2 * largest, addends, 0), abs(total - above) <= 1e-9 * abs(total)
    from sums
    where abs(total) > largest
{% endmacro %}

{% macro without_row(table, row) -%}
    (select * from {{ table }} where rowid <> {{ row }})
{%- endmacro %}

{# One row: for each column in `copies`, whether its values print as the cells in its copy do.
   A workbook or a JSON file stores 2 and 2.0 alike, so its numbers are not `spelt`. #}
{% macro prints_as_written(relation, copies, spelt) %}
    select
        {%- for name, copy in copies.items() %}
        {%- set printed = sqlgain.quoted(name) ~ '::varchar' %}
        bool_and(
            {{ printed }} is not distinct from {{ sqlgain.quoted(copy) }}
            {%- if not spelt %}
            or regexp_replace({{ printed }}, '(\.0| 00:00:00)$', '') is not distinct from {{ sqlgain.quoted(copy) }}
            {%- endif %}
        ){{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source
{% endmacro %}

{# `relation` with the columns that `origins` names, each taken from the one that it maps to. #}
{% macro renamed_columns(relation, origins) -%}
    (select
        {%- for name, origin in origins.items() %}
        {{ sqlgain.quoted(origin) }} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from {{ relation }} as source)
{%- endmacro %}
