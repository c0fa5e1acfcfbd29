"""The ranking of a dataset's attributes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute, canonical, canonical_cuts
from sqlgain.options import Options
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.scales import define_scales
from sqlgain.ranking.cuts import define_cuts

_DOING = "Scoring columns"


@dataclass(frozen=True)
class Score:
    """One row of a ranking. docs/ranking.md explains the fields."""

    rank: int
    attribute: str
    kind: str
    gain: float
    adjusted_gain: float
    explained: float
    conditional_entropy: float
    split_info: float
    gain_ratio: float
    symmetric_uncertainty: float
    gini_gain: float
    distinct_values: int
    missing_share: float
    cuts: str | None
    note: str | None
    segment: str | None = None


def ranking_columns(*, segmented: bool) -> dict[str, str]:
    """The ranking table's columns and their types."""
    types = {"int": "bigint", "float": "double"}
    columns = {name: types.get(hint, "text") for name, hint in Score.__annotations__.items()}
    segment = {"segment": columns.pop("segment")}
    return {**(segment if segmented else {}), **columns, "rank": "integer"}


def score_attributes(
    workspace: Workspace,
    dataset: Dataset,
    attributes: Sequence[Attribute],
    bins: int,
    options: Options,
) -> list[Score]:
    sql = workspace.sql
    # With recursion and stored CTEs the ranking of a small table is one statement.
    keep = not sql.dialect()["recursion"]
    if numeric := [attribute for attribute in attributes if attribute.kind == "numeric"]:
        keys = sql.ranking_keys(dataset)
        define_scales(workspace, dataset, numeric, [*keys[1:], "class"], bins, keep=keep)
        define_cuts(workspace, dataset, keys)
    branches = [("sqlgain_branches", sql.branch_counts(dataset, attributes))]
    workspace.define(branches, keep=keep, doing=_DOING)
    rows = workspace.run(sql.ranking(dataset, attributes, options.base, options.order), _DOING)
    columns = ranking_columns(segmented=dataset.segment is not None)
    types = {attribute.name: attribute.type for attribute in attributes}
    scores = []
    for row in rows:
        fields = dict(zip(columns, row, strict=True))
        # The last digits depend on the order of parallel sums.
        fields.update({n: round(float(fields[n]), 12) for n in columns if columns[n] == "double"})
        if dataset.segment and fields["segment"] is not None:
            fields["segment"] = canonical(fields["segment"], dataset.segment.type)
        if fields["cuts"] is not None:
            fields["cuts"] = canonical_cuts(fields["cuts"], types[fields["attribute"]])
        scores.append(Score(**fields))
    return sorted(scores, key=lambda score: (score.segment is None, score.segment, score.rank))
