"""A tree as the report draws it."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlgain.options import Options
from sqlgain.prepare.prepared import Prepared
from sqlgain.reporting.words import class_words, in_order
from sqlgain.trees.drawing import Drawing
from sqlgain.trees.nodes import Model, Node
from sqlgain.trees.outcomes import tidy
from sqlgain.trees.scoring import expression
from sqlgain.trees.tree import Tree


def class_names(model: Model) -> dict[str, str]:
    return class_words(model.classes, model.target_edges, model.target_type)


def drawing_of(nodes: Sequence[Node], model: Model, hidden: Collection[str] = ()) -> Drawing:
    """The drawing, with its classes in words, and without the values of the `hidden` columns."""
    names = class_names(model)

    def shown(node: Node) -> Node:
        counts = {names[label]: weight for label, weight in json.loads(node.class_counts).items()}
        node = replace(node, class_counts=json.dumps(counts))
        if node.attribute in hidden and node.value is not None:
            return replace(node, operator="=", value="among certain values (not shown)")
        if node.operator == "in" and node.value is not None:
            return replace(node, value=json.dumps(in_order(json.loads(node.value))))
        return node

    positive = None if model.positive is None else names[model.positive]
    return Drawing([shown(node) for node in nodes], replace(model, positive=positive))


def recounted(prepared: Prepared, tree: Tree) -> list[Node]:
    """The tree's nodes with the figures of all rows, the held-out ones too. They then agree with
    the rest of the report, and with what their SQL finds."""
    workspace, dataset, labels = prepared.workspace, prepared.dataset, prepared.classes.labels
    stop = expression(workspace.sql, tree.nodes, tree.model, "node_id", Options())
    parents = {node.node_id: node.parent_id for node in tree.nodes}
    weights: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    totals: dict[int, float] = defaultdict(float)
    squares: dict[int, float] = defaultdict(float)
    rows = workspace.run(workspace.sql.node_totals(dataset, stop), "Counting the tree's rows")
    for node_id, class_, weight, total, total_squares in sorted(rows):
        reached = node_id
        while reached is not None:
            weights[reached][class_] += weight
            totals[reached] += total
            squares[reached] += total_squares
            reached = parents[reached]

    def counted(node: Node) -> Node:
        own = weights[node.node_id]
        weight = sum(own.values())
        node = replace(node, row_count=tidy(weight / dataset.weight_factor))
        if dataset.center is None or not weight:
            counts = {labels[c]: tidy(own[c] / dataset.weight_factor) for c in sorted(own)}
            return replace(node, class_counts=json.dumps(counts))
        shift = totals[node.node_id] / weight
        variance = max(0, squares[node.node_id] / weight - shift**2)
        return replace(node, mean=dataset.center + shift, std_dev=math.sqrt(variance))

    return [counted(node) for node in tree.nodes]
