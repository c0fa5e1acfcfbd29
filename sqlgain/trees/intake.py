"""Opening the rows to be scored, so that they are read as the tree's own rows were."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Grown, family
from sqlgain.io.readings import AS_WRITTEN
from sqlgain.io.request import clean_text
from sqlgain.io.sources import Source, open_source
from sqlgain.options import Options
from sqlgain.templates import macros
from sqlgain.trees.nodes import Model, ModelColumn, Node


def open_rows(
    workspace: Workspace,
    source: object,
    nodes: Sequence[Node],
    model: Model,
    options: Options,
    *,
    to_predict: bool,
) -> Source:
    """Rows that are opened `to_predict` need no target, and keep their other columns as written."""
    values = _tested_values(nodes)
    types: dict[str, str] = {}
    grown = {}
    for column in model.columns:
        if column.name in values and column.part:
            origin = macros().origin_of(column)
            types.setdefault(origin["name"], origin["type"])
        elif column.name in values and column.kind == "presence":
            types[column.name] = "text"
            if column.placeholder and family(column.type) == "text":
                grown[column.name] = Grown(column.unit, column.case, (column.placeholder,))
        elif column.name in values:
            types[column.name] = "boolean" if column.stored_type == "boolean" else column.type
            grown[column.name] = _grown(values[column.name], column.type, column.unit, column.case)
    if not to_predict:
        knows_units = any(column.unit is not None for column in model.columns)
        labels = tuple(model.classes) if family(model.target_type) == "text" else ()
        types[model.target] = "double" if model.is_regression else model.target_type
        grown[model.target] = Grown("" if knows_units else None, labels=labels)
    for name, known in grown.items():
        # Cleaned cells could never equal a value that was stored with padding.
        if any(clean_text(label) != label for label in known.labels):
            types[name] = AS_WRITTEN
    opened = open_source(
        workspace,
        source,
        options,
        types,
        target=model.target,
        grown=grown,
        passes_through=to_predict,
    )
    return _without_markers(workspace, opened, [c for c in model.columns if c.name in values])


def _without_markers(workspace: Workspace, source: Source, tested: Sequence[ModelColumn]) -> Source:
    """A file's identifiers are read as text, whatever they were. If the tree's were not text, a
    cell such as NA was missing, and so it is here."""
    found = [
        source.find(column.name)
        for column in tested
        if column.kind == "presence" and family(column.stored_type) != "text"
    ]
    names = [c.name for c in found if c and c.type == "text" and c.name in source.notations]
    if not names:
        return source
    return replace(source, relation=workspace.sql.without_markers(source.relation, names))


def _tested_values(nodes: Sequence[Node]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for node in nodes:
        if node.attribute is not None:
            tested = [] if node.value is None else [node.value]
            values[node.attribute] += json.loads(tested[0]) if node.operator == "in" else tested
    return values


def _grown(values: Sequence[str], type_: str, unit: str | None, case: str | None) -> Grown:
    if values and macros().is_number(type_):
        return Grown(unit, case, threshold=median(abs(float(value)) for value in values))
    return Grown(unit, case, tuple(dict.fromkeys(values)) if family(type_) == "text" else ())
