"""The shapes of a column's cells, and what they say of it: numbers, dates or labels."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

#: Numbers that cannot be read until the decimal mark is known.
UNMARKED = ("point", "comma", "either mark", "spaced")
NUMBERS = ("digits", "dotted", "number", "infinite", *UNMARKED)
ISO_DATES = ("date", "timestamp", "timestamptz")
WRITTEN_DATES = ("written date", "written timestamp")
WORDS = ("word", "tag", "figure")
#: Up to this many different numbers may be labels, as "36 months" and "60 months" are.
FEW_NUMBERS = 10
#: Words are strays among numbers or dates if they fill no more than this share of the cells,
_STRAY_SHARE = 0.1
#: or if there are this many distinct numbers for each of them. 2, 3, 4 and "5more" are labels.
_NUMBERS_PER_STRAY = 5


@dataclass(frozen=True)
class Shape:
    """A column's cells of one shape: a row of the `cell_shapes` macro.

    Numbers are `digits` (12), `dotted` (1.234), a `code` (007) or any other `number`. Others need
    a decimal `point` (1,234.5) or `comma` (2,5), fit `either mark` (1,200), or are `spaced`
    (1 200). A `figure` is one number in a form that is not read, such as (12.50) or 41:07:30.
    A `tag` has digits in another way, as PC 17599 and 555-0100 do, and a `word` has none.
    `caseless` counts the distinct cells with letters, in lower case."""

    name: str
    cells: int
    distinct: int
    examples: list[str]
    needs_cleaning: bool = False
    is_plain: bool | None = None
    is_whole: bool | None = None
    largest: float | None = None
    ends_in_zero: bool | None = None
    units: list[str] = field(default_factory=list)
    caseless: int = 0


@dataclass(frozen=True)
class Mixture:
    """A column that is mostly `kind`, with `examples` of its other cells. It `may_be_codes`, such
    as ticket numbers, which are rightly text."""

    kind: str
    examples: list[str]
    may_be_codes: bool


def mixture(shapes: Sequence[Shape]) -> Mixture | None:
    """What a column that could not be read holds, if it is mostly numbers or dates in any form."""
    bare = [shape for shape in shapes if not shape.units]
    kinds = {
        "numbers": named(bare, NUMBERS),
        "dates": named(bare, (*ISO_DATES, *WRITTEN_DATES)),
        "times": named(bare, ("time",)),
    }
    kind = max(kinds, key=lambda name: cell_count(kinds[name]))
    values = kinds[kind]
    others = [shape for shape in shapes if shape not in values]
    measures = [shape for shape in shapes if shape.name not in ("word", "tag", "code")]
    has_fractions = any(shape.is_whole is False for shape in values)
    is_varied = distinct_count(measures) > FEW_NUMBERS or (
        len(measures) == len(shapes) and (has_fractions or kind != "numbers")
    )
    if not (others and is_varied and 2 * cell_count(measures) > cell_count(shapes)):
        return None
    if codes := named(bare, ("code",)):
        return Mixture(kind, examples(codes), True) if has_fractions else None
    are_tags = 2 * cell_count(named(others, ("tag",))) > cell_count(others)
    are_integers = all(shape.name == "digits" for shape in values)
    return Mixture(kind, examples(others), not values or (are_integers and are_tags))


def are_strays(words: Sequence[Shape], values: Sequence[Shape]) -> bool:
    """Whether `words` are too few to make labels of `values`."""
    has_fractions = any(shape.is_whole is False for shape in values)
    return (
        cell_count(words) <= _STRAY_SHARE * cell_count([*words, *values])
        or distinct_count(values) >= _NUMBERS_PER_STRAY * distinct_count(words)
        or (has_fractions and cell_count(words) < cell_count(values) and distinct_count(words) <= 3)
    )


def named(shapes: Sequence[Shape], names: Collection[str]) -> list[Shape]:
    return [shape for shape in shapes if shape.name in names]


def examples(shapes: Sequence[Shape]) -> list[str]:
    return sorted(example for shape in shapes for example in shape.examples)[:3]


def cell_count(shapes: Sequence[Shape]) -> int:
    return sum(shape.cells for shape in shapes)


def distinct_count(shapes: Sequence[Shape]) -> int:
    return sum(shape.distinct for shape in shapes)
