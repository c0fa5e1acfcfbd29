{# A ref() or source() as a record with a `title`, a `relation` and `columns`. It `is_read_now` if the model's
   work is staged. #}

{# The relation in `options[argument]`; none if it is not built yet and dbt is only compiling. #}
{% macro opened(options, argument, where=none) %}
    {% set relation = options[argument] %}
    {% if relation.is_cte %}
        {% do sqlgain.refuse(
            '`' ~ argument ~ '` is an ephemeral model, whose columns cannot be looked up. Make it a view or a table.'
        ) %}
    {% endif %}
    {% do sqlgain.prepare_session() %}
    {% set entry = sqlgain.catalogue_entry(relation) %}
    {% if entry is none %}
        {% if sqlgain.is_building() %}
            {% do sqlgain.refuse('`' ~ argument ~ '` names ' ~ relation.render() ~ ', which does not exist. Build it first.') %}
        {% endif %}
        {{ return(none) }}
    {% endif %}
    {% set columns = [] %}
    {% for row in entry.columns %}
        {% set type = sqlgain.portable_type(row[1]) %}
        {% do columns.append({'name': row[0], 'stored_type': type, 'type': type}) %}
    {% endfor %}
    {# Under --empty and --sample a relation is a subquery, which may bring an alias of its own. #}
    {% set rows = relation.render() if relation | string == relation.render() else '(select * from ' ~ relation ~ ')' %}
    {{ return({
        'title': relation.render(), 'columns': columns, 'computed': entry.computed, 'is_read_now': false,
        'database': relation.database, 'schema': relation.schema, 'identifier': relation.identifier,
        'relation': rows if where is none else sqlgain.filtered(rows, where),
    }) }}
{% endmacro %}

{# `source`, for staged work. That is done before any pre-hook runs. #}
{% macro read_now(source) %}
    {% if sqlgain.is_named_in_hook(source) %}
        {% do sqlgain.refuse(
            'A pre-hook names ' ~ source.title ~ ', but this result is computed before the pre-hooks run. Change those rows in an earlier model.'
        ) %}
    {% endif %}
    {{ return(dict(source, is_read_now=true)) }}
{% endmacro %}

{# What `dbt compile` gives before the relations exist. It cannot pass for a result. #}
{% macro not_built_yet() -%}
    select 1 as not_built_yet where {{ sqlgain.failing_with("'This was compiled before its inputs were built. Run dbt build.'") }}
{%- endmacro %}

{# The column called `name`, or the only one that differs in case or padding; or none. #}
{% macro found_column(source, name) %}
    {% set found = source.columns | selectattr('name', 'eq', name) | list %}
    {% if not found %}
        {% for column in source.columns if column.name | trim | lower == name | trim | lower %}
            {% do found.append(column) %}
        {% endfor %}
    {% endif %}
    {{ return(found[0] if found | length == 1 else none) }}
{% endmacro %}

{# The `found_column`, which must be there. `role` says who asks. #}
{% macro column_named(source, name, role) %}
    {% set column = sqlgain.found_column(source, name) %}
    {% if column is none %}
        {% do sqlgain.refuse(
            role ~ ' names "' ~ name ~ '", but ' ~ source.title ~ ' has no such column. '
            ~ sqlgain.closest(name, source.columns | map(attribute='name') | list)
        ) %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}

{# The source's own names for the columns listed in `options[argument]`. #}
{% macro column_names(source, options, argument) %}
    {% set names = [] %}
    {% for name in options[argument] %}
        {% do names.append(sqlgain.column_named(source, name, '`' ~ argument ~ '`').name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# The column that `options[argument]` names, if it names one. #}
{% macro countable_column(source, options, argument) %}
    {% if options[argument] is none %}
        {{ return(none) }}
    {% endif %}
    {% set column = sqlgain.column_named(source, options[argument], '`' ~ argument ~ '`') %}
    {% if column.type == 'other' %}
        {% do sqlgain.refuse(
            '`' ~ argument ~ '` names "' ~ column.name ~ '", which has a nested or binary type. Cast it to text in a model.'
        ) %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}
