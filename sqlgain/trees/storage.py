"""Reading a stored tree table, which anyone may have edited."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from typing import Any

from sqlgain import limits
from sqlgain.engines.base import Row
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed
from sqlgain.io.columns import family
from sqlgain.io.sources import Source
from sqlgain.options import ALGORITHMS
from sqlgain.prepare.classes import positive_class
from sqlgain.templates import macros
from sqlgain.trees.nodes import (
    ADDED_COLUMNS,
    FORMAT_VERSION,
    NODE_COLUMNS,
    OPERATORS,
    Model,
    Node,
    children_of,
    with_rates,
)
from sqlgain.trees.scores import Evaluation

#: A tree table may have passed through an engine or a file that has no booleans.
_TRUTHS: dict[object, bool] = {True: True, False: False, "true": True, "false": False}
_CONVERTERS: dict[str, Callable[[Any], object]] = {
    "integer": int,
    "boolean": _TRUTHS.__getitem__,
    "double": float,
    "text": str,
}
_NUMBER = r"(?ai)-?(\d*\.?\d+(e[+-]?\d+)?|inf(inity)?)"
_PATTERNS: dict[str | None, str] = {
    "boolean": "true|false",
    "integer": "-?[0-9]+",
    "decimal": _NUMBER,
    "float": _NUMBER,
}
_REQUIRED = [name for name, hint in Node.__annotations__.items() if "None" not in hint]
_UNREADABLE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def read_nodes(workspace: Workspace, source: Source) -> list[Node]:
    stored = {column.name.lower(): column.name for column in source.columns}
    version = _version(workspace, source, stored["model"]) if "model" in stored else 1
    names = [name for name in NODE_COLUMNS if version > 1 or name not in ADDED_COLUMNS]
    if absent := [name for name in names if name not in stored]:
        raise SqlgainError(
            f"{source.title} is not a tree table: it lacks {listed(absent, 3)}. "
            "Name a table that grow wrote."
        )
    sql = workspace.sql
    query = sql.select_columns(source.relation, [stored[name] for name in names])
    rows = workspace.run(sql.select_all(sql.subquery(query), limits.NODES + 1), "Reading the tree")
    try:
        nodes = sorted((_node(names, row) for row in rows), key=lambda node: node.node_id)
        _check(nodes)
        if version == 1:
            return _migrated(nodes)
        # Rates follow from the counts, which have been checked.
        return with_rates(nodes, Model.from_json(nodes[0].model or "").positive)
    except _UNREADABLE as error:
        cause = error if isinstance(error, _Damage) else "a value is missing or unreadable"
        raise SqlgainError(
            f"{source.title} is damaged: {cause}. Restore it, or grow the tree again."
        ) from error


def _migrated(nodes: Sequence[Node]) -> list[Node]:
    """A tree of format 1 in today's format. It predicts as it always did."""
    model, counts = Model.from_json(nodes[0].model or ""), json.loads(nodes[0].class_counts)
    weights = [counts.get(label, 0) for label in model.classes]
    model = replace(model, positive=positive_class(model.classes, weights, None))
    return with_rates([replace(nodes[0], model=model.to_json()), *nodes[1:]], model.positive)


def _version(workspace: Workspace, source: Source, column: str) -> int:
    """A newer format may have other columns, so its version is read before anything else."""
    for (text,) in workspace.run(workspace.sql.stored_models(source.relation, column)):
        try:
            version = int(json.loads(text)["format_version"])
        except _UNREADABLE:
            continue
        if version > FORMAT_VERSION:
            raise SqlgainError(
                f"{source.title} has tree format {version}, and this sqlgain reads up to "
                f"{FORMAT_VERSION}. Upgrade sqlgain."
            )
        return version
    return 1


def _node(names: Sequence[str], row: Row) -> Node:
    values: dict[str, Any] = {
        name: None if value is None else _CONVERTERS[NODE_COLUMNS[name]](value)
        for name, value in zip(names, row, strict=True)
    }
    return Node(**values)


class _Damage(ValueError):
    pass


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise _Damage(problem)


def _check(nodes: Sequence[Node]) -> None:
    _require(nodes and nodes[0].parent_id is None and nodes[0].model, "it has no root with a model")
    model = Model.from_json(nodes[0].model or "")
    _check_model(model)
    _require(
        model.node_count == len(nodes),
        f"it has {len(nodes):,} rows, but was stored with {model.node_count:,}",
    )
    root = nodes[0]
    _require((root.node_id, root.depth, root.attribute) == (0, 0, None), "its root has moved")
    types, classes = {column.name: column.type for column in model.columns}, set(model.classes)
    seen: dict[int | None, Node] = {}
    for node in nodes:
        name = f"node {node.node_id}"
        _require(node.node_id not in seen, f"{name} appears twice")
        _require(all(getattr(node, field) is not None for field in _REQUIRED), f"{name} has gaps")
        if model.is_regression:
            _check_means(node)
        else:
            _check_counts(node, classes)
        if seen:
            _require(node.parent_id in seen, f"{name} has no parent")
            parent = seen[node.parent_id]
            _require(node.depth == parent.depth + 1, f"{name} has the wrong depth")
            _require(node.attribute in types, f"{name} tests an unknown column")
            _require(node.attribute == parent.split_attribute, f"{name} tests the wrong column")
            _check_test(node, types[node.attribute or ""])
        seen[node.node_id] = node
    for node_id, children in children_of(nodes).items():
        _check_branches(seen[node_id], children)
    if model.holdout is not None:
        _check_holdout(Evaluation.from_stored(model.holdout, nodes))


