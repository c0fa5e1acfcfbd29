"""Trino, with and without a place to write."""

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_records, assert_same_tree
from tests.conformance.test_faults import STUMP, when_logged

pytestmark = pytest.mark.servers


def test_a_read_only_user_ranks_and_grows(trino, duck):
    reader = trino.url.replace("tester", "reader")
    ours, theirs = (
        sqlgain.rank("mixed", "Target", db=db, columns=["a-b"]) for db in (reader, duck.db)
    )
    assert_same_records(ours, theirs, trino)
    assert len(sqlgain.grow("mixed", "Target", db=reader, **STUMP).nodes) == 3
    with pytest.raises(SqlgainError, match="Access Denied"):
        sqlgain.grow("mixed", "Target", db=reader, into="refused")


def test_working_tables_go_to_the_scratch_schema_and_are_dropped(trino, duck):
    trino.create_schema("scratch")
    options = {"columns": ["order", "a-b"], "max_depth": 2}
    with when_logged('create table "scratch"', lambda: None):
        tree = sqlgain.grow("mixed", "Target", db=trino.db, scratch_schema="scratch", **options)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **options))
    assert trino.run("show tables in scratch") == []


@pytest.mark.parametrize("into", ["long_tree", "iceberg.long_trees.tree"])
def test_a_tree_longer_than_a_statement_is_stored_with_no_rename(trino, caplog, into):
    caplog.set_level("DEBUG", "sqlgain.sql")
    if into.startswith("iceberg"):
        trino.create_schema("iceberg.long_trees")
        sqlgain.grow("mixed", "Target", db=trino.db, into=into, **STUMP)
    rows = "select rpad(cast(n as varchar), 1500, 'x') as x, n % 2 as y from numbers"
    options = {"algorithm": "id3", "columns": ["x"], "into": into, "replace": True}
    tree = sqlgain.grow(sqlgain.query(rows), "y", db=trino.db, **options)
    assert "rename to" not in caplog.text
    assert len(tree.to_json()) > 1_000_000
    assert sqlgain.load(into, db=trino.db).nodes == tree.nodes


def test_iceberg_replaces_a_table_in_one_step(trino, caplog):
    trino.create_schema("iceberg.lake")
    options = {"db": trino.db, "into": "iceberg.lake.tree", "columns": ["flag"]}
    sqlgain.grow("mixed", "Target", max_depth=0, **options)
    caplog.set_level("DEBUG", "sqlgain.sql")
    tree = sqlgain.grow("mixed", "Target", max_depth=1, replace=True, **options)
    assert "rename to" not in caplog.text
    assert sqlgain.load("iceberg.lake.tree", db=trino.db).nodes == tree.nodes


def test_a_deep_tree_needs_no_scratch_schema(trino, duck):
    source = sqlgain.query("select n * 1.5e0 as x, n % 2 as y from numbers where n < 16")
    ours, theirs = (sqlgain.grow(source, "y", db=s.db, algorithm="id3") for s in (trino, duck))
    assert_same_tree(ours, theirs)
    assert max(node.depth for node in ours.nodes) == 15
