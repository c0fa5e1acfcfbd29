{# Round thresholds, as text. #}

{# The roundest value of `type` from `low` up to, but not including, `high`. #}
{% macro round_between(low, high, type) %}
    {% set family = sqlgain.family(type) %}
    {% if family == 'temporal' %}
        {{ return(sqlgain.round_time(low, high) if type.startswith('time') else low) }}
    {% endif %}
    {% set is_finite = 'n' not in (low ~ high) | lower %}
    {% set number = sqlgain.roundest(sqlgain.scientific(low), sqlgain.scientific(high), family == 'integer') if is_finite else none %}
    {% if number is none %}
        {{ return(low) }}
    {% elif family == 'float' %}
        {% set text = (number.digits ~ 'e' ~ number.exponent) | float | string %}
        {{ return(text[:-2] if text.endswith('.0') else text) }}
    {% elif number.exponent >= 0 %}
        {{ return((number.digits * 10 ** number.exponent) | string) }}
    {% endif %}
    {% set digits = '0' * -number.exponent ~ number.digits | abs %}
    {% set text = (digits[:number.exponent] | int ~ '.' ~ digits[number.exponent:].rstrip('0')).rstrip('.') %}
    {{ return('-' ~ text if number.digits < 0 else text) }}
{% endmacro %}

{# The threshold between an interval whose `top` value is given as text and one that starts at the number `next`.
   One of fractions is rounded within the gap, but so far below `next` that they differ even as 32-bit floats. #}
{% macro interval_edge(top, next, type) %}
    {% if sqlgain.family(type) not in ['float', 'decimal'] %}
        {{ return(top) }}
    {% endif %}
    {{ return(sqlgain.round_between(top, (next - next | abs * 2e-7) | string, type)) }}
{% endmacro %}

{# A number's text, exactly, as whole `digits` times ten to the power `exponent`. #}
{% macro scientific(text) %}
    {% set mantissa, power = sqlgain.split_at(text | lower, 'e') %}
    {% set whole, fraction = sqlgain.split_at(mantissa, '.') %}
    {{ return({'digits': (whole ~ fraction) | int, 'exponent': power | int - fraction | length}) }}
{% endmacro %}

{# The first multiple of the largest step, out of ... 10, 5, 2, 1, 0.5 ..., that has one from `low` up to `high`; or none.
   It has at most 12 digits, since numbers that short are never the same double as a neighbour. #}
{% macro roundest(low, high, is_whole) %}
    {% set largest = [low.exponent + low.digits | abs | string | length, high.exponent + high.digits | abs | string | length] | max %}
    {% set unit = [low.exponent, high.exponent, largest - 12] | min %}
    {% set start, end = low.digits * 10 ** (low.exponent - unit), high.digits * 10 ** (high.exponent - unit) %}
    {% for exponent in range(largest, largest - 12, -1) if exponent >= 0 or not is_whole %}
        {% for size in [5, 2, 1] %}
            {% set step = size * 10 ** (exponent - unit) %}
            {% set steps = (start + step - 1) // step %}
            {% if steps * step < end %}
                {{ return({'digits': steps * size, 'exponent': exponent}) }}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{# The start of the day, hour, minute or second of `high`. Such texts sort as their times do. #}
{% macro round_time(low, high) %}
    {% set parts = sqlgain.time_parts(high) if sqlgain.time_parts(low) else none %}
    {% for kept in range(4) if parts %}
        {% set start = parts.day ~ (parts.clock[:kept] + ['00'] * (3 - kept)) | join(':') ~ parts.zone %}
        {% if low <= start and start < high %}
            {{ return(start) }}
        {% endif %}
    {% endfor %}
    {{ return(low) }}
{% endmacro %}

{# The `day` with its space, `clock` (hour, minute and whole second) and `zone` of an ordinary time or
   timestamp. None for other text, such as an infinity or a year BC. #}
{% macro time_parts(text) %}
    {% set zone = '+00' if text.endswith('+00') else '' %}
    {% set local = text[:-3] if zone else text %}
    {% set day = local[:11] if local[4:5] == '-' and local[10:11] == ' ' else '' %}
    {% set time = local[day | length:] %}
    {% if time[2:3] != ':' or time[5:6] != ':' or time.strip('0123456789:.') %}
        {{ return(none) }}
    {% endif %}
    {{ return({'day': day, 'clock': time[:8].split(':'), 'zone': zone}) }}
{% endmacro %}
