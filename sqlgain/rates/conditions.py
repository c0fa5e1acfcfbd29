"""A condition on one column, in words and in SQL."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.io.columns import Attribute
from sqlgain.markup.phrases import choice_text, range_text
from sqlgain.templates import Macros
from sqlgain.trees.wording import named_values, part_words, value_text


@dataclass(frozen=True)
class Condition:
    """The rows that have one of `values`, or any value but those `excluded`, or one that is `above`
    a bound and `up_to` another. With none of these it is every row that has a value. Rows that have
    none meet it if `or_missing`."""

    attribute: Attribute
    values: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()
    above: str | None = None
    up_to: str | None = None
    or_missing: bool = False


def values_text(condition: Condition) -> str:
    """The values that meet `condition`, in everyday words and without the column's name."""
    if condition.values is not None:
        return choice_text(_listed(condition), or_missing=condition.or_missing)
    if condition.excluded:
        return "not " + choice_text(_listed(condition), or_missing=not condition.or_missing)
    if condition.above is None and condition.up_to is None:
        return "any value"
    bounds = range_text(condition.above, condition.up_to, condition.attribute.type)
    return bounds + ", or missing" * condition.or_missing


def rule_text(conditions: Sequence[Condition]) -> str:
    """All of `conditions`, worded as a tree's rules are."""
    phrases = []
    for condition in conditions:
        phrase = _known_text(condition)
        if condition.or_missing and condition.values != ():
            phrase = f"({phrase} or missing)" if len(conditions) > 1 else f"{phrase} or missing"
        phrases.append(phrase)
    return " and ".join(phrases)


def _listed(condition: Condition) -> list[str]:
    """The values that `condition` keeps or leaves out, with months and weekdays by name."""
    labels = condition.values or condition.excluded
    return named_values(labels, part_words(condition.attribute.part))


def _known_text(condition: Condition) -> str:
    name, above, up_to = condition.attribute.name, condition.above, condition.up_to
    if condition.values == ():
        return f"{name} is missing"
    if listed := [value_text(value) for value in _listed(condition)]:
        one, several = ("=", "in") if condition.values else ("!=", "not in")
        if len(listed) == 1:
            return f"{name} {one} {listed[0]}"
        return f"{name} {several} {{{', '.join(listed)}}}"
    if up_to is None:
        return f"{name} is present" if above is None else f"{name} > {above}"
    return f"{name} <= {up_to}" if above is None else f"{above} < {name} <= {up_to}"


def condition_sql(sql: Macros, condition: Condition) -> str:
    attribute = condition.attribute

    def test(operator: str, value: str | None = None) -> str:
        fields = {"operator": operator, "value": value, "includes_null": False}
        return str(sql.condition(fields, attribute, attribute.type))

    def one_of(values: tuple[str, ...]) -> str:
        return test("=", values[0]) if len(values) == 1 else test("in", json.dumps(values))

    if condition.values == ():
        return test("is null")
    if condition.values:
        known = one_of(condition.values)
    elif condition.excluded:
        known = sql.none_of(attribute, condition.excluded)
    else:
        bounds = {">": condition.above, "<=": condition.up_to}
        tests = [test(operator, bound) for operator, bound in bounds.items() if bound is not None]
        known = sql.chain(tests, "and") or test("is not null")
    return f"({known} or {test('is null')})" if condition.or_missing else known
