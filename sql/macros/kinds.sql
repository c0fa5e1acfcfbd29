{# What a column's values say about it: whether it is a flag, an identifier or a measurement. #}

{# The words of `tenure_months`, `tenure months` or `TenureMonths`, in lower case. #}
{% macro words_of(name) %}
    {% set letters = [] %}
    {% for letter in name %}
        {% do letters.append(' ' ~ letter if letter.isupper() and letters and letters[-1][-1].islower() else letter) %}
    {% endfor %}
    {{ return((letters | join).replace('_', ' ').replace('-', ' ').replace('.', ' ').strip().lower().split(' ')) }}
{% endmacro %}

{% macro last_word(name) %}
    {{ return(sqlgain.words_of(name)[-1]) }}
{% endmacro %}

{# Whether a column is called as keys are: `id`, `order_id`, `OrderID`, `order key`. Since `paid` and
   `floor_number` are not, the endings of `orderid` and `account_number` count only after a thing that has a key.
   The number of an event often counts a customer's first, second and third, so it is no key. #}
{% macro is_named_as_key(name) %}
    {% set words = sqlgain.words_of(name) %}
    {% set things = ['account', 'client', 'cust', 'customer', 'employee', 'member', 'patient', 'policy', 'user'] %}
    {% set events = ['invoice', 'loan', 'order', 'session', 'ticket', 'transaction'] %}
    {{ return(
        words[-1] in ['id', 'key']
        or (words[-1].endswith('id') and words[-1][:-2] in things + events)
        or (words[-1] in ['no', 'nr', 'num', 'number'] and words[-2:][0] in things)
    ) }}
{% endmacro %}

{# A table with a row per day or per age counts those up without gaps, as a key would. #}
{% macro is_named_as_period(name) %}
    {% set found = [] %}
    {% for word in sqlgain.words_of(name) if word.rstrip('s') in ['year', 'quarter', 'month', 'week', 'day', 'hour', 'period', 'age'] %}
        {% do found.append(word) %}
    {% endfor %}
    {{ return(found | length > 0 and not sqlgain.is_named_as_key(name)) }}
{% endmacro %}

{# One row per attribute, with what its name and type say. One that the user `declared` nominal or
   numeric is taken at that word. `spares` are counted only in case they name the units. #}
{% macro attribute_table(attributes, spares) %}
    {% set rows = [] %}
    {% for attribute in attributes + spares %}
        {% set is_open = attribute.kind == 'numeric' and not attribute.declared and not attribute.part %}
        {% do rows.append([
            attribute.index, (attribute.kind == 'numeric') | int, (attribute.declared or attribute.part is not none) | int, (loop.index > attributes | length) | int,
            (is_open and sqlgain.family(attribute.type) == 'integer') | int,
            (is_open and sqlgain.is_number(attribute.type) and not sqlgain.is_named_as_period(attribute.name)) | int,
            sqlgain.is_named_as_key(attribute.name) | int,
        ]) %}
    {% endfor %}
    {{ sqlgain.constants(sqlgain.keyed(
        ['attribute', 'is_numeric', 'is_declared', 'is_spare', 'may_be_flag', 'may_number_rows', 'is_named_as_key'], 'integer'
    ), rows) }}
{% endmacro %}

{% macro summary_columns(dataset) %}
    {{ return(dict(
        sqlgain.key_columns(dataset),
        distinct_values='bigint', value_classes='bigint', known_rows='double', all_rows='double', blank_rows='double',
        least_repeats='double', is_binary='integer', is_whole='integer', is_years='integer', span='double'
    )) }}
{% endmacro %}

{# One row per (attribute, segment) of a `profile`. The engine runs this, and it shows no value.
   `value_classes` counts the (value, class) pairs, or a value twice if a numeric target varies within
   it. Values that `looks_blank` accepts have `blank_rows`. `span` is the length of a number's range. If
   the numbers are whole, `least_repeats` rows must repeat a value, as their bucket has no more room. #}
{% macro profile_summary(dataset, profile) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    {% set floor = sqlgain.dialect().floor.format %}
    select
        {{ keys }},
        sum(is_known) as distinct_values,
        sum(is_known * classes) as value_classes,
        sum(is_known * row_count) as known_rows,
        sum(row_count) as all_rows,
        sum(case when varies = 0 and {{ sqlgain.looks_blank() }} then row_count else 0 end) as blank_rows,
        sum(case when abs(low) < 1e15 and row_count > high - low + 1 then row_count - (high - low + 1) else 0 end) as least_repeats,
        case when min(low) >= 0 and max(high) <= 1 then 1 else 0 end as is_binary,
        min(case when low > {{ floor('low') }} or high > {{ floor('high') }} then 0 else 1 end) as is_whole,
        case when min(low) >= 1800 and max(high) <= 2100 then 1 else 0 end as is_years,
        case when min(low) > -1e300 and max(high) < 1e300 then max(high) - min(low) end as span
    from (
        select
            {{ keys }}, {{ sqlgain.is_known() }} as is_known,
            {%- if dataset.center is none %}
            count(*) as classes,
            {%- else %}
            case when {{ sqlgain.sum_of_squares('sum(weight)', 'sum(total)', 'sum(total_squares)') }} > 1e-9 * sum(total_squares) then 2 else 1 end as classes,
            {%- endif %}
            sum(row_count) as row_count, min(low) as low, max(high) as high, label, max(varies) as varies
        from {{ profile }} as profile
        group by {{ keys }}, bucket, label
    ) as each_value
    group by {{ keys }}
{% endmacro %}

{# `summary` with the attribute table, and two guesses about whole numbers. They `may_be_key` if they
   are named so, whatever gaps a filter has left, or fill much of their range. They `may_be_serial`
   if there is also room for a number per row, with no gaps or so few that a measurement would have
   repeated about ten times. `other_values` are those besides a placeholder. #}
{% macro guessed_kinds(summary, attributes, spares) %}
    select
        *,
        may_be_flag * is_binary as is_flag,
        distinct_values - 1 as other_values,
        case
            when may_be_key = 0 or known_rows < 4.5 then 0
            when is_named_as_key = 1 then 1
            when least_repeats > 0.01 * known_rows then 0
            when span + 0.5 < known_rows or known_rows * known_rows > 20 * span then 1
            else 0
        end as may_be_serial
    from (
        select
            *,
            case
                when may_number_rows = 0 or is_whole = 0 then 0
                when is_named_as_key = 1 or (is_years = 0 and span < 4 * known_rows) then 1
                else 0
            end as may_be_key
        from {{ summary }} as summary
        join ({{ sqlgain.attribute_table(attributes, spares) }}) as attributes using (attribute)
    ) as described
{% endmacro %}

{# The `profile_summary` of about one value in 64 of each number, with all its rows. It shows whether
   values repeat, which a histogram hides. The engine runs this. `joins` may narrow the attributes. #}
{% macro sample_summary(dataset, attributes, plan, joins='') %}
    {% set parts = [] %}
    {% for type, group in attributes | groupby('type') %}
        {% set number = sqlgain.magnitude('value', type) %}
        {#- The multiples of a number so far from any simple fraction spread evenly between whole numbers. #}
        {% set spread = number ~ ' * ' ~ sqlgain.number(1009.618034) %}
        {% set sampled %}
            where case when abs({{ number }}) < 1e15 then {{ spread }} - {{ sqlgain.dialect().floor.format(spread) }} when {{ number }} is not null then 0 end < 0.015625
        {% endset %}
        {% do parts.append(sqlgain.exact_profile(dataset, group, plan, joins ~ sampled)) %}
    {% endfor %}
    {{ sqlgain.profile_summary(dataset, sqlgain.subquery(sqlgain.union_all(parts))) }}
{% endmacro %}

{# `guesses` with the counts of distinct values scaled up from a `sample_summary`, where there is one. #}
{% macro resampled_kinds(dataset, guesses, sample) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    select
        {{ keys }}, is_numeric, is_declared, is_spare, is_named_as_key, is_flag, is_whole, may_be_key, may_be_serial, known_rows, all_rows, blank_rows,
        coalesce(floor(values_per_row * known_rows + 0.5), distinct_values) as distinct_values,
        coalesce(floor(others_per_row * (known_rows - blank_rows) + 0.5), other_values) as other_values,
        coalesce(floor(pairs_per_row * known_rows + 0.5), value_classes) as value_classes
    from {{ guesses }} as guesses
    left join (
        select
            {{ keys }}, distinct_values / known_rows as values_per_row, value_classes / known_rows as pairs_per_row,
            (distinct_values - 1) / nullif(known_rows - blank_rows, 0) as others_per_row
        from {{ sample }} as sample_summary
    ) as sampled using ({{ keys }})
{% endmacro %}

{# One row per binned number of `guesses` that is worth a `sample_summary`: those that may number the
   rows or name units or, if `every_number` is wanted, all that have many values. #}
{% macro sample_candidates(guesses, every_number) %}
    select distinct attribute
    from {{ guesses }} as guesses
    where may_be_serial = 1
        or (may_be_key = 1 and span * span >= known_rows and known_rows >= 1.5 * span)
        or (is_numeric = 1 and distinct_values >= 50 and 1 = {{ every_number | int }})
{% endmacro %}

{# Past this many values, a nominal column is only summarised. #}
{% macro most_values() %}
    {{ return(100000) }}
{% endmacro %}

{# The condition that a `label` is one of the usual ways to write "no value". Only those can be placeholders, since
   any other common value may be someone's own, or a real category. #}
{% macro looks_blank() -%}
    lower(trim(label)) in ({{ sqlgain.literals([
        '', '-', '--', '---', '.', '?', 'x', 'na', 'n/a', 'n.a.', '#n/a', 'nan', 'nil', 'none', '(none)', 'null', 'blank', '(blank)', 'empty',
        'missing', 'unknown', 'undefined', 'not set', '(not set)', 'not given', 'not provided', 'not available', 'not applicable', 'tbd',
        'anonymous', 'guest', '0', '-1', '-99', '-999', '-9999', '00000000-0000-0000-0000-000000000000',
    ], 'text') | join(', ') }})
{%- endmacro %}

{# The condition on `guessed_kinds` that the rows which lack an identifier hold a placeholder, such as '' or 0. Such
   values fill a twentieth of the rows. The others are nearly all distinct, which those of a long-tailed category are
   not. Amounts are often 0 and otherwise distinct too, so a number must be named as a key. #}
{% macro has_placeholder() -%}
    blank_rows >= 10 and blank_rows >= 0.05 * known_rows
        and other_values >= 20
        and other_values >= case when is_numeric = 1 then 0.98 else 0.9 end * (known_rows - blank_rows)
        and (is_numeric = 0 or is_named_as_key * may_be_serial = 1)
{%- endmacro %}

{# One row per (attribute, segment) of `facts` that has a placeholder, with the `label` of its commonest. The engine
   runs this on its `profile`. #}
{% macro placeholders(dataset, profile, facts) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    select {{ keys }}, label
    from (
        select {{ keys }}, label, row_number() over (partition by {{ keys }} order by sum(row_count) desc, length(label), label) as place
        from {{ profile }} as profile
        join (select {{ keys }} from {{ facts }} as facts where has_placeholder = 1) as listed using ({{ keys }})
        where varies = 0 and {{ sqlgain.looks_blank() }}
        group by {{ keys }}, label
    ) as placed
    where place = 1
{% endmacro %}

{# One row per (attribute, segment): its facts, from `guessed_kinds`. `units`, which may be none, has
   the `unit_attributes`; those that are keys are identifiers too.

   A nominal column is an identifier if most of its values are distinct, and the fewer there are,
   the nearer to all that must be. So is a column with a placeholder. An identifier is pooled unless
   the user `named` it for a tree, and its placeholder then counts as missing. #}
{% macro column_facts(dataset, guesses, units, named) %}
    {% set keys = sqlgain.split_keys(dataset) | join(', ') %}
    select
        {{ keys }}, is_identifier, is_numeric, is_pooled, is_whole, has_placeholder,
        case when has_placeholder = 1 then other_values else distinct_values end as distinct_values,
        case when has_placeholder = 1 then 1 else has_missing end as has_missing,
        is_numeric * (1 - is_pooled) as is_ordered
    from (
        select
            *,
            case
                when is_spare = 1 or is_identifier > {{ named | int }} then 1
                when is_numeric = 0 and distinct_values > {{ sqlgain.most_values() }} then 1
                else 0
            end as is_pooled,
            shows_placeholder * (1 - is_spare) * {{ 0 if named else 1 }} as has_placeholder
        from (
            select
                {{ keys }}, distinct_values, other_values, is_spare, is_whole, shows_placeholder,
                is_numeric * (1 - is_flag) as is_numeric,
                case when known_rows < all_rows then 1 else 0 end as has_missing,
                case
                    {%- if units %}
                    when attribute in (select attribute from {{ units }} as units where may_be_key = 1) then 1
                    {%- endif %}
                    when shows_placeholder = 1 then 1
                    when is_numeric = 1 then case when distinct_values > 0.98 * known_rows then may_be_serial else 0 end
                    when distinct_values >= 100 and distinct_values > 0.5 * known_rows then 1
                    when distinct_values >= 40 and distinct_values >= 0.75 * known_rows then 1
                    when distinct_values < 0.9 * known_rows then 0
                    when distinct_values >= 20 or (distinct_values >= 5 and 2 * known_rows >= all_rows) then 1
                    else 0
                end as is_identifier
            from (select *, case when {{ sqlgain.has_placeholder() }} then 1 else 0 end as shows_placeholder from {{ guesses }} as guesses) as guesses
        ) as identified
    ) as facts
{% endmacro %}
