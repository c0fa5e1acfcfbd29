"""A small clean table, and ways to save it and to see how it was read."""

import csv
import io

from sqlgain.engines.workspace import open_workspace
from sqlgain.io.sources import open_source
from sqlgain.options import Options

HEADER = ["café", "amount", "visits", "day", "zip", "y"]
ROWS = [
    ["Zürich", "1234.5", "3", "2024-01-02", "02134", "yes"],
    ["Bern, BE", "2.25", "1200", "2024-03-14", "10001", "no"],
    ['the "Inn"', "", "7", "2023-12-31", "02134", "no"],
    ["NA", "-12000.75", "", "", "00501", "yes"],
    ["Zürich", "0.5", "0", "2024-02-29", "10001", "yes"],
]
TYPES = dict(zip(HEADER, ["text", "double", "bigint", "date", "text", "text"], strict=True))


def csv_text(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def save(folder, content, name="data.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(con, source, target=None, **options):
    """The types of a source's columns, which must all be usable, and its rows as text."""
    settings = Options(**{k: tuple(v) if isinstance(v, list) else v for k, v in options.items()})
    with open_workspace(con, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        types = {column.name: opened.column(column.name).type for column in opened.columns}
        query = f"select coalesce(columns(*)::varchar, '') from {opened.relation}"
        return types, [list(row) for row in workspace.run(query)]


def notices(con, source, target=None, **options):
    """What opening a source has to say."""
    settings = Options(**options)
    with open_workspace(con, source, settings) as workspace:
        open_source(workspace, source, settings, target=target)
        return workspace.notices


def save_workbook(folder, sheets, merged=()):
    """A workbook with the rows of `sheets`, by title. The `merged` ranges are on the last."""
    import openpyxl

    book = openpyxl.Workbook()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(folder / "book.XLSX")
    return folder / "book.XLSX"


def read_column(con, folder, cells, **options):
    """The type and the values of a CSV file's column of `cells`."""
    path = save(folder, csv_text([[cell, "a"] for cell in cells], ["x", "y"]))
    types, rows = read(con, path, **options)
    return types["x"], [row[0] for row in rows]
