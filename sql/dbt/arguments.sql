{# What each argument may hold. #}

{# The Python package's limits and tree format; a test keeps them equal. #}
{% macro limits() %}
    {{ return({'columns': 5000, 'classes': 1000, 'numeric_classes': 32, 'tree_format': 3}) }}
{% endmacro %}

{% macro default_options() %}
    {{ return({
        'columns': none, 'exclude': [], 'nominal': [], 'numeric': [], 'where': none, 'weight': none,
        'frequency': none, 'unit': none, 'cuts': 'auto',
        'base': 2, 'bins': 256, 'target_bins': none, 'order': 'adjusted_gain', 'by': none,
        'probabilities': false, 'prefix': '', 'positive': none, 'threshold': none, 'allow_unseen': false,
        'max_bins': 8, 'monotonic': false, 'before': none, 'after': none,
    }) }}
{% endmacro %}

{# The defaults, with the `given` arguments of the macro `name`. It takes none of the `extra` ones. #}
{% macro checked_options(name, given, extra) %}
    {# An adapter with no dialect is refused before anything else. #}
    {% do sqlgain.dialect() %}
    {% if model.resource_type == 'unit_test' %}
        {% do sqlgain.refuse(
            'A unit test cannot run ' ~ name ~ ', which looks up and reads its inputs while it compiles: the rows of `given` are in no table.'
            ~ ' Give this model as an input to the unit tests of later ones, or build it on a seed and check it with a data test.'
        ) %}
    {% endif %}
    {% for argument in extra %}
        {% do sqlgain.refuse(name ~ ' has no argument "' ~ argument ~ '". ' ~ sqlgain.closest(argument, given | list)) %}
    {% endfor %}
    {% set options = sqlgain.default_options() %}
    {% for argument, value in given.items() %}
        {% if value is undefined %}
            {% do sqlgain.refuse(name ~ ' needs a value for `' ~ argument ~ '`. Names go in quotes.') %}
        {% elif value is not none or argument in ['source', 'tree', 'target', 'column_name', 'floor'] %}
            {% do options.update({argument: sqlgain.checked_argument(argument, value)}) %}
        {% endif %}
    {% endfor %}
    {{ return(options) }}
{% endmacro %}

{% macro checked_argument(name, value) %}
    {% set is_number = value is number and value is not boolean and value - value == 0 %}
    {% if name in ['source', 'tree', 'baseline'] %}
        {% set holds, wanted = value.identifier is string, 'a ref() or a source()' %}
    {% elif name in ['columns', 'exclude', 'nominal', 'numeric'] %}
        {% set value = [value] if value is string else value | list if value is iterable else value %}
        {% set holds, wanted = value is iterable and not value | reject('string') | list, 'a list of column names' %}
    {% elif name in ['order', 'score'] %}
        {% set holds, wanted = value in sqlgain.ranking_orders(), 'one of ' ~ sqlgain.listed(sqlgain.ranking_orders()) %}
    {% elif name == 'cuts' %}
        {% set holds, wanted = value in ['auto', 'mdl'], '"auto" or "mdl"' %}
    {% elif name == 'base' %}
        {% set holds, wanted = is_number and value > 1, 'a number above 1' %}
    {% elif name == 'bins' %}
        {% set holds = value is integer and (value == 0 or 2 <= value <= 4096) %}
        {% set wanted = '0 (exact) or a whole number from 2 to 4096' %}
    {% elif name == 'target_bins' %}
        {% set most = sqlgain.limits().classes %}
        {% set holds, wanted = value is integer and 2 <= value <= most, 'a whole number from 2 to ' ~ most %}
    {% elif name == 'max_bins' %}
        {% set holds, wanted = value is integer and 2 <= value <= 1000, 'a whole number from 2 to 1000' %}
    {% elif name in ['floor', 'min_value', 'max_value', 'max_psi'] %}
        {% set holds, wanted = is_number and value >= 0, 'a number, 0 or more' %}
    {% elif name == 'threshold' %}
        {% set holds, wanted = is_number and 0 <= value <= 1, 'a number from 0 to 1' %}
    {% elif name == 'positive' %}
        {% set value = value | lower if value is boolean else value | string if is_number else value %}
        {% set holds, wanted = value is string, 'a class' %}
    {% elif name in ['probabilities', 'allow_unseen', 'monotonic'] %}
        {% set holds, wanted = value is boolean, 'true or false' %}
    {% else %}
        {% set holds, wanted = value is string, 'text' %}
    {% endif %}
    {% if not holds %}
        {% do sqlgain.refuse('`' ~ name ~ '` must be ' ~ wanted ~ ', not ' ~ value | pprint ~ '.') %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
