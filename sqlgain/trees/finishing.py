"""From a pruned tree to its whole table: the nodes, their model, and the holdout's score."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from sqlgain.options import Options
from sqlgain.prepare.classes import positive_class
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.prepared import Prepared
from sqlgain.text import sql_without_secrets
from sqlgain.trees.evaluation import Judge
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.nodes import Model, Node, model_columns, with_rates
from sqlgain.trees.presets import Rules
from sqlgain.trees.scoring import refuse_class_options
from sqlgain.trees.shrinkage import shrinkage_for
from sqlgain.trees.tabulate import tabulate


def finish(
    prepared: Prepared,
    root: GrowingNode,
    codings: Sequence[Coding],
    rules: Rules,
    options: Options,
    held_rows: str | None,
) -> list[Node]:
    """`held_rows` is the relation of the rows that were kept back, if any."""
    dataset = prepared.dataset
    nodes, wording = tabulate(prepared, root, codings, rules)
    model = replace(_model(prepared, codings, rules, options, len(nodes)), wording=wording)
    if options.algorithm == "auto" and not model.is_regression:
        row_weight = 1 / (rules.weight_scale * dataset.weight_factor)
        model = replace(model, shrinkage=shrinkage_for(root, row_weight))
    nodes = with_rates(nodes, model.positive)
    if held_rows:
        judge = Judge(
            prepared.workspace,
            replace(prepared.source, title="The holdout", relation=held_rows),
            nodes,
            model,
            Options(weight=options.weight, frequency=options.frequency, base=options.base),
            is_holdout=True,
            evidence=dataset.weight_scale * dataset.weight_factor
            if dataset.has_units
            else math.inf,
        )
        model = replace(model, holdout=judge.evaluate().stored())
    return [replace(nodes[0], model=model.to_json()), *nodes[1:]]


def _model(
    prepared: Prepared, codings: Sequence[Coding], rules: Rules, options: Options, node_count: int
) -> Model:
    dataset, classes = prepared.dataset, prepared.classes
    roles = {role: getattr(dataset, role) for role in ("weight", "frequency", "unit")}
    conditions = {name: getattr(options, name) for name in ("where", "holdout_where")}
    settings = {
        "algorithm": options.algorithm,
        **{
            name: getattr(rules, name) for name in ("criterion", "max_depth", "max_leaves", "prune")
        },
        "min_leaf": float(f"{rules.min_leaf / dataset.weight_factor:.9g}"),
        **{
            name: getattr(options, name)
            for name in ("base", "bins", "target_bins", "holdout", "sample")
        },
        **{role: column and column.name for role, column in roles.items()},
        **{name: sql and sql_without_secrets(sql) for name, sql in conditions.items()},
    }
    labels = classes.labels if dataset.center is None else ()
    if not labels:
        refuse_class_options(dataset.target.name, options)
    return Model(
        target=dataset.target.name,
        target_type=dataset.target.type,
        target_edges=classes.edges,
        classes=labels,
        columns=model_columns(prepared.source, [coding.attribute for coding in codings]),
        options=settings,
        node_count=node_count,
        positive=positive_class(labels, classes.weights, options.positive),
    )
