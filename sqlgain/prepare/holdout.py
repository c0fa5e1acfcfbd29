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
#: So many numbers may make a row's fingerprint, which at most this share of the rows may share.
_MOST_NUMBERS, _LARGEST_TIE = 4, 2e-4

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
    wanted = round(share * (dataset.rows or 0), 6)
    if dataset.frequency and not dataset.has_units:
        drawn = _drawn_in_order(workspace, dataset, columns, marks)
        marked = workspace.keep(
            sql.held_cases(dataset, drawn, columns, share, wanted, marks), _DOING
        )
        workspace.release(drawn if workspace.is_stored(marked) else "")
    else:
        drawn, last = _drawn_groups(workspace, dataset, columns, wanted, marks)
        marked = sql.subquery(sql.held_groups(dataset, drawn, columns, last, marks))
    ((kept, held),) = workspace.run(sql.holdout_sizes(dataset, marked, marks))
    if not (kept and held):
        raise SqlgainError(
            f"There are too few {'units' if dataset.has_units else 'rows'} to hold out a share of "
            f"{share}. Change {option('holdout')}, or leave it out."
        )
    return _holdout(workspace, dataset, marked, columns, marks)


def _drawn_groups(
    workspace: Workspace, dataset: Dataset, columns: Sequence[Column], wanted: float, marks: _Marks
) -> tuple[str, int]:
    """The relation of the `drawn_rows`, and the place of the last group to hold out. A large table
    is neither sorted nor copied if its numbers all but tell its rows apart."""
    sql, rows, roles = workspace.sql, dataset.rows or 0, dataset.columns([])
    numbers = [c for c in columns if c not in roles and sql.is_number(c.type)][:_MOST_NUMBERS]
    has_many_groups = rows > sql.exact_rows() and not dataset.has_units

    def last_and_largest(drawn: str) -> tuple[int, float]:
        query = sql.last_held_group(dataset, drawn, wanted, marks, has_many_groups)
        ((last, largest),) = workspace.run(query, _DOING)
        return int(last), largest

    if numbers and has_many_groups:
        numbered = sql.subquery(sql.fingerprinted_rows(dataset, columns, numbers, marks))
        drawn = sql.subquery(sql.drawn_rows(numbered, marks["row"], marks))
        last, largest = last_and_largest(drawn)
        if largest <= _LARGEST_TIE * rows:
            return drawn, last
    drawn = _drawn_in_order(workspace, dataset, columns, marks)
    return drawn, last_and_largest(drawn)[0]


def _drawn_in_order(
    workspace: Workspace, dataset: Dataset, columns: Sequence[Column], marks: _Marks
) -> str:
    """A working table of the `drawn_rows`, which are numbered in sorted order."""
    sql, roles = workspace.sql, dataset.columns([])
    order = [*roles, *(column for column in columns if column not in roles)]
    most = sql.dialect()["most_columns"]
    size = most - len(columns) - _WORKING_COLUMNS if most else len(columns)
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    numbered = sql.subquery(sql.sorted_rows(dataset, columns, batches, marks))
    group = marks["row"]
    if dataset.unit:
        group = sql.unit_number(dataset.unit, marks)
    elif dataset.unit_pattern:
        group = sql.pattern_number(dataset.unit_pattern)
    return workspace.keep(sql.drawn_rows(numbered, group, marks), _DOING)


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
