"""Progress, notices and SQL on stderr, so that stdout holds only results."""

from __future__ import annotations

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from sqlgain.engines.base import PROGRESS_LOG, SQL_LOG
from sqlgain.text import printable

#: Quick work shows no progress.
_QUIET_SECONDS = 0.7
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class _Reporter(logging.Handler):
    """Prints log records, under a line of progress that redraws itself on a terminal."""

    def __init__(self) -> None:
        super().__init__()
        self._doing = "Starting"
        self._shown = False
        self._done = threading.Event()
        self._drawer = threading.Thread(target=self._draw, daemon=True)
        if sys.stderr.isatty():
            self._drawer.start()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.name == PROGRESS_LOG.name:
            self._doing = printable(message)[:50]
            return
        self._erase()
        if record.name == SQL_LOG.name:
            click.echo("\n".join(map(printable, message.split("\n"))) + ";\n", err=True)
        else:
            click.echo(printable(message), err=True)

    def stop(self) -> None:
        self._done.set()
        if self._drawer.is_alive():
            self._drawer.join()
        self._erase()

    def _draw(self) -> None:
        start = time.monotonic()
        self._done.wait(_QUIET_SECONDS)
        while not self._done.wait(0.1):
            seconds = time.monotonic() - start
            frame = _FRAMES[int(seconds * 10) % len(_FRAMES)]
            self.acquire()
            self._shown = True
            click.echo(f"\r\x1b[K{frame} {self._doing} ({seconds:.0f} s)", err=True, nl=False)
            self.release()

    def _erase(self) -> None:
        if self._shown:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._shown = False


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
