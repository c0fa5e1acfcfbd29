{# Rows as small integers. Each attribute's code (0 if missing) is a bit field in a word `wn`,
   and `slot` holds the row's node above its class. #}

{% macro bit_field(word, shift, mask) -%}
    {% set dialect = sqlgain.dialect() -%}
    {{ dialect.bit_and.format(dialect.shift_right.format(word, shift), mask) }}
{%- endmacro %}

{% macro slot_node(slot, class_bits) -%}
    {{ sqlgain.dialect().shift_right.format(slot, class_bits) }}
{%- endmacro %}

{% macro slot_class(slot, class_bits) -%}
    {{ sqlgain.dialect().bit_and.format(slot, 2 ** class_bits - 1) }}
{%- endmacro %}

{# The word that the column `word` picks, out of `words`. #}
{% macro picked_word(words) -%}
    {%- if words | length == 1 -%}
        w{{ words[0] }}
    {%- else -%}
        case word {% for word in words %}when {{ word }} then w{{ word }} {% endfor %}end
    {%- endif -%}
{%- endmacro %}

{# The place of `value` among `literals`, from 1. #}
{% macro place_in(value, literals) -%}
    {%- set pattern = sqlgain.dialect().place_in -%}
    {%- if pattern -%}
        {{ pattern.format(value, literals | batch(250) | map('join', ', ') | join(sqlgain.dialect().list_seam)) }}
    {%- else -%}
        case {{ value }} {% for literal in literals %}when {{ literal }} then {{ loop.index }} {% endfor %}end
    {%- endif -%}
{%- endmacro %}

{# The bin of `value`, by binary search of the bins' top `edges`. #}
{% macro bin_of(value, edges, first, last) -%}
    {%- set middle = (first + last) // 2 -%}
    {%- if first == last -%}
        {{ first }}
    {%- else -%}
        case when {{ value }} <= {{ edges[middle - 1] }} then {{ sqlgain.bin_of(value, edges, first, middle) }} else {{ sqlgain.bin_of(value, edges, middle + 1, last) }} end
    {%- endif -%}
{%- endmacro %}

{# The code of a value that is not missing. #}
{% macro code_of(coding) -%}
    {%- set attribute = coding.attribute -%}
    {%- set value = 'a' ~ attribute.index -%}
    {%- if coding.method == 'list' -%}
        {{ sqlgain.place_in(value, sqlgain.literals(coding.labels, attribute.type)) }}
    {%- elif coding.method == 'rank' -%}
        dense_rank() over (order by {{ value }} nulls last)
    {%- elif coding.method == 'search' -%}
        {{ sqlgain.bin_of(value, sqlgain.literals(coding.labels, attribute.type), 1, coding.size) }}
    {%- else -%}
        sqlgain_code_{{ attribute.index }}
    {%- endif -%}
{%- endmacro %}

{# The join that brings a coding's `code`, if it needs one. #}
{% macro code_lookup(coding) -%}
    {%- set n = coding.attribute.index -%}
    {%- if coding.method == 'dictionary' %}
    left join ({{ sqlgain.dictionary(coding.labels, coding.attribute.type, n) }}) as dictionary{{ n }}
        on sqlgain_label_{{ n }} = a{{ n }}
    {%- elif coding.method in ['grid', 'divided grid'] %}
    {%- set number = sqlgain.magnitude('a' ~ n, coding.attribute.type) %}
    {%- if coding.method == 'divided grid' %}
    left join (
        select cell as crowded{{ n }}, low as origin{{ n }} from sqlgain_crowded_1 where attribute = {{ n }}
    ) as origins{{ n }} on crowded{{ n }} = {{ sqlgain.grid_cell(number) }}
    {%- endif %}
    left join (
        select cell as cell{{ n }}, part as part{{ n }}, code as sqlgain_code_{{ n }} from sqlgain_bins where attribute = {{ n }}
    ) as grid{{ n }} on cell{{ n }} = {{ sqlgain.grid_cell(number) }}
    {%- if coding.method == 'divided grid' %}
        and part{{ n }} = coalesce({{ sqlgain.grid_cell('(' ~ number ~ ' - origin' ~ n ~ ')') }}, 0)
    {%- endif %}
    {%- endif %}
{%- endmacro %}

{# One row per training row, all in node 0, with the words that hold `fields`. `carried` names
   columns of the relation to keep. #}
{% macro encoded_rows(dataset, class_values, fields, carried=[]) %}
    {% set classes = sqlgain.literals(class_values, sqlgain.class_type(dataset)) %}
    select
        {%- for word, members in fields | groupby('word') %}
        {% for field in members -%}
            {% set code = sqlgain.code_of(field.coding) -%}
            {% if field.coding.has_missing -%}
                {% set code = 'case when a' ~ field.coding.attribute.index ~ ' is null then 0 else ' ~ code ~ ' end' -%}
            {% endif -%}
            {{ sqlgain.cast_to(code, 'bigint') }} * {{ 2 ** field.shift }}{{ '\n            + ' if not loop.last else '' }}
        {%- endfor %} as w{{ word }},
        {%- endfor %}
        {%- for name in carried + (['weight'] if dataset.weight else []) %} {{ name }},{% endfor %}
        {{ sqlgain.cast_to(sqlgain.place_in('class', classes) ~ ' - 1', 'integer') }} as slot
    from ({{ sqlgain.attribute_rows(dataset, fields | map(attribute='coding.attribute') | list, carried) }}) as training
    {%- for field in fields %}{{ sqlgain.code_lookup(field.coding) }}{% endfor %}
{% endmacro %}

{# The columns called `names`, and a number for each row in `sqlgain_row`. #}
{% macro numbered_rows(relation, names) %}
    select {% for name in names %}{{ sqlgain.quoted(name) }}, {% endfor %}row_number() over ({{ '' if sqlgain.dialect().ordered_rows else 'order by 1' }}) as sqlgain_row
    from {{ relation }} as source
{% endmacro %}

{# Whole encoded rows from `parts`, which are pairs of a relation and the words that it holds. #}
{% macro joined_parts(parts, weighted) %}
    select
        {%- for _, words in parts %}{% for word in words %} w{{ word }},{% endfor %}{% endfor %}
        {{ 'part_1.weight,' if weighted else '' }} part_1.slot
    from {{ parts[0][0] }} as part_1
    {%- for relation, _ in parts[1:] %}
    left join {{ relation }} as part_{{ loop.index + 1 }} on part_{{ loop.index + 1 }}.sqlgain_row = part_1.sqlgain_row
    {%- endfor %}
{% endmacro %}
