"""The columns of a tree table that describe the target at each node."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import Any

from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.presets import Rules


def outcome_columns(
    prepared: Prepared, nodes: Sequence[GrowingNode], rules: Rules
) -> list[dict[str, Any]]:
    """Those fields of a `Node`, for each of `nodes`. The root comes first."""
    if prepared.dataset.center is not None:
        return _means(nodes)
    return _classes(prepared, nodes, rules)


def tidy(weight: float) -> float:
    """A weight without the last digits, which depend on the order of a parallel sum."""
    return int(weight) if weight % 1 == 0 else float(f"{weight:.11g}")


def _classes(
    prepared: Prepared, nodes: Sequence[GrowingNode], rules: Rules
) -> list[dict[str, Any]]:
    scorer, labels = prepared.workspace.scorer, prepared.classes.labels
    cells = [(n, weight) for n, node in enumerate(nodes) for weight in node.counts.values()]
    counts = scorer.sql.subquery(
        scorer.sql.constants({"node": "integer", "weight": "double"}, cells)
    )
    entropies: dict[int, float] = dict(
        scorer.run(scorer.sql.entropies(counts, ["node"], prepared.options.base))
    )
    outcomes = []
    for number, node in enumerate(nodes):
        # A branch that no row took predicts as its parent does.
        counted = node.parent if node.parent and not node.counts else node
        majority = _majority(counted, rules.tolerance)
        weights = {
            labels[class_]: tidy(node.counts[class_] / prepared.dataset.weight_factor)
            for class_ in sorted(node.counts)
        }
        outcomes.append(
            {
                "entropy": round(entropies.get(number, 0.0), 11),
                "class_counts": json.dumps(weights, ensure_ascii=False),
                "prediction": labels[majority],
                "confidence": tidy(counted.counts[majority]) / tidy(counted.weight),
            }
        )
    return outcomes


def _majority(node: GrowingNode, tolerance: float) -> int:
    enough = max(node.counts.values()) * (1 - 1e-11) - tolerance
    return min(class_ for class_, weight in node.counts.items() if weight >= enough)


def _means(nodes: Sequence[GrowingNode]) -> list[dict[str, Any]]:
    """Means come from sums about the root's mean, so their last digits are noise on its scale."""
    scale = max(abs(nodes[0].mean or 0), nodes[0].std_dev or 0) or 1
    decimals = 12 - math.floor(math.log10(scale))

    def steady(number: float | None) -> float | None:
        return None if number is None else round(number, decimals) + 0.0

    return [
        {
            "entropy": None,
            "class_counts": "{}",
            "prediction": repr(steady(node.mean)),
            "confidence": None,
            "mean": steady(node.mean),
            "std_dev": None if node.std_dev is None else float(f"{node.std_dev:.10g}"),
        }
        for node in nodes
    ]
