"""The three algorithms, as settings of the one grower."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.options import Options


@dataclass(frozen=True)
class Rules:
    """What `sql/queries/splits.sql` and the grower need to know of an algorithm."""

    criterion: str
    #: Missing values get their "own" branch, are "shared" among branches, or go to a "side".
    missing: str
    min_leaf: float
    prune: bool
    max_depth: int | None = None
    #: Scores this close tie.
    tolerance: float = 1e-10
    #: Split a nominal attribute into two groups of values, and not a branch per value.
    groups: bool = False
    #: How many classes' orders of the values are tried for a grouping.
    orderings: int = 2
    #: Rows of the node's own distribution that are added to each value before it is ordered.
    smoothing: float = 10
    #: Charge a threshold for the others that were tried. A grouping is always charged.
    charges: bool = False
    #: Refuse a split that gains nothing.
    needs_gain: bool = False
    #: Choose only among gains of at least the average.
    above_average: bool = False
    #: Give a path up after this many splits in a row that do not pay; 0 never does.
    patience: int = 0
    #: A split that gains fewer bits than this, over all its rows, does not pay.
    least_bits: float = 0


def rules_for(options: Options, rows: int, class_weights: Sequence[float]) -> Rules:
    """The preset that `options` name, with the user's own settings in place of its."""
    weight = sum(class_weights)
    row_weight = min(1.0, weight / rows)
    preset = {
        "id3": Rules("gain", missing="own", min_leaf=0, prune=False),
        "c45": Rules(
            "gain_ratio",
            missing="shared",
            min_leaf=2,
            prune=True,
            tolerance=1e-6,
            charges=True,
            needs_gain=True,
            above_average=options.criterion in (None, "gain_ratio"),
        ),
        "auto": Rules(
            "gain",
            missing="side",
            min_leaf=max(row_weight, weight / 1500),
            prune=True,
            groups=True,
            charges=True,
            patience=2,
            # Millions of rows can prove differences that are too small to be worth reading.
            least_bits=(weight - max(class_weights)) / 4000 if options.min_leaf is None else 0,
        ),
    }[options.algorithm]
    settings = ("criterion", "min_leaf", "prune", "max_depth")
    given = {name: getattr(options, name) for name in settings}
    return replace(preset, **{name: value for name, value in given.items() if value is not None})
