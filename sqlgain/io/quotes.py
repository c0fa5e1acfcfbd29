"""Rows of a CSV file that stray quotes have turned into one field."""

from __future__ import annotations

import csv
from functools import partial

_BLOCK = 1 << 20
#: DuckDB has already refused any line that is longer.
_LONGEST_FIELD = 1 << 26
#: An address of two or three lines may have as many commas as rows would.
_MOST_LINES_BY_CHANCE = 3


def holds(path: str, byte: bytes) -> bool:
    with open(path, "rb") as file:
        return any(byte in block for block in iter(partial(file.read, _BLOCK), b""))


def line_count(path: str) -> int:
    count, block = 0, b""
    with open(path, "rb") as file:
        for block in iter(partial(file.read, _BLOCK), b""):
            count += block.count(b"\n")
    return count + (not block.endswith(b"\n"))


def swallowed_lines(path: str, delimiter: str, width: int) -> tuple[int, int] | None:
    """The first and last line of the first record that has rows of `width` fields in one field."""
    limit = csv.field_size_limit(_LONGEST_FIELD)
    try:
        with open(path, encoding="utf-8-sig", errors="replace", newline="") as text:
            reader, first = csv.reader(text, delimiter=delimiter), 1
            for row in reader:
                if reader.line_num > first and any(_holds_rows(c, delimiter, width) for c in row):
                    return first, reader.line_num
                first = reader.line_num + 1
    finally:
        csv.field_size_limit(limit)
    return None


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    lines = cell.split("\n")
    # The last line ends in the column that the first begins in, so they add up to one row.
    rows = [lines[-1] + lines[0], *filter(None, lines[1:-1])]
    fitting = sum(row.count(delimiter) == width - 1 for row in rows)
    if len(lines) == 1 or 2 * fitting <= len(rows):
        return False
    were_lone_quotes = {cell[0], cell[-1]} <= {delimiter, "\n"}
    return were_lone_quotes or (width > 2 and fitting == len(rows) > _MOST_LINES_BY_CHANCE)
