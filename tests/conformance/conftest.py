from contextlib import closing

import pytest

from tests.conformance.given import given_site
from tests.conformance.sites import (
    AlchemyDuckSite,
    DuckSite,
    PostgresSite,
    SparkSite,
    SqliteSite,
    TrinoSite,
)
from tests.conformance.warehouse_sites import BigQuerySite, SnowflakeSite
from tests.servers.postgres import postgres_server
from tests.servers.snowflake import snowflake_server
from tests.servers.spark import QUICK_START, spark_server
from tests.servers.trino import trino_server

SERVERS = [pytest.param(name, marks=pytest.mark.servers) for name in ("postgres", "spark", "trino")]
WAREHOUSES = [
    pytest.param(name, marks=pytest.mark.warehouses) for name in ("bigquery", "snowflake")
]
#: The tests that every engine must pass also run on the one that `--db` gives.
OTHERS = [*SERVERS, *WAREHOUSES, "given"]


@pytest.fixture(scope="session")
def duck():
    """The reference."""
    return DuckSite().fill()


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    """DuckDB again, through SQLAlchemy, which needs the package duckdb-engine."""
    return AlchemyDuckSite(tmp_path_factory.mktemp("duckdb")).fill()


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    return SqliteSite(tmp_path_factory.mktemp("sqlite")).fill()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield PostgresSite(url).fill()


@pytest.fixture(scope="session")
def trino():
    with trino_server() as url:
        yield TrinoSite(url).fill()


@pytest.fixture(scope="session")
def spark():
    with spark_server(settings=QUICK_START) as (session, url):
        yield SparkSite(session, url).fill()


@pytest.fixture(scope="session")
def bigquery():
    from tests.servers.bigquery import bigquery_server

    with bigquery_server() as (url, warehouse):
        yield BigQuerySite(url, warehouse).fill()


@pytest.fixture(scope="session")
def snowflake():
    with snowflake_server() as (url, _), closing(SnowflakeSite(url, is_stand_in=True)) as site:
        yield site.fill()


@pytest.fixture(scope="session")
def given(pytestconfig, tmp_path_factory):
    with given_site(pytestconfig.getoption("db"), tmp_path_factory.mktemp("given")) as site:
        yield site.fill()


@pytest.fixture(params=[pytest.param("duckdb", marks=pytest.mark.servers), "sqlite", *OTHERS])
def site(request):
    """Each engine in turn. No test may leave a working table behind."""
    site = request.getfixturevalue(request.param)
    yield site
    assert not [name for name in site.table_names() if name.lower().startswith("sqlgain_")]
