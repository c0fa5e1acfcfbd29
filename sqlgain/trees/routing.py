"""The plan that takes one level's rows to the next."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from sqlgain.counting.layout import Layout
from sqlgain.trees.growing import HIGH, MISSING, GrowingNode


class Routing:
    """Numbers a level's nodes, and lists the small tables that `sql/queries/packed.sql` joins.

    Nodes to be counted come first. Where it saves work, a parent's largest child is not counted:
    it is the parent less its siblings, which must then be counted even if they are leaves.
    """

    def __init__(
        self,
        parents: Mapping[int, GrowingNode],
        is_open: Callable[[GrowingNode], bool],
        *,
        subtract: bool,
    ) -> None:
        self._parents = parents
        self._open = {
            child for grown in parents.values() for child in grown.children if is_open(child)
        }
        self.counted: list[GrowingNode] = []
        self._derived: dict[GrowingNode, GrowingNode] = {}
        for parent in parents.values():
            largest = self._worth_deriving(parent) if subtract else None
            if largest:
                self._derived[parent] = largest
                self.counted += [child for child in parent.children if child is not largest]
            else:
                self.counted += [child for child in parent.children if child in self._open]
        ordered = [*self.counted, *self._derived.values()]
        self._numbers = {grown: number for number, grown in enumerate(ordered)}
        self.frontier = {
            number: grown for grown, number in self._numbers.items() if grown in self._open
        }
        self.shares = any(parent.shares_missing for parent in parents.values())

    def _worth_deriving(self, parent: GrowingNode) -> GrowingNode | None:
        growing = [child for child in parent.children if child in self._open]
        if not growing or parent.shares_missing:
            return None
        largest = max(growing, key=lambda child: child.weight)
        leaves = parent.weight - sum(child.weight for child in growing)
        return largest if largest.weight > leaves else None

    def tables(
        self, layout: Layout, *, counted_only: bool
    ) -> tuple[list[tuple[int, ...]], list[tuple[int, int, float]]]:
        """The `splits` and `routes` of the `routed_rows` macro."""
        wanted = len(self.counted) if counted_only else len(self._numbers)
        splits: list[tuple[int, ...]] = []
        routes = []
        first = 0
        for node, parent in self._parents.items():
            children = [c for c in parent.children if self._numbers.get(c, wanted) < wanted]
            if parent.split is None or not children:
                continue
            field = layout.by_attribute[parent.split.attribute]
            cut = parent.split.cut if field.coding.is_numeric else 0
            splits.append((node, field.word, field.shift, field.mask, cut, first))
            for child in children:
                number = self._numbers[child]
                branches = child.codes | {child.branch} if cut else child.codes
                routes += [(first + branch, number, 1.0) for branch in branches]
                if parent.shares_missing:
                    routes.append((first + MISSING, number, child.weight / parent.weight))
            first += (HIGH if cut else field.coding.size) + 1
        return splits, routes

    def moves(self) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """The `parents` and `siblings` of the `completed_counts` macro."""
        parents, siblings = [], []
        for node, parent in self._parents.items():
            if largest := self._derived.get(parent):
                number = self._numbers[largest]
                parents.append((node, number))
                siblings += [
                    (self._numbers[c], number) for c in parent.children if c is not largest
                ]
        return parents, siblings
