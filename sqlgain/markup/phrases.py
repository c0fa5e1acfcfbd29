"""Values and ranges in everyday words."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from sqlgain.io.columns import family

_MOST_VALUES = 6
#: Smaller numbers may be years, which take no comma.
_FIRST_GROUPED = 10_000
#: The end of a time: seconds that are zero or a fraction of one, and the zone of an instant.
_END_OF_TIME = re.compile(r"(\d\d:\d\d)(?::00|(:\d\d))(?:\.\d+)?(\+00)?$")


class ShortList(str):
    """A list of values that was cut short. A page has room to show it `whole`."""

    whole: str


def label_text(value: str) -> str:
    """A value, in quotes if it could be overlooked or mistaken for the word for no value."""
    return value if value and value == value.strip() and value != "missing" else f"“{value}”"


def rate_text(rate: float) -> str:
    """A percentage with a decimal, or with as many as it takes not to pass for none or all."""
    margin = min(rate, 1 - rate)
    decimals = max(1, -1 - math.floor(math.log10(margin))) if margin > 1e-9 else 1
    return f"{rate:.{decimals}%}"


def short_rate_text(rate: float) -> str:
    """The same, without a decimal that is zero."""
    return rate_text(rate).replace(".0%", "%")


def amount_text(amount: float, spread: float | None) -> str:
    """A number to three figures, or more if it takes more to show differences of about `spread`."""
    size = min(filter(None, (abs(amount), spread)), default=0)
    if not (amount and 1e-6 < size < 1e15):
        return f"{amount:.4g}"
    return f"{amount:,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def choice_text(values: Sequence[str], *, or_missing: bool) -> str:
    words, missing = [label_text(value) for value in values], ["missing"] * or_missing
    if len(words) <= _MOST_VALUES + 1:
        return _either(words + missing)
    rest = f"{len(words) - _MOST_VALUES:,} other values"
    short = ShortList(_either([*words[:_MOST_VALUES], rest, *missing]))
    short.whole = _either(words + missing)
    return short


def _either(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def range_text(above: str | None, up_to: str | None, type_: str) -> str:
    """The values above one bound and up to the other. Either may be open."""
    low, high = (bound and _bound_text(bound, type_) for bound in (above, up_to))
    if low == high:
        low, high = above, up_to
    over = "after" if family(type_) == "temporal" and type_ != "interval" else "over"
    if above and up_to and family(type_) == "integer":
        first = _whole_text(_whole(above) + 1)
        return first if first == high else f"{first} to {high}"
    return ", ".join([f"{over} {low}"] * bool(low) + [f"up to {high}"] * bool(high)) or "known"


def _whole(number: str) -> int:
    return int(number) if number.lstrip("-").isdigit() else math.floor(float(number))


def _whole_text(number: int) -> str:
    return f"{number:,}" if abs(number) >= _FIRST_GROUPED else str(number)


def _bound_text(bound: str, type_: str) -> str:
    """A bound rounded for reading. The SQL beside it has every digit."""
    if family(type_) == "integer":
        return _whole_text(_whole(bound))
    if family(type_) not in ("float", "decimal"):
        return _END_OF_TIME.sub(lambda end: end[1] + (end[2] or "") + " UTC" * bool(end[3]), bound)
    number = float(bound)
    return f"{number:,.0f}" if _FIRST_GROUPED <= abs(number) < 1e15 else f"{number:.6g}"
