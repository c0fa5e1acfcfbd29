"""Finding the table or column that a person means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from sqlgain.engines.base import Engine, Table
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, listed, option

_PART = r'"((?:[^"]|"")+)"|`([^`]+)`|([^."`][^.]*)'


def matching(name: str, known: Iterable[str]) -> str | None:
    """`name` itself, or the one known name that differs only in case, accent form or padding."""
    candidates = set(known)
    if name in candidates:
        return name
    alike = [candidate for candidate in candidates if _folded(candidate) == _folded(name)]
    return alike[0] if len(alike) == 1 else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def name_parts(engine: Engine, name: str) -> tuple[str, ...]:
    """`schema.table` as its parts, each of which may be quoted. Anything else is one name.
    A part without quotes is in the letter case that the engine gives it."""
    if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}", name):
        return (name,)
    parts = [
        quoted.replace('""', '"') or ticked or engine.sql.folded_name(bare)
        for quoted, ticked, bare in re.findall(_PART, name)
    ]
    return engine.split_name(parts)


def find_table(engine: Engine, name: str) -> Table | None:
    for parts in dict.fromkeys([name_parts(engine, name), (name,)]):
        tables = engine.tables(parts[:-1])
        found = matching(parts[-1], (table.parts[-1] for table in tables))
        if found is not None:
            return next(table for table in tables if table.parts[-1] == found)
    return None


def readable_relation(workspace: Workspace, table: Table) -> str:
    """A table as a relation, without the columns that the user has no right to read."""
    engine = workspace.engine
    relation, rights = engine.qualified(table.parts), engine.permitted_columns(table)
    permitted = [name for name, may_read in rights.items() if may_read]
    # With no right at all, the engine's own refusal says it best.
    if len(permitted) in (0, len(rights)):
        return relation
    hidden = listed(name for name, may_read in rights.items() if not may_read)
    workspace.notice(f"Left out (no right to read): {hidden}.")
    return str(engine.sql.subquery(engine.sql.select_columns(relation, permitted)))


def no_such_table(workspace: Workspace, name: str) -> SqlgainError:
    engine = workspace.engine
    *qualifier, own_name = name_parts(engine, name)
    known = [table.parts[-1] for table in engine.tables(qualifier) or engine.tables(())]
    if re.match(r"\s*(select|with|from)\s", name, re.IGNORECASE):
        hint = "To use a query, wrap it in sqlgain.query(...), or pass --query."
    elif known:
        hint = closest(own_name, known)
    elif not workspace.has_db:
        hint = f"No database was given: name the one that holds it in {option('db')}."
    else:
        hint = f"The database has no tables; check {option('db')}."
    return SqlgainError(f'There is no table "{name}". {hint}')
