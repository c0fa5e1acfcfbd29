"""Encoded rows, counted apart in each period."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.change.measure import Measure
from sqlgain.counting.rows import EncodedRows
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.growing import HIGH
from sqlgain.trees.routing import Routing

_DOING = "Comparing the periods"
_PERIODS = (0, 1)


class PeriodRows:
    """The rows of node n are kept in the nodes 2n + period of `EncodedRows`. All start in node 0.
    `period` is the coding of the column that tells the period."""

    def __init__(
        self, prepared: Prepared, codings: Sequence[Coding], period: Coding, measure: Measure
    ) -> None:
        self._scorer, self._measure = prepared.workspace.scorer, measure
        self._rows = EncodedRows(prepared, [*codings, period], with_squares=True)
        self._period = self._rows.layout.by_attribute[period.attribute.index]
        self.copy_root(1)

    def copy_root(self, copies: int) -> None:
        """Put every row in each of the first so many nodes. They must all still be in node 0."""
        field = self._period
        splits = [(node, field.word, field.shift, field.mask, 0, 0) for node in _PERIODS]
        routes = [(1 + period, 2 * n + period, 1.0) for period in _PERIODS for n in range(copies)]
        self._rows.route(splits, routes, _DOING, shares=False, is_last=True)

    def route(self, routing: Routing, *, is_last: bool) -> None:
        """Send the rows to the nodes that `routing` numbers."""
        splits, routes = routing.tables(self._rows.layout, counted_only=True)
        # The later period's routes start past every code and branch of the last split.
        *_, mask, _, last_first = splits[-1]
        offset = last_first + max(mask, HIGH) + 1
        self._rows.route(
            [
                (2 * node + period, *reading, first + period * offset)
                for period in _PERIODS
                for node, *reading, first in splits
            ],
            [
                (route + period * offset, 2 * child + period, share)
                for period in _PERIODS
                for route, child, share in routes
            ],
            _DOING,
            shares=False,
            is_last=is_last,
        )

    def moments(self, nodes: int, rows: float) -> str:
        """The scorer's moments (see `sql/queries/changes.sql`) of the first so many `nodes`, which
        have about so many `rows`."""
        sql, numbers = self._scorer.sql, self._measure.numbers
        counts = self._rows.node_counts(2 * nodes, rows, _DOING)
        squares = "squares" if "squares" in self._rows.statistics else "weight"
        if numbers is None:
            prefix = "capped_" if "capped_total" in self._rows.statistics else ""
            return self._scorer.keep(sql.number_moments(counts, prefix, squares), _DOING)
        return self._scorer.keep(
            sql.class_moments(counts, list(enumerate(numbers)), squares), _DOING
        )

    def close(self) -> None:
        self._rows.close()
