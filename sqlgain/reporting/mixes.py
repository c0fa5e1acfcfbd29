"""The charts of a target with many classes and no positive one: their mix in each band."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from sqlgain.engines.base import Row
from sqlgain.io.columns import Attribute
from sqlgain.prepare.codings import Facts, read_facts, top_value
from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.conditions import Condition
from sqlgain.rates.kinds import unordered_numbers
from sqlgain.reporting.charts import MOST_BANDS, Band, merged
from sqlgain.reporting.subject import Subject


def read_mixes(
    prepared: Prepared, names: Sequence[str], subjects: Sequence[Subject]
) -> dict[str, list[Band]]:
    """The bands of the columns in `names`. An identifier has only those of being present or not."""
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    facts = {a: fact for a, fact in read_facts(prepared).items() if a.name in names}
    ordered = {a.index for a, fact in facts.items() if fact.is_numeric and not fact.is_pooled}
    ordered -= unordered_numbers(prepared, facts)
    rows = []
    if ordered:
        rows += scorer.run(sql.interval_mixes(prepared.counts, prepared.cuts, sorted(ordered)))
    if others := [a.index for a in facts if a.index not in ordered]:
        rows += scorer.run(sql.value_mixes(prepared.counts, others))
    charts = {}
    for attribute, fact in facts.items():
        own, is_ordered = [r for r in rows if r[0] == attribute.index], attribute.index in ordered
        bands = [
            _band(prepared, subjects, condition, cells)
            for condition, cells in _conditions(attribute, fact, own, is_ordered=is_ordered)
        ]
        known = [band for band in bands if not band.is_missing]
        fewer = _fewer_intervals(known) if is_ordered else _grouped_values(known)
        charts[attribute.name] = fewer + [band for band in bands if band.is_missing]
    return {name: charts[name] for name in names}


def _conditions(
    attribute: Attribute, facts: Facts, rows: Sequence[Row], *, is_ordered: bool
) -> Iterator[tuple[Condition, list[Row]]]:
    """The condition of each code in `rows` of the `value_mixes` macro, and that code's rows."""
    above = None
    for code, group in groupby(rows, lambda row: row[1]):
        cells = list(group)
        if code == 0:
            yield Condition(attribute, values=(), or_missing=True), cells
        elif facts.is_pooled:
            yield Condition(attribute), cells
        elif is_ordered:
            up_to = None if code == rows[-1][1] else top_value(attribute, *cells[0][2:4])
            yield Condition(attribute, above=above, up_to=up_to), cells
            above = up_to
        else:
            yield Condition(attribute, values=(top_value(attribute, *cells[0][2:4]),)), cells


def _band(
    prepared: Prepared, subjects: Sequence[Subject], condition: Condition, cells: Sequence[Row]
) -> Band:
    weights = {prepared.classes.labels[class_]: weight for *_, class_, weight in cells}
    total = sum(weights.values())
    levels = {subject: weights.get(subject.label or "", 0) / total for subject in subjects}
    return Band(condition, total / prepared.dataset.weight_factor, levels)


def _grouped_values(bands: Sequence[Band]) -> list[Band]:
    """Many values are grouped by the class that each has most in excess. The smallest groups share
    the last band."""
    if len(bands) <= MOST_BANDS:
        return list(bands)
    by_class = defaultdict(list)
    for band in bands:
        excess = {
            subject: round(level - subject.usual, 9) for subject, level in band.levels.items()
        }
        by_class[max(excess, key=excess.__getitem__)].append(band)
    groups = sorted(map(merged, by_class.values()), key=lambda band: -round(band.weight, 6))
    rest = groups[MOST_BANDS - 1 :]
    return groups[: MOST_BANDS - 1] + ([merged(rest)] if rest else [])


def _fewer_intervals(intervals: Sequence[Band]) -> list[Band]:
    """While there are too many intervals, the two most alike neighbours become one."""
    bands = list(intervals)
    while len(bands) > MOST_BANDS:
        place = min(range(len(bands) - 1), key=lambda n: _difference(bands[n], bands[n + 1]))
        bands[place : place + 2] = [merged(bands[place : place + 2])]
    return bands


def _difference(one: Band, other: Band) -> float:
    """How much of a chart is lost if two of its bars become one."""
    gaps = sum((level - other.levels[subject]) ** 2 for subject, level in one.levels.items())
    return round(one.weight * other.weight / (one.weight + other.weight) * gaps, 6)
