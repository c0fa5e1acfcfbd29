"""The options and notes of `rank`, and the binning of large tables."""

import json
from bisect import bisect_left

import duckdb
import pytest
from pytest import approx

import sqlgain
from tests.helpers import oracle
from tests.helpers.building import EXAMPLES, by_name, make, uniform, yes_no


def test_order_names_the_score_to_sort_by():
    path = EXAMPLES / "mutations.csv"
    for order, first in (
        ("gain", "sample"),
        ("gain_ratio", "m3"),
        ("conditional_entropy", "sample"),
    ):
        ranking = sqlgain.rank(path, "cancer", order=order)
        assert (ranking[0].attribute, [s.rank for s in ranking]) == (first, [1, 2, 3, 4, 5])


def test_where_columns_and_exclude_choose_rows_and_attributes():
    options = {
        "where": "outlook = 'sunny' -- five days",
        "columns": ["wind", "humidity", "outlook"],
    }
    ranking = sqlgain.rank(EXAMPLES / "weather.csv", "play", exclude=["outlook"], **options)
    assert {s.attribute: round(s.gain, 3) for s in ranking} == {"humidity": 0.971, "wind": 0.020}


def test_kinds_follow_types_unless_overridden(con):
    con.execute("""
        create table t as
        select i % 2 as flag, i % 3 as small, i % 2 = 0 as truth, (i % 4)::text as digits,
            date '2024-01-01' + (i % 20)::int as day, [i] as nested, 'x'::blob as bytes,
            ('ab'[i % 2 + 1])::enum('a', 'b') as choice, i % 20 < 10 as y
        from range(200) as r(i)
    """)
    scores = by_name(sqlgain.rank("t", "y", db=con))
    assert {name for name, score in scores.items() if score.kind == "numeric"} == {"small", "day"}
    assert json.loads(scores["day"].cuts) == ["2024-01-10"]
    assert scores["nested"].note == scores["bytes"].note == "skipped: nested or binary type"
    options = {"nominal": ["small"], "numeric": ["flag", "digits", "truth"]}
    scores = by_name(sqlgain.rank("t", "y", db=con, **options))
    assert [scores[name].kind for name in ("small", "flag", "digits", "truth")] == [
        "nominal",
        *["numeric"] * 3,
    ]


@pytest.mark.parametrize("rows", [2000, 120_000])
def test_only_columns_that_number_or_name_the_rows_are_identifiers(con, rows):
    con.execute(f"""
        create table t as
        select i + 500 as id, i * 2 as gapped, md5(i::text)::uuid as key, i + 0.5 as length,
            ({uniform(1)} * 1e12)::bigint as amount, ({uniform(2)} * {rows})::int as draws,
            i < {rows} / 2 as y
        from range({rows}) as r(i)
    """)
    ranking = sqlgain.rank("t", "y", db=con)
    assert [s.attribute for s in ranking if s.note == "identifier"] == ["id", "gapped", "key"]
    assert (ranking[0].attribute, ranking[-1].adjusted_gain) == ("length", 0)


def test_nan_is_missing_and_infinities_are_numbers(con):
    infinity = float("inf")
    counts = [(-infinity, 9, 0), (1.0, 0, 9), (infinity, 9, 0), (None, 0, 3)]
    make(con, "x double, y text", yes_no(*counts))
    con.execute("insert into t select 'nan', 'no' from range(6)")
    (score,) = sqlgain.rank("t", "y", db=con)
    assert (score.gain, score.missing_share, score.split_info) == (1, 0.25, 2)
    low, high = json.loads(score.cuts)
    assert -infinity < low < 1 <= high < infinity


@pytest.mark.parametrize("bad", ["-1", "null", "'nan'", "'inf'"])
def test_a_bad_weight_is_refused(con, bad):
    con.execute(
        f"create table t as from (values ('p', 1::double, 'a'), ('q', {bad}, 'b')) v(x, w, y)"
    )
    with pytest.raises(sqlgain.SqlgainError, match=r'Weight "w" .* in 1 row'):
        sqlgain.rank("t", "y", db=con, weight="w")


