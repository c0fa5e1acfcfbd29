"""From a SQLAlchemy URL, engine or connection to the engine for its database."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy

from sqlgain.engines.base import Engine, first_line, missing_driver, with_secrets_hidden
from sqlgain.engines.driver import DriverEngine
from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.postgres import PostgresEngine
from sqlgain.engines.sqlite import SqliteEngine
from sqlgain.engines.trino import TrinoEngine
from sqlgain.engines.urls import parsed_url
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.options import Options

#: By SQLAlchemy's name for the database.
_ENGINES: dict[str, type[DriverEngine]] = {
    "postgresql": PostgresEngine,
    "sqlite": SqliteEngine,
    "trino": TrinoEngine,
}
#: Redshift always says that it is PostgreSQL 8.0.2.
_REDSHIFT_VERSION = 80002
_OWN_DRIVERS = {"bigquery": "bigquery.Client", "snowflake": "connection of snowflake.connector"}


def open_url(text: str, options: Options) -> Engine:
    url = parsed_url(text)
    backend, _, driver = url.drivername.partition("+")
    backend = "postgresql" if backend == "postgres" else backend
    kind = _engine_class(backend, driver)
    url = url.set(drivername=f"{backend}+{driver}" if driver else kind.scheme)
    url = url.update_query_dict({**kind.url_defaults, **url.query})
    if kind is SqliteEngine:
        url = _sqlite_file(url, writes=options.into is not None)
    try:
        pool = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        raise missing_driver(kind.title, kind.dialect) from error
    except (sqlalchemy.exc.ArgumentError, ValueError) as error:
        problem = _hiding(url, error)
    else:
        if kind is PostgresEngine:
            # Ahead of SQLAlchemy's first statements, some of which Redshift refuses.
            sqlalchemy.event.listen(pool, "connect", _refuse_redshift, insert=True)
        return borrow(pool, options)
    raise SqlgainError(f"{option('db')} is not a URL for {kind.title}: {problem}")


def borrow(db: Any, options: Options) -> Engine:
    """An engine on the caller's connection, or on one from the caller's pool."""
    name = db.dialect.name
    kind = None if name == "duckdb" else _engine_class(name, db.dialect.driver)
    with ExitStack() as cleanup:
        if isinstance(db, sqlalchemy.Engine):
            caller_commits = _is_in_use(db)
            db = cleanup.enter_context(_connection(db))
        elif isinstance(db, sqlalchemy.Connection) and not (db.closed or db.invalidated):
            caller_commits = db.in_transaction()
        else:
            raise SqlgainError("db must be an open connection that is not async. Pass its engine.")
        engine: Engine | None = None

        @cleanup.callback
        def commit_result() -> None:
            if engine and engine.has_published and not caller_commits:
                _commit(db, engine)

        if kind is None:
            engine = DuckEngine(db.connection.dbapi_connection, cleanup.pop_all())
            return engine
        if kind is PostgresEngine:
            _refuse_redshift(db.connection.dbapi_connection)
        engine = kind(db, options)
        engine.cleanup.push(cleanup.pop_all())
        cleanup.callback(engine.close)
        engine.start()
        cleanup.pop_all()
        return engine


def _refuse_redshift(driver: Any, _record: object = None) -> None:
    if driver.info.server_version == _REDSHIFT_VERSION:
        raise SqlgainError(
            "This server is Amazon Redshift, which has PostgreSQL's protocol but not its SQL, and "
            "sqlgain does not run on it. UNLOAD the table to Parquet, and name those files instead."
        )


def _is_in_use(pool: sqlalchemy.Engine) -> bool:
    """Whether the pool would lend a connection that the caller is using, as the one for SQLite
    in memory does. Such a connection does not go back to the pool when it is closed."""
    if not isinstance(pool.pool, sqlalchemy.SingletonThreadPool):
        return False
    with _connection(pool) as connection:
        lent = connection.connection
    return lent.is_valid


def _commit(connection: sqlalchemy.Connection, engine: Engine) -> None:
    """Commit a transaction that the driver or a listener of the pool began. The caller knows
    nothing of it, and the pool would roll it back."""
    if connection.invalidated:
        return
    errors: tuple[type[Exception], ...] = (sqlalchemy.exc.DBAPIError, *engine.driver_errors)
    try:
        connection.commit()
        connection.connection.commit()
    except errors as error:
        cause = first_line(getattr(error, "orig", error)).rstrip(".")
        raise SqlgainError(f"The result could not be committed: {cause}. Run it again.") from None


def _engine_class(backend: str, driver: str) -> type[DriverEngine]:
    if backend in _OWN_DRIVERS:
        raise SqlgainError(
            f"sqlgain does not reach {backend} through SQLAlchemy. "
            f"Pass a {backend}:// URL, or a {_OWN_DRIVERS[backend]}."
        )
    if backend not in _ENGINES:
        raise SqlgainError(
            f'sqlgain is not tested on "{backend}", so it will not guess at its SQL. '
            "It runs on DuckDB, PostgreSQL, SQLite, Spark, Trino, BigQuery and Snowflake."
        )
    kind = _ENGINES[backend]
    if driver and driver not in kind.drivers:
        raise SqlgainError(
            f'sqlgain is not tested with the driver "{driver}". Use {listed(kind.drivers[:1])}.'
        )
    return kind


def _sqlite_file(url: sqlalchemy.URL, *, writes: bool) -> sqlalchemy.URL:
    """The URL that opens an existing file, read-only unless the run `writes`."""
    if "uri" in url.query:
        return url
    path = os.path.expanduser(url.database or "")
    if not Path(path).is_file():
        raise SqlgainError(f'There is no database file "{path}". Check {option("db")}.')
    mode = {"mode": "rw" if writes else "ro", "uri": "true"}
    return url.set(database=f"file:{quote(path)}").update_query_dict(mode)


def _connection(pool: sqlalchemy.Engine) -> sqlalchemy.Connection:
    try:
        return pool.connect()
    except sqlalchemy.exc.SQLAlchemyError as error:
        problem = _hiding(pool.url, getattr(error, "orig", error))
    # Raised out here, because the driver's error holds the connection's parameters.
    raise SqlgainError(f"Cannot connect: {problem.rstrip('.')}. Check {option('db')}.")


def _hiding(url: sqlalchemy.URL, error: BaseException) -> str:
    return with_secrets_hidden(
        first_line(error), [url.password, *url.normalized_query.get("password", ())]
    )
