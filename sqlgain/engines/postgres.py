"""PostgreSQL. A run is one transaction, or one savepoint in the caller's."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any, ClassVar

from sqlgain.engines.base import (
    BATCH_ROWS,
    Row,
    Table,
    Write,
    first_line,
    lost_connection,
    working_name,
)
from sqlgain.engines.driver import DriverEngine
from sqlgain.engines.scratch import Scratch
from sqlgain.errors import SqlgainError, listed, option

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
    #: A SQL_ASCII database would otherwise send bytes in place of text.
    url_defaults: ClassVar[Mapping[str, str]] = {"client_encoding": "utf8"}

    def start(self) -> None:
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
        ((version, writable, temporary, self.has_snapshot),) = self.run(self.sql.postgres_facts())
        if version < _OLDEST_VERSION * 10_000:
            raise SqlgainError(
                f"This server speaks PostgreSQL {version // 10_000}. "
                f"sqlgain needs {_OLDEST_VERSION} or later."
            )
        self._temporary = writable and temporary
        self._scratch = Scratch(self, self._scratch_schema if writable and not temporary else None)
        settings = self.sql.postgres_run_settings()
        (before,) = self.run(self.sql.postgres_configure(settings))
        self._settings = dict(zip(settings, before, strict=False))

    @property
    def _status(self) -> int:
        return int(self._driver.info.transaction_status)

    def _finish(self) -> None:
        if self._driver.closed:
            self._alchemy.invalidate()
            if self.has_published:
                raise SqlgainError(lost_connection(self.title, "before the commit"))
            return
        statements = self._undo
        if self.has_published and self._status == _OPEN:
            statements = [self.sql.postgres_configure(self._settings), *self._keep]
        for statement in statements:
            self.run(statement)

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        with super()._cursor() as cursor:
            # psycopg2 has no adapters, and gives an infinite time as Python's last or first.
            if hasattr(cursor, "adapters"):
                from sqlgain.engines.postgres_times import load_any_time

                load_any_time(cursor.adapters)
            yield cursor

    def _execute_lazily(self, sql: str) -> Iterator[Sequence[Row]]:
        # The driver would fetch every row at once. The cursor ends with the run.
        name = working_name()
        yield from self._execute(f"declare {name} no scroll cursor for {sql}")
        fetch = self.sql.marked(f"fetch {BATCH_ROWS} from {name}")
        while batches := list(self._execute(fetch)):
            yield from batches

    def _explain(self, error: Exception) -> str:
        if self._driver.closed:
            return lost_connection(self.title, first_line(error))
        code = getattr(getattr(error, "diag", None), "sqlstate", None)
        hint = {
            "25006": f"Connect with the right to write, or leave out {option('into')}.",
            "42501": "Ask for that right, or connect as another user.",
            "40001": "Another session changed the same table. Run it again.",
            "40P01": "Another session is using the same table. Run it again.",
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
        types = [(column.name, _sized(names[column.type_code], column)) for column in columns]
        collated: set[str] = set()
        if texts := [name for name, type_ in types if type_ in ("text", "character varying")]:
            (flags,) = self.run(self.sql.postgres_collated(relation, texts))
            collated = set(compress(texts, flags))
        # Like an enum, collated text is converted to plain text wherever it is read.
        return [(name, "enum" if name in collated else type_) for name, type_ in types]

    def permitted_columns(self, table: Table) -> dict[str, bool]:
        return dict(self.run(self.sql.postgres_permitted_columns(self.qualified(table.parts))))

    def reads(self, relation: str, table: Table) -> bool:
        ((nodes,),) = self.run(self.sql.postgres_plan(relation))
        plan = json.dumps(nodes, ensure_ascii=False)
        scanned = re.findall(r'"Relation Name": (".*?"), "Schema": (".*?"), "', plan)
        if any((json.loads(schema), json.loads(name)) == table.parts for name, schema in scanned):
            return True
        # A plan does not show what a function reads, so a source that calls one is tried out.
        ((calls_function,),) = self.run(self.sql.postgres_calls_function(plan))
        return bool(calls_function) and self._scans(relation, table)

    def _scans(self, relation: str, table: Table) -> bool:
        """Whether reading `relation` scans `table`. Whatever else the reading does is undone."""
        count, trial = self.sql.postgres_scans(self.qualified(table.parts)), working_name()
        ((before,),) = self.run(count)
        self.run(f"savepoint {trial}")
        self.run(self.sql.postgres_read_through(relation), "Checking what the source reads")
        self.run(f"rollback to savepoint {trial}")
        ((after,),) = self.run(count)
        return before is None or bool(after > before)

    def obstacles(self, table: Table) -> list[str]:
        rows = self.run(self.sql.postgres_obstacles(self.qualified(table.parts)))
        return [obstacle for (obstacle,) in rows]

    def attachments(self, table: Table) -> list[str]:
        rows = self.run(self.sql.postgres_attachments(self.qualified(table.parts)))
        return [name for (name,) in rows]

    def can_replace_rows(self, table: Table, query: str) -> bool:
        old, new = (
            [tuple(column) for column in self._description(relation)]
            for relation in (self.qualified(table.parts), self.sql.subquery(query))
        )
        return old == new

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        if len(parts[-1].encode()) > _LONGEST_NAME:
            raise SqlgainError(
                f"PostgreSQL would cut this name to {_LONGEST_NAME} bytes. "
                f"Give {option('into')} a shorter one."
            )
        super().check_destination(parts, replace=replace)

    def check_column_names(self, names: Iterable[str]) -> None:
        if long := [name for name in names if len(name.encode()) > _LONGEST_NAME]:
            raise SqlgainError(
                f"PostgreSQL would cut the column name {listed(long, 1)} to {_LONGEST_NAME} bytes. "
                f"Shorten {option('prefix')} or the classes, or leave out "
                f"{option('probabilities')}."
            )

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

    def as_json(self, query: str, names: Collection[str], doing: str | None) -> Sequence[str]:
        # The server writes it in a third of the time that it takes to decode and encode the rows.
        return self.run(self.sql.postgres_json_arrays(query, names), doing)[0]

    def drop_working(self, name: str) -> None:
        if self._status != _OPEN:
            return
        if self._temporary:
            self.run(self.sql.postgres_drop_now(name))
        else:
            self._scratch.drop(name)

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        name, doing = self.qualified(parts), f"Writing {parts[-1]}"
        if how is Write.CREATE:
            self.run(self.sql.create_table(name, query), doing)
        elif how is Write.REPLACE_ROWS:
            self._empty(name)
            self.run(self.sql.insert_into(name, query), doing)
        else:
            # Readers of the old table wait only from the drop to the commit.
            new = self.qualified([*parts[:-1], working_name()])
            self.run(self.sql.create_table(new, query), doing)
            self.run(self.sql.drop(name))
            self.run(self.sql.rename_table(new, self.sql.quoted(parts[-1])))
        self.has_published = True

    def _empty(self, name: str) -> None:
        """Remove a table's rows. Its readers see them until the commit; other writers wait."""
        self.run(self.sql.postgres_lock(name))
        # If another run has refilled the table since this one's snapshot, DELETE fails on the
        # rows that both saw. If there were none, only TRUNCATE reaches that run's rows.
        has_rows = self.run(self.sql.select_all(name, 1))
        self.run(self.sql.delete_all(name) if has_rows else self.sql.truncate(name))


def _sized(type_: str, column: Any) -> str:
    """A numeric type with its size, if every engine has that size."""
    precision, scale = column.precision, column.scale
    if type_ == "numeric" and precision and 0 <= scale <= precision <= _WIDEST_DECIMAL:
        return f"numeric({precision},{scale})"
    return type_
