"""Counting groups of rows that may overlap, all in one pass."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.counting.rows import EncodedRows


class GroupedRows(EncodedRows):
    """Encoded rows that are never routed. Each count chooses its groups afresh."""

    def group_counts(
        self, rules: Sequence[str], taken: Sequence[str], rows: float, doing: str
    ) -> str:
        """The counts of the nodes that the `rows_by_rule` macro makes, which have about so many
        `rows` in all. `rules` and `taken` are SQL on the codes."""
        sql, whole = self._sql, self._rows
        self._rows = sql.subquery(sql.rows_by_rule(whole, self.layout, self._amounts, rules, taken))
        try:
            return self.node_counts(2 * len(rules), rows, doing)
        finally:
            self._rows = whole
