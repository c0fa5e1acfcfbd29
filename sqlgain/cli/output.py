"""Results on stdout, for programs: CSV and JSON."""

from __future__ import annotations

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence

import click

from sqlgain.cli.messages import end_progress
from sqlgain.engines.base import Row
from sqlgain.text import printable

#: What a spreadsheet would run as a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![+-][\d.]+(e[+-]?\d+)?\Z)(\s*[=+@-].|[\t\r])", re.DOTALL)


def echo(text: str) -> None:
    end_progress()
    click.echo(text, color=True)


def write_rows(columns: Sequence[str], rows: Iterable[Row], format_: str) -> None:
    end_progress()
    (_write_csv if format_ == "csv" else _write_json)(columns, rows)


def _write_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    on_terminal = sys.stdout.isatty()

    def cell(value: object) -> object:
        if isinstance(value, bytes | memoryview):
            return _as_text(value)
        if not isinstance(value, str):
            return value
        text = printable(value) if on_terminal else value
        return f"'{text}" if _FORMULA.match(text) else text

    writer = csv.writer(sys.stdout)
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)


def _write_json(columns: Sequence[str], rows: Iterable[Row]) -> None:
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        record = _as_json(dict(zip(columns, row, strict=True)))
        sys.stdout.write(("," if number else "") + "\n  " + json.dumps(record, default=_as_text))
    sys.stdout.write("\n]\n")


def _as_json(value: object) -> object:
    """JSON has no NaN or infinity, and its keys are text."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, dict):
        return {_as_text(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value


def _as_text(value: object) -> str:
    return "\\x" + value.hex() if isinstance(value, bytes | memoryview) else str(value)
