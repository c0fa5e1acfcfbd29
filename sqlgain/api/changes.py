"""The calls that compare two periods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlgain.api.trees import given_tree
from sqlgain.change.comparison import Comparison
from sqlgain.change.drift import Drift
from sqlgain.change.runs import run_compare, run_drift
from sqlgain.engines.workspace import open_workspace
from sqlgain.options import checked, lists_options
from sqlgain.results import Records

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        CompareKeywords,
        DriftKeywords,
    )


@lists_options
def compare(
    source: object,
    target: str,
    *,
    db: object = None,
    baseline: object = None,
    **options: Unpack[CompareKeywords],
) -> Comparison:
    """The few parts of the rows that account for the change in `target`: from the rows that meet
    `before` to those that meet `after`, or from a second source, `baseline`, to `source`."""
    settings = checked(options, "compare")
    with open_workspace(db, source, settings) as workspace:
        return run_compare(workspace, source, baseline, target, settings)


@lists_options
def drift(
    source: object,
    *,
    db: object = None,
    baseline: object = None,
    tree: object = None,
    **options: Unpack[DriftKeywords],
) -> Records[Drift]:
    """The columns of `source`, the most shifted first, between periods given as for `compare`.
    A `tree`, or a tree table, adds how the rows' spread over its leaves has moved since it grew."""
    settings = checked(options, "drift")
    loaded = given_tree(tree, db)
    with open_workspace(db, source, settings) as workspace:
        return run_drift(workspace, source, baseline, loaded, settings)
