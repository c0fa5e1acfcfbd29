"""A tree while it grows: nodes that know codes and class numbers, but no names or values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

#: Branches of a cut. A split with no cut has a branch per code, and 0 is missing there too.
MISSING, LOW, HIGH = 0, 1, 2


@dataclass(frozen=True, slots=True)
class Split:
    """`cut` is the highest code on the low side of a threshold, and 0 for a branch per value.
    `penalty` is the bits that name the test, which won among so many `candidates`.
    `trusted_gain` is less than `gain` where a few huge values of a numeric target bring it."""

    attribute: int
    cut: int
    next_code: int | None
    gain: float
    gain_ratio: float
    penalty: float
    candidates: int
    trusted_gain: float


@dataclass(eq=False, slots=True)
class GrowingNode:
    """`codes` are those of the nominal values that lead here, and 0 if missing values do. `counts`
    has each class's weight, and `squares` that statistic of each class, if it is counted. A numeric
    target has its other statistics in `sums`, from which come `mean` and `std_dev`."""

    parent: GrowingNode | None = None
    branch: int = 0
    depth: int = 0
    codes: set[int] = field(default_factory=set)
    counts: dict[int, float] = field(default_factory=dict)
    squares: dict[int, float] = field(default_factory=dict)
    sums: dict[str, float] = field(default_factory=dict)
    mean: float | None = None
    std_dev: float | None = None
    weight: float = 0
    split: Split | None = None
    children: list[GrowingNode] = field(default_factory=list)
    #: Whether rows that lack the split's attribute go down every branch.
    shares_missing: bool = False

    def add(self, class_: int, statistics: Mapping[str, float]) -> None:
        weight = statistics["weight"]
        self.counts[class_] = self.counts.get(class_, 0) + weight
        self.weight += weight
        if "squares" in statistics:
            self.squares[class_] = self.squares.get(class_, 0) + statistics["squares"]
        if "total" in statistics:
            for name, amount in statistics.items():
                self.sums[name] = self.sums.get(name, 0) + amount

    @property
    def squared_error(self) -> float:
        """The sum of squares of a numeric target about its mean here, within its caps."""
        prefix = "capped_" if "capped_total" in self.sums else ""
        total, squares = self.sums[f"{prefix}total"], self.sums[f"{prefix}total_squares"]
        return max(0.0, squares - total**2 / self.weight)

    @property
    def removed_error(self) -> float:
        """The squared error that this node's split removes; 0 for classes."""
        if not self.sums:
            return 0
        return self.squared_error - sum(child.squared_error for child in self.children)

    @property
    def is_pure(self) -> bool:
        if self.sums:
            # Where all values are equal, the subtraction leaves only rounding noise.
            squares = self.sums.get("capped_total_squares", self.sums["total_squares"])
            return self.squared_error <= 1e-10 * squares
        return len(self.counts) == 1

    @property
    def errors(self) -> float:
        return self.weight - max(self.counts.values())

    def make_leaf(self) -> None:
        self.split, self.children = None, []

    def walk(self) -> Iterator[GrowingNode]:
        """This node and all below it, parents first. A loop, because trees can be deep."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)
