"""Choosing the rows that a tree is scored on, and not grown on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.base import working_name
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute, Column
from sqlgain.options import Options
from sqlgain.prepare.dataset import Dataset

_DOING = "Holding rows out"
#: Columns that a statement needs beside the source's and a sort's.
_WORKING_COLUMNS = 10

_Marks = dict[str, str]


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
    sql, marks, columns = workspace.sql, _marks(), dataset.columns(attributes)
    # A mistyped condition is found before any work starts.
    workspace.engine.describe(sql.filtered(dataset.relation, condition))
    marked = workspace.keep(sql.held_where(dataset, columns, condition, marks), _DOING)
    ((kept, held),) = workspace.run(sql.holdout_sizes(dataset, marked, marks))
    if bool(kept) != bool(held):
        raise SqlgainError(
            f"{option('holdout_where')} chooses {'all' if held else 'none'} of the rows that have "
            "a target. Change the condition."
        )
    return _holdout(workspace, dataset, marked, columns, marks)


def hold_out(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Column], share: float
) -> Holdout:
    """A `share` of the rows, which divides no unit."""
    sql, marks, columns = workspace.sql, _marks(), dataset.columns(attributes)
    roles = dataset.columns([])
    order = [*roles, *(column for column in columns if column not in roles)]
    most = sql.dialect()["most_columns"]
    size = most - len(columns) - _WORKING_COLUMNS if most else len(columns)
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    query = sql.sorted_rows(dataset, columns, batches, marks)
    numbered = workspace.keep(query, _DOING)
    group = marks["row"]
    if dataset.unit:
        group = sql.unit_number(dataset.unit, marks)
    elif dataset.unit_pattern:
        group = sql.pattern_number(dataset.unit_pattern)
    drawn = sql.subquery(sql.drawn_rows(numbered, group, marks))
    wanted = round(share * (dataset.rows or 0), 6)
    if dataset.frequency and group == marks["row"]:
        query = sql.held_cases(dataset, drawn, columns, share, wanted, marks)
    else:
        query = sql.held_groups(dataset, drawn, columns, wanted, marks)
    marked = workspace.keep(query, _DOING)
    ((kept, held),) = workspace.run(sql.holdout_sizes(dataset, marked, marks))
    workspace.release(numbered if workspace.is_stored(marked) else "")
    if not (kept and held):
        raise SqlgainError(
            f"There are too few {'units' if dataset.has_units else 'rows'} to hold out a share of "
            f"{share}. Change {option('holdout')}, or leave it out."
        )
    return _holdout(workspace, dataset, marked, columns, marks)


def _marks() -> _Marks:
    prefix = working_name()
    return {name: f"{prefix}_{name}" for name in ("pattern", "row", "group", "draw", "held")}


def _holdout(
    workspace: Workspace, dataset: Dataset, marked: str, columns: Sequence[Column], marks: _Marks
) -> Holdout:
    kept, held = (
        workspace.sql.holdout_side(dataset, marked, columns, marks, is_held)
        for is_held in (False, True)
    )
    return Holdout(marked, marks["held"], kept, held)
