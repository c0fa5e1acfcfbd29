"""How each attribute's values become codes 1, 2, 3, ... Code 0 stands for missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from sqlgain.io.columns import Attribute, canonical
from sqlgain.prepare.prepared import Prepared

#: The codes of an identifier.
PRESENT, ABSENT = 1, 2
#: With fewer different times than this, each is a period and not a particular day.
_FEWEST_TIMES = 25


class Method(Enum):
    """What a code stands for."""

    #: One of the `labels`.
    VALUE = auto()
    #: A number's place among all its values.
    RANK = auto()
    #: One of the histogram's bins, whose top values are the `labels`.
    BIN = auto()
    #: An interval. The `labels` are the top values of all but the last.
    INTERVAL = auto()
    #: Whether there is a value: all that an identifier can tell.
    PRESENCE = auto()


@dataclass(frozen=True)
class Coding:
    """`ranges` has the lowest and highest magnitude in each bin. A time with `lasting_cuts` may be
    cut only above those codes. A number that was coded in a sample also has the `top` value of
    all the rows."""

    attribute: Attribute
    method: Method
    size: int
    has_missing: bool
    labels: tuple[str, ...] = ()
    ranges: tuple[tuple[float, float], ...] = ()
    is_binned: bool = False
    lasting_cuts: tuple[int, ...] | None = None
    top: str | None = None

    @property
    def is_numeric(self) -> bool:
        return self.attribute.kind == "numeric"

    @property
    def varies(self) -> bool:
        return self.size + self.has_missing > 1


class Facts(NamedTuple):
    """One row of the `coding_facts` macro."""

    distinct_values: int
    has_missing: int
    is_identifier: int
    is_numeric: int
    is_pooled: int
    is_whole: int
    has_placeholder: int
    size: int
    binned: int


def read_facts(prepared: Prepared) -> dict[Attribute, Facts]:
    """The facts of the attributes that can be counted, in the source's order."""
    scorer = prepared.workspace.scorer
    rows = scorer.run(scorer.sql.coding_facts(prepared.facts, prepared.counts))
    facts = {index: Facts(*row) for index, *row in rows}
    return {a: facts[a.index] for a in prepared.attributes if a.type != "other"}


def read_codings(
    prepared: Prepared, facts: dict[Attribute, Facts], unordered: Collection[int] = ()
) -> list[Coding]:
    """The codings whose codes are those of the counts table. The numbers whose indexes are
    `unordered` become nominal. A pooled attribute has a coding only if some rows lack it."""
    scorer = prepared.workspace.scorer
    methods = {a: _method(prepared, fact, a.index in unordered) for a, fact in facts.items()}
    listed = [a.index for a, method in methods.items() if method in (Method.VALUE, Method.BIN)]
    codes = defaultdict(list)
    for index, *code in (
        scorer.run(scorer.sql.code_ranges(prepared.counts, listed)) if listed else ()
    ):
        codes[index].append(code)
    codings = []
    for attribute, fact in facts.items():
        method, rows = methods[attribute], sorted(codes[attribute.index])
        if method is Method.PRESENCE:
            if fact.has_missing:
                codings.append(Coding(replace(attribute, kind="presence"), method, 2, False))
            continue
        codings.append(
            Coding(
                replace(attribute, kind="nominal") if method is Method.VALUE else attribute,
                method,
                fact.size,
                bool(fact.has_missing),
                tuple(top_value(attribute, label, high) for _, label, _, high in rows),
                tuple((low, high) for *_, low, high in rows if method is Method.BIN),
                bool(fact.binned),
            )
        )
    return codings


def _method(prepared: Prepared, facts: Facts, is_unordered: bool) -> Method:
    if facts.is_pooled:
        return Method.PRESENCE
    if is_unordered or not facts.is_numeric:
        return Method.VALUE
    return Method.BIN if prepared.bins else Method.RANK


def scattered_numbers(prepared: Prepared, facts: dict[Attribute, Facts]) -> set[int]:
    """The indexes of the whole numbers that are codes in no order, such as those of stores."""
    scorer = prepared.workspace.scorer
    candidates = [
        attribute.index
        for attribute, fact in facts.items()
        if scorer.sql.may_be_scattered(attribute, fact)
    ]
    if not candidates or prepared.options.cuts != "auto":
        return set()
    chosen = prepared.readings_of(candidates).chosen
    found = {index for (index,) in scorer.run(scorer.sql.scattered_attributes(chosen))}
    return found.intersection(candidates)


def with_lasting_cuts(prepared: Prepared, codings: Sequence[Coding]) -> list[Coding]:
    """`codings`, with the dates and timestamps held to their lasting shifts. A tree is for other
    rows than its own, and no later row falls on a particular past day."""
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    times = [
        coding.attribute.index
        for coding in codings
        if sql.comparable(coding.attribute.type) == "moment"
        and coding.is_numeric
        and not coding.attribute.declared
        and coding.size >= _FEWEST_TIMES
    ]
    if not times:
        return list(codings)
    facts = sql.of_attributes(prepared.facts, times)
    cuts: dict[int, list[int]] = dict(
        scorer.run(sql.lasting_cuts(prepared.dataset, prepared.counts, facts), "Looking for shifts")
    )
    return [
        replace(c, lasting_cuts=tuple(cuts[c.attribute.index])) if c.attribute.index in cuts else c
        for c in codings
    ]


def interval_codings(
    prepared: Prepared, codings: Sequence[Coding], parts: int, *, always: bool
) -> list[Coding]:
    """`codings`, with the numbers cut as the `interval_edges` macro says."""
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    if not any(coding.is_numeric for coding in codings):
        return list(codings)
    edges = defaultdict(list)
    for index, *edge in scorer.run(
        sql.interval_edges(prepared.counts, prepared.readings.numbers, prepared.cuts, parts, always)
    ):
        edges[index].append(edge)

    def in_intervals(coding: Coding) -> Coding:
        attribute = coding.attribute
        tops = tuple(top_value(attribute, *edge[1:]) for edge in sorted(edges[attribute.index]))
        return Coding(
            attribute, Method.INTERVAL, min(coding.size, len(tops) + 1), coding.has_missing, tops
        )

    return [in_intervals(coding) if coding.is_numeric else coding for coding in codings]


def top_value(attribute: Attribute, label: str | None, high: float) -> str:
    """The text of a code's top value, from the columns of the `range_columns` macro."""
    return repr(high + 0.0) if label is None else canonical(label, attribute.type)
