import pytest

from tests.conformance.sites import (
    AlchemyDuckSite,
    DuckSite,
    PostgresSite,
    SparkSite,
    SqliteSite,
    TrinoSite,
)
from tests.servers.postgres import postgres_server
from tests.servers.spark import QUICK_START, spark_server
from tests.servers.trino import trino_server

SERVERS = [pytest.param(name, marks=pytest.mark.servers) for name in ("postgres", "spark", "trino")]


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


@pytest.fixture(params=[pytest.param("duckdb", marks=pytest.mark.servers), "sqlite", *SERVERS])
def site(request):
    """Each engine in turn. No test may leave a working table behind."""
    site = request.getfixturevalue(request.param)
    yield site
    assert not [name for name in site.table_names() if name.startswith("sqlgain_")]
