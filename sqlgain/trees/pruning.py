"""Which grown splits to keep. It needs only the class totals of each node."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist

from sqlgain.trees.buds import Bud, Split

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)


def _prune(
    root: Bud, leaf_cost: Callable[[Bud], float], split_cost: Callable[[Split], float], slack: float
) -> None:
    """Bottom up, make a leaf of each node that costs at most `slack` more than its subtree."""
    costs: dict[Bud, float] = {}
    for bud in reversed(list(root.walk())):
        costs[bud] = leaf_cost(bud)
        if bud.split:
            subtree = split_cost(bud.split) + sum(costs.pop(child) for child in bud.children)
            if costs[bud] <= subtree + slack:
                bud.make_leaf()
            else:
                costs[bud] = subtree


def collapse(root: Bud) -> None:
    """Remove the subtrees that mend no training error."""
    _prune(root, lambda bud: bud.errors, lambda _: 0, slack=1e-3)


def prune_by_errors(root: Bud) -> None:
    """C4.5's pruning, by a pessimistic estimate of each leaf's errors."""
    _prune(
        root, lambda bud: bud.errors + extra_errors(bud.weight, bud.errors), lambda _: 0, 0.1 + 1e-6
    )


def extra_errors(weight: float, errors: float) -> float:
    """How far the upper confidence limit of a leaf's errors lies above those observed."""
    if errors < 1:
        none = weight * (1 - math.pow(_CONFIDENCE, 1 / weight))
        return none + errors * (extra_errors(weight, 1) - none)
    if errors + 0.5 >= weight:
        return max(weight - errors, 0)
    rate = (errors + 0.5) / weight
    spread = math.sqrt(rate * (1 - rate) / weight + _Z**2 / (4 * weight**2))
    return weight * (rate + _Z**2 / (2 * weight) + _Z * spread) / (1 + _Z**2 / weight) - errors


def split_bits(split: Split) -> float:
    return split.charge + math.log2(split.rivals)


def stopped_paying(bud: Bud, patience: int, weight_scale: float) -> bool:
    """Whether none of the last `patience` splits above `bud` gained more than it cost."""
    above = bud.parent
    for _ in range(patience):
        if above is None or above.split is None:
            return False
        if above.split.gain * above.weight * weight_scale > split_bits(above.split):
            return False
        above = above.parent
    return True


def prune_by_evidence(root: Bud, classes: int, weight_scale: float) -> None:
    def bits(bud: Bud) -> float:
        a = 0.5
        nats = math.lgamma(bud.weight * weight_scale + classes * a) - math.lgamma(classes * a)
        nats -= sum(math.lgamma(n * weight_scale + a) - math.lgamma(a) for n in bud.counts.values())
        return nats / math.log(2)

    _prune(root, bits, split_bits, 1e-9)
