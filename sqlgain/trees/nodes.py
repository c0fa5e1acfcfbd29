"""The tree table's rows, and the model that its root carries."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlgain.io.columns import Attribute, Column, Notation
from sqlgain.io.sources import Source
from sqlgain.results import column_types

FORMAT_VERSION = 1
OPERATORS = ("=", "<=", ">", "in", "is null")


@dataclass(frozen=True)
class Node:
    """One row of a tree table. docs/tree-table.md explains the fields."""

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
    entropy: float
    class_counts: str
    prediction: str
    confidence: float
    model: str | None


#: The tree table's columns and their types.
NODE_COLUMNS = column_types(Node)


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
        columns.append(ModelColumn(a.name, a.stored_type, a.type, a.kind, notation.unit, case))
    return columns


@dataclass(frozen=True)
class Model:
    """What a tree needs besides its nodes. `classes` are in the order that breaks ties."""

    target: str
    target_type: str
    target_edges: Sequence[str] | None
    classes: Sequence[str]
    columns: Sequence[ModelColumn]
    options: dict[str, Any]
    node_count: int
    holdout: dict[str, Any] | None = None

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Model:
        fields = json.loads(text)
        del fields["format_version"]
        return cls(**{**fields, "columns": [ModelColumn(**c) for c in fields["columns"]]})

    @property
    def shares_missing(self) -> bool:
        """Whether a row that lacks a tested value goes down every branch."""
        return bool(self.options["algorithm"] == "c45")


def children_of(nodes: Sequence[Node]) -> dict[int, list[Node]]:
    children: dict[int, list[Node]] = {node.node_id: [] for node in nodes}
    for node in nodes:
        if node.parent_id is not None:
            children[node.parent_id].append(node)
    return children
