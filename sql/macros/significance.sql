{# Telling a gain from chance. Weights here are evidence: see evidence.sql. #}

{# One row per split: the expected mutual information, which is the gain in nats if the target were
   shuffled. The arguments are those of `split_scores`. The count n in the cell of a branch of
   weight a and a class of weight b is hypergeometric. Small cells are summed term by term, and
   large ones come from the distribution's moments. #}
{% macro expected_gains(sizes, classes, keys, variants) %}
    {% set split = (keys + variants) | join(', ') %}
    {% set greatest = sqlgain.dialect().greatest %}
    with cells as (
        select {{ split }}, class, size_number, copies, total, branch_weight as a, weight as b, branch_weight * weight / total as mean
        from (
            {#- Sizes are numbered, since BigQuery cannot partition by a float. #}
            select {{ split }}, branch_weight, sum(copies) as copies, row_number() over (partition by {{ split }} order by branch_weight) as size_number
            from {{ sizes }} as sizes
            group by {{ split }}, branch_weight
        ) as sizes
        join (select *, sum(weight) over (partition by {{ keys | join(', ') }}) as total from {{ classes }} as classes) as classes
            using ({{ keys | join(', ') }})
    ),
    outcomes as (
        select *, {{ greatest }}(0, a + b - total) + step as n
        from cells
        cross join ({{ sqlgain.integers('step', range(80)) }}) as steps
        where step = 0 or (mean < 25 and step < mean + 8 * sqrt(mean) + 8)
    ),
    weighed as (
        select
            *,
            exp({{ greatest }}(-300, sum(
                case when step > 0 then ln((a - n + 1) * (b - n + 1) / (n * (total - a - b + n))) else 0 end
            ) over (partition by {{ split }}, class, size_number order by step rows unbounded preceding))) as odds
        from outcomes
        where step = 0 or (n < a + 0.999 and n < b + 0.999)
    ),
    small_cells as (
        select
            {{ split }}, copies, total, a, b, mean,
            sum(odds * ({{ sqlgain.term('entropy', 'n') }} - n * ln(mean) - n + mean)) / sum(odds) as summed,
            {{ sqlgain.ratio('(total - a) * (total - b)', 'total * (total - 1)') }} as spread
        from weighed
        group by {{ split }}, class, copies, total, a, b, mean
    )
    select
        {{ split }},
        sum(copies * case
            when mean < 25 then summed
            else spread / 2
                - spread * (total - 2 * a) * (total - 2 * b) / (6 * mean * total * (total - 2))
                + spread * spread / (4 * mean)
        end / total) as expected_gain
    from small_cells
    group by {{ split }}
{% endmacro %}

{# Twice the total times a shuffled gain is close to chi-squared (the G-test). Its degrees of
   freedom are its mean, which also allows for sparse cells. #}
{% macro degrees_of_freedom(expected_gain, total) -%}
    {{ sqlgain.dialect().greatest }}(1, 2 * {{ total }} * ({{ expected_gain }}))
{%- endmacro %}

{# How many standard deviations a chi-squared `statistic` lies above chance, by the saddlepoint
   approximation, which holds far into the tail. It is 0 near or below the mean. #}
{% macro z_score(statistic, freedom) -%}
    {%- set root = 'sqrt(' ~ statistic ~ ' - ' ~ freedom ~ ' - ' ~ freedom ~ ' * ln(' ~ statistic ~ ' / ' ~ freedom ~ '))' -%}
    case when {{ statistic }} > 1.01 * {{ freedom }}
        then {{ root }} + ln(({{ statistic }} - {{ freedom }}) / sqrt(2 * {{ freedom }}) / {{ root }}) / {{ root }}
        else 0
    end
{%- endmacro %}

{# How far chance lifts a gain above its expected value in one run in a hundred, when so many
   `candidates` are tried. The cube root of chi-squared is close to normal (Wilson and Hilferty). #}
{% macro significance_threshold(freedom, total, candidates) -%}
    {%- set surprise = 'ln(' ~ sqlgain.as_double(100 * candidates) ~ ')' -%}
    {%- set deviations = 'sqrt(2 * ' ~ surprise ~ ' - ln(4 * pi() * ' ~ surprise ~ '))' -%}
    {%- set variance = '2 / (9 * ' ~ freedom ~ ')' -%}
    {{ freedom }} * (power(1 - {{ variance }} + {{ deviations }} * sqrt({{ variance }}), 3) - 1) / (2 * {{ total }})
{%- endmacro %}

{# Whether a column all but determines the target: it gains 90% of what chance leaves to be gained, or
   98% by the `measure` of variance, which honest columns often explain most of. Where chance alone
   gains half, there are too few rows for each value to tell. #}
{% macro gives_target_away(gain, expected_gain, entropy, total, measure) -%}
    ({{ gain }} - {{ expected_gain }} >= {{ 0.98 if measure == 'variance' else 0.9 }} * ({{ entropy }} - {{ expected_gain }})
        and 2 * {{ expected_gain }} < {{ entropy }} - 1e-12 and {{ total }} >= 19.999)
{%- endmacro %}
