"""What is compared: the rate of a class, the mean of a number, or a total of either."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sqlgain.errors import SqlgainError, option
from sqlgain.prepare.classes import positive_class
from sqlgain.prepare.prepared import Prepared
from sqlgain.templates import macros


@dataclass(frozen=True)
class Measure:
    """`name` is rate, mean or sum. Each class stands for one of the `numbers`, unless the target is
    a measurement. Both are measured from the `center`."""

    name: str
    positive: str | None
    numbers: tuple[float, ...] | None
    center: float = 0


def choose_measure(prepared: Prepared) -> Measure:
    """A target of two classes gives a rate, and any other number a mean."""
    options, classes, target = prepared.options, prepared.classes, prepared.dataset.target
    name, labels = options.measure, classes.labels
    center = prepared.dataset.center
    is_number = macros().is_number(target.type) and options.positive is None
    if center is not None and is_number and name != "rate":
        return Measure(name or "mean", None, None, center)
    if is_number and name != "rate" and (name or len(labels) != 2):
        numbers = [float(label) for label in labels]
        if not all(map(math.isfinite, numbers)):
            raise SqlgainError(
                f'Target "{target.name}" has infinite values. Skip them with {option("where")}.'
            )
        middle = sorted(numbers)[len(numbers) // 2]
        return Measure(name or "mean", None, tuple(number - middle for number in numbers), middle)
    if center is not None:
        raise SqlgainError(
            f'Target "{target.name}" is a measurement, which has no rate. Leave out '
            f"{option('measure')} and {option('positive')}, or turn it into classes in a query."
        )
    positive = positive_class(labels, classes.weights, options.positive)
    if positive is None and len(labels) > 1:
        raise SqlgainError(
            f'Target "{target.name}" has {len(labels):,} classes. '
            f"Name the one whose rate is to be explained in {option('positive')}."
        )
    positive = labels[0] if positive is None else positive
    indicators = tuple(float(label == positive) for label in labels)
    return Measure("sum" if name == "sum" else "rate", positive, indicators)
