"""The two periods: conditions on one source, or a baseline whose columns may differ."""

import pytest

import sqlgain
from sqlgain import SqlgainError, query
from tests.helpers.building import by_name, make


@pytest.fixture
def con(con):
    make(con, "q int, x text, y int", [(1, "a", 0), (1, "b", 1), (2, "a", 1), (3, "a", None)])
    return con


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to compare"),
        ({"before": "q = 1"}, "Say what to compare"),
        ({"before": "q = 1", "after": "q = 2", "baseline": "t"}, "Say what to compare"),
        ({"before": "q = 0", "after": "q = 2"}, r"no rows that meet before \(--before\)"),
        ({"before": "q = 1", "after": "q = 9"}, r"no rows that meet after \(--after\)"),
        ({"before": "q <= 2", "after": "q >= 2"}, "both choose 1 row"),
        ({"before": "quarter = 1", "after": "q = 2"}, "quarter"),
        ({"baseline": query("select * from t where false")}, "The baseline has no rows"),
        ({"baseline": "nowhere"}, "nowhere"),
    ],
)
def test_periods_that_cannot_be_compared_are_refused(con, options, message):
    with pytest.raises(SqlgainError, match=message):
        sqlgain.compare("t", "y", db=con, **options)
    with pytest.raises(SqlgainError, match=message):
        sqlgain.drift("t", db=con, **options)


def test_a_period_must_have_the_target(con):
    with pytest.raises(SqlgainError, match='"after" period has a value for "y"'):
        sqlgain.compare("t", "y", db=con, before="q = 1", after="q = 3 -- the last")
    with pytest.raises(SqlgainError, match='The baseline has no column "y"'):
        sqlgain.compare("t", "y", db=con, baseline=query("select x from t"))
    with pytest.raises(SqlgainError, match="integer, but text in the baseline"):
        sqlgain.compare("t", "y", db=con, baseline=query("select x, x as y from t"))


def test_columns_are_matched_by_name_and_read_in_one_type(con):
    old = """select 'a' as gone, (i % 2)::tinyint as N, (i % 3 / 10)::real as f, 'x' as kind,
        null::text as filled, '2024-01-0' || 1 + i % 2 as d, 'a'::enum('a') as e
        from range(12) r (i)"""
    new = """select i % 2 as n, i % 3 / 10 as f, 1 as kind, 5 as filled, 1 as added, 'a' as e,
        date '2024-01-01' + (i % 2)::int as d from range(12) r (i)"""
    drifts = sqlgain.drift(query(new), baseline=query(old), db=con, nominal=["added"])
    assert {d.attribute: d.psi > 0 for d in drifts} == {
        **dict.fromkeys(["n", "f", "d", "e"], False),
        "filled": True,
    }
    assert drifts.notices == (
        'Left out (not in the baseline): "added".',
        'Left out (only in the baseline): "gone".',
        'Left out (integer, but text in the baseline): "kind".',
    )


def test_a_file_with_options_of_its_own_is_a_baseline_for_a_table(con, tmp_path):
    (tmp_path / "old.csv").write_text("x|q\na|1\na|2\n")
    drifts = sqlgain.drift("t", baseline=tmp_path / "old.csv", db=con, delimiter="|", exclude=["y"])
    assert (by_name(drifts)["x"].new_share, drifts.notices) == (0.25, ())


def test_a_data_frame_is_a_baseline_and_where_applies_to_both(con):
    frame = con.sql("select * from t").to_arrow_table()
    drifts = sqlgain.drift("t", baseline=frame, db=con, where="q < 3")
    assert [drift.psi for drift in drifts] == [0, 0, 0]


def test_into_replaces_only_a_result_of_the_same_call_and_never_the_baseline(con):
    options = {"db": con, "before": "q = 1", "after": "q = 2", "into": "result", "replace": True}
    for _ in range(2):
        drifts = sqlgain.drift("t", **options)
    assert con.sql("from result").fetchall() == drifts.rows()
    with pytest.raises(SqlgainError, match="is not a comparison"):
        sqlgain.compare("t", "y", **options)
    con.execute("create table copy as from result")
    with pytest.raises(SqlgainError, match='reads "result"'):
        sqlgain.drift("copy", baseline="result", db=con, into="result", replace=True)


def test_two_relations_need_their_connection(con):
    old, new = con.sql("from t where q = 1"), con.sql("from t where q = 2")
    assert sqlgain.compare(new, "y", baseline=old, db=con, positive=1).change == 0.5
    assert by_name(sqlgain.drift(new, baseline="t"))["x"].psi > 0
    for baseline in (old, old.to_arrow_table()):
        with pytest.raises(SqlgainError, match="pass its connection as db"):
            sqlgain.drift(new, baseline=baseline)


def test_a_mistyped_name_offers_the_users_columns_and_spares_the_transaction(con):
    con.begin()
    with pytest.raises(SqlgainError, match=r'Choose from "q", "x", "y"\.$'):
        sqlgain.drift("t", db=con, before="q = 1", after="q = 2", exclude=["nope"])
    with pytest.raises(SqlgainError, match="nope"):
        sqlgain.drift("t", db=con, before="q = 1", after="nope = 2")
    assert con.sql("select count(*) from t").fetchall() == [(4,)]
