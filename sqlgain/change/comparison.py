"""The parts that account for the change in a measure between two periods."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlgain.change.counting import PeriodRows
from sqlgain.change.kinds import is_code
from sqlgain.change.measure import Measure, choose_measure
from sqlgain.change.periods import Periods, empty_period
from sqlgain.change.rules import conditions_of, part_text
from sqlgain.change.search import Search, Totals
from sqlgain.change.wording import summary
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.options import Options
from sqlgain.prepare.codings import Coding, read_codings, read_facts
from sqlgain.prepare.prepared import Prepared, prepare
from sqlgain.results import Records, column_types
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.presets import rules_for
from sqlgain.trees.tabulate import tabulate
from sqlgain.trees.wording import PlainTest

#: The digits of a sum that do not depend on the order in which it is added up.
_DIGITS = 14


@dataclass(frozen=True)
class Part:
    """One row of a comparison. docs/change.md explains the fields."""

    rule_text: str
    rule_sql: str
    rows_before: float
    rows_after: float
    value_before: float | None
    value_after: float | None
    mix_effect: float
    rate_effect: float
    contribution: float


class Comparison(Records[Part]):
    """The parts, the largest contribution first, with each one's `conditions` in the same order.
    `measure` is rate, mean or sum: of the class `positive` if there is one, or else of `target`.
    Over all the rows, it went from `value_before` to `value_after`. That change is
    `within_chance` if the luck of the rows could have made it."""

    def __init__(
        self,
        parts: Iterable[tuple[Part, tuple[PlainTest, ...]]],
        notices: Iterable[str],
        target: str,
        measure: Measure,
        values: Sequence[float],
        within_chance: bool,
    ) -> None:
        ordered = sorted(parts, key=lambda pair: -float(f"{abs(pair[0].contribution):.8g}"))
        super().__init__(column_types(Part), (part for part, _ in ordered), notices)
        self.conditions = tuple(conditions for _, conditions in ordered)
        self.target, self.measure, self.positive = target, measure.name, measure.positive
        self.value_before, self.value_after = values
        self.change = self.value_after - self.value_before
        self.within_chance = within_chance
        self.mix_effect = sum(part.mix_effect for part in self)
        self.rate_effect = sum(part.rate_effect for part in self)

    @property
    def summary(self) -> str:
        """The change in words, and how much of it is mix and how much rate."""
        return summary(self)


def compare_periods(
    workspace: Workspace, periods: Periods, target: str, options: Options
) -> Comparison:
    """The comparison, in an open workspace. `open_periods` gives the `periods`."""
    settings = periods.applicable(options)
    period = periods.column.name
    # The period is counted as one more attribute, and the rows are then divided by it.
    columns = None if settings.columns is None else (*settings.columns, period)
    settings = replace(settings, columns=columns, nominal=(*settings.nominal, period))
    prepared = prepare(workspace, periods.source, target, settings, "compare")
    measure = choose_measure(prepared)
    codings = _codings(prepared)
    marker = next(coding for coding in codings if coding.attribute.name == period)
    if not marker.varies:
        raise empty_period(1 - int(marker.labels[0]), f'a value for "{target}" and some weight')
    varying = [coding for coding in codings if coding.varies and coding is not marker]
    counted = [coding for coding in varying if coding.attribute.name not in periods.defining]

    rows = PeriodRows(prepared, counted, marker, measure)
    moments = rows.moments(1, prepared.classes.rows)
    usable = _not_separating(prepared, counted, moments)
    if left_out := [coding.attribute.name for coding in varying if coding not in usable]:
        names = listed(left_out)
        workspace.notice(f"Left out columns that only tell the two sides apart: {names}.")
    search = Search(prepared, rows, usable, measure, _whole(prepared, moments, marker))
    within_chance = _is_within_chance(prepared, moments, marker, measure)
    root = search.run(moments)
    rows.close()
    if root.split:
        _warn_of_leak(prepared, usable, root.split.attribute)
    return _comparison(prepared, root, usable, measure, search, within_chance)


def _codings(prepared: Prepared) -> list[Coding]:
    """The codings that a part may test. An identifier has one only for being present."""
    facts, rows = read_facts(prepared), prepared.classes.rows
    names_many_things = prepared.workspace.sql.names_many_things
    keys = [a for a, fact in facts.items() if names_many_things(a, fact.distinct_values, rows)]
    wanted = {a: fact for a, fact in facts.items() if fact.is_pooled or a not in keys}
    unordered = [a.index for a, fact in wanted.items() if is_code(a) and not fact.binned]
    if left_out := [a.name for a, fact in facts.items() if fact.is_pooled or a in keys]:
        prepared.workspace.notice(f"Left out the values of identifiers: {listed(left_out)}.")
    return read_codings(prepared, wanted, unordered)


def _not_separating(prepared: Prepared, codings: Sequence[Coding], moments: str) -> list[Coding]:
    sql = prepared.workspace.scorer.sql
    query = sql.separating_attributes(moments, prepared.facts)
    separating = {index for index, _ in prepared.workspace.scorer.run(query)}
    return [coding for coding in codings if coding.attribute.index not in separating]


def _whole(prepared: Prepared, moments: str, marker: Coding) -> Totals:
    scorer, whole = prepared.workspace.scorer, Totals()
    for row in scorer.run(scorer.sql.period_totals(moments, marker.attribute.index)):
        whole.add(*row)
    if abs(sum(whole.weights) / sum(prepared.classes.weights) - 1) > 1e-9:
        raise SqlgainError(
            "The source changed while it was read, so its counts do not add up. "
            "Run it again, or compare a copy."
        )
    return whole


def _is_within_chance(prepared: Prepared, moments: str, marker: Coding, measure: Measure) -> bool:
    scorer, center = prepared.workspace.scorer, measure.center if measure.name == "sum" else None
    query = scorer.sql.change_is_within_chance(moments, marker.attribute.index, center)
    return scorer.run(query) == [(True,)]


def _warn_of_leak(prepared: Prepared, codings: Sequence[Coding], index: int) -> None:
    """A column that gives the target away turns any change into mix, and wins the first split."""
    scorer, readings = prepared.workspace.scorer, prepared.readings_of([index])
    facts = scorer.sql.of_attributes(prepared.facts, [index])
    if scorer.run(scorer.sql.leaks(prepared.dataset, readings.scores, readings.chosen, facts)):
        name = next(c.attribute.name for c in codings if c.attribute.index == index)
        prepared.workspace.notice(
            f'Possible leak: "{name}" all but determines the target, so the change shows as its '
            f"mix. If it is known only after the outcome, name it in {option('exclude')}."
        )


def _comparison(
    prepared: Prepared,
    root: GrowingNode,
    codings: Sequence[Coding],
    measure: Measure,
    search: Search,
    within_chance: bool,
) -> Comparison:
    workspace, dataset = prepared.workspace, prepared.dataset
    rules = rules_for(prepared.options, dataset, prepared.classes)
    nodes, wording = tabulate(prepared, root, codings, rules)
    parts = [
        (number, *_sums(search.totals[grown], measure.center, dataset.weight_factor))
        for number, grown in enumerate(root.walk())
        if not grown.split
    ]
    sql = workspace.scorer.sql
    contributions = sql.sum_contributions if measure.name == "sum" else sql.mean_contributions
    rows = sorted(workspace.scorer.run(contributions(parts)))
    described = []
    for number, *figures, _, _ in rows:
        part = Part(part_text(nodes, number, wording), nodes[number].rule_sql, *figures)
        described.append((part, conditions_of(nodes, number)))
    target, values = dataset.target.name, rows[0][-2:]
    return Comparison(described, workspace.notices, target, measure, values, within_chance)


def _sums(node: Totals, center: float, weight_factor: float) -> list[float]:
    """The weight and the total in each period, in the user's units."""
    sums = []
    for weight, total in zip(node.weights, node.actual_totals, strict=True):
        size = max(abs(total), abs(center * weight)) / weight_factor
        decimals = _DIGITS - 1 - math.floor(math.log10(size or 1))
        sums.append(float(f"{weight / weight_factor:.{_DIGITS}g}"))
        sums.append(round((total + center * weight) / weight_factor, decimals) + 0.0)
    return sums
