"""The prepared dataset, which every question starts from. Its table is profiled once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlgain.engines.base import working_name
from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.binning import Binner, Histogram
from sqlgain.prepare.classes import Classes, read_classes
from sqlgain.prepare.dataset import (
    Dataset,
    check_numbers,
    choose_attributes,
    choose_dataset,
    date_parts,
    snapshot,
    spare_keys,
    with_text_dates,
)
from sqlgain.prepare.evidence import default_unit, find_units, point_to_frequency, with_evidence
from sqlgain.prepare.holdout import set_aside
from sqlgain.prepare.profiling import (
    count_profile,
    fetch_profile,
    fetch_summaries,
    guess_kinds,
    with_placeholders,
)
from sqlgain.prepare.repeats import with_repeats
from sqlgain.prepare.sampling import Population, check_sample, draw_sample

_DOING = "Profiling columns"


@dataclass(frozen=True)
class Readings:
    """The scorer's relations that the `scoring_steps` macro makes."""

    numbers: str
    mdl_cuts: str
    classes: str
    intervals: str
    sizes: str
    scores: str
    chosen: str


@dataclass(frozen=True)
class Prepared:
    """`counts` is the counts table of the whole dataset, and `facts` has its `column_facts`. Both
    are in the scorer, as are the `histogram` and the `bins` of a large table's numbers. `profile`
    is in the engine, and so are the rows that `holdout_where` has `set_aside`. If the dataset is a
    sample, `population` has the rows that it was drawn from."""

    workspace: Workspace
    source: Source
    options: Options
    call: str
    dataset: Dataset
    classes: Classes
    attributes: Sequence[Attribute]
    profile: str
    facts: str
    counts: str
    histogram: Histogram | None
    bins: str | None
    set_aside: str | None
    population: Population | None

    @cached_property
    def readings(self) -> Readings:
        """Every attribute's split, scored in each way that it can be read."""
        summaries = fetch_summaries(self.workspace, self.dataset, self.profile, self.facts)
        return self._read(self.facts, summaries)

    @property
    def cuts(self) -> str:
        """The scorer's relation of the cuts that the ranking reports."""
        sql, readings = self.workspace.scorer.sql, self.readings
        keys = sql.split_keys(self.dataset)
        return str(sql.subquery(sql.chosen_cuts(readings.intervals, readings.chosen, keys)))

    def readings_of(self, indexes: Sequence[int]) -> Readings:
        """The readings of at least these attributes. The pooled ones have only their own."""
        if "readings" in vars(self):
            return self.readings
        return self._read(self.workspace.scorer.sql.of_attributes(self.facts, indexes), None)

    def _read(self, facts: str, summaries: str | None) -> Readings:
        scorer, prefix = self.workspace.scorer, f"{working_name()}_"
        steps = scorer.sql.scoring_steps(
            self.dataset, self.counts, facts, summaries, self.options.cuts, prefix
        )
        return Readings(*scorer.keep_steps(steps, "Scoring columns"))


class _Training(NamedTuple):
    """The rows to be profiled. `bins` is 0 if their numbers are to be counted by value."""

    dataset: Dataset
    classes: Classes
    attributes: list[Attribute]
    spares: list[Attribute]
    bins: int
    set_aside: str | None
    population: Population | None


def _seeks_unit(options: Options) -> bool:
    """The classic algorithms take every row at face value, but a holdout must not."""
    return options.unit is None and (options.algorithm == "auto" or bool(options.holdout))


def _read_training(
    workspace: Workspace, source: Source, target: str, options: Options, call: str
) -> _Training:
    check_sample(options)
    dataset = choose_dataset(source, target, options)
    attributes = choose_attributes(source, dataset, options)
    spares = spare_keys(source, dataset, attributes) if _seeks_unit(options) else []
    held_out = population = None
    needs_copy = source.computed or (options.where is not None and call != "rank")
    if options.holdout_where is not None:
        dataset, held_out = set_aside(workspace, dataset, [*attributes, *spares], options)
    elif needs_copy and not options.sample:
        dataset = snapshot(workspace, dataset, [*attributes, *spares])
    check_numbers(workspace, dataset, attributes)
    attributes = with_text_dates(workspace, dataset, attributes)
    dataset, classes = read_classes(
        workspace, source, dataset, options, may_regress=options.algorithm == "auto"
    )
    columns = [*attributes, *spares]
    if options.sample and classes.rows > options.sample:
        population = Population(dataset.relation, classes)
    if options.sample and (population or needs_copy):
        dataset, classes = draw_sample(workspace, source, dataset, classes, columns, options.sample)
    numeric = sum(attribute.kind == "numeric" for attribute in attributes)
    bins = options.bins if classes.rows > workspace.sql.exact_rows(numeric) else 0
    is_live = dataset.relation == source.relation and not workspace.engine.has_snapshot
    if is_live and source.table and call != "rank" and (options.holdout or not bins):
        # Exact codes are ranks, which a row written during the run would shift.
        dataset = snapshot(workspace, dataset, columns)
    return _Training(dataset, classes, attributes, spares, bins, held_out, population)


def prepare(
    workspace: Workspace, source: Source, target: str, options: Options, call: str
) -> Prepared:
    """`call` names the public call that it is for."""
    dataset, classes, attributes, spares, bins, held_out, population = _read_training(
        workspace, source, target, options, call
    )
    seeks_unit, has_numbers = _seeks_unit(options), any(a.kind == "numeric" for a in attributes)
    scorer = workspace.scorer
    if options.algorithm == "auto":
        attributes += date_parts(source, attributes, len(attributes) + len(spares), options)
    profile = count_profile(workspace, dataset, [*attributes, *spares], bins)
    is_thorough = seeks_unit and (bool(options.holdout) or call == "report")
    guesses = guess_kinds(
        workspace,
        dataset,
        attributes,
        spares,
        profile,
        is_binned=bool(bins),
        is_thorough=is_thorough,
    )
    units = None
    if seeks_unit:
        suspects = scorer.sql.subquery(scorer.sql.unit_suspects(dataset, guesses))
        units = find_units(workspace, dataset, [*attributes, *spares], suspects)
    if units:
        dataset = replace(dataset, unit=default_unit(workspace, [*attributes, *spares], units))
    named = call == "grow" and options.columns is not None
    facts = scorer.keep(scorer.sql.column_facts(dataset, guesses, units, named), _DOING)
    if options.algorithm == "auto":
        point_to_frequency(workspace, dataset, classes, attributes, facts)

    fetched, placeholders = fetch_profile(workspace, dataset, profile, facts)
    # Each segment has its own placeholder, and a ranking needs only the counts.
    if placeholders and not dataset.segment:
        attributes = with_placeholders(workspace, attributes, placeholders)
    if seeks_unit and dataset.unit is None:
        dataset = with_repeats(
            workspace, dataset, classes, attributes, fetched, facts, is_thorough=is_thorough
        )
    dataset = with_evidence(workspace, dataset, classes)
    histogram = binned = None
    if bins and has_numbers:
        histogram, binned = Binner(workspace, dataset, attributes, bins).bin(fetched)
        fetched = histogram.profile
    counts = scorer.keep(scorer.sql.coded_counts(dataset, fetched, binned), _DOING)
    if any(attribute.part for attribute in attributes):
        useless = scorer.run(scorer.sql.useless_parts(dataset, attributes, counts))
        attributes = [attribute for attribute in attributes if (attribute.index,) not in useless]
    return Prepared(
        workspace,
        source,
        options,
        call,
        dataset,
        classes,
        attributes,
        profile,
        facts,
        counts,
        histogram,
        binned,
        held_out,
        population,
    )
