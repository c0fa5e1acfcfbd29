"""What is left after a failure, on every engine."""

import logging
import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_tree
from tests.conformance.conftest import SERVERS
from tests.servers.relay import relay

STUMP = {"columns": ["flag"], "max_depth": 1}
#: Joins of `large` with itself that would take hours. Describing them takes no time.
ENDLESS = "(select max(a.i * b.i % 7 + c.i) from large as a, large as b, large as c)"


@contextmanager
def when_logged(pattern, action):
    """Call `action` just before the first statement that matches `pattern`."""
    log, pending = logging.getLogger("sqlgain.sql"), [action]

    def watch(record):
        if pending and re.search(pattern, record.getMessage()):
            pending.pop()()

    log.addFilter(watch)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.removeFilter(watch)
        log.setLevel(logging.NOTSET)
    assert not pending


def stored_stump(site, table):
    return sqlgain.grow("mixed", "Target", db=site.db, into=table, columns=["order"], max_depth=0)


def stored_scores(site, table, query):
    """Score `query` into `table`. Gives the tree, and the table's rows."""
    tree = sqlgain.grow("mixed", "Target", db=site.db, columns=["order"], max_depth=0)
    tree.predict(sqlgain.query(query), db=site.db, into=table)
    return tree, site.run(f"select * from {table}")


@pytest.mark.parametrize("column", ["same", "other"])
def test_a_write_that_fails_part_way_keeps_the_old_table(site, column):
    # Only its last row overflows, or is malformed.
    bad = (
        "json(case when n = 329 then '{' else '1' end)"
        if site.dialect == "sqlite"
        else "(n + 9223372036854775479)"
    )
    if site.dialect == "snowflake":
        # Its whole numbers have 38 digits.
        bad = "cast(case when n = 329 then 'malformed' else '1' end as bigint)"
    table = f"kept_{column}"
    tree, old = stored_scores(site, table, f"select {bad} as same from numbers where n = 1")
    failing = sqlgain.query(f"select {bad} as {column} from numbers")
    is_tried = column == "same" or site.remakes_results
    cause = "(?i)overflow|out of range|malformed" if is_tried else "would lose"
    with pytest.raises(SqlgainError, match=cause):
        tree.predict(failing, db=site.db, into=table, replace=True)
    assert site.run(f"select * from {table}") == old


@pytest.mark.parametrize("site", ["sqlite", *SERVERS], indirect=True)
def test_ctrl_c_stops_the_statement_and_keeps_the_old_table(site):
    tree, old = stored_scores(site, "interrupted", "select min(ticket) as ticket from mixed")
    endless = sqlgain.query(f"select 'x' as ticket from numbers where n < {ENDLESS}")
    if site.dialect == "spark":
        # Spark cannot stop a task inside a join of this kind, even once its job is cancelled.
        endless = sqlgain.query("select 'x' as x from range(1000000000000000) where sin(id) > 1")
    if site.dialect == "sqlite":
        # Reading a query's types runs it there, unless its columns are declared text.
        endless = sqlgain.query(f"select ticket from mixed where flag < {ENDLESS}")
    press = threading.Timer(
        3 if site.dialect == "spark" else 0.5, os.kill, [os.getpid(), signal.SIGINT]
    )
    with when_logged("sqlgain_prediction", press.start), pytest.raises(KeyboardInterrupt):
        tree.predict(endless, db=site.db, into="interrupted", replace=True)
    site.wait_until_idle()
    assert site.run("select * from interrupted") == old


def test_runs_at_once_do_not_collide(site, duck):
    def grow(column):
        options = {"columns": [column], "max_depth": 1}
        sqlgain.grow("mixed", "Target", db=site.db, into=f"by_{column}", **options)
        assert_same_tree(
            sqlgain.load(f"by_{column}", db=site.db),
            sqlgain.grow("mixed", "Target", db=duck.db, **options),
        )

    with ThreadPoolExecutor() as pool:
        list(pool.map(grow, ["order", "flag"]))


@pytest.mark.parametrize("server", SERVERS)
def test_a_cut_connection_is_named_and_keeps_the_old_tree(server, request):
    site = request.getfixturevalue(server)
    old = stored_stump(site, "cut_tree")
    port = re.search(r"127.0.0.1:(\d+)", site.url)[1]
    with relay(int(port)) as (relayed, cut):
        url = site.url.replace(f":{port}", f":{relayed}")
        with when_logged("rule_sql", cut), pytest.raises(SqlgainError, match="No connection to"):
            sqlgain.grow("mixed", "Target", db=url, into="cut_tree", replace=True, **STUMP)
    assert sqlgain.load("cut_tree", db=site.db).nodes == old.nodes
    with pytest.raises(SqlgainError, match=r"Cannot connect|No connection"):
        sqlgain.load("cut_tree", db=url)


@pytest.mark.parametrize("server", SERVERS[1:])
def test_ctrl_c_between_the_renames_of_a_swap_puts_the_old_table_back(server, request):
    site = request.getfixturevalue(server)
    old = stored_stump(site, "swapped_tree")

    def press():
        raise KeyboardInterrupt

    with when_logged("rename to .*swapped_tree", press), pytest.raises(KeyboardInterrupt):
        sqlgain.grow("mixed", "Target", db=site.db, into="swapped_tree", replace=True, **STUMP)
    assert sqlgain.load("swapped_tree", db=site.db).nodes == old.nodes
    assert not [name for name in site.table_names() if name.startswith("sqlgain_")]
