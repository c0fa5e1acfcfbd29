"""Everything that a report shows, from one reading of the source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain.prepare.classes import Classes
from sqlgain.prepare.prepared import Prepared
from sqlgain.ranking.scores import Score, score_attributes
from sqlgain.ranking.selection import select_attributes
from sqlgain.reporting.rates import Rate, read_rates
from sqlgain.trees.scores import Evaluation
from sqlgain.trees.training import train
from sqlgain.trees.tree import Tree

_CHARTS = 6
_LEAST_CHARTED = 0.001
_HOLDOUT = 0.2
#: A fifth of fewer rows would give a score that is mostly luck.
_FEWEST_ROWS_TO_HOLD_OUT = 50


@dataclass(frozen=True)
class Findings:
    """`repeats` maps a column to the one that makes it redundant. There is no `tree` if no column
    can be used, and no `holdout` if the table is too small."""

    target: str
    classes: Classes
    ranking: Sequence[Score]
    rates: Mapping[str, Sequence[Rate]]
    repeats: Mapping[str, str]
    has_signal: bool
    tree: Tree | None
    holdout: Evaluation | None
    notices: Sequence[str]


def gather(prepared: Prepared) -> Findings:
    options = prepared.options
    selection = select_attributes(prepared)
    repeats = {s.attribute: s.redundant_with for s in selection.skipped if s.redundant_with}
    ranking = score_attributes(prepared)
    telling = [s for s in ranking if s.explained >= _LEAST_CHARTED and s.attribute not in repeats]
    rates = read_rates(prepared, telling[:_CHARTS])
    is_usable = any(
        score.note not in ("identifier", "skipped: nested or binary type") or score.missing_share
        for score in ranking
    )
    # The tree is grown on all rows, so that its SQL finds the rows that it counts.
    tree = Tree(train(prepared, replace(options, holdout=None))) if is_usable else None
    # Any later notice is about a second tree, which is grown only to be scored.
    notices, holdout = tuple(prepared.workspace.notices), tree.holdout if tree else None
    if (
        tree
        and not holdout
        and (options.holdout or prepared.classes.rows >= _FEWEST_ROWS_TO_HOLD_OUT)
    ):
        holdout = Tree(
            train(prepared, replace(options, holdout=options.holdout or _HOLDOUT))
        ).holdout
    return Findings(
        target=prepared.dataset.target.name,
        classes=prepared.classes,
        ranking=ranking,
        rates=rates,
        repeats=repeats,
        has_signal=bool(selection),
        tree=tree,
        holdout=holdout,
        notices=notices,
    )
