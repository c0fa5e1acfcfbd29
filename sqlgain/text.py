"""Users' text made safe to show, and numbers made easy to read."""

from __future__ import annotations

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with control codes spelt out so that no terminal obeys them."""
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], text)


def weight_text(weight: float) -> str:
    return f"{weight:,.2f}".removesuffix(".00") if weight >= 1 else f"{weight:.2g}"


def rows_text(weight: float) -> str:
    return f"{weight_text(weight)} {'row' if weight == 1 else 'rows'}"
