"""Finding files, and reading each format into a relation."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from glob import escape, glob
from pathlib import Path

import duckdb

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.io.cells import Cells, field_names, type_cells
from sqlgain.io.contents import Contents
from sqlgain.io.delimited import HEADER_HINT, delimited_cells, is_long, open_text, prepare
from sqlgain.io.request import Request, clean_text
from sqlgain.io.sheets import prepare_sheet
from sqlgain.options import FILE_OPTIONS, Options

_CSV, _JSON, _PARQUET, _WORKBOOK = "a CSV file", "a JSON file", "a Parquet file", "a workbook"
_EXTENSIONS = {
    _CSV: r"(csv|tsv|tab|txt)(\.gz)?",
    _JSON: r"(json|jsonl|ndjson)(\.gz)?",
    _PARQUET: r"parquet|pq",
    _WORKBOOK: r"xlsx|xlsm|xlsb|xls|ods",
}
_DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db", ".sqlite", ".sqlite3")
_OPTIONS = {
    _CSV: ("encoding", "delimiter", "decimal", "dates", "skip", "null"),
    _JSON: ("encoding", "decimal", "dates", "null"),
    _WORKBOOK: ("decimal", "dates", "skip", "null", "sheet"),
}


def _format_of(name: str) -> str | None:
    for format_, extension in _EXTENSIONS.items():
        if re.search(rf"\.({extension})/?$", name, re.IGNORECASE):
            return format_
    return None


def is_file_name(name: str) -> bool:
    """Whether `name` is meant as a path, given that no table has it."""
    has_folder = re.match(r"[^\s\"]*[/\\*]", name) is not None
    return _format_of(name) is not None or has_folder or os.path.isfile(name)


def is_data_file(name: str) -> bool:
    return _format_of(name) is not None and os.path.isfile(os.path.expanduser(name))


def refuse_file_options(options: Options, source: str) -> None:
    """`source` is a format, or else says what was given in place of a file."""
    for name in FILE_OPTIONS:
        if getattr(options, name) not in (None, ()) and name not in _OPTIONS.get(source, ()):
            raise SqlgainError(f"{option(name)} does not apply to {source}. Leave it out.")


def read_files(workspace: Workspace, pattern: str, request: Request) -> Contents:
    """The rows of a file, of the files that a glob matches, or of a folder of Parquet files."""
    names = _find(pattern)
    if databases := [name for name in names if name.lower().endswith(_DATABASE_SUFFIXES)]:
        raise SqlgainError(
            f'"{databases[0]}" is a database. Give it as {option("db")}, and one of its tables '
            "as the source."
        )
    formats = {_format_of(name) or _CSV for name in names}
    if len(formats) > 1:
        raise SqlgainError(f'"{pattern}" matches {" and ".join(sorted(formats))}. Narrow it.')
    (format_,) = formats
    refuse_file_options(request.options, format_)
    if format_ == _PARQUET:
        is_many = names != [os.path.expanduser(pattern)]
        relation = workspace.sql.read_parquet([escape(name) for name in names], is_many)
        with _blaming(pattern, format_):
            workspace.engine.describe(relation)
        return Contents(relation)
    with tempfile.TemporaryDirectory(prefix="sqlgain") as folder, _blaming(pattern, format_):
        copies = {name: Path(folder, str(place)) for place, name in enumerate(names)}
        if format_ == _JSON:
            paths = [_json_path(name, copy, request.options) for name, copy in copies.items()]
            return type_cells(workspace, _json_cells(workspace, paths, request), request)
        parts = [
            prepare(workspace, name, copy, request)
            if format_ == _CSV
            else prepare_sheet(workspace, name, copy, request)
            for name, copy in copies.items()
        ]
        contents = type_cells(workspace, delimited_cells(workspace, parts, request), request)
    other = "delimiter" if format_ == _CSV else "sheet"
    return replace(contents, hint=f"{HEADER_HINT} If no name is right, check {option(other)}.")


def _find(pattern: str) -> list[str]:
    if "://" in pattern:
        raise SqlgainError(
            "A source cannot be a URL. Download the file, or have DuckDB fetch it in "
            f"sqlgain.query(...) or --query. A database's URL goes in {option('db')}."
        )
    path = os.path.expanduser(pattern)
    if os.path.isdir(path):
        if names := glob(os.path.join(escape(path), "**", "*.parquet"), recursive=True):
            return sorted(names)
        raise SqlgainError(
            f'"{pattern}" is a folder with no Parquet files. Name a file, or a pattern such as '
            f'"{os.path.join(pattern, "*.csv")}".'
        )
    if os.path.exists(path):
        return [path]
    if names := sorted(filter(os.path.isfile, glob(path, recursive=True))):
        return names
    nearby = filter(_format_of, glob(os.path.join(escape(os.path.dirname(path)), "*")))
    raise SqlgainError(f'There is no file "{pattern}". {closest(pattern, nearby)}')


@contextmanager
def _blaming(pattern: str, format_: str) -> Iterator[None]:
    """Name the file in the errors that DuckDB raises about its contents."""
    try:
        yield
    except SqlgainError as error:
        failure = error.__context__
        if not isinstance(failure, duckdb.InvalidInputException | duckdb.BinderException):
            raise
        cause = str(failure).partition("\n")[0].partition("Error: ")[2].rstrip(". ")
        check = f" and its {option('encoding')}" if "encoding" in _OPTIONS.get(format_, ()) else ""
        raise SqlgainError(
            f'Cannot read "{pattern}" as {format_}: {cause}. Check the file{check}.', sql=error.sql
        ) from error


def _json_path(name: str, copy: Path, options: Options) -> str:
    if not os.path.getsize(name):
        raise SqlgainError(f'File "{name}" is empty. It needs an object for each row.')
    if options.encoding is None and not name.lower().endswith(".gz"):
        return name
    with open_text(name, options.encoding) as text, copy.open("w", encoding="utf-8") as written:
        shutil.copyfileobj(text, written)
    return str(copy)


def _json_cells(workspace: Workspace, paths: Sequence[str], request: Request) -> Cells:
    """Strings and numbers are cells. DuckDB's own typing would guess the order of dates."""
    sql, patterns = workspace.sql, [escape(path) for path in paths]
    found = dict(workspace.engine.describe(sql.read_json(patterns)))
    expected = request.wanted(list(found))

    def read_as(key: str, type_: str) -> str:
        if type_.startswith(("STRUCT", "MAP")) or type_.endswith("]"):
            return "json"
        if type_ == "DOUBLE" and request.options.decimal == ",":
            return "double"
        return "boolean" if type_ == "BOOLEAN" and key not in expected else "varchar"

    types = {key: read_as(key, type_) for key, type_ in found.items()}
    fields = dict(zip(field_names(len(types)), types.values(), strict=True))
    rows = sql.as_fields(sql.read_json(patterns, types), fields)

    def keep(select: Callable[[str], str]) -> tuple[str, int]:
        return workspace.keep(select(rows), "Reading JSON"), 0

    textual = [field for field, type_ in fields.items() if type_ == "varchar"]
    sample = rows if is_long(paths, len(fields)) else None
    fractions = {f for f, type_ in zip(fields, found.values(), strict=True) if type_ == "DOUBLE"}
    return Cells([clean_text(key) for key in types], textual, keep, False, sample, None, fractions)
