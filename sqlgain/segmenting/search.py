"""The search for segments: one beam search for each, on the rows that the earlier ones left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlgain.counting.groups import GroupedRows
from sqlgain.io.columns import family
from sqlgain.options import Options
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.outcome import read_outcome
from sqlgain.segmenting.counts import DOING, RuleCounts

#: The `rules` of the macros in `sql/queries/segments.sql`.
_RULES = {
    # How many rules are refined in one pass over the rows.
    "beam": 6,
    # The longest lists of values.
    "most_kept": 6,
    "most_left_out": 3,
    # The part of its cost that a rule's quality pays, so that a condition must earn its place.
    "penalty": 0.5,
    # The nats of evidence that a segment needs beyond its cost.
    "margin": 3.0,
    # The same for each of its conditions, against the rows that the condition drops.
    "condition_margin": 2.0,
    # The largest share of a segment that earlier ones may hold, and its Jaccard index with them.
    "most_taken": 0.5,
    "most_overlap": 0.3,
}


class Test(NamedTuple):
    """A condition on an attribute's codes, as the `range_conditions` and `list_conditions` macros
    give it."""

    attribute: int
    kind: str
    codes: Sequence[int | None]


@dataclass(frozen=True)
class Rule:
    """Some `tests`, with their sums from the `refinements` macro. If the first test did not beat
    chance alone, `doubt` is its cost."""

    tests: tuple[Test, ...]
    doubt: float | None
    cost: float
    score: float
    weight: float
    total: float
    exact_total: float
    new_weight: float
    new_total: float


class Search:
    """`outcome` describes the rows that are searched."""

    def __init__(
        self, prepared: Prepared, rows: GroupedRows, positive: str | None, options: Options
    ) -> None:
        self._scorer, self._sql = prepared.workspace.scorer, prepared.workspace.sql
        self._rows, self._row_count, self._options = rows, prepared.classes.rows, options
        self._kinds = [_kind(field.coding) for field in rows.layout.fields]
        self._found: list[Rule] = []
        self._rule_counts = RuleCounts(prepared.workspace, rows)
        self._root_counts = self._rule_counts.of([[]], [self._row_count])
        self.outcome = read_outcome(prepared, self._root_counts, positive)

    def run(self) -> list[Rule]:
        """The segments, in the order found."""
        while len(self._found) < self._options.k and (rule := self._next_segment()):
            self._found.append(rule)
            if len(self._found) < self._options.k:
                self._rows.take(self._sql.all_of(list(map(self._test_sql, rule.tests))), DOING)
        return self._found

    def _next_segment(self) -> Rule | None:
        weight, total = self.outcome.weight, self.outcome.weight * self.outcome.mean
        new_weight = weight - sum(rule.new_weight for rule in self._found)
        new_total = total - sum(rule.new_total for rule in self._found)
        root = Rule(
            (), None, 0, 0, weight, total, weight * self.outcome.exact_mean, new_weight, new_total
        )
        beam, segments = [root], []
        while beam and len(beam[0].tests) < self._options.max_conditions:
            best, promising = self._refine(beam, root)
            segments += best
            beam = _varied(promising)[: int(_RULES["beam"])]
        segments.sort(key=lambda rule: -rule.score)
        return next(filter(self._needs_first_test, segments), None)

    def _needs_first_test(self, rule: Rule) -> bool:
        """Whether the first test beats chance: alone, or else in the rows that the others keep."""
        if rule.doubt is None:
            return True
        counts = self._counts([rule.tests[1:], rule.tests], [rule.weight] * 2)
        cells = self._cells(counts, [])
        query = self._scorer.sql.narrowing_beats_chance(cells, rule.doubt, self.outcome, _RULES)
        return self._scorer.run(query, DOING) == [(True,)]

    def _refine(self, beam: Sequence[Rule], root: Rule) -> tuple[list[Rule], list[Rule]]:
        """Of the rules with one more condition: the best segment if any, and the most promising."""
        sql, outcome = self._scorer.sql, self.outcome
        if beam[0] is root and not self._found:
            counts = self._root_counts
        else:
            counts = self._counts([rule.tests for rule in beam], [rule.weight for rule in beam])
        used = [(n, test.attribute) for n, rule in enumerate(beam) for test in rule.tests]
        query = sql.refinements(
            self._cells(counts, used),
            [(n, rule.cost) for n, rule in enumerate(beam)],
            len(self._kinds),
            {"weight": root.new_weight, "mean": root.new_total / root.new_weight},
            outcome,
            {**_RULES, "min_share": self._options.min_share},
            beam[0] is root,
        )
        best: list[Rule] = []
        promising: list[Rule] = []
        for row in self._scorer.run(query, DOING):
            is_segment, parent, attribute, kind, codes, beats_chance, cost, *sums = row
            doubt = beam[parent].doubt if beats_chance else cost
            tests = (*beam[parent].tests, Test(attribute, kind, codes))
            (best if is_segment else promising).append(Rule(tests, doubt, cost, *sums))
        return best, promising

    def _cells(self, counts: str, used: Sequence[tuple[int, int]]) -> str:
        sql, has_squares = self._scorer.sql, "squares" in self._rows.statistics
        return str(sql.parent_cells(counts, self._kinds, used, self.outcome, has_squares))

    def _counts(self, groups: Sequence[Sequence[Test]], weights: Sequence[float]) -> str:
        """The counts of `groups`, which have about these `weights`."""
        rules = [[self._test_sql(test) for test in tests] for tests in groups]
        sizes = [self._row_count * weight / self.outcome.weight for weight in weights]
        return self._rule_counts.of(rules, sizes)

    def _test_sql(self, test: Test) -> str:
        field = self._rows.layout.by_attribute[test.attribute]
        if test.kind in ("in", "not in"):
            return str(self._sql.has_code(field, test.codes, test.kind == "not in"))
        first, last = test.codes
        or_missing = test.kind == "range or missing"
        return str(self._sql.has_code_between(field, first or 1, last or field.mask, or_missing))


def _kind(coding: Coding) -> tuple[int, bool, bool]:
    """A row of the `kinds` of the `parent_cells` macro. Nobody can act on a spell in the past, so a
    date has one bound at most."""
    type_ = coding.attribute.type
    is_moment = family(type_) == "temporal" and type_ not in ("time", "interval")
    return coding.attribute.index, coding.is_numeric, not is_moment


def _varied(rules: Sequence[Rule]) -> list[Rule]:
    """The first of `rules` for each set of attributes."""
    firsts: dict[frozenset[int], Rule] = {}
    for rule in rules:
        firsts.setdefault(frozenset(test.attribute for test in rule.tests), rule)
    return list(firsts.values())
