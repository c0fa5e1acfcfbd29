"""The table that `into` names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlgain.engines.base import Row, Table
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options
from sqlgain.source.names import find_table, name_parts
from sqlgain.source.sources import Source


@dataclass(frozen=True)
class Destination:
    workspace: Workspace
    parts: tuple[str, ...]
    replaces: bool

    def write(self, query: str) -> None:
        statement = self.workspace.complete(query)
        self.workspace.engine.publish(self.parts, statement, replace=self.replaces)

    def write_rows(self, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        self.write(self.workspace.sql.constants(columns, rows))


def destination(
    workspace: Workspace, source: Source, options: Options, tree: Table | None = None
) -> Destination | None:
    """Where the result goes, if anywhere. It is checked before the work starts."""
    name = options.into
    if name is None:
        return None
    existing = find_table(workspace.engine, name)
    if existing is None:
        return Destination(workspace, name_parts(name), replaces=False)
    if existing == source.table:
        raise SqlgainError(f'"{name}" is the source. Give {option("into")} another name.')
    if existing == tree:
        raise SqlgainError(f'"{name}" holds the tree. Give {option("into")} another name.')
    if existing.is_view:
        raise SqlgainError(f'"{name}" is a view. Give {option("into")} another name.')
    if not options.replace:
        raise SqlgainError(
            f'Table "{name}" already exists. Choose another name, or set {option("replace")}.'
        )
    return Destination(workspace, existing.parts, replaces=True)
