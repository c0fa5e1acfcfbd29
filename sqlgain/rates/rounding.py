"""Round thresholds, as text."""

from __future__ import annotations

import re
from decimal import ROUND_CEILING, Decimal

from sqlgain.io.columns import family

#: Numbers this short are never the same double as a neighbour.
_MOST_DIGITS = 12
_DAY = re.compile(r"\d{4}-\d\d-\d\d ")


def round_between(low: str, high: str, type_: str) -> str:
    """The roundest value of `type_` from `low` up to, but not including, `high`."""
    if family(type_) == "temporal":
        midnight = f"{high[:10]} 00:00:00"
        is_between = type_ == "timestamp" and _DAY.match(high) and low < midnight < high
        return midnight if is_between else low
    number = _roundest(Decimal(low), Decimal(high), is_whole=family(type_) == "integer")
    if number is None:
        return low
    if family(type_) == "float":
        return repr(float(number)).removesuffix(".0")
    return f"{number.normalize():f}"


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
