"""Spark's sessions, caches and executors."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_tree
from tests.conformance.sites import DuckSite, SparkSite
from tests.conformance.test_faults import STUMP
from tests.servers.spark import QUICK_START, spark_server

pytestmark = pytest.mark.servers

OPTIONS = {"columns": ["order", "a-b"], "max_depth": 2}


def test_a_run_on_a_data_frame_leaves_no_view_or_setting(spark, duck):
    session = spark.db
    session.conf.set("spark.sql.ansi.enabled", "false")
    try:
        settings = session.conf.getAll
        tree = sqlgain.grow(session.table("mixed"), "Target", **OPTIONS)
        assert session.conf.getAll == settings
        assert not [name for name in spark.table_names() if name.startswith("sqlgain_")]
    finally:
        session.conf.unset("spark.sql.ansi.enabled")
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))


def test_a_level_is_one_job_with_at_most_one_shuffle(spark):
    tracker = spark.db.sparkContext.statusTracker()

    def stages_per_job(depth):
        earlier = set(tracker.getJobIdsForGroup())
        options = {"columns": ["order", "a-b"], "max_depth": depth, "prune": False}
        tree = sqlgain.grow("mixed", "Target", db=spark.db, **options)
        assert max(node.depth for node in tree.nodes) == depth
        # The tracker hears of jobs through a queue.
        spark.db.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
        jobs = sorted(set(tracker.getJobIdsForGroup()) - earlier)
        return [len(tracker.getJobInfo(job).stageIds) for job in jobs]

    shallow, deep = stages_per_job(2), stages_per_job(4)
    assert len(deep) == len(shallow) + 2
    # A shuffle makes a second stage. A table of one partition needs none.
    assert max(deep[-3:]) <= 2


def test_connect_grows_the_same_tree_in_a_scratch_schema(spark, duck):
    spark.create_schema("scratch")
    tree = sqlgain.grow("mixed", "Target", db=spark.url, scratch_schema="scratch", **OPTIONS)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))
    assert spark.run("show tables in scratch") == []


@contextmanager
def connect_session(spark):
    from pyspark.sql.connect.session import SparkSession

    session = SparkSession.Builder().remote(spark.url).create()
    try:
        yield session
    finally:
        session.stop()


def test_connect_grows_the_same_tree_whichever_session_is_active(spark, duck):
    expected = sqlgain.grow("mixed", "Target", db=duck.db, **STUMP)
    with connect_session(spark) as active, connect_session(spark) as other:
        for session in (active, other):
            assert_same_tree(sqlgain.grow("mixed", "Target", db=session, **STUMP), expected)


def refuse(*_, **__):
    raise RuntimeError("[NOT_SUPPORTED] This service does not allow that.")


def test_a_session_without_settings_or_checkpoints_grows_the_same_tree(spark, duck, monkeypatch):
    with connect_session(spark) as session:
        configure, read = session.conf.set, session.conf.get

        def read_few(_, name, *default):
            is_hidden = name.startswith(("spark.sql.parser", "spark.sql.var", "spark.sql.shuffle"))
            return refuse() if is_hidden else read(name, *default)

        with monkeypatch.context() as patch:
            patch.setattr(type(session.conf), "get", read_few)
            patch.setattr(type(session.conf), "set", refuse)
            for method in ("localCheckpoint", "cache", "persist"):
                patch.setattr(type(session.range(0)), method, refuse)
            tree = sqlgain.grow("mixed", "Target", db=session, **OPTIONS)
            assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))
            with pytest.raises(SqlgainError, match=r"take \$\{x\} for a variable"):
                sqlgain.rank(sqlgain.query("select 1 as `${x}`, 1 as y"), "y", db=session)
            configure("spark.sql.parser.escapedStringLiterals", "true")
            with pytest.raises(SqlgainError, match="misreads quoted text"):
                sqlgain.rank("mixed", "Target", db=session)


def test_a_catalog_that_cannot_rename_gets_new_tables_and_keeps_old_ones(spark, monkeypatch):
    run = spark.db.sql
    monkeypatch.setattr(spark.db, "sql", lambda sql: refuse() if "rename to" in sql else run(sql))
    options = {"db": spark.db, "into": "never_renamed", "replace": True, **STUMP}
    tree = sqlgain.grow("mixed", "Target", **options)
    with pytest.raises(SqlgainError, match="neither rename nor replace"):
        sqlgain.grow("mixed", "no such target", **options)
    assert sqlgain.load("never_renamed", db=spark.db).nodes == tree.nodes
    assert not [name for name in spark.table_names() if name.startswith("sqlgain_")]


def grow_on_two_executors():
    with spark_server("local-cluster[2,1,1024]", QUICK_START) as (session, url):
        spark, duck = SparkSite(session, url).fill(), DuckSite().fill()
        options = {"columns": ["skewed", "colour"], "max_depth": 2}
        assert_same_tree(*(sqlgain.grow("large", "y", db=s.db, **options) for s in (spark, duck)))
        # The driver is listed too.
        assert len(session.sparkContext.statusTracker().getExecutorInfos()) == 3


def test_two_executors_grow_the_same_tree(pytestconfig):
    # A process can hold only one Spark.
    code = f"from {__name__} import grow_on_two_executors as grow; grow()"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=pytestconfig.rootpath)
