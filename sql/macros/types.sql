{# sqlgain's own type names, which mean the same on every engine, and conversions between them.
   A column is a record with `name`, `stored_type`, and the `type` that it is read as. An identifier may
   have a `placeholder`: the text of a value that stands for none. #}

{# One of text, boolean, integer, float, decimal and temporal; none for any other type. #}
{% macro family(type) %}
    {{ return({
        'text': 'text', 'enum': 'text', 'uuid': 'text',
        'boolean': 'boolean',
        'tinyint': 'integer', 'smallint': 'integer', 'integer': 'integer',
        'bigint': 'integer', 'hugeint': 'integer',
        'utinyint': 'integer', 'usmallint': 'integer', 'uinteger': 'integer',
        'ubigint': 'integer', 'uhugeint': 'integer',
        'real': 'float', 'double': 'float',
        'decimal': 'decimal',
        'date': 'temporal', 'time': 'temporal', 'interval': 'temporal',
        'timestamp': 'temporal', 'timestamp_ns': 'temporal', 'timestamptz': 'temporal',
    }.get(type.split('(')[0])) }}
{% endmacro %}

{# sqlgain's name for one of the engine's types; 'other' if it cannot be counted. #}
{% macro portable_type(engine_type) %}
    {% set head, size = sqlgain.split_at(engine_type.lower(), '(') %}
    {% set tail = size.split(')')[-1] %}
    {% set size = size.split(')')[0] %}
    {% set name = sqlgain.dialect().type_aliases.get(head ~ tail, head ~ tail) %}
    {% if name == 'decimal' and size %}
        {% set size = size.replace(' ', '') %}
        {{ return((size.endswith(',0') and sqlgain.dialect().whole_decimal) or 'decimal(' ~ size ~ ')') }}
    {% endif %}
    {{ return(name if sqlgain.family(name) else 'other') }}
{% endmacro %}

{# The engine's name for a type. Types are read from stored trees, so only known words pass. #}
{% macro engine_type(type) %}
    {% set name, size = sqlgain.split_at(type.rstrip(')'), '(') %}
    {% set name = name if sqlgain.family(name) else 'text' %}
    {% if size and name == 'decimal' %}
        {{ return(sqlgain.dialect().sized_decimal.format(size.split(',') | map('int') | join(', '))) }}
    {% endif %}
    {{ return(sqlgain.dialect().casts.get(name, name)) }}
{% endmacro %}

{% macro cast_to(expression, type) -%}
    cast({{ expression }} as {{ sqlgain.engine_type(type) }})
{%- endmacro %}

{% macro as_double(expression) -%}
    {{ sqlgain.cast_to(expression, 'double') }}
{%- endmacro %}

{# Text that loses nothing of the value. Adding zero turns -0.0 into the 0.0 that it equals. #}
{% macro as_text(expression, type) %}
    {% set pattern = sqlgain.dialect().as_text.get(type) %}
    {% if sqlgain.family(type) == 'float' %}
        {% set expression = expression ~ ' + ' ~ sqlgain.cast_to(0, type) %}
    {% endif %}
    {{ return(pattern.format(expression) if pattern else sqlgain.cast_to(expression, 'text')) }}
{% endmacro %}

{# The value of `type` that `as_text` wrote, on this engine or another. #}
{% macro from_text(expression, type) %}
    {% set pattern = sqlgain.dialect().from_text.get(type) %}
    {{ return(pattern.format(expression) if pattern else sqlgain.cast_to(expression, type)) }}
{% endmacro %}

{# A double that never falls as the value rises. Distinct values may share one. #}
{% macro magnitude(expression, type) %}
    {% set pattern = sqlgain.dialect().seconds.get(type) %}
    {{ return(pattern.format(expression) if pattern else sqlgain.as_double(expression)) }}
{% endmacro %}

{# The text of the real (a 32-bit float) nearest to a number, with all the digits of a double.
   A real has 24 binary digits, and none below 2^-149. A number too large for one stays as it is. #}
{% macro nearest_real(text) %}
    {% set number = text | float %}
    {% if not number | abs <= 3.4028235e38 %}
        {{ return(text) }}
    {% endif %}
    {% set leading = namespace(exponent=-126) %}
    {% for jump in [128, 64, 32, 16, 8, 4, 2, 1] %}
        {% set leading.exponent = leading.exponent + (jump if 2.0 ** (leading.exponent + jump) <= number | abs else 0) %}
    {% endfor %}
    {% set step = 2.0 ** (leading.exponent - 23) %}
    {{ return(((number / step) | round * step) | string) }}
{% endmacro %}

{# A column as the type that it is read as. One that cannot be counted has no values. #}
{% macro typed(column) %}
    {% set name = sqlgain.quoted(column.name) %}
    {% if column.part is defined and column.part %}
        {{ return(sqlgain.date_part(column)) }}
    {% elif column.type == 'other' %}
        {{ return(sqlgain.cast_to('null', 'text')) }}
    {% elif column.type == 'real' and column.stored_type != 'real' %}
        {% set name = sqlgain.dialect().as_real.format(sqlgain.as_double(name), sqlgain.engine_type('real'), sqlgain.engine_type('double')) %}
    {% elif column.type in ['date', 'timestamp'] and column.stored_type in ['text', 'enum'] %}
        {% set text = sqlgain.stored_text(column) %}
        {% set name = sqlgain.iso_timestamp(text) if column.type == 'timestamp' else sqlgain.cast_to(text, 'date') %}
    {% elif column.type != column.stored_type or column.type == 'enum' %}
        {% set name = sqlgain.cast_to(name, column.type) %}
    {% endif %}
    {{ return(sqlgain.dialect().read_as.get(column.type, '{0}').format(name)) }}
{% endmacro %}

{# A column's value, NULL where it is missing. #}
{% macro value_of(column) %}
    {% set dialect, value = sqlgain.dialect(), sqlgain.typed(column) %}
    {% if column.placeholder is defined and column.placeholder is not none %}
        {% set value = 'nullif(' ~ value ~ ', ' ~ sqlgain.literal(column.placeholder, column.type) ~ ')' %}
    {% endif %}
    {% if sqlgain.family(column.type) in dialect.nan_families %}
        {% set type = sqlgain.engine_type(column.type.split('(')[0]) %}
        {{ return(dialect.not_nan.format(value, type)) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
