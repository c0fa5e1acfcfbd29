"""How far `sql/macros/probabilities.sql` is to shrink the probabilities of an `auto` tree."""

from __future__ import annotations

from sqlgain.trees.growing import GrowingNode

#: In rows of evidence: a split of so many rows keeps half its effect, if the target is all noise.
STRENGTH = 100
#: In rows of evidence: a node of so many rows keeps half of its difference from its parent.
PRIOR = 1


def shrinkage_for(root: GrowingNode, row_weight: float) -> dict[str, float]:
    """The model's `shrinkage`, in units of weight, where a row of evidence weighs `row_weight`.
    The strength falls with the share of the impurity that the tree leaves, since a difference
    between clean labels is not noise."""
    impurity = _impurity(root)
    left = sum(_impurity(node) for node in root.walk() if node.split is None)
    noise = left / impurity if impurity else 0
    amounts = {"strength": STRENGTH * noise, "prior": PRIOR}
    return {name: float(f"{rows * row_weight:.6g}") for name, rows in amounts.items()}


def _impurity(node: GrowingNode) -> float:
    """Gini's impurity times the node's weight."""
    return sum(weight * (1 - weight / node.weight) for weight in node.counts.values())
