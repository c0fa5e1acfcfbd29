"""CSV and TSV files as cells."""

from __future__ import annotations

import csv
import gzip
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from glob import escape
from itertools import groupby, islice
from pathlib import Path
from typing import TextIO

from sqlgain.engines.base import working_name
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.io.cells import Cells, field_names
from sqlgain.io.contents import distinct_names
from sqlgain.io.headers import TITLE_LINES, find_header, report_title
from sqlgain.io.quotes import holds, line_count, swallowed_lines
from sqlgain.io.request import Request, clean_text

HEADER_HINT = f"If the header is not the first row, set {option('skip')}."
#: A file of this many bytes is worth sampling, and worth reading where it lies.
LARGE_BYTES = 4_000_000
_USUAL_COLUMNS = 40
_DELIMITERS = "\t;,|"
_QUOTED_FIELD = re.compile(r'(?<![^\s;,|])("[^"]*")+')
_HEADER_CHARACTERS = 1 << 14
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Part:
    """One file, as UTF-8 at `path` with its header first. `name` had `skipped` lines above it.
    A sheet stores `fractions` as numbers in the columns at those places."""

    name: str
    path: str
    skipped: int
    delimiter: str
    header: tuple[str, ...]
    is_sheet: bool = False
    fractions: frozenset[int] = frozenset()


@contextmanager
def open_text(name: str, encoding: str | None, newline: str | None = None) -> Iterator[TextIO]:
    opener = gzip.open if name.lower().endswith(".gz") else open
    try:
        with opener(name, "rt", encoding=encoding or "utf-8", newline=newline) as text:
            yield text
    except UnicodeError as error:
        raise wrong_encoding(name, encoding) from error
    except LookupError as error:
        raise SqlgainError(
            f'{option("encoding")} cannot be "{encoding}". Try "windows-1252" or "utf-16".'
        ) from error
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise SqlgainError(f'Cannot read "{name}": {error}. Check the file.') from error


def wrong_encoding(name: str, encoding: str | None) -> SqlgainError:
    return SqlgainError(
        f'File "{name}" is not {encoding or "UTF-8"} text. Set {option("encoding")} to the one '
        'that it was saved in, such as "windows-1252" or "utf-16".'
    )


def prepare(workspace: Workspace, name: str, copy: Path, request: Request) -> Part:
    """Find a file's header. DuckDB's strict reader takes only UTF-8 with one kind of line end, and
    loses rows after a stray quote in skipped lines, so it gets a `copy` unless none is needed."""
    options = request.options
    delimiter = _given_delimiter(options.delimiter)
    title = 0 if options.skip is not None else _title_lines(name, delimiter, request)
    with open_text(name, options.encoding, "" if request.verbatim else None) as text:
        for skipped, line in islice(enumerate(text), options.skip, None):
            line = line.removeprefix("\ufeff")
            if "\0" in line:
                raise wrong_encoding(name, options.encoding)
            if declared := re.fullmatch(r'"?sep=(.)"?\s*', line):
                delimiter = delimiter or declared[1]
            elif line.strip().strip(_DELIMITERS + '" '):
                if skipped >= title:
                    break
                report_title(workspace, title)
        else:
            rest = f" below line {options.skip}" if options.skip else ""
            raise SqlgainError(f'File "{name}" is empty{rest}. It needs a header, and rows.')
        path = name
        if skipped or options.encoding or not _is_large_and_plain(name):
            path = str(copy)
            with copy.open("w", encoding="utf-8", newline="") as written:
                written.write(line)
                shutil.copyfileobj(text, written, _BLOCK)
    delimiter = delimiter or _delimiter(workspace, path)
    return Part(name, path, skipped, delimiter, _header(name, path, delimiter))


def _title_lines(name: str, delimiter: str | None, request: Request) -> int:
    """The number of lines above a header that has one of the names that the request needs."""
    with open_text(name, request.options.encoding) as text:
        lines = [line.removeprefix("\ufeff") for line in islice(text, TITLE_LINES)]
    headers = []
    for candidate in delimiter or _DELIMITERS:
        reader = csv.reader(lines, delimiter=candidate, skipinitialspace=candidate != " ")
        rows, starts = [], [0]
        # The full read reports what is wrong with a line, or takes a longer field than `csv` does.
        with suppress(csv.Error):
            for row in reader:
                rows.append(row)
                starts.append(reader.line_num)
        if (place := find_header(rows, request.names)) is not None:
            headers.append((-len(rows[place]), starts[place]))
    return min(headers)[1] if headers else 0


def _given_delimiter(given: str | None) -> str | None:
    delimiter = "\t" if given in ("\\t", "tab") else given
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
        raise SqlgainError(f'{option("delimiter")} must be one character or "tab", not {given!r}.')
    return delimiter


def _is_large_and_plain(name: str) -> bool:
    is_large = not name.lower().endswith(".gz") and os.path.getsize(name) >= LARGE_BYTES
    return is_large and not holds(name, b"\r")


def _delimiter(workspace: Workspace, path: str) -> str:
    """DuckDB's sniffer is asked only if the header leaves a choice."""
    with _head(path) as text:
        header = _QUOTED_FIELD.sub("", text.read(_HEADER_CHARACTERS)).partition("\n")[0]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in header]
    if len(present) > 1:
        ((sniffed,),) = workspace.run(workspace.sql.sniffed_delimiter(escape(path)))
        if sniffed in present:
            return str(sniffed)
    return present[0] if present else ","


