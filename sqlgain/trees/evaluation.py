"""How well a tree predicts, from counts made in the database."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import canonical
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.classes import count_classes
from sqlgain.prepare.dataset import choose_dataset
from sqlgain.trees.nodes import Model, ModelColumn, Node
from sqlgain.trees.scoring import check_width, matching_column, outline_for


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
    grown = ModelColumn(model.target, model.target_type, model.target_type, "target")
    target = matching_column(workspace, source, grown)
    dataset = replace(choose_dataset(source, target.name, options), target=target)
    is_binned = model.target_edges is not None
    values = model.classes if model.target_edges is None else model.target_edges
    compared = sql.values_for(target, values, model.target_type, labels=not is_binned)
    literals = sql.literals([compared["texts"][value] for value in values], compared["type"])
    if is_binned:
        dataset = replace(dataset, target_edges=literals)
        literals = [str(number) for number in range(len(model.classes))]
    dataset, totals = count_classes(workspace, source, dataset, limits.CLASSES)
    if len(totals) > limits.CLASSES:
        raise SqlgainError(
            f'Target "{target.name}" has more classes than the limit of {limits.CLASSES:,}. '
            f"Check the source, or keep some with {option('where')}."
        )
    tree = outline_for(workspace, source, nodes, model)
    names = [source.column(name).name for name in tree["columns"]]
    check_width(workspace, len(names), len(model.classes) if tree["shared"] else 0)
    query = sql.confusion(dataset, names, tree, literals, options.base)
    rows = workspace.run(query, "Scoring rows")
    cells = {}
    for number, actual, predicted, weight, _ in rows:
        label = canonical(actual, target.type) if number is None else model.classes[number]
        cells[label, canonical(predicted, tree["type"])] = weight / dataset.weight_factor
    labels = [*model.classes, *sorted({actual for actual, _ in cells} - set(model.classes))]
    confusion = {a: {p: cells.get((a, p), 0.0) for p in labels} for a in labels}
    total = sum(cells.values())
    return Evaluation(
        row_count=total,
        accuracy=sum(confusion[label][label] for label in labels) / total,
        baseline=sum(confusion[nodes[0].prediction].values()) / total,
        log_loss=max(
            0.0, round(sum(loss for *_, loss in rows) / dataset.weight_factor / total, 11)
        ),
        confusion=confusion,
    )