def _check_model(model: Model) -> None:
    types = [model.target_type, *(t for c in model.columns for t in (c.type, c.stored_type))]
    _require(all(map(_is_type, types)), "its model names an unknown type")
    parts = [(c.part, c.origin) for c in model.columns if (c.part, c.origin) != (None, None)]
    _require(
        all(
            part in macros().dialect()["date_parts"]
            and isinstance(origin, str)
            and "\0" not in origin
            for part, origin in parts
        ),
        "its model names an unknown part of a date",
    )
    _require(
        all(
            isinstance(c.placeholder, str) and _are_of([c.placeholder], c.type)
            for c in model.columns
            if c.placeholder is not None
        ),
        "its model has a malformed placeholder",
    )
    edges = model.target_edges
    texts = [model.target, *model.classes, *(edges or ()), *(c.name for c in model.columns)]
    texts += [note for c in model.columns for note in (c.unit, c.case) if note is not None]
    texts += [words for by_value in model.wording.values() for words in by_value.values()]
    _require(
        all(isinstance(text, str) for text in texts)
        and not any("\0" in column.name for column in model.columns)
        and isinstance(model.classes, list)
        and len(set(model.classes)) == len(model.classes)
        and (edges is None or len(edges) + 1 == len(model.classes))
        and (model.classes or (model.options["algorithm"], model.shrinkage) == ("auto", None))
        and model.positive in (None, *model.classes)
        and model.options["algorithm"] in ALGORITHMS,
        "its model is malformed",
    )
    values = model.classes if edges is None else edges
    _require(_are_of(values, model.target_type), f"its classes are not of type {model.target_type}")
    if (shrinkage := model.shrinkage) is not None:
        is_sound = 0 <= shrinkage["strength"] < math.inf and 0 < shrinkage["prior"] < math.inf
        _require(is_sound and model.options["algorithm"] == "auto", "its shrinkage is malformed")


def _check_holdout(score: Evaluation) -> None:
    confusion = score.confusion
    needed = (
        [score.accuracy, score.baseline, score.log_loss] if confusion else [score.mae, score.rmse]
    )
    needed += [score.row_count, *(row[label] for row in confusion.values() for label in confusion)]
    others = [
        score.auc,
        score.ks,
        score.r2,
        *(n for leaf in score.leaves for n in astuple(leaf)[2:]),
    ]
    _require(
        all(number is not None and math.isfinite(number) for number in needed)
        and all(math.isfinite(number) for number in others if number is not None)
        and (score.auc is None) == (score.ks is None)
        and score.positive in (None, *confusion),
        "its holdout score is malformed",
    )


def _is_type(type_: str) -> bool:
    return bool(re.fullmatch(r"\w+|decimal\(\d+(,-?\d+)?\)", type_) and family(type_))


def _are_of(values: Sequence[str], type_: str) -> bool:
    """Whether they are numbers or booleans if they should be. The engine reads other types."""
    pattern = _PATTERNS.get(family(type_))
    return not pattern or all(re.fullmatch(pattern, value) for value in values)


def _check_counts(node: Node, classes: set[str]) -> None:
    counts = json.loads(node.class_counts)
    name = f"node {node.node_id}"
    _require({node.prediction, *counts} <= classes, f"{name} names an unknown class")
    _require(
        all(0 < weight < math.inf for weight in counts.values())
        and math.isclose(sum(counts.values()), node.row_count, rel_tol=1e-6)
        and node.confidence is not None
        and 0 <= node.confidence <= 1 + 1e-9,
        f"the counts of {name} do not add up",
    )


def _check_means(node: Node) -> None:
    name = f"node {node.node_id}"
    is_number = _are_of([node.prediction], "double") and math.isfinite(float(node.prediction))
    _require(is_number, f"{name} predicts no number")
    _require(0 < node.row_count < math.inf, f"{name} has no count")
    moments = (node.mean, node.std_dev)
    _require(all(n is not None and math.isfinite(n) for n in moments), f"{name} has no mean")


def _check_test(node: Node, type_: str) -> None:
    name = f"node {node.node_id}"
    _require(node.operator in OPERATORS, f"{name} has an unknown operator")
    if node.operator in ("is null", "is not null"):
        return
    _require(node.value is not None, f"{name} has no value")
    values: Any = json.loads(node.value or "") if node.operator == "in" else [node.value]
    is_list = isinstance(values, list) and all(isinstance(value, str) for value in values)
    _require(is_list and values, f"{name} has no list of values")
    _require(_are_of(values, type_), f"the value of {name} is not of type {type_}")


def _check_branches(node: Node, children: Sequence[Node]) -> None:
    name = f"node {node.node_id}"
    _require(
        node.is_leaf == (not children) == (node.split_attribute is None),
        f"{name} has lost or gained its branches",
    )
    _require(node.row_count > 0 or (node.depth and not children), f"{name} has no rows")
    _require(node.is_leaf or math.isfinite(node.gain or 0), f"{name} has no gain")
