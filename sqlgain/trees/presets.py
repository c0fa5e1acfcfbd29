"""The three algorithms, as settings of the one grower."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options
from sqlgain.prepare.classes import Classes
from sqlgain.prepare.dataset import Dataset

#: So many rows may be a leaf of `auto`, however large the table.
_SMALLEST_SEGMENT = 10
#: The fewest rows behind a mean, and the least share of the variance that is worth following.
_SMALLEST_MEAN, _LEAST_VARIANCE = 5, 1e-5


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
    #: Penalise a threshold for the others that were tried. A grouping always is.
    penalises: bool = False
    #: Refuse a split that gains nothing.
    needs_gain: bool = False
    #: Give a path up after this many splits in a row that do not pay; 0 never does.
    patience: int = 0
    #: A split that gains fewer bits than this, over all its rows, does not pay.
    least_bits: float = 0
    #: Nor does one that removes less of a numeric target's squared error than this.
    least_error: float = 0
    #: The most leaves that pruning may keep.
    max_leaves: int | None = None
    #: What turns weights into evidence. The classic algorithms take them as they are.
    weight_scale: float = 1


def rules_for(options: Options, dataset: Dataset, classes: Classes) -> Rules:
    """The preset that `options` name, with the user's own settings in place of its."""
    weight, weight_scale = sum(classes.weights), dataset.weight_scale
    row_weight, minority = weight / classes.rows, weight - max(classes.weights)
    preset = {
        "id3": Rules("gain", missing="own", min_leaf=0, prune=False),
        "c45": Rules(
            "gain_ratio",
            missing="shared",
            min_leaf=2,
            prune=True,
            tolerance=1e-6,
            penalises=True,
            needs_gain=True,
        ),
        "auto": Rules(
            "gain",
            missing="side",
            min_leaf=min(
                max(min(row_weight, 1 / weight_scale), weight / 1500),
                _SMALLEST_SEGMENT * row_weight,
                # A fifth of a rare outcome's few cases is worth a leaf.
                max(row_weight, minority / 5) if minority else weight,
            ),
            prune=True,
            groups=True,
            penalises=True,
            patience=2,
            # Millions of rows can prove differences that are too small to be worth reading.
            least_bits=minority * weight_scale / 4000 if options.min_leaf is None else 0,
            weight_scale=weight_scale,
        ),
    }[options.algorithm]
    if dataset.center is not None:
        if options.criterion not in (None, "gain"):
            raise SqlgainError(
                f"A numeric target is split by its variance. Leave out {option('criterion')}, "
                f"or turn the target into classes with {option('target_bins')}."
            )
        options = replace(options, criterion=None)
        preset = replace(
            preset,
            criterion="variance",
            min_leaf=max(preset.min_leaf, min(_SMALLEST_MEAN, classes.rows // 4) * row_weight),
            least_bits=0,
            least_error=weight * dataset.spread**2 * _LEAST_VARIANCE,
        )
    settings = ("criterion", "min_leaf", "prune", "max_depth", "max_leaves")
    given = {name: getattr(options, name) for name in settings}
    if options.min_leaf is not None:
        given["min_leaf"] = options.min_leaf * dataset.weight_factor
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def rules_on_sample(rules: Rules, options: Options, share: float) -> Rules:
    """The rules for growing on a `share` of the rows. A user's `min_leaf` is about all of them.
    A sample puts some rare values on the wrong side, so smaller splits are kept, to mend that."""
    min_leaf = rules.min_leaf * share if options.min_leaf else rules.min_leaf
    return replace(rules, min_leaf=min_leaf, least_bits=rules.least_bits / 4)
