"""Flags that mirror the keyword options."""

from __future__ import annotations

import csv
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from sqlgain.cli.messages import reporting
from sqlgain.io.sources import query
from sqlgain.options import ALGORITHMS, CRITERIA, DATE_ORDERS

Command = Callable[..., None]


def _split_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name for names in csv.reader(given, skipinitialspace=True) for name in names] or None


def _names(help_: str) -> dict[str, Any]:
    return {"multiple": True, "metavar": "A,B", "callback": _split_names, "help": help_}


_FLAGS: dict[str, dict[str, Any]] = {
    "where": {"metavar": "SQL", "help": "Use only the rows that meet this condition."},
    "scratch_schema": {
        "metavar": "SCHEMA",
        "help": "Where working tables may go, if not temporary.",
    },
    "encoding": {"help": "The file's text encoding.  [default: utf-8]"},
    "delimiter": {"help": "The character between the file's fields."},
    "decimal": {"metavar": ".|,", "help": "The file's decimal mark; the other groups thousands."},
    "dates": {"metavar": "|".join(DATE_ORDERS), "help": "The order in the file's dates."},
    "skip": {"type": int, "help": "Lines above the file's header."},
    "null": {"multiple": True, "metavar": "TEXT", "help": "A cell that means missing; repeatable."},
    "sheet": {"help": "The workbook's sheet to read."},
    "weight": {"metavar": "COLUMN", "help": "Count each row this many times."},
    "base": {"type": float, "help": "The base of logarithms.  [default: 2]"},
    "columns": _names("Use only these columns."),
    "exclude": _names("Leave these columns out."),
    "nominal": _names("Treat these columns' values as labels."),
    "numeric": _names("Treat these columns as numbers."),
    "bins": {"type": int, "help": "Bins per number past 100,000 rows; 0 is exact.  [default: 256]"},
    "target_bins": {"type": int, "help": "Turn a numeric target into this many classes."},
    "into": {"metavar": "TABLE", "help": "Store the result in this table."},
    "replace": {"is_flag": True, "help": "Let --into replace an existing table."},
    "order": {"metavar": "SCORE", "help": "The score to rank by.  [default: adjusted_gain]"},
    "by": {"metavar": "COLUMN", "help": "Give one ranking per value of this column."},
    "k": {"type": int, "help": "The most columns to pick.  [default: 10]"},
    "max_pairs": {"type": int, "help": "The most pairs to try.  [default: 1000]"},
    "algorithm": {"metavar": "|".join(ALGORITHMS), "help": "How to grow.  [default: auto]"},
    "criterion": {"metavar": "|".join(CRITERIA), "help": "How to score a split."},
    "max_depth": {"type": int, "help": "The most tests on the way to a leaf."},
    "min_leaf": {"type": float, "help": "The least weight of rows in a leaf."},
    "prune": {"default": None, "help": "Remove splits that do not hold up.  [default: not id3]"},
    "holdout": {"type": float, "help": "Keep this share of rows back, and score the tree on it."},
    "probabilities": {"is_flag": True, "help": "Add a column for each class's probability."},
    "prefix": {"help": "Put this before the names of the new columns."},
}

target_flag = click.option("--target", required=True, metavar="COLUMN", help="The outcome.")
tree_flag = click.option("--tree", required=True, metavar="TABLE", help="The tree table.")


def format_flag(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats)
    return click.option("--format", "format_", type=choice, default=formats[0], show_default=True)


def keyword_flags(keywords: type) -> Callable[[Command], Command]:
    """A flag for each of the `keywords` that a call takes."""

    def decorate(command: Command) -> Command:
        for name in reversed(keywords.__annotations__):
            flag = name.replace("_", "-")
            spelling = f"--{flag}/--no-{flag}" if name == "prune" else f"--{flag}"
            command = click.option(spelling, **_FLAGS[name])(command)
        return command

    return decorate


def database_flags(command: Command) -> Command:
    """--db and --show-sql, with progress and notices on stderr while the command runs."""

    @click.option("--db", envvar="SQLGAIN_DB", metavar="DB", help="A DuckDB file or a URL.")
    @click.option("--show-sql", is_flag=True, help="Print every statement to stderr.")
    @wraps(command)
    def run(*, show_sql: bool, **arguments: Any) -> None:
        with reporting(show_sql=show_sql):
            command(**arguments)

    return run


def source_argument(command: Command) -> Command:
    """SOURCE, which is a table or a file, or SQL if --query says so."""

    @click.argument("source")
    @click.option("--query", "is_query", is_flag=True, help="SOURCE is a SELECT statement.")
    @wraps(command)
    def run(*, source: str, is_query: bool, **arguments: Any) -> None:
        command(source=query(source) if is_query else source, **arguments)

    return database_flags(run)
