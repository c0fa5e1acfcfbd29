"""A numeric target that is a measurement: its center, its spread and its extreme values."""

from __future__ import annotations

from dataclasses import replace

from sqlgain.engines.base import Row
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute
from sqlgain.prepare.dataset import Dataset
from sqlgain.text import rows_text

_DOING = "Measuring the target"


def measured(workspace: Workspace, dataset: Dataset) -> Dataset:
    """`dataset`, whose one class is counted already, with its `center`, `spread` and `caps`."""
    sql, name = workspace.sql, dataset.target.name
    ((mean, infinite),) = workspace.run(sql.outcome_mean(dataset), _DOING)
    if infinite:
        raise SqlgainError(
            f'Target "{name}" is infinite or too large in {rows_text(infinite)}, so it has no '
            f"mean. Leave those rows out with {option('where')}, or set {option('target_bins')}."
        )
    dataset = replace(dataset, center=_steady(mean))
    spread, low, high, beyond, capped = _caps(workspace, dataset)
    if not sql.needs_caps(spread, low, high, beyond, capped):
        return replace(dataset, spread=_steady(spread) or 1.0)
    workspace.notice(
        f'"{name}" is far outside its usual range in {rows_text(beyond)}, which would decide every '
        f"score. Scores take it as within {low:.6g} to {high:.6g}; means take it as it is."
    )
    # The extreme values have pulled the mean so far off that the others' squares would lose digits.
    dataset = replace(dataset, center=_steady((low + high) / 2))
    *_, capped = _caps(workspace, dataset)
    return replace(dataset, spread=_steady(capped) or 1.0, caps=(low, high))


def _caps(workspace: Workspace, dataset: Dataset) -> Row:
    """The row of the `outcome_caps` macro."""
    sql, scorer, whole = workspace.sql, workspace.scorer, replace(dataset, segment=None)
    target = Attribute(**sql.as_attribute(dataset.target, 0, False, True))
    query = sql.histogram(whole, [target], sql.stacking(1), "")
    histogram = workspace.fetch(query, sql.profile_columns(whole), _DOING)
    return scorer.run(scorer.sql.outcome_caps(histogram, dataset.center))[0]


def _steady(number: float) -> float:
    """`number` without the last digits, which depend on the order of parallel sums."""
    return float(f"{number:.11g}")
