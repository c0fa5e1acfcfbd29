"""Ordinary tables where an engine lacks temporary ones, or cannot roll a change of tables back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from sqlgain.engines.base import Engine, Row, Write, working_name
from sqlgain.errors import SqlgainError, option
from sqlgain.templates import Macros

#: Trino, BigQuery and Snowflake take statements of a million characters or bytes.
_LONGEST_CONSTANTS = 300_000


def constants_in_pieces(sql: Macros, columns: Mapping[str, str], rows: Sequence[Row]) -> list[str]:
    """Queries that give `rows` between them, each short enough for a statement."""
    query = sql.constants(columns, rows)
    if len(query) <= _LONGEST_CONSTANTS or len(rows) == 1:
        return [query]
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    return [piece for half in halves for piece in constants_in_pieces(sql, columns, half)]


class Scratch:
    """Working tables in the schema that the user named. With no schema there are none."""

    def __init__(self, engine: Engine, schema: str | None) -> None:
        self._engine = engine
        self._schema = schema.split(".") if schema else None

    def create(self, name: str, query: str, doing: str | None) -> str | None:
        if self._schema is None:
            return None
        relation = self._engine.qualified([*self._schema, name])
        self._engine.run(self._engine.sql.create_table(relation, query), doing)
        return relation

    def drop(self, name: str) -> None:
        if self._schema is not None:
            self._engine.run(self._engine.sql.drop(self._engine.qualified([*self._schema, name])))


class Publisher:
    """Writes results where there are no transactions. The rows go to a staging table, which is
    then renamed, or copied if the catalog cannot rename or has an `atomic_create`: one whose
    CREATE [OR REPLACE] TABLE AS changes nothing when it fails."""

    def __init__(self, engine: Engine, *, atomic_create: bool) -> None:
        self._engine = engine
        self._sql = engine.sql
        self._atomic_create = atomic_create
        self._renames = False

    def check(self, parts: Sequence[str], *, replace: bool) -> None:
        """Find out with a trial table how this catalog can be written. Comes before `publish`."""
        *schema, name = parts
        with self._engine.trial_table(schema) as trial:
            overwrite = self._sql.trial_table(self._full(schema, trial), replace=True)
            if self._atomic_create and (not replace or self._succeeds(overwrite)):
                return
            self._renames = self._can_rename(schema, trial)
            if replace and not self._renames and not self._succeeds(overwrite):
                raise SqlgainError(
                    f"This catalog can neither rename nor replace a table, so a failure would lose "
                    f'"{name}". Drop it yourself, or give {option("into")} another name.'
                )

    def _can_rename(self, schema: Sequence[str], trial: str) -> bool:
        renamed = working_name()
        try:
            return self._succeeds(self._rename(schema, trial, renamed))
        finally:
            self._engine.run(self._sql.drop(self._full(schema, renamed)))

    def _succeeds(self, statement: str) -> bool:
        try:
            self._engine.run(statement)
        except SqlgainError:
            return False
        return True

    def publish(self, parts: Sequence[str], queries: Sequence[str], how: Write) -> None:
        """Store the rows of all `queries` as one table."""
        run, (*schema, name) = self._engine.run, parts
        replace, doing = how is not Write.CREATE, f"Writing {name}"
        table, staging = self._full(schema, name), working_name()
        if self._atomic_create and not self._renames and len(queries) == 1:
            run(self._sql.create_table(table, queries[0], replace=replace), doing)
            return
        staged = self._full(schema, staging)
        try:
            run(self._sql.create_table(staged, queries[0]), doing)
            for query in queries[1:]:
                run(self._sql.insert_into(staged, query))
            if not self._renames:
                run(self._sql.create_table(table, self._sql.select_all(staged), replace=replace))
            elif replace:
                self._swap(schema, staging, name)
            else:
                run(self._rename(schema, staging, name))
        except BaseException:
            with suppress(SqlgainError):
                run(self._sql.drop(staged))
            raise
        if not self._renames:
            run(self._sql.drop(staged))

    def _swap(self, schema: Sequence[str], staging: str, name: str) -> None:
        """The old table is dropped last, so no failure loses it."""
        old = working_name()
        try:
            self._engine.run(self._rename(schema, name, old))
            self._engine.run(self._rename(schema, staging, name))
        except BaseException as error:
            is_back = self._succeeds(self._rename(schema, old, name))
            if not is_back and isinstance(error, SqlgainError):
                raise SqlgainError(f'{error} If "{name}" is missing, it is now {old}.') from error
            raise
        self._engine.run(self._sql.drop(self._full(schema, old)))

    def _full(self, schema: Sequence[str], table: str) -> str:
        return self._engine.qualified([*schema, table])

    def _rename(self, schema: Sequence[str], table: str, to: str) -> str:
        new_schema = schema if self._sql.dialect()["renames_with_catalog"] else schema[-1:]
        return str(self._sql.rename_table(self._full(schema, table), self._full(new_schema, to)))
