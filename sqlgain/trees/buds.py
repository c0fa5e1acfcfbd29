"""A tree while it grows: nodes that know codes and class numbers, but no names or values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

#: Branches of a cut. A split with no cut has a branch per code, and 0 is missing there too.
MISSING, LOW, HIGH = 0, 1, 2


@dataclass(frozen=True, slots=True)
class Split:
    """`cut` is the highest code on the low side of a threshold, and 0 for a branch per value.
    `charge` is the bits that finding it cost, among `rivals` attributes."""

    attribute: int
    cut: int
    next_code: int | None
    gain: float
    gain_ratio: float
    charge: float
    rivals: int


@dataclass(eq=False, slots=True)
class Bud:
    """`codes` are those of the nominal values that lead here, and 0 if missing values do."""

    parent: Bud | None = None
    branch: int = 0
    depth: int = 0
    codes: set[int] = field(default_factory=set)
    counts: dict[int, float] = field(default_factory=dict)
    weight: float = 0
    split: Split | None = None
    children: list[Bud] = field(default_factory=list)
    #: Whether rows that lack the split's attribute go down every branch.
    shares_missing: bool = False

    def add(self, class_: int, weight: float) -> None:
        self.counts[class_] = self.counts.get(class_, 0) + weight
        self.weight += weight

    @property
    def errors(self) -> float:
        return self.weight - max(self.counts.values())

    def make_leaf(self) -> None:
        self.split, self.children = None, []

    def walk(self) -> Iterator[Bud]:
        """This node and all below it, parents first. A loop, because trees can be deep."""
        stack = [self]
        while stack:
            bud = stack.pop()
            yield bud
            stack += reversed(bud.children)
