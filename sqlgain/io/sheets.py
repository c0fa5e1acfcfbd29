"""A workbook's sheet as a CSV file, so that its cells are typed as any other file's are."""

from __future__ import annotations

import csv
import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, listed, option
from sqlgain.io.delimited import Part
from sqlgain.io.headers import TITLE_LINES, find_header, report_title
from sqlgain.io.names import matching
from sqlgain.io.request import Request, clean_text


@dataclass(frozen=True)
class _Sheet:
    """`merged` has the first and last (row, column) of each range. `fractions` are the columns
    that store some as numbers. `later` sheets follow it."""

    name: str
    rows: list[list[str]]
    merged: Sequence[tuple[tuple[int, int], tuple[int, int]]]
    fractions: set[int]
    later: Sequence[str]


def prepare_sheet(workspace: Workspace, name: str, copy: Path, request: Request) -> Part:
    sheet, top = _choose_sheet(workspace, name, request)
    rows = sheet.rows
    filled = (place for place in range(top, len(rows)) if any(map(str.strip, rows[place])))
    header = next(filled, None)
    if header is None:
        raise SqlgainError(
            f'Sheet "{sheet.name}" of "{name}" is empty. '
            f"Check {option('sheet')} and {option('skip')}."
        )
    for (first, column), (last, _) in sheet.merged:
        # A value that is merged over several rows belongs to each, but a name is no value.
        for row in rows[first + 1 : last + 1 if first > header else min(last, header) + 1]:
            if column < len(row):
                row[column] = rows[first][column]
    with copy.open("w", encoding="utf-8", newline="") as written:
        writer = csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow("" for _ in rows[header])
        writer.writerows(rows[header + 1 :])
    names = tuple(map(clean_text, rows[header]))
    return Part(name, str(copy), header, ",", names, True, frozenset(sheet.fractions))


def _choose_sheet(workspace: Workspace, name: str, request: Request) -> tuple[_Sheet, int]:
    """The first sheet with a header that the request can use, or else the first with cells; and
    the row from which to read it."""
    skip, passed = request.options.skip, list[_Sheet]()
    for sheet in _sheets(name, request):
        top = skip or 0
        header = find_header(sheet.rows[top : top + (1 if skip else TITLE_LINES)], request.names)
        if header is not None or (sheet.rows and not request.names):
            if skip is None and header and any(map(any, sheet.rows[:header])):
                report_title(workspace, header)
                top = header
            break
        passed.append(sheet)
    else:
        if not passed:
            raise SqlgainError(f'File "{name}" has no visible sheet. Set {option("sheet")}.')
        sheet, top = next((sheet for sheet in passed if sheet.rows), passed[0]), skip or 0
        passed = []
    if others := [*(other.name for other in passed if other.rows), *sheet.later]:
        workspace.notice(
            f'Read sheet "{sheet.name}". To read {listed(others)}, set {option("sheet")}.'
        )
    return sheet, top


def _sheets(name: str, request: Request) -> Iterator[_Sheet]:
    """The sheet that was asked for, or else the visible ones."""
    import python_calamine as calamine

    wanted, decimal = request.options.sheet, request.options.decimal
    has_merges = not name.lower().endswith(".ods")
    try:
        with open(name, "rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        if wanted is None:
            visible = calamine.SheetVisibleEnum.Visible
            choices = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        elif found := matching(wanted, book.sheet_names):
            choices = [found]
        else:
            hint = closest(wanted, book.sheet_names)
            raise SqlgainError(f'File "{name}" has no sheet "{wanted}". {hint}')
        # The releases that run on Python 3.10 always load merged cells, and take no such keyword.
        loading = (
            {"load_merged_cells": has_merges} if hasattr(calamine, "MergedCellsNotLoaded") else {}
        )
        for place, title in enumerate(choices, start=1):
            sheet = book.get_sheet_by_name(title, **loading)
            values = sheet.to_python(skip_empty_area=False)
            rows = [[_text(value, decimal) for value in row] for row in values]
            merged = sheet.merged_cell_ranges if has_merges else []
            fractions = {
                column
                for row in values
                for column, value in enumerate(row)
                if isinstance(value, float) and not value.is_integer()
            }
            yield _Sheet(title, rows, merged or [], fractions, choices[place:])
    except (calamine.CalamineError, OSError) as error:
        raise SqlgainError(
            f'Cannot read "{name}" as a workbook: {error}. Save it again, with no password.'
        ) from error


def _text(value: object, decimal: str | None) -> str:
    if isinstance(value, float):
        # A workbook holds every number as a float.
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value).upper() if isinstance(value, bool) else str(value)
