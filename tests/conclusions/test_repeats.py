"""Rows that repeat count once, even if no one column says which they are."""

import itertools

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import sqlgain
from sqlgain.prepare.lumps import even_columns
from sqlgain.prepare.patterns import Candidate
from tests.helpers import drawn
from tests.helpers.building import leaves

pytestmark = pytest.mark.slow


def with_usage(frame):
    """Columns that vary within a customer, one of them with the target."""
    draw = np.random.default_rng(len(frame))
    return frame.assign(
        usage=draw.normal(size=len(frame)), calls=draw.poisson(1 + 0.1 * (frame.y == "yes"))
    )


REPEATED_NOISE = {
    "months": lambda: drawn.repeated(drawn.coarse(0, 300, [2, 5, 8, 12, 4]), 6, "month"),
    "two waves": lambda: drawn.repeated(drawn.coarse(1, 500, [2, 5, 8, 12, 4, 3]), 2, "wave"),
    "shared patterns": lambda: drawn.repeated(drawn.coarse(2, 300, [2, 5, 8, 5]), 6, "cycle"),
    "uneven stays": lambda: with_usage(
        drawn.repeated(drawn.coarse(3, 400, [3, 5, 8, 12, 4]), np.arange(400) % 11 + 1, "n")
    ),
    "few rows": lambda: drawn.repeated(drawn.noise(4, 40, rate=0.5), 25),
    "few coarse rows": lambda: drawn.repeated(drawn.coarse(5, 36, [4] * 5), 20),
    "few rows very often": lambda: drawn.repeated(drawn.noise(30, 30, rate=0.5), 5000),
    "few positives": lambda: drawn.repeated(drawn.coarse(0, 30, [3] * 5), 20),
    "some rows often": lambda: drawn.repeated(
        drawn.coarse(6, 600, [7] * 5), np.where(np.arange(600) < 120, 10, 1)
    ),
    "some rows twice": lambda: drawn.repeated(
        drawn.noise(7, 1000, rate=0.5), np.where(np.arange(1000) < 300, 2, 1)
    ),
    "crowded patterns": lambda: drawn.repeated(drawn.coarse(9, 300, [2, 5, 3, 4]), 6, "month"),
    "crowded, twice": lambda: drawn.repeated(drawn.coarse(1, 400, [2, 5, 3, 4]), 2, "wave"),
    "crowded and uneven": lambda: with_usage(
        drawn.repeated(drawn.coarse(10, 350, [3, 5, 3, 3]), np.arange(350) % 11 + 1, "month")
    ),
    "crowded and large": lambda: drawn.repeated(drawn.coarse(11, 6000, [6, 5, 4]), 12, "month"),
    "half of all patterns": lambda: drawn.repeated(drawn.coarse(12, 40, [3] * 4), 20),
    "one measurement": lambda: drawn.repeated(drawn.noise(13, 40, rate=0.5)[["size", "y"]], 20),
    "large": lambda: drawn.repeated(drawn.coarse(8, 10_000, [6, 5, 8, 12, 9, 7]), 12, "month"),
}


@pytest.mark.parametrize("name", REPEATED_NOISE)
def test_repeated_noise_is_one_leaf_with_an_honest_holdout(name):
    frame = REPEATED_NOISE[name]()
    tree = sqlgain.grow(frame, "y", holdout=0.2)
    assert (len(tree.nodes), tree.holdout.accuracy) == (1, approx(tree.holdout.baseline))
    (notice,) = (notice for notice in tree.notices if "taken as repeats" in notice)
    assert '"month"' not in notice
    assert not sqlgain.select(frame, "y")


def test_repeats_rank_as_the_rows_would_alone():
    people = drawn.coarse(0, 400, [2, 9, 8, 12, 11, 10], rate=0.25, effect=0.3)
    months = drawn.repeated(people, 6, "month")
    ranking = sqlgain.rank(months, "y")
    assert ranking.rows()[:1] == [approx(row) for row in sqlgain.rank(people, "y").rows()[:1]]
    assert set(sqlgain.grow(months, "y").importance) == {"c0"}


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"by": "market"}])
def test_crowded_repeats_rank_as_the_rows_would_alone(options):
    people = drawn.coarse(0, 400, [2, 5, 3, 4], rate=0.25, effect=0.3)
    people = people.assign(w=np.arange(400) % 3 + 0.5, market=np.arange(400) % 2)
    options = {**options, "columns": ["c0", "c1", "c2", "c3"]}
    ranking = sqlgain.rank(drawn.repeated(people, 6), "y", **options)
    assert "lumps of about 6" in ranking.notices[0]
    assert ranking.rows() == [approx(row) for row in sqlgain.rank(people, "y", **options).rows()]


