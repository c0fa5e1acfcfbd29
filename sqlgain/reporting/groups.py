"""The segments that a report lists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.prepare.prepared import Prepared
from sqlgain.reporting.subject import Subject
from sqlgain.reporting.words import Clause, clause
from sqlgain.segmenting.segments import Segment, find_segments

_GROUPS = 5
#: A group may be as small as this part of a rare class, so that a sure sign of it is not missed.
_PART_OF_CLASS = 0.25


@dataclass(frozen=True)
class Group:
    """A segment in which the `subject` is high."""

    subject: Subject
    segment: Segment
    clauses: Sequence[Clause]

    @property
    def level(self) -> float:
        return (self.segment.mean if self.subject.label is None else self.segment.rate) or 0.0


def find_groups(prepared: Prepared, subjects: Sequence[Subject]) -> list[Group]:
    """The best segments of one subject, or the best one for each of the largest classes. They are
    counted on all rows, so that their SQL finds the rows that they count."""
    groups = []
    for subject in sorted(subjects, key=lambda subject: -round(subject.usual, 9))[:_GROUPS]:
        share = prepared.options.min_share
        if subject.label is not None:
            share = min(share, _PART_OF_CLASS * subject.usual)
        most = _GROUPS if len(subjects) == 1 else 1
        options = replace(prepared.options, k=most, min_share=share, holdout=None)
        groups += [
            Group(subject, segment, [clause(condition) for condition in conditions])
            for segment, conditions in find_segments(prepared, subject.label, options)
        ]
    return groups
