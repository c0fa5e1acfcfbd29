"""What BigQuery and Snowflake have in common: each statement is atomic, and none can be undone."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import compress

from sqlgain.engines.base import Engine, Row, Table, Write, working_name
from sqlgain.engines.scratch import constants_in_pieces
from sqlgain.errors import SqlgainError


class WarehouseEngine(Engine):
    """A result is written by one statement, so it is whole or absent. An earlier result gets the
    new rows and is never dropped, since a user cannot see all the policies that it may have."""

    def __init__(self, dialect: str) -> None:
        super().__init__(dialect)
        #: What `close` undoes.
        self.cleanup = ExitStack()

    @abstractmethod
    def _columns(self, relation: str) -> list[tuple[str, str]]:
        """The name and type of each column, from a statement that is compiled and not run."""

    @abstractmethod
    def _refill(self, name: str, query: str, doing: str) -> None:
        """Put a query's rows in place of those of the table `name`, in one statement."""

    def describe(self, relation: str) -> list[tuple[str, str]]:
        columns = self._columns(relation)
        collated: set[str] = set()
        if texts := [name for name, type_ in columns if self.sql.portable_type(type_) == "text"]:
            (flags,) = self.run(self.sql.warehouse_collated(relation, texts))
            collated = set(compress(texts, flags))
        # Like an enum, collated text is converted to plain text wherever it is read.
        return [(name, "enum" if name in collated else type_) for name, type_ in columns]

    def column_names(self, table: Table) -> list[str]:
        return [name for name, _ in self._columns(self.qualified(table.parts))]

    def can_replace_rows(self, table: Table, query: str) -> bool:
        return self._columns(self.qualified(table.parts)) == self._columns(self.sql.subquery(query))

    def attachments(self, table: Table) -> list[str]:
        return ["any access policies and tags that it has"]

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        name, doing = self.qualified(parts), f"Writing {parts[-1]}"
        if how is Write.CREATE:
            self.run(self.sql.create_table(name, query), doing)
        else:
            self._refill(name, query, doing)
        self.has_published = True

    def publish_rows(
        self, parts: Sequence[str], columns: Mapping[str, str], rows: Sequence[Row], how: Write
    ) -> None:
        queries = constants_in_pieces(self.sql, columns, rows)
        with ExitStack() as pieces:
            if len(queries) > 1:
                queries = [self._staged(query, pieces) for query in queries]
            self.publish(parts, self.sql.union_all(queries), how)

    def _staged(self, query: str, pieces: ExitStack) -> str:
        """A short query with the rows of a long one, until `pieces` closes."""
        name = working_name()
        pieces.callback(self._drop_quietly, name)
        relation = self.create_working(name, query, None)
        return str(self.sql.select_all(relation)) if relation else query

    def _drop_quietly(self, name: str) -> None:
        """The table is temporary, so failing to drop it must not fail a write."""
        with suppress(SqlgainError):
            self.drop_working(name)

    def close(self) -> None:
        self.cleanup.close()
