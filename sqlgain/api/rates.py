"""The calls that give rates or means."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sqlgain.engines.workspace import open_workspace
from sqlgain.io.destination import destination, rows_destination
from sqlgain.io.result_kinds import BREAKDOWN, SEGMENTS, ResultKind
from sqlgain.io.sources import open_source
from sqlgain.options import checked, lists_options
from sqlgain.prepare.prepared import Prepared, prepare
from sqlgain.rates.breakdown import Bin, break_down, breakdown_columns
from sqlgain.results import Record, Records
from sqlgain.segmenting.segments import Segment, list_segments, segment_columns

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        BreakdownKeywords,
        SegmentsKeywords,
    )


@lists_options
def breakdown(
    source: object, target: str, *, db: object = None, **options: Unpack[BreakdownKeywords]
) -> Records[Bin]:
    """Each column's values or intervals, with the rate or mean of `target` in them."""
    return _levels(
        "breakdown", source, target, db, options, BREAKDOWN, breakdown_columns, break_down
    )


@lists_options
def segments(
    source: object, target: str, *, db: object = None, **options: Unpack[SegmentsKeywords]
) -> Records[Segment]:
    """Up to `k` groups of rows in which the rate or mean of `target` is high, best first."""
    return _levels(
        "segments", source, target, db, options, SEGMENTS, segment_columns, list_segments
    )


def _levels(
    call: str,
    source: object,
    target: str,
    db: object,
    options: Mapping[str, object],
    kind: ResultKind,
    columns: Callable[[Prepared], Mapping[str, str]],
    find: Callable[[Prepared], Records[Record]],
) -> Records[Record]:
    """A result of rates or of means. Its `columns` are known only once the target has been read,
    but its place is checked before the work."""
    settings = checked(options, call)
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        destination(workspace, opened, settings, kind)
        prepared = prepare(workspace, opened, target, settings, call)
        table = rows_destination(workspace, opened, settings, kind, columns(prepared))
        found = find(prepared)
        if table:
            table.write(found.rows())
        return found
