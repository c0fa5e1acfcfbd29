"""`compare` accounts for the whole change, finds where it is, and invents nothing."""

import pytest

import sqlgain
from sqlgain.cli import main
from tests.helpers.building import make, uniform
from tests.helpers.changes import PERIODS, is_invented, is_recovered

slow = pytest.mark.slow


def counted(con, *cells):
    """The table `t` from (period, x, rows of yes, rows of no), with a frequency `n`."""
    rows = [(*key, y, n) for *key, yes, no in cells for y, n in (("yes", yes), ("no", no))]
    make(con, "period int, x text, y text, n int", rows)


def generated(con, target, rows=6000, **columns):
    columns = {
        "a": f"'v' || floor({uniform(1)} * 4)::int",
        "b": f"if({uniform(2)} < 0.1, null, floor({uniform(3)} * 50)::int)",
        "noise": f"round({uniform(4)}, 2)",
        **columns,
    }
    listed = ", ".join(f"{sql} as {name}" for name, sql in columns.items())
    con.execute(
        f"create or replace table t as select * exclude (i), {target} as y "
        f"from (select i, i % 2 as period, {listed} from range({rows}) as numbers (i))"
    )


def compare(con, **options):
    return sqlgain.compare("t", "y", db=con, **PERIODS, **options)


def assert_accounts_for_everything(con, result, value):
    """Every part's figures are those that its `rule_sql` gives, and the parts divide the rows."""
    figures = (
        "select count(y) filter (period = 0), count(y) filter (period = 1), "
        f"{value} filter (period = 0), {value} filter (period = 1) from t"
    )
    for part in result:
        found = con.sql(f"{figures} where {part.rule_sql}").fetchall()[0]
        ours = part.rows_before, part.rows_after, part.value_before, part.value_after
        assert ours == pytest.approx(found, rel=1e-11)
        assert part.contribution == pytest.approx(part.mix_effect + part.rate_effect, abs=1e-8)
    rows_before, rows_after, before, after = con.sql(figures).fetchall()[0]
    assert sum(part.rows_before + part.rows_after for part in result) == rows_before + rows_after
    assert (result.value_before, result.value_after) == pytest.approx((before, after), rel=1e-11)
    contributions = sum(part.contribution for part in result)
    assert contributions == pytest.approx(after - before, abs=1e-9, rel=1e-12)


def test_the_effects_follow_their_definitions(con):
    counted(con, (0, "a", 80, 720), (0, "b", 60, 140), (1, "a", 50, 450), (1, "b", 250, 250))
    result = compare(con, frequency="n")
    assert [part.rule_text for part in result] == ["x = b", "x = a"]
    # Overall the rate goes from 0.14 to 0.3, which average 0.22.
    assert result.rows()[0][2:] == pytest.approx(
        (200, 500, 0.3, 0.5, 0.3 * 0.18, 0.35 * 0.2, 0.124)
    )
    assert result.rows()[1][2:] == pytest.approx((800, 500, 0.1, 0.1, 0.3 * 0.12, 0, 0.036))
    assert (result.measure, result.positive) == ("rate", "yes")
    assert [(test.attribute, test.operator, test.value) for test in result.conditions[0]] == [
        ("x", "=", "b")
    ]
    assert result.summary.startswith(
        "The rate of y = yes rose from 14.00% to 30.00% (+16.00 points)"
    )


@pytest.mark.parametrize("measure", ["rate", "sum"])
@pytest.mark.parametrize(("later", "is_chance"), [(120, True), (140, False)])
def test_the_summary_says_if_the_whole_change_is_within_chance(con, measure, later, is_chance):
    counted(con, (0, "a", 100, 900), (1, "a", later, 1000 - later))
    result = compare(con, frequency="n", measure=measure)
    assert result.within_chance is is_chance
    assert ("within chance" in result.summary) is is_chance
    assert ("rose" in result.summary) is not is_chance


@pytest.mark.parametrize(("rise", "is_chance"), [(0, True), (0.05, False)])
def test_a_mean_is_within_chance_unless_it_moved_whatever_the_scale_of_weights(
    con, rise, is_chance
):
    generated(con, f"{uniform(9)} + {rise} * period", w="1000")
    assert compare(con, weight="w", max_depth=0).within_chance is is_chance


def test_a_shift_in_mix_is_all_mix_and_a_new_group_is_too(con):
    counted(con, (0, "old", 100, 900), (1, "old", 80, 720), (1, "new", 100, 100))
    result = compare(con, frequency="n")
    new = result[0]
    assert (new.rule_text, new.rows_before, new.value_before) == ("x = new", 0, None)
    assert (result.mix_effect, result.rate_effect) == pytest.approx((0.08, 0), abs=1e-12)


