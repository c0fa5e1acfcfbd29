"""Each column's values or intervals, with the target's rate or mean in them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from sqlgain.errors import listed
from sqlgain.io.columns import Attribute
from sqlgain.prepare.codings import Facts, read_facts, top_value
from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.conditions import Condition, condition_sql, values_text
from sqlgain.rates.kinds import unordered_numbers
from sqlgain.rates.outcome import Outcome, columns_for, positive_label, read_outcome, tidy
from sqlgain.results import Records, column_types
from sqlgain.templates import macros

_DOING = "Choosing bins"


@dataclass(frozen=True)
class Bin:
    """One row of a breakdown. docs/breakdown.md explains the fields."""

    attribute: str
    bin: str
    rule_sql: str
    row_count: float
    rate: float | None
    mean: float | None
    lift: float | None
    woe: float | None
    iv: float | None


class _Row(NamedTuple):
    """One row of the `breakdown_rows` macro, with its `bin_members`."""

    attribute: int
    is_missing: bool
    members: Sequence[tuple[str | None, float]]
    low: float
    row_count: float
    level: float
    lift: float | None
    woe: float | None
    iv: float | None


def breakdown_columns(prepared: Prepared) -> dict[str, str]:
    return columns_for(prepared, column_types(Bin))


def break_down(prepared: Prepared) -> Records[Bin]:
    """The bins of every column, under the options that `prepared` has."""
    positive = positive_label(prepared)
    options, facts = prepared.options, read_facts(prepared)
    if skipped := [a.name for a in prepared.attributes if a not in facts]:
        prepared.workspace.notice(f"Left out nested or binary columns: {listed(skipped)}.")
    if pooled := [a.name for a, fact in facts.items() if fact.is_pooled and not fact.has_missing]:
        prepared.workspace.notice(f"Left out identifiers: {listed(pooled)}.")
    found = find_bins(prepared, positive, options.max_bins, options.monotonic)
    bins = [bin_ for bin_, _ in found]
    return Records(breakdown_columns(prepared), bins, prepared.workspace.notices)


def find_bins(
    prepared: Prepared, positive: str | None, max_bins: int, monotonic: bool = False
) -> list[tuple[Bin, Condition]]:
    """Every column's bins with their conditions, the most telling column first. `positive` is a
    class, or None for a numeric target."""
    facts = {a: f for a, f in read_facts(prepared).items() if f.has_missing or not f.is_pooled}
    if not facts:
        return []
    outcome = read_outcome(prepared, prepared.counts, positive)
    ordered = {a.index for a, fact in facts.items() if fact.is_numeric and not fact.is_pooled}
    if not monotonic:
        ordered -= unordered_numbers(prepared, facts)
    kinds = [(attribute.index, attribute.index in ordered) for attribute in facts]
    rows = _bin_rows(prepared, outcome, kinds, max_bins, monotonic)
    attributes, sql = {a.index: a for a in facts}, prepared.workspace.sql
    bins = []
    for index, group in groupby(rows, lambda row: row.attribute):
        attribute, own = attributes[index], list(group)
        conditions = _conditions(attribute, facts[attribute], own, is_ordered=index in ordered)
        for row, condition in zip(own, conditions, strict=True):
            words = attribute.name, values_text(condition), condition_sql(sql, condition)
            levels = outcome.rate_and_mean(row.level)
            bin_ = Bin(*words, tidy(row.row_count), *levels, row.lift, row.woe, row.iv)
            bins.append((bin_, condition))
    return bins


def _bin_rows(
    prepared: Prepared,
    outcome: Outcome,
    kinds: Sequence[tuple[int, bool]],
    max_bins: int,
    monotonic: bool,
) -> list[_Row]:
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    sums = scorer.keep(sql.code_sums(prepared.counts, kinds, outcome), _DOING)
    placings = [sql.value_places(sums, outcome)]
    if any(is_ordered for _, is_ordered in kinds):
        placings.append(sql.number_places(sums, prepared.cuts))
    places = scorer.keep(sql.union_all([sql.subquery(query) for query in placings]), _DOING)
    candidates = scorer.keep(sql.candidate_bins(sums, places, outcome), _DOING)
    longer = sql.longer_paths(sql.last_round(), candidates, max_bins, monotonic)
    paths = sql.subquery(sql.recursion(sql.first_paths(candidates), longer))
    codes = scorer.keep(sql.binned_codes(sums, places, paths, max_bins), _DOING)
    members = defaultdict(list)
    for index, number, label, high in scorer.run(sql.bin_members(codes, outcome), _DOING):
        members[index, number].append((label, high))
    rows = sorted(scorer.run(sql.breakdown_rows(codes, outcome), _DOING))
    return [
        _Row(index, number == 0, members[index, number], *figures)
        for _, index, number, *figures in rows
    ]


def _conditions(
    attribute: Attribute, facts: Facts, rows: Sequence[_Row], *, is_ordered: bool
) -> Iterator[Condition]:
    """The condition of each of one attribute's `rows`."""
    known = [row for row in rows if not row.is_missing]
    if facts.is_pooled or (len(known) == 1 and facts.size > 1):
        yield from (Condition(attribute) for _ in known)
    elif is_ordered and len(known) > 1:
        edges = [_edge(attribute, below, above) for below, above in pairwise(known)]
        for above, up_to in zip([None, *edges], [*edges, None], strict=True):
            yield Condition(attribute, above=above, up_to=up_to)
    else:
        for row in known:
            values = tuple(top_value(attribute, *member) for member in row.members)
            yield Condition(attribute, values=values)
    if len(known) < len(rows):
        yield Condition(attribute, values=(), or_missing=True)


def _edge(attribute: Attribute, below: _Row, above: _Row) -> str:
    top = top_value(attribute, *below.members[0])
    return str(macros().interval_edge(top, above.low, attribute.type))
