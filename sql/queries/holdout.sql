{# Keeping rows back from a tree. Rows are numbered by their values and the numbers are scrambled, so
   the choice depends on the rows' contents alone, and is the same on every engine.
   `marks` has unused names for the columns that this adds. #}

{# The list that sorts by `columns`, and then by any `last` expressions. #}
{% macro sort_order(columns, last=[]) %}
    {% set keys = [] %}
    {% for column in columns %}
        {% set value = sqlgain.value_of(column) %}
        {% set is_text = sqlgain.family(column.type) == 'text' %}
        {% do keys.append((sqlgain.dialect().sorted_text.format(sqlgain.cast_to(value, 'text')) if is_text else value) ~ ' nulls last') %}
    {% endfor %}
    {{ return((keys + last) | join(', ')) }}
{% endmacro %}

{# The training rows' `columns`, with each one's `row` number in the order of all the `batches` of
   columns. Engines limit the columns of a statement, so each batch after the first is a sort of its
   own, which leaves a `pattern` number to break the ties of the one before. #}
{% macro sorted_rows(dataset, columns, batches, marks) %}
    {% set names = sqlgain.quoted_list(columns | map(attribute='name')) %}
    {% set ties = ['sqlgain_earlier.' ~ marks.pattern] %}
    {% set rows = namespace(query='select ' ~ names ~ ', 0 as ' ~ marks.pattern ~ ' from ' ~ dataset.relation ~ ' as sqlgain_source where ' ~ sqlgain.is_training_row(dataset)) %}
    {% for batch in batches[1:] | reverse %}
        {% set rows.query %}
            select {{ names }}, dense_rank() over (order by {{ sqlgain.sort_order(batch, ties) }}) as {{ marks.pattern }}
            from ({{ rows.query }}) as sqlgain_earlier
        {% endset %}
    {% endfor %}
    {% set order = sqlgain.sort_order(batches[0], ties if batches[1:] else []) %}
    {% if sqlgain.dialect().ordered_rows %}
        {# A plain sort takes half the time of a window's. #}
        select *, row_number() over () as {{ marks.row }}
        from (select {{ names }} from ({{ rows.query }}) as sqlgain_earlier order by {{ order }}) as sqlgain_sorted
    {% else %}
        select {{ names }}, row_number() over (order by {{ order }}) as {{ marks.row }}
        from ({{ rows.query }}) as sqlgain_earlier
    {% endif %}
{% endmacro %}

{# The training rows' `columns`, with a `row` number below 2^31 that is made of their values in the
   columns of some `codings`. It needs no sort, but rows that agree in those share it. The multiples of an
   irrational number spread evenly between whole numbers. Each step is correctly rounded, so engines agree. #}
{% macro fingerprinted_rows(dataset, columns, codings, marks) %}
    {% set floor, fractions = sqlgain.dialect().floor.format, [] %}
    {% for coding in codings %}
        {% set value, type = sqlgain.value_of(coding.attribute), coding.attribute.type %}
        {% set number = sqlgain.as_double(value if sqlgain.is_number(type) else sqlgain.position_in(value, sqlgain.literals(coding.labels | sort(case_sensitive=true), type))) %}
        {% set spread = number ~ ' * ' ~ sqlgain.number(0.618034 ** (loop.index / 7)) %}
        {% do fractions.append('case when abs(' ~ number ~ ') between 1e-30 and 1e15 then ' ~ spread ~ ' - ' ~ floor(spread) ~ ' else 0 end') %}
    {% endfor %}
    select
        {{ sqlgain.quoted_list(columns | map(attribute='name')) }},
        {{ floor('(' ~ fractions | join(' + ') ~ ') * ' ~ 2 ** 31 // codings | length) }} as {{ marks.row }}
    from {{ dataset.relation }} as sqlgain_source
    where {{ sqlgain.is_training_row(dataset) }}
{% endmacro %}

{# A row's unit as a number. A row that names none is a unit of its own. #}
{% macro unit_number(unit, marks) -%}
    case when {{ sqlgain.value_of(unit) }} is null then {{ marks.row }} * 2
        else dense_rank() over (order by {{ sqlgain.sort_order([unit]) }}) * 2 + 1
    end
{%- endmacro %}

{# The same for units that are told apart by these `columns`. #}
{% macro pattern_number(columns) -%}
    dense_rank() over (order by {{ sqlgain.sort_order(columns) }})
{%- endmacro %}

{# `numbered` rows with the `group` that each row belongs to, and the group's `draw`, a scrambled number
   below the prime 2^31 - 1. #}
{% macro drawn_rows(numbered, group, marks) %}
    {% set prime = 2147483647 %}
    {% set spread = sqlgain.remainder(sqlgain.remainder(marks.group, prime) ~ ' * 1103515245', prime) %}
    select *, {{ sqlgain.remainder(sqlgain.remainder(spread ~ ' * ' ~ spread, prime) ~ ' * 48271 + ' ~ spread, prime) }} as {{ marks.draw }}
    from (select *, {{ sqlgain.cast_to(group, 'bigint') }} as {{ marks.group }} from {{ numbered }} as sqlgain_numbered) as sqlgain_grouped
{% endmacro %}

{# One row: the place of the last group that is held out, the cases of the largest group, and those of an
   average one. Whole groups are taken in the order of their draws, until they have as near to `wanted` cases as
   they can.

   Among many groups the last one's draw is near its expected place. So groups far from it may be `merged`
   with their neighbours, which leaves few to sort. Those do not count towards the average. #}
{% macro last_held_group(dataset, drawn, wanted, marks, merged) %}
    {% set draws, place, draw = 2 ** 31, sqlgain.place_of_group(marks), sqlgain.as_double(marks.draw) %}
    {% set near, merged_draws = draws // 128, draws // 65536 %}
    {% set group = place %}
    {% if merged %}
        {% set group %}
            case when abs({{ draw }} - {{ sqlgain.number(draws * wanted / dataset.rows) }}) < {{ near }} then {{ place }}
                else -1 - {{ sqlgain.cast_to(sqlgain.dialect().floor.format(draw ~ ' / ' ~ merged_draws), 'bigint') }}
            end
        {% endset %}
    {% endif %}
    select
        coalesce(max(case when middle <= {{ sqlgain.number(wanted) }} then place end), -1),
        max(cases), coalesce(avg(case when sqlgain_key >= 0 then cases end), max(cases))
    from (
        select *, sum(cases) over (order by place rows unbounded preceding) - cases / 2 as middle
        from (
            select sqlgain_key, max(sqlgain_place) as place, sum(sqlgain_cases) as cases
            from (
                select {{ group }} as sqlgain_key, {{ place }} as sqlgain_place, {{ sqlgain.frequency_of(dataset) }} as sqlgain_cases
                from {{ drawn }} as sqlgain_drawn
            ) as keyed
            group by sqlgain_key
        ) as sizes
    ) as accumulated
{% endmacro %}

{% macro place_of_group(marks) -%}
    {{ marks.draw }} * 4294967296 + {{ marks.group }}
{%- endmacro %}

{# `columns`, and the number of each row's cases that are `held` out, given the place of the `last` such group. #}
{% macro held_groups(dataset, drawn, columns, last, marks) %}
    select
        {{ sqlgain.quoted_list(columns | map(attribute='name')) }},
        case when {{ sqlgain.place_of_group(marks) }} <= {{ last }} then {{ sqlgain.frequency_of(dataset) }} else 0 end as {{ marks.held }}
    from {{ drawn }} as sqlgain_drawn
{% endmacro %}

{# The same where a row stands for several cases, which are divided as they would be by chance: the
   logistic curve stands in for the binomial's. What that holds too many or too few is then spread
   over the rows that have room, by rounding a running total. #}
{% macro held_cases(dataset, drawn, columns, share, wanted, marks) %}
    {% set dialect = sqlgain.dialect() %}
    {% set names = sqlgain.quoted_list(columns | map(attribute='name')) %}
    {% set cases, floor = sqlgain.frequency_of(dataset), dialect.floor.format %}
    {% set uniform = '(' ~ sqlgain.as_double(marks.draw) ~ ' + 0.5) / 2147483647' %}
    {% set second_draw = sqlgain.as_double(sqlgain.remainder(marks.draw, 10007)) %}
    {% set normal = '0.5513 * ln((' ~ second_draw ~ ' + 0.5) / (10006.5 - ' ~ second_draw ~ '))' %}
    {% set spread = 'sqrt((' ~ cases ~ ' - 1) * ' ~ sqlgain.number(share * (1 - share)) ~ ')' %}
    {% set first, lacking, room = marks.held ~ '_first', marks.held ~ '_lacking', marks.held ~ '_room' %}
    {% set so_far = 'sum(' ~ room ~ ') over (order by ' ~ marks.draw ~ ', ' ~ marks.row ~ ' rows unbounded preceding)' %}
    {% set per_room = lacking ~ ' / nullif(sum(' ~ room ~ ') over (), 0)' %}
    select
        {{ names }},
        {{ first }} + coalesce({{ floor(so_far ~ ' * ' ~ per_room ~ ' + 0.5') }} - {{ floor('(' ~ so_far ~ ' - ' ~ room ~ ') * ' ~ per_room ~ ' + 0.5') }}, 0) as {{ marks.held }}
    from (
        select *, case when {{ lacking }} > 0 then {{ cases }} - {{ first }} else {{ first }} end as {{ room }}
        from (
            select *, {{ sqlgain.number(wanted | round) }} - sum({{ first }}) over () as {{ lacking }}
            from (
                select *, {{ dialect.greatest }}(0, {{ dialect.least }}({{ cases }}, {{ floor(
                    cases ~ ' * ' ~ sqlgain.number(share) ~ ' + ' ~ uniform ~ ' + ' ~ normal ~ ' * ' ~ spread
                ) }})) as {{ first }}
                from {{ drawn }} as sqlgain_drawn
            ) as sqlgain_by_chance
        ) as sqlgain_compared
    ) as sqlgain_roomy
{% endmacro %}

{# The relation of the cases that are `held` out, or of the others. #}
{% macro holdout_side(dataset, marked, columns, marks, held) -%}
    {%- set cases = marks.held if held else sqlgain.frequency_of(dataset) ~ ' - ' ~ marks.held -%}
    (
        select
            {%- for column in columns %}
            {{ cases ~ ' as ' if column == dataset.frequency else '' }}{{ sqlgain.quoted(column.name) }}{{ ',' if not loop.last else '' }}
            {%- endfor %}
        from (select *, {{ cases }} as {{ marks.group }} from {{ marked }} as sqlgain_marked) as sides
        where {{ marks.group }} > 0
    )
{%- endmacro %}

{# `columns`, with the cases of the rows that meet `condition` as `held`. #}
{% macro held_where(dataset, columns, condition, marks) %}
    select
        {{ sqlgain.quoted_list(columns | map(attribute='name')) }},
        case when ({{ condition }}
        ) then {{ sqlgain.frequency_of(dataset) }} else 0 end as {{ marks.held }}
    from {{ dataset.relation }} as sqlgain_source
{% endmacro %}

{# One row: how many cases with a target are kept, and how many are held out. #}
{% macro holdout_sizes(dataset, marked, marks) %}
    select coalesce(sum({{ sqlgain.frequency_of(dataset) }} - {{ marks.held }}), 0), coalesce(sum({{ marks.held }}), 0)
    from {{ marked }} as sqlgain_marked
    where {{ sqlgain.is_training_row(dataset) }}
{% endmacro %}
