"""What sqlgain needs from a database."""

from __future__ import annotations

import json
import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sqlgain.errors import SqlgainError
from sqlgain.templates import macros
from sqlgain.text import without_secrets

Row = tuple[Any, ...]

BATCH_ROWS = 50_000

SQL_LOG = logging.getLogger("sqlgain.sql")
PROGRESS_LOG = logging.getLogger("sqlgain.progress")


@dataclass(frozen=True)
class Table:
    """A table or view that exists. `parts` end with its own name."""

    parts: tuple[str, ...]
    is_view: bool


class Write(Enum):
    """How a result gets into its table."""

    CREATE = auto()
    #: A new table takes the place of the old one.
    REPLACE_TABLE = auto()
    #: The old table gets the new rows, and so keeps its grants, policies, indexes and views.
    REPLACE_ROWS = auto()


def working_name() -> str:
    """A name that no other run and no user's table has."""
    return f"sqlgain_{secrets.token_hex(8)}"


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def with_secrets_hidden(message: str, secrets_: Iterable[str | None]) -> str:
    for secret in filter(None, secrets_):
        message = message.replace(secret, "***")
    return message


def missing_driver(title: str, extra: str) -> SqlgainError:
    return SqlgainError(
        f"The driver for {title} is not installed. Run: pip install 'sqlgain[{extra}]'"
    )


def lost_connection(title: str, cause: str) -> str:
    return f"No connection to {title}: {cause.rstrip('.')}. Check the server, and run it again."


class Engine(ABC):
    """One open database. `sql` spells statements in its dialect."""

    #: What the driver raises when a statement fails.
    driver_errors: tuple[type[Exception], ...]

    def __init__(self, dialect: str) -> None:
        self.sql = macros(dialect)
        #: Whether every statement of this run sees the database's tables as they were at one
        #: moment, whoever writes to them meanwhile. No snapshot covers a data file.
        self.has_snapshot = False
        #: Whether this run has written a result, which is then to be committed.
        self.has_published = False

    def run(self, sql: str, doing: str | None = None) -> list[Row]:
        with self._statement(sql, doing):
            return [row for batch in self._execute(self.sql.marked(sql)) for row in batch]

    def stream(self, sql: str) -> Generator[Sequence[Row], None, None]:
        """The rows of a query that may be too many to hold, in batches."""
        with self._statement(sql):
            yield from self._execute_lazily(self.sql.marked(sql))

    @contextmanager
    def _statement(self, sql: str, doing: str | None = None) -> Iterator[None]:
        """Logs a statement and explains its failure. Every statement runs inside this."""
        if doing:
            PROGRESS_LOG.info(doing)
        if SQL_LOG.isEnabledFor(logging.DEBUG):
            lines = without_secrets(sql).splitlines()
            SQL_LOG.debug("\n".join(line for line in lines if line.strip()))
        try:
            yield
        except self.driver_errors as error:
            # A driver's error may quote a password from the statement.
            raise SqlgainError(self._explain(error), sql=sql) from None

    def split_name(self, parts: Sequence[str]) -> tuple[str, ...]:
        """The parts of a table's name as the engine reads them."""
        return tuple(parts)

    def qualified(self, parts: Sequence[str]) -> str:
        return ".".join(self.sql.quoted(part) for part in parts)

    @abstractmethod
    def _execute(self, sql: str) -> Iterator[Sequence[Row]]: ...

    def _execute_lazily(self, sql: str) -> Iterator[Sequence[Row]]:
        return self._execute(sql)

    @abstractmethod
    def _explain(self, error: Exception) -> str:
        """A driver's error as one line that names the cause and the next step."""

    @abstractmethod
    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        """The tables under a schema (or catalog and schema), or else those that need none."""

    @abstractmethod
    def describe(self, relation: str) -> list[tuple[str, str]]:
        """The name and the engine's type of each column."""

    @abstractmethod
    def reads(self, relation: str, table: Table) -> bool:
        """Whether a view or query reads `table`, however indirectly."""

    def column_names(self, table: Table) -> list[str]:
        """Unlike `describe`, this reads no row on any engine."""
        no_rows = self.sql.subquery(self.sql.select_all(self.qualified(table.parts), 0))
        return [name for name, _ in self.describe(no_rows)]

    def permitted_columns(self, table: Table) -> dict[str, bool]:
        """Whether the user may read each column. Empty where rights cover whole tables."""
        return {}

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        """Refuse, before the work, a place where `publish` could make no table."""
        with self.trial_table(parts[:-1]):
            pass

    @contextmanager
    def trial_table(self, schema: Sequence[str]) -> Iterator[str]:
        """The name of a table of one row in `schema`, to try rights and statements on."""
        name = working_name()
        drop = self.sql.drop(self.qualified([*schema, name]))
        try:
            self.run(self.sql.trial_table(self.qualified([*schema, name])))
            yield name
        except BaseException:
            with suppress(SqlgainError):
                self.run(drop)
            raise
        self.run(drop)

    def check_column_names(self, names: Iterable[str]) -> None:  # noqa: B027
        """Refuse names that a table here would not keep as they are."""

    def obstacles(self, table: Table) -> list[str]:
        """Why `table` may not be replaced in any way, each as what follows "it" in a sentence."""
        return []

    def attachments(self, table: Table) -> list[str]:
        """What would be lost if `table` were dropped and made again, such as its indexes."""
        return []

    def can_replace_rows(self, table: Table, query: str) -> bool:
        """Whether `table` has just the columns of `query`, and a transaction can refill it."""
        return False

    @abstractmethod
    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        """Store a query's rows until `drop_working`. Gives their relation, or None if it cannot."""

    def as_arrow(self, query: str, doing: str | None) -> Any:
        """A query's rows as an Arrow table, or None if the engine has no such way to give them."""
        return None

    def as_json(self, query: str, names: Collection[str], doing: str | None) -> Sequence[str]:
        """Each of a query's columns, which have these `names`, as the text of a JSON array."""
        columns = list(zip(*self.run(query, doing), strict=True)) or [()] * len(names)
        return [json.dumps(column) for column in columns]

    @abstractmethod
    def drop_working(self, name: str) -> None:
        """Drop a working table, if it was made."""

    def drop_large_working(self, name: str) -> None:
        """Drop a working table whose memory is wanted back at once."""
        self.drop_working(name)

    @abstractmethod
    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        """Store a query's rows as a lasting table, whole or not at all."""

    def publish_rows(
        self, parts: Sequence[str], columns: Mapping[str, str], rows: Sequence[Row], how: Write
    ) -> None:
        """`publish` rows that Python holds."""
        self.publish(parts, self.sql.constants(columns, rows), how)

    @abstractmethod
    def close(self) -> None:
        """Release what sqlgain opened, and nothing of the caller's."""
