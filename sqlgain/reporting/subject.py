"""The figure that a report is about: the rate of a class, or the mean of a number."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sqlgain.markup.phrases import amount_text, short_rate_text
from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.outcome import read_outcome
from sqlgain.reporting.words import class_words

#: Below this rate, always guessing "no" is right so often that accuracy says little.
_RARE = 0.25


@dataclass(frozen=True)
class Subject:
    """The rate of the class `label`, which readers know as `words`; or with no label, the target's
    mean. `usual` is that figure in all rows, and `spread` a number's standard deviation."""

    label: str | None
    words: str | None
    usual: float
    spread: float | None = None

    @property
    def is_rare(self) -> bool:
        return self.label is not None and self.usual < _RARE

    def text(self, level: float) -> str:
        return amount_text(level, self.spread) if self.label is None else short_rate_text(level)


@dataclass(frozen=True)
class Scale:
    """Places figures along a bar, which starts at zero unless some are below it."""

    floor: float
    top: float

    @classmethod
    def of(cls, levels: Iterable[float]) -> Scale:
        known = [0, *levels]
        return cls(min(known), max(known))

    def place(self, level: float) -> float:
        return (level - self.floor) / (self.top - self.floor or 1)


def read_subjects(prepared: Prepared) -> list[Subject]:
    """The mean of a measurement, or else the rate of each class that has rows, in their order."""
    dataset, classes = prepared.dataset, prepared.classes
    if dataset.center is not None:
        outcome = read_outcome(prepared, prepared.counts, None)
        mean = outcome.center + outcome.exact_mean
        return [Subject(None, None, mean, math.sqrt(outcome.variance))]
    words = class_words(classes.labels, classes.edges, dataset.target.type)
    return [
        Subject(label, words[label], weight / sum(classes.weights))
        for label, weight in zip(classes.labels, classes.weights, strict=True)
        if weight
    ]
