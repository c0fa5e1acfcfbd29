"""How well a tree predicts, from counts made in the database."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Column, canonical
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.dataset import choose_dataset, count_classes
from sqlgain.trees.nodes import Model, Node
from sqlgain.trees.scoring import matching_column, outline_for


@dataclass(frozen=True)
class ClassScore:
    """Precision is 0 for a class that is never predicted, and recall for one that never occurs."""

    label: str
    row_count: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Evaluation:
    """`baseline` is the accuracy of always predicting the training rows' majority class.
    `confusion[actual][predicted]` is a weight of rows."""

    row_count: float
    accuracy: float
    baseline: float
    log_loss: float
    confusion: Mapping[str, Mapping[str, float]]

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


def evaluate(
    workspace: Workspace, source: Source, nodes: Sequence[Node], model: Model, options: Options
) -> Evaluation:
    sql = workspace.sql
    target = matching_column(
        sql, source, Column(model.target, model.target_type, model.target_type)
    )
    dataset = replace(choose_dataset(source, target.name, options), target=target)
    values = model.classes
    if model.target_edges is not None:
        dataset = replace(dataset, target_edges=sql.literals(model.target_edges, model.target_type))
        values = [str(number) for number in range(len(values))]
    if len(count_classes(workspace, source, dataset, limits.CLASSES)) > limits.CLASSES:
        raise SqlgainError(
            f'Target "{target.name}" has more classes than the limit of {limits.CLASSES:,}. '
            f"Check the source, or keep some with {option('where')}."
        )
    tree = outline_for(workspace, source, nodes, model)
    rows = workspace.run(sql.confusion(dataset, tree, values, options.base), "Scoring rows")
    cells = {}
    for number, actual, predicted, weight, _ in rows:
        label = canonical(actual, target.type) if number is None else model.classes[number]
        cells[label, canonical(predicted, tree["type"])] = weight
    labels = [*model.classes, *sorted({actual for actual, _ in cells} - set(model.classes))]
    confusion = {a: {p: cells.get((a, p), 0.0) for p in labels} for a in labels}
    total = sum(cells.values())
    return Evaluation(
        row_count=total,
        accuracy=sum(confusion[label][label] for label in labels) / total,
        baseline=sum(confusion[nodes[0].prediction].values()) / total,
        log_loss=max(0.0, round(sum(loss for *_, loss in rows) / total, 11)),
        confusion=confusion,
    )
