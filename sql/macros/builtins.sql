{# What Python's strings, dicts and numbers can do, and those of the dbt Fusion engine cannot. #}

{# The text before the first `separator`, and the text after it. #}
{% macro split_at(text, separator) %}
    {{ return((text.split(separator, 1) + [''])[:2]) }}
{% endmacro %}

{# A dict in which each of `keys` has this `value`. #}
{% macro keyed(keys, value=none) %}
    {% set entries = {} %}
    {% for key in keys %}
        {% do entries.update({key: value}) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}

{# How many binary digits a whole number that is not negative has. #}
{% macro bit_length(number) %}
    {{ return(1 + sqlgain.bit_length(number // 2) if number else 0) }}
{% endmacro %}

{# A whole number with commas between its thousands. #}
{% macro with_commas(number) %}
    {% set digits = number | int | abs | string %}
    {% set groups = [] %}
    {% for end in range(digits | length, 0, -3) | reverse %}
        {% do groups.append(digits[[end - 3, 0] | max:end]) %}
    {% endfor %}
    {{ return(('-' if number < 0 else '') ~ groups | join(',')) }}
{% endmacro %}
