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
from sqlgain.options import FileKeywords, Options
from sqlgain.source.cells import Cells, Request, clean_text, field_names, type_cells
from sqlgain.source.contents import Contents
from sqlgain.source.delimited import HEADER_HINT, delimited_cells, open_text, prepare
from sqlgain.source.sheets import prepare_sheet

_CSV, _JSON, _PARQUET, _WORKBOOK = "a CSV file", "a JSON file", "a Parquet file", "a workbook"
_EXTENSIONS = {
    _CSV: r"(csv|tsv|tab|txt)(\.gz)?",
    _JSON: r"(json|jsonl|ndjson)(\.gz)?",
    _PARQUET: r"parquet|pq",
    _WORKBOOK: r"xlsx|xlsm|xlsb|xls|ods",
}
_OPTIONS = {
    _CSV: ("encoding", "delimiter", "decimal", "dates", "skip", "null"),
    _JSON: ("encoding", "decimal", "dates", "null"),
    _WORKBOOK: ("decimal", "dates", "skip", "null", "sheet"),
}
#: DuckDB's types for JSON strings, and for keys whose values are of several types.
_JSON_TEXT = re.compile(r'VARCHAR|JSON|UUID|DATE|TIME[A-Z_ ]*|"NULL"')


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
    for name in FileKeywords.__annotations__:
        if getattr(options, name) not in (None, ()) and name not in _OPTIONS.get(source, ()):
            raise SqlgainError(f"{option(name)} does not apply to {source}. Leave it out.")


def read_files(workspace: Workspace, pattern: str, request: Request) -> Contents:
    """The rows of a file, of the files that a glob matches, or of a folder of Parquet files."""
    names = _find(pattern)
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
            else prepare_sheet(workspace, name, copy, request.options)
            for name, copy in copies.items()
        ]
        contents = type_cells(workspace, delimited_cells(workspace, parts, request), request)
    hint = HEADER_HINT
    if format_ == _CSV:
        hint += f" If the names run together, set {option('delimiter')}."
    return replace(contents, hint=hint)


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
        if not isinstance(error.__cause__, duckdb.InvalidInputException | duckdb.BinderException):
            raise
        cause = str(error.__cause__).partition("\n")[0].partition("Error: ")[2].rstrip(". ")
        check = f" and its {option('encoding')}" if "encoding" in _OPTIONS.get(format_, ()) else ""
        raise SqlgainError(
            f'Cannot read "{pattern}" as {format_}: {cause}. Check the file{check}.', sql=error.sql
        ) from error


def _json_path(name: str, copy: Path, options: Options) -> str:
    if not os.path.getsize(name):
        raise SqlgainError(f'File "{name}" is empty. It needs an object for each row.')
    if options.encoding is None and not name.lower().endswith(".gz"):
        return escape(name)
    with open_text(name, options.encoding) as text, copy.open("w", encoding="utf-8") as written:
        shutil.copyfileobj(text, written)
    return escape(str(copy))


def _json_cells(workspace: Workspace, paths: Sequence[str], request: Request) -> Cells:
    """Numbers, booleans and nested values keep their JSON types. Strings are cells."""
    sql = workspace.sql
    types = dict(workspace.engine.describe(sql.read_json(paths)))
    fields = dict(zip(types, field_names(len(types)), strict=True))
    expected = replace(request, options=Options()).wanted(list(types))
    textual = [
        key
        for key, type_ in types.items()
        if _JSON_TEXT.fullmatch(type_)
        or (sql.portable_type(type_) != "other" and (key in expected or request.nulls))
    ]
    reader = sql.read_json(paths, {**types, **dict.fromkeys(textual, "varchar")})

    def keep(select: Callable[[str], str]) -> tuple[str, int]:
        return workspace.keep(select(sql.as_fields(reader, fields.values())), "Reading JSON"), 0

    return Cells([clean_text(key) for key in types], [fields[key] for key in textual], keep, False)
