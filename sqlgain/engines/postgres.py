"""PostgreSQL. A run is one transaction, or one savepoint in the caller's."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sqlgain.engines.base import (
    BATCH_ROWS,
    Row,
    Table,
    first_line,
    lost_connection,
    working_name,
)
from sqlgain.engines.driver import DriverEngine
from sqlgain.engines.lasting import Scratch
from sqlgain.errors import SqlgainError, option

_OLDEST_VERSION = 14
_LONGEST_NAME = 63
_WIDEST_DECIMAL = 38
#: libpq's transaction states.
_OPEN, _FAILED = 2, 3


class PostgresEngine(DriverEngine):
    """Rolling the run back drops its working tables and restores the settings, whatever went wrong.
    Only a run that has published a table is kept."""

    title = "PostgreSQL"
    dialect = "postgres"
    drivers = ("psycopg", "psycopg2")
    scheme = "postgresql+psycopg"

    def start(self) -> None:
        self._published = False
        if self._status == _FAILED:
            raise SqlgainError("The connection's transaction has already failed. Roll it back.")
        if self._status == _OPEN or (
            self._alchemy.in_transaction() and not self._driver.autocommit
        ):
            name = working_name()
            self.run(f"savepoint {name}")
            self._keep = [f"release savepoint {name}"]
            self._undo = [f"rollback to savepoint {name}", *self._keep]
            self.cleanup.callback(self._finish)
        else:
            self._keep, self._undo = ["commit"], ["rollback"]
            self.cleanup.callback(self._finish)
            if self._driver.autocommit:
                self.run("begin")
            # Every statement of the run then sees the same rows.
            self.run("set transaction isolation level repeatable read")
        ((version, writable, temporary),) = self.run(self.sql.postgres_facts())
        if version < _OLDEST_VERSION * 10_000:
            raise SqlgainError(
                f"This server speaks PostgreSQL {version // 10_000}. "
                f"sqlgain needs {_OLDEST_VERSION} or later."
            )
        self._temporary = writable and temporary
        self._scratch = Scratch(self, self._scratch_schema if writable and not temporary else None)
        settings = self.sql.postgres_settings()
        (before,) = self.run(self.sql.postgres_configure(settings))
        self._settings = dict(zip(settings, before, strict=False))

    @property
    def _status(self) -> int:
        return int(self._driver.info.transaction_status)

    def _finish(self) -> None:
        if self._driver.closed:
            self._alchemy.invalidate()
            if self._published:
                raise SqlgainError(lost_connection(self.title, "before the commit"))
            return
        statements = self._undo
        if self._published and self._status == _OPEN:
            statements = [self.sql.postgres_configure(self._settings), *self._keep]
        for statement in statements:
            self.run(statement)

    def _execute_lazily(self, sql: str) -> Iterator[Sequence[Row]]:
        # The driver would fetch every row at once. The cursor ends with the run.
        name = working_name()
        yield from self._execute(f"declare {name} no scroll cursor for {sql}")
        while batches := list(self._execute(f"fetch {BATCH_ROWS} from {name}")):
            yield from batches

    def _explain(self, error: Exception) -> str:
        if self._driver.closed:
            return lost_connection(self.title, first_line(error))
        code = getattr(getattr(error, "diag", None), "sqlstate", None)
        hint = {
            "25006": f"Connect with the right to write, or leave out {option('into')}.",
            "42501": "Ask for that right, or connect as another user.",
            "2BP01": f"Drop what depends on it, or give {option('into')} another name.",
        }.get(code or "", "")
        return f"PostgreSQL failed: {first_line(error).rstrip('.')}. {hint}".rstrip()

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        rows = self.run(self.sql.postgres_tables(qualifier))
        return [Table((schema, name), is_view) for schema, name, is_view in rows]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        # A result's description gives a domain's base type.
        columns = self._description(relation)
        oids = {column.type_code for column in columns}
        names: dict[int, str] = dict(self.run(self.sql.postgres_types(oids))) if oids else {}
        return [(column.name, _sized(names[column.type_code], column)) for column in columns]

    def reads(self, relation: str, table: Table) -> bool:
        ((plan,),) = self.run(self.sql.postgres_plan(relation))
        # A plan names partitions, and not the table that they make up.
        scanned = re.findall(r'"Relation Name": (".*?"), "Schema": (".*?"), "', json.dumps(plan))
        parts = self.run(self.sql.postgres_partitions(self.qualified(table.parts)))
        return any((json.loads(schema), json.loads(name)) in parts for name, schema in scanned)

    def check_destination(self, parts: Sequence[str]) -> None:
        if len(parts[-1].encode()) > _LONGEST_NAME:
            raise SqlgainError(
                f"PostgreSQL would cut this name to {_LONGEST_NAME} bytes. "
                f"Give {option('into')} a shorter one."
            )
        super().check_destination(parts)

    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        relation: str | None = name
        if self._temporary:
            self.run(self.sql.create_table(name, query, temporary=True), doing)
        else:
            relation = self._scratch.create(name, query, doing)
        if relation:
            # Nothing else analyses a new table, and the planner would take it for a large one.
            self.run(f"analyze {relation}")
        return relation

    def drop_working(self, name: str) -> None:
        if self._status != _OPEN:
            return
        if self._temporary:
            self.run(self.sql.drop(name))
        else:
            self._scratch.drop(name)

    def publish(self, parts: Sequence[str], query: str, *, replace: bool) -> None:
        # Readers of the old table wait only from the drop to the commit.
        first = self.qualified([*parts[:-1], working_name()] if replace else parts)
        self.run(self.sql.create_table(first, query), f"Writing {parts[-1]}")
        if replace:
            self.run(self.sql.drop(self.qualified(parts)))
            self.run(self.sql.rename_table(first, self.sql.quoted(parts[-1])))
        self._published = True


def _sized(type_: str, column: Any) -> str:
    """A numeric type with its size, if every engine has that size."""
    precision, scale = column.precision, column.scale
    if type_ == "numeric" and precision and 0 <= scale <= precision <= _WIDEST_DECIMAL:
        return f"numeric({precision},{scale})"
    return type_
