"""From a grown tree's codes to the rows of its table."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial

from sqlgain.io.columns import Column, canonical
from sqlgain.prepare.codings import PRESENT, Coding, Method, top_value
from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.grower import check_size
from sqlgain.trees.growing import HIGH, LOW, MISSING, GrowingNode, Split
from sqlgain.trees.nodes import Node
from sqlgain.trees.outcomes import outcome_columns, tidy
from sqlgain.trees.presets import Rules
from sqlgain.trees.rounding import rounded
from sqlgain.trees.wording import PlainTest, part_words, path_text, worded

_Gap = tuple[int, int, int]


def tabulate(
    prepared: Prepared, root: GrowingNode, codings: Sequence[Coding], rules: Rules
) -> tuple[list[Node], dict[str, dict[str, str]]]:
    """The nodes, each before its children, and the `wording` of a model that they still lack."""
    sql = prepared.workspace.sql
    base, factor = prepared.options.base, prepared.dataset.weight_factor
    by_index = {coding.attribute.index: coding for coding in codings}
    _complete_branches(root, by_index, rules)
    numbers = {grown: number for number, grown in enumerate(root.walk())}
    thresholds, wording = _thresholds(
        prepared, [grown.split for grown in numbers if grown.split], by_index
    )
    outcomes = outcome_columns(prepared, list(numbers), rules)
    tested = {grown.split.attribute for grown in numbers if grown.split}
    columns = {index: _rule_column(prepared, by_index[index]) for index in tested}
    for column in (columns[index] for index in sorted(tested)):
        if words := part_words(column.part):
            wording[column.name] = words
    conditions: dict[PlainTest, str] = {}
    paths: dict[GrowingNode, list[PlainTest]] = {root: []}
    nodes = []
    for grown, number in numbers.items():
        test, split, parent = None, grown.split, grown.parent
        if parent and parent.split:
            coding = by_index[parent.split.attribute]
            threshold = thresholds.get(_gap(parent.split, coding))
            if parent.split.next_code is None:
                threshold = _upper_bound(paths[parent], coding) or coding.top or threshold
            test = _test(grown, coding, threshold)
            if test not in conditions:
                conditions[test] = sql.condition(
                    test, columns[coding.attribute.index], coding.attribute.type
                )
            paths[grown] = sql.merged_path(paths[parent], test)
        nodes.append(
            Node(
                node_id=number,
                parent_id=numbers[parent] if parent else None,
                depth=grown.depth,
                is_leaf=split is None,
                attribute=test.attribute if test else None,
                operator=test.operator if test else None,
                value=test.value if test else None,
                includes_null=test.includes_null if test else None,
                condition_sql=conditions[test] if test else None,
                rule_sql=sql.chain([conditions[step] for step in paths[grown]], "and") or "1 = 1",
                rule_text=path_text([worded(step, wording) for step in paths[grown]]),
                split_attribute=by_index[split.attribute].attribute.name if split else None,
                gain=round(split.gain / math.log2(base), 11) if split else None,
                gain_ratio=round(float(split.gain_ratio), 11) if split else None,
                row_count=float(tidy(grown.weight / factor)),
                model=None,
                **outcomes[number],
            )
        )
    return nodes, wording


def _rule_column(prepared: Prepared, coding: Coding) -> Column:
    """The column as `rule_sql` is to read it. The fractions in a file's cells are decimals, which
    need no guard against NaN, unless one of the cells spells that."""
    workspace, source, column = prepared.workspace, prepared.source, coding.attribute
    if column.name not in source.notations or {column.stored_type, column.type} != {"double"}:
        return column
    has_nan = workspace.run(workspace.sql.first_nan(source.relation, column.name))
    return column if has_nan else Column(column.name, "decimal", "decimal")


def _complete_branches(root: GrowingNode, codings: Mapping[int, Coding], rules: Rules) -> None:
    """Put each node's branches in reading order, and add those that no row took."""
    all_nodes = list(root.walk())
    nodes = len(all_nodes)
    tested: dict[GrowingNode | None, set[int]] = {None: set()}
    for grown in all_nodes:
        if grown.split is None:
            continue
        coding = codings[grown.split.attribute]
        tested[grown] = tested[grown.parent] | {grown.split.attribute}
        if not rules.groups:
            wanted = set() if coding.is_numeric else set(range(1, coding.size + 1))
            # Missing values left at the first test of their attribute, and reach no later one.
            may_lack = coding.has_missing and grown.split.attribute not in tested[grown.parent]
            wanted |= {MISSING} if may_lack and rules.missing == "own" else set()
            empty = wanted - {child.branch for child in grown.children}
            nodes += len(empty)
            check_size(nodes, grown.depth)
            grown.children += [GrowingNode(grown, code, grown.depth + 1, {code}) for code in empty]
        grown.children.sort(key=partial(_reading_order, coding))


