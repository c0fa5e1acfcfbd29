{# Rows as small integers. Each attribute's code (0 if missing) is a bit field in a word `wn`, and
   `slot` holds the row's node above its class. The engine runs these. In each way of finding a
   code, `value` is not missing, and `n` is the attribute's index. #}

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
{% macro picked_word(words, word='word') -%}
    {%- if words | length == 1 -%}
        w{{ words[0] }}
    {%- else -%}
        case {{ word }} {% for number in words %}when {{ number }} then w{{ number }} {% endfor %}end
    {%- endif -%}
{%- endmacro %}

{% macro presence_code(value, present, absent) -%}
    case when {{ value }} is null then {{ absent }} else {{ present }} end
{%- endmacro %}

{% macro rank_code(value) -%}
    dense_rank() over (order by {{ value }} nulls last)
{%- endmacro %}

{# The bin of `value`, by binary search of the bins' top `edges`. #}
{% macro searched_code(value, edges, first, last) -%}
    {%- set middle = (first + last) // 2 -%}
    {%- if first == last -%}
        {{ first }}
    {%- else -%}
        case when {{ value }} <= {{ edges[middle - 1] }} then {{ sqlgain.searched_code(value, edges, first, middle) }} else {{ sqlgain.searched_code(value, edges, middle + 1, last) }} end
    {%- endif -%}
{%- endmacro %}

{# The same by the engine's own search, among the bins' lowest magnitudes. #}
{% macro width_bucket_code(number, lows) -%}
    {{ sqlgain.dialect().width_bucket.format(number, lows | join(',')) }}
{%- endmacro %}

{# The base code of a number from `arrays`: for each sign, its first bucket and the codes from there on. #}
{% macro indexed_code(number, arrays) -%}
    case sign({{ number }})
        {%- for sign, first, codes in arrays %}
        when {{ sign }} then {{ sqlgain.dialect().json_element.format(
            codes | join(','), sqlgain.cast_to(sqlgain.bucket_of(number), 'integer') ~ ' - (' ~ first ~ ')'
        ) }}
        {%- endfor %}
    end
{%- endmacro %}

{# The code of text from an array of `codes`, at the place that its checksum gives. #}
{% macro checksum_code(value, codes) -%}
    {%- set dialect = sqlgain.dialect() -%}
    {{ dialect.json_element.format(codes | join(','), sqlgain.cast_to(dialect.remainder.format(dialect.crc32.format(value), codes | length), 'integer')) }}
{%- endmacro %}

{# A `base` code of `bucket_codes`, with a step for each of the inner `edges`. #}
{% macro stepped_code(base, value, edges) -%}
    {{ base }}{% for edge in edges %} + case when {{ value }} > {{ edge }} then 1 else 0 end{% endfor %}
{%- endmacro %}

{# The joins that bring `sqlgain_code_n`: from a dictionary of values, or from `bucket_codes`. #}
{% macro dictionary_join(value, n, labels, type) %}
    left join ({{ sqlgain.dictionary(labels, type, n) }}) as dictionary{{ n }} on sqlgain_label_{{ n }} = {{ value }}
{% endmacro %}

{% macro bucket_join(number, n, bucket_codes) %}
    left join (
        select bucket as bucket{{ n }}, cast(base_code as integer) as sqlgain_code_{{ n }} from {{ bucket_codes }} where attribute = {{ n }}
    ) as buckets{{ n }} on bucket{{ n }} = {{ sqlgain.bucket_of(number) }}
{% endmacro %}

{% macro divided_bucket_join(number, n, bucket_codes) %}
    left join (
        select distinct bucket as divided{{ n }}, origin as origin{{ n }} from {{ bucket_codes }} where attribute = {{ n }} and origin is not null
    ) as origins{{ n }} on divided{{ n }} = {{ sqlgain.bucket_of(number) }}
    left join (
        select bucket as bucket{{ n }}, part as part{{ n }}, cast(base_code as integer) as sqlgain_code_{{ n }} from {{ bucket_codes }} where attribute = {{ n }}
    ) as buckets{{ n }}
        on bucket{{ n }} = {{ sqlgain.bucket_of(number) }}
        and part{{ n }} = coalesce({{ sqlgain.bucket_of('(' ~ number ~ ' - origin' ~ n ~ ')') }}, 0)
{% endmacro %}

{% macro code_or_missing(value, code) -%}
    case when {{ value }} is null then 0 else {{ code }} end
{%- endmacro %}

{# The weight of the piece of evidence that a row belongs to: the row's own, or its whole unit's. #}
{% macro unit_weight_of(dataset, unit) -%}
    {%- if unit -%}
        case when {{ sqlgain.value_of(unit) }} is null then {{ sqlgain.importance_of(dataset) }}
            else sum({{ sqlgain.weight_of(dataset) }}) over (partition by {{ sqlgain.partition_key(sqlgain.value_of(unit), unit.type) }})
        end
    {%- elif dataset.unit_pattern and not dataset.lump_size -%}
        sum({{ sqlgain.weight_of(dataset) }}) over (partition by
            {%- for column in dataset.unit_pattern %} {{ sqlgain.partition_key(sqlgain.value_of(column), column.type) }}{{ ',' if not loop.last else '' }}{% endfor -%}
        )
    {%- else -%}
        {{ sqlgain.lump_weight_of(dataset) }}
    {%- endif -%}
{%- endmacro %}

{# One row per training row, all in node 0. `words` maps each word's number to its (code, shift)
   pairs, which read `attributes` and what `joins` bring. `others` maps further columns to their SQL. #}
{% macro encoded_rows(dataset, attributes, words, joins, others) %}
    select
        {%- for word, fields in words.items() %}
        {% for code, shift in fields -%}
            {{ sqlgain.cast_to(code, 'bigint') }} * {{ 2 ** shift }}{{ '\n            + ' if not loop.last else '' }}
        {%- endfor %} as w{{ word }},
        {%- endfor %}
        {%- for name in sqlgain.amounts(dataset) | list + others | list %} {{ name }},{% endfor %}
        {{ sqlgain.class_number(dataset) }} as slot
    from ({{ sqlgain.attribute_rows(dataset, attributes, others) }}) as training
    {{ joins | join }}
{% endmacro %}

{# The columns called `names`, and a number for each row in the column `row`. #}
{% macro numbered_rows(relation, names, row) %}
    select {{ sqlgain.quoted_list(names) }}, row_number() over ({{ '' if sqlgain.dialect().ordered_rows else 'order by 1' }}) as {{ row }}
    from {{ relation }} as sqlgain_source
{% endmacro %}

{# Whole encoded rows from `parts`, which are pairs of a relation and the words that it holds. #}
{% macro joined_parts(parts, carried) %}
    select
        {%- for _, words in parts %}{% for word in words %} w{{ word }},{% endfor %}{% endfor %}
        {%- for name in carried %} part_1.{{ name }},{% endfor %} part_1.slot
    from {{ parts[0][0] }} as part_1
    {%- for relation, _ in parts[1:] %}
    left join {{ relation }} as part_{{ loop.index + 1 }} on part_{{ loop.index + 1 }}.row_key = part_1.row_key
    {%- endfor %}
{% endmacro %}

{# Encoded rows less the cases that are `held` out, of which a row with a frequency may have some. #}
{% macro kept_rows(encoded, words, amounts) %}
    {% set frequency = 'frequency' if 'frequency' in amounts else '1' %}
    {% set reduced = {'frequency': 'frequency - held', 'weight': 'weight / ' ~ frequency ~ ' * (' ~ frequency ~ ' - held)'} %}
    select
        {%- for word in range(words) %} w{{ word }},{% endfor %}
        {%- for name in amounts %} {{ reduced.get(name, name) }} as {{ name }},{% endfor %} slot
    from {{ encoded }} as encoded
    where held < {{ frequency }}
{% endmacro %}
