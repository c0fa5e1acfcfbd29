{# Files as DuckDB relations. #}

{% macro read_parquet(path) -%}
    read_parquet({{ sqlgain.text(path) }})
{%- endmacro %}

{% macro read_csv(path) -%}
    read_csv(
        {{ sqlgain.text(path) }}, header = true, sample_size = -1, comment = '',
        auto_type_candidates = ['bigint', 'double', 'date', 'timestamp', 'varchar']
    )
{%- endmacro %}
