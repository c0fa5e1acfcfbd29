"""A workbook's sheet as a CSV file, so that its cells are typed as any other file's are."""

from __future__ import annotations

import csv
from pathlib import Path

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, listed, option
from sqlgain.io.cells import clean_text
from sqlgain.io.delimited import Part
from sqlgain.io.names import matching
from sqlgain.options import Options


def prepare_sheet(workspace: Workspace, name: str, copy: Path, options: Options) -> Part:
    sheet, rows = _read_sheet(workspace, name, options.sheet)
    cells = ([_text(value, options.decimal) for value in row] for row in rows[options.skip :])
    for skipped, header in enumerate(cells, start=options.skip or 0):
        if any(map(str.strip, header)):
            with copy.open("w", encoding="utf-8", newline="") as written:
                writer = csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_ALL)
                writer.writerow("" for _ in header)
                writer.writerows(cells)
            return Part(name, str(copy), skipped, ",", tuple(map(clean_text, header)))
    raise SqlgainError(
        f'Sheet "{sheet}" of "{name}" is empty. Check {option("sheet")} and {option("skip")}.'
    )


def _read_sheet(
    workspace: Workspace, name: str, wanted: str | None
) -> tuple[str, list[list[object]]]:
    """The sheet that is `wanted`, or else the first visible one with anything on it."""
    import python_calamine as calamine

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
        for place, sheet in enumerate(choices, start=1):
            if rows := book.get_sheet_by_name(sheet).to_python(skip_empty_area=False):
                if others := choices[place:]:
                    workspace.notice(
                        f'Read sheet "{sheet}". To read {listed(others)}, set {option("sheet")}.'
                    )
                return sheet, [list(row) for row in rows]
    except (calamine.CalamineError, OSError) as error:
        raise SqlgainError(
            f'Cannot read "{name}" as a workbook: {error}. Save it again, with no password.'
        ) from error
    return wanted or book.sheet_names[0], []


def _text(value: object, decimal: str | None) -> str:
    if isinstance(value, float):
        # A workbook holds every number as a float.
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    return str(value).upper() if isinstance(value, bool) else str(value)
