"""From a file's cells, which are text, to a working table with typed columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.base import working_name
from sqlgain.engines.duck_enums import Enums
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import listed, option
from sqlgain.io.columns import Grown, Notation
from sqlgain.io.contents import Contents, distinct_names, report_renames
from sqlgain.io.inference import Inference, Shapes
from sqlgain.io.marks import decimal_marks
from sqlgain.io.readings import Reading
from sqlgain.io.request import Request, matched
from sqlgain.io.shapes import Shape, cell_count, examples, named
from sqlgain.io.totals import without_totals
from sqlgain.text import rows_text

#: Columns whose type is plain from this many rows are converted as a large file is parsed.
SAMPLE_ROWS = 5_000
#: Naming more columns than this in every statement costs more than copying them once.
_MOST_RENAMED = 100


@dataclass(frozen=True)
class Cells:
    """Rows whose columns are called `field_names(len(header))`. The `textual` ones are yet to be
    typed. `keep(select)` stores the query that `select` makes of the rows' relation, and gives
    that table and the number of empty lines left out of it. Rows that `are_lines` may be empty or
    hold totals. `sample` is set for a large file, and `delimiter` for a CSV file. Other formats
    store `fractions` as numbers in some fields, whose decimal mark is thus a point."""

    header: Sequence[str]
    textual: Sequence[str]
    keep: Callable[[Callable[[str], str]], tuple[str, int]]
    are_lines: bool
    sample: str | None = None
    delimiter: str | None = None
    fractions: Collection[str] = ()


def field_names(count: int) -> list[str]:
    return [f"field{place}" for place in range(count)]


def type_cells(workspace: Workspace, cells: Cells, request: Request) -> Contents:
    names = dict(zip(field_names(len(cells.header)), distinct_names(cells.header), strict=True))
    asked = request.wanted(list(names.values()))
    wanted = {field: asked.get(names[field]) for field in cells.textual}
    passed = {field for field in wanted if request.passes_through and not wanted[field]}
    early = _plain_types(workspace, cells.sample, wanted, request) if cells.sample else {}
    enums = Enums(workspace, cells.sample, [field for field in wanted if field not in early])
    table, early, has_empty_rows = _parse(workspace, cells, early, enums, passed, request)
    inference = Inference(workspace, table, request, is_long=cells.sample is not None)
    shapes = inference.shapes([field for field in wanted if field not in early])
    readings = inference.readings(shapes, wanted)
    for field, name in zip(list(names), cells.header, strict=True):
        if not name and field in shapes and all(s.name == "missing" for s in shapes[field]):
            del names[field], readings[field], shapes[field]
    if not request.verbatim:
        is_regional = cells.delimiter not in (None, ",")
        has_points = "double" in early.values()
        marks = decimal_marks(shapes, cells.fractions, has_points, is_regional)
        readings.update(inference.marked_readings({} if request.options.decimal else marks, wanted))
        readings.update(_as_the_run_needs(inference, names, shapes, readings, wanted))
        _report(workspace, names, shapes, readings, request)
    copies = {field: working_name() for field in names if field in passed}
    layout = table, names, readings, early, copies, has_empty_rows, request.nulls, request.options
    relation = workspace.sql.typed_cells(*layout, enums.labels)
    converts = any(r.type != "text" or r.cleans or r.respelt for r in readings.values())
    return Contents(
        relation,
        computed=converts or len(names) > _MOST_RENAMED,
        problems={names[f]: reading.problem for f, reading in readings.items() if reading.problem},
        renamed=report_renames(workspace, cells.header),
        notations={
            names[field]: Notation(reading.unit, "merged" if _merges(reading) else None)
            for field, reading in readings.items()
        },
        with_enums=workspace.sql.typed_cells(*layout, ()) if enums.labels else None,
        origins=_origins(workspace, relation, names, copies, cells),
        conversions={
            names[field]: reading
            for field, reading in readings.items()
            if _needs_conversion(reading, shapes.get(field, ()))
        },
    )


def _needs_conversion(reading: Reading, shapes: Sequence[Shape]) -> bool:
    has_markers = reading.type != "text" and bool(named(shapes, ("marker", "error")))
    return bool(reading.form or reading.cleans or reading.respelt or has_markers)


def _parse(
    workspace: Workspace,
    cells: Cells,
    early: dict[str, str],
    enums: Enums,
    passed: Collection[str],
    request: Request,
) -> tuple[str, dict[str, str], bool]:
    """The parsed rows, those of the `early` types that every cell fits, and whether a row is
    empty."""
    sql, fields = workspace.sql, field_names(len(cells.header))
    checked = fields if cells.are_lines else []

    def parsed(rows: str) -> str:
        return enums.applied(sql.parsed_cells(rows, fields, checked, early, passed, request.nulls))

    while True:
        table, empty_lines = cells.keep(parsed)
        ((empty_rows, *misfits),) = workspace.run(sql.parse_summary(table, early))
        if not any(misfits):
            break
        workspace.release(table)
        early = {f: early[f] for f, misfit in zip(early, misfits, strict=True) if not misfit}
    enums.complete(table)
    if empty_rows + empty_lines:
        workspace.notice(f"Skipped {rows_text(empty_rows + empty_lines)} with no values.")
    if cells.are_lines and not request.verbatim:
        columns = [f"{field}_value" if field in early else field for field in fields]
        decimal = request.options.decimal or ("," if cells.delimiter == ";" else ".")
        table = without_totals(workspace, table, columns, decimal)
    return table, early, bool(empty_rows)


def _plain_types(
    workspace: Workspace, sample: str, wanted: Mapping[str, str | None], request: Request
) -> dict[str, str]:
    """The types that the first rows suggest. Every cell is still checked against them."""
    rows = workspace.sql.subquery(workspace.sql.select_all(sample, SAMPLE_ROWS))
    inference = Inference(workspace, rows, request)
    shapes = inference.shapes(list(wanted))
    # Padded numbers and dates, like errors, would fail the check and have the file parsed again.
    unfit = {
        field
        for field, found in shapes.items()
        if any(s.name == "error" or (s.needs_cleaning and s.name != "missing") for s in found)
    }
    return {
        field: reading.type
        for field, reading in inference.readings(shapes, wanted).items()
        if reading.is_final and (reading.type == "text" or field not in unfit)
    }


def _as_the_run_needs(
    inference: Inference,
    names: Mapping[str, str],
    shapes: Shapes,
    readings: Mapping[str, Reading],
    wanted: Mapping[str, str | None],
) -> dict[str, Reading]:
    """New readings for text with odd spellings, and for what a tree reads in its own way."""
    request, field_of = inference.request, {name: field for field, name in names.items()}
    grown = {field_of[name]: it for name, it in matched(request.grown, list(field_of)).items()}
    target = next(iter(matched({request.target or "": None}, list(field_of))), "")
    texts = {
        field: shapes[field]
        for field, reading in readings.items()
        if reading.type == "text" and not (reading.form or reading.problem)
    }
    kept = {field: Grown(case="kept") for field in texts if wanted[field] == "labels"}
    spellings = inference.spellings(texts, {**kept, **grown}, field_of.get(target))
    changed = {field: replace(readings[field], respelt=found) for field, found in spellings.items()}
    for field, reading in readings.items():
        # A tree of format 1 was grown on 40.1 for "40.1%".
        if reading.form == "percentage" and field in grown and grown[field].unit is None:
            changed[field] = replace(reading, form="numeral")
    return changed


def _merges(reading: Reading) -> dict[str, str]:
    return {odd: usual for odd, usual in reading.respelt.items() if usual is not None}


def _report(
    workspace: Workspace,
    names: Mapping[str, str],
    shapes: Shapes,
    readings: Mapping[str, Reading],
    request: Request,
) -> None:
    """Give notice of what was done to the columns that the run uses."""
    used = request.used(list(names.values()))
    read = {names[f]: r for f, r in readings.items() if names[f] in used and not r.problem}
    errors = {names[f]: named(shapes[f], ("error",)) for f in readings if names[f] in read}
    if found := [shape for column in errors.values() for shape in column]:
        workspace.notice(
            f'Read error cells such as "{examples(found)[0]}" as missing: {cell_count(found):,} in '
            f"{listed(name for name in errors if errors[name])}."
        )
    if merged := {name: _merges(reading) for name, reading in read.items() if _merges(reading)}:
        odd, usual = min(next(iter(merged.values())).items())
        advice = "" if request.expected else f" To keep them apart, use {option('nominal')}."
        workspace.notice(
            f"Merged spellings that differ only in case in {listed(merged)}, "
            f'such as "{odd}" with "{usual}".{advice}'
        )
    if doubts := {name: reading.doubt for name, reading in read.items() if reading.doubt}:
        workspace.notice(
            f"Read {listed(doubts)} as text, not as numbers or dates, because of cells such as "
            f'"{next(iter(doubts.values()))}". If that is right, {option("nominal")} says so.'
        )


def _origins(
    workspace: Workspace,
    relation: str,
    names: Mapping[str, str],
    copies: Mapping[str, str],
    cells: Cells,
) -> dict[str, str]:
    """A column that is passed through keeps its type only if that changes none of its cells."""
    if not copies:
        return {}
    by_name = {names[field]: copy for field, copy in copies.items()}
    query = workspace.sql.prints_as_written(relation, by_name, cells.delimiter is not None)
    (alike,) = workspace.run(query)
    changed = {name: by_name[name] for name, same in zip(by_name, alike, strict=True) if not same}
    return {name: changed.get(name, name) for name in names.values()}
