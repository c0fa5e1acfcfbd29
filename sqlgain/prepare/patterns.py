"""The search for the columns that the rows of a unit share.

Such rows share a pattern, which is their values in those columns, and their target too. So do
the rows of a real rule. Two things tell them apart. A rule gives neighbouring patterns the same
target, and noise does not. And if the table has most of the patterns that its values could form, as
a truth table does, later rows will have the same ones, so there is no harm in learning them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.prepare.dataset import Dataset

DOING = "Looking for repeated rows"
#: A larger table is searched in a slice of about a third as many rows.
MOST_ROWS = 45_000
#: A slice names at most so many values of a nominal column.
_MOST_LABELS = 200
#: With fewer patterns that repeat, or fewer neighbours that differ, nothing can be told.
_FEWEST_REPEATED, _FEWEST_DISAGREEMENTS = 8, 2.5
#: Of the variance between neighbours: the most that may lie within units, for classes and for a
#: measurement. Coarse columns give some units one pattern, but honest ones often explain a number.
_MOST_WITHIN, _ALL_BUT_CONSTANT = 0.45, 0.05
#: The variance between neighbours must be this share of the whole, or else there is a rule.
_LEAST_BETWEEN = 0.25
#: So many patterns may be this share of the possible ones. Fewer must be a much smaller share.
_MANY_PATTERNS, _MOST_FILL = 50, 0.8
#: Rows that agree in all columns are copies, rule or not, if they fill this little.
_COPIES_FILL = 0.01


@dataclass(frozen=True)
class Candidate:
    """An attribute, with its row of the `value_dispersions` macro."""

    attribute: Attribute
    values: int
    entropy: float
    dispersion: float
    divisor: int
    is_fractional: bool

    def stands_out(self, deviations: float) -> bool:
        """Whether the dispersion is so many standard deviations above that of chance."""
        return self.dispersion > 1 + deviations * math.sqrt(3 / (self.values - 1))


@dataclass(frozen=True)
class Patterns:
    """The patterns of some `columns`, with their row of the `pattern_summary` macro."""

    columns: Sequence[Candidate]
    repeated: float = 0
    repeats: float = 0
    largest: float = 0
    squared_error: float = 0
    within: float = 0
    between: float = 0
    overall: float = 0
    disagreements: float = 0

    @property
    def agreeing_repeats(self) -> float:
        """The repeats, less those that differ as neighbours would. It is highest for the very
        columns that units share: one too few merges units, and one too many divides them."""
        return round(self.repeats - self.squared_error / self.between, 4) if self.between else 0

    @property
    def is_erratic_measurement(self) -> bool:
        """Whether the pattern is a lone fractional number whose neighbouring values are unrelated.
        That could have any value, so the table has few of the possible ones."""
        is_measurement = len(self.columns) == 1 and self.columns[0].is_fractional
        return (
            is_measurement
            and self.repeated >= 20
            and abs(self.between - self.overall) < self.overall / 2
        )

    def has_noise_between(self, most_within: float) -> bool:
        """Whether the rows of a pattern agree, where those of neighbouring patterns do not."""
        return (
            self.repeated >= _FEWEST_REPEATED
            and self.disagreements >= _FEWEST_DISAGREEMENTS
            and self.disagreements * self.repeats / self.repeated >= 12
            and self.between >= _LEAST_BETWEEN * self.overall
            and self.within <= most_within * min(self.between, self.overall)
        )


def total_entropy(columns: Sequence[Candidate]) -> float:
    """The logarithm of the number of patterns that the columns could form."""
    return sum(column.entropy for column in columns)


class UnitSearch:
    """A search for the columns that units share, among the table's rows or a slice of them."""

    def __init__(
        self,
        workspace: Workspace,
        dataset: Dataset,
        candidates: Sequence[Candidate],
        outcomes: str,
        half: Sequence[int],
    ) -> None:
        self._workspace, self._candidates, self._outcomes = workspace, candidates, outcomes
        self._dataset, self._half = replace(dataset, segment=None), half
        self._most_within = _MOST_WITHIN if dataset.center is None else _ALL_BUT_CONSTANT
        self._rows, self._cases, self._is_whole = "", 0.0, False

    @property
    def rows(self) -> str | None:
        """The relation of the `outcome_rows` that `units` searched, if it could read any."""
        return self._rows if self._is_whole else None

    def close(self) -> None:
        self._workspace.release(self._rows)

    def units(self) -> Patterns | None:
        found = None
        if any(self._read(relation) and self._cases <= MOST_ROWS for relation in self._slices()):
            found = self._best()
            is_slice = self._cases < (self._dataset.rows or 0)
            # A slice of few different rows shows too little. The whole table then has few, too.
            if not found and is_slice and self._has_few_patterns():
                found = self._best() if self._read(self._dataset.relation, merged=True) else None
        return found

    def _read(self, relation: str, *, merged: bool = False) -> bool:
        """Store the rows to search, with equal ones `merged` or not. It fails if there are none, or
        too many: those that a limit lets through depend on the order in which they are read."""
        workspace, sql = self._workspace, self._workspace.sql
        attributes = [column.attribute for column in self._candidates]
        query = sql.outcome_rows(replace(self._dataset, relation=relation), attributes, self._half)
        if merged:
            query = sql.merged_outcome_rows(sql.subquery(query), attributes)
        workspace.release(self._rows)
        self._rows = workspace.keep(sql.select_all(sql.subquery(query), MOST_ROWS + 1), DOING)
        ((rows, self._cases),) = workspace.run(sql.case_count(self._rows))
        self._is_whole = bool(0 < rows <= MOST_ROWS)
        return self._is_whole

    def _has_few_patterns(self) -> bool:
        finest = self._measured(self._candidates)
        is_constant = finest.within <= _ALL_BUT_CONSTANT * finest.overall + 1e-9
        return is_constant and self._cases - finest.repeats < _MANY_PATTERNS

    def _best(self) -> Patterns | None:
        trials = [one for one in self._ever_finer() if one.repeats >= self._cases / 20]
        # Units may be seen through a column too few, and then agree only in part.
        promising = [one for one in trials if one.has_noise_between(self._most_within + 0.25)]
        copies = [one for one in trials if len(one.columns) == len(self._candidates)]
        if promising:
            best = self._improved(max(reversed(promising), key=lambda one: one.agreeing_repeats))
            for found in (best, *copies):
                if self._are_units(found) and not self._is_complete(found):
                    return found
        return next(filter(self._are_plain_copies, copies), None)

    def _slices(self) -> Iterator[str]:
        """Ever smaller parts of the table. Each has all the rows with some values of the first
        columns, so it has whole units. Columns that go together make it larger than was planned."""
        workspace, scorer, rows = self._workspace, self._workspace.scorer, self._dataset.rows or 0
        if rows <= MOST_ROWS:
            yield self._dataset.relation
            return
        for caution in (3, 24, 200):
            wanted, conditions = MOST_ROWS / caution / rows, []
            for attribute in (column.attribute for column in self._candidates):
                query = scorer.sql.middle_values(self._outcomes, attribute.index, wanted)
                values = scorer.run(query)[: _MOST_LABELS if attribute.kind == "nominal" else None]
                if not values:
                    continue
                conditions.append(workspace.sql.has_one_of(attribute, values))
                wanted /= round(sum(share for *_, share in values), 12)
                if wanted > 0.5:
                    yield workspace.sql.filtered(self._dataset.relation, " and ".join(conditions))
                    break

    def _ever_finer(self) -> Iterator[Patterns]:
        """The patterns of more and more of the first columns, for as long as units may yet show."""
        depth, patterns = 0, 1.0
        while depth < len(self._candidates):
            # Columns that cannot yet tell most rows apart are added together.
            room = math.log(self._cases / 2 / patterns) - self._candidates[depth].entropy
            depth += 1
            while depth < len(self._candidates) and self._candidates[depth].entropy <= room:
                room, depth = room - self._candidates[depth].entropy, depth + 1
            trial = self._measured(self._candidates[:depth])
            yield trial
            patterns = self._cases - trial.repeats
            is_chance = patterns > self._cases / 2 and trial.within > 0.9 * trial.between
            if is_chance or trial.repeated < _FEWEST_REPEATED < patterns / 2:
                return

    def _improved(self, best: Patterns) -> Patterns:
        """`best`, with each column in turn left out if that is clearly better, and else put in.
        Merging a few units that happen to agree is not clearly better."""
        for column in self._candidates:
            columns = [c for c in self._candidates if (c in best.columns) != (c is column)]
            if columns:
                trial = self._measured(columns)
                finer, coarser = (best, trial) if column in best.columns else (trial, best)
                gain = coarser.agreeing_repeats - finer.agreeing_repeats
                best = coarser if gain > (self._cases - finer.repeats) / 10 else finer
        return best

    def _measured(self, columns: Sequence[Candidate]) -> Patterns:
        query = self._workspace.sql.pattern_summary(self._rows, [c.attribute for c in columns])
        (summary,) = self._workspace.run(query, DOING)
        # The last digits depend on the order of parallel sums.
        return Patterns(columns, *(round(float(number or 0), 9) for number in summary))

    def _are_units(self, found: Patterns) -> bool:
        """Two units can have one pattern and differ, the more often the fewer are possible."""
        most_within = min(self._most_within, 0.1 + 4 * self._fill(found, found.columns))
        is_constant = found.within < 0.1 * found.between
        are_whole_rows = len(found.columns) + 1 >= len(self._candidates)
        return (
            found.has_noise_between(most_within)
            and found.repeats >= self._cases / (8 if is_constant else 2)
            and self._pattern_count(found) >= 5 * len(self._dataset.classes or ())
            and self._are_sparse(found, _MOST_FILL)
            and (are_whole_rows or not self._may_be_kinds(found))
        )

    def _may_be_kinds(self, found: Patterns) -> bool:
        """Whether rows that differ in several other columns may be real kinds, such as species.
        Those are few or large. Or they never clash, where units would have met by chance."""
        fewest = max(_MANY_PATTERNS, math.sqrt(self._dataset.rows or 0))
        expected_clashes = found.disagreements * self._fill(found, found.columns) / 2
        return (
            self._pattern_count(found) < fewest
            or found.largest >= self._cases / 10
            or (expected_clashes >= 3 and not found.within)
        )

    def _are_plain_copies(self, found: Patterns) -> bool:
        """Whether rows that agree in all columns are copies, though their target follows a rule."""
        return (
            found.repeated >= _MANY_PATTERNS
            and found.repeats >= self._cases / 3
            and found.within < _ALL_BUT_CONSTANT * found.overall
            and self._are_sparse(found, _COPIES_FILL)
        )

    def _are_sparse(self, found: Patterns, most_fill: float) -> bool:
        """Whether the table has few of the possible patterns. One that fills a quarter of the rows
        is a placeholder, and the values of a declared column are causes."""
        patterns = self._pattern_count(found)
        most_fill *= min(1, patterns / _MANY_PATTERNS) ** 2
        return (
            (self._fill(found, found.columns) <= most_fill or found.is_erratic_measurement)
            and found.largest < self._cases / 4
            and not any(c.attribute.declared and c.values == patterns for c in found.columns)
        )

    def _is_complete(self, found: Patterns) -> bool:
        """Whether most patterns are there after all, but for columns that follow from the others,
        as a plan's price does. Where all follow from one column, that one names the units."""
        needed = list(found.columns)
        for column in sorted(found.columns, key=lambda column: -column.entropy):
            others = [other for other in needed if other is not column]
            if others and self._measured(others).repeats == found.repeats:
                needed = others
        return len(needed) > 1 and self._fill(found, needed) > _MOST_FILL

    def _fill(self, found: Patterns, columns: Sequence[Candidate]) -> float:
        """The table's patterns, as a share of those that `columns` could form."""
        return self._pattern_count(found) * math.exp(-total_entropy(columns))

    def _pattern_count(self, found: Patterns) -> float:
        """How many the whole table has."""
        return (self._cases - found.repeats) * ((self._dataset.rows or 0) / self._cases)
