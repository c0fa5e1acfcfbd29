{# The profile: every attribute counted by value or, for a number in a large table, by the bucket of
   a histogram. The engine runs these.

   A profile has a row per (attribute, segment, class, value or bucket). A nominal value has a
   `label`. A number has a position (`bucket`, `part`, `piece`), the magnitudes `low` and `high`, and
   its top value in `label`, unless `high` is that value. Missing values have neither. #}

{% macro profile_columns(dataset) %}
    {% set columns = sqlgain.key_columns(dataset) %}
    {% do columns.update({
        'class': 'integer' if dataset.classes else 'text', 'bucket': 'double', 'part': 'double', 'piece': 'double',
        'low': 'double', 'high': 'double', 'label': 'text', 'varies': 'integer',
    }) %}
    {% do columns.update(sqlgain.keyed(sqlgain.statistic_names(dataset), 'double')) %}
    {{ return(columns) }}
{% endmacro %}

{# The select list of a profile. `given` has SQL for some columns, and the rest keep their names. #}
{% macro profile_list(dataset, given) -%}
    {%- for name, type in sqlgain.profile_columns(dataset).items() -%}
        {{ sqlgain.cast_to(given[name], type) ~ ' as ' if name in given else '' }}{{ name }}{{ ', ' if not loop.last else '' }}
    {%- endfor -%}
{%- endmacro %}

{# The profile of `attributes`. With 0 `bins` numbers are counted by value. #}
{% macro profile(dataset, attributes, bins, plan, joins='') %}
    {% set counters = {'nominal': sqlgain.nominal_profile, 'numeric': sqlgain.histogram if bins else sqlgain.exact_profile} %}
    {% set parts = [] %}
    {% for kind, of_kind in attributes | groupby('kind') %}
        {% for type, group in of_kind | groupby('type') %}
            {% do parts.append(counters[kind](dataset, group, plan, joins)) %}
        {% endfor %}
    {% endfor %}
    {{ return(sqlgain.union_all(parts)) }}
{% endmacro %}

{% macro nominal_profile(dataset, attributes, plan, joins) %}
    select {{ sqlgain.profile_list(dataset, {
        'bucket': 'null', 'part': 0, 'piece': 0, 'low': 'null', 'high': 'null', 'varies': 0,
        'label': sqlgain.as_text('value', attributes[0].type),
    }) }}
    from ({{ sqlgain.counted(dataset, attributes, plan, {'value': 'value'}, joins) }}) as counted
{% endmacro %}

{# The `low` and `high` magnitudes of a range, and its top value as text. A double needs none. #}
{% macro range_columns(lowest, highest, type) %}
    {{ return({
        'low': sqlgain.magnitude(lowest, type),
        'high': sqlgain.magnitude(highest, type),
        'label': 'null' if type == 'double' else sqlgain.as_text(highest, type),
    }) }}
{% endmacro %}

{% macro value_rank() -%}
    dense_rank() over (partition by attribute order by value nulls last)
{%- endmacro %}

{# Each value is a bucket, numbered from 1. #}
{% macro exact_profile(dataset, attributes, plan, joins) %}
    select {{ sqlgain.profile_list(dataset, dict(
        sqlgain.range_columns('value', 'value', attributes[0].type),
        bucket='case when value is not null then ' ~ sqlgain.value_rank() ~ ' end', part=0, piece=0, varies=0
    )) }}
    from ({{ sqlgain.counted(dataset, attributes, plan, {'value': 'value'}, joins) }}) as counted
{% endmacro %}

{# Buckets lie on a logarithmic grid, each about 0.2% wide, which suits any scale, skew or outlier,
   and needs no earlier look at the values. The offset keeps the logarithm above zero. #}
{% macro bucket_of(number) -%}
    sign({{ number }}) * {{ (sqlgain.dialect().bucket_floor or sqlgain.dialect().floor).format('ln(abs(' ~ number ~ ') + 1e-30) * 512 + 36000') }}
{%- endmacro %}

{% macro histogram(dataset, attributes, plan, joins) %}
    {% set groups = {'bucket': sqlgain.bucket_of(sqlgain.magnitude('value', attributes[0].type))} %}
    {% set few = attributes | selectattr('index', 'in', plan.bundles) | list %}
    {% set many = attributes | rejectattr('index', 'in', plan.bundles) | list %}
    {% set parts = [sqlgain.ranges_profile(dataset, many, plan, groups, joins)] if many else [] %}
    {% if few %}
        {% do parts.append(sqlgain.bucketed_values(dataset, few, plan, groups.bucket, joins)) %}
    {% endif %}
    {{ return(sqlgain.union_all(parts)) }}
{% endmacro %}

{# The histogram of numbers with few values. Counting those first spares each row its logarithm. #}
{% macro bucketed_values(dataset, attributes, plan, bucket, joins) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    {% set counts %}
        select {{ keys }}, class, bucket, min(value) as lowest, max(value) as highest, {{ sqlgain.summed(sqlgain.statistic_names(dataset)) }}
        from (
            select *, {{ bucket }} as bucket
            from ({{ sqlgain.counted(dataset, attributes, plan, {'value': 'value'}, joins) }}) as counted
        ) as each_value
        group by {{ keys }}, class, bucket
    {% endset %}
    {{ sqlgain.ranges_of(dataset, counts, attributes[0].type, ['bucket'], false) }}
{% endmacro %}

{# The buckets listed in `divided` (attribute, bucket, low), each on a grid of its own that starts
   at its lowest value. #}
{% macro bucket_parts(dataset, attributes, plan, divided) %}
    {% set number = sqlgain.magnitude('value', attributes[0].type) %}
    {% set joins %}
        join (select attribute as divided, bucket, low as origin from {{ divided }} as listed) as divided_buckets
            on divided = attribute and bucket = {{ sqlgain.bucket_of(number) }}
    {% endset %}
    {% set groups = {'bucket': 'bucket', 'part': sqlgain.bucket_of('(' ~ number ~ ' - origin)')} %}
    {{ sqlgain.ranges_profile(dataset, attributes, plan, groups, joins) }}
{% endmacro %}

{# The parts listed in `divided` (attribute, bucket, part, low, high), with a piece per value. #}
{% macro part_pieces(dataset, attributes, plan, divided) %}
    {% set number = sqlgain.magnitude('value', attributes[0].type) %}
    {% set joins %}
        join (select attribute as divided, bucket, part, low, high from {{ divided }} as listed) as divided_parts
            on divided = attribute and bucket = {{ sqlgain.bucket_of(number) }} and {{ number }} between low and high
    {% endset %}
    select {{ sqlgain.profile_list(dataset, dict(
        sqlgain.range_columns('value', 'value', attributes[0].type), piece=sqlgain.value_rank(), varies=0
    )) }}
    from ({{ sqlgain.counted(dataset, attributes, plan, {'bucket': 'bucket', 'part': 'part', 'value': 'value'}, joins) }}) as counted
{% endmacro %}

{# A profile with a row per range of values that `groups` keeps together. #}
{% macro ranges_profile(dataset, attributes, plan, groups, joins) %}
    {% set is_whole = sqlgain.has_few_classes(dataset) and not dataset.segment %}
    {{ sqlgain.ranges_of(dataset, sqlgain.counted(dataset, attributes, plan, groups, joins), attributes[0].type, groups, is_whole) }}
{% endmacro %}

{# The profile of `counts`, which have their `lowest` and `highest` values. Unless each `is_whole`, it
   has those of one class or segment, and the ends of its range are found across them. #}
{% macro ranges_of(dataset, counts, type, groups, is_whole) %}
    {% set keys = [] %}
    {% for name in groups %}
        {% do keys.append(sqlgain.partition_key(name, 'double')) %}
    {% endfor %}
    {% set whole = ' over (partition by attribute, ' ~ keys | join(', ') ~ ')' %}
    select {{ sqlgain.profile_list(dataset, dict(
        sqlgain.range_columns('range_start', 'range_end', type),
        bucket='bucket', part='part' if 'part' in groups else 0, piece=0,
        varies='case when range_start < range_end then 1 else 0 end'
    )) }}
    from (
        select
            *,
            {{ 'lowest' if is_whole else 'min(lowest)' ~ whole }} as range_start,
            {{ 'highest' if is_whole else 'max(highest)' ~ whole }} as range_end
        from ({{ counts }}) as counted
    ) as ranges
{% endmacro %}

{# The `divide` macro, `bucket_parts` or `part_pieces`, for attributes of any types. #}
{% macro finer_profile(divide, dataset, attributes, plan, divided) %}
    {% set parts = [] %}
    {% for type, group in attributes | groupby('type') %}
        {% do parts.append(divide(dataset, group, plan, divided)) %}
    {% endfor %}
    {{ return(sqlgain.union_all(parts)) }}
{% endmacro %}

{# The join that lets through only the attributes that the relation `listed` has. #}
{% macro only_attributes(listed) -%}
    join (select distinct attribute as wanted from {{ listed }} as listed) as wanted_attributes on wanted = attribute
{%- endmacro %}

{# The part of `profile` that may leave the engine. The known values of the splits in `pooled`
   (identifiers, and columns with too many values) become one value with no name. Their `placeholders`,
   which may be none, become missing. #}
{% macro pooled_profile(dataset, profile, pooled, placeholders) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    {% set marked -%}
        {{ profile }} as profile left join (select {{ keys }}, 1 as is_pooled from {{ pooled }} as listed) as pooled using ({{ keys }})
    {%- endset %}
    select {{ sqlgain.profile_list(dataset, {}) }} from {{ marked }} where is_pooled is null
    union all
    select {{ sqlgain.profile_list(dataset, {
        'bucket': 'null', 'part': 0, 'piece': 0, 'low': 'null', 'high': 'null', 'varies': 0,
        'label': "case when is_known = 1 then '' end",
    }) }}
    from (
        select {{ keys }}, class, is_known, {{ sqlgain.summed(sqlgain.statistic_names(dataset)) }}
        from (
            select *, {{ sqlgain.is_known() }}{{ ' - coalesce(is_placeholder, 0)' if placeholders else '' }} as is_known
            from {{ marked }}
            {%- if placeholders %}
            left join (select {{ keys }}, label, 1 as is_placeholder from {{ placeholders }} as listed) as placeholders using ({{ keys }}, label)
            {%- endif %}
            where is_pooled = 1
        ) as hidden
        group by {{ keys }}, class, is_known
    ) as merged
{% endmacro %}

{# 1 for a row of a profile whose value is not missing. #}
{% macro is_known() -%}
    case when label is null and bucket is null then 0 else 1 end
{%- endmacro %}
