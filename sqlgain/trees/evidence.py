"""The pruning of `auto`: keep a split only if it shortens the description of the labels.

A leaf's labels cost their Dirichlet-multinomial code length, and a split costs the bits that name
its attribute and its test. Noise cannot be compressed, so it earns no splits, and a segment whose
rate differs earns one even if the majority class stays the same.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from sqlgain.prepare.codings import Coding
from sqlgain.trees.buds import Bud
from sqlgain.trees.presets import Rules
from sqlgain.trees.pruning import cheapest, prune

#: Priors of a leaf, from "any mixture" to "nearly always pure".
_PRIORS = (1.0, 0.3, 0.1, 0.03, 0.01)
_PURE = 0.03
#: The share of its bits that a split pays; a wrong one costs little accuracy where labels are
#: clean. Both come from cross-validation on the training rows of the reference sets.
_PRICE, _CLEAN_PRICE = 0.9, 0.6
#: A split that gains less than this share of its neighbour's bits only trims that one's edge.
_SLIVER = 0.05
_LARGE_NODE = 1000


def stopped_paying(bud: Bud, rules: Rules, weight_scale: float) -> bool:
    """Whether none of the last few splits above `bud` gained more than it cost.

    A large node has the rows to show any real effect, so below the top levels it gets one try.
    """
    is_large = bud.depth > rules.patience and bud.weight * weight_scale > _LARGE_NODE
    above = bud.parent
    for _ in range(1 if is_large else rules.patience):
        if above is None or above.split is None:
            return False
        cost = (above.split.charge + math.log2(above.split.rivals)) / weight_scale
        if _gained(above) > max(cost, rules.least_bits):
            return False
        above = above.parent
    return True


def prune_by_evidence(
    root: Bud, codings: Mapping[int, Coding], classes: int, weight_scale: float
) -> None:
    def label_bits(prior: float, bud: Bud) -> float:
        def rising(start: float, weight: float) -> float:
            return math.lgamma(start + weight * weight_scale) - math.lgamma(start)

        each = sum(rising(prior, weight) for weight in bud.counts.values())
        return (rising(prior * classes, bud.weight) - each) / math.log(2)

    def split_bits(price: float, bud: Bud) -> float:
        if bud.split is None:
            return 0
        # A grouping always pays in full: with a value for nearly every row it can fit any labels.
        test_price = price if codings[bud.split.attribute].is_numeric else 1
        return test_price * bud.split.charge + price * math.log2(bud.split.rivals)

    def shortest(prior: float) -> float:
        return round(cheapest(root, partial(label_bits, prior), partial(split_bits, 1), 0)[0], 5)

    prior = min(_PRIORS, key=shortest)
    # A rare class also makes leaves pure, so labels count as clean only if the tree halves them.
    is_clean = prior <= _PURE and shortest(prior) < label_bits(prior, root) / 2
    price = _CLEAN_PRICE if is_clean else _PRICE
    prune(root, partial(label_bits, prior), partial(split_bits, price), slack=1e-6)
    for bud in reversed(list(root.walk())):
        if _is_sliver(bud, codings):
            bud.make_leaf()


def _gained(bud: Bud) -> float:
    return bud.split.gain * bud.weight if bud.split else 0


def _is_sliver(bud: Bud, codings: Mapping[int, Coding]) -> bool:
    """Whether a last split only cuts off the bin next to a far stronger threshold above it. That
    bin holds the true threshold, so it differs because of the binning and not because of the data.
    """
    split = bud.split
    if split is None or not codings[split.attribute].is_binned:
        return False
    if max(bud.children, key=lambda child: child.weight).children:
        return False
    above = bud.parent
    while above and above.split:
        if above.split.attribute == split.attribute and abs(above.split.cut - split.cut) == 1:
            return _gained(bud) < _SLIVER * _gained(above)
        above = above.parent
    return False
