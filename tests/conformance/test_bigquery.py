"""BigQuery's own matters, through Google's client on a stand-in that runs its SQL in ZetaSQL."""

import os
import re
import signal
import threading
import traceback
from pathlib import Path

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.engines import bigquery as engine_module
from sqlgain.engines.bigquery_urls import client_for
from sqlgain.templates import macros
from tests.conformance.comparing import assert_same_records, assert_same_tree
from tests.conformance.test_results import on_both
from tests.servers.processes import HOST, free_port

pytestmark = pytest.mark.warehouses
ROOT = Path(__file__).parents[2]
FLAG = {"columns": ["flag"], "max_depth": 1}


@pytest.fixture
def jobs(bigquery):
    """The jobs from now on. No test may leave a session open."""
    bigquery.warehouse.jobs.clear()
    yield bigquery.warehouse.jobs.values()
    assert not bigquery.warehouse.sessions


def take_as_large(monkeypatch):
    """Have tables of over 100 rows counted as large ones are, which ZetaSQL is too slow for."""
    for dialect in ("bigquery", "duckdb"):
        monkeypatch.setattr(macros(dialect), "exact_rows", lambda numeric_columns=1: 100)


@pytest.mark.parametrize("target", ["y", "six_classes"])
def test_binned_numbers_rank_and_grow_alike(bigquery, duck, monkeypatch, target):
    take_as_large(monkeypatch)
    source = sqlgain.query("""
        select skewed, crowded, clumped, y, i % 3 + if(skewed > 9000, 3, 0) as six_classes
        from large
        where i < 600
    """)
    options = {"columns": ["skewed", "crowded", "clumped"], "bins": 16, "nominal": target}
    ours, theirs = on_both(sqlgain.rank, bigquery, duck, source, target, **options)
    assert_same_records(ours, theirs, bigquery)
    assert "binned" in {score.note for score in ours}
    ours, theirs = on_both(sqlgain.grow, bigquery, duck, source, target, max_depth=2, **options)
    assert_same_tree(ours, theirs)
    assert len(ours.nodes) > 1


@pytest.fixture(scope="module")
def billed_calls(bigquery):
    columns = {"later": "integer", "plan": "varchar", "x": "double", "y": "varchar"}
    rows = [
        (n % 2, "ab"[n % 3 > 0], n * 7 % 13 / 2, "pq"[n % 3 > 0 and n * 7 % 13 < 9])
        for n in range(150)
    ]
    bigquery.create("billed", columns, rows)
    tree, db = sqlgain.grow("billed", "y", db=bigquery.db), bigquery.db
    periods = {"before": "later = 0", "after": "later = 1"}
    plain = ("entropy", "rank", "breakdown", "select", "pairs", "grow", "segments", "report")
    return {
        **{call: lambda call=call: getattr(sqlgain, call)("billed", "y", db=db) for call in plain},
        "compare": lambda: sqlgain.compare("billed", "y", db=db, **periods),
        "drift": lambda: sqlgain.drift("billed", db=db, **periods),
        "predict": lambda: tree.predict("billed", db=db),
        "evaluate": lambda: tree.evaluate("billed", db=db),
    }


@pytest.mark.parametrize("size", ["small", "large"])
def test_the_manual_gives_the_scans_that_each_call_bills(
    billed_calls, jobs, bigquery, monkeypatch, size
):
    if size == "large":
        take_as_large(monkeypatch)
    documented = {}
    page = (ROOT / "docs" / "engines.md").read_text(encoding="utf-8")
    for calls, small, large in re.findall(r"^\| (`.*`) \| (\d+) \| (\d+) \|$", page, re.MULTILINE):
        scans = int(small if size == "small" else large)
        documented |= dict.fromkeys(re.findall(r"`(\w+)`", calls), scans)
    counted = {}
    for name, call in billed_calls.items():
        bigquery.warehouse.jobs.clear()
        call()
        counted[name] = sum(bool(job.reads) and not job.is_dry for job in jobs)
    assert counted == documented


def test_working_tables_are_a_sessions_in_the_sources_location(bigquery, jobs):
    with pytest.raises(SqlgainError, match="positive"):
        sqlgain.breakdown(
            sqlgain.query("select flag, Target from mixed"), "Target", db=bigquery.db, positive="?"
        )
    sqlgain.grow("mixed", "Target", db=bigquery.db, **FLAG)
    made = [job for job in jobs if " create " in job.sql]
    assert made and all(job.session and "create temporary table" in job.sql for job in made)
    assert {job.location for job in jobs if job.session} == {"EU"}


