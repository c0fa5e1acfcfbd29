"""Snowflake's own matters, through its connector on fakesnow."""

import pickle
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_tree
from tests.conformance.test_faults import when_logged
from tests.conformance.warehouse_sites import SnowflakeSite
from tests.servers.processes import HOST, free_port

pytestmark = pytest.mark.warehouses
OPTIONS = {"columns": ["order", "flag"], "max_depth": 2}


@pytest.fixture
def session(snowflake):
    with closing(SnowflakeSite(snowflake.url)) as site:
        yield site


def test_the_callers_transaction_is_read_and_never_committed(session, snowflake, duck):
    session.run("create table ledger as select * from mixed where false")
    session.run("begin")
    session.run("insert into ledger select * from mixed")
    tree = sqlgain.grow("ledger", "Target", db=session.db, scratch_schema="public", **OPTIONS)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))
    with pytest.raises(SqlgainError, match="would commit your open transaction"):
        sqlgain.rank("ledger", "Target", db=session.db, into="ranking")
    session.run("rollback")
    assert snowflake.run("select count(*) from ledger") == [(0,)]


def test_a_replaced_result_is_committed_without_autocommit(session, snowflake):
    session.db.autocommit(False)
    options = {"db": session.db, "into": "committed", "replace": True}
    sqlgain.rank("mixed", "Target", columns="flag", **options)
    with when_logged("^commit$", lambda: None):
        sqlgain.rank("mixed", "Target", columns="order", **options)
    assert snowflake.run("select attribute from committed") == [("ORDER",)]


def test_results_can_be_read_without_quotes(snowflake):
    tree = sqlgain.grow("mixed", "target", db=snowflake.db, into="Plain_Tree", **OPTIONS)
    tree.predict("fresh", db=snowflake.db, into='"kept lower"', probabilities=True)
    assert {"PLAIN_TREE", "kept lower"} <= snowflake.table_names()
    with closing(snowflake.db.cursor()) as cursor:
        nodes, scored = (
            [column.name for column in cursor.describe(f"select * from {table}")]
            for table in ("plain_tree", '"kept lower"')
        )
    assert nodes[:2] == ["NODE_ID", "PARENT_ID"]
    assert {"TICKET", "PREDICTION", "NODE_ID", "probability_it's"} <= set(scored)


def test_names_in_lower_case_and_quotes_stay_so(snowflake):
    rows = 'select n % 2 as "plan", n % 2 as "y" from numbers'
    tree = sqlgain.grow(sqlgain.query(rows), "Y", db=snowflake.db)
    assert (tree.model.target, tree.nodes[1].attribute) == ("y", "plan")
    assert '"plan"' in tree.to_sql() == tree.to_sql("snowflake")


def test_working_tables_go_to_the_scratch_schema_if_one_is_named(session):
    session.create_schema("scratch")
    with when_logged('create temporary table "SCRATCH"."SQLGAIN_', lambda: None):
        sqlgain.rank("mixed", "Target", db=session.db, columns="flag", scratch_schema="scratch")
    assert (
        session.run("select * from information_schema.tables where table_schema = 'SCRATCH'") == []
    )


def test_a_session_without_a_schema_reads_by_full_names(snowflake, duck):
    url = snowflake.url.replace("/SHOP/PUBLIC", "")
    tree = sqlgain.grow("shop.public.mixed", "Target", db=url, **OPTIONS)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))
    with pytest.raises(SqlgainError, match='no table "nowhere'):
        sqlgain.rank("nowhere.public.mixed", "Target", db=url)
    with pytest.raises(SqlgainError, match="End the URL with /database/schema"):
        sqlgain.rank("shop.public.mixed", "Target", db=url, into="ranking")


def test_a_stored_or_pickled_tree_holds_no_password(snowflake):
    tree = sqlgain.grow("mixed", "Target", db=snowflake.url, into="secretless", **OPTIONS)
    assert "hunter2" in snowflake.url
    assert "hunter2" not in f"{snowflake.run('select * from secretless')}{pickle.dumps(tree)}"


@pytest.mark.usefixtures("snowflake")
def test_a_failed_sign_in_shows_no_secret():
    address = f"host={HOST}&port={free_port()}&protocol=http&login_timeout=1"
    with pytest.raises(SqlgainError, match="Cannot connect to Snowflake") as raised:
        sqlgain.rank("t", "y", db=f"snowflake://me:hunter2@account?passcode=hunter3&{address}")
    assert raised.value.__context__ is None
    assert "hunter" not in str(raised.value)


def test_a_closed_connection_is_named(session):
    session.close()
    with pytest.raises(SqlgainError, match="No connection to Snowflake"):
        sqlgain.rank("mixed", "Target", db=session.db)


def run_suite(url):
    command = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/conformance", f"--db={url}"]
    return subprocess.run(
        [sys.executable, *command, "-k", "in_a_schema or source_reads"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_suite_runs_against_a_url_and_leaves_the_schema_empty(snowflake):
    url = snowflake.url.replace("/PUBLIC", "/TRIAL")
    assert "2 passed" in run_suite(url).stdout
    with closing(SnowflakeSite(url)) as trial:
        assert trial.table_names() == set()


def test_the_suite_refuses_a_schema_that_has_tables(snowflake):
    before = snowflake.table_names()
    finished = run_suite(snowflake.url)
    assert "Give it an empty one" in finished.stdout + finished.stderr
    assert snowflake.table_names() == before
