{# The `predict` model. The tree table is read while compiling, and becomes part of the SQL. #}

{% macro predict(source, tree, where=none, probabilities=none, prefix=none, positive=none, threshold=none, allow_unseen=none) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('predict', {
        'source': source, 'tree': tree, 'where': where, 'probabilities': probabilities, 'prefix': prefix,
        'positive': positive, 'threshold': threshold, 'allow_unseen': allow_unseen,
    }, kwargs) -%}
    {%- set source, table = sqlgain.opened(options, 'source', where), sqlgain.opened(options, 'tree') -%}
    {%- if source is none or table is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- set stored = sqlgain.stored_tree(table) -%}
    {%- set names = source.columns | map(attribute='name') | list -%}
    {%- set added = sqlgain.prediction_names(stored.model.classes, options.probabilities, options.prefix) | map('lower') | list -%}
    {%- for name in names if name | lower in added -%}
        {%- do sqlgain.refuse(source.title ~ ' already has "' ~ name ~ '". Set `prefix` to give the new columns other names.') -%}
    {%- endfor -%}
    {{ sqlgain.predictions(source.relation, names, sqlgain.outline_for(source, stored, options), options.probabilities, options.prefix) }}
{% endmacro %}

{# The outline of the `stored` tree on the columns of `source`, with any threshold applied. #}
{% macro outline_for(source, stored, options) %}
    {% for name in ['probabilities', 'positive', 'threshold'] if not stored.model.classes and options[name] is not none and options[name] is not false %}
        {% do sqlgain.refuse('`' ~ name ~ '` is about classes, but `tree` predicts a number. Leave it out.') %}
    {% endfor %}
    {% set columns = sqlgain.scoring_columns(source, stored) %}
    {% set shared = sqlgain.may_be_missing(source, columns, sqlgain.shared_attributes(stored.model, columns)) %}
    {% set outline = sqlgain.scoring_outline(stored.nodes, stored.model, columns, shared) %}
    {% set positive = sqlgain.positive_of(stored, options.positive) %}
    {% if options.threshold is not none %}
        {% if positive is none %}
            {% do sqlgain.refuse('`threshold` is about one class. Name it in `positive`: `tree` has ' ~ sqlgain.listed(stored.model.classes) ~ '.') %}
        {% endif %}
        {% do sqlgain.apply_threshold(outline, positive, options.threshold) %}
    {% endif %}
    {% do sqlgain.report_unseen(source, outline, options.allow_unseen) %}
    {{ return(outline) }}
{% endmacro %}

{# The class of interest: the one `named`, or else the tree's own. In format 1 that is the rarer of two. #}
{% macro positive_of(stored, named) %}
    {% set classes = stored.model.classes %}
    {% if named is not none %}
        {% set label = sqlgain.class_named(classes, named) %}
        {% if label is none %}
            {% do sqlgain.refuse('`tree` has no class "' ~ named ~ '" to be `positive`. ' ~ sqlgain.closest(named, classes)) %}
        {% endif %}
        {{ return(label) }}
    {% elif 'positive' in stored.model or classes | length != 2 %}
        {{ return(stored.model.get('positive')) }}
    {% endif %}
    {% set counts = fromjson(stored.nodes[0].class_counts) %}
    {{ return(sqlgain.rarer_class(classes, [counts.get(classes[0], 0), counts.get(classes[1], 0)])) }}
{% endmacro %}

{# Log the rows for whose values `outline` has no branch, or refuse if they are most and that is not `allowed`. #}
{% macro report_unseen(source, outline, allowed) %}
    {% if sqlgain.may_inspect(source) and sqlgain.open_nodes(outline) %}
        {% set finding = sqlgain.unseen_finding(run_query(sqlgain.unseen_values(source.relation, outline)).rows, outline) %}
        {% if finding and finding.too_many and not allowed %}
            {% do sqlgain.refuse(
                finding.text ~ ' Write the values as they were for `tree`, or grow it again.'
                ~ ' To score such rows by the node at which they stop, set `allow_unseen`.'
            ) %}
        {% elif finding %}
            {% do log('sqlgain: ' ~ finding.text ~ ' Such a row is scored by the node at which it stops.', info=true) %}
        {% endif %}
    {% endif %}
{% endmacro %}

{# The source's column for each attribute that the `stored` tree tests. #}
{% macro scoring_columns(source, stored) %}
    {% set tested = stored.nodes[1:] | map(attribute='attribute') | unique(true) | list %}
    {% set columns = {} %}
    {% for grown in stored.model.columns if grown.name in tested %}
        {% do columns.update({grown.name: sqlgain.matching_column(source, grown, 'A test in `tree`')}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The source's column for one that the tree was `grown` on. `role` says who asks. #}
{% macro matching_column(source, grown, role) %}
    {% set needed = sqlgain.needed_column(grown) %}
    {% set column = sqlgain.column_named(source, needed.name, role) %}
    {% set type = sqlgain.scoring_type(column, needed) %}
    {% if type is none %}
        {% do sqlgain.refuse(
            '`source` has ' ~ column.type ~ ' in column "' ~ column.name ~ '", but `tree` was grown on '
            ~ needed.stored_type ~ '. Cast the column in a model, or grow the tree again.'
        ) %}
    {% endif %}
    {{ return(sqlgain.scoring_column(column, type, grown)) }}
{% endmacro %}

{# The `attributes` that a scored row may lack. Sharing a row out takes much SQL, so a table gets it
   only where its rows need it. A view must be ready for any row. #}
{% macro may_be_missing(source, columns, attributes) %}
    {% if not (attributes and (sqlgain.runs_once() or source.is_read_now) and sqlgain.may_inspect(source)) %}
        {{ return(attributes) }}
    {% endif %}
    {% set counts = run_query(sqlgain.any_missing(source.relation, columns.values())).rows[0] %}
    {% set names = [] %}
    {% for name, count in zip(columns, counts) if count and name in attributes %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
