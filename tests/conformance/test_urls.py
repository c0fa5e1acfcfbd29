"""What `db` may be, short of a server."""

import sys
import traceback

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.servers.redshift import redshift_server


@pytest.mark.parametrize(
    ("db", "message"),
    [
        ("mysql://me:hunter2@127.0.0.1/db", 'not tested on "mysql"'),
        ("postgresql+asyncpg://me:hunter2@127.0.0.1/db", 'driver "asyncpg"'),
        ("postgresql://me:p@hunter2@127.0.0.1/db", "%40"),
        ("postgresql://me:hunter2/db", "not a valid URL"),
        ("jdbc:postgresql://127.0.0.1/db?password=hunter2", "not a valid URL"),
        ("host=127.0.0.1 password = hunter2", "Write it as a URL"),
        ("snowflake://me:p@hunter2@account/db", "%40"),
        ("snowflake+other://me:hunter2@account/db", "Pass a snowflake:// URL"),
        ("redshift://me:hunter2@127.0.0.1/db", 'not tested on "redshift"'),
        ("bigquery://project/dataset?locaton=hunter2", 'Closest: "location"'),
        (42, "cannot be a int"),
    ],
)
def test_an_unusable_db_is_refused_without_its_password(db, message):
    with pytest.raises(SqlgainError, match=message) as raised:
        sqlgain.rank("t", "y", db=db)
    assert raised.value.__context__ is None
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("scheme", "module", "extra"),
    [
        ("postgresql", "psycopg", "postgres"),
        ("trino", "trino", "trino"),
        ("sc", "pyspark", "spark"),
        ("bigquery", "google", "bigquery"),
        ("snowflake", "snowflake", "snowflake"),
    ],
)
def test_a_missing_driver_gives_its_install_command(monkeypatch, scheme, module, extra):
    import sqlalchemy

    monkeypatch.setattr(sqlalchemy.dialects.registry, "impls", {})
    for name in [module, *(name for name in sys.modules if name.startswith(f"{module}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(SqlgainError, match=rf"pip install 'sqlgain\[{extra}\]'"):
        sqlgain.rank("t", "y", db=f"{scheme}://127.0.0.1:1")


def test_an_untested_dialect_is_refused_by_name():
    tree = sqlgain.grow(sqlgain.query("select 1 as x, 'a' as y"), "y")
    with pytest.raises(SqlgainError, match='not tested on "redshift"'):
        tree.to_sql(dialect="redshift")


@pytest.mark.servers
def test_redshift_behind_a_postgres_url_is_refused_by_name():
    with (
        redshift_server() as (url, statements),
        pytest.raises(SqlgainError, match="Amazon Redshift"),
    ):
        sqlgain.rank("t", "y", db=url)
    assert statements == []


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        ("bigquery", ["`plan` = 'it\\'s'", "`unit price` <= 1.5e0"]),
        ("snowflake", ["\"PLAN\" = 'it''s'", "\"unit price\" <= cast('1.5e0' as double)"]),
    ],
)
def test_a_tree_is_exported_for_a_warehouse_without_its_driver(dialect, expected):
    rows = "values ('it''s', 1.5e0, 'p'), ('it''s', 2e0, 'q'), ('b', 1.5e0, 'r'), ('b', 2e0, 'r')"
    source = sqlgain.query(f'from ({rows}) as t (plan, "unit price", y)')
    sql = sqlgain.grow(source, "y", algorithm="id3").to_sql(dialect)
    assert [part for part in expected if part not in sql] == []
