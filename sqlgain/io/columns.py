"""Columns as the macros see them, and their values as text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import cast

from sqlgain.templates import macros


@dataclass(frozen=True)
class Column:
    """`type` is the one that the column is read as. Both types are sqlgain's portable names.
    A `part` of a date (its hour, weekday or month) is read from the column called `origin`.
    An identifier's `placeholder` is the text of a value that is read as missing."""

    name: str
    stored_type: str
    type: str
    part: str | None = field(default=None, kw_only=True)
    origin: str | None = field(default=None, kw_only=True)
    placeholder: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Attribute(Column):
    """A column that may explain the target. `declared` is set if the user gave its `kind`."""

    index: int
    kind: str
    declared: bool


@dataclass(frozen=True)
class Notation:
    """How a column's values were written, which a tree remembers so that it reads new rows alike.
    `unit` is "" for bare numbers. `case` is "merged" if spellings that differ only in case were
    taken as one, and "kept" if the user asked to keep them apart."""

    unit: str | None = ""
    case: str | None = None


@dataclass(frozen=True)
class Grown(Notation):
    """A column as a tree knows it: the `labels` that it tests for, or the usual size of its
    `threshold`s. A tree of format 1 does not know the `unit`."""

    labels: tuple[str, ...] = ()
    threshold: float | None = None


def family(type_: str) -> str | None:
    return cast("str | None", macros().family(type_))


def canonical(label: str, type_: str) -> str:
    """A value's text as every engine's results give it, whichever engine wrote it."""
    if type_ in ("double", "real"):
        return repr(float(label))
    if type_.startswith("time"):
        return re.sub(r"(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)", r"\1", label)
    return label


def canonical_cuts(cuts: str, type_: str) -> str:
    """A JSON array of cuts as every engine's results give it."""
    if family(type_) == "temporal":
        return canonical(cuts, type_)

    def respelt(number: re.Match[str]) -> str:
        # Beyond this, a cut of whole numbers or decimals is a value with more digits than a double.
        is_double = family(type_) == "float" or abs(float(number[0])) < 9e15
        return canonical(number[0], "double") if is_double else number[0]

    return re.sub(r"[^][, ]+", respelt, cuts)