def _head(path: str) -> TextIO:
    # Bad bytes are found when the whole file is read.
    return open(path, encoding="utf-8-sig", errors="replace", newline="")


def _header(name: str, path: str, delimiter: str) -> tuple[str, ...]:
    with _head(path) as text:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=delimiter != " ")
        try:
            header = [clean_text(cell) for cell in next(reader)]
            # A separator may trail the header alone.
            width = len(next(filter(None, reader), header)) if not header[-1] else 0
        except csv.Error as error:
            raise SqlgainError(f'Cannot read the header of "{name}": {error}.') from error
    while len(header) > max(width, 1) and not header[-1]:
        header.pop()
    return tuple(header)


def delimited_cells(workspace: Workspace, parts: Sequence[Part], request: Request) -> Cells:
    sql, first = workspace.sql, parts[0]
    fields = field_names(len(first.header))
    field_of = dict(zip(distinct_names(first.header), fields, strict=True))
    for part in parts:
        if odd := set(distinct_names(part.header)) ^ set(field_of):
            raise SqlgainError(
                f'Files "{first.name}" and "{part.name}" have different columns: only one has '
                f"{listed(sorted(odd))}. Narrow the pattern, or mend the header."
            )
    groups = [list(group) for _, group in groupby(parts, lambda p: (p.delimiter, p.header))]

    def reader(group: Sequence[Part], rejects: Sequence[str] | None = None) -> str:
        order = [field_of[name] for name in distinct_names(group[0].header)]
        paths = [escape(part.path) for part in group]
        return str(sql.read_csv(paths, group[0].delimiter, order, request.verbatim, rejects))

    def keep(select: Callable[[str], str]) -> tuple[str, int]:
        rejects = [(working_name(), working_name()) for _ in groups]
        with ExitStack() as stack:
            for name in (name for pair in rejects for name in pair):
                stack.callback(workspace.engine.drop_working, name)
            rows = sql.union_by_name(list(map(reader, groups, rejects)))
            table = workspace.keep(select(rows), f"Reading {first.name}")
            empty_lines = sum(map(partial(_check_lines, workspace, request), groups, rejects))
        if not (first.is_sheet or request.verbatim):
            ((kept,),) = workspace.run(sql.row_total(table))
            _check_quotes(parts, kept + empty_lines)
        return table, empty_lines

    sample = reader(groups[0]) if is_long([part.path for part in parts], len(fields)) else None
    delimiter = None if first.is_sheet else first.delimiter
    fractions = {
        field_of[name]
        for part in parts
        for place, name in enumerate(distinct_names(part.header))
        if place in part.fractions
    }
    return Cells(first.header, fields, keep, True, sample, delimiter, fractions)


def _check_quotes(parts: Sequence[Part], rows: int) -> None:
    """Two stray quotes make one valid field of all the lines between them."""
    if not any(holds(part.path, b'"') for part in parts):
        return
    if sum(line_count(part.path) - 1 for part in parts) == rows:
        return
    for part in parts:
        if span := swallowed_lines(part.path, part.delimiter, len(part.header)):
            first, last = (line + part.skipped for line in span)
            raise SqlgainError(
                f'Line {first:,} of "{part.name}" has a quote that is not closed until line '
                f"{last:,}, so the rows between would be one cell. Remove both quotes, or write "
                'a cell that is only a quote as """".'
            )


def is_long(paths: Sequence[str], columns: int) -> bool:
    """Converting during the parse has a cost for each column, which only many rows repay."""
    return sum(map(os.path.getsize, paths)) >= LARGE_BYTES * max(1, columns / _USUAL_COLUMNS)


def _check_lines(
    workspace: Workspace, request: Request, group: Sequence[Part], rejects: Sequence[str]
) -> int:
    """The number of lines that the reader rejected, if they are all empty."""
    rows = workspace.run(workspace.sql.rejected_lines(rejects, group[0].delimiter, request.nulls))
    if not rows:
        return 0
    ((count, is_empty, path, number, fault, content),) = rows
    if is_empty:
        return int(count)
    part = next((part for part in group if os.path.samefile(part.path, path)), group[0])
    if fault == "INVALID ENCODING":
        raise wrong_encoding(part.name, None)
    shown = content.partition("\n")[0][:120]
    others = f" (and {count - 1:,} more)" if count > 1 else ""
    line = f'Line {number + part.skipped:,}{others} of "{part.name}"'
    if fault == "UNQUOTED VALUE":
        raise SqlgainError(
            f"{line} has a quote that is not closed where its field ends: {shown}. "
            "Close it, and double any quote inside the field."
        )
    if not fault.endswith("COLUMNS"):
        raise SqlgainError(f"{line} cannot be read ({fault.lower()}): {shown}. Mend it.")
    amount = "fewer" if fault == "MISSING COLUMNS" else "more"
    raise SqlgainError(
        f"{line} has {amount} fields than the header's {len(part.header):,}: {shown}. Mend it, or "
        f"leave it out by giving its whole text as {option('null')}. {HEADER_HINT} "
        f"If fields are not split at {part.delimiter!r}, set {option('delimiter')}."
    )
