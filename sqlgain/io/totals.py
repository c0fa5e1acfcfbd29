"""A last row that holds the totals of the rows above it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sqlgain.engines.workspace import Workspace

_LABEL = re.compile(r"\b(totals?|totale|totaal|sum|summe|gesamt)\b", re.IGNORECASE)
_FIRST_ROWS = 200
#: With no label, a sum could be chance unless the columns that add up have this many numbers.
_ENOUGH_ADDENDS = 10


def without_totals(workspace: Workspace, table: str, cells: Sequence[str], decimal: str) -> str:
    """`table`, less its last row if that is one of totals. `cells` are its columns."""
    sql = workspace.sql
    for row, *values in workspace.run(sql.last_row(table, cells)):
        texts = {cell: str(value or "") for cell, value in zip(cells, values, strict=True)}
        numeric = [cell for cell, text in texts.items() if re.match(r"\W*\d", text)]
        sums = []
        # The first rows rule out nearly every column, at a fraction of a scan's cost.
        for limit in (_FIRST_ROWS, None):
            if not numeric:
                return table
            sums = workspace.run(sql.column_sums(table, numeric, row, decimal, limit))
            numeric = [numeric[place] for place, *_ in sums]
        addends = [count for _, count, is_sum in sums if is_sum]
        words = [text for text in texts.values() if re.match(r"\s*[^\W\d]", text)]
        is_labelled = any(map(_LABEL.search, words))
        if addends and (is_labelled or (len(words) <= 1 and sum(addends) >= _ENOUGH_ADDENDS)):
            workspace.notice("Skipped the last row, which holds the totals of the others.")
            return str(sql.without_row(table, row))
    return table
