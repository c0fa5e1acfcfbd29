"""Only `into` writes, and it loses nothing."""

import logging
import sqlite3
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.shop import PEOPLE, contents


@pytest.fixture
def con(con):
    con.execute(f"create table people as {PEOPLE}; create table old as select 42 as kept")
    return con


@pytest.fixture
def path(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute(f"create table people as {PEOPLE}")
    return tmp_path / "shop.duckdb"


def test_nothing_is_written_without_into(con):
    before = contents(con)
    tree = sqlgain.grow("people", "bought", db=con, holdout=0.3)
    sqlgain.rank(con.table("people"), "bought", db=con)
    sqlgain.rank(con.table("people").df(), "bought", db=con)
    tree.predict("people", db=con)
    tree.evaluate(con.table("people"))
    assert contents(con) == before


def test_a_file_is_not_touched_without_into(path):
    before = path.read_bytes()
    sqlgain.grow("people", "bought", db=path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_an_existing_result_is_replaced_only_on_request(con):
    sqlgain.rank("people", "bought", db=con, into="ranking", columns=["age"])
    with pytest.raises(SqlgainError, match=r'"RANKING" already exists.*--replace'):
        sqlgain.rank("people", "bought", db=con, into="RANKING")
    assert con.sql("select attribute from ranking").fetchall() == [("age",)]
    sqlgain.rank("people", "bought", db=con, into="RANKING", replace=True)
    assert con.sql("select count(attribute) from ranking").fetchall() == [(2,)]


SOURCES = {
    "itself": lambda con: "people",
    "other spelling": lambda con: 'memory.MAIN."People"',
    "view": lambda con: "inner_view",
    "nested view": lambda con: "outer_view",
    "query": lambda con: sqlgain.query("select * from PEOPLE"),
    "query on a view": lambda con: sqlgain.query("with a as (from outer_view) from a"),
    "table macro": lambda con: sqlgain.query("from everyone()"),
    "optimised away": lambda con: sqlgain.query(f"({PEOPLE}) union all from people where false"),
    "relation": lambda con: con.view("outer_view").filter("age > 0"),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("into", ["people", "main.PEOPLE"])
def test_a_table_that_the_source_reads_is_never_replaced(con, source, into):
    con.execute("""
        create view inner_view as from people;
        create view outer_view as from inner_view;
        create macro everyone() as table from people""")
    before = contents(con)
    with pytest.raises(SqlgainError, match=r"is the source|source reads"):
        sqlgain.rank(source(con), "bought", db=con, into=into, replace=True)
    assert contents(con) == before


@pytest.mark.parametrize("name", ['a.b "c', "select", "성별 x"])
def test_a_read_table_is_recognised_whatever_its_name(con, name):
    quoted = '"my schema"."' + name.replace('"', '""') + '"'
    con.execute(f'create schema "my schema"; create table {quoted} as from people')
    with pytest.raises(SqlgainError, match="source reads"):
        sqlgain.rank(sqlgain.query(f"from {quoted}"), "bought", db=con, into=quoted, replace=True)


def test_tables_read_by_where_or_beside_a_frame_are_kept(con):
    con.register("frame", con.table("people").df())
    for source, where in [("people", "age < (from old)"), (sqlgain.query("from frame, old"), None)]:
        with pytest.raises(SqlgainError, match='source reads "old"'):
            sqlgain.rank(source, "bought", db=con, where=where, into="old", replace=True)


def test_a_relation_with_no_db_cannot_replace_its_table(con):
    before = contents(con)
    with pytest.raises(SqlgainError, match="reads"):
        sqlgain.rank(con.table("people"), "bought", into="people", replace=True)
    assert contents(con) == before


@pytest.mark.parametrize("locked", [False, True])
def test_a_result_is_replaced_unless_the_source_reads_it(con, locked):
    sqlgain.rank("people", "bought", db=con, into="ranking")
    con.execute("create view adults as from people where age > 17")
    con.execute("create view ranked as from people, ranking")
    con.execute(f"set lock_configuration = {locked}")
    frame = pd.DataFrame({"a": ["p", "q"], "bought": ["yes", "no"]})
    options = {"db": con, "into": "ranking", "replace": True}
    for source, rows in [("adults", 2), (frame, 1), (con.table("people"), 2)]:
        sqlgain.rank(source, "bought", **options)
        assert con.sql("select count(gain) from ranking").fetchall() == [(rows,)]
    con.register("frame", frame)
    for source in ("ranked", sqlgain.query("from frame, ranking")):
        with pytest.raises(SqlgainError, match="source reads"):
            sqlgain.rank(source, "bought", **options)


def test_a_path_that_is_open_with_a_locked_configuration_is_read(path):
    with duckdb.connect(path) as con:
        con.execute("set lock_configuration = true")
        assert len(sqlgain.rank("people", "bought", db=path)) == 2


def test_a_relation_with_no_db_replaces_a_result(con):
    for columns in (["age"], ["region"]):
        sqlgain.rank(con.table("people"), "bought", into="ranking", replace=True, columns=columns)
    assert con.sql("select attribute from ranking").fetchall() == [("region",)]


@pytest.mark.parametrize("stored", ["tree", "tree_view", sqlgain.query("from tree")])
def test_predictions_do_not_replace_their_tree(con, stored):
    tree = sqlgain.grow("people", "bought", db=con, into="tree")
    con.execute("create view tree_view as from tree")
    with pytest.raises(SqlgainError, match="not a table of predictions"):
        sqlgain.load(stored, db=con).predict("people", db=con, into="TREE", replace=True)
    assert sqlgain.load("tree", db=con).nodes == tree.nodes


def test_each_kind_of_result_replaces_its_own_kind_alone(con):
    tree = sqlgain.grow("people", "bought", db=con, max_depth=1)
    calls = {"predict": partial(tree.predict, "people", probabilities=True, prefix="My ")}
    for call in (sqlgain.rank, sqlgain.select, sqlgain.pairs, sqlgain.grow):
        calls[call.__name__] = partial(call, "people", "bought")
    for name, call in calls.items():
        call(db=con, into=name)
    before = contents(con)
    for name, call in calls.items():
        for other in {"old", *calls} - {name}:
            with pytest.raises(SqlgainError, match=r"is not a .* that sqlgain wrote"):
                call(db=con, into=other, replace=True)
        call(db=con, into=name, replace=True)
    assert contents(con) == before


@pytest.mark.parametrize(
    "columns",
    [
        "1 as prediction",
        "1 as node_id, 1 as prediction, 1 as confidence",
        "1 as prediction, 1 as confidence, 1 as node_id, 'called' as follow_up",
        "1 as our_prediction, 1 as confidence, 1 as node_id",
    ],
)
def test_a_users_table_with_a_prediction_column_is_not_a_result(con, columns):
    con.execute(f"create table forecasts as select *, {columns} from people")
    tree = sqlgain.grow("people", "bought", db=con, max_depth=0)
    with pytest.raises(SqlgainError, match="not a table of predictions"):
        tree.predict("people", db=con, into="forecasts", replace=True)


def test_a_tree_of_the_first_format_is_replaced(con):
    con.execute((Path(__file__).parents[1] / "fixtures/format_1.sql").read_text(encoding="utf-8"))
    tree = sqlgain.grow("people", "bought", db=con, into="auto_tree", replace=True)
    assert sqlgain.load("auto_tree", db=con).nodes == tree.nodes


def test_a_column_of_another_type_is_not_cast_to_the_old_one(con):
    tree = sqlgain.grow("people", "bought", db=con, max_depth=0)
    for amount in ("1", "1.5::double"):
        source = sqlgain.query(f"select {amount} as amount")
        tree.predict(source, db=con, into="scored", replace=True)
    assert con.sql("select amount from scored").fetchall() == [(1.5,)]


@pytest.mark.parametrize(
    ("into", "message"),
    [
        ("modls.tree", 'no schema "modls". Closest: "models"'),
        ("nowhere.models.tree", 'no schema "nowhere.models"'),
        ("temp.tree", "temporary"),
        ("scratch", "temporary"),
        ("a_view", "is a view"),
        (" ", "must be a table's name"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(con, caplog, into, message):
    con.execute("create schema models; create temp table scratch (a int)")
    con.execute("create view a_view as select 1")
    with caplog.at_level(logging.INFO, "sqlgain"), pytest.raises(SqlgainError, match=message):
        sqlgain.grow("people", "bought", db=con, into=into, replace=True)
    assert caplog.messages == []


def test_into_reaches_other_schemas_and_catalogs(con):
    con.execute("create schema models; attach ':memory:' as other; create schema other.s")
    for into in ["models.tree", "other.tree", "other.s.tree"]:
        tree = sqlgain.grow("people", "bought", db=con, into=into)
        assert sqlgain.load(into, db=con).nodes == tree.nodes


def test_a_read_only_connection_grows_but_does_not_write(path):
    with duckdb.connect(path, read_only=True) as con:
        assert len(sqlgain.grow("people", "bought", db=con).nodes) > 1
        assert len(sqlgain.rank("people", "bought", db=path)) == 2
        for db in (con, path):
            with pytest.raises(SqlgainError, match="database is read-only"):
                sqlgain.grow("people", "bought", db=db, into="tree")


def test_a_path_that_this_process_has_open_is_shared(path):
    with duckdb.connect(path) as con:
        settings = con.sql("from duckdb_settings()").select("name, value").fetchall()
        tree = sqlgain.grow("people", "bought", db=path, into="tree")
        assert sqlgain.load("tree", db=con).nodes == sqlgain.load("tree", db=path).nodes
        assert sqlgain.load("tree", db=con).nodes == tree.nodes
        assert con.sql("from duckdb_settings()").select("name, value").fetchall() == settings


def test_a_new_database_file_is_kept_only_if_the_run_succeeds(tmp_path):
    new, source = tmp_path / "new.duckdb", sqlgain.query(PEOPLE)
    with pytest.raises(SqlgainError, match="no database file"):
        sqlgain.rank(source, "bought", db=new)
    with pytest.raises(SqlgainError, match="no column"):
        sqlgain.grow(source, "bougth", db=new, into="tree")
    with pytest.raises(SqlgainError, match="no rows"):
        sqlgain.grow(source, "bought", db=new, into="tree", where="false")
    assert list(tmp_path.iterdir()) == []
    tree = sqlgain.grow(source, "bought", db=new, into="tree")
    assert sqlgain.load("tree", db=new).nodes == tree.nodes


def test_an_empty_database_file_of_the_user_survives_a_failed_run(tmp_path):
    duckdb.connect(tmp_path / "empty.duckdb").close()
    with pytest.raises(SqlgainError, match="no table"):
        sqlgain.grow("people", "bought", db=tmp_path / "empty.duckdb", into="tree")
    assert (tmp_path / "empty.duckdb").exists()


@pytest.mark.parametrize("into", [None, "tree"])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rows.csv", "not a DuckDB database"),
        ("rows.parquet", "not a DuckDB database"),
        ("blank.db", "not a DuckDB database"),
        ("lite.db", "is a SQLite database.*sqlite:///"),
        ("folder", "is a folder"),
        ("absent/new.db", "no folder|no database file"),
        ("cut.duckdb", "Cannot open"),
    ],
)
def test_a_db_that_is_no_database_is_refused_and_left_alone(
    con, tmp_path, path, name, message, into
):
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    (tmp_path / "blank.db").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "cut.duckdb").write_bytes(path.read_bytes()[:5000])
    con.table("people").write_parquet(str(tmp_path / "rows.parquet"))
    lite = sqlite3.connect(tmp_path / "lite.db")
    lite.executescript("create table people (a)")
    lite.close()

    def files():
        return {file: file.is_file() and file.read_bytes() for file in tmp_path.rglob("*")}

    before = files()
    with pytest.raises(SqlgainError, match=message):
        sqlgain.grow(sqlgain.query(PEOPLE), "bought", db=tmp_path / name, into=into)
    assert files() == before


def test_its_own_connection_spills_elsewhere_and_installs_nothing(path):
    settings = sqlgain.query("""
        select current_setting('temp_directory') as spill,
            current_setting('autoinstall_known_extensions') as installs, * from people limit 1""")
    (row,) = sqlgain.grow("people", "bought", db=path).predict(settings, db=path)
    assert row["installs"] is False
    assert not row["spill"].startswith(str(path.parent))
    assert not Path(row["spill"]).exists()
