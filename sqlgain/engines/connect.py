"""From whatever the caller passed as `db` to an engine."""

from __future__ import annotations

import os

import duckdb

from sqlgain.engines.base import Engine
from sqlgain.engines.duck import DuckEngine, RelationEngine
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options


def is_duckdb_connection(db: object) -> bool:
    """Wrappers of a connection, such as dbt's, forward its methods but fail `isinstance`."""
    return hasattr(db, "register") and hasattr(db, "from_arrow")


def connect(db: object, source: object, options: Options) -> Engine:
    writes = options.into is not None
    if db is None and isinstance(source, duckdb.DuckDBPyRelation):
        return RelationEngine(source)
    if db is None or (isinstance(db, str) and db in ("", ":memory:")):
        if writes:
            raise SqlgainError(
                f"{option('into')} needs a database to write to. Name one with {option('db')}."
            )
        return DuckEngine.open(None, writes=False)
    if isinstance(db, str | os.PathLike):
        return DuckEngine.open(os.path.expanduser(db), writes=writes)
    if is_duckdb_connection(db):
        return DuckEngine(db)
    raise SqlgainError(f"db cannot be a {type(db).__name__}. Pass a DuckDB path or connection.")
