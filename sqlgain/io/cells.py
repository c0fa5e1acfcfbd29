"""From a file's cells, which are text, to a working table with typed columns."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from sqlgain.engines.workspace import Workspace
from sqlgain.io.contents import Contents, distinct_names, report_renames
from sqlgain.io.names import matching
from sqlgain.io.readings import Reading, Shape, Trial, choose_reading
from sqlgain.options import Options
from sqlgain.text import rows_text

#: Columns whose type is plain from this many rows are converted as a large file is parsed.
SAMPLE_ROWS = 5_000


@dataclass(frozen=True)
class Request:
    """How the caller wants a file read. `expected` maps names to the types that they must have.
    A `verbatim` file was written by a program, and its text is kept exactly."""

    options: Options
    expected: Mapping[str, str] = field(default_factory=dict)
    verbatim: bool = False

    @property
    def nulls(self) -> list[str]:
        return [clean_text(text) for text in self.options.null]

    def wanted(self, names: Sequence[str]) -> dict[str, str]:
        """What `choose_reading` is to make of those of `names` that are spoken for."""
        asked = {
            **dict.fromkeys(self.options.numeric, "number"),
            **dict.fromkeys(self.options.nominal, "labels"),
            **self.expected,
        }
        known = set(names)
        found = {name if name in known else matching(name, known): t for name, t in asked.items()}
        return {name: type_ for name, type_ in found.items() if name is not None}


@dataclass(frozen=True)
class Cells:
    """Rows whose columns are called `field_names(len(header))`. The `textual` ones are yet to be
    typed. `keep(select)` stores the query that `select` makes of the rows' relation, and gives
    that table and the number of empty lines left out of it. `sample` is set for a large file."""

    header: Sequence[str]
    textual: Sequence[str]
    keep: Callable[[Callable[[str], str]], tuple[str, int]]
    drops_empty_rows: bool
    sample: str | None = None


def field_names(count: int) -> list[str]:
    return [f"field{place}" for place in range(count)]


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip()


def type_cells(workspace: Workspace, cells: Cells, request: Request) -> Contents:
    sql, nulls = workspace.sql, request.nulls
    fields = field_names(len(cells.header))
    names = dict(zip(fields, distinct_names(cells.header), strict=True))
    by_name = request.wanted(list(names.values()))
    wanted = {field: by_name.get(names[field]) for field in cells.textual}
    early = _plain_types(workspace, cells.sample, wanted, request) if cells.sample else {}
    checked = fields if cells.drops_empty_rows else []
    while True:
        select = partial(sql.parsed_cells, fields=fields, checked=checked, early=early, nulls=nulls)
        table, empty_lines = cells.keep(select)
        ((empty_rows, *misfits),) = workspace.run(sql.parse_summary(table, early))
        if not any(misfits):
            break
        workspace.release(table)
        early = {f: early[f] for f, misfit in zip(early, misfits, strict=True) if not misfit}
    if empty_rows + empty_lines:
        workspace.notice(f"Skipped {rows_text(empty_rows + empty_lines)} with no values.")
    late = {field: type_ for field, type_ in wanted.items() if field not in early}
    shapes = _shapes(workspace, table, list(late), request)
    readings = _readings(workspace, table, shapes, late, request)
    for field_, name in zip(fields, cells.header, strict=True):
        if not name and field_ in late and all(s.name == "missing" for s in shapes[field_]):
            del names[field_], readings[field_]
    return Contents(
        sql.typed_cells(table, names, readings, early, empty_rows, nulls, request.options),
        computed=any(reading.type != "text" or reading.cleans for reading in readings.values()),
        problems={names[f]: reading.problem for f, reading in readings.items() if reading.problem},
        renamed=report_renames(workspace, cells.header),
    )


def _plain_types(
    workspace: Workspace, sample: str, wanted: Mapping[str, str | None], request: Request
) -> dict[str, str]:
    """The types that the first rows suggest. Every cell is still checked against them."""
    rows = workspace.sql.subquery(workspace.sql.select_all(sample, SAMPLE_ROWS))
    shapes = _shapes(workspace, rows, list(wanted), request)
    readings = _readings(workspace, rows, shapes, wanted, request)
    # Padded numbers and dates would fail the check, and have the file parsed again.
    padded = {f for f in shapes if any(s.needs_cleaning and s.name != "missing" for s in shapes[f])}
    return {
        field: reading.type
        for field, reading in readings.items()
        if reading.is_final and (reading.type == "text" or field not in padded)
    }


def _shapes(
    workspace: Workspace, relation: str, fields: Sequence[str], request: Request
) -> dict[str, list[Shape]]:
    shapes: dict[str, list[Shape]] = {field: [] for field in fields}
    if fields:
        query = workspace.sql.cell_shapes(relation, fields, request.nulls, request.options)
        for place, *shape in workspace.run(query, "Finding column types"):
            shapes[fields[place]].append(Shape(*shape))
    return {field: sorted(found, key=lambda shape: shape.name) for field, found in shapes.items()}


def _readings(
    workspace: Workspace,
    relation: str,
    shapes: Mapping[str, Sequence[Shape]],
    wanted: Mapping[str, str | None],
    request: Request,
) -> dict[str, Reading]:
    options = request.options

    def test(field: str, readings: Sequence[Reading]) -> tuple[str | None, list[Trial]]:
        query = workspace.sql.reading_trials(relation, field, readings, request.nulls, options)
        ((ambiguous, *results),) = workspace.run(query)
        return ambiguous, list(map(Trial, readings, results[::2], results[1::2]))

    if request.verbatim:
        return {field: Reading(type_ or "text") for field, type_ in wanted.items()}
    return {
        field: choose_reading(shapes[field], type_, partial(test, field), options)
        for field, type_ in wanted.items()
    }
