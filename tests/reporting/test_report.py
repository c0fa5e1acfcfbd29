"""What the report says, and how its file is written."""

import re
from pathlib import Path

import pytest

import sqlgain
from sqlgain.cli import main
from tests.helpers.pages import Page, odd_table

pytestmark = pytest.mark.slow

TINY = sqlgain.query("select 'v' || i % 2 as a, i % 2 = 0 as y from range(12) as t(i)")


@pytest.fixture
def shop(con):
    """Churn is 80% on the monthly plan above age 49, and none otherwise."""
    con.execute("""create table shop as
        select *, plan || '!' as plan_name, case when i >= 1800 then null
            when plan = 'monthly' and age > 49 and i // 180 % 5 > 0 then 'left'
            else 'stayed' end as y
        from (
            select i, 'secret-' || i as email, 777000000 + i as account, 20 + i // 3 % 60 as age,
                ['monthly', 'yearly', null][i % 3 + 1] as plan
            from range(1803) as t(i))""")
    return con


def test_figures_are_those_of_the_table(shop):
    report = sqlgain.report("shop", "y", db=shop, exclude=["i"])
    page = Page(report.html)
    for row in (
        ["monthly", "", "40%", "600"],
        ["yearly", "", "0%", "600"],
        ["missing", "", "0%", "600"],
        ["up to 49", "", "0%", "900"],
        ["over 49", "", "26.7%", "900"],
    ):
        assert page.rows.count(row) == 1
    assert "plan_name adds little to plan" in page.text
    assert "age is over 49 80% are left 300 rows (16.7%) · lift 6.0" in page.text
    assert report.notices == ('Skipped 3 rows with no value for "y".',)
    assert report.notices[0] in page.text


def test_each_rule_has_sql_that_finds_its_rows(con):
    con.register("odd", odd_table())
    page = Page(sqlgain.report("odd", "<b>y", db=con).html)
    for sql, rows in page.groups():
        assert con.sql(f"select count(*) from odd where {sql}").fetchall() == [(rows,)]
    assert sum(rows for _, rows in page.section("tree").groups()) == 1210
    assert page.count("script") == 1
    assert page.count("img") == page.count("i") == 0


@pytest.mark.parametrize(
    "options",
    [
        {"columns": ["email", "account", "plan"], "algorithm": "id3"},
        {"columns": ["email"]},
        {"where": "email <> 'secret-0' and account < 777001700"},
    ],
)
def test_no_value_of_an_identifier_is_shown(shop, options):
    html = sqlgain.report("shop", "y", db=shop, **options).html
    assert "secret-" not in html and "77700" not in html
    assert re.search("only name rows: .*email", Page(html).text)


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_copied_sql_leaves_out_rows_that_lack_a_target(shop, algorithm):
    shop.execute("update shop set y = null where i % 7 = 0")
    page = Page(sqlgain.report("shop", "y", db=shop, exclude=["i"], algorithm=algorithm).html)
    assert "The SQL is for DuckDB" in page.text and len(page.groups()) > 2
    for sql, rows in page.groups():
        assert shop.sql(f"select count(*) from shop where {sql}").fetchall() == [(rows,)]


@pytest.mark.parametrize(
    "cell",
    [
        lambda n: f'"${n * 5 + 0.5:,.2f}"',
        lambda n: f"{n / 4}%",
        lambda n: "NA" if n % 9 == 0 else n // 25,
        lambda n: f"{n % 28 + 1:02}/{n // 40 + 1:02}/2024",
        lambda n: ("low", " LOW", "low")[n % 3] if n <= 250 else "high",
    ],
    ids=["dollars", "percentages", "markers", "dates", "spellings"],
)
def test_copied_sql_runs_on_the_csv_file(con, tmp_path, cell):
    path = tmp_path / "rows.csv"
    lines = (f"{cell(n)},{n % 2},{'' if n % 11 == 0 else n > 250 and n % 2}" for n in range(400))
    path.write_text("x,odd,y\n" + "\n".join(lines).replace("False", "0"))
    groups = Page(sqlgain.report(path, "y").html).groups()
    assert any('"x"' in sql for sql, _ in groups)
    for sql, rows in groups:
        assert con.sql(f"select count(*) from '{path}' where {sql}").fetchall() == [(rows,)]


