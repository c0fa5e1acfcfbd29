"""Units that no one column names: copies of a row, or a customer's months without the key."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import listed, option
from sqlgain.io.columns import Attribute
from sqlgain.prepare.classes import Classes
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.lumps import Lumps, even_columns, even_lumps, meet_by_chance, uneven_lumps
from sqlgain.prepare.patterns import DOING, MOST_ROWS, Candidate, UnitSearch, total_entropy

#: So many columns tell any units apart, unless they are all but constant.
_MOST_COLUMNS = 24
#: A large table is searched only if its dispersed columns can form a pattern per so many rows.
_LARGEST_UNIT = 1000


def with_repeats(
    workspace: Workspace,
    dataset: Dataset,
    classes: Classes,
    attributes: Sequence[Attribute],
    profile: str,
    facts: str,
    *,
    is_thorough: bool,
) -> Dataset:
    """The dataset with its `unit_pattern`, if it has one. `profile` and `facts` are the scorer's.
    Unless the search `is_thorough`, it reads no row where the profile shows no sign of units."""
    scorer = workspace.scorer
    by_size = sorted(
        range(len(classes.labels)), key=lambda class_: classes.totals[class_].row_count
    )
    half = by_size[::-2]
    outcomes = scorer.sql.subquery(scorer.sql.value_outcomes(dataset, profile, facts, half))
    dispersions = scorer.sql.value_dispersions(dataset, outcomes, facts)
    every = _candidates(workspace, attributes, dispersions)
    candidates = every[:_MOST_COLUMNS]
    search, units = UnitSearch(workspace, dataset, candidates, outcomes, half), None
    if candidates and (is_thorough or _are_suspicious(every, classes.rows)):
        units = search.units()
    if units and search.rows and meet_by_chance(workspace, search.rows, units):
        units = None
    lumps = None if units else _find_lumps(workspace, dataset, candidates, half, search.rows)
    search.close()
    if not (found := units or lumps):
        return dataset
    pattern = sorted((column.attribute for column in found.columns), key=lambda a: a.index)
    if lumps and lumps.are_in_doubt:
        if is_thorough:
            workspace.notice(
                f"Rows that agree in {listed(a.name for a in pattern)} may be repeats, such as a "
                "customer's months. If they are, the holdout flatters the tree: add the column "
                f"that says what the rows are about, and name it in {option('unit')}."
            )
        return dataset
    workspace.notice(_notice(pattern, lumps))
    return replace(dataset, unit_pattern=tuple(pattern), lump_size=lumps.size if lumps else None)


def _find_lumps(
    workspace: Workspace,
    dataset: Dataset,
    candidates: Sequence[Candidate],
    half: Sequence[int],
    searched_rows: str | None,
) -> Lumps | None:
    """Even lumps show in the profile, at any size of table. Others need the `searched_rows`."""
    for suspected in even_columns(candidates):
        columns = [column.attribute for column in suspected.columns]
        rows = workspace.sql.outcome_rows(replace(dataset, segment=None), columns, half)
        if lumps := even_lumps(workspace, workspace.sql.subquery(rows), suspected):
            return lumps
    if searched_rows is None:
        return None
    return uneven_lumps(workspace, searched_rows, dataset.rows or 0, candidates)


def _notice(pattern: Sequence[Attribute], lumps: Lumps | None) -> str:
    sign, counted = "share their target too", "together they count once"
    if lumps:
        sign, counted = f"come in lumps of about {lumps.size:,.0f}", "each lump counts once"
    return (
        f"Rows that agree in {listed(a.name for a in pattern)} {sign}, so they are taken as "
        f"repeats: {counted} as evidence, and they are held out together. If a column says what "
        f"the rows are about, name it in {option('unit')}."
    )


def _candidates(
    workspace: Workspace, attributes: Sequence[Attribute], dispersions: str
) -> list[Candidate]:
    """The attributes that vary, with those first that are likeliest to be constant in a unit."""
    sql = workspace.scorer.sql
    whole = {attribute.index: attribute for attribute in attributes if not attribute.part}
    rows = workspace.scorer.run(dispersions, DOING)
    candidates = [Candidate(whole[index], *row) for index, *row in rows if index in whole]

    def order(column: Candidate) -> tuple[bool, bool, float, int]:
        attribute = column.attribute
        is_time = sql.comparable(attribute.type) == "moment"
        return (
            column.values >= 200 and not column.stands_out(2),
            is_time or sql.is_named_as_period(attribute.name),
            -column.dispersion,
            attribute.index,
        )

    return sorted(candidates, key=order)


def _are_suspicious(candidates: Sequence[Candidate], rows: int) -> bool:
    """Whether enough columns differ by more than chance, as those that units share would."""
    if rows <= MOST_ROWS:
        return any(column.stands_out(1) for column in candidates)
    dispersed = [c for c in candidates if c.stands_out(0.5) and c.dispersion > 1.25]
    # So many rows show every real effect too. Repeats show in most columns, and effects seldom do.
    # A dispersion far beyond a unit's size is a real effect, and tells nothing about repeats.
    telling = [c for c in candidates if c.dispersion < 4 * _LARGEST_UNIT]
    is_widespread = 2 * sum(c.stands_out(2) for c in telling) >= len(telling)
    return is_widespread and total_entropy(dispersed) >= math.log(rows / _LARGEST_UNIT)
