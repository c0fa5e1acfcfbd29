"""Conditions, classes and notices in a manager's words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlgain.markup.phrases import range_text
from sqlgain.rates.conditions import Condition, values_text
from sqlgain.trees.wording import part_words

#: A column's name, and the words that follow "is".
Clause = tuple[str, str]

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_EXAMPLES = re.compile(r"(, | \()(because of cells )?such as .*", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")


def clause(condition: Condition) -> Clause:
    attribute = condition.attribute
    names = part_words(attribute.part)

    def named(values: tuple[str, ...]) -> tuple[str, ...]:
        return (
            tuple(names[value] for value in names if value in values) if names else in_order(values)
        )

    if condition == Condition(attribute):
        return attribute.name, "present"
    values = condition.values and named(condition.values)
    worded = replace(condition, values=values, excluded=named(condition.excluded))
    return attribute.name, values_text(worded)


def in_order(values: Sequence[str]) -> tuple[str, ...]:
    """Whole numbers from low to high, and other values as they come."""
    are_whole = all(_WHOLE_NUMBER.fullmatch(value) for value in values)
    return tuple(sorted(values, key=int) if are_whole else values)


def class_words(labels: Sequence[str], edges: Sequence[str] | None, type_: str) -> dict[str, str]:
    """What to call each class. The bins of a target, between its `edges`, are called as ranges."""
    if not edges:
        return {label: label for label in labels}
    bounds = zip(labels, [None, *edges], [*edges, None], strict=True)
    return {label: range_text(above, up_to, type_) for label, above, up_to in bounds}


def for_readers(notices: Iterable[str]) -> list[str]:
    """`notices` without their examples, which may be the values of an identifier, and without their
    advice on options, which is for whoever makes the report."""
    split = (_SENTENCE_END.split(_EXAMPLES.sub(".", notice)) for notice in notices)
    kept = (" ".join(one for one in sentences if " (--" not in one) for sentences in split)
    return [notice for notice in kept if notice]
