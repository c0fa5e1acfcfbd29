"""Nothing real scores zero, and columns are taken for what they are."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import sqlgain
from tests.helpers import drawn
from tests.helpers.building import by_name, leaves

ALGORITHMS = ["auto", "id3", "c45"]


@pytest.mark.parametrize(("rows", "frauds", "flagged"), [(60_000, 40, 25), (30_000, 900, 15)])
def test_a_flag_on_a_few_rows_is_the_root(rows, frauds, flagged):
    order = np.arange(rows)
    frame = drawn.noise(1, rows).assign(
        flag=order < flagged, y=np.where(order < frauds, "yes", "no")
    )
    assert sqlgain.grow(frame, "y").nodes[0].split_attribute == "flag"


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("rows", "positives", "sentinel"),
    [(120_000, 120, False), (120_000, 120, True), (400_000, 37, False)],
)
def test_a_thin_tail_is_found_with_its_exact_threshold(algorithm, rows, positives, sentinel):
    frame = drawn.thin_tail(rows, positives, sentinel)
    tree = sqlgain.grow(frame, "y", algorithm=algorithm)
    assert sorted(leaf.row_count for leaf in leaves(tree)) == [positives, rows - positives]
    assert tree.evaluate(frame).accuracy == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_rule_on_a_binned_number_keeps_its_four_leaves(seed):
    draw = np.random.default_rng(seed)
    x = draw.uniform(0, 100, 300_000)
    rates = np.array([0.1, 0.85, 0.2, 0.9])[np.searchsorted([23.7, 51.3, 80.9], x)]
    tree = sqlgain.grow(pd.DataFrame({"x": x, "y": drawn.labels(draw, rates)}), "y")
    thresholds = sorted(float(node.value) for node in tree.nodes if node.operator == "<=")
    assert thresholds == approx([23.7, 51.3, 80.9], abs=0.01)


@pytest.mark.slow
def test_a_weak_trend_ranks_first():
    frames = (drawn.weak_trend(seed) for seed in range(40))
    clear = [f for f in frames if stats.pearsonr(f.x, f.y == "yes").pvalue < 0.001]
    first = [sqlgain.rank(frame, "y")[0].attribute == "x" for frame in clear]
    assert sum(first) >= 0.9 * len(clear) > 25


@pytest.mark.slow
def test_scattered_peaks_rank_first():
    assert {sqlgain.rank(drawn.peaks(seed), "y")[0].attribute for seed in range(12)} == {"hour"}


def test_mdl_cuts_alone_can_be_asked_for():
    frame = drawn.stores(0)
    assert by_name(sqlgain.rank(frame, "y", cuts="mdl"))["store"].gain == 0


@pytest.mark.parametrize(("seed", "rows", "count"), [(0, 600, 40), (1, 2000, 100)])
def test_integer_codes_rank_first_and_are_grouped(seed, rows, count):
    frame = drawn.stores(seed, rows, count)
    first = sqlgain.rank(frame, "y")[0]
    as_nominal = sqlgain.rank(frame, "y", nominal=["store"])[0]
    assert (first.attribute, first.adjusted_gain) == ("store", approx(as_nominal.adjusted_gain))
    tree = sqlgain.grow(frame, "y")
    assert (tree.nodes[1].attribute, tree.nodes[1].operator) == ("store", "in")


def test_an_ordered_count_keeps_its_thresholds():
    draw = np.random.default_rng(0)
    claims = draw.poisson(3, 20_000)
    frame = pd.DataFrame({"claims": claims, "y": drawn.labels(draw, 0.1 + 0.05 * claims)})
    assert {node.operator for node in sqlgain.grow(frame, "y").nodes[1:]} == {"<=", ">"}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_identifiers_presence_counts(algorithm):
    frame = drawn.refunds(2)
    tree = sqlgain.grow(frame, "y", algorithm=algorithm)
    assert [node.operator for node in tree.nodes[1:]] == ["is not null", "is null"]
    assert [notice for notice in tree.notices if notice.startswith('Possible leak: "refund_ref"')]


@pytest.mark.parametrize("kept", [1, 2])
def test_an_identifier_that_only_one_class_has_is_a_leak(kept):
    frame = drawn.refunds(3)
    frame["refund_ref"] = frame.refund_ref.where(frame.index % kept == 0)
    first = sqlgain.rank(frame, "y")[0]
    assert (first.attribute, first.note) == ("refund_ref", "possible leak")
    assert sqlgain.select(frame, "y")[0].attribute == "refund_ref"


def test_years_are_measured_but_keys_and_addresses_are_not():
    frame = drawn.kinds()
    notes = {score.attribute: score.note for score in sqlgain.rank(frame, "y")}
    assert notes == {"season": None, "customer_id": "identifier", "email": "identifier"}
    assert set(sqlgain.grow(frame, "y").importance) == {"season"}
    assert "example.org" not in sqlgain.report(frame, "y").html


def test_iso_dates_in_text_are_dates():
    frame = drawn.text_dates()
    assert len(json.loads(sqlgain.rank(frame, "y")[0].cuts)) == 1
    tree = sqlgain.grow(frame, "y", holdout_where="arrival > '2023-10-01'")
    assert tree.holdout.accuracy > 0.85


def test_c45_gives_the_true_reason_for_one_leaf():
    order = np.arange(10_000)
    frame = pd.DataFrame(
        {"x": order % 10 == 0, "y": np.where(order % 10 == 0, order % 80 == 0, order % 250 == 1)}
    )
    (notice,) = sqlgain.grow(frame, "y", algorithm="c45").notices
    assert "fewer wrong predictions" in notice and "chance" not in notice


def test_a_column_is_redundant_only_on_evidence_of_that():
    """Beside a pick of many values, a modest effect drowns in the test within each value."""
    draw = np.random.default_rng(0)
    grade, extra = draw.integers(60, size=6000), draw.normal(size=6000)
    accounts = np.digitize(extra + (grade - 30) / 17, [-1, 0, 1])
    rates = 1 / (1 + np.exp(3 - (grade - 30) / 20 - 0.33 * accounts))
    frame = pd.DataFrame(
        {"grade": [f"g{n}" for n in grade], "accounts": accounts, "y": drawn.labels(draw, rates)}
    )
    selection = sqlgain.select(frame.assign(copy=frame.grade + "!"), "y")
    assert [pick.attribute for pick in selection] == ["grade", "accounts"]
    assert [(skip.attribute, skip.note) for skip in selection.skipped] == [("copy", "redundant")]


def test_a_column_that_dominates_gets_a_note():
    first, second, *_ = sqlgain.rank(drawn.dominated(0), "y")
    assert (first.attribute, first.note) == ("delay", "dominates; may not be known in time")
    assert second.note is None


def test_segments_that_are_numbers_come_in_their_order():
    frame = drawn.noise(0).assign(month=lambda rows: rows.index % 12 + 1)
    ranking = sqlgain.rank(frame, "y", by="month", columns=["plan"])
    assert [score.segment for score in ranking] == [str(month) for month in range(1, 13)]


def test_a_flag_on_most_of_a_few_frauds_is_the_root():
    rows = np.arange(20_000)
    frame = pd.DataFrame({"flag": rows < 9, "x": np.sin(rows), "y": rows < 15})
    assert sqlgain.grow(frame, "y").nodes[1].attribute == "flag"


def store_codes(stores, rows):
    random = np.random.default_rng(0)
    store, is_high = random.integers(0, stores, rows), random.random(stores) < 0.5
    return pd.DataFrame({"store": store, "y": random.random(rows) < 0.2 + 0.4 * is_high[store]})


def test_hundreds_of_integer_codes_score_as_their_names_would():
    frame = store_codes(300, 6000)
    named = sqlgain.rank(frame, "y", nominal=["store"])[0]
    assert sqlgain.rank(frame, "y")[0].explained == approx(named.explained)


def test_codes_are_grouped_though_a_gap_made_them_floats():
    frame = store_codes(30, 1000)
    frame["store"] = frame.store.where(frame.index > 0)
    assert len(leaves(sqlgain.grow(frame, "y"))) == 2


@pytest.mark.parametrize("name", ["tenure_months", "days_since_launch", "year_built"])
def test_a_row_per_period_is_a_measurement(name):
    frame = pd.DataFrame({name: np.arange(200), "y": np.arange(200) >= 100})
    assert sqlgain.rank(frame, "y")[0].gain == approx(1)


def test_times_in_utc_held_as_text_are_times():
    times = pd.date_range("2024-01-01", periods=400, freq="7h")
    frame = pd.DataFrame({"seen": times.strftime("%Y-%m-%dT%H:%M:%SZ"), "y": times >= times[200]})
    assert sqlgain.grow(frame, "y").evaluate(frame).accuracy == 1


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S-07:00", "%Y-%m-%dT%H:%M+02"])
def test_times_with_an_offset_or_without_seconds_are_times(con, form):
    times = pd.date_range("2024-01-01", periods=400, freq="7h")
    frame = pd.DataFrame({"seen": times.strftime(form), "y": times >= times[200]})
    con.register("t", frame)
    con.execute("set TimeZone = 'Asia/Tokyo'")
    low = sqlgain.grow("t", "y", db=con).nodes[1]
    last = pd.to_datetime(frame.seen[199], utc=True)
    assert pd.Timedelta(0) <= pd.Timestamp(low.value, tz="UTC") - last < pd.Timedelta("7h")
    assert con.execute(f"select count(*) from t where {low.rule_sql}").fetchall() == [(200,)]


@pytest.mark.slow
def test_noise_earns_no_splits_below_a_few_real_ones():
    sizes = []
    for seed in range(12):
        frame = drawn.noise(seed, 4000)
        rates = 0.08 + 0.25 * (frame.plan == "v0") * (1 + (frame["size"] > 0))
        frame["y"] = drawn.labels(np.random.default_rng(seed + 500), rates.to_numpy())
        sizes.append(len(leaves(sqlgain.grow(frame, "y"))))
    assert sizes.count(3) >= 11
