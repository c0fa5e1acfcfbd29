"""Round thresholds, as text."""

from __future__ import annotations

import re
from decimal import ROUND_CEILING, Decimal

from sqlgain.io.columns import family

#: Numbers this short are never the same double as a neighbour.
_MOST_DIGITS = 12
_TIME = re.compile(r"(\d{4}-\d\d-\d\d )?(\d\d):(\d\d):(\d\d)[.\d]*(\+00)?")


def round_between(low: str, high: str, type_: str) -> str:
    """The roundest value of `type_` from `low` up to, but not including, `high`."""
    if family(type_) == "temporal":
        return _round_time(low, high) if type_.startswith("time") else low
    number = _roundest(Decimal(low), Decimal(high), is_whole=family(type_) == "integer")
    if number is None:
        return low
    if family(type_) == "float":
        return repr(float(number)).removesuffix(".0")
    return f"{number.normalize():f}"


def _round_time(low: str, high: str) -> str:
    """The start of the day, hour, minute or second of `high`. Such texts sort as their times do."""
    if not (_TIME.fullmatch(low) and (parts := _TIME.fullmatch(high))):
        return low
    day, *clock, zone = parts.groups("")
    starts = (day + ":".join(clock[:kept] + ["00"] * (3 - kept)) + zone for kept in range(4))
    return next((start for start in starts if low <= start < high), low)


def _roundest(low: Decimal, high: Decimal, *, is_whole: bool) -> Decimal | None:
    """The first multiple of the largest step, out of ... 10, 5, 2, 1, 0.5 ..., that has one."""
    if not (low.is_finite() and high.is_finite()):
        return None
    largest = max(low.adjusted(), high.adjusted()) + 1
    for exponent in range(largest, largest - _MOST_DIGITS, -1):
        for step in (Decimal(size).scaleb(exponent) for size in (5, 2, 1)):
            # Adding zero turns -0 into 0.
            number = (low / step).to_integral_value(ROUND_CEILING) * step + 0
            if low <= number < high and (step >= 1 or not is_whole):
                return number
    return None
