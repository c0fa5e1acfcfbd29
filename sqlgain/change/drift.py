"""Every column, ranked by how far its distribution moved between two periods."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlgain.change.kinds import moves_with_time, names_many_things
from sqlgain.change.periods import Periods, empty_period
from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.options import Options
from sqlgain.prepare.prepared import Prepared, prepare
from sqlgain.ranking.scores import Score, score_attributes

#: The ranking's notes that hold here too.
_KEPT_NOTES = ("skipped: nested or binary type", "empty", "constant", "identifier")
#: A change of this much in the share of missing values is noted.
_NOTABLE_SHARE = 0.05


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
    query = scorer.sql.column_shifts(prepared.counts, ranges, prepared.facts)
    shifts = {index: _Shift(*row) for index, *row in scorer.run(query, "Comparing the periods")}
    scores = {score.attribute: score for score in score_attributes(prepared)}
    drifts = []
    for attribute in prepared.attributes:
        score, shift = scores[attribute.name], shifts[attribute.index]
        if why := _why_not_drift(prepared, periods, attribute, score, shift):
            drifts.append(Drift(attribute.name, 0.0, 0.0, 0.0, why))
        else:
            psi, new_share = round(shift.psi, 12), round(shift.new_share, 12)
            note = _note(score, shift)
            drifts.append(Drift(attribute.name, score.adjusted_gain, psi, new_share, note))
    return drifts


def most_shifted_first(drifts: list[Drift]) -> list[Drift]:
    return sorted(drifts, key=lambda drift: (-round(drift.adjusted_gain, 10), -round(drift.psi, 9)))


def _why_not_drift(
    prepared: Prepared, periods: Periods, attribute: Attribute, score: Score, shift: _Shift
) -> str | None:
    """Why a column was bound to move, if it was. A price that is now in cents also tells the
    period, but that is the very drift to be found."""
    if attribute.name in periods.defining:
        return "defines the sides"
    is_filled_alike = abs(shift.missing_after - shift.missing_before) < _NOTABLE_SHARE
    if score.note in _KEPT_NOTES or not is_filled_alike:
        return None
    if names_many_things(attribute, score.distinct_values, prepared.classes.rows):
        return "identifier"
    is_expected = shift.is_label or moves_with_time(attribute)
    return "only tells the sides apart" if shift.separates and is_expected else None


def _note(score: Score, shift: _Shift) -> str | None:
    if abs(shift.missing_after - shift.missing_before) >= _NOTABLE_SHARE:
        return f"missing in {shift.missing_after:.0%} of rows, from {shift.missing_before:.0%}"
    if score.note in _KEPT_NOTES:
        return score.note
    return "the sides hardly overlap" if shift.separates else None
