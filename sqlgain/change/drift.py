"""Every column, ranked by how far its distribution moved between two periods."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlgain.change.periods import Periods, empty_period
from sqlgain.engines.workspace import Workspace
from sqlgain.options import Options
from sqlgain.prepare.prepared import prepare
from sqlgain.ranking.scores import score_attributes

_DOING = "Comparing the periods"


@dataclass(frozen=True)
class Drift:
    """One row of the drift table. docs/change.md explains the fields."""

    attribute: str
    adjusted_gain: float
    psi: float
    new_share: float
    note: str | None


class _Shift(NamedTuple):
    """One row of the `column_shifts` macro."""

    psi: float
    new_share: float
    missing_before: float
    missing_after: float
    separates: bool
    is_label: bool


def column_drifts(workspace: Workspace, periods: Periods, options: Options) -> list[Drift]:
    """One row per column, in the source's order. The period is the target of one ranking."""
    # No unit is sought, as it is for `auto`: the rows of one day share their period as a matter of
    # course.
    settings = replace(periods.applicable(options), algorithm="id3")
    prepared = prepare(workspace, periods.source, periods.column.name, settings, "rank")
    if len(labels := prepared.classes.labels) == 1:
        raise empty_period(1 - int(labels[0]), "a weight above 0")
    scorer = workspace.scorer
    ranges = prepared.histogram.profile if prepared.histogram else prepared.counts
    bins = scorer.keep(scorer.sql.shared_bins(prepared.counts, prepared.facts), _DOING)
    query = scorer.sql.column_shifts(bins, prepared.counts, ranges, prepared.facts)
    shifts = {index: _Shift(*row) for index, *row in scorer.run(query, _DOING)}
    scores = {score.attribute: score for score in score_attributes(prepared)}
    drifts = []
    for attribute in prepared.attributes:
        score, shift = scores[attribute.name], shifts[attribute.index]
        defines = attribute.name in periods.defining
        row = scorer.sql.drift_row(attribute, score, shift, defines, prepared.classes.rows)
        drifts.append(Drift(*row))
    return drifts


def most_shifted_first(drifts: list[Drift]) -> list[Drift]:
    return sorted(drifts, key=lambda drift: (-round(drift.adjusted_gain, 10), -round(drift.psi, 9)))
