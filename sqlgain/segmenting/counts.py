"""The counts of rules, kept from one segment's search to the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sqlgain.counting.groups import GroupedRows
from sqlgain.engines.workspace import Workspace

DOING = "Searching for segments"
#: About the share of a rule's rows that one segment takes. It only sizes the counting.
_TAKEN_SHARE = 0.25


class _Counted(NamedTuple):
    """A rule's counts are those of its `number` in `table`, after so many `turns` of taking."""

    table: str
    number: int
    turns: int


class RuleCounts:
    """Most rules come up again in the search for the next segment. Their rows are the same, so only
    those that have been taken since are counted again."""

    def __init__(self, workspace: Workspace, rows: GroupedRows) -> None:
        self._sql, self._scorer, self._rows = workspace.sql, workspace.scorer, rows
        self._counted: dict[frozenset[str], _Counted] = {}

    def of(self, rules: Sequence[Sequence[str]], sizes: Sequence[float]) -> str:
        """The counts that the `counts_by_rule` macro describes. A rule is a list of
        conditions on the codes, and `sizes` has about the number of rows of each."""
        # Before the first turn, no row has one to be chosen by.
        earlier = map(self._counted.get, map(frozenset, rules))
        known = {n: counted for n, counted in enumerate(earlier) if counted and self._rows.turns}
        since = {n: [self._sql.taken_after(counted.turns)] for n, counted in known.items()}
        wanted = [self._sql.all_of([*since.get(n, ()), *rule]) for n, rule in enumerate(rules)]
        rows = sum(size * (_TAKEN_SHARE if n in known else 1) for n, size in enumerate(sizes))
        counts = self._rows.group_counts(wanted, rows, DOING)
        query = self._scorer.sql.updated_counts(counts, known, list(self._rows.statistics))
        table = self._scorer.keep(query, DOING)
        for number, rule in enumerate(rules):
            self._counted[frozenset(rule)] = _Counted(table, number, self._rows.turns)
        return table
