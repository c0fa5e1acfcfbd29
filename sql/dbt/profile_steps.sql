{# The steps from a dataset to its counts table and its scores, in the order of sqlgain/prepare/prepared.py.

   Few columns need a second scan, so each such scan is joined to the list of those that do. In one statement, the
   engine skips a scan whose other side is empty. Staged work leaves it out. #}

{# A record of the `dataset` with its `weight_scale`, its `attributes`, and the relations of their `profile`, `facts`,
   `placeholders` and `counts`. `ranges` has the finest groups of values that were counted. Rows that repeat a unit
   are looked for if the dataset names none and it `seeks_unit`. #}
{% macro counted_dataset(work, dataset, attributes, spares, bins, seeks_unit=true) %}
    {% set counted = attributes + spares %}
    {% set profile = sqlgain.keep(work, 'profile', sqlgain.profile(dataset, counted, bins, sqlgain.scan_plan(dataset, counted | length))) %}
    {% set guesses = sqlgain.keep_guesses(work, dataset, attributes, spares, bins, profile) %}
    {% set units = sqlgain.keep_units(work, dataset, counted, guesses) if seeks_unit and not dataset.unit else none %}
    {% set dataset = sqlgain.with_evidence(work, dataset, units) %}
    {% set dataset = dict(dataset, segment_scales=sqlgain.keep_segment_scales(work, dataset, counted, units)) %}
    {% set facts = sqlgain.keep(work, 'facts', sqlgain.column_facts(dataset, guesses, units and units.attributes, false)) %}
    {% set placeholders = sqlgain.subquery(sqlgain.placeholders(dataset, profile, facts)) %}
    {% set pooled = sqlgain.keep(work, 'pooled', sqlgain.pooled_profile(dataset, profile, sqlgain.filtered(facts, 'is_pooled = 1'), placeholders)) %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% set binned = sqlgain.keep_bins(work, dataset, numeric, bins, pooled) if bins and numeric else {'profile': pooled, 'bins': none} %}
    {{ return({
        'dataset': dataset, 'attributes': attributes, 'profile': profile, 'facts': facts, 'placeholders': placeholders, 'ranges': binned.profile,
        'counts': sqlgain.keep(work, 'counts', sqlgain.coded_counts(dataset, binned.profile, binned.bins)),
    }) }}
{% endmacro %}

{# The `counted_dataset` of staged work on a source's attributes and the parts of its dates. #}
{% macro counted_source(work, source, options) %}
    {% set source = sqlgain.read_now(source) %}
    {% set dataset = sqlgain.chosen_dataset(source, options) %}
    {% set attributes = sqlgain.chosen_attributes(source, dataset, options) %}
    {% set spares = sqlgain.spares_of(source, dataset, attributes) %}
    {% set dataset = sqlgain.with_target(work, source, sqlgain.prepared(work, source, dataset, attributes + spares, options), options) %}
    {% set attributes = sqlgain.with_text_dates(dataset.relation, attributes) %}
    {% set bins = options.bins if dataset.rows > sqlgain.most_exact_rows(attributes) else 0 %}
    {{ return(sqlgain.counted_dataset(work, dataset, sqlgain.with_date_parts(source, attributes, spares, options), spares, bins)) }}
{% endmacro %}

{# The relation of the `guessed_kinds` of a `profile`. #}
{% macro keep_guesses(work, dataset, attributes, spares, bins, profile) %}
    {% set guesses = sqlgain.keep(work, 'guesses', sqlgain.guessed_kinds(sqlgain.subquery(sqlgain.profile_summary(dataset, profile)), attributes, spares)) %}
    {% set numbers = [] %}
    {% for attribute in attributes + spares if bins and attribute.kind == 'numeric' and sqlgain.is_number(attribute.type) %}
        {% do numbers.append(attribute) %}
    {% endfor %}
    {% set candidates = sqlgain.subquery(sqlgain.sample_candidates(guesses, false)) %}
    {% set numbers = numbers and sqlgain.listed_attributes(work, numbers, candidates) %}
    {% if not numbers %}
        {{ return(guesses) }}
    {% endif %}
    {% set wanted = sqlgain.only_attributes(sqlgain.keep(work, 'candidates', sqlgain.sample_candidates(guesses, false))) %}
    {% set sample = sqlgain.sample_summary(dataset, numbers, sqlgain.scan_plan(dataset, attributes | length), wanted) %}
    {{ return(sqlgain.keep(work, 'better_guesses', sqlgain.resampled_kinds(dataset, guesses, sqlgain.subquery(sample)))) }}
{% endmacro %}

{# The relations of the unit `attributes` and of the suspects' exact `profile`; none if there is no suspect. #}
{% macro keep_units(work, dataset, attributes, guesses) %}
    {% set attributes = sqlgain.listed_attributes(work, attributes, sqlgain.subquery(sqlgain.unit_suspects(dataset, guesses))) %}
    {% if not attributes %}
        {{ return(none) }}
    {% endif %}
    {% set whole = dict(dataset, segment=none) %}
    {% set suspects = sqlgain.keep(work, 'suspects', sqlgain.unit_suspects(dataset, guesses)) %}
    {% set profile = sqlgain.keep(work, 'repeats', sqlgain.profile(whole, attributes, 0, sqlgain.stacking(200), sqlgain.only_attributes(suspects))) %}
    {% set units = sqlgain.unit_attributes(sqlgain.subquery(sqlgain.repeat_summary(whole, profile)), suspects) %}
    {{ return({'profile': profile, 'attributes': sqlgain.keep(work, 'units', units)}) }}
{% endmacro %}

{# The relation of the totals that the `weight_scale` comes from: those of the dataset's unit, or of the best of
   the `units` that were found, or else of the rows. #}
{% macro evidence_totals(dataset, units) %}
    {% if dataset.unit %}
        {% set profile = sqlgain.profile(dict(dataset, segment=none), [sqlgain.as_attribute(dataset.unit, 0, true, false)], 0, sqlgain.stacking(1)) %}
        {{ return(sqlgain.subquery(sqlgain.unit_totals(sqlgain.subquery(profile)))) }}
    {% elif not units %}
        {{ return(sqlgain.filtered(dataset.totals, 'label is not null')) }}
    {% endif %}
    (
        select weight, squares
        from ({{ sqlgain.unit_totals(units.profile) }}) as unit_totals
        where attribute in (select attribute from {{ units.attributes }} as found where preference = 1)
        union all
        select weight, squares
        from {{ dataset.totals }} as class_totals
        where label is not null and not exists (select 1 from {{ units.attributes }} as found)
    )
{% endmacro %}

{# `dataset` with its `weight_scale`. In staged work that is a number, and there is the `evidence` of all rows too. #}
{% macro with_evidence(work, dataset, units) %}
    {% set query = sqlgain.weight_scale(sqlgain.evidence_totals(dataset, units)) %}
    {% if not work.is_staged %}
        {{ return(dict(dataset, weight_scale='(select weight_scale from ' ~ sqlgain.keep(work, 'scale', query) ~ ')')) }}
    {% endif %}
    {% set scale = sqlgain.steady(sqlgain.fetch(work, query)[0].weight_scale) if dataset.unit or dataset.weight or units else 1.0 %}
    {{ return(dict(dataset, weight_scale=scale, evidence=(scale * dataset.class_weights | sum) | round(6))) }}
{% endmacro %}

{# The relation of the `segment_scales`, from the same pieces of evidence as the `evidence_totals`; none if there
   are no segments, or if every row is one piece. #}
{% macro keep_segment_scales(work, dataset, attributes, units) %}
    {% if not (dataset.segment and (dataset.weight or dataset.unit or units)) %}
        {{ return(none) }}
    {% endif %}
    {% set profile, parts = none, [] %}
    {% if dataset.unit %}
        {% set profile = sqlgain.profile(dataset, [sqlgain.as_attribute(dataset.unit, 0, true, false)], 0, sqlgain.stacking(1)) %}
    {% elif units %}
        {% set best = sqlgain.only_attributes(sqlgain.filtered(units.attributes, 'preference = 1')) %}
        {% set profile = sqlgain.profile(dataset, attributes, 0, sqlgain.stacking(200), best) %}
    {% endif %}
    {% if profile %}
        {% set totals = sqlgain.unit_totals(sqlgain.subquery(profile), sqlgain.split_keys(dataset)) %}
        {% do parts.append('select segment, weight, squares from (' ~ totals ~ ') as unit_totals') %}
    {% endif %}
    {% if not dataset.unit %}
        {% set unless_found = ' where not exists (select 1 from ' ~ units.attributes ~ ' as found)' if units else '' %}
        {% do parts.append('select segment, weight, squares from (' ~ sqlgain.segment_totals(dataset) ~ ') as row_totals' ~ unless_found) %}
    {% endif %}
    {{ return(sqlgain.keep(work, 'segment_scales', sqlgain.segment_scales(sqlgain.subquery(sqlgain.union_all(parts))))) }}
{% endmacro %}

{# The steps of macros/binning.sql. Gives the relations of the finest `profile` and of its `bins`. #}
{% macro keep_bins(work, dataset, attributes, bins, profile) %}
    {% set first = {'profile': profile, 'buckets': sqlgain.keep(work, 'buckets', sqlgain.buckets(profile, bins))} %}
    {% set second = sqlgain.keep_divided(work, 'parts', dataset, attributes, bins, first, sqlgain.crowded_buckets(first.buckets, bins)) %}
    {% set telling = sqlgain.keep(work, 'telling', sqlgain.telling_numbers(dataset, second.profile, second.buckets, bins)) %}
    {% set numbers = sqlgain.keep(work, 'bucket_counts', sqlgain.bucket_counts(dataset, second.profile, sqlgain.of_listed_attributes(second.buckets, telling), bins)) %}
    {% set cuts = sqlgain.keep_cuts(work, 'bucket_cuts', dataset, numbers, ['attribute']) %}
    {% set steps = sqlgain.keep(work, 'steps', sqlgain.sharp_steps(dataset, numbers, cuts, bins)) %}
    {% set third = sqlgain.keep_divided(work, 'pieces', dataset, attributes, bins, second, sqlgain.crowded_buckets(second.buckets, bins, steps)) %}
    {% set finest = sqlgain.subquery(sqlgain.bucket_counts(dataset, third.profile, third.buckets, bins)) %}
    {% set edges = sqlgain.keep(work, 'bin_edges', sqlgain.step_edges(dataset, finest, steps)) %}
    {{ return({'profile': third.profile, 'bins': sqlgain.keep(work, 'bins', sqlgain.binned_buckets(third.buckets, edges, bins))}) }}
{% endmacro %}

{# A `histogram` (its `profile` and `buckets`) with the `crowded` buckets divided `into` parts or pieces. #}
{% macro keep_divided(work, into, dataset, attributes, bins, histogram, crowded) %}
    {% set plan = sqlgain.scan_plan(dataset, attributes | length) %}
    {% set divided = sqlgain.keep(work, 'crowded_for_' ~ into, crowded) %}
    {% set attributes = sqlgain.listed_attributes(work, attributes, divided) %}
    {% if not attributes %}
        {{ return(histogram) }}
    {% endif %}
    {% set finer = sqlgain.finer_profile(sqlgain.bucket_parts if into == 'parts' else sqlgain.part_pieces, dataset, attributes, plan, divided) %}
    {% set profile = sqlgain.keep(work, 'profile_in_' ~ into, sqlgain.divided_profile(dataset, histogram.profile, divided, sqlgain.subquery(finer))) %}
    {{ return({'profile': profile, 'buckets': sqlgain.keep(work, 'buckets_in_' ~ into, sqlgain.buckets(profile, bins))}) }}
{% endmacro %}

{# The relation of the `mdl_cuts` of `numbers`. Staged work halves the intervals in one statement for each round.
   They are few, so each round gets those of the last as constants. #}
{% macro keep_cuts(work, name, dataset, numbers, keys) %}
    {% if not work.is_staged %}
        {{ return(sqlgain.keep(work, name, sqlgain.mdl_cuts(dataset, numbers, keys))) }}
    {% endif %}
    {% set types = {} %}
    {% for key in keys + ['above', 'up_to', 'next_code'] %}
        {% do types.update({key: sqlgain.key_columns(dataset).get(key, 'bigint')}) %}
    {% endfor %}
    {% set rounds, found = [sqlgain.whole_intervals(numbers, keys)], [] %}
    {# Jinja has no `while`. The rounds end long before this. #}
    {% for _ in range(100000) %}
        {% set halves = sqlgain.fetch(work, sqlgain.halved_intervals(dataset, numbers, sqlgain.subquery(rounds[-1]), keys, none)) %}
        {% if not halves %}
            {{ return(sqlgain.keep(work, name, sqlgain.cuts_among(sqlgain.subquery(sqlgain.constant_records(types, found)), keys))) }}
        {% endif %}
        {% do found.extend(halves | selectattr('next_code')) %}
        {% do rounds.append(sqlgain.constant_records(types, halves)) %}
    {% endfor %}
{% endmacro %}

{# The relations of the `scoring_steps` of a `counted_dataset`, by their names. #}
{% macro keep_scores(work, counted, cuts) %}
    {% set dataset, keys = counted.dataset, sqlgain.split_keys(counted.dataset) %}
    {% set pooled = '(select ' ~ keys | join(', ') ~ ' from ' ~ counted.facts ~ ' as facts where is_pooled = 1 and is_numeric = 0)' %}
    {% set summaries = sqlgain.subquery(sqlgain.pooled_sizes(dataset, counted.profile, pooled)) %}
    {% set kept = {} %}
    {% for relation, query in sqlgain.scoring_steps(dataset, counted.counts, counted.facts, summaries, cuts, work.prefix) %}
        {% set name = relation[work.prefix | length:] %}
        {% do kept.update({
            name: sqlgain.keep_cuts(work, name, dataset, kept.numbers, keys) if name == 'cuts' else sqlgain.keep(work, name, query)
        }) %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}

{# The relation of the `useless_parts` of a `counted_dataset`; none if it has no parts of dates. #}
{% macro keep_useless_parts(work, counted) %}
    {% if not counted.attributes | selectattr('part') | list %}
        {{ return(none) }}
    {% endif %}
    {{ return(sqlgain.keep(work, 'useless', sqlgain.useless_parts(counted.dataset, counted.attributes, counted.counts))) }}
{% endmacro %}

{# The query for the ranking of a `counted_dataset`. #}
{% macro ranking_of(work, counted, options) %}
    {% set kept = sqlgain.keep_scores(work, counted, options.cuts) %}
    {{ return(sqlgain.ranking(
        counted.dataset, counted.attributes, counted.counts, counted.facts, kept.intervals, kept.scores, kept.chosen,
        options.base, options.order, sqlgain.keep_useless_parts(work, counted)
    )) }}
{% endmacro %}
