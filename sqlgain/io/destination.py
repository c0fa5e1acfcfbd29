"""The table that `into` names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlgain.engines.base import Engine, Row, Table, Write
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.names import find_table, name_parts
from sqlgain.io.result_kinds import ResultKind
from sqlgain.io.sources import Source
from sqlgain.options import Options

_ANOTHER_NAME = f"Give {option('into')} another name."


@dataclass(frozen=True)
class Destination:
    """A checked place for a result. `earlier` is the result that is there now, if any."""

    workspace: Workspace
    parts: tuple[str, ...]
    earlier: Table | None

    def write(self, names: Iterable[str], query: str) -> None:
        """Store the rows of `query`, whose columns have these `names`."""
        self.workspace.engine.publish(self.parts, query, self.way_to_write(names, query))

    def way_to_write(self, names: Iterable[str], query: str) -> Write:
        """How a result with the columns of `query` is stored with no loss. It is not run."""
        engine = self.workspace.engine
        engine.check_column_names(names)
        if self.earlier is None:
            return Write.CREATE
        if engine.can_replace_rows(self.earlier, query):
            return Write.REPLACE_ROWS
        if lost := engine.attachments(self.earlier):
            raise SqlgainError(
                f'Table "{self.parts[-1]}" cannot take the new rows as it is, and making it again '
                f"would lose {', '.join(lost)}. Drop it yourself, or give {option('into')} "
                "another name."
            )
        return Write.REPLACE_TABLE


@dataclass(frozen=True)
class RowsDestination:
    """A checked place for rows that Python will hold."""

    engine: Engine
    parts: tuple[str, ...]
    columns: Mapping[str, str]
    how: Write

    def write(self, rows: Sequence[Row]) -> None:
        self.engine.publish_rows(self.parts, self.columns, rows, self.how)


def rows_destination(
    workspace: Workspace,
    source: Source,
    options: Options,
    kind: ResultKind,
    columns: Mapping[str, str],
) -> RowsDestination | None:
    """The `destination` of a result whose `columns`, by name and type, are known beforehand."""
    place = destination(workspace, source, options, kind)
    if place is None:
        return None
    how = place.way_to_write(columns, workspace.sql.constants(columns, []))
    return RowsDestination(workspace.engine, place.parts, columns, how)


def destination(
    workspace: Workspace, source: Source, options: Options, kind: ResultKind
) -> Destination | None:
    """Where the result goes, if anywhere. It is checked before the work starts."""
    name = options.into
    if name is None:
        return None
    if not name.strip() or "\0" in name:
        raise SqlgainError(f"{option('into')} must be a table's name, not {name!r}.")
    engine = workspace.engine
    existing = find_table(engine, name)
    parts = existing.parts if existing else name_parts(engine, name)
    engine.check_destination(parts, replace=existing is not None and options.replace)
    if existing is None:
        return Destination(workspace, parts, None)
    if existing == source.table:
        raise SqlgainError(f'"{name}" is the source. {_ANOTHER_NAME}')
    if existing.is_view:
        raise SqlgainError(f'"{name}" is a view. {_ANOTHER_NAME}')
    if not options.replace:
        raise SqlgainError(
            f'Table "{name}" already exists. Choose another name, or set {option("replace")}.'
        )
    if obstacles := engine.obstacles(existing):
        raise SqlgainError(f'"{name}" cannot be replaced: it {obstacles[0]}. {_ANOTHER_NAME}')
    is_plain = source.table and not source.computed and options.where is None
    if not is_plain and engine.reads(source.relation, existing):
        raise SqlgainError(f'The source reads "{name}". {_ANOTHER_NAME}')
    if not kind.describes([column.lower() for column in engine.column_names(existing)]):
        raise SqlgainError(
            f'Table "{name}" is not {kind.title} that sqlgain wrote, and {option("replace")} '
            f"replaces nothing else. Drop it yourself, or give {option('into')} another name."
        )
    return Destination(workspace, parts, existing)