def test_the_callers_session_is_used_and_left_as_it_was(bigquery, jobs):
    from google.cloud.bigquery import ConnectionProperty, QueryJobConfig

    client = client_for(bigquery.url)
    making = "create temp table own as select flag, Target from mixed"
    session = client.query(making, QueryJobConfig(create_session=True)).session_info.session_id
    client.default_query_job_config.connection_properties = [
        ConnectionProperty("session_id", session)
    ]
    assert (
        sqlgain.rank(sqlgain.query("select * from _SESSION.own"), "Target", db=client)[0].gain > 0
    )
    assert [name for owner, _, name in bigquery.warehouse.tables if owner == session] == ["own"]
    client.query("call bq.abort_session()").result()


def test_a_limit_on_bytes_in_the_url_applies_to_every_job(bigquery, jobs):
    sqlgain.grow("mixed", "Target", db=f"{bigquery.url}&maximum_bytes_billed=1000000000", **FLAG)
    assert {job.settings["maximumBytesBilled"] for job in jobs} == {"1000000000"}
    with pytest.raises(SqlgainError, match="whole number of bytes"):
        sqlgain.rank("mixed", "Target", db=f"{bigquery.url}&maximum_bytes_billed=1GB")


def test_a_client_that_would_write_every_result_to_a_table_is_refused(bigquery, jobs):
    client = client_for(bigquery.url)
    client.default_query_job_config.destination = "test-project.main.fresh"
    with pytest.raises(SqlgainError, match="has a destination"):
        sqlgain.rank("mixed", "Target", db=client)
    assert not jobs


@pytest.mark.parametrize(
    "name", ["main.mixed", "test-project.main.mixed", "`test-project.main.mixed`"]
)
def test_a_table_is_found_without_a_default_dataset(bigquery, duck, name):
    url = bigquery.url.replace("/main?", "?")
    assert sqlgain.entropy(name, "Target", db=url) == sqlgain.entropy("mixed", "Target", db=duck.db)
    with pytest.raises(SqlgainError, match="End the URL with /dataset"):
        sqlgain.rank(name, "Target", db=url, into="ranking")


def test_ctrl_c_cancels_the_job_and_ends_the_session(bigquery, jobs, monkeypatch):
    def press_once_held():
        while not any("create temporary" in job.sql for job in list(jobs)):
            threading.Event().wait(0.05)
        threading.Event().wait(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(bigquery.warehouse, "held", "create temporary")
    threading.Thread(target=press_once_held, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sqlgain.grow("mixed", "Target", db=bigquery.db, **FLAG)
    (cancelled,) = bigquery.warehouse.cancelled
    assert "create temporary" in bigquery.warehouse.jobs[cancelled].sql


def test_a_service_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(engine_module, "RETRY_SECONDS", 0.1)
    with pytest.raises(SqlgainError, match="No connection to BigQuery"):
        sqlgain.rank("t", "y", db=f"bigquery://p/d?api_endpoint=http://{HOST}:{free_port()}")


@pytest.mark.parametrize("text", ['{"private_key": "hunter2"', '{"private_key": "hunter2"}', "[1]"])
def test_a_damaged_key_file_is_refused_without_its_text(tmp_path, text):
    (tmp_path / "key.json").write_text(text)
    url = f"bigquery://p/d?credentials_path={tmp_path}/key.json&api_endpoint=https://{HOST}:{free_port()}"
    with pytest.raises(SqlgainError, match="Cannot sign in") as raised:
        sqlgain.rank("t", "y", db=url)
    assert raised.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_column_may_have_the_name_of_any_alias_in_the_macros(bigquery):
    """BigQuery would read such a name as a whole row."""
    sql = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("sql/[mq]*/*.sql"))
    aliases = set(re.findall(r"(?:from|join) \(?\{\{[^\n]*?\}\}\)? as ([a-z_]+)\b", sql))
    aliases |= set(re.findall(r"^ *\) as ([a-z_]+)\b", sql, re.MULTILINE))
    names = sorted(name for name in aliases if not name.startswith("sqlgain"))
    assert len(names) > 30
    columns = {**dict.fromkeys(names, "varchar"), "later": "integer", "y": "varchar"}
    rows = [(*[f"v{n % 2}"] * len(names), n // 20, f"k{n % 2}") for n in range(40)]
    table = "aliases"
    bigquery.create(table, columns, rows)
    any_is_new = " or ".join(f"{bigquery.name(name)} = 'v9'" for name in names)
    options = {"db": bigquery.db, "where": f"not ({any_is_new})"}
    tree = sqlgain.grow(table, "y", holdout=0.25, max_depth=1, **options)
    assert tree.holdout.accuracy == 1
    assert len(tree.predict(table, **options)) == 40
    drifted = sqlgain.drift(table, before="later = 0", after="later = 1", **options)
    assert {record.attribute for record in drifted} >= set(names)
