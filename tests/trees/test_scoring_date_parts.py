"""Trees that test the hour, weekday or month of a time."""

import duckdb
import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.building import BUSY, VISITS


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as connection:
        connection.execute(
            f"create table t as select seen as sqlgain_stop, {BUSY} as y from ({VISITS})"
        )
        sqlgain.grow("t", "y", db=connection, into="tree")
        yield connection


@pytest.fixture
def tree(con):
    return sqlgain.load("tree", db=con)


def test_days_and_months_are_named_in_their_order(con, tree):
    for shown in (str(tree), tree.to_rules(), tree.to_dot()):
        assert "{Sat, Sun}" in shown and "{Feb, Nov, Dec}" in shown
    assert "Sat or Sun" in tree._repr_html_()
    assert '["6", "7"]' in [node.value for node in tree.nodes]
    for node in tree.nodes:
        assert len(con.execute(f"from t where {node.rule_sql}").fetchall()) == node.row_count


def test_a_time_and_its_parts_are_read_from_one_column(con, tree, tmp_path):
    assert len({node.attribute for node in tree.nodes[1:]}) == 4
    written = tmp_path / "visits.csv"
    con.execute(f"copy t to '{written}' (timestampformat '%d/%m/%Y %H:%M')")
    for source in ("t", written, con.sql("from t").df()):
        assert tree.evaluate(source, db=con).accuracy == 1
        scored = tree.predict(source, db=con)
        assert scored.columns == ("sqlgain_stop", "y", "prediction", "confidence", "node_id")
        assert all(row["prediction"] == row["y"] for row in scored)


def test_a_part_alone_finds_its_column_in_a_file(con, tmp_path):
    rows = f"select seen::date as day, isodow(seen) = 3 as y from ({VISITS})"
    tree = sqlgain.grow(sqlgain.query(rows), "y", db=con, holdout=0.2)
    assert {node.attribute for node in tree.nodes[1:]} == {"weekday(day)"}
    assert tree.holdout.accuracy == 1
    (tmp_path / "new.csv").write_text("n,DAY\n1,14.01.2026\n2,15.01.2026\n3,\n")
    assert [row["prediction"] for row in tree.predict(tmp_path / "new.csv")] == [True, False, False]
    with pytest.raises(
        SqlgainError, match='integer in column "day", but the tree was grown on date'
    ):
        tree.predict(sqlgain.query("select 3 as day"))


def test_an_unknown_part_is_damage(con):
    edited = """select * replace (replace(model, '"hour"', '"week"') as model) from tree"""
    with pytest.raises(SqlgainError, match=r"damaged.*unknown part of a date"):
        sqlgain.load(sqlgain.query(edited), db=con)
