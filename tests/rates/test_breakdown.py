"""Breakdowns, against direct counts of the rows that each rule selects."""

import json
import math

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from sqlgain.templates import macros
from tests.helpers.building import make, uniform, yes_no


def draw(con, columns, chance, rows=4000):
    """A table whose `y` is "bad" with that `chance`, and otherwise "good"."""
    con.execute(
        f"create table t as select * exclude (i), if({uniform(99)} < {chance}, 'bad', 'good') as y "
        f"from (select i, {columns} from range({rows}) as r(i))"
    )


def of(bins, attribute):
    return [bin_ for bin_ in bins if bin_.attribute == attribute]


@pytest.mark.parametrize("role", [None, "weight", "frequency"])
def test_every_figure_is_that_of_the_rows_that_the_rule_selects(con, role):
    columns = f"""
        case i % 20 when 0 then null when 1 then 'nan'::double else {uniform(1)} end as x,
        nullif('v' || i % 31, 'v0') as code, 1 + i % 3 as w"""
    draw(con, columns, "0.1 + 0.3 * (coalesce(x, 0) > 0.6)::int + 0.3 * (i % 31 < 9)::int")
    bins = sqlgain.breakdown("t", "y", db=con, exclude="w", **({role: "w"} if role else {}))
    w = "w" if role else "1"
    sums = f"select sum({w}) filter (y = 'bad'), sum({w}) filter (y = 'good') from t where "
    all_bad, all_good = con.execute(sums + "true").fetchone()
    for bin_ in bins:
        bad, good = con.execute(sums + bin_.rule_sql).fetchone()
        rate, woe = bad / (bad + good), math.log((good / all_good) / (bad / all_bad))
        lift, iv = rate * (1 + all_good / all_bad), (good / all_good - bad / all_bad) * woe
        ours = bin_.row_count, bin_.rate, bin_.lift, bin_.woe, bin_.iv
        assert ours == pytest.approx((bad + good, rate, lift, woe, iv), abs=1e-9)
    for name in ("x", "code"):
        assert len(of(bins, name)) > 2 and of(bins, name)[-1].bin == "missing"
        assert sum(bin_.row_count for bin_ in of(bins, name)) == all_bad + all_good
    assert bins.columns == (
        "attribute",
        "bin",
        "rule_sql",
        "row_count",
        "rate",
        "lift",
        "woe",
        "iv",
    )


def test_small_values_with_a_high_rate_come_first_as_one_group(con):
    state = "if(i % 10 = 0, 'small' || i // 10 % 18, 'large' || i // 10 % 32) as state"
    draw(con, state, "if(i % 10 = 0, 0.51, 0.07)", rows=10000)
    high, low = sqlgain.breakdown("t", "y", db=con)
    assert (high.rule_sql.count("small"), high.rule_sql.count("large")) == (18, 0)
    assert (high.rate, low.rate) == pytest.approx((0.51, 0.07), abs=0.04)


def test_noise_has_one_bin_and_the_telling_column_comes_first(con):
    columns = f"{uniform(1)} as noise, 'v' || floor({uniform(2)} * 200) as code, i % 2 = 0 as flag"
    draw(con, columns, "if(flag, 0.2, 0.4)")
    bins = sqlgain.breakdown("t", "y", db=con)
    assert [(bin_.attribute, bin_.bin) for bin_ in bins] == [
        ("flag", "false"),
        ("flag", "true"),
        ("noise", "any value"),
        ("code", "any value"),
    ]


def test_a_peak_is_shown_unless_rates_must_be_in_order(con):
    draw(
        con,
        "i % 100 as x",
        "case when x between 40 and 59 then 0.7 when x > 59 then 0.3 else 0.1 end",
    )
    assert [b.bin for b in sqlgain.breakdown("t", "y", db=con)] == [
        "up to 39",
        "40 to 59",
        "over 59",
    ]
    in_order = sqlgain.breakdown("t", "y", db=con, monotonic=True)
    assert [bin_.bin for bin_ in in_order] == ["up to 39", "over 39"]


def test_max_bins_caps_every_column_but_for_its_missing_values(con):
    draw(con, "nullif(i % 100, 0) as x, 'v' || i % 100 // 20 as band", "i % 100 / 100")
    bins = sqlgain.breakdown("t", "y", db=con, max_bins=3)
    assert (len(of(bins, "x")), len(of(bins, "band"))) == (4, 3)


def test_a_thin_tail_that_holds_the_positives_is_a_bin(con):
    draw(con, "i / 7 as amount", "(i >= 9970)::int", rows=10000)
    assert [(b.row_count, b.rate) for b in sqlgain.breakdown("t", "y", db=con)] == [
        (9970, 0),
        (30, 1),
    ]