def _reading_order(coding: Coding, child: GrowingNode) -> tuple[float, str]:
    """Low before high, values in the order of their text, and the missing value last."""
    if coding.is_numeric:
        return child.branch or math.inf, ""
    if coding.method is Method.PRESENCE:
        return min(child.codes), ""
    values = _values(child, coding)
    return (0, values[0]) if values else (math.inf, "")


def _values(grown: GrowingNode, coding: Coding) -> list[str]:
    return sorted(coding.labels[code - 1] for code in grown.codes - {MISSING})


def _gap(split: Split, coding: Coding) -> _Gap:
    """The codes between which a threshold lies. With nothing above it, it is the top value."""
    if split.next_code is None:
        return split.attribute, coding.size, coding.size
    return split.attribute, split.cut, split.next_code


def _upper_bound(path: Sequence[PlainTest], coding: Coding) -> str | None:
    """A test of "any known value" repeats this, so that it still implies the tests above it."""
    name = coding.attribute.name
    return next((t.value for t in path if (t.attribute, t.operator) == (name, "<=")), None)


def _thresholds(
    prepared: Prepared, splits: Sequence[Split], codings: Mapping[int, Coding]
) -> tuple[dict[_Gap, str], dict[str, dict[str, str]]]:
    """Each gap's threshold, and by attribute the rounder text of those that have one."""
    numeric = [split for split in splits if codings[split.attribute].is_numeric]
    gaps = sorted({_gap(split, codings[split.attribute]) for split in numeric})
    scorer = prepared.workspace.scorer
    rows = (
        scorer.run(scorer.sql.thresholds(prepared.counts, gaps), "Finding thresholds")
        if gaps
        else []
    )
    thresholds = {}
    wording: dict[str, dict[str, str]] = {}
    for index, below, above, label, high, following in sorted(rows, key=lambda row: row[:3]):
        attribute = codings[index].attribute
        value = top_value(attribute, label, high)
        text = rounded(value, attribute.type, high, following)
        if prepared.population:
            # Rows outside the sample may lie between the two, so the words need the same value.
            if not scorer.sql.is_number(attribute.type):
                text = value
            value = canonical(text, attribute.type)
        thresholds[index, below, above] = value
        if text != value:
            wording.setdefault(attribute.name, {})[value] = text
    return thresholds, wording


def _test(grown: GrowingNode, coding: Coding, threshold: str | None) -> PlainTest:
    name, includes_null = coding.attribute.name, MISSING in grown.codes
    if coding.is_numeric:
        split = grown.parent.split if grown.parent else None
        has_high = split is not None and split.next_code is not None
        if grown.branch == LOW or (grown.branch == HIGH and has_high):
            return PlainTest(name, "<=" if grown.branch == LOW else ">", threshold, includes_null)
    elif coding.method is Method.PRESENCE:
        if PRESENT in grown.codes:
            return PlainTest(name, "is not null", None, includes_null=False)
    elif values := _values(grown, coding):
        if len(values) == 1:
            return PlainTest(name, "=", values[0], includes_null)
        return PlainTest(name, "in", json.dumps(values, ensure_ascii=False), includes_null)
    return PlainTest(name, "is null", None, includes_null=True)
