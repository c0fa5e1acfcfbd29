"""The `sqlgain` command. This module loads at once, so that it can answer Ctrl-C from the start."""

from __future__ import annotations

import gc
import os
import signal

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Whatever goes wrong is one line on stderr and a non-zero exit."""
    # A library that is interrupted while it loads may crash, or raise ImportError. Nothing needs
    # cleaning up yet, so the process just ends.
    previous = signal.getsignal(signal.SIGINT)
    if previous is signal.default_int_handler:
        signal.signal(signal.SIGINT, _end_at_once)
    # Loading makes many objects and no garbage, so looking for some would only slow the start.
    gc.disable()
    try:
        from sqlgain.cli.running import run
    finally:
        signal.signal(signal.SIGINT, previous)
        gc.freeze()
        gc.enable()
    run(arguments)


def _end_at_once(*_: object) -> None:
    os.write(2, b"Error: Interrupted.\n")
    os._exit(INTERRUPTED)
