"""Reports on a stored tree and on a comparison."""

import json

import pytest

import sqlgain
from sqlgain.cli import main
from tests.helpers.pages import Page

pytestmark = pytest.mark.slow

QUARTERS = {"before": "quarter = 2", "after": "quarter = 3"}


@pytest.fixture
def orders(con):
    """A tenth of the orders are returned, but half of those by app in the third quarter."""
    con.execute("""create table orders as
        select 2 + i // 2000 as quarter, ['app', 'web'][i % 2 + 1] as channel,
            'secret-' || i as email, 10 + i % 2 * 50 + i // 20 % 25 as price,
            i // 2 % 10 < if(quarter = 3 and channel = 'app', 5, 1) as returned
        from range(4000) as t(i)""")
    return con


def test_a_stored_tree_is_drawn_and_scored_on_the_source(orders):
    options = {"db": orders, "columns": ["channel"]}
    tree = sqlgain.grow("orders", "returned", where="quarter = 3", into="tree", **options)
    html = sqlgain.report("orders", tree="tree", **options).html
    page = Page(html)
    assert "channel is app 50% are true" in page.section("tree").text
    assert "returned is true in 30% of rows, against 10% elsewhere" in page.text
    assert f"AUC is {tree.evaluate('orders', db=orders).auc:.2f}" in page.text
    assert sqlgain.report("orders", "returned", tree=tree, **options).html == html


@pytest.mark.parametrize(("options", "said"), [({}, "off by 6.24"), ({"target_bins": 2}, "AUC is")])
def test_a_stored_tree_may_be_about_a_number(orders, options, said):
    tree = sqlgain.grow("orders", "price", db=orders, columns=["channel"], **options)
    text = Page(sqlgain.report("orders", tree=tree, db=orders).html).text
    assert "price averages 47.0" in text and said in text


@pytest.mark.parametrize("options", [{}, {"exclude": ["email"]}])
def test_a_stored_tree_shows_no_value_of_an_identifier(orders, options):
    orders.execute("create table few as from orders limit 200")
    tree = sqlgain.grow("few", "returned", db=orders, columns=["email"], algorithm="id3")
    html = sqlgain.report("few", tree=tree, db=orders, **options).html
    assert "secret-" not in html and "email is among certain values" in Page(html).text


def test_values_that_a_stored_tree_has_not_seen_are_counted_but_not_shown(orders):
    orders.execute("create table few as from orders limit 200")
    tree = sqlgain.grow("few", "returned", db=orders, columns=["email"], algorithm="id3")
    with pytest.raises(sqlgain.SqlgainError, match="allow_unseen"):
        sqlgain.report("orders", tree=tree, db=orders)
    page = Page(sqlgain.report("orders", tree=tree, db=orders, allow_unseen=True).html)
    assert "no branch for a value in 3,800 of 4,000 rows" in page.text
    assert "secret-" not in page.html


def test_a_comparison_is_a_waterfall_from_before_to_after(orders):
    page = Page(sqlgain.report("orders", "returned", db=orders, **QUARTERS).html)
    assert "returned is true rose from 10.00% to 30.00% (+20.00 points)" in page.text
    assert "+20.00 points where channel is app: the rate went from 10.00% to 50.00%" in page.text
    assert "2,000 rows before (quarter = 2)" in page.text
    waterfall = page.section("waterfall")
    start, end, xs, widths = (
        *(float(place.rstrip("%")) for place in waterfall.values("cx")),
        *([float(v.rstrip("%")) for v in waterfall.values(name)] for name in ("x", "width")),
    )
    assert xs == [start, end] and widths == pytest.approx([end - start, 0], abs=0.02)
    for sql in map(json.loads, page.values("data-sql")):
        assert orders.sql(f"select count(*) from orders where {sql}").fetchall() == [(2000,)]


def test_a_period_that_names_a_row_is_not_shown(orders):
    periods = {"before": "email < 'secret-2'", "after": "email >= 'secret-2'"}
    page = Page(sqlgain.report("orders", "price", db=orders, measure="sum", **periods).html)
    assert "The total of price rose" in page.text and "secret-" not in page.html


def test_the_command_takes_a_baseline_or_a_tree(orders, tmp_path):
    may, june, tree, out = (
        str(tmp_path / n) for n in ("may.csv", "june.csv", "t.parquet", "r.html")
    )
    for path, quarter in ((may, 2), (june, 3)):
        orders.sql(f"select channel, returned from orders where quarter = {quarter}").to_csv(path)
    main(["report", june, "--baseline", may, "--target", "returned", "--out", out])
    text = Page((tmp_path / "r.html").read_text(encoding="utf-8")).text
    assert "(may.csv)" in text and "+20.00 points" in text and str(tmp_path) not in text
    sqlgain.grow(june, "returned").to_relation().to_parquet(tree)
    main(["report", may, "--tree", tree, "--out", out])
    assert "AUC is 0.50" in Page((tmp_path / "r.html").read_text(encoding="utf-8")).text


def test_options_that_would_go_unheeded_are_refused(orders):
    tree = sqlgain.grow("orders", "returned", db=orders, columns=["channel"])
    for options, cause in [
        ({}, "Name the outcome"),
        ({"tree": tree, "target": "price"}, 'predicts "returned", not "price"'),
        ({"tree": tree, "max_depth": 2}, "stored tree has no use for max_depth"),
        ({"tree": tree, **QUARTERS}, "Give only one"),
        ({"target": "price", "holdout": 0.2, **QUARTERS}, "comparison has no use for holdout"),
        ({"target": "price", "measure": "sum"}, "Say what to compare"),
    ]:
        with pytest.raises(sqlgain.SqlgainError, match=cause):
            sqlgain.report("orders", db=orders, **options)