@pytest.mark.parametrize("is_certain", [False, True])
@pytest.mark.parametrize(
    ("rows", "sizes", "correlation"),
    [(400, [8, 3, 3, 7], 0.3), (1500, [5, 6, 7, 4, 3], 0.3), (20_000, [2, 5, 3, 4], 0.6)],
)
def test_independent_rows_of_columns_that_go_together_are_not_repeats(
    rows, sizes, correlation, is_certain
):
    for seed in range(3):
        frame = drawn.correlated(seed, rows, sizes, correlation, is_certain)
        tree = sqlgain.grow(frame, "y", holdout=0.2, max_depth=1)
        assert not [notice for notice in tree.notices if "repeats" in notice]


@pytest.mark.parametrize("others", [[], [2], [3, 4]])
@pytest.mark.parametrize("seed", range(3))
def test_a_joint_effect_of_columns_that_go_together_keeps_its_tree(seed, others):
    draw = np.random.default_rng(seed + 50)
    region = draw.integers(8, size=3000)
    product = (region + (8 * draw.random(3000) ** 1.3).astype(int)) % 8
    rates = 0.1 + 0.5 * draw.random((8, 8))
    frame = drawn.coarse(seed, 3000, [8, 8, *others]).assign(
        c0=region.astype(str), c1=product.astype(str), y=drawn.labels(draw, rates[region, product])
    )
    tree = sqlgain.grow(frame, "y", holdout=0.3, max_depth=1)
    assert not [notice for notice in tree.notices if "taken as repeats" in notice]
    alone = sqlgain.grow(frame.assign(row=frame.index), "y", unit="row")
    assert len(leaves(sqlgain.grow(frame, "y"))) == len(leaves(alone))


def test_uneven_lumps_in_two_columns_flatter_no_holdout_in_silence():
    frame = drawn.repeated(drawn.coarse(0, 300, [8, 10]), np.arange(300) % 11 + 1)
    assert "the holdout flatters the tree" in sqlgain.grow(frame, "y", holdout=0.2).notices[0]


def test_the_even_counts_of_a_design_are_not_repeats():
    row = np.arange(6000)
    frame = pd.DataFrame({f"c{n}": (row % n).astype(str) for n in (2, 3, 4, 5)})
    tree = sqlgain.grow(frame.assign(y=(row % 4 == 0) ^ (row % 5 == 1)), "y", holdout=0.2)
    assert (tree.holdout.accuracy, tree.notices) == (1, ())


def test_repeats_of_a_measurement_count_once():
    people = drawn.coarse(0, 300, [6, 5, 8, 12, 9])
    people["y"] = np.random.default_rng(1).normal(size=300)
    assert len(sqlgain.grow(drawn.repeated(people, 6, "month"), "y").nodes) == 1


def test_a_frequency_repeats_its_row():
    rows = drawn.coarse(0, 200, [2, 9, 8, 12], effect=0.3)
    counted = sqlgain.rank(rows.assign(n=20), "y", frequency="n")
    written = sqlgain.rank(drawn.repeated(rows, 20), "y")
    assert counted.rows() == [approx(row) for row in written.rows()]


@pytest.mark.parametrize(("inputs", "times"), [(2, 100), (3, 20), (6, 10)])
def test_a_repeated_truth_table_keeps_its_rule(inputs, times):
    table = pd.DataFrame(itertools.product([False, True], repeat=inputs)).add_prefix("x")
    table["y"] = (table.x0 ^ table.x1) if inputs == 2 else table.sum(axis=1) > inputs / 2
    tree = sqlgain.grow(drawn.repeated(table, times), "y", holdout=0.2)
    assert (tree.holdout.accuracy, tree.notices) == (1, ())


def test_columns_that_follow_from_others_do_not_make_a_rule_look_like_repeats():
    frame = drawn.coarse(0, 3000, [4, 5, 3])
    frame = frame.assign(price=frame.c0 + "!", is_far=frame.c1 > "v2")
    frame["y"] = (frame.c0 == "v1") ^ (frame.c1 == "v0") ^ (frame.c2 == "v2")
    tree = sqlgain.grow(frame, "y", holdout=0.2)
    assert (tree.holdout.accuracy, tree.notices) == (1, ())


def test_a_common_blank_row_is_no_unit():
    frame = drawn.coarse(0, 3000, [2, 9, 8, 12, 11], rate=0.2, effect=0.2)
    frame.iloc[:600] = ["v0"] * 5 + ["no"]
    tree = sqlgain.grow(frame, "y")
    assert (tree.notices, len(leaves(tree)) > 1) == ((), True)


def test_counts_that_may_be_even_by_chance_are_not_worth_a_pass():
    def suspects(values, divisor):
        column = Candidate(None, values, 10, dispersion=2, divisor=divisor, is_fractional=True)
        return [lumps.size for lumps in even_columns([column, column])]

    assert (suspects(3, 2), suspects(3, 6), suspects(12, 2)) == ([], [6], [2])
