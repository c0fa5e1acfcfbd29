"""The decimal mark of a file's numbers, where its cells leave no doubt."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlgain.io.shapes import (
    FEW_NUMBERS,
    UNMARKED,
    WORDS,
    Shape,
    cell_count,
    distinct_count,
    examples,
    named,
)


def decimal_marks(
    shapes: Mapping[str, Sequence[Shape]], has_points: bool, is_regional: bool
) -> dict[str, str]:
    """The decimal mark of each column that needs one, if its own cells or else the other columns
    leave no doubt. `has_points` speaks for columns that are not among `shapes`. A file
    `is_regional` if its fields are not split at commas, so that its numbers may well have them."""
    names = {field: {shape.name for shape in found} for field, found in shapes.items()}
    marks = {}
    for field, found in shapes.items():
        has_point = any(s.name == "point" or _shows_point(s) for s in found)
        commas = named(found, ("comma",))
        if 2 * cell_count(named(found, WORDS)) > cell_count(found):
            del names[field]
        elif commas:
            # Elsewhere "1,3" may be a list, and 1.234 beside it a number that a program stored.
            is_clear = distinct_count(commas) > FEW_NUMBERS and "dotted" not in names[field]
            is_grouped = any("." in example for example in examples(commas))
            if not has_point and (is_regional or is_clear or is_grouped):
                marks[field] = ","
        elif has_point and not names[field].isdisjoint(UNMARKED):
            marks[field] = "."
        else:
            has_points |= has_point
    shown = set(marks.values())
    is_agreed = shown == {"."} or (shown == {","} and is_regional and not has_points)
    for field, held in names.items():
        if field in marks or not held.isdisjoint(("comma", "point")):
            continue
        if not held.isdisjoint(("either mark", "dotted")):
            if is_agreed:
                marks[field] = min(shown)
        elif "spaced" in held:
            marks[field] = "."
    return marks


def _shows_point(shape: Shape) -> bool:
    return shape.name == "number" and (
        not shape.is_whole or any("." in example for example in shape.examples)
    )
