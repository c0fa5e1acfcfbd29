"""The pruning of `auto`: keep a split only if it shortens the description of the labels.

A leaf's labels cost their Dirichlet-multinomial code length, and a split costs the bits that name
its attribute and its test. Noise cannot be compressed, so it earns no splits, and a segment whose
rate differs earns one even if the majority class stays the same.

That strict test decides whether there is a tree at all. If there is, and its labels are mostly
noise, further weak effects are likely, and a wrong split costs little once probabilities are
shrunk. So such a tree is pruned at `lenient_bits`, and a little harder if it has few clear splits.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from sqlgain.prepare.codings import Coding
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.presets import Rules
from sqlgain.trees.pruning import Cost, cheapest, leaves_left

#: Priors of a leaf, from "any mixture" to "nearly always pure".
_PRIORS = (1.0, 0.3, 0.1, 0.03, 0.01)
_PURE = 0.03
#: The share of its bits that a split pays; a wrong one costs little accuracy where labels are
#: clean. Both come from cross-validation on the training rows of the reference sets.
_PRICE, _CLEAN_PRICE = 0.9, 0.6
#: A split that gains less than this share of its neighbour's bits only trims that one's edge.
_SLIVER = 0.05
_LARGE_NODE = 1000
#: By chance, a split of a large node gains up to so many bits for each further class.
_CHANCE_BITS = 1.5
#: The bits that a noisy tree must save in all, which pure noise does in about one table in 100.
_MARGIN_BITS = 3
#: Of `lenient_bits`: the share of a split's bits that it pays, and the bits for each further rate
#: or mean. They come from cross-validation on business tables.
_LENIENT_PRICE, _PARAMETER_BITS = 0.7, 2.5
#: Of `extra_bits`: the bits that a clear split and a huge one have to spare, and how many clear
#: splits and modest ones (clear, not huge) are many. They come from cross-validation and noise.
_CLEAR_BITS, _HUGE_BITS = 1.5, 30
_MANY_CLEAR, _MANY_MODEST = 8, 6
#: With more evidence than this, a real effect would show clearly, so each doubling costs a bit.
_AMPLE_EVIDENCE = 4000
#: Noise gains so many bits more than a split costs in under one table in a thousand.
_CERTAIN_BITS = 8
#: With less evidence than this, no pair of columns can stand out from chance.
_LEAST_EVIDENCE = 30


def is_doubtful(node: GrowingNode, rules: Rules) -> bool:
    """Whether noise could have made this node's split, though its rows could prove a better one."""
    assert node.split
    cost = node.split.penalty + math.log2(node.split.candidates)
    is_certain = _gained(node) * split_scale(node, rules) > cost + _CERTAIN_BITS
    return not is_certain and node.weight * rules.weight_scale >= _LEAST_EVIDENCE


def stopped_paying(node: GrowingNode, rules: Rules) -> bool:
    """Whether none of the last few splits above `node` gained more than it cost.

    A large node has the rows to show any real effect, so below the top levels it gets one try.
    """
    is_large = node.depth > rules.patience and node.weight * rules.weight_scale > _LARGE_NODE
    above = node.parent
    for _ in range(1 if is_large else rules.patience):
        if above is None or above.split is None:
            return False
        cost = above.split.penalty + math.log2(above.split.candidates)
        if above.weight * rules.weight_scale > _LARGE_NODE:
            cost += _CHANCE_BITS * max(0, len(above.counts) - 2)
        is_proved = _gained(above) * split_scale(above, rules) > max(cost, rules.least_bits)
        if is_proved and above.removed_error >= rules.least_error:
            return False
        above = above.parent
    return True


