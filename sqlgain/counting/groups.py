"""Counting groups of rows that may overlap, all in one pass."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.counting.rows import EncodedRows


class GroupedRows(EncodedRows):
    """Encoded rows that are never routed. Each count chooses its groups afresh. Rows may be taken,
    in `turns` that are numbered from 1."""

    turns = 0

    def take(self, rule: str, doing: str) -> None:
        """In a new turn, take the free rows that meet `rule`, which is SQL on the codes."""
        self._spent.append(self._rows)
        query = self._sql.taken_rows(self._rows, self.layout, self._amounts, rule, self.turns)
        self._rows = self._workspace.keep(query, doing)
        self.turns += 1

    def group_counts(self, rules: Sequence[str], rows: float, doing: str) -> str:
        """The counts of the nodes that the `rows_by_rule` macro makes, which have about so many
        `rows` in all. `rules` are SQL on the codes."""
        sql, whole = self._sql, self._rows
        divided = sql.rows_by_rule(whole, self.layout, self._amounts, rules, self.turns)
        self._rows = sql.subquery(divided)
        try:
            counts = self.node_counts(2 * len(rules), rows, doing)
        finally:
            self._rows = whole
        if self._workspace.is_stored(whole):
            self._release_spent()
        return counts
