"""Drawing a share of the rows to hold out. `sql/queries/holdout.sql` has the method."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sqlgain.engines.base import Row
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Column
from sqlgain.prepare.codings import Coding, Method
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.holdout import DOING, Holdout, Marks, marked_holdout, new_marks
from sqlgain.templates import macros

#: Columns that a statement needs beside the source's and a sort's.
_WORKING_COLUMNS = 10
#: A row's fingerprint is made of so many columns at most, or of enough to have so many bits.
_MOST_COLUMNS, _ENOUGH_BITS = 12, 32
#: A nominal column with more values than this is too slow to look up.
_MOST_LABELS = 250
#: The largest share of the rows that may have one fingerprint, and the most rows that an average
#: one may have. With more, the columns describe something that rows share, such as their product.
_LARGEST_TIE, _AVERAGE_TIE = 2e-4, 1.5


def hold_out(
    workspace: Workspace, dataset: Dataset, codings: Sequence[Coding], share: float
) -> Holdout:
    """A `share` of the rows, which divides no unit."""
    sql, marks, columns = workspace.sql, new_marks(), _columns(dataset, codings)
    wanted = round(share * (dataset.rows or 0), 6)
    if dataset.frequency and not dataset.has_units:
        drawn = _drawn_in_order(workspace, dataset, columns, marks)
        query = sql.held_cases(dataset, drawn, columns, share, wanted, marks)
    else:
        drawn, last = _drawn_groups(workspace, dataset, codings, wanted, marks)
        query = sql.held_groups(dataset, drawn, columns, last, marks)
    # DuckDB marks plain rows again at each reading in less time than it takes to copy them.
    is_view = workspace.scorer is workspace and not dataset.frequency
    marked = sql.subquery(query) if is_view else workspace.keep(query, DOING)
    ((kept, held),) = workspace.run(sql.holdout_sizes(dataset, marked, marks))
    workspace.release(drawn if workspace.is_stored(marked) else "")
    if not (kept and held):
        raise SqlgainError(
            f"There are too few {'units' if dataset.has_units else 'rows'} to hold out a share of "
            f"{share}. Change {option('holdout')}, or leave it out."
        )
    return marked_holdout(workspace, dataset, marked, columns, marks)


def _drawn_groups(
    workspace: Workspace, dataset: Dataset, codings: Sequence[Coding], wanted: float, marks: Marks
) -> tuple[str, int]:
    """The relation of the `drawn_rows`, and the place of the last group to hold out. A large table
    is neither sorted nor copied if a few columns all but tell its rows apart."""
    sql, rows, columns = workspace.sql, dataset.rows or 0, _columns(dataset, codings)
    has_many_groups = rows > sql.exact_rows() and not dataset.has_units

    def last_group(drawn: str) -> Row:
        query = sql.last_held_group(dataset, drawn, wanted, marks, has_many_groups)
        return workspace.run(query, DOING)[0]

    if has_many_groups and (telling := _most_telling(codings)):
        numbered = sql.subquery(sql.fingerprinted_rows(dataset, columns, telling, marks))
        drawn = sql.subquery(sql.drawn_rows(numbered, marks["row"], marks))
        last, largest, average = last_group(drawn)
        if largest <= _LARGEST_TIE * rows and average <= _AVERAGE_TIE:
            return drawn, int(last)
    drawn = _drawn_in_order(workspace, dataset, columns, marks)
    return drawn, int(last_group(drawn)[0])


def _drawn_in_order(
    workspace: Workspace, dataset: Dataset, columns: Sequence[Column], marks: Marks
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
    return workspace.keep(sql.drawn_rows(numbered, group, marks), DOING)


def _columns(dataset: Dataset, codings: Sequence[Coding]) -> list[Column]:
    return dataset.columns([coding.attribute for coding in codings])


def _most_telling(codings: Sequence[Coding]) -> list[Coding]:
    """The numbers and nominal columns that have the most codes."""
    usable = [
        coding
        for coding in codings
        if macros().is_number(coding.attribute.type)
        or (coding.method is Method.VALUE and coding.size <= _MOST_LABELS)
    ]
    telling: list[Coding] = []
    for coding in sorted(usable, key=lambda coding: -coding.size)[:_MOST_COLUMNS]:
        if coding.size > 1 and sum(math.log2(one.size) for one in telling) < _ENOUGH_BITS:
            telling.append(coding)
    return telling
