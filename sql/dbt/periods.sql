{# Two periods as a record: one `source` whose rows also have the period's `column`, the `options` that apply to it,
   and the names in lower case of the columns that are `defining` the periods. #}

{% macro period_column() %}
    {{ return({'name': sqlgain.folded_name('sqlgain_period'), 'stored_type': 'integer', 'type': 'integer'}) }}
{% endmacro %}

{# The periods that the conditions `before` and `after` choose. #}
{% macro chosen_periods(source, options) %}
    {% set sizes = sqlgain.fetch(sqlgain.one_statement(), sqlgain.period_sizes(source.relation, options.before, options.after))[0] %}
    {% for name in ['before', 'after'] if not sizes['rows_' ~ name] %}
        {% do sqlgain.refuse(source.title ~ ' has no rows that meet `' ~ name ~ '`. Change the condition.') %}
    {% endfor %}
    {% if sizes.rows_in_both %}
        {% do sqlgain.refuse('`before` and `after` both choose ' ~ sizes.rows_in_both ~ ' of the rows. Change the conditions, so that no row is in both.') %}
    {% endif %}
    {% set column = sqlgain.period_column() %}
    {{ return({
        'source': dict(source, relation=sqlgain.rows_in_periods(source.relation, options.before, options.after, column.name)),
        'column': column, 'options': options, 'defining': sqlgain.defining_names(options.before, options.after),
    }) }}
{% endmacro %}

{# The rows of the `earlier` source above those of the `later`, in the columns that they share. #}
{% macro stacked_periods(earlier, later, options) %}
    {% for source in [earlier, later] if not run_query(sqlgain.any_row(source.relation)).rows %}
        {% do sqlgain.refuse(source.title ~ ' has no rows. Check it, and `where`.') %}
    {% endfor %}
    {% set old_columns, new_columns, columns = {}, {}, [] %}
    {% for new in later.columns %}
        {% set old = sqlgain.found_column(earlier, new.name) %}
        {% set type = old and sqlgain.common_type(old.type, new.type) %}
        {% if type %}
            {% do old_columns.update({new.name: dict(old, type=type)}) %}
            {% do new_columns.update({new.name: dict(new, type=type)}) %}
            {% do columns.append({'name': new.name, 'stored_type': type, 'type': type}) %}
        {% endif %}
    {% endfor %}
    {% if not columns %}
        {% do sqlgain.refuse(later.title ~ ' and `baseline` have no column in common. Check both.') %}
    {% endif %}
    {% set column = sqlgain.period_column() %}
    {% set both = dict(later, columns=columns, computed=earlier.computed or later.computed, relation=sqlgain.subquery(sqlgain.union_all([
        sqlgain.rows_of_period(earlier.relation, old_columns, [], column.name, 0),
        sqlgain.rows_of_period(later.relation, new_columns, [], column.name, 1),
    ]))) %}
    {% set unmatched = [] %}
    {% for name in (later.columns + earlier.columns) | map(attribute='name') | unique if not sqlgain.found_column(both, name) %}
        {% do unmatched.append(name) %}
    {% endfor %}
    {{ return({'source': both, 'column': column, 'options': sqlgain.without_unmatched(options, unmatched), 'defining': []}) }}
{% endmacro %}

{# `options` without the mentions of the `unmatched` columns, which only one of two sources can supply. #}
{% macro without_unmatched(options, unmatched) %}
    {% set options, gone = dict(options), unmatched | map('lower') | list %}
    {% for argument in ['weight', 'frequency', 'unit'] if options[argument] and options[argument] | lower in gone %}
        {% do sqlgain.refuse('`' ~ argument ~ '` names "' ~ options[argument] ~ '", which `baseline` does not share with the later rows. Give both that column, with one type.') %}
    {% endfor %}
    {% if unmatched %}
        {% do log('sqlgain: ' ~ model.name ~ ' leaves out the columns that only one side has, or whose types differ: ' ~ sqlgain.listed(unmatched) ~ '.', info=true) %}
    {% endif %}
    {% for argument in ['columns', 'exclude', 'nominal', 'numeric'] if options[argument] %}
        {% set kept = [] %}
        {% for name in options[argument] if name | lower not in gone %}
            {% do kept.append(name) %}
        {% endfor %}
        {% do options.update({argument: kept}) %}
    {% endfor %}
    {{ return(options) }}
{% endmacro %}

{# The names that two conditions mention, in lower case, but for those in a clause that both have. #}
{% macro defining_names(before, after) %}
    {% set first, second, names = sqlgain.clauses(before), sqlgain.clauses(after), [] %}
    {% for clause in first + second if clause not in first or clause not in second %}
        {% for token in clause %}
            {% set following = ' ' if loop.last else clause[loop.index] %}
            {% if token[0] in '"`' %}
                {% do names.append(token[1:-1].replace(token[0] * 2, token[0])) %}
            {# These are no columns: month(...), date '...', and month from ... #}
            {% elif token[0] != "'" and following[0] not in "('" and following != 'from' %}
                {% do names.append(token) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# The tokens between one AND and the next, without comments. All but strings are in lower case. #}
{% macro clauses(condition) %}
    {% set pattern = "(?s)--[^\\n]*|/\\*.*?\\*/|'(?:''|[^'])*'|\"(?:\"\"|[^\"])*\"|`(?:``|[^`])*`|\\w+|\\S" %}
    {% set clauses = [[]] %}
    {% for token in modules.re.findall(pattern, condition) if token[:2] not in ['--', '/*'] %}
        {% if token | lower == 'and' %}
            {% do clauses.append([]) %}
        {% else %}
            {% do clauses[-1].append(token if token[0] == "'" else token | lower) %}
        {% endif %}
    {% endfor %}
    {{ return(clauses) }}
{% endmacro %}
