"""A comparison as a waterfall: from the earlier figure, by a step for each part, to the later."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from sqlgain.change.comparison import Comparison, Part
from sqlgain.io.columns import Attribute, family
from sqlgain.io.sources import Source
from sqlgain.rates.conditions import Condition
from sqlgain.reporting.subject import Scale
from sqlgain.reporting.words import Clause, clause
from sqlgain.templates import macros
from sqlgain.text import sql_without_secrets
from sqlgain.trees.wording import PlainTest

#: The share of the steps' span that is left free at each end of the axis.
_MARGIN = 0.08


@dataclass(frozen=True)
class Step:
    """A part, with the places on the axis, from 0 to 1, at which its bar starts and ends."""

    part: Part
    clauses: Sequence[Clause]
    start: float
    end: float


def steps_of(comparison: Comparison, source: Source) -> list[Step]:
    """The axis spans the steps and not zero, beside which a change may be too small to see."""
    contributions = (part.contribution for part in comparison)
    levels = list(accumulate(contributions, initial=comparison.value_before))
    margin = _MARGIN * (max(levels) - min(levels)) or abs(levels[0]) or 1
    scale = Scale(min(levels) - margin, max(levels) + margin)
    return [
        Step(part, _clauses(tests, source), scale.place(start), scale.place(end))
        for part, tests, (start, end) in zip(
            comparison, comparison.conditions, pairwise(levels), strict=True
        )
    ]


def period_name(condition: str, source: Source) -> str | None:
    """The condition that chooses a period, if it tests only times. Any other may name a person."""
    words = set(re.findall(r"\w+", condition.lower()))
    named = [c for c in source.columns if words.issuperset(re.findall(r"\w+", c.name.lower()))]
    is_time = (family(c.type) == "temporal" or macros().is_named_as_period(c.name) for c in named)
    return sql_without_secrets(condition) if all(is_time) and "select" not in words else None


def _clauses(tests: Sequence[PlainTest], source: Source) -> list[Clause]:
    by_name: dict[str, list[PlainTest]] = {}
    for test in tests:
        by_name.setdefault(test.attribute or "", []).append(test)
    return [clause(_condition(_attribute(name, source), own)) for name, own in by_name.items()]


def _attribute(name: str, source: Source) -> Attribute:
    """A name that the source lacks is that of a date's part, such as `hour(sent)`."""
    column = source.find(name)
    type_, part = (column.type, None) if column else ("integer", name.partition("(")[0])
    return Attribute(name, type_, type_, 0, "nominal", declared=False, part=part)


def _condition(attribute: Attribute, tests: Sequence[PlainTest]) -> Condition:
    """One attribute's test, or its two bounds."""
    first, or_missing = tests[0], all(test.includes_null for test in tests)
    if first.value is None:
        values = () if first.operator == "is null" else None
        return Condition(attribute, values=values, or_missing=or_missing)
    if first.operator in ("=", "in"):
        listed = json.loads(first.value) if first.operator == "in" else [first.value]
        return Condition(attribute, values=tuple(listed), or_missing=or_missing)
    bounds = {test.operator: test.value for test in tests}
    return Condition(
        attribute, above=bounds.get(">"), up_to=bounds.get("<="), or_missing=or_missing
    )
