"""Each call's options, for type checkers. scripts/write_keywords.py writes this."""

from collections.abc import Sequence
from typing import TypedDict


class _Where(TypedDict, total=False):
    where: str | None
    scratch_schema: str | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    dates: str | None
    skip: int | None
    null: Sequence[str] | None
    sheet: str | None


class _Weight(TypedDict, total=False):
    weight: str | None
    frequency: str | None
    base: float


class _Unit(TypedDict, total=False):
    unit: str | None
    columns: Sequence[str] | None
    exclude: Sequence[str] | None
    numeric: Sequence[str] | None
    bins: int
    cuts: str


class _Nominal(TypedDict, total=False):
    nominal: Sequence[str] | None


class _TargetBins(TypedDict, total=False):
    target_bins: int | None


class _Positive(TypedDict, total=False):
    positive: str | int | float | None


class _Into(TypedDict, total=False):
    into: str | None
    replace: bool


class _Order(TypedDict, total=False):
    order: str
    by: str | None


class _K(TypedDict, total=False):
    k: int


class _MaxConditions(TypedDict, total=False):
    max_conditions: int
    min_share: float


class _MaxBins(TypedDict, total=False):
    max_bins: int
    monotonic: bool


class _MaxPairs(TypedDict, total=False):
    max_pairs: int


class _Before(TypedDict, total=False):
    before: str | None
    after: str | None


class _Measure(TypedDict, total=False):
    measure: str | None


class _Algorithm(TypedDict, total=False):
    algorithm: str
    criterion: str | None
    min_leaf: float | None
    prune: bool | None


class _MaxDepth(TypedDict, total=False):
    max_depth: int | None
    max_leaves: int | None


class _Sample(TypedDict, total=False):
    sample: int | None


class _Holdout(TypedDict, total=False):
    holdout: float | None
    holdout_where: str | None


class _Probabilities(TypedDict, total=False):
    probabilities: bool
    prefix: str


class _Threshold(TypedDict, total=False):
    threshold: float | None


class _AllowUnseen(TypedDict, total=False):
    allow_unseen: bool


class GrowKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Positive,
    _Into,
    _Algorithm,
    _MaxDepth,
    _Sample,
    _Holdout,
):
    pass


class ReportKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Positive,
    _Before,
    _Measure,
    _Algorithm,
    _MaxDepth,
    _Holdout,
    _AllowUnseen,
):
    pass


class BreakdownKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Positive,
    _Into,
    _MaxBins,
):
    pass


class SegmentsKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Positive,
    _Into,
    _K,
    _MaxConditions,
    _Holdout,
):
    pass


class RankKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Into,
    _Order,
):
    pass


class SelectKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Into,
    _K,
):
    pass


class PairsKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _TargetBins,
    _Into,
    _MaxPairs,
):
    pass


class CompareKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _Positive,
    _Into,
    _Before,
    _Measure,
    _MaxDepth,
):
    pass


class DriftKeywords(
    _Where,
    _Weight,
    _Unit,
    _Nominal,
    _Into,
    _Before,
):
    pass


class EntropyKeywords(
    _Where,
    _Weight,
    _Nominal,
    _TargetBins,
):
    pass


class EvaluateKeywords(
    _Where,
    _Weight,
    _Positive,
    _Threshold,
    _AllowUnseen,
):
    pass


class PredictKeywords(
    _Where,
    _Positive,
    _Into,
    _Probabilities,
    _Threshold,
    _AllowUnseen,
):
    pass
