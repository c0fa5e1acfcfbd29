"""The pruning of a regression tree, and its nodes' means.

A split must be more than chance, as in `mdl.py`. With a number as the target, a large table can
prove differences without end, so it must also remove a fair share of the variance that is left.
"""

from __future__ import annotations

import math
from functools import partial

from sqlgain.prepare.dataset import Dataset
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.mdl import split_scale
from sqlgain.trees.presets import Rules
from sqlgain.trees.pruning import Cost, cheapest

#: The share of the pruned tree's squared error that each split must remove.
_LEAST_SHARE = 1 / 700
#: Where the error is almost gone, this share of the target's variance stands in for it.
_LEAST_ERROR = 0.01


def variance_costs(root: GrowingNode, rules: Rules) -> Cost:
    """What each split adds to the tree's squared error, with a price on its chance and its size."""

    def added_error(price: float, node: GrowingNode) -> float:
        if node.split is None:
            return 0
        evidence = node.weight * split_scale(node, rules)
        # Stating one more mean takes half a bit for every doubling of the rows.
        cost = (
            node.split.penalty + math.log2(node.split.candidates) + math.log2(max(evidence, 2)) / 2
        )
        proved = node.split.trusted_gain * evidence
        return price - node.removed_error * (1 - cost / max(proved, 1e-9))

    def error_left(price: float) -> float:
        cut = set(cheapest(root, lambda _: 0, partial(added_error, price), 0)[1])
        leaves, error = [root], 0.0
        while leaves:
            node = leaves.pop()
            if node.split is None or node in cut:
                error += node.squared_error
            else:
                leaves += node.children
        return max(error, _LEAST_ERROR * root.squared_error)

    # The price and the error depend on each other, and settle in two rounds.
    price = _LEAST_SHARE * error_left(_LEAST_SHARE * error_left(0))
    return partial(added_error, price)


def set_means(root: GrowingNode, dataset: Dataset) -> None:
    """Give each node the mean and standard deviation of its rows' values, uncapped."""
    for node in root.walk():
        offset = node.sums["total"] / node.weight
        node.mean = (dataset.center or 0) + offset
        variance = node.sums["total_squares"] / node.weight - offset**2
        # The subtraction leaves rounding noise where all values are equal.
        node.std_dev = math.sqrt(variance) if variance > 1e-12 * offset**2 else 0.0
