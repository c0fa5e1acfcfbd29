"""Turning a dataset's rows into the packed codes of a layout."""

from __future__ import annotations

import math
from dataclasses import replace

from sqlgain.counting.layout import Layout
from sqlgain.engines.workspace import Workspace
from sqlgain.prepare.dataset import Classes, Dataset

_DOING = "Encoding rows"
#: Every sort or join of a statement carries all its columns, so their number must stay small.
_MOST_LOOKUPS = 40


def encode(workspace: Workspace, dataset: Dataset, classes: Classes, layout: Layout) -> str:
    """The relation of the encoded rows. A wide table is encoded in parts, which are then joined."""
    sql, fields = workspace.sql, layout.fields
    if sum(field.coding.method not in ("list", "search") for field in fields) > _MOST_LOOKUPS:
        columns = dataset.columns([field.coding.attribute for field in fields])
        query = sql.numbered_rows(dataset.relation, [column.name for column in columns])
        numbered = workspace.keep(query, _DOING)
        # Numbers that are drawn again for each part would not match.
        if workspace.is_stored(numbered):
            return _in_parts(workspace, replace(dataset, relation=numbered), classes, layout)
    return workspace.keep(sql.encoded_rows(dataset, classes.values, fields), _DOING)


def _in_parts(workspace: Workspace, dataset: Dataset, classes: Classes, layout: Layout) -> str:
    sql = workspace.sql
    size = math.ceil(math.sqrt(layout.words / 3))
    parts = []
    for first in range(0, layout.words, size):
        words = range(layout.words)[first : first + size]
        fields = [field for field in layout.fields if field.word in words]
        query = sql.encoded_rows(dataset, classes.values, fields, ["sqlgain_row"])
        parts.append((workspace.keep(query, _DOING), words))
    workspace.release(dataset.relation)
    rows = workspace.keep(sql.joined_parts(parts, dataset.weight is not None), _DOING)
    for part, _ in parts:
        workspace.release(part)
    return rows
