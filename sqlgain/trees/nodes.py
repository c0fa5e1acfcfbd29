"""The tree table's rows, and the model that its root carries."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlgain.io.columns import Attribute, Column, Notation
from sqlgain.io.sources import Source
from sqlgain.results import column_types

FORMAT_VERSION = 3
OPERATORS = ("=", "<=", ">", "in", "is null", "is not null")


@dataclass(frozen=True)
class Node:
    """One row of a tree table. docs/trees.md explains the fields."""

    node_id: int
    parent_id: int | None
    depth: int
    is_leaf: bool
    attribute: str | None
    operator: str | None
    value: str | None
    includes_null: bool | None
    condition_sql: str | None
    rule_sql: str
    rule_text: str
    split_attribute: str | None
    gain: float | None
    gain_ratio: float | None
    row_count: float
    entropy: float | None
    class_counts: str
    prediction: str
    confidence: float | None
    model: str | None
    rate: float | None = None
    lift: float | None = None
    mean: float | None = None
    std_dev: float | None = None


#: The tree table's columns and their types.
NODE_COLUMNS = column_types(Node)
#: The columns that a table of format 1 lacks.
ADDED_COLUMNS = ("rate", "lift", "mean", "std_dev")


@dataclass(frozen=True)
class ModelColumn(Column):
    """`unit` and `case` are those of a `Notation`. Format 1 has neither."""

    kind: str
    unit: str | None = None
    case: str | None = None


def model_columns(source: Source, attributes: Iterable[Attribute]) -> list[ModelColumn]:
    """`attributes`, with how they were written in `source`."""
    columns = []
    for a in attributes:
        notation = source.notations.get(a.name, Notation())
        case = "kept" if a.declared and a.kind == "nominal" else notation.case
        columns.append(
            ModelColumn(
                a.name,
                a.stored_type,
                a.type,
                a.kind,
                notation.unit,
                case,
                part=a.part,
                origin=a.origin,
                placeholder=a.placeholder,
            )
        )
    return columns


@dataclass(frozen=True)
class Model:
    """What a tree needs besides its nodes. `classes` are in the order that breaks ties.
    A regression tree has none."""

    target: str
    target_type: str
    target_edges: Sequence[str] | None
    classes: Sequence[str]
    columns: Sequence[ModelColumn]
    options: dict[str, Any]
    node_count: int
    holdout: dict[str, Any] | None = None
    #: The class whose rate is shown, if there is one.
    positive: str | None = None
    #: The `strength` and `prior` of the `shrink` macro, if probabilities are shrunk.
    shrinkage: dict[str, float] | None = None
    #: By attribute, the words for the tested values that are not shown as they are stored.
    wording: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def to_json(self) -> str:
        """Format 3 adds only placeholders, so a model with none stays readable as format 2."""
        fields = asdict(self)
        for column in fields["columns"]:
            if column["placeholder"] is None:
                del column["placeholder"]
        version = FORMAT_VERSION if any("placeholder" in c for c in fields["columns"]) else 2
        return json.dumps({"format_version": version, **fields}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Model:
        fields = json.loads(text)
        del fields["format_version"]
        return cls(**{**fields, "columns": [ModelColumn(**c) for c in fields["columns"]]})


def children_of(nodes: Sequence[Node]) -> dict[int, list[Node]]:
    children: dict[int, list[Node]] = {node.node_id: [] for node in nodes}
    for node in nodes:
        if node.parent_id is not None:
            children[node.parent_id].append(node)
    return children


def with_rates(nodes: Sequence[Node], positive: str | None) -> list[Node]:
    """`nodes`, with the `rate` and `lift` of the class `positive` in those that have rows."""
    if positive is None:
        return list(nodes)

    def rate_of(node: Node) -> float:
        counts: dict[str, float] = json.loads(node.class_counts)
        return counts.get(positive, 0) / sum(counts.values())

    overall = rate_of(nodes[0])
    rated = []
    for node in nodes:
        rate = rate_of(node) if node.row_count else None
        lift = rate / overall if rate is not None and overall else None
        rated.append(replace(node, rate=rate, lift=lift))
    return rated
