"""Ordinary tables where an engine lacks temporary ones, or cannot roll a change of tables back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from sqlgain.engines.base import Engine, working_name
from sqlgain.errors import SqlgainError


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


def swap_in(engine: Engine, parts: Sequence[str], queries: Sequence[str], *, replace: bool) -> None:
    """Write the rows of `queries` under another name, and then give the table its own.
    The old table is dropped last, so no failure loses it."""
    sql, (*schema, name) = engine.sql, parts
    new, old = working_name(), working_name()
    unsaid = 0 if len(parts) < 3 or sql.dialect()["renames_with_catalog"] else 1

    def full(table: str) -> str:
        return engine.qualified([*schema, table])

    def rename(table: str, to: str) -> None:
        engine.run(sql.rename_table(full(table), engine.qualified([*schema[unsaid:], to])))

    swapping = False
    try:
        engine.run(sql.create_table(full(new), queries[0]), f"Writing {name}")
        for query in queries[1:]:
            engine.run(sql.insert_into(full(new), query))
        if replace:
            swapping = True
            rename(name, old)
        rename(new, name)
    except BaseException as error:
        if swapping:
            with suppress(SqlgainError):
                rename(old, name)
        try:
            engine.run(sql.drop(full(new)))
        except SqlgainError:
            if swapping and isinstance(error, SqlgainError):
                raise SqlgainError(f'{error} If "{name}" is missing, it is now {old}.') from error
        raise
    if replace:
        engine.run(sql.drop(full(old)))
