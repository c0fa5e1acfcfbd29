"""SQLite's loose types, its files and its transactions."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy
from hypothesis import given
from hypothesis import strategies as st

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_tree
from tests.conformance.test_faults import STUMP


def database(declared, values, classes):
    """An engine on a table `t` with ten rows for each value of `x`."""
    engine = sqlalchemy.create_engine("sqlite://")
    with engine.begin() as connection:
        connection.exec_driver_sql(f"create table t (x {declared}, y text)")
        rows = list(zip(values, classes, strict=True)) * 10
        connection.exec_driver_sql("insert into t values (?, ?)", rows)
    return engine


@pytest.mark.parametrize(
    ("declared", "values", "kind", "distinct"),
    [
        ("", [1, 2.5, 3], "numeric", 3),
        ("integer", [1, "n/a", 3], "nominal", 3),
        ("text", ["1", "2", "3"], "nominal", 3),
        ("text collate nocase", ["a", "A", "b"], "nominal", 3),
        (
            "datetime",
            ["2024-03-01", "2024-03-01T01:00:00+01:00", "2024-03-01 00:00:00.000001"],
            "numeric",
            2,
        ),
        ("time", ["09:00", "09:00:00.000", "09:00:01"], "numeric", 2),
        ("", [b"a", "a", 1], "nominal", 0),
    ],
)
def test_a_columns_type_comes_from_its_values(declared, values, kind, distinct):
    (score,) = sqlgain.rank("t", "y", db=database(declared, values, "aab"))
    assert (score.kind, score.distinct_values) == (kind, distinct)


@given(
    st.lists(
        st.floats(-1e80, 1e80).filter(lambda x: abs(x) > 1e-80), min_size=2, max_size=2, unique=True
    )
)
@pytest.mark.slow
def test_a_threshold_keeps_every_digit_of_a_double(values):
    engine = database("real", values, "ab")
    tree = sqlgain.grow("t", "y", db=engine, algorithm="id3")
    assert float(tree.nodes[1].value) == min(values)
    assert tree.evaluate("t", db=engine).accuracy == 1


@pytest.mark.parametrize(
    ("grown", "declared", "values"),
    [
        ("i = 1", "integer", [0, 1]),
        ("date '2024-02-29' + i::int", "text", ["2024-02-29", "2024-03-01"]),
    ],
)
def test_integers_and_text_stand_in_for_booleans_and_dates(grown, declared, values):
    rows = f"select {grown} as x, ['a', 'b'][i + 1] as y from range(2) as t(i)"
    tree = sqlgain.grow(sqlgain.query(rows), "y", algorithm="id3")
    assert tree.evaluate("t", db=database(declared, values, "ab")).accuracy == 1


@pytest.mark.parametrize("algorithm", ["auto", "c45", "id3"])
@pytest.mark.slow
def test_whole_trees_of_many_classes_fit_the_parsers_stack(sqlite, duck, algorithm):
    options = {"algorithm": algorithm, "criterion": "gini", "prune": False, "min_leaf": 2}
    ours, theirs = (sqlgain.grow("mixed", "order", db=s.db, **options) for s in (sqlite, duck))
    assert_same_tree(ours, theirs)
    score = ours.evaluate("fresh", db=sqlite.db)
    assert score.confusion == theirs.evaluate("fresh", db=duck.db).confusion
    exported = [
        site.run(f"select ticket, {ours.to_sql(site.dialect)} from fresh")
        for site in (sqlite, duck)
    ]
    assert exported[0] == exported[1]


def test_a_file_is_only_read_and_a_mistyped_one_is_not_made(sqlite, tmp_path):
    before = sqlite.path.read_bytes()
    assert len(sqlgain.grow("mixed", "Target", db=sqlite.path, **STUMP).nodes) == 3
    assert sqlite.path.read_bytes() == before
    with pytest.raises(SqlgainError, match="no database file"):
        sqlgain.rank("mixed", "Target", db=f"sqlite:///{tmp_path}/typo.db")
    assert not list(tmp_path.iterdir())


def test_a_query_only_connection_grows_trees_and_stays_one(sqlite):
    with sqlalchemy.create_engine(sqlite.url).connect() as connection:
        connection.exec_driver_sql("pragma query_only = on")
        assert len(sqlgain.grow("mixed", "Target", db=connection, **STUMP).nodes) == 3
        with pytest.raises(SqlgainError, match="readonly"):
            sqlgain.grow("mixed", "Target", db=connection, into="refused")
        assert connection.exec_driver_sql("pragma query_only").scalar() == 1


def test_the_callers_transaction_is_neither_committed_nor_aborted():
    with database("", [1, 2], "ab").connect() as connection:
        run = connection.exec_driver_sql
        run("insert into t values (3, 'c')")
        with pytest.raises(SqlgainError, match="no such column"):
            sqlgain.grow("t", "y", db=connection, where="absent = 1")
        assert sqlgain.grow("t", "y", db=connection, into="tree").nodes[0].row_count == 21
        connection.rollback()
        assert run("select count(*) from t").scalar() == 20
        assert run("select name from sqlite_master").all() == [("t",)]


def test_a_locked_file_is_named(sqlite):
    with closing(sqlite3.connect(sqlite.path)) as writer:
        writer.execute("begin exclusive")
        with pytest.raises(SqlgainError, match=r"locked\. Wait"):
            sqlgain.rank("mixed", "Target", db=f"{sqlite.url}?timeout=0")
