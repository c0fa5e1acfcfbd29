{# The `predict` model. The tree table is read while compiling, and becomes part of the SQL. #}

{% macro predict(source, tree, where=none, probabilities=none, prefix=none) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('predict', {
        'source': source, 'tree': tree, 'where': where, 'probabilities': probabilities, 'prefix': prefix,
    }, kwargs) -%}
    {%- set source, table = sqlgain.opened(options, 'source', where), sqlgain.opened(options, 'tree') -%}
    {%- if source is none or table is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set stored = sqlgain.stored_tree(table) -%}
    {%- set names = source.columns | map(attribute='name') | list -%}
    {%- set added = sqlgain.prediction_names(stored.model.classes, options.probabilities, options.prefix) | map('lower') | list -%}
    {%- for name in names if name | lower in added -%}
        {%- do sqlgain.refuse(source.title ~ ' already has "' ~ name ~ '". Set `prefix` to give the new columns other names.') -%}
    {%- endfor -%}
    {%- set columns = sqlgain.scoring_columns(source, stored) -%}
    {%- set shared = sqlgain.may_be_missing(source, columns, sqlgain.shared_attributes(stored.model, columns)) -%}
    {{ sqlgain.predictions(
        source.relation, names, sqlgain.scoring_outline(stored.nodes, stored.model, columns, shared), options.probabilities, options.prefix
    ) }}
{% endmacro %}

{# The source's column for each attribute that the `stored` tree tests. #}
{% macro scoring_columns(source, stored) %}
    {% set tested = stored.nodes[1:] | map(attribute='attribute') | unique(true) | list %}
    {% set columns = {} %}
    {% for grown in stored.model.columns if grown.name in tested %}
        {% set column = sqlgain.column_named(source, grown.name, 'A test in `tree`') %}
        {% set type = sqlgain.scoring_type(column, grown) %}
        {% if type is none %}
            {% do sqlgain.refuse(
                '`source` has ' ~ column.type ~ ' in column "' ~ column.name ~ '", but `tree` was grown on '
                ~ grown.stored_type ~ '. Cast the column in a model, or grow the tree again.'
            ) %}
        {% endif %}
        {% do columns.update({grown.name: dict(column, type=type)}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The `attributes` that a scored row may lack. Sharing a row out takes much SQL, so a table gets it
   only where its rows need it. A view must be ready for any row. #}
{% macro may_be_missing(source, columns, attributes) %}
    {% if not (attributes and sqlgain.runs_once() and sqlgain.may_inspect(source)) %}
        {{ return(attributes) }}
    {% endif %}
    {% set counts = run_query(sqlgain.any_missing(source.relation, columns.values())).rows[0] %}
    {% set names = [] %}
    {% for name, count in zip(columns, counts) if count and name in attributes %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
