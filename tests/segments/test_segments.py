"""Segments that were planted, and none that were not."""

import json
from itertools import combinations

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from sqlgain.cli.rates import print_segments
from sqlgain.segmenting.segments import Segment
from tests.helpers.building import make, uniform, yes_no

COLUMNS = f"""
    {uniform(1)} as x, floor({uniform(2)} * 100)::int as age, {uniform(3)} as noise,
    chr(97 + floor({uniform(4)} * 10)::int) as letter,
    if({uniform(5)} < 0.2, null, {uniform(6)}) as score, 1 + i % 3 as w"""


def draw(con, chance, columns=COLUMNS, rows=8000):
    con.execute(
        f"create table t as select * exclude (i), if({uniform(99)} < {chance}, 'yes', 'no') as y "
        f"from (select i, {columns} from range({rows}) as r(i))"
    )


def conditions(segment):
    return set(segment.rule_text.split(" and "))


def count(con, rule):
    return con.execute(f"select count(*) from t where {rule}").fetchone()[0]


def test_planted_groups_are_found_with_round_thresholds_and_nothing_else_is(con):
    first, second = (
        "x > 0.7 and letter in ('b', 'e', 'f')",
        "age > 30 and age <= 50 and score is null",
    )
    draw(con, f"if({first} or {second}, 0.8, 0.1)")
    assert [conditions(segment) for segment in sqlgain.segments("t", "y", db=con)] == [
        {"x > 0.7", "letter in {b, e, f}"},
        {"30 < age <= 50", "score is missing"},
    ]


@pytest.mark.parametrize("role", [None, "weight", "frequency"])
def test_every_figure_is_that_of_the_rows_that_the_rule_selects(con, role):
    draw(con, "if(letter <> 'c' and coalesce(score, 0) <= 0.2, 0.6, 0.1)")
    options = {role: "w"} if role else {}
    (found,) = sqlgain.segments("t", "y", db=con, k=1, max_conditions=2, **options)
    assert conditions(found) == {"letter != c", "(score <= 0.2 or missing)"}
    w = "w" if role else "1"
    sums = f"select sum({w}), sum({w}) filter (y = 'yes') / sum({w}) from t where "
    (total, overall), (rows, rate) = (
        con.execute(sums + r).fetchone() for r in ("true", found.rule_sql)
    )
    ours = found.row_count, found.share, found.rate, found.lift, found.excess
    assert ours == pytest.approx(
        (rows, rows / total, rate, rate / overall, rows * (rate - overall))
    )


@pytest.mark.slow
def test_segments_are_best_first_within_their_limits_and_no_near_copies(con):
    draw(con, "0.4 * x * x + 0.003 * age + 0.2 * (letter < 'c')::int", rows=30000)
    found = sqlgain.segments("t", "y", db=con, k=3, max_conditions=2, min_share=0.05)
    assert len(found) == 3
    assert all(s.share >= 0.05 and len(conditions(s)) <= 2 for s in found)
    qualities = [s.share**0.5 * (s.lift - 1) for s in found]
    assert qualities == sorted(qualities, reverse=True)
    for one, other in combinations([s.rule_sql for s in found], 2):
        assert count(con, f"({one}) and ({other})") < 0.3 * count(con, f"({one}) or ({other})")


@pytest.mark.slow
@pytest.mark.parametrize("chance", [0.01, 0.5, 0.98])
def test_noise_has_no_segments_even_with_uneven_weights(con, chance):
    invented = 0
    for seed in range(10):
        draw(
            con, chance, f"{COLUMNS}, pow({uniform(7)}, -1) as revenue", f"{seed}000, {seed + 1}000"
        )
        weight = "revenue" if seed % 2 else None
        found = sqlgain.segments("t", "y", db=con, positive="yes", weight=weight)
        invented += bool(found)
        assert found or "stands out from chance" in found.notices[-1]
        con.execute("drop table t")
    assert invented <= 1


def test_a_list_that_drops_a_few_unlucky_rows_is_no_condition(con):
    columns = f"{uniform(1)} as x, 'p' || floor({uniform(2)} * 300)::int as postcode"
    draw(con, "if(x > 0.8, 0.8, 0.02)", columns)
    assert [s.rule_text for s in sqlgain.segments("t", "y", db=con, k=1)] == ["x > 0.8"]


