"""The `sqlgain` command."""

from __future__ import annotations

import sys

import click

from sqlgain.cli.commands import commands
from sqlgain.errors import SqlgainError
from sqlgain.text import printable

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Whatever goes wrong is one line on stderr and a non-zero exit."""
    try:
        commands.main(arguments, prog_name="sqlgain", standalone_mode=False)
    except SqlgainError as error:
        _fail(str(error), 1)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _fail("Interrupted.", _INTERRUPTED)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)
