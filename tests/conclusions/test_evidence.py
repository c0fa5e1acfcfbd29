"""Weights, frequencies, units and holdouts prove no more than the rows behind them."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sqlgain
from tests.helpers import drawn
from tests.helpers.building import by_name, leaves


@pytest.mark.parametrize("kind", ["whole", "revenue", "class"])
def test_whole_weights_do_not_make_noise_look_real(kind):
    frame = drawn.weighted_noise(1, kind)
    tree = sqlgain.grow(frame, "y", weight="w", holdout=0.2)
    assert len(tree.nodes) == 1
    assert tree.holdout.accuracy == approx(tree.holdout.baseline)
    assert max(score.explained for score in sqlgain.rank(frame, "y", weight="w")) < 0.03


@pytest.mark.parametrize("factor", [1e-300, 0.37, 1000])
def test_the_scale_of_weights_changes_no_conclusion(factor):
    frame = drawn.stores(2).assign(w=lambda rows: 1 + rows.index % 3)
    scaled = frame.assign(w=frame.w * factor)
    first, second = (sqlgain.grow(rows, "y", weight="w") for rows in (frame, scaled))
    assert [node.rule_sql for node in first.nodes] == [node.rule_sql for node in second.nodes]
    assert second.nodes[0].row_count == approx(1200 * factor, abs=0)
    assert len(first.nodes) > 1


def test_one_vanishing_weight_is_no_weight():
    frame = drawn.stores(2).assign(w=lambda rows: np.where(rows.index == 5, 1e-300, 1.0))
    expected = sqlgain.rank(frame.drop(index=5, columns="w"), "y")
    assert sqlgain.rank(frame, "y", weight="w").rows() == [approx(row) for row in expected.rows()]


@pytest.mark.slow
@pytest.mark.parametrize("weight", [1e3, 1e4, 1e5, 1e6, 1e12])
@pytest.mark.parametrize("seed", range(4))
def test_one_huge_weight_does_not_make_noise_look_real(seed, weight):
    frame = drawn.one_heavy_row(seed, weight).drop(columns="hint")
    assert max(score.explained for score in sqlgain.rank(frame, "y", weight="w")) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_signal_survives_a_row_with_a_tenth_of_the_weight(seed):
    best = sqlgain.rank(drawn.one_heavy_row(seed, 200), "y", weight="w")[0]
    assert (best.attribute, best.explained > 0.1) == ("hint", True)


def test_counts_given_as_weights_get_a_pointer_to_frequency():
    grouped = drawn.noise(0).groupby(["plan", "region", "y"], as_index=False).size()
    assert "frequency" in sqlgain.rank(grouped, "y", weight="size").notices[0]
    assert not sqlgain.rank(grouped, "y", frequency="size").notices
    assert not sqlgain.rank(drawn.weighted_noise(0, "whole"), "y", weight="w").notices


def test_a_frequency_must_be_whole():
    with pytest.raises(sqlgain.SqlgainError, match=r'"spend" is not a whole number.*weight'):
        sqlgain.rank(drawn.noise(0), "y", frequency="spend")


@pytest.mark.parametrize(
    ("key", "options"),
    [("customer_id", {}), ("member", {}), ("AccountID", {"exclude": ["AccountID"]})],
)
def test_a_repeated_key_is_taken_as_the_unit(key, options):
    ranking = sqlgain.rank(drawn.monthly(3, key=key), "y", **options)
    assert (ranking[0].attribute, by_name(ranking)["income"].adjusted_gain) == ("plan", 0)
    (notice,) = ranking.notices
    assert f'"{key}"' in notice and "300 values" in notice


def test_a_named_unit_is_one_piece_of_evidence():
    frame = drawn.monthly(4, customers=150, months=12).drop(columns="usage")
    once = sqlgain.rank(frame.drop_duplicates(), "y", exclude=["customer_id"])
    ranking = sqlgain.rank(frame, "y", unit="customer_id")
    assert ranking.rows() == [approx(row) for row in once.rows()]
    assert not ranking.notices


@pytest.mark.parametrize("key", ["customer_id", None])
def test_a_holdout_keeps_units_whole_with_or_without_their_key(key):
    tree = sqlgain.grow(drawn.monthly(5, key=key), "y", holdout=0.2)
    assert tree.nodes[1].attribute == "plan"
    assert len(leaves(tree)) <= 3
    assert tree.holdout.accuracy < 0.75
    assert tree.holdout.row_count == 360
    assert all(node.row_count % 6 == 0 for node in tree.nodes)
    assert "units" in tree.notices[0]


@pytest.mark.slow
def test_a_large_tables_units_are_found_in_its_bins():
    frame = drawn.monthly(6, customers=9000, months=12, effect=0)
    ranking = sqlgain.rank(frame, "y")
    assert (by_name(ranking)["customer_id"].note, by_name(ranking)["income"].cuts) == (
        "identifier",
        "[]",
    )
    tree = sqlgain.grow(frame.drop(columns="customer_id"), "y", holdout=0.2)
    assert (len(tree.nodes), '"income"' in tree.notices[0]) == (1, True)


def test_a_number_that_decides_the_target_is_not_a_unit():
    age = np.arange(3000) % 80 + 5
    ranking = sqlgain.rank(pd.DataFrame({"years": age, "y": age >= 40}), "y")
    assert (ranking[0].note, ranking.notices) == ("possible leak", ())


@pytest.mark.parametrize("columns", [["size", "spend", "plan"], ["a", "b", "c", "d", "e"]])
def test_copies_of_a_row_are_held_out_together(columns):
    draw = np.random.default_rng(7)
    rows = drawn.noise(7, 200, rate=0.5).assign(
        **{name: drawn.words(draw, 7, 200) for name in "abcde"}
    )
    copies = rows.loc[rows.index.repeat(20), [*columns, "y"]]
    tree = sqlgain.grow(copies, "y", holdout=0.25, algorithm="id3", max_depth=8)
    assert tree.holdout.accuracy < 0.7
    assert tree.holdout.row_count == 1000


@pytest.mark.parametrize(
    ("rows", "share", "held"), [(20, 0.2, 4), (50, 0.2, 10), (100, 0.2, 20), (33, 1 / 3, 11)]
)
def test_a_holdout_has_the_share_asked_for(rows, share, held):
    frame = drawn.noise(rows, rows).rename(columns={"size": "sqlgain_draw"})
    assert sqlgain.grow(frame, "y", holdout=share, max_depth=0).holdout.row_count == held
    counted = frame.assign(n=3)
    assert (
        sqlgain.grow(counted, "y", holdout=share, frequency="n", max_depth=0).holdout.row_count
        == 3 * held
    )


LARGE_TABLES = {
    "numbers": lambda: drawn.noise(0, 120_000),
    "words": lambda: drawn.coarse(0, 120_000, [40, 30, 20, 10, 9, 8]),
    "few patterns": lambda: drawn.coarse(0, 120_000, [4, 3]),
    "tiny numbers": lambda: drawn.noise(0, 120_000)[["size", "y"]].eval("size = size * 1e-12"),
    "mostly zeros": lambda: drawn.noise(0, 120_000)[["size", "y"]].eval("size = size * (size > 0)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE_TABLES)
def test_a_large_holdout_is_a_fair_share_in_any_order_of_the_rows(name):
    frame = LARGE_TABLES[name]()
    forward, backward = (
        sqlgain.grow(rows, "y", holdout=0.2, max_depth=1, prune=False)
        for rows in (frame, frame[::-1])
    )
    assert forward.holdout.row_count == approx(24_000, abs=2)
    assert forward.nodes == backward.nodes
    assert forward.holdout.baseline == approx((frame.y == "no").mean(), abs=0.01)
    for node in forward.nodes[1:]:
        ((rows,),) = duckdb.sql(f"select count(*) from frame where {node.rule_sql}").fetchall()
        assert node.row_count == approx(0.8 * rows, abs=2 * rows**0.5)


def test_holdout_where_chooses_the_rows():
    frame = drawn.stores(8, rows=1500)
    tree = sqlgain.grow(frame, "y", holdout_where="visits > 5", exclude=["visits"])
    alone = sqlgain.grow(frame, "y", where="visits <= 5", exclude=["visits"])
    assert [n.rule_sql for n in tree.nodes] == [n.rule_sql for n in alone.nodes]
    assert len(leaves(tree)) > 1
    assert tree.holdout.confusion == alone.evaluate(frame, where="visits > 5").confusion
    with pytest.raises(sqlgain.SqlgainError, match="none of the rows"):
        sqlgain.grow(frame, "y", holdout_where="visits < 0")
    with pytest.raises(sqlgain.SqlgainError, match="not both"):
        sqlgain.grow(frame, "y", holdout_where="visits > 5", holdout=0.2)


@pytest.mark.parametrize(("name", "absent"), [("refund_ref", ""), ("refund_id", "none")])
def test_a_placeholder_is_no_unit(name, absent):
    rows = np.arange(2000)
    frame = pd.DataFrame({"x": np.sin(rows), "y": rows < 200})
    frame[name] = [f"R{row}" if row < 200 else absent for row in rows]
    ranking = sqlgain.rank(frame, "y")
    assert (ranking[0].attribute, ranking[0].note) == (name, "possible leak")


@pytest.mark.parametrize("is_numeric", [False, True])
def test_a_key_is_the_unit_though_the_target_varies_a_little(is_numeric):
    random = np.random.default_rng(0)
    customers = {"customer_id": np.arange(300), "income": random.normal(5e4, 1e4, 300).round()}
    level = random.normal(100, 30, 300) if is_numeric else random.random(300) < 0.4
    frame = pd.DataFrame({**customers, "y": level}).loc[np.repeat(np.arange(300), 6)]
    frame["y"] = (
        frame.y + random.normal(0, 5, 1800) if is_numeric else frame.y ^ (np.arange(1800) % 90 == 0)
    )
    tree = sqlgain.grow(frame, "y")
    assert '"customer_id"' in tree.notices[0]
    assert len(tree.nodes) == 1


@pytest.mark.parametrize("ratio", [50, 1e6])
def test_each_segment_has_its_own_evidence(ratio):
    frame = drawn.light_segment(ratio=ratio)
    ranking = sqlgain.rank(frame, "y", by="market", weight="w")
    alone = sqlgain.rank(frame, "y", where="market = 'a'", exclude=["market", "w"])
    assert alone[0].adjusted_gain > 0.05
    assert [score.adjusted_gain for score in ranking] == approx(
        [s.adjusted_gain for s in alone] * 2
    )


def test_a_unit_with_one_row_in_a_segment_is_one_piece_of_evidence_there():
    frame = drawn.monthly(3).assign(month=lambda rows: rows.index % 6)
    ranking = sqlgain.rank(frame, "y", by="month", columns=["plan"])
    (alone,) = sqlgain.rank(frame, "y", where="month = 0", columns=["plan"])
    assert [score.adjusted_gain for score in ranking] == approx([alone.adjusted_gain] * 6)
