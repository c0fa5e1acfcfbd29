"""The decimal mark of a file's numbers, where its cells leave no doubt."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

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
    shapes: Mapping[str, Sequence[Shape]],
    stored: Collection[str],
    has_points: bool,
    is_regional: bool,
) -> dict[str, str]:
    """The mark of each field that needs one, if its own cells or else the other fields show it.
    The `stored` fields have numbers that a program wrote. `has_points` speaks for the fields that
    are not in `shapes`. A file `is_regional` if it is split at something other than commas, so
    that its numbers may well have them."""
    numeric = {
        field: found
        for field, found in shapes.items()
        if 2 * cell_count(named(found, WORDS)) <= cell_count(found)
    }
    own = {field: _own_mark(found, is_regional) for field, found in numeric.items()}
    marks = {field: mark for field, mark in own.items() if mark and named(shapes[field], UNMARKED)}
    shown = set(marks.values())
    has_points = has_points or "." in own.values()
    is_agreed = shown == {"."} or (shown == {","} and is_regional and not has_points)
    for field, found in numeric.items():
        if own[field] or named(found, ("comma", "point")):
            continue
        if not named(found, ("either mark", "dotted")):
            if named(found, ("spaced",)):
                marks[field] = "."
        elif field in stored and not named(found, ("either mark",)):
            marks[field] = "."
        elif is_agreed:
            marks[field] = min(shown)
    return marks


def _own_mark(shapes: Sequence[Shape], is_regional: bool) -> str | None:
    """The mark that a column's cells show, unless they show both or neither."""
    has_point = bool(named(shapes, ("point",))) or any(
        not shape.is_whole or "." in "".join(shape.examples) for shape in named(shapes, ("number",))
    )
    commas = named(shapes, ("comma",))
    if not commas:
        return "." if has_point else None
    # In other files "1,3" may be a list, and 1.234 beside it a number that a program stored.
    are_many = distinct_count(commas) > FEW_NUMBERS and not named(shapes, ("dotted",))
    are_grouped = "." in "".join(examples(commas))
    return "," if not has_point and (is_regional or are_many or are_grouped) else None
