"""Finding the Fayyad-Irani cuts of the counts in `sqlgain_numeric`."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.engines.base import Row
from sqlgain.engines.workspace import Workspace
from sqlgain.prepare.dataset import Dataset


def define_cuts(workspace: Workspace, dataset: Dataset, keys: Sequence[str]) -> None:
    """Define the step `sqlgain_cuts`, by recursion in SQL where the engine has it."""
    sql = workspace.sql
    classes = sql.class_texts(dataset)
    if sql.dialect()["recursion"]:
        query = sql.recursive_cuts(keys, classes)
    else:
        query = _by_rounds(workspace, keys, classes)
    workspace.define([("sqlgain_cuts", query)], keep=False, doing=None)


def _by_rounds(workspace: Workspace, keys: Sequence[str], classes: Sequence[str]) -> str:
    """Halve all open intervals with one statement a round. Gives a query for the cuts found."""
    sql = workspace.sql
    key_types = {key: "integer" if key == "attribute" else "text" for key in keys}
    interval_types = {**key_types, "above": "bigint", "up_to": "bigint"}
    cuts: list[Row] = []
    intervals = sql.whole_intervals(keys)
    while halves := workspace.run(
        sql.halved_intervals(sql.subquery(intervals), keys, classes), "Cutting"
    ):
        cuts += [(*key, up_to, following) for *key, _, up_to, following in halves if following]
        intervals = sql.constants(interval_types, [half[:-1] for half in halves])
    return str(sql.constants({**key_types, "code": "bigint", "next_code": "bigint"}, cuts))
