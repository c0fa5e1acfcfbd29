{# The `breakdown` model, in the order of sqlgain/rates/breakdown.py. #}

{% macro breakdown(
    source, target, columns=none, exclude=none, nominal=none, numeric=none, where=none, weight=none, frequency=none,
    unit=none, bins=none, cuts=none, positive=none, max_bins=none, monotonic=none
) -%}
    {%- if not execute %}{{ return('') }}{% endif -%}
    {%- set options = sqlgain.checked_options('breakdown', {
        'source': source, 'target': target, 'columns': columns, 'exclude': exclude, 'nominal': nominal, 'numeric': numeric,
        'where': where, 'weight': weight, 'frequency': frequency, 'unit': unit, 'bins': bins, 'cuts': cuts,
        'positive': positive, 'max_bins': max_bins, 'monotonic': monotonic,
    }, kwargs) -%}
    {%- set source = sqlgain.opened(options, 'source', where) -%}
    {%- if source is none %}{{ return(sqlgain.not_built_yet()) }}{% endif -%}
    {%- if not sqlgain.has_rows() -%}
        {#- Only the rows can tell whether a number is a class or a measurement. -#}
        {%- set is_open = sqlgain.may_be_measurement(source, sqlgain.chosen_dataset(source, options), options) -%}
        {{ return(sqlgain.not_computed(sqlgain.breakdown_types(['rate', 'mean'] if is_open else ['rate']))) }}
    {%- endif -%}
    {%- set work = sqlgain.staged(source) -%}
    {%- set counted = sqlgain.counted_source(work, source, options) -%}
    {%- set outcome = sqlgain.outcome_of(work, counted, options.positive) -%}
    {%- set types = sqlgain.breakdown_types(['mean' if outcome.positive is none else 'rate']) -%}
    {{ sqlgain.finished(work, types, sqlgain.found_bins(work, counted, outcome, options)) }}
{% endmacro %}

{% macro breakdown_types(levels) %}
    {% set types = {'attribute': 'text', 'bin': 'text', 'rule_sql': 'text'} %}
    {% for name in ['row_count'] + levels + ['lift', 'woe', 'iv'] %}
        {% do types.update({name: 'double'}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}

{# The `outcome` of macros/outcomes.sql, with the class that is `named`, or else the rarer of two, as the positive one. #}
{% macro outcome_of(work, counted, named) %}
    {% set dataset = counted.dataset %}
    {% set subject, classes = '`target` "' ~ dataset.target.name ~ '"', dataset.classes %}
    {% set label = sqlgain.rarer_class(classes, dataset.class_weights) if named is none else sqlgain.class_named(classes, named) %}
    {% if dataset.center is not none %}
        {% if named is not none %}
            {% do sqlgain.abandon(work, subject ~ ' is a measurement, so it has no class to be `positive`. Leave that out, or name the target in `nominal`.') %}
        {% endif %}
    {% elif classes | length == 1 %}
        {% do sqlgain.abandon(work, subject ~ ' is ' ~ sqlgain.listed(classes) ~ ' in every row, so there are no rates to compare. Check `target` and `where`.') %}
    {% elif label is none and named is none %}
        {% do sqlgain.abandon(work, subject ~ ' has ' ~ classes | length ~ ' classes. Name the one whose rate you want in `positive`: ' ~ sqlgain.listed(classes) ~ '.') %}
    {% elif label is none %}
        {% do sqlgain.abandon(work, subject ~ ' has no class "' ~ named ~ '" to be `positive`. ' ~ sqlgain.closest(named, classes)) %}
    {% endif %}
    {% set positive, is_capped = none if label is none else classes.index(label), dataset.caps is not none %}
    {% set moments = sqlgain.fetch(work, sqlgain.outcome_moments(counted.counts, positive, is_capped))[0] %}
    {% set positive_rows = 0 if positive is none else dataset.class_rows[positive] %}
    {{ return(dict(
        moments, positive=positive, is_capped=is_capped, center=dataset.center or 0.0, weight=moments.all_weight,
        weight_scale=dataset.weight_scale, weight_factor=dataset.weight_factor, positive_rows=positive_rows, other_rows=dataset.rows - positive_rows
    )) }}
{% endmacro %}

{# The attributes that have bins, by their indexes, each with its `coding_facts`. An identifier has bins only for being missing. #}
{% macro binned_attributes(work, counted) %}
    {% set useless = sqlgain.keep_useless_parts(work, counted) %}
    {% set left_out = sqlgain.listed_attributes(work, counted.attributes, useless) if useless else [] %}
    {% set facts, attributes, skipped = {}, {}, [] %}
    {% for row in sqlgain.fetch(work, sqlgain.coding_facts(counted.facts, counted.counts)) %}
        {% do facts.update({row.attribute: row}) %}
    {% endfor %}
    {% set placeholders = {} %}
    {% if facts.values() | selectattr('has_placeholder') | list %}
        {#- The mark keeps dbt from reading a text such as '' or 'null' as no value. #}
        {% for row in sqlgain.fetch(work, "select attribute, '=' || label as marked from " ~ counted.placeholders ~ ' as placeholders') %}
            {% do placeholders.update({row.attribute: row.marked[1:]}) %}
        {% endfor %}
    {% endif %}
    {% for attribute in counted.attributes if attribute not in left_out %}
        {% set own = facts[attribute.index] %}
        {% if attribute.type == 'other' or (own.is_pooled and not own.has_missing) %}
            {% do skipped.append(attribute.name) %}
        {% else %}
            {% do attributes.update({attribute.index: dict(
                attribute, facts=own, is_ordered=own.is_numeric == 1 and not own.is_pooled, placeholder=placeholders.get(attribute.index)
            )}) %}
        {% endif %}
    {% endfor %}
    {% if skipped %}
        {% do log('sqlgain: ' ~ model.name ~ ' leaves out identifiers and nested or binary columns: ' ~ sqlgain.listed(skipped) ~ '.', info=true) %}
    {% endif %}
    {{ return(attributes) }}
{% endmacro %}

{# The records of the breakdown, in reading order. #}
{% macro found_bins(work, counted, outcome, options) %}
    {% set attributes = sqlgain.binned_attributes(work, counted) %}
    {% if not attributes %}
        {{ return([]) }}
    {% endif %}
    {% set codes, members = sqlgain.keep_binned_codes(work, counted, attributes, outcome, options), {} %}
    {% for member in sqlgain.fetch(work, sqlgain.bin_members(codes, outcome)) %}
        {% set type = attributes[member.attribute].type %}
        {% set value = (member.high + 0.0) | string if member.label is none else sqlgain.canonical(member.label, type) %}
        {% do members.setdefault((member.attribute, member.bin), []).append(value) %}
    {% endfor %}
    {% set rows, known, records = sqlgain.fetch(work, sqlgain.breakdown_rows(codes, outcome)) | sort(attribute='position'), {}, [] %}
    {% for row in rows if row.bin > 0 %}
        {% do row.update(members=members[(row.attribute, row.bin)], number=known.get(row.attribute, []) | length) %}
        {% do known.setdefault(row.attribute, []).append(row) %}
    {% endfor %}
    {% for row in rows %}
        {% set attribute = attributes[row.attribute] %}
        {% set words, rule = sqlgain.bin_condition(attribute, row, known.get(row.attribute, [])) %}
        {% do records.append(dict(
            row, attribute=attribute.name, bin=words, rule_sql=rule, rate=row.level, mean=row.level,
            row_count=row.row_count if row.row_count % 1 == 0 else sqlgain.steady(row.row_count, 13)
        )) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}

{# The relation of the `binned_codes` of `attributes`. A number that proves to be a code loses its order, unless it
   is named as a period. #}
{% macro keep_binned_codes(work, counted, attributes, outcome, options) %}
    {% set ordered = attributes.values() | selectattr('is_ordered') | list %}
    {% set scored = sqlgain.keep_scores(work, counted, options.cuts) if ordered else none %}
    {% if ordered and options.cuts == 'auto' and not options.monotonic %}
        {% for attribute in sqlgain.listed_attributes(work, ordered, sqlgain.subquery(sqlgain.scattered_attributes(scored.chosen))) %}
            {% do attribute.update(is_ordered=not sqlgain.may_be_scattered(attribute, attribute.facts) or sqlgain.is_named_as_period(attribute.name)) %}
        {% endfor %}
    {% endif %}
    {% set kinds = [] %}
    {% for index, attribute in attributes.items() %}
        {% do kinds.append([index, attribute.is_ordered]) %}
    {% endfor %}
    {% set sums = sqlgain.keep(work, 'sums', sqlgain.code_sums(counted.counts, kinds, outcome)) %}
    {% set placings = [sqlgain.value_places(sums, outcome)] %}
    {% if ordered %}
        {% do placings.append(sqlgain.number_places(sums, sqlgain.subquery(sqlgain.chosen_cuts(scored.intervals, scored.chosen, ['attribute'])))) %}
    {% endif %}
    {% set places = sqlgain.keep(work, 'places', 'select * from (' ~ placings | join(') as placed union all select * from (') ~ ') as placed') %}
    {% set candidates = sqlgain.keep(work, 'candidate_bins', sqlgain.candidate_bins(sums, places, outcome)) %}
    {% set paths = sqlgain.keep_paths(work, candidates, options.max_bins, options.monotonic) %}
    {{ return(sqlgain.keep(work, 'binned_codes', sqlgain.binned_codes(sums, places, paths, options.max_bins))) }}
{% endmacro %}

{# The relation of all the paths of macros/bin_paths.sql, with a table for each length. #}
{% macro keep_paths(work, candidates, max_bins, monotonic) %}
    {% set tables = [sqlgain.keep(work, 'paths_1', sqlgain.first_paths(candidates))] %}
    {% for length in range(2, [max_bins, sqlgain.most_places()] | min + 1) %}
        {% do tables.append(sqlgain.keep(work, 'paths_' ~ length, sqlgain.longer_paths(tables[-1], candidates, max_bins, monotonic))) %}
    {% endfor %}
    {{ return('(select * from ' ~ tables | join(' union all select * from ') ~ ')') }}
{% endmacro %}

{# The bin of `row` in words and in SQL. `known` has all its attribute's rows but that of the missing values. #}
{% macro bin_condition(attribute, row, known) %}
    {% if row.bin == 0 %}
        {{ return(['missing', sqlgain.is_missing(attribute)]) }}
    {% elif attribute.facts.is_pooled or (known | length == 1 and attribute.facts.size > 1) %}
        {{ return(['any value', sqlgain.bin_test(attribute, 'is not null', none)]) }}
    {% elif not (attribute.is_ordered and known[1:]) %}
        {% set test = sqlgain.bin_test(attribute, 'in', row.members | tojson) if row.members[1:] else sqlgain.bin_test(attribute, '=', row.members[0]) %}
        {{ return([sqlgain.choice_text(row.members, attribute.part), test]) }}
    {% endif %}
    {% set above = sqlgain.interval_edge(known[row.number - 1].members[0], row.low, attribute.type) if row.number > 0 else none %}
    {% set up_to = sqlgain.interval_edge(row.members[0], known[row.number + 1].low, attribute.type) if known[row.number + 1:] else none %}
    {% set tests = [above and sqlgain.bin_test(attribute, '>', above), up_to and sqlgain.bin_test(attribute, '<=', up_to)] %}
    {{ return([sqlgain.range_text(above, up_to, attribute.type), tests | select | join(' and ')]) }}
{% endmacro %}

{% macro bin_test(attribute, operator, value) %}
    {{ return(sqlgain.condition({'operator': operator, 'value': value, 'includes_null': false}, attribute, attribute.type)) }}
{% endmacro %}
