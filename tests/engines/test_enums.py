"""A working copy whose text is stored as enums gives the answers of the table that it copies."""

import duckdb
import pytest

import sqlgain
from sqlgain.engines import duck_enums
from sqlgain.engines.workspace import open_workspace
from sqlgain.io import delimited
from sqlgain.options import Options

ROWS = """
    select
        ['a', 'b', 'it''s', null][1 + i % 4] as steady,
        'shop ' || i // 100 as sorted,
        'kind ' || i % if(i < 100, 3, 7) as growing,
        'name ' || i % if(i < 100, 3, 90) as many,
        if(i < 100, null, 'late') as late,
        if(i = 300, 'Zed', if(i % 4 = 0 or i // 100 = 2, 'yes', 'no')) as y
    from range(400) as numbers(i)
"""


@pytest.fixture
def con(monkeypatch):
    monkeypatch.setattr(duck_enums, "FIRST_ROWS", 50)
    monkeypatch.setattr(duck_enums, "MOST_VALUES", 20)
    monkeypatch.setattr(duck_enums, "MANY_ROWS", 100)
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    with duckdb.connect() as connection:
        connection.execute(f"create table t as {ROWS}; create view v as from t")
        yield connection


def copy_of(con, query, texts):
    with open_workspace(con, None, Options()) as workspace:
        table = duck_enums.keep_with_enums(workspace, query, texts, "Copying")
        return workspace.run(f"from {table}"), duck_enums.enum_columns(workspace, table)


def test_values_that_the_first_rows_lack_are_kept(con):
    con.execute("alter table t add odd text")
    con.execute("update t set odd = if(y = 'Zed', 'a' || chr(0), steady)")
    rows, enums = copy_of(con, "from t", con.table("t").columns)
    assert rows == con.execute("from t").fetchall()
    assert enums == {"steady", "growing", "y"}


@pytest.mark.parametrize("query", ["from t order by many", "select distinct * from t"])
def test_a_query_that_must_read_every_row_first_is_not_sampled(con, query):
    assert copy_of(con, query, ["y"])[1] == set()


def test_a_collation_merges_no_values(con):
    con.execute("set default_collation = 'nocase'")
    query = "select if(y = 'no', upper(steady), steady) as text from t"
    assert copy_of(con, query, ["text"]) == (con.execute(query).fetchall(), {"text"})


def test_a_stream_is_read_only_once(con):
    pyarrow = pytest.importorskip("pyarrow")
    con.register("stream", pyarrow.table(con.table("t")).to_reader())
    assert len(copy_of(con, "from stream", ["y"])[0]) == 400


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["view", "file"])
def test_the_ranking_and_the_tree_are_those_of_the_table(con, tmp_path, kind):
    source = "v" if kind == "view" else str(tmp_path / "t.csv")
    con.execute(f"copy t to '{tmp_path / 't.csv'}'")
    assert sqlgain.rank(source, "y", db=con).rows() == sqlgain.rank("t", "y", db=con).rows()
    tree, expected = (sqlgain.grow(rows, "y", db=con, holdout=0.2) for rows in (source, "t"))
    assert len(tree.nodes) > 3
    assert tree.nodes[1:] == expected.nodes[1:]
    tree.predict(source, db=con, into="scored", allow_unseen=True)
    assert {str(type_) for type_ in con.table("scored").types[:6]} == {"VARCHAR"}
