"""Breakdowns and segments on stdout, for people."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from sqlgain.cli.tables import bar, print_table
from sqlgain.markup.phrases import rate_text
from sqlgain.text import weight_text

if TYPE_CHECKING:
    from sqlgain.rates.breakdown import Bin
    from sqlgain.segmenting.segments import Segment


def print_breakdown(bins: Sequence[Bin]) -> None:
    has_rates = bins[0].rate is not None
    levels = [_level(bin_) for bin_ in bins]
    floor = min(0.0, *levels)
    longest = max(levels) - floor
    rows = []
    for attribute, group in groupby(bins, lambda bin_: bin_.attribute):
        for number, bin_ in enumerate(group):
            cells = ["" if number else attribute, bin_.bin, weight_text(bin_.row_count)]
            cells += [_level_text(bin_.rate, bin_.mean), bar(_level(bin_) - floor, longest)]
            cells.append(_lift_text(bin_.lift))
            rows.append(cells + ([f"{bin_.woe:.3f}", f"{bin_.iv:.4f}"] if has_rates else []))
    measures = [">rate", "", ">lift", ">woe", ">iv"] if has_rates else [">mean", "", ">lift"]
    print_table(["attribute", "bin", ">rows", *measures], rows)


def print_segments(segments: Sequence[Segment]) -> None:
    has_holdout = segments[0].holdout_rows is not None
    # The whole column has the decimals that give its largest number two digits.
    largest = max(abs(segment.excess) for segment in segments) or 1
    decimals = max(0, 1 - math.floor(math.log10(largest)))
    rows = []
    for number, segment in enumerate(segments, start=1):
        held = _level_text(segment.holdout_rate, segment.holdout_mean)
        rows.append(
            [
                str(number),
                weight_text(segment.row_count),
                f"{segment.share:.1%}",
                _level_text(segment.rate, segment.mean),
                *[held] * has_holdout,
                _lift_text(segment.lift),
                f"{segment.excess:,.{decimals}f}",
                segment.rule_text,
            ]
        )
    levels = [">mean" if segments[0].rate is None else ">rate", *[">held out"] * has_holdout]
    print_table([">#", ">rows", ">share", *levels, ">lift", ">excess", "segment"], rows)


def _level(bin_: Bin) -> float:
    return bin_.rate or bin_.mean or 0.0


def _level_text(rate: float | None, mean: float | None) -> str:
    if rate is not None:
        return rate_text(rate)
    return "" if mean is None else _number_text(mean)


def _number_text(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def _lift_text(lift: float | None) -> str:
    return "" if lift is None else f"{lift:.2f}"
