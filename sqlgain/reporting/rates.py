"""The target's classes by value or interval, for the columns that tell most."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlgain.io.columns import Attribute, canonical
from sqlgain.markup.phrases import label_text, range_text
from sqlgain.prepare.codings import read_facts
from sqlgain.prepare.prepared import Prepared
from sqlgain.ranking.scores import Score

_MOST_ROWS = 10
_DOING = "Counting values"


@dataclass(frozen=True)
class Rate:
    """Some values of a column, and the weight of each class in their rows. The `text` of an
    `aside` stands for no value, or for several."""

    text: str
    weights: Mapping[str, float]
    aside: bool = False


_Counts = dict[int, dict[int, dict[str, float]]]


def read_rates(prepared: Prepared, scores: Sequence[Score]) -> dict[str, list[Rate]]:
    """The rates for each of `scores`. An identifier has only those of being present or not."""
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    by_name = {attribute.name: attribute for attribute in prepared.attributes}
    pooled = {
        attribute.name for attribute, facts in read_facts(prepared).items() if facts.is_pooled
    }
    by_value = {s.attribute for s in scores if s.cuts is None or s.attribute in pooled}
    nominal = [by_name[score.attribute].index for score in scores if score.attribute in by_value]
    numeric = [
        by_name[score.attribute].index for score in scores if score.attribute not in by_value
    ]
    labels, factor = prepared.classes.labels, prepared.dataset.weight_factor
    counts: _Counts = defaultdict(lambda: defaultdict(dict))
    values = {}
    if nominal:
        query = sql.value_rates(prepared.counts, nominal, _MOST_ROWS)
        for index, place, value, class_, weight, merged in scorer.run(query, _DOING):
            counts[index][place][labels[class_]] = weight / factor
            values[index, place] = value, merged
    if numeric:
        query = sql.interval_rates(prepared.counts, prepared.cuts, numeric)
        for index, top, class_, weight in scorer.run(query, _DOING):
            counts[index][top][labels[class_]] = weight / factor
    rates = {}
    for score in scores:
        attribute = by_name[score.attribute]
        places = dict(sorted(counts[attribute.index].items()))
        missing = [Rate("missing", places.pop(0), aside=True)] if 0 in places else []
        if score.attribute in pooled:
            known = [Rate("present", weights, aside=True) for weights in places.values()]
        elif score.cuts is None:
            known = [_value(attribute, *values[attribute.index, p], places[p]) for p in places]
        else:
            cuts = json.loads(score.cuts, parse_float=str, parse_int=str)
            known = _intervals(attribute, cuts, list(places.values()))
        rates[score.attribute] = known + missing
    return rates


def _value(attribute: Attribute, value: str, merged: int, weights: Mapping[str, float]) -> Rate:
    if merged > 1:
        return Rate(f"{merged:,} other values", weights, aside=True)
    return Rate(label_text(canonical(value, attribute.type)), weights)


def _intervals(
    attribute: Attribute, cuts: Sequence[str], counts: Sequence[Mapping[str, float]]
) -> list[Rate]:
    """While there are too many intervals, the two most alike neighbours become one."""
    bounds, groups = [None, *cuts, None], list(counts)
    while len(groups) > _MOST_ROWS:
        place = min(range(1, len(groups)), key=lambda n: _contrast(groups[n - 1], groups[n]))
        low, high = groups[place - 1], groups.pop(place)
        groups[place - 1] = {
            label: low.get(label, 0) + high.get(label, 0) for label in [*low, *high]
        }
        del bounds[place]
    return [
        Rate(range_text(bounds[place], bounds[place + 1], attribute.type), weights)
        for place, weights in enumerate(groups)
    ]


def _contrast(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """How much of a chart is lost if two of its bars become one."""
    size, other_size = sum(one.values()), sum(other.values())
    gaps = (one.get(c, 0) / size - other.get(c, 0) / other_size for c in {*one, *other})
    return round(size * other_size / (size + other_size) * sum(gap**2 for gap in gaps), 6)
