"""DuckDB, through its own connection."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import compress
from typing import Any

import duckdb

from sqlgain.engines.base import BATCH_ROWS, Engine, Row, Table, working_name
from sqlgain.engines.duck_errors import explain
from sqlgain.engines.duck_files import opened, turn_on
from sqlgain.errors import SqlgainError, closest, option

#: The settings that change what standard SQL means, at the values that the templates assume.
_ASSUMED = {"default_order": "ascending", "ieee_floating_point_ops": "true"}


class DuckEngine(Engine):
    """Runs on a connection, or on a wrapper that forwards a connection's methods."""

    driver_errors = (duckdb.Error, UnicodeError)

    def __init__(self, connection: Any, cleanup: ExitStack | None = None) -> None:
        super().__init__("duckdb")
        self.connection = connection
        with cleanup or ExitStack() as stack:
            stack.enter_context(turn_on(id(connection)))
            self._worker = stack.enter_context(ThreadPoolExecutor(1))
            stack.enter_context(self._settings(_ASSUMED))
            self._cleanup = stack.pop_all()

    @classmethod
    def open(cls, path: str | None, *, writes: bool) -> DuckEngine:
        """Open a file, read-only unless the run `writes`, or else a database in memory."""
        cleanup = ExitStack()
        engine = cls(cleanup.enter_context(opened(path, writes=writes)), cleanup)
        engine.run(engine.sql.duckdb_set("enable_progress_bar", "false"))
        return engine

    @contextmanager
    def _settings(self, wanted: Mapping[str, str]) -> Iterator[None]:
        """Change settings for this session alone, and then put them back."""
        with ExitStack() as stack:
            for name, value in self.run(self.sql.duckdb_settings(list(wanted))):
                if not wanted[name].startswith(value.lower()):
                    stack.callback(self.run, self.sql.duckdb_set(name, value))
                    self.run(self.sql.duckdb_set(name, wanted[name]))
            yield

    def register(self, rows: object) -> str:
        """A relation or data frame as a temporary view, until `close`."""
        name = working_name()
        try:
            self.connection.register(name, rows)
        except duckdb.Error as error:
            raise SqlgainError(
                f"Cannot read this {type(rows).__name__}. {explain(error)}"
            ) from None
        self._cleanup.callback(self.run, self.sql.drop(name, "view"))
        return name

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        sql.encode()  # Half of a surrogate pair gets no clear error from DuckDB.
        try:
            yield from self._batches(sql)
        except RuntimeError as error:
            # DuckDB 1 reports Ctrl-C as an error of its own.
            if "interrupted" not in str(error):
                raise
            raise KeyboardInterrupt from None

    def _batches(self, sql: str) -> Iterator[Sequence[Row]]:
        result = self._interruptibly(self.connection.execute, sql)
        while batch := self._interruptibly(result.fetchmany, BATCH_ROWS):
            yield batch

    def _interruptibly(self, call: Callable[[Any], Any], argument: object) -> Any:
        """Wait for a call in another thread. DuckDB looks for Ctrl-C only between its tasks, some
        of which are endless, and then leaves its other threads at work."""
        future = self._worker.submit(call, argument)
        try:
            return future.result()
        finally:
            while not future.done():
                self.connection.interrupt()
                wait([future], timeout=0.05)

    def _bind(self, query: str) -> None:
        """Raise the error in a query's syntax or names without running it, which would abort
        the caller's transaction."""
        if len(self.connection.extract_statements(query)) > 1:
            raise duckdb.ParserException("Parser Error: it holds more than one statement")
        self.connection.sql(query)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, UnicodeError):
            return "A name or value is not valid Unicode. Check the encoding that it came in."
        return explain(error)

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        rows = self.run(self.sql.duckdb_tables(qualifier))
        return [Table(tuple(parts), is_view) for *parts, is_view in rows]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        query = self.sql.select_all(relation)
        try:
            query.encode()
            self._bind(query)
        except self.driver_errors as error:
            raise SqlgainError(self._explain(error), sql=query) from None
        types = {name: type_ for name, type_, *_ in self.run(self.sql.describe(relation))}
        if texts := [name for name, type_ in types.items() if type_ == "VARCHAR"]:
            (flags,) = self.run(self.sql.duckdb_collated(relation, texts))
            # Like an enum, collated text is converted to plain text wherever it is read.
            types.update(dict.fromkeys(compress(texts, flags), "ENUM"))
        return list(types.items())

    def reads(self, relation: str, table: Table) -> bool:
        # Only the plan before optimisation has every table: later ones drop those with no rows.
        with self._settings({"explain_output": "all"}):
            plans = self.run(self.sql.duckdb_plan(relation))
        if not plans:
            raise SqlgainError(
                "This DuckDB cannot show which tables a relation reads, so none can be replaced. "
                "Pass the relation's connection as db."
            )
        # DuckDB 1 names a table by its own name alone, and DuckDB 2 in full, quoted as needed.
        in_full = r"\.".join(
            '"?' + re.escape(part.replace('"', '""')) + '"?' for part in table.parts
        )
        names = map(json.loads, re.findall(r'"Table": ?("(?:[^"\\]|\\.)*")', plans[0][1]))
        return any(name == table.parts[-1] or re.fullmatch(in_full, name) for name in names)

    def check_destination(self, parts: Sequence[str]) -> None:
        *qualifier, _ = parts
        found = self.run(self.sql.duckdb_schemas(qualifier))
        if not found:
            name = ".".join(qualifier)
            known = (schema for schema, *_ in self.run(self.sql.duckdb_schemas(None)))
            raise SqlgainError(f'There is no schema "{name}". {closest(name, known)}')
        _, is_temporary, is_read_only = found[0]
        if is_temporary:
            raise SqlgainError(
                f'"{parts[-1]}" is a temporary table, which would not last. '
                f"Give {option('into')} another name."
            )
        if is_read_only:
            raise SqlgainError(
                f"The database is read-only. Open it for writing, or leave out {option('into')}."
            )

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
        self._relation = relation
        self._view = working_name()
        # Any two relations may share a connection, so all of them take turns.
        super().__init__(None)

    def close(self) -> None:
        # DuckDB 1 makes the view again for each statement, so it is dropped by the last one.
        with turn_on(id(None)), ExitStack() as stack:
            stack.callback(self.run, self.sql.drop(self._view, "view"))
            super().close()

    def _batches(self, sql: str) -> Iterator[Sequence[Row]]:
        result = self._relation.query(self._view, sql)
        if result is not None:
            yield result.fetchall()

    def _bind(self, query: str) -> None:
        self._relation.query(self._view, query)

    def register(self, rows: object) -> str:
        return self._view
