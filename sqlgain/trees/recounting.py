"""Counting every row in a tree that was grown on a sample."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlgain import limits
from sqlgain.counting.rows import source_changed
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import canonical
from sqlgain.prepare.codings import Coding, Method, top_value
from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.growing import GrowingNode

_DOING = "Counting every row"


def take_in_all_values(
    prepared: Prepared, root: GrowingNode, codings: Sequence[Coding]
) -> list[Coding]:
    """Give the values that the sample lacked at a node to its larger branch, so that every row
    reaches a leaf. `prepared` is on all the rows. Gives the codings, with their new values."""
    tested = {node.split.attribute for node in root.walk() if node.split}
    by_index = {coding.attribute.index: coding for coding in codings}
    nominal = [by_index[i] for i in sorted(tested) if by_index[i].method is Method.VALUE]
    numeric = [by_index[i] for i in sorted(tested) if by_index[i].is_numeric]
    whole = {
        coding.attribute.index: coding
        for coding in [*_with_all_labels(prepared, nominal), *_with_ends(prepared, numeric)]
    }
    # For each attribute, the codes that may reach a node. Of a number's, only MISSING is listed.
    at_root = {
        index: set(range(not coding.has_missing, 1 if coding.is_numeric else coding.size + 1))
        for index, coding in whole.items()
    }
    waiting = [(root, at_root)]
    while waiting:
        node, reaching = waiting.pop()
        if node.split is None or (index := node.split.attribute) not in reaching:
            waiting += [(child, reaching) for child in node.children]
            continue
        larger = max(node.children, key=lambda child: child.weight)
        larger.codes |= reaching[index].difference(*(child.codes for child in node.children))
        waiting += [(child, {**reaching, index: child.codes}) for child in node.children]
    return list({**by_index, **whole}.values())


def _with_all_labels(prepared: Prepared, codings: Sequence[Coding]) -> list[Coding]:
    if not codings:
        return []
    sql, dataset = prepared.workspace.sql, prepared.dataset
    attributes = [coding.attribute for coding in codings]
    values = sql.all_values(dataset, attributes, sql.scan_plan(dataset, len(attributes)))
    most = limits.BRANCHES * len(attributes)
    rows = prepared.workspace.run(sql.select_all(sql.subquery(values), most + 1), _DOING)
    labels: dict[int, set[str | None]] = defaultdict(set)
    for index, label in rows:
        labels[index].add(label)
    whole = []
    for coding in codings:
        attribute, found = coding.attribute, labels[coding.attribute.index]
        if len(found) > limits.BRANCHES:
            raise SqlgainError(
                f'Column "{attribute.name}" has more values than a tree\'s limit of '
                f"{limits.BRANCHES:,}, though the sample has not. Name it in {option('exclude')}."
            )
        known = {canonical(label, attribute.type) for label in found if label is not None}
        ordered = (*coding.labels, *sorted(known.difference(coding.labels)))
        whole.append(replace(coding, labels=ordered, size=len(ordered), has_missing=None in found))
    return whole


def _with_ends(prepared: Prepared, codings: Sequence[Coding]) -> list[Coding]:
    if not codings:
        return []
    workspace, attributes = prepared.workspace, [coding.attribute for coding in codings]
    (row,) = workspace.run(workspace.sql.missing_and_top(prepared.dataset, attributes), _DOING)
    return [
        replace(coding, has_missing=missing > 0, top=top_value(coding.attribute, label, high))
        for coding, missing, label, high in zip(
            codings, row[::3], row[1::3], row[2::3], strict=True
        )
    ]


def recount(prepared: Prepared, root: GrowingNode, outline: Any, min_leaf: float) -> None:
    """Give the nodes the statistics and gains of all the rows of `prepared`, and remove the splits
    that have a branch under `min_leaf`. The `outline` has the nodes in the order of `root.walk`."""
    sql, dataset, nodes = prepared.workspace.sql, prepared.dataset, list(root.walk())
    names = sql.statistic_names(dataset)
    for node in nodes:
        node.counts, node.squares, node.sums, node.weight = {}, {}, {}, 0
    for number, class_, *sums in prepared.workspace.run(
        sql.stopped_counts(dataset, outline), _DOING
    ):
        if nodes[number].split or class_ not in range(len(prepared.classes.labels)):
            raise source_changed()
        reached: GrowingNode | None = nodes[number]
        while reached:
            reached.add(class_, dict(zip(names, sums, strict=True)))
            reached = reached.parent
    for node in nodes:
        if any(child.weight < min_leaf or not child.weight for child in node.children):
            node.make_leaf()
    _set_gains(prepared, [node for node in root.walk() if node.split])


def _set_gains(prepared: Prepared, parents: Sequence[GrowingNode]) -> None:
    if not parents:
        return
    scorer, sums = prepared.workspace.scorer, list(parents[0].sums or ["weight"])
    columns = dict.fromkeys(["node", "branch", "class"], "integer") | dict.fromkeys(sums, "double")
    cells = [
        (number, child.branch, class_, *(child.sums.values() or [weight]))
        for number, parent in enumerate(parents)
        for child in parent.children
        for class_, weight in child.counts.items()
    ]
    counts = scorer.sql.subquery(scorer.sql.constants(columns, cells))
    for number, gain, gain_ratio in scorer.run(scorer.sql.branch_gains(prepared.dataset, counts)):
        parent = parents[number]
        assert parent.split
        parent.split = replace(parent.split, gain=gain, gain_ratio=gain_ratio)