def test_a_shift_that_does_not_move_the_rate_gets_no_part_but_moves_a_total(con):
    counted(con, (0, "a", 80, 720), (0, "b", 20, 180), (1, "a", 80, 720), (1, "b", 90, 810))
    assert [part.rule_text for part in compare(con, frequency="n")] == ["all rows"]
    total = compare(con, frequency="n", measure="sum")
    assert total.rows()[0][2:] == pytest.approx((200, 900, 20, 90, 70, 0, 70))


def test_a_weight_is_no_evidence(con):
    counted(con, (0, "a", 100, 900), (0, "b", 100, 900), (1, "a", 100, 900), (1, "b", 500, 500))
    assert len(compare(con, weight="n")) == 1


@slow
@pytest.mark.parametrize(
    ("target", "options", "value"),
    [
        (f"{uniform(9)} < 0.1 + 0.4 * HIT", {}, "avg(y::int)"),
        (
            f"['p', 'q', 'r'][1 + floor({uniform(9)} * (3 - 2 * HIT))::int]",
            {"positive": "p"},
            "avg((y = 'p')::int)",
        ),
        (f"1 + floor({uniform(9)} * 4 + 2 * HIT)::int", {}, "avg(y)"),
        (f"1 + floor({uniform(9)} * 4 + 2 * HIT)::int", {"measure": "sum"}, "sum(y)"),
        (f"round(1e6 + 40 * {uniform(9)} + 30 * HIT, 2)", {}, "favg(y)"),
        (f"round(40 * {uniform(9)} + 30 * HIT, 2)", {"measure": "sum"}, "sum(y)"),
    ],
    ids=["rate", "one class of three", "mean of ratings", "total of ratings", "mean", "total"],
)
def test_a_change_in_two_columns_is_found(con, target, options, value):
    hit = "(period = 1 and a = 'v2' and coalesce(b > 34, true))::int"
    generated(con, f"case when i % 101 > 0 then {target.replace('HIT', hit)} end")
    result = compare(con, **options)
    assert len(result) == 3
    assert set(result[0].rule_text.split(" and ")) == {"a = v2", "(b > 34 or missing)"}
    assert_accounts_for_everything(con, result, value)


@slow
def test_opposite_changes_that_cancel_in_every_single_column_are_found(con):
    sign = "if((a < 'v2') = (c = 1), 1, -1)"
    generated(con, f"{uniform(9)} < 0.3 + 0.15 * period * {sign}", c=f"({uniform(5)} < 0.5)::int")
    result = compare(con)
    assert [{test.attribute for test in tests} for tests in result.conditions] == [{"a", "c"}] * 4


@slow
def test_a_change_that_is_the_same_everywhere_is_one_part(con):
    generated(con, f"{uniform(9)} < 0.01 + 0.03 * period", rows=20_000)
    result = compare(con)
    assert [(part.rule_sql, part.mix_effect) for part in result] == [("1 = 1", 0)]
    assert result.conditions == ((),)


@slow
def test_columns_that_only_tell_the_period_are_left_out(con):
    day = "date '2024-01-01' + (i % 2 * 90 + i // 2 % 90)::int"
    generated(con, f"{uniform(9)} < 0.1 + 0.1 * period", day=day, release="'r' || i % 6")
    result = compare(con)
    assert len(result) == 1
    assert (
        'Left out columns that only tell the two sides apart: "period", "day", "release".'
        in result.notices
    )


@slow
def test_rows_of_one_unit_are_one_piece_of_evidence(con):
    generated(con, f"{uniform(9)} < 0.3", rows=300)
    con.execute("create or replace table t as select t.*, t.rowid as person from t, range(30)")
    assert len(compare(con, unit="person")) == 1


@slow
def test_max_leaves_keeps_the_strongest_parts(con):
    generated(
        con, f"{uniform(9)} < 0.1 + period * (0.5 * (a = 'v0')::int + 0.3 * (noise > 0.5)::int)"
    )
    assert len(compare(con)) > 2
    result = compare(con, max_leaves=2)
    assert {part.rule_text for part in result} == {"a = v0", "a in {v1, v2, v3}"}
    assert_accounts_for_everything(con, result, "avg(y::int)")


def test_several_classes_need_a_positive_one(con):
    make(con, "period int, y text", [(0, "a"), (0, "b"), (1, "c")])
    with pytest.raises(sqlgain.SqlgainError, match=r"3 classes.*positive"):
        compare(con)
    assert compare(con, positive="c").change == 1


