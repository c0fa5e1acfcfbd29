"""Units that no one column names: copies of a row, or a customer's months without the key."""

from __future__ import annotations

import math
from collections.abc import Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import listed, option
from sqlgain.io.columns import Attribute
from sqlgain.prepare.classes import Classes
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.patterns import DOING, MOST_ROWS, Candidate, UnitSearch, total_entropy

#: So many columns tell any units apart, unless they are all but constant.
_MOST_COLUMNS = 24
#: A large table is searched only if its dispersed columns can form a pattern per so many rows.
_LARGEST_UNIT = 1000


def find_unit_pattern(
    workspace: Workspace,
    dataset: Dataset,
    classes: Classes,
    attributes: Sequence[Attribute],
    profile: str,
    facts: str,
    *,
    is_thorough: bool,
) -> tuple[Attribute, ...]:
    """The columns that the rows of a unit share, or none. `profile` and `facts` are the scorer's.
    Unless the search `is_thorough`, it reads no row where the profile shows no sign of units."""
    scorer = workspace.scorer
    by_size = sorted(
        range(len(classes.labels)), key=lambda class_: classes.totals[class_].row_count
    )
    half = by_size[::-2]
    outcomes = scorer.sql.subquery(scorer.sql.value_outcomes(dataset, profile, facts, half))
    dispersions = scorer.sql.value_dispersions(dataset, outcomes, facts)
    candidates = _candidates(workspace, attributes, dispersions)
    if not candidates or not (is_thorough or _are_suspicious(candidates, classes.rows)):
        return ()
    found = UnitSearch(workspace, dataset, candidates[:_MOST_COLUMNS], outcomes, half).units()
    if not found:
        return ()
    pattern = sorted((column.attribute for column in found.columns), key=lambda a: a.index)
    workspace.notice(
        f"Rows that agree in {listed(a.name for a in pattern)} share their target too, so they are "
        "taken as repeats: together they count once as evidence, and are held out whole. If a "
        f"column says what the rows are about, name it in {option('unit')}."
    )
    return tuple(pattern)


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
