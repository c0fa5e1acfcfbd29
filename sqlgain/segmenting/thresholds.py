"""The thresholds that a segment may put on a number. They are round, and ignore the target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from sqlgain.prepare.codings import Coding, Method, top_value
from sqlgain.prepare.prepared import Prepared
from sqlgain.templates import macros

#: A threshold lies between each two of these shares of the rows, so near every twentieth.
_QUANTILES = (0.04, *(n / 40 for n in range(3, 38, 2)), 0.96)


def with_round_intervals(
    prepared: Prepared, codings: Sequence[Coding], min_share: float
) -> list[Coding]:
    """`codings`, with each number in about two dozen intervals. Those at the ends are small enough
    for a segment of `min_share`."""
    scorer = prepared.workspace.scorer
    numbers = {c.attribute.index: c.attribute for c in codings if c.is_numeric}
    if not numbers:
        return list(codings)
    tails = [min_share, 2 * min_share, 1 - 2 * min_share, 1 - min_share]
    query = scorer.sql.landmarks(prepared.counts, list(numbers), [*_QUANTILES, *tails])
    landmarks = defaultdict(list)
    for index, label, high in scorer.run(query, "Choosing thresholds"):
        landmarks[index].append(top_value(numbers[index], label, high))

    def in_intervals(coding: Coding) -> Coding:
        attribute = coding.attribute
        gaps = pairwise(landmarks[attribute.index])
        tops = tuple(dict.fromkeys(macros().round_between(*gap, attribute.type) for gap in gaps))
        size = min(coding.size, len(tops) + 1)
        return Coding(attribute, Method.INTERVAL, size, coding.has_missing, tops)

    return [in_intervals(coding) if coding.is_numeric else coding for coding in codings]
