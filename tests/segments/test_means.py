"""Segments of a numeric target, and of the parts of a date."""

import pytest

import sqlgain
from tests.helpers.building import uniform
from tests.segments.test_segments import COLUMNS, conditions

pytestmark = pytest.mark.slow
NORMAL = f"sqrt(-2 * ln(1 - {uniform(11)})) * cos(2 * pi() * {uniform(12)})"


def draw(con, y, rows="6000", columns=COLUMNS):
    drawn = f"select i, {columns} from range({rows}) as r(i)"
    con.execute(f"create or replace table t as select * exclude (i), {y} as y from ({drawn})")


@pytest.mark.parametrize("extreme", [0, 1e7])
def test_a_high_mean_is_found_and_reported_exactly_despite_huge_values(con, extreme):
    draw(
        con,
        f"50 + {NORMAL} + 3 * (x > 0.7 and letter = 'b')::int + (i % 2000 = 0)::int * {extreme}",
    )
    found = sqlgain.segments("t", "y", db=con, holdout_where="w = 3")
    (segment,) = found
    assert conditions(segment) == {"x > 0.7", "letter = b"}
    assert found.columns[4:] == ("mean", "lift", "excess", "holdout_rows", "holdout_mean")
    rule = segment.rule_sql
    overall, mean, held = (
        con.execute(f"select avg(y) from t where {where}").fetchone()[0]
        for where in ("w < 3", f"w < 3 and {rule}", f"w = 3 and {rule}")
    )
    ours = segment.mean, segment.lift, segment.excess, segment.holdout_mean
    assert ours == pytest.approx((mean, mean / overall, segment.row_count * (mean - overall), held))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("rows", [80, 3000])
def test_long_tailed_noise_has_no_segments(con, sign, rows):
    for seed in range(3):
        draw(con, f"{sign} * exp(2 * {NORMAL})", f"{seed * rows}, {(seed + 1) * rows}")
        assert sqlgain.segments("t", "y", db=con) == []


def test_a_segment_may_test_the_hour_of_a_timestamp(con):
    moment = f"timestamp '2024-01-01' + to_seconds({uniform(1)} * 3e7) as placed"
    draw(con, f"{uniform(2)} < if(hour(placed) > 17, 0.6, 0.1)", columns=moment)
    (segment,) = sqlgain.segments("t", "y", db=con, holdout=0.2)
    assert segment.rule_text == "hour(placed) > 17"
    ((rows,),) = con.execute(f"select count(*) from t where {segment.rule_sql}").fetchall()
    assert rows == segment.row_count + segment.holdout_rows
