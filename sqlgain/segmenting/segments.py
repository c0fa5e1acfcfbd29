"""The segments of a prepared dataset, in words and SQL, with their held-out rates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.counting.groups import GroupedRows
from sqlgain.errors import option
from sqlgain.options import Options
from sqlgain.prepare.codings import (
    PRESENT,
    Coding,
    Method,
    read_codings,
    read_facts,
)
from sqlgain.prepare.prepared import Prepared
from sqlgain.prepare.random_holdout import hold_out
from sqlgain.rates.conditions import Condition, condition_sql, rule_text
from sqlgain.rates.kinds import unordered_numbers
from sqlgain.rates.outcome import Outcome, columns_for, positive_label, tidy
from sqlgain.results import Records, column_types
from sqlgain.segmenting.search import Rule, Search, Test
from sqlgain.segmenting.thresholds import with_round_intervals


@dataclass(frozen=True)
class Segment:
    """One row of the segments. docs/segments.md explains the fields."""

    rule_text: str
    rule_sql: str
    row_count: float
    share: float
    rate: float | None
    mean: float | None
    lift: float | None
    excess: float
    holdout_rows: float | None = None
    holdout_rate: float | None = None
    holdout_mean: float | None = None


Found = tuple[Segment, tuple[Condition, ...]]


def segment_columns(prepared: Prepared) -> dict[str, str]:
    has_holdout = prepared.options.holdout or prepared.set_aside
    columns = columns_for(prepared, column_types(Segment)).items()
    return {name: type_ for name, type_ in columns if has_holdout or "holdout" not in name}


def list_segments(prepared: Prepared) -> Records[Segment]:
    """The segments under the options that `prepared` has."""
    workspace, options = prepared.workspace, prepared.options
    segments = [
        segment for segment, _ in find_segments(prepared, positive_label(prepared), options)
    ]
    if not segments:
        workspace.notice(
            f"No group of at least {100 * options.min_share:g}% of the rows stands out from "
            f"chance. To look for smaller ones, lower {option('min_share')}."
        )
    return Records(segment_columns(prepared), segments, workspace.notices, charted="share")


def find_segments(prepared: Prepared, positive: str | None, options: Options) -> list[Found]:
    """The segments with their conditions, best first. `positive` is a class, or None for a numeric
    target. Of `options` it reads `k`, `max_conditions`, `min_share` and `holdout`."""
    facts = read_facts(prepared)
    codings = read_codings(prepared, facts, unordered_numbers(prepared, facts))
    codings = [c for c in with_round_intervals(prepared, codings, options.min_share) if c.varies]
    if not codings:
        return []
    holdout, held_rows = None, prepared.set_aside
    if options.holdout:
        holdout = hold_out(prepared.workspace, prepared.dataset, codings, options.holdout)
        held_rows = holdout.held
    rows = GroupedRows(prepared, codings, holdout, with_squares=True)
    search = Search(prepared, rows, positive, options)
    rules = search.run()
    rows.close()
    found = _described(prepared, codings, rules, search.outcome)
    if held_rows and found:
        return _with_holdout(prepared, found, held_rows, search.outcome)
    return found


def _described(
    prepared: Prepared, codings: Sequence[Coding], rules: Sequence[Rule], outcome: Outcome
) -> list[Found]:
    scorer, sql = prepared.workspace.scorer, prepared.workspace.sql
    by_index = {coding.attribute.index: coding for coding in codings}
    sums = [
        (number, rule.weight, rule.total, rule.exact_total) for number, rule in enumerate(rules)
    ]
    found = []
    for number, weight, level, lift, share, excess in scorer.run(
        scorer.sql.segment_rows(sums, outcome)
    ):
        conditions = tuple(_condition(t, by_index[t.attribute]) for t in rules[number].tests)
        rule_sql = sql.chain([condition_sql(sql, condition) for condition in conditions], "and")
        levels = outcome.rate_and_mean(level)
        segment = Segment(
            rule_text(conditions), rule_sql, tidy(weight), share, *levels, lift, excess
        )
        found.append((segment, conditions))
    return found


def _condition(test: Test, coding: Coding) -> Condition:
    attribute, labels = coding.attribute, coding.labels
    if coding.method is Method.PRESENCE:
        if PRESENT in test.codes:
            return Condition(attribute)
        return Condition(attribute, values=(), or_missing=True)
    if test.kind in ("in", "not in"):
        listed, lists_missing = tuple(labels[c - 1] for c in test.codes if c), 0 in test.codes
        if test.kind == "in":
            return Condition(attribute, values=listed, or_missing=lists_missing)
        or_missing = coding.has_missing and not lists_missing
        return Condition(attribute, excluded=listed, or_missing=or_missing)
    first, last = test.codes
    return Condition(
        attribute,
        above=labels[first - 2] if first else None,
        up_to=labels[last - 1] if last else None,
        or_missing=test.kind == "range or missing",
    )


def _with_holdout(
    prepared: Prepared, found: Sequence[Found], held_rows: str, outcome: Outcome
) -> list[Found]:
    workspace, held = prepared.workspace, replace(prepared.dataset, relation=held_rows)
    rules = [segment.rule_sql for segment, _ in found]
    query = workspace.sql.levels_by_rule(held, outcome.positive, rules)
    (row,) = workspace.run(query, "Counting the holdout")
    checked = []
    for (segment, conditions), weight, level in zip(found, row[::2], row[1::2], strict=True):
        rate, mean = outcome.rate_and_mean(level)
        rows = tidy(weight / outcome.weight_factor)
        scored = replace(segment, holdout_rows=rows, holdout_rate=rate, holdout_mean=mean)
        checked.append((scored, conditions))
    return checked
