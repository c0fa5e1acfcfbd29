"""From a grown tree's codes to the rows of its table."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlgain.engines.workspace import Workspace
from sqlgain.prepare.codings import Coding, top_value
from sqlgain.prepare.dataset import Classes
from sqlgain.trees.buds import HIGH, LOW, MISSING, Bud, Split
from sqlgain.trees.grower import check_size
from sqlgain.trees.nodes import Node
from sqlgain.trees.presets import Rules
from sqlgain.trees.wording import path_text

_Gap = tuple[int, int, int]


@dataclass(frozen=True)
class _Test:
    attribute: str
    operator: str
    value: str | None
    includes_null: bool


def tabulate(
    workspace: Workspace,
    root: Bud,
    codings: Sequence[Coding],
    classes: Classes,
    rules: Rules,
    base: float,
) -> list[Node]:
    """The nodes, each before its children. The root's `model` is left for the caller."""
    sql = workspace.sql
    by_index = {coding.attribute.index: coding for coding in codings}
    _complete_branches(root, by_index, rules)
    numbers = {bud: number for number, bud in enumerate(root.walk())}
    thresholds = _thresholds(workspace, [bud.split for bud in numbers if bud.split], by_index)
    cells = [(number, weight) for bud, number in numbers.items() for weight in bud.counts.values()]
    counts = sql.subquery(sql.constants({"node": "integer", "weight": "double"}, cells))
    entropies: dict[int, float] = dict(workspace.run(sql.entropies(counts, ["node"], base)))
    conditions: dict[_Test, str] = {}
    paths: dict[Bud, list[_Test]] = {root: []}
    nodes = []
    for bud, number in numbers.items():
        test, split, parent = None, bud.split, bud.parent
        if parent and parent.split:
            coding = by_index[parent.split.attribute]
            threshold = thresholds.get(_gap(parent.split, coding))
            if parent.split.next_code is None:
                threshold = _upper_bound(paths[parent], coding) or threshold
            test = _test(bud, coding, threshold)
            if test not in conditions:
                conditions[test] = sql.condition(test, coding.attribute, coding.attribute.type)
            paths[bud] = sql.merged_path(paths[parent], test)
        counted = parent if parent and not bud.counts else bud
        majority = _majority(counted, rules.tolerance)
        weights = {
            classes.labels[class_]: _tidy(bud.counts[class_]) for class_ in sorted(bud.counts)
        }
        nodes.append(
            Node(
                node_id=number,
                parent_id=numbers[parent] if parent else None,
                depth=bud.depth,
                is_leaf=split is None,
                attribute=test.attribute if test else None,
                operator=test.operator if test else None,
                value=test.value if test else None,
                includes_null=test.includes_null if test else None,
                condition_sql=conditions[test] if test else None,
                rule_sql=sql.chain([conditions[step] for step in paths[bud]], "and") or "1 = 1",
                rule_text=path_text(paths[bud]),
                split_attribute=by_index[split.attribute].attribute.name if split else None,
                gain=round(split.gain / math.log2(base), 11) if split else None,
                gain_ratio=round(float(split.gain_ratio), 11) if split else None,
                row_count=float(_tidy(bud.weight)),
                entropy=round(entropies.get(number, 0.0), 11),
                class_counts=json.dumps(weights, ensure_ascii=False),
                prediction=classes.labels[majority],
                confidence=_tidy(counted.counts[majority]) / _tidy(counted.weight),
                model=None,
            )
        )
    return nodes


def _tidy(weight: float) -> float:
    """A weight without the last digits, which depend on the order of a parallel sum."""
    return int(weight) if weight % 1 == 0 else float(f"{weight:.11g}")


def _majority(bud: Bud, tolerance: float) -> int:
    enough = max(bud.counts.values()) * (1 - 1e-11) - tolerance
    return min(class_ for class_, weight in bud.counts.items() if weight >= enough)


def _complete_branches(root: Bud, codings: Mapping[int, Coding], rules: Rules) -> None:
    """Put each node's branches in reading order, and add those that no row took."""
    buds = list(root.walk())
    nodes = len(buds)
    tested: dict[Bud | None, set[int]] = {None: set()}
    for bud in buds:
        if bud.split is None:
            continue
        coding = codings[bud.split.attribute]
        tested[bud] = tested[bud.parent] | {bud.split.attribute}
        if not rules.groups:
            wanted = set() if coding.is_numeric else set(range(1, coding.size + 1))
            # Missing values left at the first test of their attribute, and reach no later one.
            may_lack = coding.has_missing and bud.split.attribute not in tested[bud.parent]
            wanted |= {MISSING} if may_lack and rules.missing == "own" else set()
            empty = wanted - {child.branch for child in bud.children}
            nodes += len(empty)
            check_size(nodes, bud.depth)
            bud.children += [Bud(bud, code, bud.depth + 1, {code}) for code in empty]
        if coding.is_numeric:
            bud.children.sort(key=lambda child: child.branch or math.inf)
        else:
            bud.children.sort(key=lambda child: min(child.codes - {MISSING}, default=math.inf))


def _gap(split: Split, coding: Coding) -> _Gap:
    """The codes between which a threshold lies. With nothing above it, it is the top value."""
    if split.next_code is None:
        return split.attribute, coding.size, coding.size
    return split.attribute, split.cut, split.next_code


def _upper_bound(path: Sequence[_Test], coding: Coding) -> str | None:
    """A test of "any known value" repeats this, so that it still implies the tests above it."""
    name = coding.attribute.name
    return next((t.value for t in path if (t.attribute, t.operator) == (name, "<=")), None)


def _thresholds(
    workspace: Workspace, splits: Sequence[Split], codings: Mapping[int, Coding]
) -> dict[_Gap, str]:
    numeric = [split for split in splits if codings[split.attribute].is_numeric]
    gaps = sorted({_gap(split, codings[split.attribute]) for split in numeric})
    rows = workspace.run(workspace.sql.thresholds(gaps), "Finding thresholds") if gaps else []
    return {
        (index, below, above): top_value(codings[index].attribute, label, high)
        for index, below, above, label, high in rows
    }


def _test(bud: Bud, coding: Coding, threshold: str | None) -> _Test:
    name, includes_null = coding.attribute.name, MISSING in bud.codes
    if coding.is_numeric:
        split = bud.parent.split if bud.parent else None
        has_high = split is not None and split.next_code is not None
        if bud.branch == LOW or (bud.branch == HIGH and has_high):
            return _Test(name, "<=" if bud.branch == LOW else ">", threshold, includes_null)
    elif values := [coding.labels[code - 1] for code in sorted(bud.codes - {MISSING})]:
        if len(values) == 1:
            return _Test(name, "=", values[0], includes_null)
        return _Test(name, "in", json.dumps(values, ensure_ascii=False), includes_null)
    return _Test(name, "is null", None, includes_null=True)
