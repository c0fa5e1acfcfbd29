{# Finding the text columns that have a collation, which must be read without it. #}

{# One row: for each of the text columns `names`, whether a collation equates values that differ
   in letter case, accents or the way that accents are composed. No source row is read. #}
{% macro duckdb_collated(relation, names) %}
    select
        {%- for name in names %}
        coalesce(no_rows.{{ sqlgain.quoted(name) }}, chr(233)) in (chr(201), 'e', 'e' || chr(769)) as collated_{{ loop.index }}
        {{- ',' if not loop.last else '' }}
        {%- endfor %}
    from (select 1) as one_row left join (select * from {{ relation }} as sqlgain_source limit 0) as no_rows on true
{% endmacro %}

{# One row: for each of the text columns `names`, whether its collation is not the database's.
   No source row is read. #}
{% macro postgres_collated(relation, names) %}
    select
        {%- for name in names %}
        pg_collation_for(no_rows.{{ sqlgain.quoted(name) }}) is distinct from '"default"' as collated_{{ loop.index }}
        {{- ',' if not loop.last else '' }}
        {%- endfor %}
    from (select 1) as one_row left join (select * from {{ relation }} as sqlgain_source limit 0) as no_rows on true
{% endmacro %}

{# One row: for each of the text columns `names`, whether a collation equates values that differ in
   letter case, accents, the way that accents are composed, punctuation or padding. No source row is read. #}
{% macro warehouse_collated(relation, names) %}
    {% set others = sqlgain.literals(['A-\u00c9', 'a-e', 'a-e\u0301', 'a\u00e9', ' a-\u00e9', 'a-\u00e9 '], 'text') %}
    select
        {%- for name in names %}
        {%- set value = 'coalesce(sqlgain_no_rows.' ~ sqlgain.quoted(name) ~ ', ' ~ sqlgain.text('a-\u00e9') ~ ')' %}
        {{ value }} in ({{ others | join(', ') }}) as collated_{{ loop.index }}{{ ',' if not loop.last else '' }}
        {%- endfor %}
    from (select 1 as sqlgain_one) as sqlgain_one_row
    left join (
        select 1 as sqlgain_one, {{ sqlgain.quoted_list(names) }} from {{ relation }} as sqlgain_source where false limit 0
    ) as sqlgain_no_rows on sqlgain_no_rows.sqlgain_one = sqlgain_one_row.sqlgain_one
{% endmacro %}
