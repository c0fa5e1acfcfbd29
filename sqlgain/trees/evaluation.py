"""How well a tree predicts, from counts made in the database."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import canonical
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.classes import count_classes
from sqlgain.prepare.dataset import Dataset, choose_dataset
from sqlgain.trees.nodes import Model, ModelColumn, Node
from sqlgain.trees.outcomes import tidy
from sqlgain.trees.scores import Evaluation, LeafScore, leaf_scores
from sqlgain.trees.scoring import (
    check_width,
    chosen_positive,
    matching_column,
    measured_column,
    outline_for,
)
from sqlgain.trees.unseen import report_unseen

_DOING = "Scoring rows"
_CLASS_COLUMNS = {
    "node": "integer",
    **dict.fromkeys(("weight", "squares", "positives", "of_positive", "of_actual"), "double"),
}
_ERROR_COLUMNS = {
    "node": "integer",
    **dict.fromkeys(
        (
            "predicted",
            "weight",
            "squares",
            "errors",
            "absolute_errors",
            "squared_errors",
        ),
        "double",
    ),
}


class _Cell(NamedTuple):
    """One row of the `class_cells` macro."""

    node_id: int
    number: int | None
    actual: str
    predicted: str
    weight: float
    squares: float
    of_positive: float | None
    of_actual: float | None


@dataclass(frozen=True)
class Judge:
    """Scores a tree on the rows of `source`. Those of a holdout are the tree's own, so no value in
    them is an error. If they come in units, a weight of 1 is worth `evidence` independent rows."""

    workspace: Workspace
    source: Source
    nodes: Sequence[Node]
    model: Model
    options: Options
    is_holdout: bool = False
    evidence: float = math.inf

    def evaluate(self) -> Evaluation:
        workspace, source, model = self.workspace, self.source, self.model
        if model.is_regression:
            target = measured_column(workspace, source, model.target)
        else:
            grown = ModelColumn(model.target, model.target_type, model.target_type, "target")
            target = matching_column(workspace, source, grown)
        dataset = replace(choose_dataset(source, target.name, self.options), target=target)
        tree = outline_for(workspace, source, self.nodes, model, self.options)
        return (self._on_numbers if model.is_regression else self._on_classes)(dataset, tree)

    def _on_numbers(self, dataset: Dataset, tree: Any) -> Evaluation:
        workspace, scorer = self.workspace, self.workspace.scorer
        # With a center, all the rows are one class. Counting it checks them and their weights.
        dataset, _ = count_classes(workspace, self.source, replace(dataset, center=0.0), 1)
        query = workspace.sql.node_errors(dataset, tree)
        rows = workspace.run(query, _DOING)
        if not all(total is not None and math.isfinite(total) for row in rows for total in row):
            raise SqlgainError(
                f'Target "{dataset.target.name}" has infinite values, so its errors are too. '
                f"Leave those rows out with {option('where')}."
            )
        self._report_unseen(tree, [node_id for node_id, *_ in rows])
        counts = scorer.sql.subquery(scorer.sql.constants(_ERROR_COLUMNS, rows))
        weight, r2, mae, rmse = scorer.run(scorer.sql.error_scores(counts))[0]
        return Evaluation(
            row_count=float(tidy(weight / dataset.weight_factor)),
            r2=None if r2 is None else round(r2, 11) + 0.0,
            mae=_steady(mae),
            rmse=_steady(rmse),
            leaves=self._leaves(scorer.sql.leaf_means, counts, dataset.weight_factor),
        )

    def _on_classes(self, dataset: Dataset, tree: Any) -> Evaluation:
        scorer, positive = self.workspace.scorer, chosen_positive(self.model, self.options.positive)
        dataset, cells = self._class_cells(dataset, tree, positive)
        self._report_unseen(tree, [cell.node_id for cell in cells if cell.of_actual is None])
        confusion = self._confusion(cells, dataset.weight_factor)
        total = sum(sum(row.values()) for row in confusion.values())
        shares = {node["id"]: node["shares"] for node in tree["nodes"]}
        rows = [_with_probabilities(cell, shares[cell.node_id], positive) for cell in cells]
        counts = scorer.sql.subquery(scorer.sql.constants(_CLASS_COLUMNS, rows))
        ((log_loss,),) = scorer.run(scorer.sql.log_loss(counts, self.options.base))
        score = Evaluation(
            row_count=total,
            accuracy=sum(row[label] for label, row in confusion.items()) / total,
            baseline=sum(confusion[self.nodes[0].prediction].values()) / total,
            log_loss=max(0.0, round(log_loss, 11)),
            confusion=confusion,
        )
        if positive is None:
            return score
        auc, ks = map(_steady, scorer.run(scorer.sql.separation(counts))[0])
        leaves = self._leaves(scorer.sql.leaf_rates, counts, dataset.weight_factor)
        return replace(score, positive=positive, auc=auc, ks=ks, leaves=leaves)

    def _class_cells(
        self, dataset: Dataset, tree: Any, positive: str | None
    ) -> tuple[Dataset, list[_Cell]]:
        """The cells name their classes as the tree does. The dataset gains its `weight_factor`."""
        workspace, sql, model = self.workspace, self.workspace.sql, self.model
        target, is_binned = dataset.target, model.target_edges is not None
        values = model.classes if model.target_edges is None else model.target_edges
        compared = sql.values_for(target, values, model.target_type, labels=not is_binned)
        literals = sql.literals([compared["texts"][value] for value in values], compared["type"])
        if is_binned:
            dataset = replace(dataset, target_edges=literals)
            literals = [str(number) for number in range(len(model.classes))]
        dataset, totals = count_classes(workspace, self.source, dataset, limits.CLASSES)
        if len(totals) > limits.CLASSES:
            raise SqlgainError(
                f'Target "{target.name}" has more classes than the limit of {limits.CLASSES:,}. '
                f"Check the source, or keep some with {option('where')}."
            )
        check_width(workspace, len(tree["sources"]), len(model.classes) if tree["shared"] else 0)
        number = None if positive is None else model.classes.index(positive)
        rows = workspace.run(sql.class_cells(dataset, tree, literals, number), _DOING)
        return dataset, [
            cell._replace(
                actual=canonical(cell.actual, target.type)
                if cell.number is None
                else model.classes[cell.number],
                predicted=canonical(cell.predicted, tree["type"]),
            )
            for cell in map(_Cell._make, rows)
        ]

    def _confusion(self, cells: Sequence[_Cell], factor: float) -> dict[str, dict[str, float]]:
        weights = defaultdict(list)
        for cell in cells:
            weights[cell.actual, cell.predicted].append(cell.weight / factor)
        known = self.model.classes
        labels = [*known, *sorted({cell.actual for cell in cells} - set(known))]
        confusion = {actual: dict.fromkeys(labels, 0.0) for actual in labels}
        for (actual, predicted), parts in weights.items():
            confusion[actual][predicted] = math.fsum(parts)
        return confusion

    def _leaves(self, macro: Any, counts: str, factor: float) -> tuple[LeafScore, ...]:
        rows = self.workspace.scorer.run(macro(counts, self.evidence / factor))
        steady = [[node, *map(_steady, (weight / factor, *rest))] for node, weight, *rest in rows]
        return leaf_scores(steady, self.nodes)

    def _report_unseen(self, tree: Any, stops: Sequence[int]) -> None:
        """The rows are read again only if some stopped short of a leaf."""
        if not {node.node_id for node in self.nodes if node.is_leaf}.issuperset(stops):
            allowed = self.options.allow_unseen
            report_unseen(self.workspace, self.source, tree, allowed, is_holdout=self.is_holdout)


def _with_probabilities(
    cell: _Cell, shares: Mapping[str | None, float], positive: str | None
) -> tuple[float, ...]:
    """A row of `_CLASS_COLUMNS`. A cell that was not shared out has its node's `shares`."""
    return (
        cell.node_id,
        cell.weight,
        cell.squares,
        cell.weight if cell.actual == positive else 0,
        shares.get(positive, 0) if cell.of_positive is None else cell.of_positive,
        shares.get(cell.actual, 0) if cell.of_actual is None else cell.of_actual,
    )


def _steady(score: float | None) -> float | None:
    """A score without the last digits, which depend on the order of parallel sums."""
    return None if score is None else float(f"{score:.12g}")
