"""The colours of a target's classes, and mixes of classes as bars."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sqlgain.markup.phrases import label_text

_FOCUS, _REST = "#e2632b", "#b9c4d2"
_COLOURS = (
    *("#3b74c4", "#e2632b", "#2f9e77", "#e9b324", "#9159c2", "#d6457c", "#3fb5d3", "#8c6239"),
    *("#8aa62f", "#1f3f73", "#a32a2a", "#9cc1f0", "#f5ab82", "#8fd9b6", "#c9aae8", "#f2a3c0"),
    *("#17614a", "#f3dd8c", "#5c2f80", "#69737f"),
)


@dataclass(frozen=True)
class Slice:
    """One class in a bar. `label` is None for the classes that have no colour of their own."""

    label: str | None
    colour: str
    start: float
    share: float


@dataclass(frozen=True)
class Mix:
    """Some rows' classes. `label` is the class to speak of, with its `share` here and its
    `usual` share, of all rows."""

    weight: float
    slices: list[Slice]
    label: str
    colour: str
    share: float
    usual: float

    @property
    def lift(self) -> float:
        return self.share / self.usual


class Palette:
    """The rate of the `focus` is given everywhere. That is the `positive` class, or else the rarer
    of two. With no focus, it is the rate of whichever class leads in the rows at hand."""

    def __init__(
        self, weights: Mapping[str, float], *, keep_order: bool, positive: str | None = None
    ) -> None:
        present = [label for label, weight in weights.items() if weight > 0]
        self._shares = {label: weights[label] / sum(weights.values()) for label in present}
        by_size = sorted(present, key=lambda label: -weights[label])
        rarer = by_size[1] if len(present) == 2 else None
        self.focus = positive if positive in present else rarer
        if self.focus is not None:
            other = [label for label in present if label != self.focus and len(present) == 2]
            self._colours = {self.focus: _FOCUS, **dict.fromkeys(other, _REST)}
        else:
            largest = by_size[: len(_COLOURS)]
            order = [label for label in present if label in largest] if keep_order else largest
            self._colours = dict(zip(order, _COLOURS, strict=False))
        self.whole = self.mix(weights)

    def mix(self, weights: Mapping[str, float]) -> Mix:
        total = sum(weights.values())
        slices, start = [], 0.0
        for label, colour in self._colours.items():
            if share := weights.get(label, 0) / total:
                slices.append(Slice(label_text(label), colour, start, share))
                start += share
        if start < 1 - 1e-9:
            slices.append(Slice(None, _REST, start, 1 - start))
        leader = max(sorted(weights), key=weights.__getitem__) if self.focus is None else self.focus
        share = weights.get(leader, 0) / total
        colour = self._colours.get(leader, _REST)
        return Mix(total, slices, label_text(leader), colour, share, self._shares[leader])
