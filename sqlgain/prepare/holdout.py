"""The rows that a tree is scored on and not grown on, and choosing them by a condition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.base import working_name
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute, Column
from sqlgain.options import Options
from sqlgain.prepare.dataset import Dataset

DOING = "Holding rows out"

Marks = dict[str, str]


@dataclass(frozen=True)
class Holdout:
    """The engine's relations of `all_rows`, of the `kept` ones and of the `held` ones. In all the
    rows, the column `mark` has the number of each row's cases that are held out."""

    all_rows: str
    mark: str
    kept: str
    held: str


def set_aside(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], options: Options
) -> tuple[Dataset, str]:
    """The dataset without the rows that `holdout_where` chooses, and the relation of those."""
    if options.holdout:
        raise SqlgainError(f"Give {option('holdout')} or {option('holdout_where')}, not both.")
    holdout = hold_out_where(workspace, dataset, attributes, options.holdout_where or "")
    kept = workspace.sql.filtered(holdout.all_rows, f"{holdout.mark} = 0")
    return replace(dataset, relation=kept), holdout.held


def hold_out_where(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], condition: str
) -> Holdout:
    sql, marks, columns = workspace.sql, new_marks(), dataset.columns(attributes)
    # A mistyped condition is found before any work starts.
    workspace.engine.describe(sql.filtered(dataset.relation, condition))
    marked = workspace.keep(sql.held_where(dataset, columns, condition, marks), DOING)
    ((kept, held),) = workspace.run(sql.holdout_sizes(dataset, marked, marks))
    if bool(kept) != bool(held):
        raise SqlgainError(
            f"{option('holdout_where')} chooses {'all' if held else 'none'} of the rows that have "
            "a target. Change the condition."
        )
    return marked_holdout(workspace, dataset, marked, columns, marks)


def new_marks() -> Marks:
    prefix = working_name()
    return {name: f"{prefix}_{name}" for name in ("pattern", "row", "group", "draw", "held")}


def marked_holdout(
    workspace: Workspace, dataset: Dataset, marked: str, columns: Sequence[Column], marks: Marks
) -> Holdout:
    kept, held = (
        workspace.sql.holdout_side(dataset, marked, columns, marks, is_held)
        for is_held in (False, True)
    )
    return Holdout(marked, marks["held"], kept, held)
