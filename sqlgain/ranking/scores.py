"""The ranking of a dataset's attributes."""

from __future__ import annotations

from dataclasses import dataclass

from sqlgain.io.columns import Column, canonical, canonical_cuts
from sqlgain.prepare.prepared import Prepared
from sqlgain.results import BigInt, column_types
from sqlgain.templates import macros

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
    distinct_values: BigInt
    missing_share: float
    cuts: str | None
    note: str | None
    segment: str | None = None


def ranking_columns(*, segmented: bool) -> dict[str, str]:
    """The ranking table's columns and their types."""
    columns = column_types(Score)
    segment = {"segment": columns.pop("segment")}
    return {**(segment if segmented else {}), **columns}


def score_attributes(prepared: Prepared) -> list[Score]:
    scorer, dataset, readings = prepared.workspace.scorer, prepared.dataset, prepared.readings
    query = scorer.sql.ranking(
        dataset,
        prepared.attributes,
        prepared.counts,
        prepared.facts,
        readings.intervals,
        readings.scores,
        readings.chosen,
        prepared.options.base,
        prepared.options.order,
    )
    columns = ranking_columns(segmented=dataset.segment is not None)
    types = {attribute.name: attribute.type for attribute in prepared.attributes}
    scores = []
    for row in scorer.run(query, _DOING):
        fields = dict(zip(columns, row, strict=True))
        # The last digits depend on the order of parallel sums.
        fields.update({n: round(float(fields[n]), 12) for n in columns if columns[n] == "double"})
        if dataset.segment and fields["segment"] is not None:
            fields["segment"] = canonical(fields["segment"], dataset.segment.type)
        if fields["cuts"] is not None:
            fields["cuts"] = canonical_cuts(fields["cuts"], types[fields["attribute"]])
        scores.append(Score(**fields))
    return sorted(scores, key=lambda score: (*_segment_order(score, dataset.segment), score.rank))


def _segment_order(score: Score, segment: Column | None) -> tuple[bool, float, str]:
    """Numbers by their size, other values by their text, and the missing value last."""
    if segment is None or score.segment is None:
        return True, 0, ""
    return False, float(score.segment) if macros().is_number(segment.type) else 0, score.segment
