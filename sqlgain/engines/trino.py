"""Trino, which has no temporary tables and computes a CTE again wherever it is read."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sqlgain.engines.base import BATCH_ROWS, Row, Table, Write, first_line, lost_connection
from sqlgain.engines.driver import DriverEngine
from sqlgain.engines.scratch import Publisher, Scratch, constants_in_pieces
from sqlgain.errors import SqlgainError, option

_HINTS = {
    "QUERY_HAS_TOO_MANY_STAGES": f"Name a schema for working tables in {option('scratch_schema')}.",
    "MISSING_CATALOG_NAME": "End the URL with /catalog/schema, or write catalog.schema.table.",
    "MISSING_SCHEMA_NAME": "End the URL with /catalog/schema, or write catalog.schema.table.",
}


class TrinoEngine(DriverEngine):
    title = "Trino"
    dialect = "trino"
    drivers = ("rest",)
    scheme = "trino"

    def start(self) -> None:
        from trino.exceptions import HttpError

        self.driver_errors += (HttpError,)
        self._scratch = Scratch(self, self._scratch_schema)
        self._publisher = Publisher(self, atomic_create=True)

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        cursor = self._driver.cursor()
        try:
            yield cursor
        finally:
            # Closing cancels a statement that is still running.
            with suppress(*self.driver_errors):
                cursor.close()

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cursor() as cursor:
            cursor.execute(sql)
            # A statement is finished only once its result has been read, even an empty one.
            while batch := cursor.fetchmany(BATCH_ROWS):
                yield [tuple(row) for row in batch]

    def _explain(self, error: Exception) -> str:
        if isinstance(error, OSError) or type(error).__name__ == "TrinoConnectionError":
            return lost_connection(self.title, first_line(error))
        message = str(getattr(error, "message", error)).partition("\n")[0].partition(" If the")[0]
        hint = _HINTS.get(getattr(error, "error_name", ""), "")
        return f"Trino failed: {message.rstrip('.')}. {hint}".rstrip()

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        try:
            rows = self.run(self.sql.trino_tables(qualifier))
        except SqlgainError as error:
            if getattr(error.__context__, "error_name", None) == "CATALOG_NOT_FOUND":
                return []
            raise
        return [Table(tuple(parts), is_view) for *parts, is_view in rows]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        return [(name, _type(type_)) for name, type_, *_ in self._description(relation)]

    def reads(self, relation: str, table: Table) -> bool:
        ((plan,),) = self.run(self.sql.trino_plan(relation))
        inputs = (input_["table"] for input_ in json.loads(plan)["inputTableColumnInfos"])
        return any(
            (read["catalog"], read["schemaTable"]["schema"], read["schemaTable"]["table"])
            == table.parts
            for read in inputs
        )

    def attachments(self, table: Table) -> list[str]:
        grantees = self.run(self.sql.trino_grantees(*table.parts))
        return [f'the grant to "{name}"' for (name,) in grantees]

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        self._publisher.check(parts, replace=replace)

    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        return self._scratch.create(name, query, doing)

    def drop_working(self, name: str) -> None:
        self._scratch.drop(name)

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        self._publisher.publish(parts, [query], how)
        self.has_published = True

    def publish_rows(
        self, parts: Sequence[str], columns: Mapping[str, str], rows: Sequence[Row], how: Write
    ) -> None:
        self._publisher.publish(parts, constants_in_pieces(self.sql, columns, rows), how)
        self.has_published = True


def _type(type_: str) -> str:
    return "timestamp_ns" if type_ in ("timestamp(7)", "timestamp(8)", "timestamp(9)") else type_
