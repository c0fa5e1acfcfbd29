"""The settings of a Spark session during a run."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

_PARTITIONS = "spark.sql.shuffle.partitions"
#: Spark's own default, which is far too many for the counts of a small cluster.
_DEFAULT_PARTITIONS = 200

# Runs in several threads may share a session. The last to finish restores its settings.
_LOCK = threading.Lock()
_RUNS: Counter[Any] = Counter()
_SAVED: dict[Any, dict[str, str | None]] = {}


@contextmanager
def configured(
    session: Any, settings: Mapping[str, str], parallelism: Callable[[], int]
) -> Iterator[None]:
    """The session with those of `settings` that it lets be changed. A serverless one lets few be
    set or even read, and each service has its own error for that."""
    try:
        with _LOCK:
            _RUNS[session] += 1
            if _RUNS[session] == 1:
                saved = _SAVED[session] = {}
                for name, value in settings.items():
                    with suppress(Exception):
                        _change(session.conf, name, value, saved)
                with suppress(Exception):
                    if session.conf.get(_PARTITIONS) == str(_DEFAULT_PARTITIONS):
                        partitions = min(parallelism(), _DEFAULT_PARTITIONS)
                        _change(session.conf, _PARTITIONS, str(partitions), saved)
        yield
    finally:
        with _LOCK:
            _RUNS[session] -= 1
            if not _RUNS[session]:
                del _RUNS[session]
                _restore(session, _SAVED.pop(session))


def _change(conf: Any, name: str, value: str, saved: dict[str, str | None]) -> None:
    if conf.get(name) != value:
        saved[name] = conf.get(name, None)
        conf.set(name, value)


def _restore(session: Any, saved: Mapping[str, str | None]) -> None:
    for name, value in saved.items():
        with suppress(Exception):
            if value is None:
                session.conf.unset(name)
            else:
                session.conf.set(name, value)
