"""A comparison's figures in words."""

from __future__ import annotations

import math
from typing import Protocol

from sqlgain.trees.wording import value_text


class Change(Protocol):
    target: str
    measure: str
    positive: str | None
    value_before: float
    value_after: float
    change: float
    within_chance: bool
    mix_effect: float
    rate_effect: float

    def __len__(self) -> int: ...


def figure_text(change: Change, value: float) -> str:
    """A rate as a percentage; or a mean or total, with the digits that show the change."""
    if change.measure == "rate":
        return f"{100 * value:.{_decimals(change)}f}%"
    return f"{value:,.{_decimals(change)}f}"


def effect_text(change: Change, effect: float) -> str:
    """An effect with its sign. That on a rate is in percentage points."""
    decimals = _decimals(change)
    shown = round(effect * (100 if change.measure == "rate" else 1), decimals)
    return f"{shown:+,.{decimals}f}" if shown else f"{0:.{decimals}f}"


def _decimals(change: Change) -> int:
    """Enough for three digits of the largest effect, unless it is next to nothing."""
    effects = change.change, change.mix_effect, change.rate_effect
    size = max(*map(abs, effects), 1e-3 * abs(change.value_before)) or 1
    if change.measure == "rate":
        return max(2, 1 - math.floor(math.log10(100 * size)))
    is_count = change.measure == "sum" and change.positive is not None and size >= 10
    return 0 if is_count else max(0, 2 - math.floor(math.log10(size)))


def summary(change: Change) -> str:
    before, after = (figure_text(change, v) for v in (change.value_before, change.value_after))
    points = " points" * (change.measure == "rate")
    total, mix, rate = (
        effect_text(change, effect) + points
        for effect in (change.change, change.mix_effect, change.rate_effect)
    )
    span = f"from {before} to {after} ({total})"
    if change.within_chance:
        moved = f"went {span}, which is within chance"
    else:
        moved = f"{'rose' if change.change > 0 else 'fell'} {span}"
    opening = f"The {_subject(change)} {f'stayed at {after}' if before == after else moved}"
    mix_is = "more or fewer rows" if change.measure == "sum" else "rows moving between parts"
    shares = f"{mix} is mix ({mix_is}) and {rate} is rate (change within parts)"
    alike = " No group stands out, so there is one part." * (len(change) == 1)
    return f"{opening}. Of that, {shares}.{alike}"


def _subject(change: Change) -> str:
    if change.positive is None:
        return f"{'total' if change.measure == 'sum' else 'mean'} of {change.target}"
    cases = f"{change.target} = {value_text(change.positive)}"
    return f"count of {cases}" if change.measure == "sum" else f"rate of {cases}"
