"""Putting an algorithm's ways of splitting together into the statement that scores a level."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.prepare.classes import Classes
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.dataset import Dataset
from sqlgain.templates import macros
from sqlgain.trees.presets import Rules

#: C4.5 leaves an attribute out of the average gain if it has this many values per row.
_MANY_VALUES = 0.3


@dataclass(frozen=True)
class _Table:
    """The `table` of `sql/queries/splits.sql`."""

    classes: int
    weight_scale: float
    many_valued: list[int]
    lasting_cuts: dict[int, tuple[int, ...]]


class Splitter:
    def __init__(
        self,
        dataset: Dataset,
        codings: Sequence[Coding],
        classes: Classes,
        rules: Rules,
        statistics: Sequence[str],
    ) -> None:
        self._sql, self._dataset, self._rules = macros(), dataset, rules
        self._are_paired = "tally" in statistics
        #: Those that the `query` gives for each class.
        self.statistics = ["row_count", "weight"] if self._are_paired else statistics
        self._kinds = [(coding.attribute.index, int(coding.is_numeric)) for coding in codings]
        self._numeric = [coding for coding in codings if coding.is_numeric]
        self._has_nominal = len(self._numeric) < len(codings)
        many_valued = [
            coding.attribute.index
            for coding in codings
            if not coding.is_numeric and coding.size >= _MANY_VALUES * classes.rows - 1e-6
        ]
        self._table = _Table(
            len(classes.labels),
            rules.weight_scale,
            many_valued if len(many_valued) < len(codings) else [],
            {c.attribute.index: c.lasting_cuts for c in codings if c.lasting_cuts is not None},
        )
        self._steps = self._two_way_steps() if rules.groups else self._classic_steps()
        merits = self._sql.split_merits("splits", rules, self._table)
        if rules.needs_gain:
            merits = self._sql.c45_merits(merits, rules, self._table)
        ordered = "ordered_values" if rules.groups and self._has_nominal else None
        self._best = self._sql.best_splits("level_counts", merits, ordered, rules, statistics)
        if self._are_paired:
            self._best = self._sql.unpaired(self._best)

    def query(self, counts: str) -> str:
        """The `best_splits` of the nodes that the scorer's relation `counts` has."""
        level = ("level_counts", self._sql.counts_with_kinds(counts, self._kinds))
        return str(self._sql.with_steps([level, *self._steps], self._best))

    def _two_way_steps(self) -> list[tuple[str, str]]:
        sql, rules, table = self._sql, self._rules, self._table
        counts = sql.scored_counts(self._dataset, "level_counts")
        statistics = sql.scored_statistics(sql.measure_of(self._dataset))
        amounts, splits = sql.telling_class_amounts, sql.two_way_splits
        if self._dataset.center is not None:
            amounts, splits = sql.mean_amounts, sql.variance_splits
        elif table.classes == 2:
            counts = sql.two_class_counts("level_counts", self._are_paired)
            amounts, statistics = sql.first_class_amounts, ["weight_0", "weight_1"]
        else:
            statistics = ["class", *statistics]
        steps, placed, value_counts = [], [sql.placed_numbers(counts, statistics)], None
        if any(coding.has_missing for coding in self._numeric):
            placed.append(sql.placed_missing_last(counts, statistics))
        if self._has_nominal:
            steps.append(
                ("ordered_values", sql.ordered_values(amounts(counts, rules), rules, table))
            )
            placed.append(sql.placed_values(counts, "ordered_values", statistics))
            value_counts = sql.value_counts("ordered_values")
        all_placed = sql.subquery(sql.union_all(placed))
        return [*steps, ("splits", splits(all_placed, value_counts, rules, table))]

    def _classic_steps(self) -> list[tuple[str, str]]:
        sql, rules, table = self._sql, self._rules, self._table
        conditions = (sql.c45_conditions if rules.missing == "shared" else sql.id3_conditions)(
            rules, table
        )
        splits = []
        if self._numeric:
            query = sql.threshold_splits(
                "level_counts", "totals", conditions["threshold"], rules, table
            )
            splits.append(sql.subquery(query))
        if self._has_nominal:
            splits.append(sql.value_splits("level_counts", "totals", conditions["values"], rules))
        return [
            ("totals", sql.attribute_totals("level_counts", rules)),
            ("splits", sql.union_all(splits)),
        ]
