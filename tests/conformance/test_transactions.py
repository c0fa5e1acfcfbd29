"""What transactions give: results that keep what is theirs, commits, and snapshots."""

import sqlite3
import sys
from contextlib import closing

import pytest
import sqlalchemy

import sqlgain
from sqlgain import SqlgainError
from sqlgain.engines.workspace import open_workspace
from sqlgain.options import Options
from tests.conformance.comparing import assert_same_tree
from tests.conformance.test_faults import when_logged

POSTGRES = pytest.param("postgres", marks=pytest.mark.servers)
#: A target that does not exist shows that a refusal comes before the work.
NO_TARGET = "no such target"


@pytest.fixture(params=["duck", "sqlite", POSTGRES])
def site(request):
    return request.getfixturevalue(request.param)


def rank(db, into, column="flag", target="Target", **options):
    sqlgain.rank("mixed", target, db=db, columns=[column], into=into, replace=True, **options)


def test_a_result_keeps_its_index_and_view_or_is_refused(site):
    rank(site.db, "indexed")
    site.run("create unique index by_attribute on indexed (attribute)")
    site.run("create view best as select attribute from indexed")
    for column in ("flag", "order"):
        rank(site.db, "indexed", column)
    with pytest.raises(SqlgainError, match=r"would lose .*index by_attribute"):
        rank(site.db, "indexed", target=NO_TARGET, by="order")
    assert site.run("select * from best") == [("order",)]
    site.run("drop view best")
    site.run("drop index by_attribute")
    rank(site.db, "indexed", by="order")
    assert len(site.run("select segment from indexed")) > 1


def test_a_result_that_a_foreign_key_references_is_refused(site):
    columns = "rank integer, attribute varchar primary key, adjusted_gain real, gain_ratio real"
    site.run(f"create table referenced ({columns})")
    cascade = "" if site.dialect == "duckdb" else "on delete cascade"
    site.run(f"create table remarks (about varchar references Referenced (attribute) {cascade})")
    with pytest.raises(SqlgainError, match=r"foreign key of .?remarks"):
        rank(site.db, "referenced", target=NO_TARGET)


@pytest.mark.parametrize("lend", ["engine", "connection"])
@pytest.mark.parametrize("event", ["connect", "checkout"])
@pytest.mark.parametrize("site", ["sqlite", POSTGRES], indirect=True)
def test_a_transaction_that_a_listener_opened_is_committed(site, event, lend):
    statement = "begin" if site.dialect == "sqlite" else "set application_name = 'nightly'"
    engine = sqlalchemy.create_engine(site.url, poolclass=sqlalchemy.NullPool)
    # The first connection of an engine is rolled back once its dialect has been set up.
    engine.connect().close()
    sqlalchemy.event.listen(engine, event, lambda driver, *_: driver.execute(statement))
    with engine.connect() as connection:
        rank(engine if lend == "engine" else connection, f"{event}_{lend}")
    assert site.run(f"select attribute from {event}_{lend}") == [("flag",)]


@pytest.mark.skipif(sys.version_info < (3, 12), reason="sqlite3 has no autocommit before 3.12")
def test_sqlite_without_autocommit_is_committed(sqlite):
    engine = sqlalchemy.create_engine(sqlite.url, connect_args={"autocommit": False})
    rank(engine, "never_automatic")
    engine.dispose()
    assert sqlite.run("select attribute from never_automatic") == [("flag",)]


def test_a_transaction_on_the_one_connection_of_an_engine_stays_the_callers():
    engine = sqlalchemy.create_engine("sqlite://")
    with engine.connect() as connection:
        run = connection.exec_driver_sql
        run("create table t (x, y)")
        run("insert into t values (1, 'a'), (2, 'b')")
        sqlgain.rank("t", "y", db=engine, into="ranking")
        connection.rollback()
        assert run("select name from sqlite_master").all() == [("t",)]
        assert run("select * from t").all() == []


def test_rows_written_to_sqlite_during_a_run_are_not_seen(tmp_path):
    path = tmp_path / "busy.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("""
            pragma journal_mode = wal;
            create table t as
            with recursive numbers (n) as
                (select 1 union all select n + 1 from numbers limit 100001)
            select cast(n % 2 as text) as x, cast(n % 2 as text) as y from numbers""")
        expected = sqlgain.grow("t", "y", db=path)
        with when_logged("create temporary table", lambda: writer.execute("update t set x = 'z'")):
            tree = sqlgain.grow("t", "y", db=path, into="tree")
    assert len(expected.nodes) == 3
    assert_same_tree(tree, expected)
    assert sqlgain.load("tree", db=path).nodes == tree.nodes


def has_snapshot(db):
    with open_workspace(db, "mixed", Options()) as workspace:
        return workspace.engine.has_snapshot


def test_a_run_says_whether_it_has_a_snapshot(site):
    assert has_snapshot(site.db)
    if site.dialect == "postgres":
        for level, expected in [("READ COMMITTED", False), ("REPEATABLE READ", True)]:
            with site.db.connect().execution_options(isolation_level=level) as connection:
                connection.exec_driver_sql("select 1")
                assert has_snapshot(connection) is expected
