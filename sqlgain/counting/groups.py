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
        """The `counts_by_rule` of `rules`, which are SQL on the codes and have about so many `rows`
        in all."""
        sql, scorer_sql, whole = self._sql, self._workspace.scorer.sql, self._rows
        divided = sql.rows_by_rules(whole, self.layout, self._amounts, rules, self.turns)
        is_read_once = self.layout.words <= sql.dialect()["words_per_scan"]
        self._rows = sql.subquery(divided) if is_read_once else self._workspace.keep(divided, doing)
        try:
            counted_rows = min(rows, self._prepared.classes.rows)
            counts = self.node_counts(2 * (2 ** len(rules) - 1), counted_rows, doing)
        finally:
            divided_rows, self._rows = self._rows, whole
        if self._workspace.is_stored(whole):
            self._release_spent()
        # The counts may not be read until the caller stores them.
        self._spent.append(divided_rows)
        by_rule = scorer_sql.counts_by_rule(counts, len(rules), list(self.statistics))
        return str(scorer_sql.subquery(by_rule))
