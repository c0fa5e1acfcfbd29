"""Conclusions hold when a table's size, rates, names, labels and types are varied."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import sqlgain
from tests.helpers import drawn
from tests.helpers.building import by_name, leaves

pytestmark = pytest.mark.slow

LABELS = [("no", "yes"), (False, True), (0, 1), ("ok", "Fraude"), (1.0, 2.0)]


def labelled(seed, is_positive, **columns):
    """Noise and `columns`, with a target whose labels depend on the `seed`."""
    negative, positive = LABELS[seed % len(LABELS)]
    frame = drawn.noise(seed + 1000, len(is_positive))
    return frame.assign(**columns, y=np.where(is_positive, positive, negative))


@pytest.mark.parametrize("rows", [200, 2000, 20_000])
@pytest.mark.parametrize(("others", "values"), [(2, 2), (2, 4), (10, 2)])
def test_xor_is_found_among_noise(rows, others, values):
    for seed in range(4):
        draw = np.random.default_rng(seed)
        a, b = draw.integers(2, size=(2, rows))
        noise = {f"n{n}": drawn.words(draw, values, rows) for n in range(others)}
        tree = sqlgain.grow(pd.DataFrame({**noise, "a": a, "b": b, "y": a ^ b}), "y")
        assert (len(leaves(tree)), set(tree.importance)) == (4, {"a", "b"})


@pytest.mark.parametrize("options", [{}, {"weight": "spend", "holdout": 0.2}])
def test_xor_is_found_in_a_measurement(options):
    draw = np.random.default_rng(0)
    a, b = draw.integers(2, size=(2, 3000))
    frame = drawn.noise(1, 3000).assign(a=a, b=b, y=(a ^ b) + draw.normal(size=3000) / 2)
    assert sqlgain.grow(frame, "y", **options).nodes[0].split_attribute == "a"


def test_a_single_split_is_the_one_that_gains_most():
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 400))
    frame = pd.DataFrame({"a": a, "b": b, "c": np.where(np.arange(400) < 60, a ^ b, c), "y": a ^ b})
    stump = sqlgain.grow(frame, "y", max_depth=1, prune=False)
    assert stump.nodes[0].split_attribute == sqlgain.rank(frame, "y")[0].attribute


@pytest.mark.parametrize(("rows", "top"), [(300, 3), (1000, 100), (3000, 10**9)])
def test_whole_weights_of_any_size_leave_noise_one_leaf(rows, top):
    draw = np.random.default_rng(rows)
    frame = labelled(top, draw.random(rows) < 0.2, w=draw.integers(1, top + 1, rows))
    assert len(sqlgain.grow(frame, "y", weight="w").nodes) == 1


@pytest.mark.parametrize(
    ("seed", "marked", "other"), [(0, "Y", "N"), (1, "x", None), (2, 7, 0), (3, False, True)]
)
def test_a_rare_flag_of_any_type_is_the_root(seed, marked, other):
    order = np.random.default_rng(seed).permutation(40_000)
    frame = labelled(seed, order < 30, flag=np.where(order < 12, marked, other))
    assert sqlgain.grow(frame, "y").nodes[0].split_attribute == "flag"


@pytest.mark.parametrize(("low", "high"), [(0, 30), (70_000, 70_100), (129_990, 130_000)])
def test_a_thin_band_is_found_anywhere(low, high):
    amount = np.random.default_rng(low).lognormal(4, 1, 130_000)
    place = amount.argsort().argsort()
    frame = labelled(high // 10, (low <= place) & (place < high), amount=amount)
    assert sqlgain.grow(frame, "y").evaluate(frame).accuracy == 1


@pytest.mark.parametrize("scale", [lambda u: np.exp(20 * u), lambda u: (5000 * u).astype(int)])
def test_a_noisy_rule_has_four_leaves_on_any_scale(scale):
    draw = np.random.default_rng(1)
    u = draw.random(150_000)
    rates = np.array([0.02, 0.2, 0.05, 0.4])[np.searchsorted([0.21, 0.55, 0.78], u)]
    tree = sqlgain.grow(labelled(2, draw.random(len(u)) < rates, x=scale(u)), "y")
    assert 4 <= len(leaves(tree)) <= 6


@pytest.mark.parametrize(("rows", "slope"), [(1000, -0.3), (2500, 0.2)])
def test_a_weak_trend_in_whole_numbers_ranks_first(rows, slope):
    first = []
    for seed in range(15):
        draw = np.random.default_rng(seed)
        x = draw.normal(size=rows)
        is_positive = draw.random(rows) < 1 / (1 + np.exp(-slope * x))
        if stats.pearsonr(x, is_positive).pvalue < 0.001:
            frame = labelled(seed, is_positive, age=(40 + 10 * x).astype(int))
            first.append(sqlgain.rank(frame, "y")[0].attribute == "age")
    assert sum(first) >= 0.9 * len(first) > 7


@pytest.mark.parametrize("written", [float, lambda hours: datetime.time(int(hours), 30)])
def test_peaks_rank_first_in_any_form_of_the_hour(written):
    for seed in range(4):
        draw = np.random.default_rng(seed)
        hours = draw.uniform(0, 24, 3000)
        rates = np.where(np.isin(hours.astype(int), [2, 3, 9, 10, 19, 20]), 0.3, 0.15)
        frame = labelled(seed, draw.random(3000) < rates, at=[written(h) for h in hours])
        assert sqlgain.rank(frame, "y")[0].attribute == "at"


@pytest.mark.parametrize(("count", "rows"), [(9, 600), (12, 600), (16, 800)])
def test_a_dozen_integer_codes_are_grouped(count, rows):
    trees = [sqlgain.grow(drawn.stores(seed, rows, count), "y") for seed in range(10)]
    assert sum(tree.nodes[1].operator == "in" for tree in trees) > 5


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).integers(10**8, 10**9, 2000).astype(float),
        pd.date_range("2024-01-01", periods=2000, freq="h"),
    ],
    ids=["number", "time"],
)
def test_a_number_that_only_one_class_has_is_a_leak(values):
    order = np.random.default_rng(1).permutation(2000)
    frame = labelled(0, order < 200, refund=pd.Series(values).where(order < 100))
    first = sqlgain.rank(frame, "y")[0]
    assert (first.attribute, first.note) == ("refund", "possible leak")
    assert any("Possible leak" in notice for notice in sqlgain.grow(frame, "y").notices)


def test_a_number_that_sets_one_class_apart_by_its_size_is_no_leak():
    x = np.arange(900) / 7
    frame = pd.DataFrame({"x": x, "y": np.where(x < 40, "a", np.resize(["b", "c"], 900))})
    assert sqlgain.rank(frame, "y")[0].note is None


@pytest.mark.parametrize("name", ["YearBuilt", "tenureMonths", "AGE"])
def test_a_period_is_a_measurement_in_any_case(name):
    frame = pd.DataFrame({name: np.arange(200), "y": np.arange(200) >= 100})
    assert sqlgain.rank(frame, "y")[0].gain == approx(1)


def test_keys_are_known_by_their_usual_names():
    keys = ["customerid", "ClientID", "account_number", "PolicyNo", "userKey"]
    others = ["paid", "session_number", "floor_number", "number", "customers"]
    values = np.random.default_rng(0).choice(10**8, 500, replace=False).astype(float)
    frame = pd.DataFrame({**dict.fromkeys(keys + others, values), "y": values > 5e7})
    ranking = sqlgain.rank(frame, "y")
    assert {score.attribute for score in ranking if score.note == "identifier"} == set(keys)


@pytest.mark.parametrize(("rows", "distinct"), [(50, 44), (100, 80), (5000, 3000)])
def test_addresses_that_mostly_differ_are_left_out(rows, distinct):
    person = np.arange(rows) % distinct
    frame = labelled(distinct, person % 3 == 0, mail=[f"p{n}@example.org" for n in person])
    assert by_name(sqlgain.rank(frame, "y"))["mail"].note == "identifier"
    assert "example.org" not in sqlgain.report(frame, "y").html


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+0200"])
@pytest.mark.parametrize(("grown", "scored"), [("category", "str"), ("str", "category")])
def test_iso_dates_in_an_enum_are_dates(con, form, grown, scored):
    days = pd.date_range("2021-01-01 12:00", periods=900).repeat(3)
    is_positive = (days >= "2022-06-01") | (days.day_of_week >= 5)
    frame = pd.DataFrame({"day": days.strftime(form), "y": is_positive})
    con.register("t", frame[:2100].astype({"day": grown}))
    tree = sqlgain.grow("t", "y", db=con)
    assert set(tree.importance) == {"day", "weekday(day)"}
    assert tree.evaluate(frame.astype({"day": scored})).accuracy == 1
    for leaf in leaves(tree):
        counted = con.execute(f"select count(*) from t where {leaf.rule_sql}").fetchall()
        assert counted == [(leaf.row_count,)]


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S.%f000Z", "%Y-%m-%d %H:%M:%S UTC"])
def test_times_that_stay_text_get_a_notice(form):
    days = pd.date_range("2021-01-01", periods=50).repeat(8)
    frame = pd.DataFrame({"seen": days.strftime(form), "y": np.arange(400) % 3 == 0})
    assert '"seen" is read as text' in sqlgain.rank(frame, "y").notices[0]


@pytest.mark.parametrize(("rows", "respelt"), [(100, 100), (500, 300), (99, 99), (1000, 100)])
def test_other_spellings_are_counted_or_refused(rows, respelt):
    term = np.resize(["monthly", "annual"], 1000)
    frame = labelled(rows, term == "monthly", term=term)
    tree, later = sqlgain.grow(frame, "y"), frame[:rows].copy()
    later.loc[: respelt - 1, "term"] = later.term.str.title()
    counted = f'"term" in {respelt}'
    if rows >= 100 and 2 * respelt > rows:
        with pytest.raises(sqlgain.SqlgainError, match=counted):
            tree.predict(later)
    assert counted in tree.predict(later, allow_unseen=True).notices[0]


@pytest.mark.parametrize(("rows", "weight"), [(8, 1), (400, 1000), (100_000, 1)])
def test_a_pure_leaf_is_never_certain(rows, weight):
    frame = pd.DataFrame({"x": np.arange(rows) < 4, "w": weight}).assign(y=lambda f: f.x)
    scored = sqlgain.grow(frame, "y", weight="w").predict(frame[:8], probabilities=True)
    assert scored.to_pandas().probability_true.between(0, 1, inclusive="neither").all()


@pytest.mark.parametrize(("rows", "share", "high"), [(500, 0.3, 0.35), (50_000, 0.02, 0.4)])
def test_c45_never_blames_chance_for_a_real_rate(rows, share, high):
    draw = np.random.default_rng(rows)
    x = draw.random(rows) < share
    frame = pd.DataFrame({"x": x, "y": drawn.labels(draw, np.where(x, high, 0.01))})
    (notice,) = sqlgain.grow(frame, "y", algorithm="c45").notices
    assert "fewer wrong predictions" in notice


@pytest.mark.parametrize(("rows", "is_measured"), [(1000, False), (120_000, False), (5000, True)])
def test_a_column_dominates_at_any_size(rows, is_measured):
    x, z, noise = np.random.default_rng(rows).normal(size=(3, rows))
    y = x + 0.4 * z + 0.5 * noise
    frame = pd.DataFrame({"x": x, "z": z, "y": y if is_measured else y > 0.7})
    assert sqlgain.rank(frame, "y")[0].note.startswith("dominates")


@pytest.mark.parametrize(
    "written", [lambda t: t.date, lambda t: t.strftime("%Y-%m-%d"), lambda t: t.tz_localize("UTC")]
)
def test_a_time_of_any_type_is_tested_on_the_latest_rows(written):
    times = pd.date_range("2022-01-01", periods=3000, freq="5h")
    is_positive = np.random.default_rng(0).random(3000) < np.where(times > times[1500], 0.5, 0.1)
    frame = labelled(0, is_positive, seen=written(times))
    assert "tested on the latest" in sqlgain.report(frame, "y").html
