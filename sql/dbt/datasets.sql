{# From a source and options to the dataset and attributes of `macros/rows.sql`.

   Python reads what depends on the rows (the target's edges, the classes, the row count)
   before it writes a statement. A view outlives the rows, so here they can be steps of the statement. #}

{# `argument` is the option that names the target. #}
{% macro chosen_dataset(source, options, argument='target') %}
    {% set dataset = {
        'relation': source.relation, 'target_edges': none, 'center': none, 'caps': none, 'weight_factor': 1, 'segment_scales': none, 'classes': none, 'rows': none,
        'target': sqlgain.countable_column(source, options, argument),
        'weight': sqlgain.countable_column(source, options, 'weight'),
        'frequency': sqlgain.countable_column(source, options, 'frequency'),
        'unit': sqlgain.countable_column(source, options, 'unit'),
        'segment': sqlgain.countable_column(source, options, 'by'),
    } %}
    {% for role in ['weight', 'frequency'] if dataset[role] and not sqlgain.is_number(dataset[role].type) %}
        {% do sqlgain.refuse(
            '`' ~ role ~ '` names "' ~ dataset[role].name ~ '", which holds ' ~ dataset[role].type ~ '. Name a column of numbers.'
        ) %}
    {% endfor %}
    {% for role, argument in {'frequency': 'frequency', 'unit': 'unit', 'segment': 'by'}.items() if dataset[role] and dataset[role] == dataset.target %}
        {% do sqlgain.refuse('`' ~ argument ~ '` cannot be the target. Name another column.') %}
    {% endfor %}
    {% if options.target_bins and not sqlgain.is_ordered(dataset.target.type) %}
        {% do sqlgain.refuse(
            '"' ~ dataset.target.name ~ '" holds ' ~ dataset.target.type ~ ', which cannot be binned. Leave out `target_bins`.'
        ) %}
    {% endif %}
    {{ return(dataset) }}
{% endmacro %}

{# The names of the columns that have a role. #}
{% macro role_names(dataset) %}
    {{ return([dataset.target, dataset.weight, dataset.frequency, dataset.unit, dataset.segment] | select | map(attribute='name') | list) }}
{% endmacro %}

{# The attributes in the source's order, which breaks ties. #}
{% macro chosen_attributes(source, dataset, options) %}
    {% set nominal = sqlgain.column_names(source, options, 'nominal') %}
    {% set numeric = sqlgain.column_names(source, options, 'numeric') %}
    {% for name in nominal if name in numeric %}
        {% do sqlgain.refuse('"' ~ name ~ '" cannot be in both `nominal` and `numeric`. Choose one.') %}
    {% endfor %}
    {% set wanted = none if options.columns is none else sqlgain.column_names(source, options, 'columns') %}
    {% set unwanted = sqlgain.column_names(source, options, 'exclude') + sqlgain.role_names(dataset) %}
    {% set attributes = [] %}
    {% for column in source.columns if (wanted is none or column.name in wanted) and column.name not in unwanted %}
        {% do attributes.append(sqlgain.as_attribute(column, loop.index0, column.name in nominal, column.name in numeric)) %}
    {% endfor %}
    {% set most = sqlgain.limits().columns %}
    {% if not attributes %}
        {% do sqlgain.refuse(source.title ~ ' has no column left to explain the target. Check `columns` and `exclude`.') %}
    {% elif attributes | length > most %}
        {% do sqlgain.refuse(source.title ~ ' has more than ' ~ most ~ ' columns. Choose some with `columns` or `exclude`.') %}
    {% endif %}
    {{ return(attributes) }}
{% endmacro %}

{# `attributes`, with those that hold ISO dates as text read as dates. The first rows only rule
   columns out. #}
{% macro with_text_dates(relation, attributes) %}
    {% set texts = attributes | selectattr('stored_type', 'in', ['text', 'enum']) | rejectattr('declared') | list %}
    {% for batch in texts | batch(200) %}
        {% set first_rows = '(select * from ' ~ relation ~ ' as sqlgain_source limit 100)' %}
        {% for number, known, alike in run_query(sqlgain.date_like_counts(first_rows, batch)).rows %}
            {% set attribute = batch[number | int] %}
            {% set forms = run_query(sqlgain.iso_forms(relation, attribute)).rows | map('first') | list if alike == known else [] %}
            {% if forms and 0 not in forms %}
                {% do attribute.update(type='timestamp' if 2 in forms else 'date', kind='numeric') %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(attributes) }}
{% endmacro %}

{# `dataset`, after the steps that compute a view once and find the edges of the target's bins. Rows are
   never copied into a table that others could read. #}
{% macro prepared(work, source, dataset, attributes, options) %}
    {% set dataset, names = dict(dataset), [] %}
    {% for name in (attributes | map(attribute='name') | list + sqlgain.role_names(dataset)) | unique(true) %}
        {% do names.append(sqlgain.quoted(name)) %}
    {% endfor %}
    {% if source.computed and (work.is_temporary or not work.is_staged) %}
        {% do dataset.update(relation=sqlgain.keep(work, 'rows', 'select ' ~ names | join(', ') ~ ' from ' ~ dataset.relation ~ ' as sqlgain_source')) %}
    {% endif %}
    {% if options.target_bins %}
        {# One row. The edge of a bin that no value falls in is NULL, and so takes no rows. #}
        {% set edges, picks = [], [] %}
        {% for bin in range(options.target_bins - 1) %}
            {% do edges.append('sqlgain_edge_' ~ bin) %}
            {% do picks.append('max(case when bin = ' ~ bin ~ ' then edge end) as ' ~ edges[-1]) %}
        {% endfor %}
        {% set query = sqlgain.target_edges(dataset, options.target_bins) %}
        {% set found = sqlgain.keep(work, 'edges', 'select ' ~ picks | join(', ') ~ ' from (' ~ query ~ ') as edges') %}
        {% do dataset.update(
            relation='(select ' ~ (names + edges) | join(', ') ~ ' from ' ~ dataset.relation ~ ' as sqlgain_source cross join ' ~ found ~ ' as sqlgain_found)',
            target_edges=edges
        ) %}
    {% endif %}
    {{ return(dataset) }}
{% endmacro %}

{# The keys that are no attributes but may name the units. #}
{% macro spares_of(source, dataset, attributes) %}
    {% set used = attributes | map(attribute='name') | list + sqlgain.role_names(dataset) %}
    {{ return([] if dataset.unit else sqlgain.spare_keys(source.columns, used, attributes | length)) }}
{% endmacro %}

{% macro with_date_parts(source, attributes, spares, options) %}
    {% set taken = options.exclude + source.columns | map(attribute='name') | list %}
    {{ return(attributes + sqlgain.date_parts(attributes, taken, attributes | length + spares | length)) }}
{% endmacro %}

{# The most rows at which the numbers among `attributes` are not binned. #}
{% macro most_exact_rows(attributes) %}
    {{ return(sqlgain.exact_rows(attributes | selectattr('kind', 'eq', 'numeric') | list | length)) }}
{% endmacro %}