def test_weights_that_sum_to_one_keep_the_evidence_of_their_rows(con):
    con.execute(
        "create table t as select i % 50 as x, 0.001 as w, i % 50 < 20 as y from range(1000) r(i)"
    )
    weighted = sqlgain.rank("t", "y", db=con, weight="w")[0]
    assert vars(weighted) == approx(vars(sqlgain.rank("t", "y", db=con, exclude=["w"])[0]))
    assert len(sqlgain.grow("t", "y", db=con, weight="w").nodes) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colums": ["x"]}, 'no option "colums". Closest: "columns"'),
        ({"order": "gainratio"}, 'Closest: "gain_ratio"'),
        ({"base": 1}, "must be a number above 1"),
        ({"bins": 1}, "bins"),
        ({"where": " "}, "must be a condition"),
        ({"exclude": ["wnd"]}, 'no column "wnd". Closest: "wind"'),
        ({"columns": ["play"]}, "no column left"),
        ({"nominal": ["wind"], "numeric": ["wind"]}, "both nominal and numeric"),
        ({"weight": "wind"}, "Name a column of numbers"),
        ({"target_bins": 3}, "cannot be binned"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(sqlgain.SqlgainError, match=message):
        sqlgain.rank(EXAMPLES / "weather.csv", "play", **options)


SHAPES = {
    "plain": "u",
    "outlier": "if(i = 7, -1e300, if(i = 8, 'inf'::double, u))",
    "heavy_tail": "pow(1.00001 - u, -9)",
    "tiny": "u * 1e-200",
    "offset": "if(i < 9, 0, 1.7e9 + u * 1000)",
    "huge": "(1::bigint << 62) + (u * 900)::int",
    "moment": "timestamp '2024-05-01' + to_microseconds((u * 1e11)::bigint)",
    "mostly_zero": "if(u < 0.29, 0, u)",
}


@pytest.fixture(scope="module")
def large():
    with duckdb.connect() as con:
        columns = ", ".join(f"{sql} as {name}" for name, sql in SHAPES.items())
        con.execute(f"""
            create table t as
            select {columns}, 1000000 + (u * 199)::int as few,
                (u > 0.3) <> ({uniform(2)} < 0.1) as y
            from (select i, {uniform(1)} as u from range(101000) as r(i))
        """)
        yield con


def test_bins_find_the_cut_whatever_the_scale_or_outliers(large):
    exact = sqlgain.rank("t", "y", db=large, columns=["plain", "few"], bins=0)
    binned = by_name(sqlgain.rank("t", "y", db=large))
    assert binned.pop("few").cuts == by_name(exact)["few"].cuts
    for score in binned.values():
        assert score.gain == approx(exact[0].gain, abs=0.01), score.attribute
        assert score.note == "binned"
        assert 150 < score.distinct_values <= 256, score.attribute
    values, labels = zip(*large.execute("select heavy_tail, y from t").fetchall(), strict=True)
    cuts = json.loads(binned["heavy_tail"].cuts)
    branches = [bisect_left(cuts, value) for value in values]
    assert binned["heavy_tail"].gain == approx(oracle.gain(branches, labels), abs=1e-10)


@pytest.mark.parametrize("name", SHAPES)
def test_a_binned_trees_rules_select_exactly_their_rows(large, name):
    tree = sqlgain.grow("t", "y", db=large, columns=[name], algorithm="id3", max_depth=2)
    assert tree.nodes[0].gain > 0.4
    for node in tree.nodes:
        count = large.execute(f"select count(*) from t where {node.rule_sql}").fetchall()
        assert count == [(node.row_count,)]


def test_many_numeric_columns_are_binned_from_fewer_rows():
    exact_rows = sqlgain.templates.macros().exact_rows
    assert [exact_rows(n) for n in (0, 30, 100, 1000)] == [100_000, 100_000, 30_000, 10_000]


def test_text_that_is_no_number_is_named_and_the_transaction_survives(con):
    con.execute("begin")
    make(con, "x text, y text", [("1", "a"), ("many", "b"), (None, "b")])
    for call in (sqlgain.rank, sqlgain.grow):
        with pytest.raises(sqlgain.SqlgainError, match=r'"x" holds "many".*numeric'):
            call("t", "y", db=con, numeric=["x"])
    assert con.execute("select count(*) from t").fetchall() == [(3,)]


def test_a_copy_of_a_target_of_many_classes_is_a_leak(con):
    rows = sqlgain.query("select 'a' || i % 20 as x, 'b' || i % 20 as y from range(300) r(i)")
    assert sqlgain.rank(rows, "y", db=con)[0].note == "possible leak"


def test_a_column_of_untyped_nulls_is_empty(con):
    rows = sqlgain.query("select null as x, i % 2 as y from range(4) r(i)")
    assert sqlgain.rank(rows, "y", db=con)[0].note == "empty"
