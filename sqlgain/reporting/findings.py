"""Everything that a report on one table shows, from one preparation of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlgain.markup.palette import Palette
from sqlgain.prepare.classes import positive_class
from sqlgain.prepare.codings import read_facts
from sqlgain.prepare.prepared import Prepared
from sqlgain.ranking.scores import Score, score_attributes
from sqlgain.ranking.selection import select_attributes
from sqlgain.rates.outcome import positive_label
from sqlgain.reporting.charts import Band, Contrast, read_charts, sharpest_contrast
from sqlgain.reporting.copying import RowFinder
from sqlgain.reporting.groups import Group, find_groups
from sqlgain.reporting.mixes import read_mixes
from sqlgain.reporting.subject import Subject, read_subjects
from sqlgain.reporting.trials import TestedTree, grow_and_test, score_stored
from sqlgain.reporting.words import for_readers
from sqlgain.trees.tree import Tree

_SENTENCES = 4
#: A sentence about more values than this tells a reader nothing to remember.
_MOST_VALUES = 30


@dataclass(frozen=True)
class Findings:
    """The report is about one `subject`, or else about the mix of the classes in the `palette`.
    `repeats` maps a column to the one that makes it redundant. There is no `tested` tree if no
    column can be used."""

    target: str
    weight: float
    subject: Subject | None
    palette: Palette | None
    ranking: Sequence[Score]
    repeats: Mapping[str, str]
    charts: Mapping[str, Sequence[Band]]
    contrasts: Sequence[Contrast]
    groups: Sequence[Group]
    tested: TestedTree | None
    finder: RowFinder
    notes: Sequence[str]


def gather(prepared: Prepared, stored: Tree | None) -> Findings:
    """The tree is the `stored` one, if one is given."""
    workspace, dataset = prepared.workspace, prepared.dataset
    subjects = read_subjects(prepared)
    subject = _main_subject(prepared, subjects)
    tested = score_stored(prepared, stored) if stored else None
    # Later notices tell what was found, which the page says in its own words.
    notes = for_readers(workspace.notices)
    selection, ranking = select_attributes(prepared), score_attributes(prepared)
    picked = {pick.attribute for pick in selection}
    names = [score.attribute for score in ranking if score.attribute in picked]
    charts: dict[str, list[Band]] = {}
    if names:
        charts = (
            read_charts(prepared, names, subject)
            if subject
            else read_mixes(prepared, names, subjects)
        )
        charts = {name: bands for name, bands in charts.items() if len(bands) > 1}
    varies = dataset.center is not None or len(subjects) > 1
    groups = find_groups(prepared, [subject] if subject else subjects) if varies else []
    if not stored and any(f.has_missing or not f.is_pooled for f in read_facts(prepared).values()):
        tested = grow_and_test(prepared)
    counted = replace(prepared.source, relation=dataset.relation)
    shares = {one.words or "": one.usual for one in subjects}
    return Findings(
        target=dataset.target.name,
        weight=sum(prepared.classes.weights) / dataset.weight_factor,
        subject=subject,
        palette=None if subject else Palette(shares, keep_order=bool(prepared.classes.edges)),
        ranking=ranking,
        repeats={s.attribute: s.redundant_with for s in selection.skipped if s.redundant_with},
        charts=charts,
        contrasts=_headlines(charts),
        groups=groups,
        tested=tested,
        finder=RowFinder(workspace, counted, dataset.target, prepared.options),
        notes=notes,
    )


def _headlines(charts: Mapping[str, Sequence[Band]]) -> list[Contrast]:
    """The top column always has a sentence."""
    contrasts = [sharpest_contrast(bands) for bands in charts.values()]
    brief = [contrast for contrast in contrasts[1:] if contrast.values <= _MOST_VALUES]
    return (contrasts[:1] + brief)[:_SENTENCES]


def _main_subject(prepared: Prepared, subjects: Sequence[Subject]) -> Subject | None:
    """The mean, or the rate of the positive class. Of more than two classes, none need be that."""
    if len(subjects) == 1 and subjects[0].label is not None:
        return subjects[0]
    if prepared.options.positive is None and subjects[0].label is not None:
        labels = [subject.label or "" for subject in subjects]
        label = positive_class(labels, [subject.usual for subject in subjects], None)
    else:
        label = positive_label(prepared)
    return next((subject for subject in subjects if subject.label == label), None)
