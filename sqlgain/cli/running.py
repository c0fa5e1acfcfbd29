"""Running a command, and turning each way that it can fail into a line and an exit status."""

from __future__ import annotations

import io
import os
import signal
import sys
from typing import NoReturn

import click

from sqlgain.cli import INTERRUPTED
from sqlgain.cli.commands import commands
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.text import printable, without_secrets

_PIPE_CLOSED = 141


def run(arguments: list[str] | None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    # A scheduler's request to stop drops the working tables, as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _invoke(sys.argv[1:] if arguments is None else arguments)
    except SqlgainError as error:
        _fail(str(error), 1)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except KeyboardInterrupt:
        _fail("Interrupted.", INTERRUPTED)
    except MemoryError:
        _fail(f"Out of memory. Choose fewer {option('columns')}, or set {option('max_depth')}.", 1)
    except OSError as error:
        # Python would try again to write what stdout still holds, and report that too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(_PIPE_CLOSED)
        _fail(f"Cannot read or write: {error}. Check the path, and the space on the disk.", 1)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _invoke(arguments: list[str]) -> None:
    if arguments and not arguments[0].startswith("-") and arguments[0] not in commands.commands:
        hint = closest(arguments[0], commands.commands)
        raise click.UsageError(f'There is no command "{arguments[0]}". {hint}')
    try:
        with commands.make_context("sqlgain", list(arguments)) as context:
            commands.invoke(context)
    except click.exceptions.Exit as finished:
        if finished.exit_code:
            sys.exit(finished.exit_code)
    sys.stdout.flush()


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {printable(without_secrets(message))}", err=True)
    sys.exit(status)
