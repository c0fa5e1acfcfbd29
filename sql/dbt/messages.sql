{# Errors, and the wording that they share. #}

{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error('sqlgain: ' ~ message) %}
{% endmacro %}

{% macro listed(names, most=8) %}
    {% set rest = ' and ' ~ (names | length - most) ~ ' more' if names | length > most else '' %}
    {{ return('"' ~ names[:most] | join('", "') ~ '"' ~ rest) }}
{% endmacro %}

{# The sentence that follows "no such name": the nearest known one, or the first few. #}
{% macro closest(name, known) %}
    {% set best = namespace(name=none, likeness=0.499) %}
    {% for candidate in known %}
        {% set likeness = sqlgain.likeness(name | lower, candidate | lower) %}
        {% if likeness > best.likeness %}
            {% set best.name = candidate %}
            {% set best.likeness = likeness %}
        {% endif %}
    {% endfor %}
    {{ return('Closest: "' ~ best.name ~ '".' if best.name else 'Choose from ' ~ sqlgain.listed(known) ~ '.') }}
{% endmacro %}

{# The share of two names' letters that lies in their longest common subsequence. #}
{% macro likeness(first, second) %}
    {% set table = [[0] * (second | length + 1)] %}
    {% for letter in first %}
        {% set above, row = table[-1], [0] %}
        {% for other in second %}
            {% do row.append(above[loop.index0] + 1 if letter == other else [row[-1], above[loop.index]] | max) %}
        {% endfor %}
        {% do table.append(row) %}
    {% endfor %}
    {{ return(2 * table[-1][-1] / (first ~ second) | length) }}
{% endmacro %}
