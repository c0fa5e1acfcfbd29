{# The one boundary at which names and values become SQL.

   Where users' columns are in scope, a relation's alias starts with `sqlgain_`. BigQuery would take
   a column called `source` for a whole row of the relation with that alias. #}

{% macro quoted(name) %}
    {% set quote = sqlgain.dialect().quote %}
    {{ return(quote ~ sqlgain.with_escapes(name, sqlgain.dialect().name_escapes or [[quote, quote ~ quote]]) ~ quote) }}
{% endmacro %}

{# The name that the engine stores when `name` is written without quotes. A name that needs quotes stays as it is. #}
{% macro folded_name(name) %}
    {% set is_plain = name.isascii() and name[:1] not in '$0123456789' and name.replace('$', 'x').replace('_', 'x').isalnum() %}
    {{ return(name.upper() if sqlgain.dialect().upper_case_names and is_plain else name) }}
{% endmacro %}

{# A name that sqlgain chose, quoted so that it can also be read without quotes. #}
{% macro own_name(name) %}
    {{ return(sqlgain.quoted(sqlgain.folded_name(name))) }}
{% endmacro %}

{% macro text(value) %}
    {{ return("'" ~ sqlgain.with_escapes(value, sqlgain.dialect().text_escapes) ~ "'") }}
{% endmacro %}

{% macro with_escapes(value, escapes) %}
    {% set escaped = namespace(text=value) %}
    {% for character, escape in escapes %}
        {% set escaped.text = escaped.text.replace(character, escape) %}
    {% endfor %}
    {{ return(escaped.text) }}
{% endmacro %}

{# A float, with the exponent that keeps engines from reading it as a decimal. #}
{% macro number(value) %}
    {% set digits = sqlgain.dialect().digits.format(value | float) %}
    {% if 'inf' in digits %}
        {{ return(sqlgain.from_text(sqlgain.text(digits), 'double')) }}
    {% endif %}
    {{ return(sqlgain.dialect().number_literals.get('float', '{0}').format(digits if 'e' in digits else digits ~ 'e0')) }}
{% endmacro %}

{# A value of `type` from its lossless text. Only a well-formed number goes unquoted. #}
{% macro literal(value, type) %}
    {% set family = sqlgain.family(type) %}
    {% set is_number = not value.strip('0123456789+-.e') and value | float(none) is not none %}
    {% if family == 'text' and type != 'uuid' %}
        {{ return(sqlgain.text(value)) }}
    {% elif family == 'boolean' %}
        {{ return('true' if value == 'true' else 'false') }}
    {% elif is_number and family in ['integer', 'decimal'] and type != 'uhugeint' %}
        {{ return(sqlgain.dialect().number_literals.get(family, '{0}').format(value)) }}
    {% elif is_number and type == 'double' %}
        {{ return(sqlgain.number(value)) }}
    {% elif is_number and type == 'real' and sqlgain.engine_type('real') == sqlgain.engine_type('double') %}
        {# The engine has only doubles. #}
        {{ return(sqlgain.number(sqlgain.nearest_real(value))) }}
    {% endif %}
    {{ return(sqlgain.from_text(sqlgain.text(value), type)) }}
{% endmacro %}

{% macro literals(values, type) %}
    {% set all = [] %}
    {% for value in values %}
        {% do all.append(sqlgain.literal(value, type)) %}
    {% endfor %}
    {{ return(all) }}
{% endmacro %}

{% macro constant(value, type) %}
    {% if value is none %}
        {{ return('null') }}
    {% elif type == 'text' %}
        {{ return(sqlgain.text(value)) }}
    {% elif type == 'boolean' %}
        {{ return('true' if value else 'false') }}
    {% endif %}
    {{ return(sqlgain.number(value) if type == 'double' else value | int) }}
{% endmacro %}

{# A query that gives `rows`. `columns` maps each name to text, boolean, integer, bigint or double. #}
{% macro constants(columns, rows) %}
    {% set dialect = sqlgain.dialect() %}
    {% if dialect.unnest_json %}
        {{ return(sqlgain.constants_by_column(columns, rows)) }}
    {% elif dialect.json_table and rows | length > 1 %}
        {{ return(sqlgain.constants_by_row(columns, rows)) }}
    {% endif %}
    {{ return(sqlgain.constants_as_values(columns, rows)) }}
{% endmacro %}

{# One JSON string per column, which parses far faster than a VALUES list. `tojson` escapes quotes. #}
{% macro constants_by_column(columns, rows) %}
    select
    {%- for name, type in columns.items() %}
        {{ sqlgain.dialect().unnest_json.format(
            rows | map(attribute=loop.index0) | list | tojson, sqlgain.engine_type(type)
        ) }} as {{ sqlgain.quoted(name) }}{{ ',' if not loop.last else '' }}
    {%- endfor %}
{% endmacro %}

{# One JSON string of all the rows. #}
{% macro constants_by_row(columns, rows) %}
    select * from {{ sqlgain.dialect().json_table.format(rows | list | tojson, sqlgain.json_fields(columns)) }}
        as given ({{ sqlgain.quoted_list(columns) }})
{% endmacro %}

{# A VALUES list. That cannot be empty, so no rows are one row that is filtered out. #}
{% macro constants_as_values(columns, rows) %}
    {% set dialect = sqlgain.dialect() %}
    {% set types = columns.values() | list %}
    {% set tuples -%}
        {% for row in rows or [[none] * types | length] -%}
            {% set cells -%}
                {% for value in row %}{{ sqlgain.constant(value, types[loop.index0]) }}{{ ', ' if not loop.last else '' }}{% endfor %}
            {%- endset -%}
            {{ dialect.values_row.format(cells) }}{{ ', ' if not loop.last else '' }}
        {%- endfor %}
    {%- endset %}
    {% set names %}{% for _ in types %}column{{ loop.index }}{{ ', ' if not loop.last else '' }}{% endfor %}{% endset %}
    {% set fields -%}
        {% for type in types %}column{{ loop.index }} {{ sqlgain.engine_type(type) }}{{ ', ' if not loop.last else '' }}{% endfor %}
    {%- endset %}
    select
    {%- for name, type in columns.items() %}
        {{ sqlgain.cast_to('column' ~ loop.index, type) }} as {{ sqlgain.own_name(name) }}{{ ',' if not loop.last else '' }}
    {%- endfor %}
    from ({{ dialect['values'].format(tuples, names, fields) }}) as given
    {{ '' if rows else 'where 1 = 0' }}
{% endmacro %}

{% macro json_fields(columns) -%}
    {% for type in columns.values() %}f{{ loop.index }} {{ sqlgain.engine_type(type) }}{{ ', ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{% macro quoted_list(names) -%}
    {% for name in names %}{{ sqlgain.quoted(name) }}{{ ', ' if not loop.last else '' }}{% endfor %}
{%- endmacro %}

{# The cross join to `rows` of numbers. Where every join is a stage of the query, they are unnested. #}
{% macro each(alias, columns, rows) %}
    {% set pattern = sqlgain.dialect().json_each %}
    {% if pattern %}
        {{ pattern.format(
            json=rows | tojson, fields=sqlgain.json_fields(columns), alias=alias, names=sqlgain.quoted_list(columns)
        ) }}
    {% else %}
        cross join ({{ sqlgain.constants(columns, rows) }}) as {{ alias }}
    {% endif %}
{% endmacro %}

{# The inner join to those of `rows` whose first column, a small whole number, equals `key`. Where
   every join is a stage of the query, the rows are looked up in an array. #}
{% macro lookup(alias, columns, rows, key) %}
    {% set pattern = sqlgain.dialect().json_lookup %}
    {% if pattern %}
        {% set by_key = [none] * (rows | map('first') | max + 1) %}
        {% for first, matches in rows | groupby(0) %}
            {% do by_key.pop(first) %}
            {% do by_key.insert(first, matches) %}
        {% endfor %}
        {{ pattern.format(json=by_key | tojson, fields=sqlgain.json_fields(columns), alias=alias, names=sqlgain.quoted_list(columns), key=key) }}
    {% else %}
        join ({{ sqlgain.constants(columns, rows) }}) as {{ alias }} on {{ columns | first }} = {{ key }}
    {% endif %}
{% endmacro %}

{# A query that gives each of `numbers` in a column called `name`. #}
{% macro integers(name, numbers) %}
    {{ return(sqlgain.constants({name: 'integer'}, numbers | batch(1) | list)) }}
{% endmacro %}

{# `terms` joined by `operator`, bracketed so that the expression stays shallow. #}
{% macro chain(terms, operator) %}
    {% if terms | length <= 32 %}
        {{ return(terms | join(' ' ~ operator ~ ' ')) }}
    {% endif %}
    {% set groups = [] %}
    {% for group in terms | batch(32) %}
        {% do groups.append('(' ~ sqlgain.chain(group, operator) ~ ')') %}
    {% endfor %}
    {{ return(sqlgain.chain(groups, operator)) }}
{% endmacro %}

{# The greatest of `terms`, nested so that no engine meets its limit on arguments. #}
{% macro greatest_of(terms) %}
    {% if terms | length == 1 %}
        {{ return(terms[0]) }}
    {% endif %}
    {% set groups = [] %}
    {% for group in terms | batch(100) %}
        {% do groups.append(sqlgain.dialect().greatest ~ '(' ~ group | join(', ') ~ ')' if group[1:] else group[0]) %}
    {% endfor %}
    {{ return(sqlgain.greatest_of(groups)) }}
{% endmacro %}

{# The union of `queries`, nested so that no engine meets its limit on terms or depth. #}
{% macro union_all(queries) %}
    {% if queries | length <= 32 %}
        {{ return(queries | join('\nunion all\n')) }}
    {% endif %}
    {% set groups = [] %}
    {% for group in queries | batch(32) %}
        {% do groups.append('select * from (' ~ sqlgain.union_all(group) ~ ') as united') %}
    {% endfor %}
    {{ return(sqlgain.union_all(groups)) }}
{% endmacro %}

{# `query`, after the `steps` (pairs of a name and its SQL) that it reads. Each is computed once. #}
{% macro with_steps(steps, query) %}
    {%- if steps -%}
        with
        {%- for name, sql in steps %}
        {{ name }} as {{ sqlgain.dialect().materialized }} ({{ sql }}){{ ',' if not loop.last else '' }}
        {%- endfor %}
        select * from ({{ query }}) as sqlgain_result
    {%- else -%}
        {{ query }}
    {%- endif -%}
{% endmacro %}

{# The remainder of a whole number that is not negative. #}
{% macro remainder(dividend, divisor) %}
    {{ return(sqlgain.dialect().remainder.format(dividend, divisor)) }}
{% endmacro %}

{# An expression of `type` as a window's PARTITION BY takes it. #}
{% macro partition_key(expression, type) %}
    {{ return(sqlgain.dialect().float_partition.format(expression) if sqlgain.family(type) == 'float' else expression) }}
{% endmacro %}

{# A caller's query as a relation. The line break ends a comment on its last line. #}
{% macro subquery(query) -%}
    ({{ query }}
    )
{%- endmacro %}
