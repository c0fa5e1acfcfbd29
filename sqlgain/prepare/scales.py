"""Running the steps that turn numeric attributes into ordered codes."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.prepare.dataset import Dataset

_DOING = "Profiling numbers"
_DEEPEST_GRID = 3


def define_scales(
    workspace: Workspace,
    dataset: Dataset,
    attributes: Sequence[Attribute],
    keys: Sequence[str],
    bins: int,
    *,
    keep: bool,
) -> None:
    """Define the steps `sqlgain_numeric` and `sqlgain_facts`, and `sqlgain_bins` if there are bins.
    Set `keep` if more than one statement will read them.

    Binning has scans that most columns do not need, so each is run only for those that do.
    """
    sql = workspace.sql
    if not bins:
        steps = sql.numeric_profile_steps(dataset, attributes, keys, bins)
        workspace.define(steps, keep=keep, doing=_DOING)
        return

    def among(query: str) -> list[Attribute]:
        found = {index for (index,) in workspace.run(query, _DOING)}
        return [attribute for attribute in attributes if attribute.index in found]

    depth, crowded = 0, attributes
    while crowded:
        depth += 1
        steps = sql.grid_steps(dataset, crowded, keys, bins, depth)
        workspace.define(steps, keep=True, doing=_DOING)
        crowded = among(sql.crowded_attributes(depth)) if depth < _DEEPEST_GRID else []
    segments = [key for key in keys if key != "class"]
    ranges = ("sqlgain_ranges", sql.numeric_ranges(dataset, attributes, segments))
    workspace.define([*sql.bin_steps(keys, bins, depth), ranges], keep=True, doing=_DOING)
    facts = sql.numeric_facts(dataset, among(sql.dense_attributes()), segments)
    workspace.define([("sqlgain_facts", facts)], keep=True, doing=_DOING)
