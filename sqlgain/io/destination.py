"""The table that `into` names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlgain.engines.base import Row, Table
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.names import find_table, name_parts
from sqlgain.io.sources import Source
from sqlgain.options import Options


@dataclass(frozen=True)
class Destination:
    workspace: Workspace
    parts: tuple[str, ...]
    replaces: bool

    def write(self, query: str) -> None:
        statement = self.workspace.complete(query)
        self.workspace.engine.publish(self.parts, statement, replace=self.replaces)

    def write_rows(self, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        self.workspace.engine.publish_rows(self.parts, columns, rows, replace=self.replaces)


def destination(
    workspace: Workspace, source: Source, options: Options, tree: Table | None = None
) -> Destination | None:
    """Where the result goes, if anywhere. It is checked before the work starts."""
    name = options.into
    if name is None:
        return None
    if not name.strip() or "\0" in name:
        raise SqlgainError(f"{option('into')} must be a table's name, not {name!r}.")
    engine = workspace.engine
    existing = find_table(engine, name)
    parts = existing.parts if existing else name_parts(name)
    engine.check_destination(parts)
    if existing is None:
        return Destination(workspace, parts, replaces=False)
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
    is_plain = source.table and not source.computed and options.where is None
    if not is_plain and engine.reads(source.relation, existing):
        raise SqlgainError(f'The source reads "{name}". Give {option("into")} another name.')
    return Destination(workspace, parts, replaces=True)