def test_conditions_that_are_faint_alone_are_kept_if_they_beat_chance_together(con):
    make(
        con,
        "a int, b int, y text, n int",
        [
            (a, b, y, n)
            for a, b, yes in [(1, 1, 90), (1, 0, 15), (0, 1, 15), (0, 0, 80)]
            for y, n in [("yes", yes), ("no", 200 - yes)]
        ],
    )
    (found,) = sqlgain.segments("t", "y", db=con, frequency="n", k=1)
    assert (found.row_count, found.rate) == (200, 0.45)


def test_a_holdout_is_not_searched_and_gives_each_segment_a_second_rate(con):
    draw(con, "if(x > 0.8, if(w = 3, 0.4, 0.9), 0.1)")
    found = sqlgain.segments("t", "y", db=con, holdout_where="w = 3", k=1, max_conditions=1)
    (segment,) = found
    assert found.columns[-2:] == ("holdout_rows", "holdout_rate")
    assert segment.row_count == count(con, "x > 0.8 and w < 3")
    assert segment.holdout_rows == count(con, "x > 0.8 and w = 3")
    positives = count(con, "x > 0.8 and w = 3 and y = 'yes'")
    assert segment.holdout_rate == pytest.approx(positives / segment.holdout_rows)
    (drawn,) = sqlgain.segments("t", "y", db=con, holdout=0.25, k=1, max_conditions=1)
    assert drawn.row_count + drawn.holdout_rows == count(con, drawn.rule_sql)
    assert drawn.row_count / drawn.share == pytest.approx(6000)


def test_an_identifier_is_tested_only_for_presence(con):
    draw(
        con,
        "if(i % 5 = 0, 0.9, 0.1)",
        "'c' || i as email, if(i % 5 = 0, 'r' || i, null) as refund",
        900,
    )
    (found,) = sqlgain.segments("t", "y", db=con)
    assert (found.rule_text, found.row_count) == ("refund is present", 180)


def test_a_table_with_nothing_to_test_has_no_segments(con):
    make(con, "x text, y text", yes_no(("p", 5, 9)))
    assert sqlgain.segments("t", "y", db=con, into="found") == []
    assert con.execute("from found").fetchall() == []


def test_segments_are_stored_and_replace_only_their_own_kind(con):
    make(con, "x text, y text", yes_no(("p", 40, 9), ("q", 1, 90)))
    sqlgain.breakdown("t", "y", db=con, into="bins")
    for _ in range(2):
        found = sqlgain.segments("t", "y", db=con, into="found", replace=True, k=1)
        assert con.execute("from found").fetchall() == found.rows() != []
    assert found.columns == (
        "rule_text",
        "rule_sql",
        "row_count",
        "share",
        "rate",
        "lift",
        "excess",
    )
    with pytest.raises(SqlgainError, match="is not a table of segments"):
        sqlgain.segments("t", "y", db=con, into="bins", replace=True)


def test_the_command_prints_values_as_text(tmp_path, capsys):
    path = tmp_path / "t.csv"
    path.write_text("x,y\n" + "it's [red]\x1b,yes\nb,no\nb,no\nb,no\n" * 20)
    main(["segments", str(path), "--target", "y", "--k", "1"])
    line = capsys.readouterr().out.splitlines()[1]
    assert line.split(maxsplit=6) == [
        "1",
        "20",
        "25.0%",
        "100.0%",
        "4.00",
        "15",
        'x = "it\'s [red]\\u001b"',
    ]
    main(["segments", str(path), "--target", "y", "--k", "1", "--format", "json"])
    assert json.loads(capsys.readouterr().out)[0]["rule_sql"] == "\"x\" = 'it''s [red]\x1b'"


def test_the_excess_column_has_the_same_decimals_in_every_row(capsys):
    print_segments([Segment("x", "x", 9, 0.1, 0.5, None, 2, e) for e in (1116.8, 416.4, 81.36)])
    lines = capsys.readouterr().out.splitlines()[1:]
    assert [line.split()[-2] for line in lines] == ["1,117", "416", "81"]
