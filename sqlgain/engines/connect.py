"""From whatever the caller passed as `db` to an engine."""

from __future__ import annotations

import os
import re
from typing import Any, cast

import duckdb

from sqlgain.engines.base import Engine
from sqlgain.engines.duck import DuckEngine, RelationEngine
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options

_URL = re.compile(r"\s*[\w+:-]{2,}://")
_KEYWORD_STRING = re.compile(r"\b(password|pwd)\s*=", re.IGNORECASE)


def is_duckdb_connection(db: object) -> bool:
    """Wrappers of a connection, such as dbt's, forward its methods but fail `isinstance`."""
    return hasattr(db, "register") and hasattr(db, "from_arrow")


def is_spark_frame(source: object) -> bool:
    return _is_from("pyspark", source) and hasattr(source, "createTempView")


def _is_from(package: str, value: object) -> bool:
    return any(f"{class_.__module__}.".startswith(f"{package}.") for class_ in type(value).__mro__)


def connect(db: object, source: object, options: Options) -> Engine:
    if db is None and isinstance(source, duckdb.DuckDBPyRelation):
        return RelationEngine(source)
    if db is None and is_spark_frame(source):
        db = cast(Any, source).sparkSession
    if db is None or isinstance(db, str | os.PathLike):
        return _open(os.fspath(db or ""), options)
    if is_duckdb_connection(db):
        return DuckEngine(db)
    # Each engine's module imports its driver, which is slow and may not be installed.
    if _is_from("sqlalchemy", db) and hasattr(db, "dialect"):
        from sqlgain.engines.alchemy import borrow

        return borrow(db, options)
    if _is_from("pyspark", db) and hasattr(db, "createDataFrame"):
        from sqlgain.engines.spark import SparkEngine

        return SparkEngine(db, options)
    if _is_from("google.cloud.bigquery", db) and hasattr(db, "list_tables"):
        from sqlgain.engines.bigquery import BigQueryEngine

        return BigQueryEngine(db)
    if _is_from("snowflake.connector", db) and hasattr(db, "cursor"):
        from sqlgain.engines.snowflake import SnowflakeEngine

        return SnowflakeEngine(db, options)
    raise SqlgainError(
        f"db cannot be a {type(db).__name__}. Pass a path, a URL, a DuckDB connection, "
        "a SQLAlchemy engine or connection, a SparkSession, a BigQuery client or a Snowflake "
        "connection."
    )


def _open(location: str, options: Options) -> Engine:
    if location.startswith("sc://"):
        from sqlgain.engines.spark import SparkEngine

        return SparkEngine.open(location, options)
    if location.startswith("bigquery://"):
        from sqlgain.engines.bigquery import BigQueryEngine

        return BigQueryEngine.open(location)
    if location.startswith("snowflake://"):
        from sqlgain.engines.snowflake import SnowflakeEngine

        return SnowflakeEngine.open(location, options)
    if location.startswith("duckdb:///"):
        location = location.removeprefix("duckdb:///")
    elif _URL.match(location) or location.endswith((".sqlite", ".sqlite3")):
        from sqlgain.engines.alchemy import open_url

        return open_url(location if _URL.match(location) else f"sqlite:///{location}", options)
    elif _KEYWORD_STRING.search(location):
        raise SqlgainError(
            f"{option('db')} cannot be a string of keywords. "
            "Write it as a URL, such as postgresql://user@host/database."
        )
    writes = options.into is not None
    if location not in ("", ":memory:"):
        return DuckEngine.open(os.path.expanduser(location), writes=writes)
    if writes:
        raise SqlgainError(
            f"{option('into')} needs a database to write to. Name one with {option('db')}."
        )
    return DuckEngine.open(None, writes=False)
