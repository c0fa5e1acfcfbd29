"""The business tables that have two classes, with the target as 0 or 1."""

from __future__ import annotations

from collections.abc import Iterator

import business
import pandas as pd


def two_class_tables() -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table's name and rows. The column `y` is 1 for the rarer class."""
    for name in business.CLASSES:
        frame, target = business.load(name)
        outcome = frame.pop(target)
        if outcome.nunique() == 2:
            yield name, frame.assign(y=(outcome == outcome.value_counts().idxmin()).astype(int))
