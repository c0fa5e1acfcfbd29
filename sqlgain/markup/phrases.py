"""Values and ranges in everyday words."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sqlgain.io.columns import family

_LONGEST_LABEL = 80
_MOST_VALUES = 6


def label_text(value: str) -> str:
    """A value, in quotes if it could be overlooked or mistaken for the word for no value."""
    if len(value) > _LONGEST_LABEL:
        value = value[:_LONGEST_LABEL] + "…"
    return value if value and value == value.strip() and value != "missing" else f"“{value}”"


def rate_text(rate: float) -> str:
    """A percentage with a decimal, or with as many as it takes not to pass for none or all."""
    margin = min(rate, 1 - rate)
    decimals = max(1, -1 - math.floor(math.log10(margin))) if margin > 1e-9 else 1
    return f"{rate:.{decimals}%}"


def amount_text(amount: float, spread: float | None) -> str:
    """A number to three figures, or more if it takes more to show differences of about `spread`."""
    size = min(filter(None, (abs(amount), spread)), default=0)
    if not (amount and 1e-6 < size < 1e15):
        return f"{amount:.4g}"
    return f"{amount:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def choice_text(values: Sequence[str], *, or_missing: bool) -> str:
    words = [label_text(value) for value in values[: _MOST_VALUES + 1]]
    if len(values) > _MOST_VALUES + 1:
        words[_MOST_VALUES:] = [f"{len(values) - _MOST_VALUES:,} other values"]
    *others, last = words + ["missing"] * or_missing
    return f"{', '.join(others)} or {last}" if others else last


def range_text(above: str | None, up_to: str | None, type_: str) -> str:
    """The values above one bound and up to the other. Either may be open."""
    low, high = (bound and _bound_text(bound, type_) for bound in (above, up_to))
    if low == high:
        low, high = above, up_to
    over = "after" if family(type_) == "temporal" and type_ != "interval" else "over"
    if above and up_to and family(type_) == "integer":
        first = f"{_whole(above) + 1}"
        return first if first == high else f"{first} to {high}"
    return ", ".join([f"{over} {low}"] * bool(low) + [f"up to {high}"] * bool(high)) or "known"


def _whole(number: str) -> int:
    return int(number) if number.lstrip("-").isdigit() else math.floor(float(number))


def _bound_text(bound: str, type_: str) -> str:
    """A bound rounded for reading. The SQL beside it has every digit."""
    if family(type_) == "integer":
        return str(_whole(bound))
    if family(type_) not in ("float", "decimal"):
        return bound
    number = float(bound)
    return f"{number:.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:.6g}"
