{# What the macros need to know about the run. #}

{# Whether the SQL is about to be run, and not only compiled. #}
{% macro is_building() %}
    {{ return(flags.WHICH not in ['compile', 'generate']) }}
{% endmacro %}

{# Whether `--empty` hides every row of the relations. #}
{% macro is_dry_run() %}
    {{ return(invocation_args_dict.get('empty', false)) }}
{% endmacro %}

{# Whether there are rows to work on. #}
{% macro has_rows() %}
    {{ return(sqlgain.is_building() and not sqlgain.is_dry_run()) }}
{% endmacro %}

{# Whether the SQL runs now and never again, so that it may rely on the rows that are there now. #}
{% macro runs_once() %}
    {{ return(
        sqlgain.is_building()
        and config.get('materialized') in ['table', 'incremental', 'external', 'test']
        and config.get('store_failures_as') != 'view'
    ) }}
{% endmacro %}

{# Whether to look at the rows of `source` while compiling. Unless the whole model is computed then,
   a view must not be computed twice, and a pre-hook may yet change the rows. #}
{% macro may_inspect(source) %}
    {{ return(
        source.is_read_now
        or (sqlgain.has_rows() and not pre_hooks and (not source.computed or config.get('materialized') == 'view'))
    ) }}
{% endmacro %}

{# Whether one of the model's pre-hooks mentions `source`, and so may change it after the model is compiled. #}
{% macro is_named_in_hook(source) %}
    {% set name = '(?i)(^|[^a-z0-9_])' ~ modules.re.escape(source.identifier) ~ '($|[^a-z0-9_])' %}
    {% for hook in pre_hooks or [] if modules.re.search(name, hook['sql']) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
