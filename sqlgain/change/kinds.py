"""What a column's name and type say about how to compare it between two periods."""

from __future__ import annotations

from sqlgain.io.columns import Attribute, family
from sqlgain.templates import macros


def is_code(attribute: Attribute) -> bool:
    """Whether its whole numbers are named as labels, which are in no order."""
    sql = macros()
    is_named = sql.is_named_as_key(attribute.name) or sql.last_word(attribute.name) == "code"
    return is_named and family(attribute.type) == "integer" and not attribute.declared
