{# All that differs between adapters. Each macro dispatches to the adapter's own in adapters/, or to one that a
   user's project supplies, or else to its default here. docs/dbt.md says how to add an adapter. #}

{# The shared macros' dialect, which Python supplies for itself. A model asks for it thousands of times.
   dbt Core's macro calls are slow, so there it is kept in the model's own record. #}
{% macro dialect() %}
    {% if 'sqlgain_dialect' in model %}
        {{ return(model['sqlgain_dialect']) }}
    {% endif %}
    {% set dialect = sqlgain.standard_dialect() %}
    {% do dialect.update(adapter.dispatch('dialect', 'sqlgain')()) %}
    {% if dbt_version.startswith('1.') %}
        {% do model.update({'sqlgain_dialect': dialect}) %}
    {% endif %}
    {{ return(dialect) }}
{% endmacro %}

{% macro default__dialect() %}
    {% do sqlgain.refuse(
        'The dbt package has no dialect for the "' ~ adapter.type() ~ '" adapter. Write the macro ' ~ adapter.type()
        ~ '__dialect in your project, as docs/dbt.md describes, or use the sqlgain command and read its table as a source.'
    ) %}
{% endmacro %}

{# A relation's `columns` as rows of a name and a type, or none if it does not exist. Text that must be read without
   its collation has the type `enum`. A relation that is marked as `computed`, such as a view, is read only once. #}
{% macro catalogue_entry(relation) %}
    {{ return(adapter.dispatch('catalogue_entry', 'sqlgain')(relation)) }}
{% endmacro %}

{% macro default__catalogue_entry(relation) %}
    {# Under --empty and --sample a relation is a subquery. #}
    {% set whole = relation if relation | string == relation.render() else relation.incorporate(limit=none, event_time_filter=none) %}
    {% set columns = [] %}
    {% for column in adapter.get_columns_in_relation(whole) %}
        {# dbt gives every adapter's text this name. #}
        {% do columns.append([column.name, 'text' if column.data_type.startswith('character varying') else column.data_type]) %}
    {% endfor %}
    {{ return({'columns': columns, 'computed': false} if columns else none) }}
{% endmacro %}

{# `columns`, with the type `enum` for those of `text_type` in which the macro `probe` finds a collation. #}
{% macro with_collations(relation, columns, text_type, probe) %}
    {% set texts = columns | selectattr(1, 'eq', text_type) | map(attribute=0) | list %}
    {% set collated = run_query(probe(relation.render(), texts)).rows[0] if texts else [] %}
    {% set typed = [] %}
    {% for column in columns %}
        {% do typed.append([column[0], 'enum' if column[0] in texts and collated[texts.index(column[0])] else column[1]]) %}
    {% endfor %}
    {{ return(typed) }}
{% endmacro %}

{# Give the model's connection the settings that the macros need. #}
{% macro prepare_session() %}
    {% do adapter.dispatch('prepare_session', 'sqlgain')() %}
{% endmacro %}

{% macro default__prepare_session() %}{% endmacro %}

{# Whether the engine can run a whole ranking as one statement. It must compute each CTE once, however often
   that is read, and allow aggregates in a recursive one. #}
{% macro ranks_in_one_statement() %}
    {{ return(adapter.dispatch('ranks_in_one_statement', 'sqlgain')()) }}
{% endmacro %}

{% macro default__ranks_in_one_statement() %}
    {{ return(false) }}
{% endmacro %}

{# Such a ranking, whose columns have these `types`, as it should be stored in a view. #}
{% macro for_view(query, types) %}
    {{ return(adapter.dispatch('for_view', 'sqlgain')(query, types)) }}
{% endmacro %}

{% macro default__for_view(query, types) %}
    {{ return(query) }}
{% endmacro %}

{# What goes before the name of a working table: the `schema` and a dot, or nothing if such tables are temporary. #}
{% macro working_qualifier(database, schema) %}
    {{ return(adapter.dispatch('working_qualifier', 'sqlgain')(database, schema)) }}
{% endmacro %}

{% macro default__working_qualifier(database, schema) %}
    {{ return(api.Relation.create(database=database, schema=schema).render() ~ '.') }}
{% endmacro %}

{# Store the rows of `query` as the table `name`, in place of any that a failed run left. #}
{% macro create_working_table(name, query) %}
    {% do adapter.dispatch('create_working_table', 'sqlgain')(name, query) %}
{% endmacro %}

{% macro default__create_working_table(name, query) %}
    {% do sqlgain.drop_working_table(name) %}
    {% do run_query('create table ' ~ name ~ ' as ' ~ query) %}
{% endmacro %}

{% macro drop_working_table(name) %}
    {% do run_query('drop table if exists ' ~ name) %}
{% endmacro %}

{# A condition that holds if `message` (SQL) is NULL, and else fails the statement and shows it. #}
{% macro failing_with(message) %}
    {{ return(adapter.dispatch('failing_with', 'sqlgain')(message)) }}
{% endmacro %}

{# Where no function raises an error, a failed cast does. #}
{% macro default__failing_with(message) -%}
    {{ sqlgain.cast_to("coalesce('sqlgain: ' || " ~ message ~ ", '0')", 'integer') }} = 0
{%- endmacro %}
