"""A column's chart, and the contrast in it that the report puts into a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.breakdown import find_bins
from sqlgain.rates.conditions import Condition
from sqlgain.reporting.subject import Subject
from sqlgain.reporting.words import Clause, clause

MOST_BANDS = 6


@dataclass(frozen=True)
class Band:
    """One bar: some values of a column, the weight of their rows, and each subject's figure."""

    condition: Condition
    weight: float
    levels: Mapping[Subject, float]

    @property
    def is_missing(self) -> bool:
        return self.condition.values == ()

    @property
    def phrase(self) -> str:
        return clause(self.condition)[1]

    @property
    def shares(self) -> dict[str, float]:
        return {subject.words or "": level for subject, level in self.levels.items()}


@dataclass(frozen=True)
class Contrast:
    """The `subject` is at `level` in the rows that meet the `clause`, and lower `elsewhere`."""

    clause: Clause
    subject: Subject
    level: float
    elsewhere: float
    #: How many values the clause lists.
    values: int


def read_charts(
    prepared: Prepared, names: Sequence[str], subject: Subject
) -> dict[str, list[Band]]:
    """The bands of the columns in `names`, as `breakdown` chooses them."""
    charts: dict[str, list[Band]] = {name: [] for name in names}
    for bin_, condition in find_bins(prepared, subject.label, MOST_BANDS):
        if bin_.attribute in charts:
            level = (bin_.mean if subject.label is None else bin_.rate) or 0.0
            charts[bin_.attribute].append(Band(condition, bin_.row_count, {subject: level}))
    return charts


def merged(bands: Sequence[Band]) -> Band:
    """Lists of values, or neighbouring intervals, as one band. Missing may come last."""
    weight = sum(band.weight for band in bands)
    levels = {
        subject: sum(band.weight * band.levels[subject] for band in bands) / weight
        for subject in bands[0].levels
    }
    known = [band.condition for band in bands if not band.is_missing] or [bands[0].condition]
    values = known[0].values and tuple(value for one in known for value in one.values or ())
    condition = replace(
        known[0], values=values, up_to=known[-1].up_to, or_missing=bands[-1].is_missing
    )
    return Band(condition, weight, levels)


def sharpest_contrast(bands: Sequence[Band]) -> Contrast:
    """The run of bands whose figure stands highest above that of the others, allowing for size."""
    whole = sum(band.weight for band in bands)

    def contrasts() -> Iterator[tuple[float, Band, Subject, float]]:
        for run in _runs(bands):
            inside = merged(run)
            others = [band for band in bands if band not in run]
            rest = sum(band.weight for band in others)
            for subject, level in inside.levels.items():
                elsewhere = sum(band.weight * band.levels[subject] for band in others) / rest
                score = (level - elsewhere) * (inside.weight / whole * rest / whole) ** 0.5
                yield float(f"{score:.9g}"), inside, subject, elsewhere

    _, inside, subject, elsewhere = max(contrasts(), key=lambda found: found[0])
    values = len(inside.condition.values or ())
    return Contrast(clause(inside.condition), subject, inside.levels[subject], elsewhere, values)


def _runs(bands: Sequence[Band]) -> list[list[Band]]:
    """The sets of bands that one phrase can name, short of all of them."""
    known = [band for band in bands if not band.is_missing]
    runs = [known[start:end] for start, end in combinations(range(len(known) + 1), 2)]
    if bands[-1].is_missing:
        runs += [[*run, bands[-1]] for run in [[], *runs]]
    return [run for run in runs if len(run) < len(bands)]
