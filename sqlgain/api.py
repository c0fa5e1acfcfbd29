"""The public calls: wiring only. docs/options.md describes their options."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

from sqlgain.change.comparison import Comparison
from sqlgain.change.drift import Drift
from sqlgain.change.runs import run_compare, run_drift
from sqlgain.engines.workspace import open_workspace
from sqlgain.io.destination import destination, rows_destination
from sqlgain.io.result_kinds import BREAKDOWN, PAIRS, RANKING, SEGMENTS, SELECTION, TREE, ResultKind
from sqlgain.io.sources import open_source
from sqlgain.options import Options, checked, lists_options
from sqlgain.prepare.classes import class_entropy, read_classes
from sqlgain.prepare.dataset import choose_dataset
from sqlgain.prepare.prepared import Prepared, prepare
from sqlgain.ranking.interactions import Pair, find_pairs
from sqlgain.ranking.scores import Score, ranking_columns, score_attributes
from sqlgain.ranking.selection import Pick, Selection, select_attributes
from sqlgain.rates.breakdown import Bin, break_down, breakdown_columns
from sqlgain.reporting.page import Report, checked_path, write
from sqlgain.reporting.runs import run_report
from sqlgain.results import Record, Records, column_types
from sqlgain.segmenting.segments import Segment, list_segments, segment_columns
from sqlgain.trees.nodes import NODE_COLUMNS
from sqlgain.trees.storage import read_nodes
from sqlgain.trees.training import train
from sqlgain.trees.tree import Tree

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        BreakdownKeywords,
        CompareKeywords,
        DriftKeywords,
        EntropyKeywords,
        GrowKeywords,
        PairsKeywords,
        RankKeywords,
        ReportKeywords,
        SegmentsKeywords,
        SelectKeywords,
    )


@lists_options
def entropy(
    source: object, target: str, *, db: object = None, **options: Unpack[EntropyKeywords]
) -> float:
    """The entropy of the column `target`, in bits unless `base` says otherwise."""
    settings = checked(options, "entropy")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        dataset = choose_dataset(opened, target, settings)
        _, classes = read_classes(workspace, opened, dataset, settings, may_regress=False)
        return class_entropy(workspace, classes, settings.base)


@lists_options
def rank(
    source: object, target: str, *, db: object = None, **options: Unpack[RankKeywords]
) -> Records[Score]:
    """The columns of `source`, from the one that tells most about `target` to the least."""
    settings = checked(options, "rank")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        columns = ranking_columns(segmented=settings.by is not None)
        table = rows_destination(workspace, opened, settings, RANKING, columns)
        scores = score_attributes(prepare(workspace, opened, target, settings, "rank"))
        ranking = Records(columns, scores, workspace.notices, charted=settings.order)
        if table:
            table.write(ranking.rows())
        return ranking


@lists_options
def select(
    source: object, target: str, *, db: object = None, **options: Unpack[SelectKeywords]
) -> Selection:
    """Up to `k` columns that each add something about `target`, in the order picked."""
    settings = checked(options, "select")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        table = rows_destination(workspace, opened, settings, SELECTION, column_types(Pick))
        selection = select_attributes(prepare(workspace, opened, target, settings, "select"))
        if table:
            table.write(selection.rows())
        return selection


@lists_options
def pairs(
    source: object, target: str, *, db: object = None, **options: Unpack[PairsKeywords]
) -> Records[Pair]:
    """The pairs of columns that tell more about `target` together than apart, best first."""
    settings = checked(options, "pairs")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        table = rows_destination(workspace, opened, settings, PAIRS, column_types(Pair))
        found = find_pairs(prepare(workspace, opened, target, settings, "pairs"))
        if table:
            table.write(found.rows())
        return found


@lists_options
def breakdown(
    source: object, target: str, *, db: object = None, **options: Unpack[BreakdownKeywords]
) -> Records[Bin]:
    """Each column's values or intervals, with the rate or mean of `target` in them."""
    return _levels(
        "breakdown", source, target, db, options, BREAKDOWN, breakdown_columns, break_down
    )


@lists_options
def segments(
    source: object, target: str, *, db: object = None, **options: Unpack[SegmentsKeywords]
) -> Records[Segment]:
    """Up to `k` groups of rows in which the rate or mean of `target` is high, best first."""
    return _levels(
        "segments", source, target, db, options, SEGMENTS, segment_columns, list_segments
    )


@lists_options
def grow(
    source: object, target: str, *, db: object = None, **options: Unpack[GrowKeywords]
) -> Tree:
    """A decision tree for `target`, stored as a table if `into` names one."""
    settings = checked(options, "grow")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        table = rows_destination(workspace, opened, settings, TREE, NODE_COLUMNS)
        nodes = train(prepare(workspace, opened, target, settings, "grow"), settings)
        if table:
            table.write([tuple(vars(node).values()) for node in nodes])
        return Tree(nodes, workspace.notices, db, workspace.sql.dialect()["name"])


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
    loaded = _given_tree(tree, db)
    with open_workspace(db, source, settings) as workspace:
        return run_drift(workspace, source, baseline, loaded, settings)


@lists_options
def report(
    source: object,
    target: str | None = None,
    *,
    db: object = None,
    out: str | PathLike[str] | None = None,
    tree: object = None,
    baseline: object = None,
    **options: Unpack[ReportKeywords],
) -> Report:
    """One HTML page that explains `target`, written to the file `out` if one is named.
    With a `tree`, or a tree table, it shows that tree and scores it on `source`. With periods
    given as for `compare`, it explains the change between them."""
    settings = checked(options, "report")
    path = None if out is None else checked_path(out)
    loaded = _given_tree(tree, db)
    with open_workspace(db, source, settings) as workspace:
        html = run_report(workspace, source, target, loaded, baseline, settings)
    if path:
        write(path, html)
    return Report(html, path, tuple(workspace.notices))


def load(table: object, *, db: object = None) -> Tree:
    """The tree stored in a tree table."""
    with open_workspace(db, table, Options()) as workspace:
        opened = open_source(workspace, table, Options(), NODE_COLUMNS, verbatim=True)
        nodes = read_nodes(workspace, opened)
        return Tree(nodes, (), db, workspace.sql.dialect()["name"])


def _given_tree(tree: object, db: object) -> Tree | None:
    return tree if tree is None or isinstance(tree, Tree) else load(tree, db=db)


def _levels(
    call: str,
    source: object,
    target: str,
    db: object,
    options: Mapping[str, object],
    kind: ResultKind,
    columns: Callable[[Prepared], Mapping[str, str]],
    find: Callable[[Prepared], Records[Record]],
) -> Records[Record]:
    """A result of rates or of means. Its `columns` are known only once the target has been read,
    but its place is checked before the work."""
    settings = checked(options, call)
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        destination(workspace, opened, settings, kind)
        prepared = prepare(workspace, opened, target, settings, call)
        table = rows_destination(workspace, opened, settings, kind, columns(prepared))
        found = find(prepared)
        if table:
            table.write(found.rows())
        return found
