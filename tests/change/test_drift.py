"""`drift` ranks columns by how far they moved, and does not mistake time or keys for drift."""

import json
import math

import pytest

import sqlgain
from sqlgain.cli import main
from tests.helpers.building import by_name, make, uniform

PERIODS = {"before": "quarter = 2", "after": "quarter = 3"}
ORDERS = f"""
    select
        i as order_id, md5(i::text) as reference, 2 + i // 2000 as quarter,
        date '2024-04-01' + (i // 22)::int as day,
        ['Apr', 'May', 'Jul', 'Aug'][1 + i // 1000] as month_name,
        i // 5 % 500 + 150 * (i // 2000) as customer_id,
        {uniform(1)} + 0.2 * (i // 2000) as price,
        {uniform(2)} as noise,
        round({uniform(3)} * 50 + 1) * if(i < 2000, 1, 100) as fee,
        if(i >= 2000 and i % 10 = 0, 'kiosk', ['web', 'app'][1 + i // 10 % 2]) as channel,
        if(i < 2000, i % 3, null) as rating
    from range(4000) as numbers (i)
"""


@pytest.fixture(scope="module")
def drifts():
    return sqlgain.drift(sqlgain.query(ORDERS), **PERIODS)


def psi(*bins):
    return sum((after - before) * math.log(after / before) for before, after in bins)


def test_real_shifts_come_first_and_noise_scores_next_to_nothing(drifts):
    assert drifts.columns == ("attribute", "adjusted_gain", "psi", "new_share", "note")
    assert {drift.attribute for drift in drifts[:2]} == {"fee", "rating"}
    assert [drift.attribute for drift in drifts[2:4]] == ["price", "channel"]
    assert by_name(drifts)["noise"].adjusted_gain < 0.002
    assert by_name(drifts)["fee"].note == "the sides hardly overlap"
    assert by_name(drifts)["rating"].note == "missing in 100% of rows, from 0%"


def test_time_and_identifiers_are_noted_and_score_nothing(drifts):
    assert {
        d.attribute: d.note for d in drifts if d.adjusted_gain == d.psi == d.new_share == 0
    } == {
        "quarter": "defines the sides",
        "day": "only tells the sides apart",
        "month_name": "only tells the sides apart",
        "order_id": "identifier",
        "reference": "identifier",
        "customer_id": "identifier",
    }


def test_a_new_label_is_counted_and_its_empty_bin_is_half_a_row(drifts):
    channel = by_name(drifts)["channel"]
    assert channel.new_share == pytest.approx(0.1)
    assert channel.psi == pytest.approx(psi((0.5, 0.45), (0.5, 0.45), (0.5 / 2000, 0.1)))


@pytest.mark.parametrize(
    ("rows", "tolerance"), [(1000, 1e-9), pytest.param(100_000, 0.03, marks=pytest.mark.slow)]
)
def test_a_number_is_cut_at_the_earlier_deciles(rows, tolerance):
    before = sqlgain.query(f"select (i + 0.5) / {rows} as x from range({rows}) as numbers (i)")
    after = sqlgain.query(f"select x * 1.25 as x from ({before.sql}) union all select 0.05::double")
    (drift,) = sqlgain.drift(after, baseline=before)
    counts = [0.08 * rows + 1, *[0.08 * rows] * 8, 0.28 * rows]
    assert drift.psi == pytest.approx(psi(*((0.1, n / (rows + 1)) for n in counts)), rel=tolerance)
    assert drift.new_share == pytest.approx(0.2, abs=0.002)


def test_a_column_in_a_clause_that_both_conditions_have_can_still_drift(con):
    con.execute(f'create table t as select quarter as "the ""q""", price, day from ({ORDERS})')
    conditions = {
        name: f'''price > 0.1 AND "the ""q""" = {quarter} and day('2024-01-01'::date) < {quarter}'''
        for name, quarter in (("before", 2), ("after", 3))
    }
    notes = {drift.attribute: drift.note for drift in sqlgain.drift("t", db=con, **conditions)}
    assert notes == {
        'the "q"': "defines the sides",
        "price": None,
        "day": "only tells the sides apart",
    }


