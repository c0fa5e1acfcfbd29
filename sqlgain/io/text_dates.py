"""Dates and timestamps that a table, a query or a frame holds as ISO 8601 text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import option
from sqlgain.io.columns import Column

_FIRST_ROWS = 100
_COLUMNS_PER_QUERY = 200
#: What the `iso_form` macro gives.
_OTHER, _TIMESTAMP = 0, 2


def text_dates(workspace: Workspace, relation: str, candidates: Sequence[Column]) -> list[Column]:
    """Those of `candidates` that are text whose every value is an ISO date or timestamp, in the
    type to read them as. The first rows only rule columns out, so row order changes nothing."""
    names = [column.name for column in candidates if column.stored_type == column.type == "text"]
    dates = []
    for name in _suspects(workspace, relation, names):
        forms = workspace.run(workspace.sql.iso_forms(relation, name), "Looking for dates")
        rows = {form: count for form, count, _ in forms}
        if rows and _OTHER not in rows:
            dates.append(Column(name, "text", "timestamp" if _TIMESTAMP in rows else "date"))
        elif 2 * rows.get(_OTHER, 0) < sum(rows.values()):
            stray = next(example for form, _, example in forms if form == _OTHER)
            workspace.notice(
                f'Column "{name}" is read as text, since it has "{stray}" among its dates. '
                f"Clean it in a query, or name it in {option('nominal')}."
            )
    return dates


def _suspects(workspace: Workspace, relation: str, names: Sequence[str]) -> Iterator[str]:
    """The columns whose first values are mostly like dates."""
    sql = workspace.sql

    def counts(rows: str, chosen: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        first = sql.subquery(sql.select_all(rows, _FIRST_ROWS))
        found = {n: row for n, *row in workspace.run(sql.date_like_counts(first, chosen))}
        for number, name in enumerate(chosen):
            known, alike = found.get(number, (0, 0))
            yield name, known, alike

    for start in range(0, len(names), _COLUMNS_PER_QUERY):
        batch = names[start : start + _COLUMNS_PER_QUERY]
        for name, known, alike in counts(relation, batch):
            if not known:
                filled = sql.filtered(relation, f"{sql.quoted(name)} is not null")
                ((_, known, alike),) = counts(filled, [name])
            if 2 * alike > known:
                yield name
