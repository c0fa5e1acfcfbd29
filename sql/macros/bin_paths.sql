{# The best bins among the `candidate_bins` of breakdown.sql, by dynamic programming.

   A path is a choice of bins from the first place on, with its last bin, the `direction` in which the
   level moved to that bin, and its `score`. Its text `ends` has a digit for each place, from the last
   back to the first, which is 1 where a bin ends. #}

{# A number has at most three fine bins in each twentieth. #}
{% macro most_places() %}
    {{ return(64) }}
{% endmacro %}

{# The digits of `ends` for one of the candidate bins called `bin`. #}
{% macro bin_digits(bin) -%}
    substr('1{{ '0' * sqlgain.most_places() }}', 1, {{ sqlgain.cast_to(bin ~ '.last_place - ' ~ bin ~ '.first_place + 1', 'integer') }})
{%- endmacro %}

{# One row per path of one bin. #}
{% macro first_paths(candidates) %}
    select
        attribute, 1 as bins, last_place, level, 0 as direction, score,
        {{ sqlgain.cast_to(sqlgain.bin_digits('added'), 'text') }} as ends
    from {{ candidates }} as added
    where first_place = 1
{% endmacro %}

{# The `paths` with one more bin. Of those that end in the same bin and direction, only the best is
   kept. A trend that turns pays as for one more bin, and may not turn at all if `monotonic`. #}
{% macro longer_paths(paths, candidates, max_bins, monotonic) %}
    {% set direction = 'case when added.level > paths.level then 1 else -1 end' %}
    {% set turns = direction ~ ' = -paths.direction' %}
    select attribute, bins, last_place, level, direction, score, ends
    from (
        select *, row_number() over (partition by attribute, first_place, last_place, direction order by score desc, ends desc) as preference
        from (
            select
                paths.attribute, paths.bins + 1 as bins, added.first_place, added.last_place, added.level,
                {{ direction }} as direction,
                paths.score + added.score - case when {{ turns }} then added.turn_penalty else 0 end as score,
                {{ sqlgain.cast_to(sqlgain.bin_digits('added') ~ ' || paths.ends', 'text') }} as ends
            from {{ paths }} as paths
            join {{ candidates }} as added on added.attribute = paths.attribute and added.first_place = paths.last_place + 1
            where paths.bins < {{ max_bins }} and added.level <> paths.level {{ 'and not (' ~ turns ~ ')' if monotonic else '' }}
        ) as extended
    ) as compared
    where preference = 1
{% endmacro %}

{# One row per attribute: the `ends` of the best of all `paths` that cover its places. #}
{% macro best_paths(paths) %}
    select attribute, ends
    from (
        select *, row_number() over (partition by attribute order by last_place desc, score desc, bins, ends desc) as preference
        from {{ paths }} as paths
    ) as compared
    where preference = 1
{% endmacro %}

{# One row per (attribute, code) of `sums`, with its `bin` in the best of all `paths`. Missing values are bin 0.
   Values that are few enough to have a bin each are not grouped. #}
{% macro binned_codes(sums, places, paths, max_bins) %}
    {% set earlier_digits = 'substr(ends, ' ~ sqlgain.cast_to('length(ends) - place + 2', 'integer') ~ ')' %}
    select
        *,
        case
            when code = 0 then 0
            when not is_ordered and max(code) over (partition by attribute) <= {{ max_bins }} then code
            else 1 + length(replace({{ earlier_digits }}, '0', ''))
        end as bin
    from {{ sums }} as sums
    left join {{ places }} as places using (attribute, code)
    left join ({{ sqlgain.best_paths(paths) }}) as best using (attribute)
{% endmacro %}
