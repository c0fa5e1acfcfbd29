{# The steps from a dataset to its ranking, each a name and its query.

   Python looks at each result before it decides on the next scan. One statement cannot, so here a
   scan that few columns need is joined to the list of those that do. An engine skips a scan whose
   other side is empty. #}

{% macro whole_ranking(dataset, attributes, spares, bins, options) %}
    {% set counted = attributes + spares %}
    {% set plan = sqlgain.scan_plan(dataset, counted | length) %}
    {% set steps = [['sqlgain_profile', sqlgain.profile(dataset, counted, bins, plan)]] %}
    {% do steps.extend(sqlgain.guess_steps(dataset, attributes, spares, bins, 'sqlgain_profile', 'sqlgain_guesses')) %}
    {% do steps.extend(sqlgain.evidence_steps(dataset, counted, 'sqlgain_guesses', 'sqlgain_units', 'sqlgain_scale')) %}
    {% set dataset = dict(dataset, weight_scale='(select weight_scale from sqlgain_scale)') %}
    {% set pooled = sqlgain.filtered('sqlgain_facts', 'is_pooled = 1') %}
    {% do steps.extend([
        ['sqlgain_facts', sqlgain.column_facts(dataset, 'sqlgain_guesses', none if dataset.unit else 'sqlgain_units', false)],
        ['sqlgain_pooled', sqlgain.pooled_profile(dataset, 'sqlgain_profile', pooled)],
    ]) %}
    {% set numeric = attributes | selectattr('kind', 'eq', 'numeric') | list %}
    {% if bins and numeric %}
        {% do steps.extend(sqlgain.binning_steps(dataset, numeric, bins, 'sqlgain_pooled', 'sqlgain_counts')) %}
    {% else %}
        {% do steps.append(['sqlgain_counts', sqlgain.coded_counts(dataset, 'sqlgain_pooled', none)]) %}
    {% endif %}
    {% set nominal = '(select ' ~ sqlgain.split_keys(dataset) | join(', ') ~ ' from ' ~ pooled ~ ' as pooled where is_numeric = 0)' %}
    {% set summaries = sqlgain.subquery(sqlgain.pooled_sizes(dataset, 'sqlgain_profile', nominal)) %}
    {% do steps.extend(sqlgain.scoring_steps(dataset, 'sqlgain_counts', 'sqlgain_facts', summaries, options.cuts, 'sqlgain_')) %}
    {% set has_parts = attributes | selectattr('part') | list %}
    {% set useless = sqlgain.subquery(sqlgain.useless_parts(dataset, attributes, 'sqlgain_counts')) if has_parts else none %}
    {{ return(sqlgain.with_steps(steps, sqlgain.ranking(
        dataset, attributes, 'sqlgain_counts', 'sqlgain_facts', 'sqlgain_intervals', 'sqlgain_scores', 'sqlgain_chosen', options.base, options.order, useless
    ))) }}
{% endmacro %}

{# The steps from a `profile` to the `guessed_kinds` in the step called `guesses`. #}
{% macro guess_steps(dataset, attributes, spares, bins, profile, guesses) %}
    {% set guessed = sqlgain.guessed_kinds(sqlgain.subquery(sqlgain.profile_summary(dataset, profile)), attributes, spares) %}
    {% set numbers = [] %}
    {% for attribute in attributes + spares if bins and attribute.kind == 'numeric' and sqlgain.is_number(attribute.type) %}
        {% do numbers.append(attribute) %}
    {% endfor %}
    {% if not numbers %}
        {{ return([[guesses, guessed]]) }}
    {% endif %}
    {% set first, candidates = guesses ~ '_first', guesses ~ '_candidates' %}
    {% set sample = sqlgain.sample_summary(dataset, numbers, sqlgain.scan_plan(dataset, attributes | length), sqlgain.only_attributes(candidates)) %}
    {{ return([
        [first, guessed],
        [candidates, sqlgain.sample_candidates(first, false)],
        [guesses, sqlgain.resampled_kinds(dataset, first, sqlgain.subquery(sample))],
    ]) }}
{% endmacro %}

{# The steps to the one `weight_scale` in the step called `scale`. Unless the dataset has a unit, they
   look for one, and list the `unit_attributes` in the step called `units`. #}
{% macro evidence_steps(dataset, attributes, guesses, units, scale) %}
    {% set whole = dict(dataset, segment=none) %}
    {% if dataset.unit %}
        {% set profile = sqlgain.profile(whole, [sqlgain.as_attribute(dataset.unit, 0, true, false)], 0, sqlgain.stacking(1)) %}
        {{ return([[scale, sqlgain.weight_scale(sqlgain.subquery(sqlgain.unit_totals(sqlgain.subquery(profile))))]]) }}
    {% endif %}
    {% set suspects, profile = units ~ '_suspects', units ~ '_profile' %}
    {% set totals -%}
        (
            select weight, squares
            from ({{ sqlgain.unit_totals(profile) }}) as unit_totals
            where attribute in (select attribute from {{ units }} where preference = 1)
            union all
            select weight, squares
            from {{ dataset.totals }} as class_totals
            where label is not null and not exists (select 1 from {{ units }})
        )
    {%- endset %}
    {{ return([
        [suspects, sqlgain.unit_suspects(dataset, guesses)],
        [profile, sqlgain.profile(whole, attributes, 0, sqlgain.stacking(200), sqlgain.only_attributes(suspects))],
        [units, sqlgain.unit_attributes(sqlgain.subquery(sqlgain.repeat_summary(whole, profile)), suspects)],
        [scale, sqlgain.weight_scale(totals)],
    ]) }}
{% endmacro %}

{# The steps of macros/binning.sql, from a `profile` to the counts table in the step called `counts`. #}
{% macro binning_steps(dataset, attributes, bins, profile, counts) %}
    {% set plan = sqlgain.scan_plan(dataset, attributes | length) %}
    {% set parts = sqlgain.finer_profile(sqlgain.bucket_parts, dataset, attributes, plan, 'sqlgain_crowded_1') %}
    {% set pieces = sqlgain.finer_profile(sqlgain.part_pieces, dataset, attributes, plan, 'sqlgain_crowded_2') %}
    {% set finest = sqlgain.subquery(sqlgain.bucket_counts(dataset, 'sqlgain_profile_3', 'sqlgain_buckets_3', bins)) %}
    {{ return([
        ['sqlgain_crowded_1', sqlgain.crowded_buckets(sqlgain.subquery(sqlgain.buckets(profile, bins)), bins)],
        ['sqlgain_profile_2', sqlgain.divided_profile(dataset, profile, 'sqlgain_crowded_1', sqlgain.subquery(parts))],
        ['sqlgain_buckets_2', sqlgain.buckets('sqlgain_profile_2', bins)],
        ['sqlgain_telling', sqlgain.telling_numbers(dataset, 'sqlgain_profile_2', 'sqlgain_buckets_2', bins)],
        ['sqlgain_bucket_counts', sqlgain.bucket_counts(dataset, 'sqlgain_profile_2', sqlgain.of_listed_attributes('sqlgain_buckets_2', 'sqlgain_telling'), bins)],
        ['sqlgain_bucket_cuts', sqlgain.mdl_cuts(dataset, 'sqlgain_bucket_counts', ['attribute'])],
        ['sqlgain_steps', sqlgain.sharp_steps(dataset, 'sqlgain_bucket_counts', 'sqlgain_bucket_cuts', bins)],
        ['sqlgain_crowded_2', sqlgain.crowded_buckets('sqlgain_buckets_2', bins, 'sqlgain_steps')],
        ['sqlgain_profile_3', sqlgain.divided_profile(dataset, 'sqlgain_profile_2', 'sqlgain_crowded_2', sqlgain.subquery(pieces))],
        ['sqlgain_buckets_3', sqlgain.buckets('sqlgain_profile_3', bins)],
        ['sqlgain_bin_edges', sqlgain.step_edges(dataset, finest, 'sqlgain_steps')],
        ['sqlgain_bins', sqlgain.binned_buckets('sqlgain_buckets_3', 'sqlgain_bin_edges', bins)],
        [counts, sqlgain.coded_counts(dataset, 'sqlgain_profile_3', 'sqlgain_bins')],
    ]) }}
{% endmacro %}
