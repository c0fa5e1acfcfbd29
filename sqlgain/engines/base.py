"""What sqlgain needs from a database."""

from __future__ import annotations

import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlgain.errors import SqlgainError
from sqlgain.templates import macros

Row = tuple[Any, ...]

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


class Engine(ABC):
    """One open database. `sql` spells statements in its dialect."""

    #: What the driver raises when a statement fails.
    driver_errors: tuple[type[Exception], ...]

    def __init__(self, dialect: str) -> None:
        self.sql = macros(dialect)

    def stream(self, sql: str, doing: str | None = None) -> Generator[Sequence[Row], None, None]:
        """Run one statement, and yield its rows in batches. Every statement passes through here."""
        if doing:
            PROGRESS_LOG.info(doing)
        if SQL_LOG.isEnabledFor(logging.DEBUG):
            SQL_LOG.debug("\n".join(line for line in sql.splitlines() if line.strip()))
        try:
            yield from self._execute(sql)
        except self.driver_errors as error:
            raise SqlgainError(self._explain(error), sql=sql) from error

    def run(self, sql: str, doing: str | None = None) -> list[Row]:
        return [row for batch in self.stream(sql, doing) for row in batch]

    def qualified(self, parts: Sequence[str]) -> str:
        return ".".join(self.sql.quoted(part) for part in parts)

    @abstractmethod
    def _execute(self, sql: str) -> Iterator[Sequence[Row]]: ...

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
    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        """Store a query's rows until `drop_working`. Gives their relation, or None if it cannot."""

    @abstractmethod
    def drop_working(self, name: str) -> None:
        """Drop a working table, if it was made."""

    @abstractmethod
    def publish(self, parts: Sequence[str], query: str, *, replace: bool) -> None:
        """Store a query's rows as a lasting table, whole or not at all."""

    @abstractmethod
    def close(self) -> None:
        """Release what sqlgain opened, and nothing of the caller's."""