def test_the_command_opens_with_the_change(con, tmp_path, capsys):
    counted(
        con, (0, "a", 80, 720), (0, "[b]\x1b", 60, 140), (1, "a", 50, 450), (1, "[b]\x1b", 150, 350)
    )
    con.execute(f"copy t to '{tmp_path / 't.parquet'}'")
    periods = ["--before", "period = 0", "--after", "period = 1"]
    main(["compare", str(tmp_path / "t.parquet"), "--target", "y", "--frequency", "n", *periods])
    sentence, _, _, first, _ = capsys.readouterr().out.splitlines()
    assert sentence == (
        "The rate of y = yes rose from 14.00% to 20.00% (+6.00 points). Of that, +6.00 points is "
        "mix (rows moving between parts) and 0.00 points is rate (change within parts)."
    )
    assert " ".join(first.split()) == '+3.90 +3.90 0.00 30.00% 30.00% 200 500 x = "[b]\\u001b"'


@slow
def test_planted_changes_are_recovered_and_none_is_invented():
    seeds, sizes = range(20), (3_000, 6_000)
    assert sum(is_recovered(seed, sizes=sizes) for seed in seeds) >= 18
    assert sum(is_invented(seed, sizes=sizes) for seed in seeds) <= 1


@slow
def test_a_mix_is_cut_where_the_rate_steps_and_a_leak_is_pointed_out(con):
    generated(con, "delay > 80", delay=f"floor({uniform(5)} * 100 + 10 * period)::int")
    result = compare(con)
    assert [float(test.value) for (test,) in result.conditions] == pytest.approx([80, 80], abs=1)
    assert result.mix_effect == pytest.approx(result.change, rel=0.05)
    assert result.notices[-1].startswith('Possible leak: "delay"')


@slow
def test_codes_are_grouped_in_few_words_and_customers_are_not(con):
    keys = {"store_id": f"floor({uniform(5)} * 30)::int", "customer_id": "i // 8"}
    generated(con, f"{uniform(9)} < 0.1 + 0.5 * period * (store_id in (17, 23))::int", **keys)
    result = compare(con)
    assert [part.rule_text for part in result] == [
        "store_id in {17, 23}",
        "store_id not in {17, 23}",
    ]
    assert 'Left out the values of identifiers: "customer_id".' in result.notices
    assert_accounts_for_everything(con, result, "avg(y::int)")


@slow
def test_a_few_heavy_rows_neither_make_parts_nor_tell_the_period(con):
    generated(con, f"{uniform(9)} < 0.2", w=f"1 / {uniform(5)} ** 3", other=uniform(6))
    result = compare(con, weight="w")
    assert len(result) == 1
    assert result.notices == ('Left out columns that only tell the two sides apart: "period".',)


@slow
@pytest.mark.parametrize("measure", ["mean", "sum"])
def test_a_few_huge_values_neither_make_parts_nor_hide_one(con, measure):
    amount = f"if(i in (1, 3, 5), 1e6, round(-40 * ln(1 - {uniform(9)}), 2))"
    value = "avg(y)" if measure == "mean" else "sum(y)"
    generated(con, amount)
    assert len(compare(con, measure=measure)) == 1
    generated(con, f"{amount} + 30 * period * (a = 'v2')::int")
    result = compare(con, measure=measure)
    assert {part.rule_text for part in result} == {"a = v2", "a in {v0, v1, v3}"}
    assert_accounts_for_everything(con, result, value)


def test_a_total_adds_up_with_parts_that_come_and_go(con):
    con.execute(
        "create table t as select i % 2 as period, ['same', ['gone', 'new'][1 + period]]"
        "[1 + (i % 10 < 2)::int] as x, if(x = 'gone', 0, i % 97 + 0.25) as y from range(2000) r (i)"
    )
    result = compare(con, measure="sum")
    parts = {part.rule_text: part for part in result}
    assert (parts["x = new"].value_before, parts["x = new"].rate_effect) == (0, 0)
    assert (
        parts["x = new"].contribution
        == con.sql("select sum(y) from t where x = 'new'").fetchall()[0][0]
    )
    assert sum(part.contribution for part in result) == result.change


@slow
def test_a_change_at_weekends_is_found_from_a_timestamp(con):
    moment = "timestamp '2024-01-01' + to_days((i % 2 * 91)::int) + to_minutes(i // 2 * 43)"
    generated(con, f"{uniform(9)} < 0.1 + 0.3 * period * (isodow(moment) > 5)::int", moment=moment)
    result = compare(con)
    assert [test.attribute for test in result.conditions[0]] == ["weekday(moment)"]
    assert_accounts_for_everything(con, result, "avg(y::int)")
