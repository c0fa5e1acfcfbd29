"""What sqlgain needs from a database."""

from __future__ import annotations

import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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

    def run(self, sql: str, doing: str | None = None) -> list[Row]:
        with self._statement(sql, doing):
            return [row for batch in self._execute(sql) for row in batch]

    def stream(self, sql: str) -> Generator[Sequence[Row], None, None]:
        """The rows of a query that may be too many to hold, in batches."""
        with self._statement(sql):
            yield from self._execute_lazily(sql)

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

    def check_destination(self, parts: Sequence[str]) -> None:
        """Refuse, before the work, a place where `publish` could make no table."""
        probe = self.qualified([*parts[:-1], working_name()])
        try:
            self.run(self.sql.create_table(probe, self.sql.integers("probe", [0])))
        except BaseException:
            with suppress(SqlgainError):
                self.run(self.sql.drop(probe))
            raise
        self.run(self.sql.drop(probe))

    @abstractmethod
    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        """Store a query's rows until `drop_working`. Gives their relation, or None if it cannot."""

    def as_constants(self, query: str, doing: str | None) -> str | None:
        """A small summary's rows written out as a query, where that saves computing it again."""
        return None

    @abstractmethod
    def drop_working(self, name: str) -> None:
        """Drop a working table, if it was made."""

    @abstractmethod
    def publish(self, parts: Sequence[str], query: str, *, replace: bool) -> None:
        """Store a query's rows as a lasting table, whole or not at all."""

    def publish_rows(
        self,
        parts: Sequence[str],
        columns: Mapping[str, str],
        rows: Sequence[Row],
        *,
        replace: bool,
    ) -> None:
        """`publish` rows that Python holds."""
        self.publish(parts, self.sql.constants(columns, rows), replace=replace)

    @abstractmethod
    def close(self) -> None:
        """Release what sqlgain opened, and nothing of the caller's."""
