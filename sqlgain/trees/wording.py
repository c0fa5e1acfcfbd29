"""A node's tests in words."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

_PLAIN = re.compile(r"[^\s,'\"{}]+( [^\s,'\"{}]+)*")
_PART_NAMES = {
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
}


class Test(Protocol):
    @property
    def attribute(self) -> str | None: ...
    @property
    def operator(self) -> str | None: ...
    @property
    def value(self) -> str | None: ...
    @property
    def includes_null(self) -> bool | None: ...


@dataclass(frozen=True)
class PlainTest:
    attribute: str | None
    operator: str | None
    value: str | None
    includes_null: bool | None


def part_words(part: str | None) -> dict[str, str]:
    """The names of the values of a date's `part`, in their order, if they have names."""
    return {str(number): name for number, name in enumerate(_PART_NAMES.get(part or "", ()), 1)}


def named_values(labels: Sequence[str], words: Mapping[str, str]) -> list[str]:
    """The `labels` that have `words` as those, in the words' order, and then the others."""
    named = [word for label, word in words.items() if label in labels]
    return named + [label for label in labels if label not in words]


def worded(test: Test, wording: Mapping[str, Mapping[str, str]]) -> PlainTest:
    """`test` with its values as they are shown. `wording` is a model's, and sets their order."""
    words, value = wording.get(test.attribute or "", {}), test.value
    if value is not None and words and test.operator == "in":
        value = json.dumps(named_values(json.loads(value), words))
    elif value is not None:
        value = words.get(value, value)
    return PlainTest(test.attribute, test.operator, value, test.includes_null)


def value_text(value: str) -> str:
    """A value as it is, or in quotes if it could be mistaken for something else."""
    if _PLAIN.fullmatch(value) and value.isprintable() and value != "missing":
        return value
    return json.dumps(value, ensure_ascii=False)


def condition_text(test: Test, most_values: int | None = None) -> str:
    if test.operator == "is not null":
        return f"{test.attribute} is present"
    if test.operator == "is null" or test.value is None:
        return f"{test.attribute} is missing"
    if test.operator == "in":
        values = [value_text(value) for value in json.loads(test.value)]
        if most_values and len(values) > most_values + 1:
            values[most_values:] = [f"... {len(values) - most_values:,} more"]
        value = "{" + ", ".join(values) + "}"
    else:
        value = value_text(test.value)
    return f"{test.attribute} {test.operator} {value}" + (
        " or missing" if test.includes_null else ""
    )


def path_text(path: Sequence[Test]) -> str:
    """A merged path in words, with an attribute's two bounds as one range."""
    by_attribute: dict[str | None, list[Test]] = {}
    for test in path:
        by_attribute.setdefault(test.attribute, []).append(test)
    phrases = []
    for attribute, tests in by_attribute.items():
        or_missing = all(test.includes_null and test.operator != "is null" for test in tests)
        phrase = condition_text(tests[0])
        if len(tests) == 2:
            high, low = sorted(tests, key=lambda test: test.operator or "")
            phrase = f"{low.value} < {attribute} <= {high.value}" + " or missing" * or_missing
        phrases.append(f"({phrase})" if or_missing and len(by_attribute) > 1 else phrase)
    return " and ".join(phrases) or "all rows"
