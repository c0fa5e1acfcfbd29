"""What a column's name and type say about how it is bound to differ between two periods."""

from __future__ import annotations

import re

from sqlgain.io.columns import Attribute, family
from sqlgain.templates import macros

#: "time" and "index" are not among these, since they so often name measurements.
_TIME_OR_ORDER = re.compile(
    r"\b(year|yr|quarter|qtr|month|week|day|date|dt|timestamp|ts|epoch|period|season"
    r"|batch|snapshot|seq|serial|rownum)\b|\b(at|no|number|id|key)$"
)
_FEWEST_KEYS = 50


def moves_with_time(attribute: Attribute) -> bool:
    """Whether it is a date, or labels or whole numbers that are named for time or order."""
    if family(attribute.type) not in ("text", "integer"):
        return family(attribute.type) == "temporal" and attribute.type != "interval"
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", attribute.name).lower()
    return "per" not in words.split() and bool(_TIME_OR_ORDER.search(words))


def names_many_things(attribute: Attribute, values: int, rows: int) -> bool:
    """Whether it is a key like a customer's, which repeats, but has more values than rows for each.
    Customers come and go, and a list of them explains nothing."""
    is_key = macros().is_named_as_key(attribute.name) and not attribute.declared
    return bool(is_key and values >= _FEWEST_KEYS and values * values >= rows)


def is_code(attribute: Attribute) -> bool:
    """Whether its whole numbers are named as labels, which are in no order."""
    sql = macros()
    is_named = sql.is_named_as_key(attribute.name) or sql.last_word(attribute.name) == "code"
    return is_named and family(attribute.type) == "integer" and not attribute.declared
