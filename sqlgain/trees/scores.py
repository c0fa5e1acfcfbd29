"""The result of `evaluate`, and the form in which a model stores it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from sqlgain.trees.nodes import Node


@dataclass(frozen=True)
class ClassScore:
    """Precision is 0 for a class that is never predicted, and recall for one that never occurs."""

    label: str
    row_count: float
    precision: float
    recall: float


@dataclass(frozen=True)
class LeafScore:
    """The rows that stop at one node. `predicted` and `actual` are rates of the positive class, or
    means of a number, and `low` to `high` is a 95% interval for `actual`. The cumulative figures
    are for this leaf and those before it: their share of the rows, and of the positive rows or the
    number's total."""

    node_id: int
    rule_text: str
    row_count: float
    predicted: float
    actual: float
    low: float | None
    high: float | None
    cumulative_share: float
    cumulative_capture: float | None


@dataclass(frozen=True)
class Evaluation:
    """A score that does not apply is None. `baseline` is the accuracy of always predicting the
    training rows' majority class. `confusion[actual][predicted]` is a weight of rows. `auc`, `ks`
    and `leaves` are about the class `positive`; a number has `r2`, `mae`, `rmse` and `leaves`."""

    row_count: float
    accuracy: float | None = None
    baseline: float | None = None
    log_loss: float | None = None
    confusion: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    positive: str | None = None
    auc: float | None = None
    ks: float | None = None
    r2: float | None = None
    mae: float | None = None
    rmse: float | None = None
    leaves: tuple[LeafScore, ...] = ()
    notices: tuple[str, ...] = field(default=(), compare=False)

    @property
    def classes(self) -> tuple[ClassScore, ...]:
        scores = []
        for label, row in self.confusion.items():
            actual = sum(row.values())
            predicted = sum(other[label] for other in self.confusion.values())
            precision, recall = (
                row[label] / total if total else 0.0 for total in (predicted, actual)
            )
            scores.append(ClassScore(label, actual, precision, recall))
        return tuple(scores)

    def stored(self) -> dict[str, Any]:
        """As JSON for a model. A leaf is a list of its numbers, since the nodes have its rule."""
        scores = {name: value for name, value in vars(self).items() if name != "notices"}
        leaves = [[node_id, *rest] for node_id, _, *rest in map(astuple, self.leaves)]
        return {**scores, "leaves": leaves}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], nodes: Sequence[Node]) -> Evaluation:
        """The model of a format 1 tree has no leaves."""
        leaves = leaf_scores(stored.get("leaves", ()), nodes)
        return cls(**{**stored, "leaves": leaves})


def leaf_scores(rows: Sequence[Sequence[Any]], nodes: Sequence[Node]) -> tuple[LeafScore, ...]:
    """`rows` have the fields of a `LeafScore`, but for its rule."""
    rules = {node.node_id: node.rule_text for node in nodes}
    return tuple(LeafScore(node_id, rules[node_id], *rest) for node_id, *rest in rows)
