"""Dates and timestamps that a table, a query or a frame holds as ISO 8601 text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import option
from sqlgain.io.columns import Column

_FIRST_ROWS = 100
_COLUMNS_PER_QUERY = 200
#: What the `iso_form` macro gives.
_OTHER, _TIMESTAMP = 0, 2
_DAY_AND_HOUR = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d?:")


def text_dates(workspace: Workspace, relation: str, candidates: Sequence[Column]) -> list[Column]:
    """Those of `candidates` that are text whose every value is an ISO date or timestamp, in the
    type to read them as. The first rows only rule columns out, so row order changes nothing."""
    texts = [c for c in candidates if c.stored_type == c.type and c.type in ("text", "enum")]
    dates = []
    for column in _suspects(workspace, relation, texts):
        forms = workspace.run(workspace.sql.iso_forms(relation, column), "Looking for dates")
        rows = {form: count for form, count, _ in forms}
        stray = next((example for form, _, example in forms if form == _OTHER), None)
        if stray is None:
            if rows:
                type_ = "timestamp" if _TIMESTAMP in rows else "date"
                dates.append(Column(column.name, column.stored_type, type_))
        elif 2 * rows[_OTHER] < sum(rows.values()):
            workspace.notice(
                f'Column "{column.name}" is read as text, since it has "{stray}" among its dates. '
                f"Clean it in a query, or name it in {option('nominal')}."
            )
        elif _DAY_AND_HOUR.match(stray):
            workspace.notice(
                f'Column "{column.name}" is read as text, since "{stray}" is not written like '
                '"2024-01-31T13:05:00.123456+02:00" or a shorter form of that. '
                f"Cast it in a query, or name it in {option('nominal')}."
            )
    return dates


def _suspects(workspace: Workspace, relation: str, columns: Sequence[Column]) -> Iterator[Column]:
    """The columns whose first values are mostly like dates."""
    sql = workspace.sql

    def counts(rows: str, chosen: Sequence[Column]) -> Iterator[tuple[Column, int, int]]:
        first = sql.subquery(sql.select_all(rows, _FIRST_ROWS))
        found = {n: row for n, *row in workspace.run(sql.date_like_counts(first, chosen))}
        for number, column in enumerate(chosen):
            known, alike = found.get(number, (0, 0))
            yield column, known, alike

    for start in range(0, len(columns), _COLUMNS_PER_QUERY):
        batch = columns[start : start + _COLUMNS_PER_QUERY]
        for column, known, alike in counts(relation, batch):
            if not known:
                filled = sql.filtered(relation, f"{sql.quoted(column.name)} is not null")
                ((_, known, alike),) = counts(filled, [column])
            if 2 * alike > known:
                yield column