def length_costs(
    root: GrowingNode, codings: Mapping[int, Coding], classes: int, rules: Rules
) -> Cost:
    """The bits that each split adds to the description of the labels."""
    scales = {node: split_scale(node, rules) for node in root.walk() if node.split}

    def label_bits(node: GrowingNode, prior: float, scale: float) -> float:
        def rising(start: float, weight: float) -> float:
            return math.lgamma(start + weight * scale) - math.lgamma(start)

        each = sum(rising(prior, weight) for weight in node.counts.values())
        return (rising(prior * classes, node.weight) - each) / math.log(2)

    def added_bits(prior: float, price: float, node: GrowingNode) -> float:
        """How much a split adds to the description; less than nothing if it pays."""
        if node.split is None:
            return 0
        # A grouping always pays in full: with a value for nearly every row it can fit any labels.
        test_price = price if codings[node.split.attribute].is_numeric else 1
        split = test_price * node.split.penalty + price * math.log2(node.split.candidates)
        after = sum(label_bits(child, prior, scales[node]) for child in node.children)
        return split + after - label_bits(node, prior, scales[node])

    def shortest(prior: float) -> float:
        saved, _ = cheapest(root, lambda _: 0, partial(added_bits, prior, 1), 0)
        return round(label_bits(root, prior, rules.weight_scale) + saved, 5)

    prior = min(_PRIORS, key=shortest)
    # A rare class also makes leaves pure, so labels count as clean only if the tree halves them.
    is_clean = prior <= _PURE and shortest(prior) < label_bits(root, prior, rules.weight_scale) / 2
    strict = partial(added_bits, prior, _CLEAN_PRICE if is_clean else _PRICE)
    if is_clean:
        return strict
    if cheapest(root, lambda _: 0, strict, 0)[0] > -_MARGIN_BITS:
        return no_splits

    def lenient(node: GrowingNode) -> float:
        if node.split is None:
            return 0
        return lenient_bits(node, codings, scales[node]) - _gained(node) * scales[node]

    extra = extra_bits(root, lenient)
    return lambda node: lenient(node) + extra


def extra_bits(root: GrowingNode, lenient: Cost) -> float:
    """What a split must gain beyond `lenient_bits`. The more effects a table clearly has, the
    likelier a doubtful one is real too. Beside a few, or only huge ones, it is mostly noise."""

    def splits_with(spare_bits: float) -> int:
        return len(leaves_left(root, lambda node: lenient(node) + spare_bits)) - 1

    clear = splits_with(_CLEAR_BITS)
    modest = clear - splits_with(_HUGE_BITS)
    shortfall = max(1, _MANY_CLEAR / max(1, clear), _MANY_MODEST / (modest + 1))
    return _CLEAR_BITS * math.log2(shortfall)


def no_splits(_: GrowingNode) -> float:
    return math.inf


def lenient_bits(node: GrowingNode, codings: Mapping[int, Coding], scale: float) -> float:
    """What a node's split must gain in a tree that is known to be more than chance."""
    assert node.split
    test_price = _LENIENT_PRICE if codings[node.split.attribute].is_numeric else 1
    return (
        test_price * node.split.penalty
        + _LENIENT_PRICE * math.log2(node.split.candidates)
        + _PARAMETER_BITS * max(1, len(node.counts) - 1)
        + math.log2(max(1, node.weight * scale / _AMPLE_EVIDENCE))
    )


def drop_slivers(root: GrowingNode, codings: Mapping[int, Coding]) -> None:
    for node in reversed(list(root.walk())):
        if _is_sliver(node, codings):
            node.make_leaf()


def split_scale(node: GrowingNode, rules: Rules) -> float:
    """What turns weights into evidence about this node's split. It is the `weight_scale` of
    `sql/macros/evidence.sql` among the node's own rows, or less if the smaller branch rests on a
    few heavy rows or large units."""
    if not node.children[0].squares:
        return rules.weight_scale
    rarity = {class_: node.weight / weight - 1 + 1e-9 for class_, weight in node.counts.items()}

    def design_effect(*nodes: GrowingNode) -> float:
        squares = sum(rarity[class_] * n for part in nodes for class_, n in part.squares.items())
        weight = sum(rarity[class_] * n for part in nodes for class_, n in part.counts.items())
        return squares / weight if weight > 0 else 0

    in_branches = sum(design_effect(c) * (1 - c.weight / node.weight) for c in node.children)
    effect = max(design_effect(*node.children), in_branches)
    return 1 / effect if effect > 0 else rules.weight_scale


def _gained(node: GrowingNode) -> float:
    return node.split.trusted_gain * node.weight if node.split else 0


def _is_sliver(node: GrowingNode, codings: Mapping[int, Coding]) -> bool:
    """Whether a last split only cuts off the bin next to a far stronger threshold above it. That
    bin holds the true threshold, so it differs because of the binning and not because of the data.
    """
    split = node.split
    if split is None or not codings[split.attribute].is_binned:
        return False
    if max(node.children, key=lambda child: child.weight).children:
        return False
    above = node.parent
    while above and above.split:
        if above.split.attribute == split.attribute and abs(above.split.cut - split.cut) == 1:
            return _gained(node) < _SLIVER * _gained(above)
        above = above.parent
    return False
