"""Everything that a report shows, from one reading of the source."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.codings import read_codings
from sqlgain.prepare.dataset import Classes
from sqlgain.ranking.scores import Score, score_attributes
from sqlgain.ranking.selection import select_attributes
from sqlgain.ranking.study import Study, open_study
from sqlgain.reporting.rates import Rate, read_rates
from sqlgain.trees.evaluation import Evaluation
from sqlgain.trees.training import train
from sqlgain.trees.tree import Tree

_CHARTS = 6
_LEAST_CHARTED = 0.001
_HOLDOUT = 0.2
#: A fifth of fewer rows would give a score that is mostly luck.
_FEWEST_ROWS_TO_HOLD_OUT = 50
#: With fewer values than this, a weighted table of one row per value is a summary.
_FEWEST_NAMES = 20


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


def gather(workspace: Workspace, source: Source, target: str, options: Options) -> Findings:
    is_stored = source.table is not None and not source.computed and options.where is None
    study = open_study(workspace, replace(source, computed=not is_stored), target, options)
    if hidden := _weighted_identifiers(workspace, study):
        attributes = [attribute for attribute in study.attributes if attribute.name not in hidden]
        study, options = (
            replace(study, attributes=attributes),
            replace(options, exclude=(*options.exclude, *hidden)),
        )
    selection = select_attributes(workspace, study, options)
    repeats = {s.attribute: s.redundant_with for s in selection.skipped if s.redundant_with}
    ranking = score_attributes(workspace, study.dataset, study.attributes, study.bins, options)
    telling = [s for s in ranking if s.explained >= _LEAST_CHARTED and s.attribute not in repeats]
    rates = read_rates(workspace, study, telling[:_CHARTS])
    # Even a column named in `columns` stays out of the tree if its values name rows.
    unused = {score.attribute for score in ranking if score.note == "identifier"}
    unused |= {attribute.name for attribute in study.attributes if attribute.type == "other"}
    rows = replace(source, relation=workspace.sql.rows_with_target(study.dataset), computed=False)
    settings = replace(options, where=None, holdout=None, exclude=(*options.exclude, *unused))
    # The tree is grown on all rows, so that its SQL finds the rows that it counts.
    tree = Tree(train(workspace, rows, target, settings)) if len(unused) < len(ranking) else None
    # Any later notice is about a second tree, which is grown only to be scored.
    notices, holdout = tuple(workspace.notices), None
    if tree and (options.holdout or study.classes.rows >= _FEWEST_ROWS_TO_HOLD_OUT):
        settings = replace(settings, holdout=options.holdout or _HOLDOUT)
        holdout = Tree(train(workspace, rows, target, settings)).holdout
    return Findings(
        target=study.dataset.target.name,
        classes=study.classes,
        ranking=ranking,
        rates=rates,
        repeats=repeats,
        has_signal=bool(selection),
        tree=tree,
        holdout=holdout,
        notices=notices,
    )


def _weighted_identifiers(workspace: Workspace, study: Study) -> list[str]:
    """Whole weights repeat a row's values, which hides an identifier from the ranking. A report
    is made to be sent, so it looks for them without the weights."""
    nominal = [attribute for attribute in study.attributes if attribute.kind == "nominal"]
    if study.dataset.weight is None or not nominal:
        return []
    codings = read_codings(workspace, replace(study.dataset, weight=None), nominal, 0, named=False)
    names = [c.attribute.name for c in codings if c.is_identifier and c.size >= _FEWEST_NAMES]
    if len(names) == len(study.attributes):
        raise SqlgainError(f"There is nothing to report on: {listed(names)} only names the rows.")
    if names:
        workspace.notice(f"Left out identifiers: {listed(names)}.")
    return names
