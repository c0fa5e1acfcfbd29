"""DuckDB, through its own connection."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb

from sqlgain.engines.base import Engine, Row, Table, working_name
from sqlgain.errors import SqlgainError, closest

_BATCH_ROWS = 50_000


class DuckEngine(Engine):
    """Runs on a connection, or on a wrapper that forwards a connection's methods."""

    driver_errors = (duckdb.Error,)

    def __init__(self, connection: Any) -> None:
        super().__init__("duckdb")
        self.connection = connection
        self._cleanup = ExitStack()

    @classmethod
    def open(cls, path: str | None, *, writes: bool) -> DuckEngine:
        """Open a file, read-only unless the run `writes`, or else a database in memory."""
        if path and not writes and not Path(path).is_file():
            nearby = (str(file) for file in Path(path).parent.glob("*db"))
            raise SqlgainError(f'There is no database file "{path}". {closest(path, nearby)}')
        try:
            engine = cls(_connect(path, writes=writes))
        except duckdb.Error as error:
            raise SqlgainError(f'Cannot open "{path}": {_first_line(error)}') from error
        if not path:
            # DuckDB would spill into the working directory.
            spill = engine._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sqlgain"))
            engine.run(f"set temp_directory = {engine.sql.text(spill)}")
        engine._cleanup.callback(engine.connection.close)
        engine.run("set enable_progress_bar = false")
        return engine

    def register(self, rows: object) -> str:
        """A relation or data frame as a temporary view, until `close`."""
        name = working_name()
        try:
            self.connection.register(name, rows)
        except duckdb.Error as error:
            raise SqlgainError(
                f"Cannot read this {type(rows).__name__}: {_first_line(error)}"
            ) from error
        self._cleanup.callback(self.connection.unregister, name)
        return name

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        try:
            result = self.connection.execute(sql)
            while result is not None and (batch := result.fetchmany(_BATCH_ROWS)):
                yield batch
        except RuntimeError as error:
            # DuckDB reports Ctrl-C during a statement as an error of its own.
            if "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def _explain(self, error: Exception) -> str:
        return f"DuckDB failed: {_first_line(error)}"

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        rows = self.run(self.sql.duckdb_tables(qualifier))
        return [Table(tuple(parts), is_view) for *parts, is_view in rows]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        return [(name, type_) for name, type_, *_ in self.run(self.sql.describe(relation))]

    def create_working(self, name: str, query: str, doing: str | None) -> str:
        self.run(self.sql.create_table(name, query, temporary=True), doing)
        return name

    def drop_working(self, name: str) -> None:
        self.run(self.sql.drop(name))

    def publish(self, parts: Sequence[str], query: str, *, replace: bool) -> None:
        statement = self.sql.create_table(self.qualified(parts), query, replace=replace)
        self.run(statement, f"Writing {parts[-1]}")

    def close(self) -> None:
        self._cleanup.close()


class RelationEngine(DuckEngine):
    """Runs on the connection behind a relation, which DuckDB offers only through `query`."""

    def __init__(self, relation: duckdb.DuckDBPyRelation) -> None:
        super().__init__(self)
        self._relation = relation
        self._view = working_name()
        self._cleanup.callback(self.run, self.sql.drop(self._view, "view"))

    def execute(self, sql: str) -> duckdb.DuckDBPyRelation | None:
        return self._relation.query(self._view, sql)

    def register(self, rows: object) -> str:
        return self._view


def _connect(path: str | None, *, writes: bool) -> duckdb.DuckDBPyConnection:
    if not path or writes:
        return duckdb.connect(path or ":memory:")
    try:
        return duckdb.connect(path, read_only=True)
    except duckdb.ConnectionException:
        # This process already has the file open for writing, and DuckDB allows only one mode.
        return duckdb.connect(path)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
