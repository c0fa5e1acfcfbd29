"""Thresholds for reading: as round as they can be while they divide the table's rows alike."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, Context, Decimal

from sqlgain.templates import macros

_EPOCH = datetime(1970, 1, 1)
#: Room for every digit of a double or a decimal.
_EXACT = Context(prec=800, rounding=ROUND_CEILING)
#: A day, an hour, a minute and a second, with the part of a time that each needs shown.
_TIME_STEPS = {86_400: "minutes", 3600: "minutes", 60: "minutes", 1: "seconds"}


def rounded(value: str, type_: str, magnitude: float, following: float | None) -> str:
    """The shortest text for something from `value` to just below the next value in the table.
    `magnitude` and `following` are those two as the `magnitude` macro gives them."""
    if not math.isfinite(magnitude):
        return value
    if following is not None and not math.isfinite(following):
        following = None
    if macros().is_number(type_):
        return _number(Decimal(value), type_, following)
    if type_ in ("timestamp", "timestamptz") and following is not None:
        return _moment(value, magnitude, following)
    return value


def _number(value: Decimal, type_: str, following: float | None) -> str:
    def is_below_next(text: str) -> bool:
        as_stored = macros().nearest_real(text) if type_ == "real" else text
        return following is not None and float(as_stored) < following

    largest = max(abs(value), abs(Decimal(following or 0))).adjusted() + 1
    places = range(largest, int(value.as_tuple().exponent), -1)
    rounder = (_text(_EXACT.quantize(value, Decimal(1).scaleb(place))) for place in places)
    return min([*filter(is_below_next, rounder), _text(value)], key=len)


def _text(number: Decimal) -> str:
    number = _EXACT.normalize(number) if number else Decimal(0)
    return format(number, "f" if -7 < number.adjusted() < 21 else "e")


def _moment(value: str, seconds: float, following: float) -> str:
    for step, shown in _TIME_STEPS.items():
        later = math.ceil(seconds / step) * step
        if later < following and 0 < later < (datetime.max - _EPOCH).total_seconds():
            zone = "+00" if value.endswith("+00") else ""
            return (_EPOCH + timedelta(seconds=later)).isoformat(" ", shown) + zone
    return value
