"""Growing the tree of parts a level at a time, and pruning it to the splits worth reading."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from sqlgain.change.counting import PeriodRows
from sqlgain.change.measure import Measure
from sqlgain.engines.base import Row
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.growing import GrowingNode, Split
from sqlgain.trees.pruning import cheapest, limit_leaves, prune
from sqlgain.trees.routing import Routing

_MOST_PARTS = 6
_MOST_CONDITIONS = 4
#: A change that is confined to two columns is faint in each alone. So unless the first split has
#: a clear merit, several are tried, and judged with the splits below them.
_FIRST_SPLITS, _CLEAR_MERIT = 4, 50
#: Each split's merit allows for a test at 1%, but two splits that stand together are one test. So
#: the one that does not pay is spared most of that allowance, though it always costs something.
_ALLOWANCE, _LEAST_COST = 8, 2
#: Many rows can prove a difference that is too slight to read. A split must place this share of the
#: whole change, or of the largest effect if that is more.
_LEAST_EFFECT = 0.03


@dataclass
class Totals:
    """A node's weight in each period, and its total of the measure less the center: as it is
    scored, within any caps, and as it actually is."""

    weights: list[float] = field(default_factory=lambda: [0.0, 0.0])
    totals: list[float] = field(default_factory=lambda: [0.0, 0.0])
    actual_totals: list[float] = field(default_factory=lambda: [0.0, 0.0])

    def add(self, period: int, weight: float, total: float, actual_total: float) -> None:
        self.weights[period] += weight
        self.totals[period] += total
        self.actual_totals[period] += actual_total


class Search:
    """`totals` has those of every node that was grown. `whole` has those of all the rows."""

    def __init__(
        self,
        prepared: Prepared,
        rows: PeriodRows,
        codings: Sequence[Coding],
        measure: Measure,
        whole: Totals,
    ) -> None:
        self._prepared, self._rows, self._whole = prepared, rows, whole
        self._scorer, options = prepared.workspace.scorer, prepared.options
        self._kinds = [(coding.attribute.index, int(coding.is_numeric)) for coding in codings]
        self._center = measure.center if measure.name == "sum" else None
        self._most_parts = options.max_leaves or _MOST_PARTS
        depth = _MOST_CONDITIONS if options.max_depth is None else options.max_depth
        self._depth = min(depth, self._most_parts - 1) if codings else 0
        self.totals: dict[GrowingNode, Totals] = defaultdict(Totals)
        self._merits: dict[GrowingNode, float] = {}
        self._effects: dict[GrowingNode, float] = {}

    def run(self, moments: str) -> GrowingNode:
        """The pruned tree, from the `moments` of all the rows."""
        roots = self._first_splits(moments) if self._depth else []
        if not roots:
            return self._root()
        if len(roots) > 1:
            self._rows.copy_root(len(roots))
        frontier = self._descend(dict(enumerate(roots)))
        root = min(roots, key=lambda root: round(cheapest(root, _free, self._cost, 0)[0], 6))
        frontier = {number: node for number, node in frontier.items() if node.parent is root}
        while frontier:
            frontier = self._descend(frontier)
        prune(root, _free, self._cost, slack=1e-6)
        limit_leaves(root, self._cost, self._most_parts)
        return root

    def _root(self) -> GrowingNode:
        root = GrowingNode()
        root.add(0, {"weight": sum(self._whole.weights)})
        self.totals[root] = self._whole
        return root

    def _first_splits(self, moments: str) -> list[GrowingNode]:
        """A root for each first split that is worth trying, the best first."""
        roots = []
        for rows in self._best_splits(moments, _FIRST_SPLITS if self._depth > 1 else 1).values():
            roots.append(self._root())
            self._split(roots[-1], rows)
        paying = [root for root in roots if self._merits[root] > 0]
        return paying[:1] if paying and self._merits[paying[0]] > _CLEAR_MERIT else paying or roots

    def _descend(self, parents: Mapping[int, GrowingNode]) -> dict[int, GrowingNode]:
        """Split the children of `parents` that are still open. Gives those, by their numbers."""
        routing = Routing(parents, self._is_open, subtract=False)
        level = routing.frontier
        if level:
            self._rows.route(routing, is_last=level[0].depth + 1 == self._depth)
            share = sum(node.weight for node in level.values()) / sum(self._whole.weights)
            moments = self._rows.moments(len(level), share * self._prepared.classes.rows)
            for (number, _), rows in self._best_splits(moments, 1).items():
                self._split(level[number], rows)
            self._scorer.release(moments)
        return level

    def _is_open(self, node: GrowingNode) -> bool:
        """A path is given up after two splits in a row that do not pay."""
        if node.depth == self._depth or not all(self.totals[node].weights):
            return False
        above = node.parent
        if above is None or above.parent is None:
            return True
        return min(self._cost(above), self._cost(above.parent)) < 0

    def _best_splits(self, moments: str, most: int) -> dict[tuple[int, int], list[Row]]:
        """The rows of the `change_splits` macro, by node and preference."""
        scale = self._prepared.dataset.weight_scale
        query = self._scorer.sql.change_splits(moments, self._kinds, scale, self._center, most)
        rows = self._scorer.run(query, "Looking for the change")
        return {key: [row[2:] for row in same] for key, same in groupby(rows, lambda r: r[:2])}

    def _split(self, node: GrowingNode, rows: Sequence[Row]) -> None:
        attribute, cut, next_code, merit, effect = rows[0][:5]
        node.split = Split(
            attribute, cut, next_code, gain=0, gain_ratio=0, penalty=0, candidates=1, trusted_gain=0
        )
        children: dict[int, GrowingNode] = {}
        for *_, branch, code, period, weight, total, actual_total in rows:
            child = children.setdefault(branch, GrowingNode(node, branch, node.depth + 1))
            child.add(0, {"weight": weight})
            child.codes |= set() if code is None else {code}
            self.totals[child].add(period, weight, total, actual_total)
        node.children = list(children.values())
        self._merits[node] = merit
        self._effects[node] = (effect or 0) * node.weight / sum(self._whole.weights)

    def _cost(self, node: GrowingNode) -> float:
        """Less than nothing if the node's split pays. One that is too slight costs a little."""
        if node.split is None:
            return 0
        merit = self._merits[node]
        if merit <= 0:
            return max(-merit - _ALLOWANCE, _LEAST_COST)
        real = (self._effects[split] for split in self._merits if self._merits[split] > 0)
        largest = max([self._whole_change(), *real])
        return _LEAST_COST if self._effects[node] < _LEAST_EFFECT * largest else -merit

    def _whole_change(self) -> float:
        """The size of the change per row, as the effects are."""
        (weight_before, weight_after), (before, after) = self._whole.weights, self._whole.totals
        if self._center is None:
            return abs(after / weight_after - before / weight_before)
        change = after - before + self._center * (weight_after - weight_before)
        return 2 * abs(change) / (weight_before + weight_after)


def _free(_: GrowingNode) -> float:
    return 0
