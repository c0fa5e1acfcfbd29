{# What a column's name, type and shift say about why it differs between two periods. #}

{# A row of the drift table, from the attribute's `score` in the ranking of the periods and its `column_shifts`.
   One that was bound to move, such as one that `defines` the periods, scores 0. A price that is now in cents
   also tells the period, but that is the very drift to be found. #}
{% macro drift_row(attribute, score, shift, defines, rows) %}
    {% set figures = [attribute.name, score.adjusted_gain, shift.psi | round(12), shift.new_share | round(12)] %}
    {% set zeros = [attribute.name, 0.0, 0.0, 0.0] %}
    {% if defines %}
        {{ return(zeros + ['defines the sides']) }}
    {% elif (shift.missing_after - shift.missing_before) | abs >= 0.05 %}
        {{ return(figures + ['missing in %.0f%% of rows, from %.0f%%' | format(100 * shift.missing_after, 100 * shift.missing_before)]) }}
    {% elif score.note in ['skipped: nested or binary type', 'empty', 'constant', 'identifier'] %}
        {{ return(figures + [score.note]) }}
    {% elif sqlgain.names_many_things(attribute, score.distinct_values, rows) %}
        {{ return(zeros + ['identifier']) }}
    {% elif shift.separates and (shift.is_label or sqlgain.moves_with_time(attribute)) %}
        {{ return(zeros + ['only tells the sides apart']) }}
    {% endif %}
    {{ return(figures + ['the sides hardly overlap' if shift.separates else none]) }}
{% endmacro %}

{# Whether it is a key like a customer's, which repeats, but has more values than rows for each.
   Customers come and go, and a list of them explains nothing. #}
{% macro names_many_things(attribute, values, rows) %}
    {{ return(sqlgain.is_named_as_key(attribute.name) and not attribute.declared and values >= 50 and values * values >= rows) }}
{% endmacro %}

{# Whether it is a date, or labels or whole numbers that are named for time or order. "time" and "index" are not
   among the words, since they so often name measurements. #}
{% macro moves_with_time(attribute) %}
    {% set family = sqlgain.family(attribute.type) %}
    {% if family not in ['text', 'integer'] %}
        {{ return(family == 'temporal' and attribute.type != 'interval') }}
    {% endif %}
    {% set letters = [] %}
    {% for letter in attribute.name %}
        {% set starts_word = letter.isupper() and not loop.first and loop.previtem.islower() %}
        {% do letters.append(' ' ~ letter if starts_word else letter if letter.isalnum() else ' ') %}
    {% endfor %}
    {% set words = (letters | join | lower).split(' ') %}
    {% set of_time = words | select('in', [
        'year', 'yr', 'quarter', 'qtr', 'month', 'week', 'day', 'date', 'dt', 'timestamp', 'ts', 'epoch', 'period', 'season',
        'batch', 'snapshot', 'seq', 'serial', 'rownum',
    ]) | list %}
    {{ return('per' not in words and (of_time | length > 0 or words[-1] in ['at', 'no', 'number', 'id', 'key'])) }}
{% endmacro %}
