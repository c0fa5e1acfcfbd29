"""The calls that score columns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlgain.engines.workspace import open_workspace
from sqlgain.io.destination import rows_destination
from sqlgain.io.result_kinds import PAIRS, RANKING, SELECTION
from sqlgain.io.sources import open_source
from sqlgain.options import checked, lists_options
from sqlgain.prepare.classes import class_entropy, read_classes
from sqlgain.prepare.dataset import choose_dataset
from sqlgain.prepare.prepared import prepare
from sqlgain.ranking.interactions import Pair, find_pairs
from sqlgain.ranking.scores import Score, ranking_columns, score_attributes
from sqlgain.ranking.selection import Pick, Selection, select_attributes
from sqlgain.results import Records, column_types

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        EntropyKeywords,
        PairsKeywords,
        RankKeywords,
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
