"""The database that `pytest --db URL` names. It is someone's own, so the suite starts only in an
empty schema, and leaves that empty."""

from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import sqlalchemy

from sqlgain import SqlgainError
from sqlgain.engines.connect import connect
from sqlgain.options import Options
from tests.conformance import sites
from tests.conformance.warehouse_sites import BigQuerySite, SnowflakeSite


@contextmanager
def given_site(url, folder):
    try:
        dialect, found = _contents(url)
    except SqlgainError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
    if found:
        pytest.exit(
            f"The schema has tables, such as {found[0][1]}, and the suite drops every table in "
            "its schema. Give it an empty one.",
            pytest.ExitCode.USAGE_ERROR,
        )
    site = _site(dialect, url, folder)
    try:
        yield site
    finally:
        # Views come first.
        for kind, name in sorted(_contents(site.db)[1], reverse=True):
            site.run(f"drop {kind} if exists {name}")
        for schema in site.schemas:
            site.run(f"drop schema {schema} cascade")


def _contents(db):
    """The dialect, and the kind and quoted name of all that needs no qualifier."""
    with closing(connect(db, None, Options())) as engine:
        return engine.sql.dialect()["name"], [
            ("view" if table.is_view else "table", engine.qualified(table.parts))
            for table in engine.tables(())
        ]


def _site(dialect, url, folder):
    if dialect == "spark":
        from pyspark.sql import SparkSession

        return sites.SparkSite(SparkSession.builder.remote(url).create(), url)
    if dialect in ("duckdb", "sqlite"):
        path = Path(url.partition(":///")[2] or url)
        return (sites.AlchemyDuckSite if dialect == "duckdb" else sites.SqliteSite)(folder, path)
    if dialect == "postgres":
        with_driver = sqlalchemy.make_url(url).set(drivername="postgresql+psycopg")
        return sites.PostgresSite(with_driver.render_as_string(hide_password=False))
    return {"trino": sites.TrinoSite, "bigquery": BigQuerySite, "snowflake": SnowflakeSite}[
        dialect
    ](url)
