"""Spark's sessions, caches and executors."""

import subprocess
import sys

import pytest

import sqlgain
from tests.conformance.comparing import assert_same_tree
from tests.conformance.sites import DuckSite, SparkSite
from tests.servers.spark import QUICK_START, spark_server

pytestmark = pytest.mark.servers

OPTIONS = {"columns": ["order", "a.b"], "max_depth": 2}


def test_a_run_on_a_data_frame_leaves_no_cache_view_or_setting(spark, duck):
    session = spark.db
    session.conf.set("spark.sql.ansi.enabled", "false")
    try:
        settings, cached = session.conf.getAll, set(session.sparkContext._jsc.getPersistentRDDs())
        tree = sqlgain.grow(session.table("mixed"), "Target", **OPTIONS)
        assert session.conf.getAll == settings
        assert set(session.sparkContext._jsc.getPersistentRDDs()) <= cached
        assert not [name for name in spark.table_names() if name.startswith("sqlgain_")]
    finally:
        session.conf.unset("spark.sql.ansi.enabled")
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))


def test_connect_grows_the_same_tree_in_a_scratch_schema(spark, duck):
    spark.create_schema("scratch")
    tree = sqlgain.grow("mixed", "Target", db=spark.url, scratch_schema="scratch", **OPTIONS)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **OPTIONS))
    assert spark.run("show tables in scratch") == []


def grow_on_two_executors():
    with spark_server("local-cluster[2,1,1024]", QUICK_START) as (session, url):
        spark, duck = SparkSite(session, url).fill(), DuckSite().fill()
        options = {"columns": ["skewed", "colour"], "max_depth": 2}
        assert_same_tree(*(sqlgain.grow("large", "y", db=s.db, **options) for s in (spark, duck)))
        # The driver is listed too.
        assert len(session.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) == 3


def test_two_executors_grow_the_same_tree(pytestconfig):
    # A process can hold only one Spark.
    code = f"from {__name__} import grow_on_two_executors as grow; grow()"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=pytestconfig.rootpath)
