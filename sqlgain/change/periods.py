"""Two periods as one source, so that they are prepared together and share their bins and codes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sqlgain.change.baseline import open_both, stacked
from sqlgain.engines.base import working_name
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Column
from sqlgain.io.sources import Source, open_source
from sqlgain.options import Options
from sqlgain.text import rows_text

PERIODS = ("before", "after")
#: A comment, a string, a quoted name, a word, or any other character.
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|(['"`])(?:\1\1|(?!\1).)*\1|\w+|\S""", re.DOTALL)


class _SourceWithPeriod(Source):
    """Its last column is the period, which messages must not offer to the user."""

    def column(self, name: object) -> Column:
        if self.find(name) is None:
            return Source(**{**_fields_of(self), "columns": self.columns[:-1]}).column(name)
        return super().column(name)


def _fields_of(source: Source) -> dict[str, Any]:
    return {one.name: getattr(source, one.name) for one in fields(source)}


@dataclass(frozen=True)
class Periods:
    """`source` has the rows of both periods, and its `column` is 0 before and 1 after. The
    conditions choose the periods by the columns named in `defining`. `unmatched` says of each
    column that only one of two sources can supply why it is not in `source`."""

    source: Source
    column: Column
    defining: frozenset[str] = frozenset()
    unmatched: Mapping[str, str] = field(default_factory=dict)

    def applicable(self, options: Options) -> Options:
        """`options` without the mentions of columns that are not in `source`."""
        gone = {name.casefold() for name in self.unmatched}

        def kept(option_name: str) -> tuple[str, ...]:
            return tuple(n for n in getattr(options, option_name) if n.casefold() not in gone)

        columns = None if options.columns is None else kept("columns")
        nominal, numeric, exclude = kept("nominal"), kept("numeric"), kept("exclude")
        return replace(options, columns=columns, nominal=nominal, numeric=numeric, exclude=exclude)


def open_periods(
    workspace: Workspace,
    source: object,
    baseline: object,
    options: Options,
    target: str | None = None,
) -> Periods:
    """The periods that `before` and `after` choose in `source`, or else `baseline` and `source`."""
    before, after = options.before, options.after
    if baseline is not None and before is None and after is None:
        column = _period_column()
        earlier, later = open_both(workspace, baseline, source, options, target)
        both, unmatched = stacked(workspace, earlier, later, column, options, target)
        return Periods(_SourceWithPeriod(**_fields_of(both)), column, unmatched=unmatched)
    if baseline is not None or before is None or after is None:
        raise SqlgainError(
            f"Say what to compare: either two conditions, {option('before')} and "
            f"{option('after')}, or a second source, {option('baseline')}."
        )
    opened = open_source(workspace, source, options, target=target)
    _check_conditions(workspace, opened, before, after)
    marked, column = with_period(workspace, opened, before, after)
    return Periods(marked, column, _defining_columns(opened, before, after))


def with_period(
    workspace: Workspace, source: Source, before: str, after: str
) -> tuple[Source, Column]:
    """The rows of `source` that meet either condition, and the new column that says which."""
    column = _period_column()
    relation = workspace.sql.rows_in_periods(source.relation, before, after, column.name)
    marked = replace(source, relation=relation, columns=(*source.columns, column))
    return _SourceWithPeriod(**_fields_of(marked)), column


def _period_column() -> Column:
    return Column(working_name(), "integer", "integer")


def _check_conditions(workspace: Workspace, source: Source, before: str, after: str) -> None:
    query = workspace.sql.period_sizes(source.relation, before, after)
    # A mistyped condition is found before it can fail the caller's transaction.
    workspace.engine.describe(workspace.sql.subquery(query))
    ((*sizes, in_both),) = workspace.run(query, "Finding the periods")
    for name, size in zip(PERIODS, sizes, strict=True):
        if not size:
            raise SqlgainError(
                f"{source.title} has no rows that meet {option(name)}. Change the condition."
            )
    if in_both:
        raise SqlgainError(
            f"{option('before')} and {option('after')} both choose {rows_text(in_both)}. "
            "Change the conditions, so that no row is in both."
        )


def empty_period(period: int, needed: str) -> SqlgainError:
    return SqlgainError(
        f'No row of the "{PERIODS[period]}" period has {needed}. Check the rows that it is given.'
    )


def _defining_columns(source: Source, before: str, after: str) -> frozenset[str]:
    """The columns that the conditions name, but for those in a clause that both have."""
    names = set()
    for clause in _clauses(before) ^ _clauses(after):
        for token, following in zip(clause, [*clause[1:], " "], strict=True):
            if token[0] in '"`':
                names.add(token[1:-1].replace(token[0] * 2, token[0]))
            # These are no columns: month(...), date '...', and month from ...
            elif token.isidentifier() and following[0] not in "('" and following != "from":
                names.add(token)
    return frozenset(column.name for column in source.columns if column.name.lower() in names)


def _clauses(condition: str) -> set[tuple[str, ...]]:
    """The tokens between one AND and the next. All but strings are in lower case."""
    clauses: list[list[str]] = [[]]
    for match in _TOKEN.finditer(condition):
        token = match[0] if match[1] == "'" else match[0].lower()
        if token == "and":
            clauses.append([])
        elif not token.startswith(("--", "/*")):
            clauses[-1].append(token)
    return {tuple(clause) for clause in clauses if clause}
