{# A model's `work`: the steps that lead to its result, each a query with a name.

   In one statement the steps are CTEs, and nothing runs before the model does. Where the engine cannot do that, or a
   step depends on what an earlier one found, the work is `staged`. Each step is then a working table, made while the
   model compiles. The tables are dropped when the result is known, and the model's SQL is that result as constants. #}

{% macro one_statement() %}
    {{ return({'is_staged': false, 'prefix': 'sqlgain_', 'steps': [], 'tables': []}) }}
{% endmacro %}

{# The tables are named for the model and its schema, so that its next run replaces any that a failure leaves, and
   no other target's run shares them. A data test's own schema need not exist, so its tables go beside the model that it tests. #}
{% macro staged(source) %}
    {% set home = model if model.resource_type != 'test' else source if model.get('attached_node') else target %}
    {% set qualifier = sqlgain.working_qualifier(home.get('database'), var('sqlgain_scratch_schema', home.schema)) %}
    {{ return({
        'is_staged': true, 'prefix': qualifier ~ 'sqlgain_' ~ local_md5([model.get('database'), model.schema, model.unique_id] | join('.'))[:12] ~ '_',
        'is_temporary': not qualifier, 'steps': [], 'tables': [],
    }) }}
{% endmacro %}

{# Add a step, and give the name of its relation. #}
{% macro keep(work, name, query) %}
    {% set relation = work.prefix ~ name %}
    {% if work.is_staged %}
        {% do sqlgain.create_working_table(relation, query) %}
        {% do work.tables.append(relation) %}
    {% else %}
        {% do work.steps.append([relation, query]) %}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}

{# Run `query` now. Each row is a record with names in lower case, and with floats for dbt's decimals. #}
{% macro fetch(work, query) %}
    {% set table, records = run_query(sqlgain.with_steps(work.steps, query)), [] %}
    {% set names = table.column_names | map('lower') | list %}
    {% for row in table.rows %}
        {% set record = {} %}
        {% for value in row %}
            {% set is_fraction = value is number and value is not integer and value is not boolean %}
            {% do record.update({names[loop.index0]: value | float if is_fraction else value}) %}
        {% endfor %}
        {% do records.append(record) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}

{# Those of `attributes` that the relation `listed` has. One statement cannot know them yet, so there it is all. #}
{% macro listed_attributes(work, attributes, listed) %}
    {% if not work.is_staged %}
        {{ return(attributes) }}
    {% endif %}
    {% set indexes = sqlgain.fetch(work, 'select distinct attribute from ' ~ listed ~ ' as listed') | map(attribute='attribute') | list %}
    {{ return(attributes | selectattr('index', 'in', indexes) | list) }}
{% endmacro %}

{% macro drop_tables(work) %}
    {% for table in work.tables %}
        {% do sqlgain.drop_working_table(table) %}
    {% endfor %}
{% endmacro %}

{# Refuse, and leave no table behind. #}
{% macro abandon(work, message) %}
    {% do sqlgain.drop_tables(work) %}
    {% do sqlgain.refuse(message) %}
{% endmacro %}

{# The SQL that ends staged work: the `records`, in columns of these `types`. #}
{% macro finished(work, types, records) %}
    {% do sqlgain.drop_tables(work) %}
    {% if config.get('materialized') == 'view' %}
        {% do log('sqlgain: the view ' ~ model.name ~ ' holds the result as of this build.', info=true) %}
    {% endif %}
    {{ return(sqlgain.constant_records(types, records)) }}
{% endmacro %}

{# A query that gives `records`, in columns of these `types`. #}
{% macro constant_records(types, records) %}
    {% set rows = [] %}
    {% for record in records %}
        {% do rows.append([]) %}
        {% for name in types %}
            {% do rows[-1].append(record[name]) %}
        {% endfor %}
    {% endfor %}
    {{ return(sqlgain.constants(types, rows)) }}
{% endmacro %}

{# What stands for staged work that is not run, with its columns: no rows under --empty, and an error
   where dbt is only compiling. #}
{% macro not_computed(types) %}
    {% if sqlgain.is_dry_run() %}
        {{ return(sqlgain.constants(types, [])) }}
    {% endif %}
    select * from ({{ sqlgain.constants(types, [[none] * types | length]) }}) as unknown_result
    where {{ sqlgain.failing_with("'This is computed when it is built, and was only compiled. Run dbt build.'") }}
{% endmacro %}

{# A number without the last digits, which depend on the order of parallel sums. #}
{% macro steady(number, digits=11) %}
    {{ return(none if number is none else ('%.' ~ digits ~ 'g') | format(number) | float) }}
{% endmacro %}
