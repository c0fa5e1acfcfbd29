"""Choosing a reading for each field of a file, from queries on its cells."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Grown
from sqlgain.io.readings import MOST_WORDS, Reading, Trial, choose_reading
from sqlgain.io.request import Request
from sqlgain.io.shapes import WORDS, Shape, distinct_count, examples, named
from sqlgain.io.spellings import are_answers, usual_spellings

Shapes = Mapping[str, Sequence[Shape]]
#: Planning takes memory for every column of the table in every scan of a statement.
_MOST_SCANS = 200


@dataclass(frozen=True)
class Inference:
    """Questions about the cells of `relation`, which `is_long` if it is a large file's."""

    workspace: Workspace
    relation: str
    request: Request
    is_long: bool = False

    def shapes(self, fields: Sequence[str]) -> dict[str, list[Shape]]:
        options, nulls = self.request.options, self.request.nulls
        shapes: dict[str, list[Shape]] = {field: [] for field in fields}
        if fields:
            query = self.workspace.sql.cell_shapes(
                self._counted(fields), nulls, options.decimal, options.dates
            )
            for place, *shape in self.workspace.run(query, "Finding column types"):
                shapes[fields[place]].append(Shape(*shape))
        return {
            field: sorted(found, key=lambda shape: (shape.name, bool(shape.units)))
            for field, found in shapes.items()
        }

    def readings(self, shapes: Shapes, wanted: Mapping[str, str | None]) -> dict[str, Reading]:
        options = self.request.options
        if self.request.verbatim:
            return {field: Reading(type_ or "text") for field, type_ in wanted.items()}
        return {
            field: choose_reading(shapes[field], wanted[field], partial(self._test, field), options)
            for field in shapes
        }

    def marked_readings(
        self, marks: Mapping[str, str], wanted: Mapping[str, str | None]
    ) -> dict[str, Reading]:
        """New readings for the fields in `marks`, now that their decimal marks are known."""
        options = self.request.options
        readings = {}
        for mark in set(marks.values()):
            request = replace(self.request, options=replace(options, decimal=mark))
            told = replace(self, request=request)
            fields = [field for field in marks if marks[field] == mark]
            readings.update(told.readings(told.shapes(fields), wanted))
        return readings

    def spellings(
        self, shapes: Shapes, grown: Mapping[str, Grown], target: str | None
    ) -> dict[str, dict[str, str | None]]:
        """For each text field in `shapes`, what its odd spellings stand for."""
        sql, known = self.workspace.sql, {field: grown.get(field, Grown()) for field in shapes}
        fields = [f for f in shapes if known[f].labels or _may_need_respelling(shapes[f])]
        counts: dict[str, dict[str, int]] = {field: {} for field in shapes}
        if fields:
            query = sql.text_counts(self._counted(fields), self.request.nulls)
            for place, text, cells in self.workspace.run(query, "Comparing spellings"):
                counts[fields[place]][text] = cells
        spellings = {}
        for field, found in shapes.items():
            errors = sql.error_cells() if named(found, ("error",)) else []
            markers = examples(named(found, ("marker",)))
            words = [*(text for text in counts[field] if text not in markers), *known[field].labels]
            missing = [*errors, *(markers if words and are_answers(words, field == target) else [])]
            odd = dict.fromkeys(text for text in missing if text not in known[field].labels)
            if known[field].case != "kept":
                odd = {**usual_spellings(counts[field], known[field].labels), **odd}
            spellings[field] = odd
        return spellings

    def _counted(self, fields: Sequence[str]) -> str:
        sql = self.workspace.sql
        is_apart = self.is_long and len(fields) <= _MOST_SCANS
        count = sql.cells_counted_apart if is_apart else sql.cells_counted_together
        return str(count(self.relation, fields))

    def _test(self, field: str, readings: Sequence[Reading]) -> tuple[str | None, list[Trial]]:
        query = self.workspace.sql.reading_trials(
            self._counted([field]), readings, self.request.nulls, self.request.options
        )
        ((ambiguous, *results),) = self.workspace.run(query)
        return ambiguous, list(map(Trial, readings, results[::2], results[1::2]))


def _may_need_respelling(shapes: Sequence[Shape]) -> bool:
    if distinct_count(named(shapes, WORDS)) > MOST_WORDS:
        return False
    words = examples(named(shapes, ("word",)))
    has_markers = bool(words and named(shapes, ("marker",))) and are_answers(words, True)
    return has_markers or any(0 < shape.caseless < shape.distinct for shape in shapes)
