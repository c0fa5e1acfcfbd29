"""Finding a table's header below its title."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.io.names import matching

#: A header is looked for in this many lines.
TITLE_LINES = 50


def find_header(rows: Sequence[Sequence[str]], names: Collection[str]) -> int | None:
    """The place of the first row that holds one of `names` and is as wide as a header. A title is
    narrower, and a row of data has a row like it above."""
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    widest = max(map(len, filled), default=0)
    for place, cells in enumerate(filled):
        if 2 * len(cells) > widest and any(matching(name, cells) for name in names):
            is_data = any(
                len(row) == len(rows[place]) and len(above) >= len(cells)
                for row, above in zip(rows[:place], filled, strict=False)
            )
            return None if is_data else place
    return None


def report_title(workspace: Workspace, lines: int) -> None:
    workspace.notice(f"Skipped {lines:,} {'line' if lines == 1 else 'lines'} above the header.")
