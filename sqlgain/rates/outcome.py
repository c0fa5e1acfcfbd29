"""The target as a rate or a mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sqlgain.errors import SqlgainError, listed, option
from sqlgain.prepare.classes import positive_class
from sqlgain.prepare.prepared import Prepared


@dataclass(frozen=True)
class Outcome:
    """The record that `sql/macros/outcomes.sql` reads. `positive` is the number of the class of
    interest, or None for a measurement. `weight`, `mean` and `variance` are those of all the rows
    counted, with any extreme values capped. Both means are measured from `center`."""

    positive: int | None
    is_capped: bool
    center: float
    weight: float
    mean: float
    exact_mean: float
    variance: float
    weight_scale: float
    weight_factor: float
    positive_rows: float
    other_rows: float

    def rate_and_mean(self, level: float | None) -> tuple[float | None, float | None]:
        """`level` as the one of the two that it is."""
        return (None, level) if self.positive is None else (level, None)


def positive_label(prepared: Prepared) -> str | None:
    """The class whose rate is shown, or None if the target is a measurement."""
    classes, target = prepared.classes, prepared.dataset.target.name
    if prepared.dataset.center is not None:
        if prepared.options.positive is not None:
            raise SqlgainError(
                f'Target "{target}" is a measurement, so it has no class to be '
                f"{option('positive')}. Leave that out, or name the target in {option('nominal')}."
            )
        return None
    present = [c for c, weight in zip(classes.labels, classes.weights, strict=True) if weight]
    if len(present) == 1:
        raise SqlgainError(
            f'Target "{target}" is {listed(present)} in every row, so there are no rates to '
            f"compare. Check the target and {option('where')}."
        )
    label = positive_class(classes.labels, classes.weights, prepared.options.positive)
    if label not in present:
        raise SqlgainError(
            f'Target "{target}" has {len(present):,} classes. Name the one whose rate you want in '
            f"{option('positive')}: {listed(present)}."
        )
    return label


def read_outcome(prepared: Prepared, counts: str, label: str | None) -> Outcome:
    """The outcome of the rows in `counts`, with the class `label` as the positive one."""
    scorer, dataset, classes = prepared.workspace.scorer, prepared.dataset, prepared.classes
    positive = None if label is None else classes.labels.index(label)
    is_capped = dataset.caps is not None
    ((weight, mean, exact_mean, variance),) = scorer.run(
        scorer.sql.outcome_moments(counts, positive, is_capped)
    )
    positive_rows = 0 if positive is None else classes.totals[positive].row_count
    return Outcome(
        positive=positive,
        is_capped=is_capped,
        center=dataset.center or 0.0,
        weight=weight,
        mean=mean,
        exact_mean=exact_mean,
        variance=variance,
        weight_scale=dataset.weight_scale,
        weight_factor=dataset.weight_factor,
        positive_rows=positive_rows,
        other_rows=classes.rows - positive_rows,
    )


def columns_for(prepared: Prepared, columns: Mapping[str, str]) -> dict[str, str]:
    """`columns` with either those of a rate or those of a mean, as the target has."""
    unused = "mean" if prepared.dataset.center is None else "rate"
    return {name: type_ for name, type_ in columns.items() if not name.endswith(unused)}


def tidy(number: float) -> float:
    """A sum without its last digits, which depend on the order in which it was added up."""
    return float(number) if number % 1 == 0 else float(f"{number:.13g}")
