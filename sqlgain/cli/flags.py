"""Flags that mirror the keyword options."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, get_args

import click

from sqlgain.cli.messages import reporting
from sqlgain.io.sources import query
from sqlgain.options import NAME_LIST, Declaration, options_of

Command = Callable[..., None]


def _split_names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return [name for names in csv.reader(given, skipinitialspace=True) for name in names] or None


target_flag = click.option("--target", required=True, metavar="COLUMN", help="The outcome.")
tree_flag = click.option("--tree", required=True, metavar="TABLE", help="The tree table.")
top_flag = click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Print only the first N."
)


def format_flag(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats)
    return click.option("--format", "format_", type=choice, default=formats[0], show_default=True)


def keyword_flags(call: str) -> Callable[[Command], Command]:
    """A flag for each option that `call` takes."""

    def decorate(command: Command) -> Command:
        for option in reversed(options_of(call).values()):
            command = _flag(option)(command)
        return command

    return decorate


def _flag(option: Declaration) -> Callable[[Command], Command]:
    name = option.name.replace("_", "-")
    if option.type is bool:
        return click.option(f"--{name}", is_flag=True, help=option.help)
    if option.type == bool | None:
        return click.option(f"--{name}/--no-{name}", default=None, help=option.help)
    flag = partial(click.option, f"--{name}", metavar=option.placeholder or None)
    if option.placeholder == NAME_LIST:
        return flag(multiple=True, callback=_split_names, help=option.help)
    if option.type == Sequence[str]:
        return flag(multiple=True, help=f"{option.help} Repeatable.")
    type_, *_ = get_args(option.type) or [option.type]
    default = f"  [default: {option.default}]" if option.has_default else ""
    return flag(type=type_ if type_ in (int, float) else str, help=option.help + default)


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
