{# What is known of each attribute once it is counted. #}

{# One row per attribute: its facts, its highest code, and whether its codes are bins. #}
{% macro coding_facts(facts, counts) %}
    select attribute, distinct_values, has_missing, is_identifier, is_numeric, is_pooled, is_whole, has_placeholder, size, binned
    from {{ facts }} as facts
    join (select attribute, max(code) as size, max(binned) as binned from {{ counts }} as counts group by attribute) as codes
        using (attribute)
{% endmacro %}

{# Whether an attribute with these `coding_facts` may be a code in no order, such as that of a store. #}
{% macro may_be_scattered(attribute, facts) %}
    {{ return(
        sqlgain.is_number(attribute.type) and facts.is_whole and not (attribute.declared or facts.binned or facts.is_pooled)
        and facts.size >= 8 and facts.size <= sqlgain.most_values_read_singly()
    ) }}
{% endmacro %}

{# One row per attribute whose number is a code in no order. #}
{% macro scattered_attributes(chosen) -%}
    select attribute from {{ chosen }} where is_scattered = 1
{%- endmacro %}
