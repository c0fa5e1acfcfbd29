"""Checks of an option's value. Each takes the option's name and value, and gives the value."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from sqlgain.errors import SqlgainError, closest, option

Check = Callable[[str, Any], Any]


def _must_be(wanted: str, holds: Callable[[Any], bool], convert: Callable[[Any], Any]) -> Check:
    def check(name: str, value: object) -> Any:
        if not holds(value):
            raise SqlgainError(f"{option(name)} must be {wanted}, not {value!r}.")
        return convert(value)

    return check


def number(wanted: str, holds: Callable[[Any], bool], *, whole: bool = False) -> Check:
    def is_valid(value: Any) -> bool:
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        return is_number and math.isfinite(value) and holds(value)

    return _must_be(wanted, is_valid, int if whole else float)


def at_least(least: int) -> Check:
    return number(f"a whole number, {least} or more", lambda value: value >= least, whole=True)


def between(least: int, most: int) -> Check:
    wanted = f"a whole number from {least:,} to {most:,}"
    return number(wanted, lambda value: least <= value <= most, whole=True)


def above(bound: int) -> Check:
    return number(f"a number above {bound}", lambda value: value > bound)


def one_of(choices: Sequence[str]) -> Check:
    def check(name: str, value: object) -> object:
        if value not in choices:
            hint = closest(str(value), choices)
            raise SqlgainError(f'{option(name)} cannot be "{value}". {hint}')
        return value

    return check


text = _must_be("text", lambda value: isinstance(value, str), str)
flag = _must_be("True or False", lambda value: isinstance(value, bool), bool)
condition = _must_be("a condition", lambda sql: isinstance(sql, str) and bool(sql.strip()), str)
share = number("a share between 0 and 1", lambda value: 0 < value < 1)


def texts(name: str, value: object) -> tuple[str, ...]:
    """One text, or several."""
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(text(name, item) for item in values)


def label(name: str, value: object) -> str:
    """A class, which may be given as the number or the boolean that it is."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, Real) else str(text(name, value))