def test_a_pure_bin_has_a_finite_weight_of_evidence_of_the_right_sign(con):
    make(con, "x text, y text", yes_no(("all", 4, 0), ("some", 6, 997), ("none", 0, 3)))
    all_, _, none = sqlgain.breakdown("t", "y", db=con)
    assert all_.woe == pytest.approx(math.log((0.5 / 1000) / (4 / 10 + 0.5 / 1000)))
    assert none.woe == pytest.approx(math.log((3 / 1000 + 0.5 / 10) / (0.5 / 10)))
    assert all_.iv > 0 and none.iv > 0


def test_an_identifier_shows_only_whether_it_is_present(con):
    draw(con, "'c' || i as email, if(i % 4 = 0, 'r' || i, null) as refund", "(i % 4 = 0)::int", 800)
    bins = sqlgain.breakdown("t", "y", db=con)
    assert [(b.bin, b.rule_sql, b.rate) for b in bins] == [
        ("any value", '"refund" is not null', 1),
        ("missing", '"refund" is null', 0),
    ]
    assert bins.notices == ('Left out identifiers: "email".',)


def test_more_than_two_classes_need_a_positive_one(con):
    make(con, "x text, y text", [("p", "a"), ("p", "b"), ("q", "c"), ("q", "c")])
    with pytest.raises(SqlgainError, match=r'3 classes.*--positive.*"a", "b", "c"'):
        sqlgain.breakdown("t", "y", db=con)
    assert [b.rate for b in sqlgain.breakdown("t", "y", db=con, positive="a")] == [0.5, 0]
    with pytest.raises(SqlgainError, match='is "c" in every row'):
        sqlgain.breakdown("t", "y", db=con, where="x = 'q'")


def test_a_breakdown_is_stored_and_replaces_only_its_own_kind(con):
    make(con, "x text, y text", yes_no(("p", 4, 9), ("q", 1, 9)))
    con.execute("create table mine as select 1 as bin")
    for _ in range(2):
        bins = sqlgain.breakdown("t", "y", db=con, into="bins", replace=True)
        assert con.execute("from bins").fetchall() == bins.rows()
    with pytest.raises(SqlgainError, match="is not a breakdown"):
        sqlgain.breakdown("t", "y", db=con, into="mine", replace=True)


def test_the_command_prints_values_as_text(tmp_path, capsys):
    path = tmp_path / "t.csv"
    path.write_text("x,y\n" + "=1+[red]\x1b,yes\n=1+[red]\x1b,no\nb,no\nb,no\n" * 5)
    printed = {}
    for format_ in ("table", "csv", "json"):
        main(["breakdown", str(path), "--target", "y", "--format", format_])
        printed[format_] = capsys.readouterr().out
    assert printed["table"].splitlines()[1].split()[:4] == ["x", r"=1+[red]\x1b", "10", "50.0%"]
    assert "x,'=1+[red]" in printed["csv"]
    assert [row["lift"] for row in json.loads(printed["json"])] == [2, 0]


@pytest.mark.parametrize(
    ("low", "high", "type_", "expected"),
    [
        ("0.4731", "0.5212", "double", "0.5"),
        ("-3.2", "0.01", "double", "0"),
        ("1e+300", "inf", "double", "1e+300"),
        ("0.30000000000000004", "0.3000000000000001", "double", "0.30000000000000004"),
        ("0.1", "0.2", "real", "0.1"),
        ("09:41:07.5", "11:12:13", "time", "11:00:00"),
        (
            "2024-03-01 09:30:01+00",
            "2024-03-01 09:50:09+00",
            "timestamptz",
            "2024-03-01 09:50:00+00",
        ),
        ("3", "4", "integer", "3"),
        ("1130", "1470", "bigint", "1200"),
        ("19.99", "24.99", "decimal(8,2)", "20"),
        ("2024-03-01 09:30:00", "2024-03-04 10:00:00", "timestamp", "2024-03-04 00:00:00"),
        ("2024-03-01 09:30:00", "2024-03-01 10:00:00", "timestamp", "2024-03-01 09:30:00"),
    ],
)
def test_a_threshold_is_the_roundest_value_in_its_gap(low, high, type_, expected):
    assert macros().round_between(low, high, type_) == expected


def test_months_are_named_in_words_and_numbered_in_sql(con):
    draw(con, "date '2020-01-01' + (i % 1461)::int as day", "if(month(day) in (8, 12), 0.8, 0.1)")
    bins = of(sqlgain.breakdown("t", "y", db=con), "month(day)")
    assert "Aug or Dec" in [bin_.bin for bin_ in bins]
    (segment,) = sqlgain.segments("t", "y", db=con, k=1, max_conditions=1)
    assert segment.rule_text == "month(day) in {Aug, Dec}"
    selected = con.sql(f"select distinct month(day) from t where {segment.rule_sql} order by 1")
    assert selected.fetchall() == [(8,), (12,)]


def test_a_missing_positive_is_asked_for_before_any_notice(con, caplog):
    con.execute("create table t as select 'c' || i as id, 'v' || i % 3 as y from range(900) r(i)")
    with pytest.raises(SqlgainError, match="has 3 classes"):
        sqlgain.breakdown("t", "y", db=con)
    assert caplog.messages == []
