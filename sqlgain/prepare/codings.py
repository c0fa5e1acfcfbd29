"""How each attribute's values become codes 1, 2, 3, ... Code 0 stands for missing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute, canonical
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.scales import define_scales

_DOING = "Profiling columns"


@dataclass(frozen=True)
class Coding:
    """`method` names a branch of the `code_of` macro. `labels` are a nominal attribute's values
    in code-point order, or the top value of each bin."""

    attribute: Attribute
    method: str
    size: int
    has_missing: bool
    is_identifier: bool
    labels: tuple[str, ...]
    is_binned: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.attribute.kind == "numeric"

    @property
    def varies(self) -> bool:
        return self.size + self.has_missing > 1


def read_codings(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], bins: int, named: bool
) -> list[Coding]:
    """Profile the attributes. Identifiers' values are listed only if the user `named` them.
    The numeric attributes' scales stay in the workspace, as `sqlgain_numeric`."""
    nominal = [attribute for attribute in attributes if attribute.kind == "nominal"]
    numeric = [attribute for attribute in attributes if attribute.kind == "numeric"]
    codings = _nominal_codings(workspace, dataset, nominal, named) if nominal else []
    codings += _numeric_codings(workspace, dataset, numeric, bins) if numeric else []
    return sorted(codings, key=lambda coding: coding.attribute.index)


def _nominal_codings(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], named: bool
) -> list[Coding]:
    sql = workspace.sql
    counts = [("sqlgain_values", sql.nominal_counts(dataset, attributes, []))]
    workspace.define(counts, keep=not sql.dialect()["materialized"], doing=_DOING)
    rows = workspace.run(sql.value_lists(dataset, "sqlgain_values", limits.BRANCHES, named), _DOING)
    by_index = {attribute.index: attribute for attribute in attributes}
    codings = []
    for (index, size, has_missing, is_identifier), values in groupby(
        sorted(rows, key=itemgetter(0)), itemgetter(0, 1, 2, 3)
    ):
        attribute = by_index[index]
        labels = sorted(canonical(row[4], attribute.type) for row in values if row[4] is not None)
        method = "list" if size <= sql.longest_list() else "dictionary"
        codings.append(
            Coding(attribute, method, size, bool(has_missing), bool(is_identifier), tuple(labels))
        )
    return codings


def _numeric_codings(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], bins: int
) -> list[Coding]:
    sql = workspace.sql
    define_scales(workspace, dataset, attributes, [], bins, keep=True)
    by_index = {attribute.index: attribute for attribute in attributes}
    edges: dict[int, list[str]] = {index: [] for index in by_index}
    depths = dict.fromkeys(by_index, 1)
    if bins:
        for index, _, label, high, depth in sorted(workspace.run(sql.bin_edges())):
            edges[index].append(top_value(by_index[index], label, high))
            depths[index] = max(depths[index], depth)
    codings = []
    summary = workspace.run(sql.numeric_summary())
    for index, size, has_missing, is_identifier, is_flag, lowest, binned in summary:
        attribute, labels = by_index[index], tuple(edges[index])
        if is_flag:
            attribute, method = replace(attribute, kind="nominal"), "list"
            labels = ("0", "1")[int(lowest) :][:size]
        elif not bins:
            method = "rank"
        elif sql.dialect()["bins_by_join"]:
            method = ("grid", "divided grid", "search")[depths[index] - 1]
        else:
            method = "search"
        codings.append(
            Coding(
                attribute,
                method,
                size,
                bool(has_missing),
                bool(is_identifier),
                labels,
                bool(binned),
            )
        )
    return codings


def top_value(attribute: Attribute, label: str | None, high: float) -> str:
    """The text of a code's top value, from the columns of the `range_columns` macro."""
    return repr(high + 0.0) if label is None else canonical(label, attribute.type)
