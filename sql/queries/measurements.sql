{# What Python asks about a numeric target before it counts. #}

{# One row: how many different values the first so many `rows` have. #}
{% macro first_target_values(dataset, rows) %}
    select count(distinct class) from ({{ sqlgain.training_rows(dataset, {}) }} limit {{ rows }}) as first_rows
{% endmacro %}

{# One row: the dataset's statistics. #}
{% macro dataset_statistics(dataset) %}
    select {{ sqlgain.statistic_list(sqlgain.statistics(sqlgain.amounts(dataset))) }}
    from ({{ sqlgain.training_rows(dataset, {}) }}) as training
{% endmacro %}
