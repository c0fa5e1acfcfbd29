"""Breakdowns of a numeric target."""

import pytest

import sqlgain
from tests.helpers.building import uniform


def draw(con, y):
    columns = f"i, i % 100 as x, 'v' || floor({uniform(1)} * 30) as code, 1 + i % 3 as w"
    rows = f"select {columns} from range(3000) as r(i)"
    con.execute(f"create table t as select * exclude (i), {y} as y from ({rows})")


@pytest.mark.parametrize("extreme", [0, 1e9])
def test_means_are_those_of_the_rows_and_huge_values_make_no_bins(con, extreme):
    draw(con, f"{uniform(2)} + (x >= 30)::int + (i in (7, 1507))::int * {extreme}")
    bins = sqlgain.breakdown("t", "y", db=con, weight="w")
    assert [bin_.bin for bin_ in bins] == ["up to 29", "over 29", "any value"]
    assert bins.columns[4:] == ("mean", "lift", "woe", "iv")
    for bin_ in bins:
        rows, mean = con.execute(
            f"select sum(w), sum(w * y) / sum(w) from t where {bin_.rule_sql}"
        ).fetchone()
        assert (bin_.row_count, bin_.mean, bin_.lift) == pytest.approx(
            (rows, mean, mean / bins[-1].mean)
        )
        assert bin_.woe is bin_.iv is None


def test_a_mean_below_zero_has_no_lift(con):
    draw(con, f"{uniform(2)} - (x >= 30)::int * 5")
    assert {bin_.lift for bin_ in sqlgain.breakdown("t", "y", db=con, columns="x")} == {None}


def test_a_measurement_has_no_positive_class(con):
    draw(con, uniform(2))
    with pytest.raises(sqlgain.SqlgainError, match="is a measurement"):
        sqlgain.breakdown("t", "y", db=con, positive=1)
