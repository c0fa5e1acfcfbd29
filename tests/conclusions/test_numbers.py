"""Numeric targets, the parts of dates, and trees of a given size."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sqlgain
from tests.helpers import drawn
from tests.helpers.building import by_name, leaves


def prices(seed=0, rows=2000):
    frame, draw = drawn.noise(seed, rows), np.random.default_rng(seed + 1)
    return frame.assign(
        y=1e6 + 3 * (frame.plan == "v1") + 2 * (frame["size"] > 0.5) + draw.normal(size=rows)
    )


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_share_of_variance_is_that_of_a_direct_calculation(weight):
    frame = prices().assign(w=lambda rows: 0.5 + rows.index % 4 if weight else 1.0)
    weights = frame.w.to_numpy()
    means = frame.groupby("plan").apply(lambda rows: np.average(rows.y, weights=rows.w))
    within = np.average((frame.y - frame.plan.map(means)) ** 2, weights=weights)
    share = 1 - within / np.cov(frame.y, aweights=weights, ddof=0)
    evidence = weights.sum() ** 2 / (weights**2).sum()
    first, second, *others = sqlgain.rank(frame, "y", weight=weight, exclude=["w"])
    assert (first.attribute, second.attribute) == ("plan", "size")
    assert first.explained == approx(share - 2 / (evidence - 1), abs=1e-9)
    assert first.gain == approx(-math.log2(1 - share) / 2, abs=1e-9)
    assert max(score.explained for score in others) < 0.005


def test_a_regression_tree_finds_the_rule_and_its_means(con):
    frame = prices()
    con.register("t", frame)
    tree = sqlgain.grow(frame, "y")
    assert (set(tree.importance), len(leaves(tree))) == ({"plan", "size"}, 4)
    for node in tree.nodes:
        query = f"select count(*), avg(y) - 1e6, stddev_pop(y) from t where {node.rule_sql}"
        assert con.execute(query).fetchall() == [
            approx((node.row_count, node.mean - 1e6, node.std_dev), abs=1e-4)
        ]


def test_select_and_pairs_take_a_number():
    frame = prices()
    assert [pick.attribute for pick in sqlgain.select(frame.assign(twin=frame.plan), "y")] == [
        "plan",
        "size",
    ]
    crossed = frame.assign(y=frame.spend / 10 + ((frame.plan == "v0") ^ (frame["size"] > 0)))
    best = sqlgain.pairs(crossed, "y")[0]
    assert ({best.first, best.second}, best.explained > 0.8) == ({"plan", "size"}, True)


@pytest.mark.parametrize(
    ("values", "options", "is_measured"),
    [
        ([0, 1], {}, False),
        ([0.5, 1.5], {}, False),
        (range(11), {}, False),
        (range(11), {"numeric": ["y"]}, True),
        ([9.99, 19.99, 49.99], {}, True),
        (range(100, 3100, 100), {}, True),
        (range(100, 3100, 100), {"nominal": ["y"]}, False),
        (range(100, 3100, 100), {"algorithm": "c45"}, False),
        (range(100, 3100, 100), {"target_bins": 3}, False),
    ],
)
def test_few_whole_numbers_are_classes_and_prices_are_not(values, options, is_measured):
    frame = pd.DataFrame({"x": "a", "y": list(values) * 6})
    assert (sqlgain.grow(frame, "y", **options).nodes[0].mean is not None) == is_measured


def test_an_infinite_target_has_no_mean():
    with pytest.raises(sqlgain.SqlgainError, match=r"infinite.*1 row"):
        sqlgain.rank(prices().assign(y=lambda rows: rows.y.where(rows.index > 0, np.inf)), "y")


@pytest.mark.slow
def test_skewed_noise_gives_one_leaf():
    sizes = []
    for seed, rows in itertools.product(range(8), (300, 5000)):
        frame = drawn.noise(seed, rows).assign(
            y=np.random.default_rng(seed + 99).lognormal(0, 2, rows)
        )
        sizes.append(len(sqlgain.grow(frame, "y").nodes))
    assert sizes == [1] * 16


def test_a_few_huge_values_neither_make_splits_nor_hide_them():
    frame = prices()
    frame.loc[[3, 500, 900], "y"] = [5e9, 7e9, 2e9]
    tree = sqlgain.grow(frame, "y")
    assert (set(tree.importance), len(leaves(tree))) == ({"plan", "size"}, 4)
    assert tree.nodes[0].mean == approx(frame.y.mean())
    assert "3 rows" in tree.notices[0]


def events(days, rate, rows=12_000):
    """`rate` gives the chance of "yes" from the timestamps."""
    draw = np.random.default_rng(days)
    at = pd.Series(
        pd.Timestamp("2022-01-03") + pd.to_timedelta(draw.integers(days * 86400, size=rows), "s")
    )
    return pd.DataFrame({"at": at, "y": drawn.labels(draw, rate(at).to_numpy())})


def test_parts_appear_only_if_they_beat_chance_and_recur():
    def rate(at):
        return 0.1 + 0.2 * (at.dt.hour >= 17) + 0.2 * (at.dt.month == 3)

    assert set(by_name(sqlgain.rank(events(300, rate), "y"))) == {"at", "hour(at)"}
    assert set(by_name(sqlgain.rank(events(1000, rate), "y"))) == {"at", "hour(at)", "month(at)"}
    assert set(by_name(sqlgain.rank(events(300, rate), "y", exclude=["hour(at)"]))) == {"at"}
    assert set(by_name(sqlgain.rank(events(300, rate), "y", numeric=["at"]))) == {"at"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("days", "first", "length", "usual"),
    [
        (40, 17, 1, 0.1),
        (120, 45, 1, 0.01),
        (90, 30, 3, 0.1),
        (800, 130, 7, 0.05),
        (1100, 430, 25, 0.1),
    ],
)
def test_one_bad_spell_is_no_rule_about_weekdays_or_months(days, first, length, usual):
    def is_bad(at):
        return (at - pd.Timestamp("2022-01-03")).dt.days.between(first, first + length - 1)

    frame = events(days, lambda at: usual + 0.8 * is_bad(at), rows=30_000)
    assert set(by_name(sqlgain.rank(frame, "y"))) == {"at"}


@pytest.mark.slow
@pytest.mark.parametrize("rows", [12_000, 150_000])
def test_weekends_and_seasons_are_found_beside_a_lasting_shift(rows):
    def rate(at):
        shift = 0.3 * (at >= "2023-01-01")
        return 0.1 + shift + 0.1 * (at.dt.day_of_week >= 5) + 0.2 * (at.dt.month == 12)

    names = set(by_name(sqlgain.rank(events(1095, rate, rows), "y")))
    assert names == {"at", "weekday(at)", "month(at)"}


def test_a_tree_uses_parts_and_its_rules_find_their_rows(con):
    frame = events(200, lambda at: 0.1 + 0.4 * ((at.dt.hour < 6) & (at.dt.day_of_week >= 5)))
    con.register("t", frame)
    tree = sqlgain.grow(frame, "y")
    assert set(tree.importance) == {"hour(at)", "weekday(at)"}
    for node in tree.nodes:
        assert con.execute(f"select count(*) from t where {node.rule_sql}").fetchall() == [
            (node.row_count,)
        ]


def test_a_time_is_split_for_a_lasting_shift_and_not_for_particular_days():
    def spells(at):
        return 0.1 + 0.6 * (at.dt.day_of_year.isin([20, 77, 78, 79, 140, 141, 142, 143, 144, 260]))

    assert len(sqlgain.grow(events(300, spells), "y").nodes) == 1
    tree = sqlgain.grow(events(300, lambda at: spells(at) + 0.2 * (at >= "2022-07-01")), "y")
    (threshold,) = {node.value for node in tree.nodes[1:]}
    assert "2022-06-27" < threshold < "2022-07-05"


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])
def test_max_leaves_keeps_the_best_splits(algorithm):
    draw = np.random.default_rng(0)
    a, b, c = draw.random((3, 6000)) < 0.5
    frame = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "c": c,
            "y": drawn.labels(draw, np.where(a, np.where(b, 0.95, 0.4), np.where(c, 0.1, 0.02))),
        }
    )
    tree = sqlgain.grow(frame, "y", algorithm=algorithm, max_leaves=3)
    assert (len(leaves(tree)), set(tree.importance)) == (3, {"a", "b"})
    assert len(sqlgain.grow(frame, "y", algorithm=algorithm, max_leaves=1).nodes) == 1
