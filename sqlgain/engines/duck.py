"""DuckDB, through its own connection."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import compress
from typing import Any

import duckdb

from sqlgain.engines.base import BATCH_ROWS, Engine, Row, Table, Write, working_name
from sqlgain.engines.duck_errors import explain
from sqlgain.engines.duck_files import opened, turn_on
from sqlgain.engines.duck_plans import explained_plan_reads, serialized_plan_tables, streamed_rows
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.templates import macros

#: The settings that change what standard SQL means, at the values that the templates assume.
_ASSUMED = {"default_order": "ascending", "ieee_floating_point_ops": "true"}


class DuckEngine(Engine):
    """Runs on a connection, or on a wrapper that forwards a connection's methods."""

    driver_errors = (duckdb.Error, UnicodeError)

    def __init__(
        self, connection: Any, cleanup: ExitStack | None = None, *, has_writers: bool = True
    ) -> None:
        """A database that no one else can write to, and so `has_writers` false, needs no
        transaction. In one, DuckDB reads new working tables a little more slowly."""
        super().__init__("duckdb")
        self.connection = connection
        self._owns_transaction = False
        with cleanup or ExitStack() as stack:
            stack.enter_context(turn_on(id(connection)))
            self._worker = stack.enter_context(ThreadPoolExecutor(1))
            stack.enter_context(self._settings(_ASSUMED))
            stack.callback(self._roll_back)
            self._is_in_transaction = has_writers and self._begin()
            self.has_snapshot = self._is_in_transaction or not has_writers
            self._cleanup = stack.pop_all()

    @classmethod
    def open(cls, path: str | None, *, writes: bool) -> DuckEngine:
        """Open a file, read-only unless the run `writes`, or else a database in memory."""
        sql = macros()
        with ExitStack() as cleanup:
            connection = cleanup.enter_context(opened(path, writes=writes))
            # A file that this process already has open may have its configuration locked.
            with suppress(duckdb.InvalidInputException):
                connection.execute(sql.marked(sql.duckdb_set("enable_progress_bar", "false")))
            access = sql.marked(sql.duckdb_settings(["access_mode"]))
            ((_, mode),) = connection.execute(access).fetchall()
            has_writers = path is not None and mode != "read_only"
            return cls(connection, cleanup.pop_all(), has_writers=has_writers)

    def _begin(self) -> bool:
        """Begin a transaction, unless the caller has. Gives whether the run is in one."""
        # Outside a transaction, each statement has a number of its own.
        if self.run(self.sql.duckdb_transaction()) != self.run(self.sql.duckdb_transaction()):
            self._owns_transaction = True
            self.run("begin")
        return True

    def _roll_back(self) -> None:
        if self._owns_transaction:
            # A commit that failed has already ended the transaction.
            with suppress(SqlgainError):
                self.run("rollback")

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
        try:
            future = self._worker.submit(call, argument)
            # A signal that comes just as a wait begins is handled only when the wait ends.
            while not wait([future], timeout=0.1).done:
                pass
        except BaseException:
            is_idle = self._worker.submit(bool)
            while not is_idle.done():
                self.connection.interrupt()
                wait([is_idle], timeout=0.05)
            raise
        return future.result()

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
        ((serialized,),) = self.run(self.sql.duckdb_serialized_plan(relation))
        if (tables := serialized_plan_tables(serialized)) is not None:
            return table.parts in tables
        # A plan that reads a data frame cannot be serialised, and EXPLAIN needs a setting.
        ((_, locked),) = self.run(self.sql.duckdb_settings(["lock_configuration"]))
        with nullcontext() if locked == "true" else self._settings({"explain_output": "all"}):
            plans = self.run(self.sql.duckdb_plan(relation))
        if not plans:
            raise SqlgainError(
                "This DuckDB cannot show which tables a relation reads, so none can be replaced. "
                "Pass the relation's connection as db."
            )
        return explained_plan_reads(plans[0][1], table)

    def streamed_rows(self, relation: str) -> int:
        """About how many rows `relation` reads, if its first few are cheap to read twice, or 0."""
        plans = self.run(self.sql.duckdb_plan(relation))
        return next((streamed_rows(plan) for kind, plan in plans if kind == "physical_plan"), 0)

    def obstacles(self, table: Table) -> list[str]:
        referrers = self.run(self.sql.duckdb_referrers(*table.parts))
        return [f'is referenced by a foreign key of "{name}"' for (name,) in referrers]

    def attachments(self, table: Table) -> list[str]:
        return [name for (name,) in self.run(self.sql.duckdb_attachments(*table.parts))]

    def can_replace_rows(self, table: Table, query: str) -> bool:
        old, new = (
            [(name, type_) for name, type_, *_ in self.run(self.sql.describe(relation))]
            for relation in (self.qualified(table.parts), self.sql.subquery(query))
        )
        return self.has_snapshot and old == new

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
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

    def drop_large_working(self, name: str) -> None:
        if self._is_in_transaction:
            columns = [column for column, *_ in self.run(self.sql.describe(name))]
            self.run(self.sql.duckdb_drop_columns(name, columns, working_name()))
        self.drop_working(name)

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        name = self.qualified(parts)
        if how is Write.REPLACE_ROWS:
            # One call, so that Ctrl-C cannot leave the table empty in the caller's transaction.
            statement = f"{self.sql.delete_all(name)};\n{self.sql.insert_into(name, query)}"
        else:
            statement = self.sql.create_table(name, query, replace=how is Write.REPLACE_TABLE)
        self.run(statement, f"Writing {parts[-1]}")
        if self._owns_transaction:
            self.run("commit")
            self._owns_transaction = False
        self.has_published = True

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

    def _begin(self) -> bool:
        # DuckDB 1 makes the view before each statement, so it could not roll a failure back.
        return False

    def _batches(self, sql: str) -> Iterator[Sequence[Row]]:
        result = self._relation.query(self._view, sql)
        if result is not None:
            yield result.fetchall()

    def _bind(self, query: str) -> None:
        self._relation.query(self._view, query)

    def register(self, rows: object) -> str:
        if rows is not self._relation:
            raise SqlgainError(
                "To use a relation with another or with a data frame, pass its connection as db. "
                "That of duckdb.sql is duckdb.default_connection()."
            )
        return self._view
