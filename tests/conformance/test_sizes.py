"""Tables near the stated limits, on the engines whose own limits are lowest."""

import logging
import sqlite3
from contextlib import closing

import pytest

import sqlgain
from tests.conformance import tables
from tests.conformance.comparing import assert_same_records, assert_same_tree


@pytest.mark.servers
def test_postgres_holds_out_rows_of_900_text_columns(postgres, duck):
    for site in (postgres, duck):
        site.create("wide_900", *tables.wide_table(900))
    ours, theirs = (
        sqlgain.grow("wide_900", "y", db=site.db, holdout=0.25, algorithm="id3", max_depth=1)
        for site in (postgres, duck)
    )
    assert_same_tree(ours, theirs)
    assert ours.holdout.row_count == 3


@pytest.mark.servers
def test_postgres_frees_a_levels_rows_before_the_next_is_counted(postgres):
    sizes = []

    class Watcher(logging.Handler):
        def emit(self, record):
            sizes.append(postgres.run("select pg_database_size(current_database())")[0][0])

    log, watcher = logging.getLogger("sqlgain.progress"), Watcher()
    level = log.level
    log.addHandler(watcher)
    log.setLevel(logging.INFO)
    try:
        tree = sqlgain.grow("large", "y", db=postgres.db, algorithm="id3", max_depth=10)
    finally:
        log.removeHandler(watcher)
        log.setLevel(level)
    assert max(node.depth for node in tree.nodes) == 10
    assert max(sizes) - sizes[0] < 2 * postgres.run("select pg_table_size('large')")[0][0]


def sqlite_file(path, query):
    with closing(sqlite3.connect(path)) as con:
        con.execute(f"create table t as {query}")
    return f"sqlite:///{path}"


def counting(rows):
    return f"with recursive r(i) as (select 0 union all select i + 1 from r where i < {rows - 1})"


@pytest.mark.slow
def test_sqlite_grows_on_1000_classes(tmp_path):
    query = f"{counting(3000)} select 'k' || (i % 1000) as y, 'v' || (i % 1000 / 500) as x from r"
    db = sqlite_file(tmp_path / "classes.sqlite", query)
    assert sqlgain.rank("t", "y", db=db)[0].gain == pytest.approx(1)
    assert len(sqlgain.grow("t", "y", db=db, algorithm="id3").nodes) == 3


@pytest.mark.slow
def test_sqlite_bins_34_columns_that_lie_far_from_zero(tmp_path):
    columns = ", ".join(f"1700000000 + i * {7919 + 2 * n} % 100003 as t{n}" for n in range(34))
    query = f"{counting(101_000)} select {columns}, i * 7919 % 100003 > 31234 as y from r"
    db = sqlite_file(tmp_path / "epochs.sqlite", query)
    tree = sqlgain.grow("t", "y", db=db, numeric=[f"t{n}" for n in range(34)], max_depth=1)
    assert [(node.attribute, node.value) for node in tree.nodes[1:]] == [("t0", "1700031234")] * 2


def test_the_midpoint_of_two_large_integers_is_exact(site, duck):
    rows = "select 3000000000000 + n % 2 * 3 as x, n % 2 as y from numbers"
    ours, theirs = (sqlgain.rank(where.query(rows), "y", db=where.db) for where in (site, duck))
    assert_same_records(ours, theirs, site)
    assert ours[0].cuts == "[3000000000001.5]"


def test_means_and_date_parts_are_alike(site, duck):
    rows = 4000 if site.has_all_of_large else 900
    days = f"select i % 900 as day, colour, skewed from large where i < {rows}"
    moments = {
        "sqlite": "datetime('2021-01-01', (day * 25) || ' hours')",
        "spark": "timestamp_ntz '2021-01-01 00:00:00' + day * 25 * interval '1' hour",
        "snowflake": "dateadd(hour, day * 25, timestamp '2021-01-01 00:00:00')",
        "bigquery": "timestamp '2021-01-01 00:00:00' + interval (day * 25) hour",
    }
    usual = "timestamp '2021-01-01 00:00:00' + day * 25 * interval '1' hour"

    def source(where):
        return where.query(f"""
            select {moments.get(where.dialect, usual)} as at_time, colour, day % 7 as rest,
                coalesce(skewed, 0) / 1000 + case when day % 24 < 6 then 30 else 0 end as y
            from ({days}) as days
        """)

    ours, theirs = (sqlgain.rank(source(where), "y", db=where.db) for where in (site, duck))
    assert_same_records(ours, theirs, site)
    assert ours[0].attribute.lower() == "hour(at_time)"
    ours, theirs = (
        sqlgain.grow(source(where), "y", db=where.db, max_depth=2) for where in (site, duck)
    )
    assert_same_tree(ours, theirs)
