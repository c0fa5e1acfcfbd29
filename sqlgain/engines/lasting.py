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
    sql, name = engine.sql, engine.qualified(parts)
    new, old = (engine.qualified([*parts[:-1], working_name()]) for _ in range(2))
    swapping = False
    try:
        engine.run(sql.create_table(new, queries[0]), f"Writing {parts[-1]}")
        for query in queries[1:]:
            engine.run(sql.insert_into(new, query))
        if replace:
            swapping = True
            engine.run(sql.rename_table(name, old))
        engine.run(sql.rename_table(new, name))
    except BaseException as error:
        if swapping:
            with suppress(SqlgainError):
                engine.run(sql.rename_table(old, name))
        try:
            engine.run(sql.drop(new))
        except SqlgainError:
            if swapping and isinstance(error, SqlgainError):
                raise SqlgainError(f"{error} If {name} is missing, it is now {old}.") from error
        raise
    if replace:
        engine.run(sql.drop(old))
