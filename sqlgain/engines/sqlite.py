"""SQLite, whose columns have no fixed types."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlgain.engines.base import Row, Table, Write, first_line, working_name
from sqlgain.engines.driver import DriverEngine
from sqlgain.errors import SqlgainError, option

#: SQLite allows 2,000 aggregates in a statement.
_COLUMNS_PER_SCAN = 1_000
#: About ten milliseconds.
_STEPS_PER_CHECK = 200_000
_HINTS = {
    "database is locked": "Wait for the other program, or set ?timeout=SECONDS in the URL.",
    "readonly database": f"Open it for writing, or leave out {option('into')}.",
    "no such function": "sqlgain needs SQLite 3.35 or later, built with its math functions.",
    "not a database": f"Check {option('db')}.",
}


class SqliteEngine(DriverEngine):
    """A run reads in one transaction: the one that is already open, or else its own."""

    title = "SQLite"
    dialect = "sqlite"
    drivers = ("pysqlite",)
    scheme = "sqlite"

    def start(self) -> None:
        self._in_callers_transaction = self._driver.in_transaction
        ((self._query_only,),) = self.run("pragma query_only")
        self.has_snapshot = True
        if not self._in_callers_transaction:
            self.cleanup.callback(self._stop_reading)
            self.run("begin")

    def _stop_reading(self) -> None:
        # Only temporary tables have changed. SQLite has already rolled back after some errors.
        if self._driver.in_transaction:
            self.run("commit")

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        # Python sees Ctrl-C only while Python code runs. SQLite answers an interrupted write by
        # rolling the whole transaction back, so a write in the caller's is left to finish.
        watched = not self._in_callers_transaction or sql.lstrip().startswith(("select", "with"))
        if watched:
            self._driver.set_progress_handler(lambda: None, _STEPS_PER_CHECK)
        try:
            yield from super()._execute(sql)
        except self.driver_errors as error:
            if str(error) == "interrupted":
                raise KeyboardInterrupt from None
            raise
        finally:
            if watched:
                self._driver.set_progress_handler(None, 0)

    def _explain(self, error: Exception) -> str:
        line = first_line(error)
        hint = next((hint for cause, hint in _HINTS.items() if cause in line), "")
        return f"SQLite failed: {line}. {hint}".rstrip()

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        wanted = [part.lower() for part in qualifier]
        return [
            Table((schema, name), bool(is_view))
            for (schema,) in self.run(self.sql.sqlite_schemas())
            if wanted in ([], [schema.lower()])
            for name, is_view in self.run(self.sql.sqlite_tables(schema))
        ]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        view = working_name()
        try:
            self._change_temporary(self.sql.sqlite_view(view, relation))
            declared = self.run(self.sql.sqlite_declared_types(view))
        finally:
            self._change_temporary(self.sql.drop(view, "view"))
        open_ = [name for name, type_ in declared if not re.search("char|clob|text", type_)]
        kinds: dict[str, str | None] = {}
        for start in range(0, len(open_), _COLUMNS_PER_SCAN):
            names = open_[start : start + _COLUMNS_PER_SCAN]
            (row,) = self.run(self.sql.sqlite_value_kinds(relation, names), "Reading types")
            kinds.update(zip(names, row, strict=True))
        return [(name, _type(type_, kinds.get(name, "text"))) for name, type_ in declared]

    def reads(self, relation: str, table: Table) -> bool:
        pages = self.run(self.sql.sqlite_root_pages(*table.parts))
        program = self.run(f"explain {self.sql.select_all(relation)}")
        return any(
            code == "OpenRead" and (db, page) in pages for _, code, _, page, db, *_ in program
        )

    def obstacles(self, table: Table) -> list[str]:
        referrers = self.run(self.sql.sqlite_referrers(*table.parts))
        return [f'is referenced by a foreign key of "{name}"' for (name,) in referrers]

    def attachments(self, table: Table) -> list[str]:
        return [name for (name,) in self.run(self.sql.sqlite_attachments(*table.parts))]

    def can_replace_rows(self, table: Table, query: str) -> bool:
        old, new = map(self._stored_types, (self.qualified(table.parts), self.sql.subquery(query)))
        return old == new

    def _stored_types(self, relation: str) -> list[Row]:
        """The name and type of each column, as a table of the relation's rows declares them."""
        name = working_name()
        try:
            self.create_working(name, self.sql.select_all(relation, 0), None)
            return self.run(self.sql.sqlite_declared_types(name))
        finally:
            self.drop_working(name)

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        with self._writing():
            super().check_destination(parts, replace=replace)

    def create_working(self, name: str, query: str, doing: str | None) -> str:
        self._change_temporary(self.sql.create_table(name, query, temporary=True), doing)
        return name

    def drop_working(self, name: str) -> None:
        self._change_temporary(self.sql.drop(name))

    def _change_temporary(self, statement: str, doing: str | None = None) -> None:
        """`query_only` guards the database's files, but would refuse temporary tables too."""
        try:
            if self._query_only:
                self.run("pragma query_only = off")
            self.run(statement, doing)
        finally:
            if self._query_only:
                self.run("pragma query_only = on")

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        name, doing = self.qualified(parts), f"Writing {parts[-1]}"
        with self._writing():
            if how is Write.REPLACE_ROWS:
                self.run(self.sql.delete_all(name))
                self.run(self.sql.insert_into(name, query), doing)
            else:
                if how is Write.REPLACE_TABLE:
                    self.run(self.sql.drop(name))
                self.run(self.sql.create_table(name, query), doing)
        self.has_published = True

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A part of the caller's transaction, or else a transaction between two that read.
        One that has read cannot wait for another writer, and would keep its lock to the end."""
        if self._in_callers_transaction:
            name = working_name()
            begin, keep = f"savepoint {name}", [f"release {name}"]
            undo = [f"rollback to {name}", *keep]
        else:
            self._stop_reading()
            begin, keep, undo = "begin immediate", ["commit", "begin"], ["rollback"]
        try:
            self.run(begin)
            yield
            for statement in keep:
                self.run(statement)
        except BaseException:
            # SQLite has already rolled back after some errors.
            with suppress(SqlgainError):
                for statement in undo:
                    self.run(statement)
            raise


#: The narrowest type that holds each set of kinds of value, in order.
_TYPES = (
    ("bigint", {"boolean", "bigint"}),
    ("double", {"boolean", "bigint", "double"}),
    ("date", {"date"}),
    ("timestamp", {"date", "timestamp"}),
    ("time", {"time"}),
    ("text", {"date", "timestamp", "time", "text"}),
)
#: The type of a column with no values, from the first of these in its declared type.
_DECLARED = (
    ("datetime|timestamp", "timestamp"),
    ("date", "date"),
    ("time", "time"),
    ("int", "bigint"),
    ("", "double"),
)


def _type(declared: str, listed_kinds: str | None) -> str:
    """A column's type, from what it holds. Numbers mixed with text are read as text."""
    kinds = set(listed_kinds.split(",")) if listed_kinds else set()
    if "bool" in declared and kinds <= {"boolean"}:
        return "boolean"
    if not kinds:
        return next(type_ for pattern, type_ in _DECLARED if re.search(pattern, declared))
    fitting = (type_ for type_, holds in _TYPES if kinds <= holds)
    return next(fitting, "blob" if "blob" in kinds else "enum")
