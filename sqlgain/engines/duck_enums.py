"""Working tables whose text is stored as enums.

DuckDB does not compress a temporary table. As an enum, text takes a tenth of the memory and is
counted several times faster, and SQL still treats it as text. The first rows suggest each enum's
values. Any others are set aside as the table is written, and put back afterwards.
"""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.engines.base import working_name
from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.workspace import Workspace

#: The rows that suggest the values. Fewer are read if they would have too many cells.
FIRST_ROWS = 20_000
_MOST_CELLS = 1_000_000
#: A column with more values than this stays text.
MOST_VALUES = 2_000
#: A source with fewer rows than this is not worth a look at its first ones.
MANY_ROWS = 100_000


class Enums:
    """The enums for those text columns of `sample`, among `names`, that have few values."""

    def __init__(self, workspace: Workspace, sample: str | None, names: Sequence[str]) -> None:
        self._workspace, self._sql, self._rest = workspace, workspace.sql, working_name()
        self.labels: dict[str, list[str]] = {}
        if sample and names:
            rows = min(FIRST_ROWS, _MOST_CELLS // len(names))
            query = self._sql.first_enum_values(sample, names, rows, min(MOST_VALUES, rows // 2))
            found = sorted(row for row in workspace.run(query) if row[1])
            self.labels = {names[place]: sorted(values) for place, values in found}

    def applied(self, query: str) -> str:
        """`query` with enums. Its stored rows are whole only after `complete`."""
        return str(self._sql.with_enums(query, self.labels, self._rest)) if self.labels else query

    def complete(self, table: str) -> None:
        """Put back the values that the first rows did not have."""
        if not self.labels:
            return
        run, sql, names = self._workspace.run, self._sql, list(self.labels)
        for place, lost in run(sql.lost_values(table, self._rest, MOST_VALUES)):
            values = sorted([*self.labels[names[place]], *lost]) if lost else None
            run(sql.restore_values(table, names[place], self._rest, place, values))
        run(sql.drop_column(table, self._rest))


def enum_columns(workspace: Workspace, relation: str) -> set[str]:
    """The names of the columns that are stored as enums."""
    if not isinstance(workspace.engine, DuckEngine):
        return set()
    described = workspace.run(workspace.sql.describe(relation))
    return {name for name, type_, *_ in described if type_.startswith("ENUM(")}


def keep_with_enums(workspace: Workspace, query: str, texts: Sequence[str], doing: str) -> str:
    """`Workspace.keep`, with enums for the columns called `texts` wherever that pays."""
    engine, relation = workspace.engine, workspace.sql.subquery(query)
    pays = texts and isinstance(engine, DuckEngine) and engine.streamed_rows(relation) >= MANY_ROWS
    enums = Enums(workspace, relation if pays else None, texts)
    table = workspace.keep(enums.applied(query), doing)
    enums.complete(table)
    return table