def test_a_frequency_is_the_same_as_repeated_rows(con):
    make(con, "quarter int, x text, n int", [(2, "a", 90), (2, "b", 10), (3, "a", 40), (3, "c", 9)])
    repeated = sqlgain.query("select quarter, x from t, range(n)")
    assert sqlgain.drift("t", db=con, frequency="n", **PERIODS) == sqlgain.drift(
        repeated, db=con, **PERIODS
    )


@pytest.fixture
def tree(con):
    make(con, "x text, y text", [("a", "no")] * 60 + [("b", "yes")] * 40, "training")
    make(con, "x text, quarter int", [("a", 2)] * 50 + [("a", 3)] * 3 + [("b", 3)] * 6 + [("c", 3)])
    return sqlgain.grow("training", "y", db=con, algorithm="id3", into="tree")


def test_a_tree_alone_needs_no_periods(con, tree):
    (same,) = sqlgain.drift("training", db=con, tree="tree")
    assert (same.attribute, same.adjusted_gain, same.psi) == ("(tree leaves)", 0, 0)
    (moved,) = sqlgain.drift("t", db=con, tree=tree, where="quarter = 3")
    assert moved.psi == pytest.approx(psi((0.6, 0.3), (0.4, 0.6), (0.005, 0.1)))
    assert moved.new_share == pytest.approx(0.1)
    assert by_name(sqlgain.drift("t", db=con, tree=tree, **PERIODS))["(tree leaves)"] == moved


def test_rows_that_c45_shares_out_go_where_the_training_rows_went(con, tree):
    shared = sqlgain.grow("training", "y", db=con, algorithm="c45")
    rows = sqlgain.query("select unnest(['b', null]) as x")
    (drift,) = sqlgain.drift(rows, db=con, tree=shared)
    assert (drift.psi, drift.new_share) == (pytest.approx(psi((0.6, 0.3), (0.4, 0.7))), 0)


def test_the_rows_are_weighted_as_the_trees_were(con):
    make(con, "x text, y text, w int", [("a", "no", 1)] * 30 + [("b", "yes", 5)] * 30)
    weighted = sqlgain.grow("t", "y", db=con, weight="w", algorithm="id3")
    assert sqlgain.drift("t", db=con, tree=weighted)[0].psi == 0
    with pytest.raises(sqlgain.SqlgainError, match='weighted by "w"'):
        sqlgain.drift(sqlgain.query("select x from t"), db=con, tree=weighted)


def test_the_command_prints_a_table_or_json_and_keeps_text_as_text(tmp_path, capsys):
    (tmp_path / "may.csv").write_text('"[b]x\x1b"\n' + "a\nb\n" * 10)
    (tmp_path / "june.csv").write_text('"[b]x\x1b"\n' + "a\nc\n" * 10)
    arguments = ["drift", str(tmp_path / "june.csv"), "--baseline", str(tmp_path / "may.csv")]
    main(arguments)
    assert capsys.readouterr().out.splitlines()[1].startswith("[b]x\\x1b ")
    main([*arguments, "--format", "json"])
    assert json.loads(capsys.readouterr().out)[0]["new_share"] == 0.5


def test_a_measurement_that_is_named_like_a_time_still_drifts():
    columns = "(1 + i % 30) * {0} as response_time, (1 + i % 30) * {0} as cost_per_month"
    old, new = (f"select {columns.format(n)} from range(90) r (i)" for n in (1, 1000))
    drifts = sqlgain.drift(sqlgain.query(new), baseline=sqlgain.query(old))
    assert [(drift.new_share, drift.note) for drift in drifts] == [
        (1, "the sides hardly overlap")
    ] * 2