def test_the_source_is_computed_once(shop):
    seen = []
    shop.create_function("see", lambda i: not seen.append(i), ["bigint"], "boolean")
    sqlgain.report(sqlgain.query("select plan, age, y from shop where see(i)"), "y", db=shop)
    assert sorted(seen) == list(range(1803))


def test_a_large_tree_of_many_classes_is_cut_to_size(con):
    con.execute("""create table t as
        select 'a' || i % 70 as a, 'b' || i // 70 % 12 as b,
            'c' || (i % 70 + i // 70 % 12) % 35 as y
        from range(1680) as t(i)""")
    page = Page(sqlgain.report("t", "y", db=con, algorithm="id3").html)
    assert "into 840 groups" in page.text and "The first 100 of its groups" in page.text
    assert "not drawn" in page.text and "other classes" in page.text and "Rarer" in page.text
    assert page.values("class").count("sg-test") < 700


@pytest.mark.parametrize(
    ("columns", "rows", "options", "said"),
    [
        ("i % 2 as a, i % 2 as y", 12, {}, "With only 12 rows, none could be set aside"),
        ("1 as a, 'x' as y", 1, {}, "no tree to draw"),
        ("i % 3 as a, [i] as nested, i % 2 as y", 300, {}, "no tree to draw or to score"),
        (
            "i % 2 as a, i % 2 as y",
            100,
            {},
            "Possible leak. The outcome is all but given away by a",
        ),
        ("date '2024-01-01' + i::int as a, i / 2 as y", 99, {"target_bins": 3}, "after 2024-03-0"),
    ],
)
def test_unusual_tables_are_explained(columns, rows, options, said):
    source = sqlgain.query(f"select {columns} from range({rows}) as t(i)")
    assert said in Page(sqlgain.report(source, "y", **options).html).text


def test_the_command_replaces_an_earlier_report_and_nothing_else(tmp_path, capsys):
    source, out = tmp_path / "days.csv", tmp_path / "days.html"
    text = "sky,play\n" + "sun,yes\nrain,no\n" * 5
    source.write_text(text)
    for target in ("sky", "play"):
        main(["report", str(source), "--target", target, "--out", str(out)])
    html = out.read_text(encoding="utf-8")
    assert "What explains play? days.csv" in Page(html).text and str(tmp_path) not in html
    assert capsys.readouterr().out == ""
    (tmp_path / "link.html").symlink_to(source)
    for taken in (source, tmp_path / "link.html", tmp_path):
        with pytest.raises(sqlgain.SqlgainError, match="is not a sqlgain report"):
            sqlgain.report(source, "play", out=taken)
    with pytest.raises(sqlgain.SqlgainError, match="There is no folder"):
        sqlgain.report(source, "play", out=tmp_path / "nowhere" / "days.html")
    assert source.read_text() == text


def test_a_failed_write_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    out = tmp_path / "report.html"
    earlier = sqlgain.report(TINY, "y", out=out).html

    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(sqlgain.SqlgainError, match="No space left"):
        sqlgain.report(TINY, "a", out=out)
    assert list(tmp_path.iterdir()) == [out]
    assert out.read_text(encoding="utf-8") == earlier


def test_a_notebook_frames_the_whole_page():
    report = sqlgain.report(TINY, "y")
    assert Page(report._repr_html_()).values("srcdoc") == [report.html + "\n"]


@pytest.mark.parametrize("weight", ["1 + i % 3", "1 + i % 2 / 2"])
def test_weights_do_not_let_identifiers_into_a_report(con, tmp_path, weight):
    columns = f"'user' || i || '@mail' as email, i % 3 as k, {weight} as w, hash(i) % 2 as y"
    rows = sqlgain.query(f"select {columns} from range(400) r(i)")
    sqlgain.report(rows, "y", db=con, weight="w", out=tmp_path / "report.html")
    assert "@mail" not in (tmp_path / "report.html").read_text(encoding="utf-8")
