"""Pruning by cost, and C4.5's costs. It needs only the class totals of each node."""

from __future__ import annotations

import math
from collections.abc import Callable
from statistics import NormalDist

from sqlgain.trees.growing import GrowingNode

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)


Cost = Callable[[GrowingNode], float]


def cheapest(
    root: GrowingNode, leaf_cost: Cost, split_cost: Cost, slack: float
) -> tuple[float, list[GrowingNode]]:
    """The cost of the cheapest pruning, and the nodes that it turns into leaves: bottom up, those
    that cost at most `slack` more as a leaf than as a subtree."""
    costs: dict[GrowingNode, float] = {}
    cut = []
    for node in reversed(list(root.walk())):
        costs[node] = leaf_cost(node)
        if node.split:
            subtree = split_cost(node) + sum(costs.pop(child) for child in node.children)
            if costs[node] <= subtree + slack:
                cut.append(node)
            else:
                costs[node] = subtree
    return costs[root], cut


def prune(root: GrowingNode, leaf_cost: Cost, split_cost: Cost, slack: float) -> None:
    for node in cheapest(root, leaf_cost, split_cost, slack)[1]:
        node.make_leaf()


def leaves_left(root: GrowingNode, split_cost: Cost) -> list[GrowingNode]:
    """The leaves that the tree would have, if it were pruned by this cost."""
    cut = set(cheapest(root, lambda _: 0, split_cost, 0)[1])
    waiting, leaves = [root], []
    while waiting:
        node = waiting.pop()
        if node.split is None or node in cut:
            leaves.append(node)
        else:
            waiting += node.children
    return leaves


def lost_information(node: GrowingNode) -> float:
    """A split's cost if only its gain counts: less than nothing."""
    if node.split is None:
        return 0
    return -(node.removed_error if node.sums else node.split.gain * node.weight)


def limit_leaves(root: GrowingNode, split_cost: Cost, most: int) -> None:
    """Keep the subtree of at most so many leaves whose splits cost the least together."""
    if sum(node.split is None for node in root.walk()) <= most:
        return
    # For each node and number of leaves under it: the least cost, and each child's leaves.
    best: dict[GrowingNode, dict[int, tuple[float, tuple[int, ...]]]] = {}
    for node in reversed(list(root.walk())):
        ways: dict[int, tuple[float, tuple[int, ...]]] = {0: (split_cost(node), ())}
        for child in node.children:
            with_child: dict[int, tuple[float, tuple[int, ...]]] = {}
            for leaves, (cost, shares) in ways.items():
                for more, (child_cost, _) in best[child].items():
                    way = float(f"{cost + child_cost:.11g}"), (*shares, more)
                    if leaves + more <= most and way < with_child.get(leaves + more, (math.inf,)):
                        with_child[leaves + more] = way
            ways = with_child
        best[node] = {**(ways if node.split else {}), 1: (0, ())}
    waiting = [(root, min(best[root], key=lambda leaves: (best[root][leaves][0], leaves)))]
    while waiting:
        node, leaves = waiting.pop()
        if shares := best[node][leaves][1]:
            waiting += zip(node.children, shares, strict=True)
        else:
            node.make_leaf()


def collapse(root: GrowingNode) -> None:
    """Remove the subtrees that mend no training error."""
    prune(root, lambda node: node.errors, lambda _: 0, slack=1e-3)


def prune_by_errors(root: GrowingNode) -> None:
    """C4.5's pruning, by a pessimistic estimate of each leaf's errors."""
    prune(
        root,
        lambda node: node.errors + extra_errors(node.weight, node.errors),
        lambda _: 0,
        0.1 + 1e-6,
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
