"""Progress, notices and SQL on stderr, so that stdout holds only results."""

from __future__ import annotations

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn

from sqlgain.engines.base import PROGRESS_LOG, SQL_LOG
from sqlgain.text import printable

#: Quick work shows no progress.
_QUIET_SECONDS = 0.7


class _Reporter(logging.Handler):
    """Prints log records, above a line of progress if stderr is a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description} ({task.elapsed:.0f} s)", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("Starting")
        self._delay = threading.Timer(_QUIET_SECONDS, self._show_progress)
        if sys.stderr.isatty() and self._progress.console.is_interactive:
            self._delay.start()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.name == PROGRESS_LOG.name:
            self._progress.update(self._task, description=printable(message)[:50])
        elif record.name == SQL_LOG.name:
            self._print("\n".join(map(printable, message.split("\n"))) + ";\n")
        else:
            self._print(printable(message))

    def stop(self) -> None:
        self._delay.cancel()
        if self._delay.is_alive():
            self._delay.join()
        self._progress.live.stop()

    def _show_progress(self) -> None:
        self.acquire()
        try:
            self._progress.start()
        finally:
            self.release()

    def _print(self, text: str) -> None:
        if self._progress.live.is_started:
            self._progress.console.out(text, highlight=False)
        else:
            click.echo(text, err=True)


@contextmanager
def reporting(*, show_sql: bool) -> Iterator[None]:
    log, reporter = logging.getLogger("sqlgain"), _Reporter()
    level = log.level
    log.setLevel(logging.DEBUG if show_sql else logging.INFO)
    log.addHandler(reporter)
    try:
        yield
    finally:
        reporter.stop()
        log.removeHandler(reporter)
        log.setLevel(level)


def end_progress() -> None:
    """Take the progress line away before results are printed."""
    for handler in logging.getLogger("sqlgain").handlers:
        if isinstance(handler, _Reporter):
            handler.stop()
