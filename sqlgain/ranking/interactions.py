"""Pairs of attributes that tell more together than apart."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import islice

from sqlgain.errors import listed, option
from sqlgain.prepare.prepared import Prepared
from sqlgain.ranking.conditional import ConditionalScorer, descending
from sqlgain.results import Records, column_types


@dataclass(frozen=True)
class Pair:
    """One row of the pairs. docs/explaining.md explains the fields."""

    rank: int
    first: str
    second: str
    synergy: float
    joint_gain: float
    first_gain: float
    second_gain: float
    explained: float


def find_pairs(prepared: Prepared) -> Records[Pair]:
    workspace, options = prepared.workspace, prepared.options
    scorer = ConditionalScorer(prepared, for_pairs=True)
    for reason in dict.fromkeys(scorer.left_out.values()):
        names = (name for name, why in scorer.left_out.items() if why == reason)
        workspace.notice(f"Left out ({reason}): {listed(names)}.")
    alone = scorer.gains(scorer.names)
    order = sorted(alone, key=lambda name: descending(alone[name].adjusted))
    strongest_first = ((first, second) for n, second in enumerate(order) for first in order[:n])
    tried = list(islice(strongest_first, options.max_pairs))
    if len(tried) < (possible := math.comb(len(order), 2)):
        workspace.notice(
            f"Tried {len(tried):,} of {possible:,} pairs, among the columns that tell most alone. "
            f"To try more, raise {option('max_pairs')}."
        )
    gains = scorer.pair_gains(tried, len(tried), "Scoring pairs")
    found = [
        (first, second, synergy)
        for (first, second), gain in zip(tried, gains, strict=True)
        if (synergy := gain.adjusted - alone[second].adjusted) > gain.threshold
    ]
    found.sort(key=lambda pair: descending(pair[2]))
    if not found:
        workspace.notice("No pair tells more together than apart.")
    pairs = []
    for rank, (first, second, synergy) in enumerate(found, start=1):
        apart = alone[first].adjusted, alone[second].adjusted
        joint = sum(apart) + synergy
        pairs.append(
            Pair(rank, first, second, synergy, joint, *apart, joint / alone[first].entropy)
        )
    return Records(column_types(Pair), pairs, workspace.notices, charted="synergy")
