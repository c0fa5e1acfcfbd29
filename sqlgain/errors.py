"""The one error type, and the wording that its messages share."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from sqlgain.text import printable, without_secrets


class SqlgainError(Exception):
    """Anything that sqlgain refuses or fails to do. `sql` is the statement that failed, if any.
    The message is one line that is safe to print, and neither shows a password."""

    def __init__(self, message: str, *, sql: str | None = None) -> None:
        super().__init__(printable(without_secrets(message)))
        self.sql = sql and without_secrets(sql)


def option(name: str) -> str:
    """An option as both interfaces spell it."""
    return f"{name} (--{name.replace('_', '-')})"


def closest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "no such name": the nearest known one, or the first few."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if matches := difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return f'Closest: "{by_folded[matches[0]]}".'
    if not by_folded:
        return "There are none."
    return f"Choose from {listed(by_folded.values())}."


def listed(names: Iterable[str], most: int = 8) -> str:
    quoted = [f'"{name}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
