"""The pruning of a regression tree, and its nodes' means.

A split must be more than chance, as in `mdl.py`. With a number as the target, a large table can
prove differences without end, so it must also remove a fair share of the variance that is left.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial

from sqlgain.prepare.codings import Coding
from sqlgain.prepare.dataset import Dataset
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.mdl import lenient_bits, split_scale
from sqlgain.trees.presets import Rules
from sqlgain.trees.pruning import Cost, cheapest, leaves_left

#: Each split must remove one part in so many of the pruned tree's squared error: one for every 40
#: rows of evidence, within these bounds. They come from cross-validation on business tables.
_ROWS_PER_PART, _FEWEST_PARTS, _MOST_PARTS = 40, 550, 1100
#: Where the error is almost gone, this share of the target's variance stands in for it.
_LEAST_ERROR = 0.01


def variance_costs(root: GrowingNode, codings: Mapping[int, Coding], rules: Rules) -> Cost:
    """What each split adds to the tree's squared error, with a price on its chance and its size."""
    scales = {node: split_scale(node, rules) for node in root.walk() if node.split}

    def strict_bits(node: GrowingNode) -> float:
        assert node.split
        # Stating one more mean takes half a bit for every doubling of the rows.
        mean_bits = math.log2(max(node.weight * scales[node], 2)) / 2
        return node.split.penalty + math.log2(node.split.candidates) + mean_bits

    def added_error(bits: Cost, price: float, node: GrowingNode) -> float:
        if node.split is None:
            return 0
        proved = node.split.trusted_gain * node.weight * scales[node]
        return price - node.removed_error * (1 - bits(node) / max(proved, 1e-9))

    strict = partial(added_error, strict_bits, 0)
    if root in cheapest(root, lambda _: 0, strict, 0)[1]:
        return strict
    lenient = partial(added_error, lambda node: lenient_bits(node, codings, scales[node]))
    parts = min(max(root.weight * rules.weight_scale / _ROWS_PER_PART, _FEWEST_PARTS), _MOST_PARTS)
    price = 0.0
    # The price and the error depend on each other, and settle in two rounds.
    for _ in range(2):
        error = _error_left(root, partial(lenient, price))
        price = max(error, _LEAST_ERROR * root.squared_error) / parts
    return partial(lenient, price)


def _error_left(root: GrowingNode, split_cost: Cost) -> float:
    """The squared error of the tree, if it were pruned by this cost."""
    return sum(leaf.squared_error for leaf in leaves_left(root, split_cost))


def set_means(root: GrowingNode, dataset: Dataset) -> None:
    """Give each node the mean and standard deviation of its rows' values, uncapped."""
    for node in root.walk():
        offset = node.sums["total"] / node.weight
        node.mean = (dataset.center or 0) + offset
        variance = node.sums["total_squares"] / node.weight - offset**2
        # The subtraction leaves rounding noise where all values are equal.
        node.std_dev = math.sqrt(variance) if variance > 1e-12 * offset**2 else 0.0
