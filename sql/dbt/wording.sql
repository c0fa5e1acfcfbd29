{# Values and ranges as text, spelt as the Python package spells them. A test keeps the two equal. #}

{# A value's text, whichever engine wrote it. #}
{% macro canonical(label, type) %}
    {% if type in ['double', 'real'] %}
        {{ return(label | float | string) }}
    {% elif not type.startswith('time') %}
        {{ return(label) }}
    {% endif %}
    {% set parts = modules.re.fullmatch('([^.]*)([.][0-9]+)?(.*)', label) %}
    {{ return(parts.group(1) ~ (parts.group(2) or '').rstrip('0').rstrip('.') ~ parts.group(3)) }}
{% endmacro %}

{# The same for a JSON array of cuts. Beyond 9e15, a cut of whole numbers or decimals has more digits than a double. #}
{% macro canonical_cuts(cuts, type) %}
    {% set family, items = sqlgain.family(type), [] %}
    {% for item in cuts[1:-1].split(', ') if item %}
        {% set is_double = family == 'float' or (family != 'temporal' and item | float | abs < 9e15) %}
        {% do items.append(sqlgain.canonical(item, 'double' if is_double else type)) %}
    {% endfor %}
    {{ return('[' ~ items | join(', ') ~ ']') }}
{% endmacro %}

{# Some `values`, as "a, b or c". One that could be overlooked, or mistaken for the word for no value, is in quotes.
   Those of a date's `part` go by name. #}
{% macro choice_text(values, part) %}
    {% set names = {
        'weekday': ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'],
        'month': ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'],
    }.get(part) %}
    {% set words, most = [], 6 %}
    {% for number in values | map('int') | sort if names %}
        {% do words.append(names[number - 1]) %}
    {% endfor %}
    {% for value in values if not names %}
        {% do words.append(value if value and value == value.strip() and value != 'missing' else '“' ~ value ~ '”') %}
    {% endfor %}
    {% if words | length > most + 1 %}
        {% set words = words[:most] + [sqlgain.with_commas(words | length - most) ~ ' other values'] %}
    {% endif %}
    {{ return(words[:-1] | join(', ') ~ ' or ' ~ words[-1] if words[1:] else words[0]) }}
{% endmacro %}

{# The values `above` one bound and `up_to` the other. Either may be none. #}
{% macro range_text(above, up_to, type) %}
    {% set low, high = above and sqlgain.bound_text(above, type), up_to and sqlgain.bound_text(up_to, type) %}
    {% if low == high %}
        {% set low, high = above, up_to %}
    {% endif %}
    {% if above and up_to and sqlgain.family(type) == 'integer' %}
        {% set first = sqlgain.bound_text((above | int + 1) | string, type) %}
        {{ return(first if first == high else first ~ ' to ' ~ high) }}
    {% endif %}
    {% set over = 'after ' if sqlgain.family(type) == 'temporal' and type != 'interval' else 'over ' %}
    {{ return([low and over ~ low, high and 'up to ' ~ high] | select | join(', ')) }}
{% endmacro %}

{# A bound rounded for reading. Numbers below 10,000 may be years, which take no comma. #}
{% macro bound_text(bound, type) %}
    {% if sqlgain.family(type) == 'integer' %}
        {{ return(sqlgain.with_commas(bound | int) if bound | int | abs >= 10000 else bound) }}
    {% elif sqlgain.is_number(type) %}
        {% set number = bound | float %}
        {{ return(sqlgain.with_commas(number | round) if 10000 <= number | abs and number | abs < 1e15 else '%.6g' | format(number)) }}
    {% endif %}
    {% set time = modules.re.fullmatch('(.*[0-9]{2}:[0-9]{2})(:[0-9]{2})(?:[.][0-9]+)?([+]00)?', bound) %}
    {{ return(time.group(1) ~ time.group(2).replace(':00', '') ~ (' UTC' if time.group(3) else '') if time else bound) }}
{% endmacro %}
