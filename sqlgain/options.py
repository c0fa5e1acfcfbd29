"""Keyword options: which call takes which, and what each may hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypedDict

from sqlgain import limits
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.templates import macros

ALGORITHMS = ("auto", "id3", "c45")
CRITERIA = ("gain", "gain_ratio", "gini")
DATE_ORDERS = ("dmy", "mdy", "ymd")


class FileKeywords(TypedDict, total=False):
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    dates: str | None
    skip: int | None
    null: Sequence[str] | None
    sheet: str | None


class SourceKeywords(FileKeywords, total=False):
    where: str | None
    scratch_schema: str | None


class WriteKeywords(TypedDict, total=False):
    into: str | None
    replace: bool


class EvaluateKeywords(SourceKeywords, total=False):
    weight: str | None
    base: float


class EntropyKeywords(EvaluateKeywords, total=False):
    nominal: Sequence[str] | None
    target_bins: int | None


class ColumnKeywords(EntropyKeywords, total=False):
    columns: Sequence[str] | None
    exclude: Sequence[str] | None
    numeric: Sequence[str] | None
    bins: int


class RankKeywords(ColumnKeywords, WriteKeywords, total=False):
    order: str
    by: str | None


class SelectKeywords(ColumnKeywords, WriteKeywords, total=False):
    k: int


class PairsKeywords(ColumnKeywords, WriteKeywords, total=False):
    max_pairs: int


class TreeKeywords(ColumnKeywords, total=False):
    algorithm: str
    criterion: str | None
    max_depth: int | None
    min_leaf: float | None
    prune: bool | None
    holdout: float | None


class GrowKeywords(TreeKeywords, WriteKeywords, total=False):
    pass


class PredictKeywords(SourceKeywords, WriteKeywords, total=False):
    probabilities: bool
    prefix: str


@dataclass(frozen=True)
class Options:
    """Checked options. None leaves the choice to the algorithm or the data."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    skip: int | None = None
    null: tuple[str, ...] = ()
    sheet: str | None = None
    where: str | None = None
    scratch_schema: str | None = None
    weight: str | None = None
    base: float = 2
    columns: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    bins: int = 256
    target_bins: int | None = None
    into: str | None = None
    replace: bool = False
    order: str = "adjusted_gain"
    by: str | None = None
    k: int = 10
    max_pairs: int = 1000
    algorithm: str = "auto"
    criterion: str | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    prune: bool | None = None
    holdout: float | None = None
    probabilities: bool = False
    prefix: str = ""


def checked(given: Mapping[str, object], keywords: type) -> Options:
    """`given` as Options, if it holds only valid values of the `keywords` that a call takes."""
    for name in given:
        if name not in keywords.__annotations__:
            hint = closest(name, keywords.__annotations__)
            raise SqlgainError(f'This call has no option "{name}". {hint}')
    return Options(
        **{name: _CHECKS[name](name, value) for name, value in given.items() if value is not None}
    )


_Check = Callable[[str, Any], Any]


def _must_be(wanted: str, holds: Callable[[Any], bool], convert: Callable[[Any], Any]) -> _Check:
    def check(name: str, value: object) -> Any:
        if not holds(value):
            raise SqlgainError(f"{option(name)} must be {wanted}, not {value!r}.")
        return convert(value)

    return check


def _number(wanted: str, holds: Callable[[Any], bool], *, whole: bool = False) -> _Check:
    def is_valid(value: Any) -> bool:
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        return is_number and math.isfinite(value) and holds(value)

    return _must_be(wanted, is_valid, int if whole else float)


def _one_of(choices: Callable[[], Sequence[str]]) -> _Check:
    def check(name: str, value: object) -> object:
        if value not in choices():
            hint = closest(str(value), choices())
            raise SqlgainError(f'{option(name)} cannot be "{value}". {hint}')
        return value

    return check


_text = _must_be("text", lambda value: isinstance(value, str), str)
_flag = _must_be("True or False", lambda value: isinstance(value, bool), bool)


def _names(name: str, value: object) -> tuple[str, ...]:
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(_text(name, item) for item in values)


_CHECKS: dict[str, _Check] = {
    "encoding": _text,
    "delimiter": _text,
    "decimal": _one_of(lambda: (".", ",")),
    "dates": _one_of(lambda: DATE_ORDERS),
    "skip": _number("a whole number, 0 or more", lambda lines: lines >= 0, whole=True),
    "null": _names,
    "sheet": _text,
    "where": _must_be("a condition", lambda sql: isinstance(sql, str) and bool(sql.strip()), str),
    "scratch_schema": _text,
    "weight": _text,
    "base": _number("a number above 1", lambda base: base > 1),
    "columns": _names,
    "exclude": _names,
    "nominal": _names,
    "numeric": _names,
    "bins": _number(
        "0 (exact) or a whole number from 2 to 4,096",
        lambda bins: bins == 0 or 2 <= bins <= 4096,
        whole=True,
    ),
    "target_bins": _number(
        f"a whole number from 2 to {limits.CLASSES:,}",
        lambda bins: 2 <= bins <= limits.CLASSES,
        whole=True,
    ),
    "into": _text,
    "replace": _flag,
    "order": _one_of(lambda: macros().ranking_orders()),
    "by": _text,
    "k": _number("a whole number, 1 or more", lambda picks: picks >= 1, whole=True),
    "max_pairs": _number("a whole number, 1 or more", lambda pairs: pairs >= 1, whole=True),
    "algorithm": _one_of(lambda: ALGORITHMS),
    "criterion": _one_of(lambda: CRITERIA),
    "max_depth": _number("a whole number, 0 or more", lambda depth: depth >= 0, whole=True),
    "min_leaf": _number("a number above 0", lambda weight: weight > 0),
    "prune": _flag,
    "holdout": _number("a share between 0 and 1", lambda share: 0 < share < 1),
    "probabilities": _flag,
    "prefix": _text,
}
