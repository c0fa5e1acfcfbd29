"""A tree laid out for the HTML templates."""

from __future__ import annotations

import heapq
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlgain.markup.palette import Mix, Palette
from sqlgain.markup.phrases import amount_text, choice_text, range_text
from sqlgain.templates import macros
from sqlgain.trees.nodes import Model, Node, children_of
from sqlgain.trees.wording import worded

_MOST_NODES = 600
_MOST_LEVELS = 40
_MOST_BRANCHES = 60
#: The heaviest branches start unfolded, as far as about a screen of nodes.
_UNFOLDED_NODES = 15


@dataclass(frozen=True)
class Level:
    """Some rows' numeric target. `share` places their `mean` between the tree's lowest, or zero if
    that is lower, and its highest. `usual` places the mean of all rows."""

    weight: float
    mean: str
    std_dev: str
    share: float
    usual: float


@dataclass
class Branch:
    """A drawn node. `undrawn` counts the branches below it that there was no room for."""

    attribute: str | None
    phrase: str
    mix: Mix | Level
    children: list[Branch] = field(default_factory=list)
    undrawn: int = 0
    unfolded: bool = False


@dataclass(frozen=True)
class Rule:
    """A leaf, with an (attribute, phrase) for each attribute tested on the way to it."""

    conditions: list[tuple[str | None, str]]
    mix: Mix | Level
    sql: str


class Drawing:
    """Nodes that no row reached are left out. A regression tree has no `palette`."""

    def __init__(self, nodes: Sequence[Node], model: Model) -> None:
        self._nodes = {node.node_id: node for node in nodes if node.row_count}
        self._root = nodes[0]
        self._types = {column.name: column.type for column in model.columns}
        self._wording = model.wording
        counts = json.loads(self._root.class_counts)
        self.target = model.target
        is_binned = model.target_edges is not None
        self.palette = (
            None
            if model.is_regression
            else Palette(counts, keep_order=is_binned, positive=model.positive)
        )
        means = [node.mean or 0 for node in nodes if node.row_count]
        self._floor = min(0, *means)
        self._span = max(means) - self._floor or 1
        self.leaves = [node for node in self._nodes.values() if node.is_leaf]

    def branches(self) -> Branch:
        """The root, with as many of the heaviest nodes under it as there is room for."""
        children = children_of(list(self._nodes.values()))
        root = Branch(None, "All rows", self._mix(self._root))
        waiting, drawn = [(0.0, self._root.node_id, root)], 1
        while waiting:
            _, node_id, branch = heapq.heappop(waiting)
            below = children[node_id]
            has_room = drawn < _MOST_NODES and self._nodes[node_id].depth < _MOST_LEVELS
            heaviest = sorted(below, key=lambda node: -node.row_count)[: _MOST_BRANCHES * has_room]
            drawn += len(heaviest)
            branch.undrawn = len(below) - len(heaviest)
            branch.unfolded = branch is root or drawn <= _UNFOLDED_NODES
            for node in sorted(heaviest, key=lambda node: node.node_id):
                child = Branch(node.attribute, self._phrase([node]), self._mix(node))
                branch.children.append(child)
                heapq.heappush(waiting, (-node.row_count, node.node_id, child))
        return root

    def rules(self, most: int) -> list[Rule]:
        """The leaves with the most rows of their class beyond its usual share come first."""

        def excess(leaf: Node) -> float:
            mix = self._mix(leaf)
            return round(mix.weight * (mix.share - mix.usual), 6)

        leaves = sorted(self.leaves, key=excess, reverse=True)[:most]
        return [Rule(self._conditions(leaf), self._mix(leaf), leaf.rule_sql) for leaf in leaves]

    def _mix(self, node: Node) -> Mix | Level:
        if self.palette:
            return self.palette.mix(json.loads(node.class_counts))
        mean, usual, spread = node.mean or 0, self._root.mean or 0, self._root.std_dev
        return Level(
            node.row_count,
            amount_text(mean, spread),
            amount_text(node.std_dev or 0, spread),
            (mean - self._floor) / self._span,
            (usual - self._floor) / self._span,
        )

    def _conditions(self, node: Node) -> list[tuple[str | None, str]]:
        path = []
        while node.parent_id is not None:
            path.append(node)
            node = self._nodes[node.parent_id]
        by_attribute: dict[str | None, list[Node]] = {}
        for step in reversed(path):
            earlier = by_attribute.get(step.attribute, [])
            by_attribute[step.attribute] = macros().merged_path(earlier, step)
        return [(attribute, self._phrase(tests)) for attribute, tests in by_attribute.items()]

    def _phrase(self, nodes: Sequence[Node]) -> str:
        """One attribute's test, or its two bounds, as the words after "is"."""
        tests = [worded(node, self._wording) for node in nodes]
        test, or_missing = tests[0], all(test.includes_null for test in tests)
        if test.value is None:
            return "present" if test.operator == "is not null" else "missing"
        if test.operator in ("=", "in"):
            values = json.loads(test.value) if test.operator == "in" else [test.value]
            return choice_text(values, or_missing=or_missing)
        bounds = {test.operator: test.value for test in tests}
        phrase = range_text(bounds.get(">"), bounds.get("<="), self._types[test.attribute or ""])
        return phrase + ", or missing" * or_missing
