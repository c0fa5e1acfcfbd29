"""How much the rows prove: their units, and the one scale that turns weights into evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import option
from sqlgain.io.columns import Attribute
from sqlgain.prepare.classes import Classes
from sqlgain.prepare.dataset import Dataset

_DOING = "Looking for repeated units"
_TOTALS = {"weight": "double", "squares": "double"}
_COUNT_WORDS = ("n", "count", "counts", "cnt", "freq", "frequency", "rows", "records", "cases")
#: A summary has a row for a fair share of the combinations of its values.
_COMBINATIONS_PER_ROW = 50


def with_evidence(workspace: Workspace, dataset: Dataset, classes: Classes) -> Dataset:
    """The dataset with the sample size that chance, pruning, leaks and holdouts all go by."""
    scale = _weight_scale(workspace, dataset, classes)
    return replace(
        dataset,
        weight_scale=scale,
        segment_scales=_segment_scales(workspace, dataset),
        evidence=round(scale * sum(classes.weights), 6),
    )


def _weight_scale(workspace: Workspace, dataset: Dataset, classes: Classes) -> float:
    """The `weight_scale` of `sql/macros/evidence.sql`."""
    scorer, sql, lump_size = workspace.scorer, workspace.sql, dataset.lump_size or 1
    if dataset.has_known_units:
        profile = _unit_profile(workspace, replace(dataset, segment=None))
        totals = workspace.fetch(sql.unit_totals(profile), _TOTALS, "Weighing units")
    elif dataset.weight:
        rows = [(total.weight, total.squares * lump_size) for total in classes.totals]
        totals = scorer.sql.subquery(scorer.sql.constants(_TOTALS, rows))
    else:
        return 1 / lump_size
    ((scale,),) = scorer.run(scorer.sql.weight_scale(totals))
    # The last digits depend on the order of parallel sums.
    return float(f"{scale:.11g}")


def _segment_scales(workspace: Workspace, dataset: Dataset) -> str | None:
    """The scorer's relation of `segment_scales`, unless every row is one piece of evidence."""
    scorer, sql = workspace.scorer, workspace.sql
    if not (dataset.segment and (dataset.weight or dataset.has_units)):
        return None
    if dataset.has_known_units:
        query = sql.unit_totals(_unit_profile(workspace, dataset), sql.split_keys(dataset))
    else:
        query = sql.segment_totals(dataset)
    totals = workspace.fetch(query, {"segment": "text", **_TOTALS}, "Weighing segments")
    return scorer.keep(scorer.sql.segment_scales(totals))


def _unit_profile(workspace: Workspace, dataset: Dataset) -> str:
    """The engine's relation of a profile whose values are the dataset's units."""
    sql = workspace.sql
    if dataset.unit is None:
        return str(sql.subquery(sql.pattern_profile(dataset)))
    unit = Attribute(**sql.as_attribute(dataset.unit, 0, True, False))
    return str(sql.subquery(sql.profile(dataset, [unit], 0, sql.stacking(1))))


def find_units(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], suspects: str
) -> str | None:
    """The scorer's relation of `unit_attributes` among `suspects`, if there are any of those."""
    scorer, sql = workspace.scorer, workspace.sql
    indexes = {index for (index,) in scorer.run(scorer.sql.attributes_in(suspects))}
    if not indexes:
        return None
    chosen = [attribute for attribute in attributes if attribute.index in indexes]
    whole = replace(dataset, segment=None)
    plan = sql.scan_plan(dataset, len(attributes))
    profile = workspace.keep(sql.profile(whole, chosen, 0, plan), _DOING)
    repeats = workspace.fetch(sql.repeat_summary(whole, profile), sql.repeat_columns(), _DOING)
    units = scorer.keep(scorer.sql.unit_attributes(repeats, suspects), _DOING)
    workspace.release(profile)
    return units


def default_unit(
    workspace: Workspace, attributes: Sequence[Attribute], units: str
) -> Attribute | None:
    """The best of the `unit_attributes`, if there are any."""
    scorer = workspace.scorer
    found = scorer.run(scorer.sql.select_columns(units, ["preference", "attribute", "units"]))
    if not found:
        return None
    _, index, count = min(found)
    unit = next(attribute for attribute in attributes if attribute.index == index)
    workspace.notice(
        f'Rows that share a value of "{unit.name}" share their target too, so its {count:,} values '
        f"are the units: each counts once as evidence, and is held out whole. If the rows are "
        f"about something else, name that in {option('unit')}. If this column causes the target "
        f"or gives it away, name it in {option('nominal')} to see its score."
    )
    return unit


def point_to_frequency(
    workspace: Workspace,
    dataset: Dataset,
    classes: Classes,
    attributes: Sequence[Attribute],
    facts: str,
) -> None:
    """Give notice if whole weights look like the counts of a GROUP BY."""
    totals, scorer = classes.totals, workspace.scorer
    if dataset.weight is None or dataset.frequency or dataset.segment:
        return
    if any(total.fractions for total in totals) or all(total.heaviest <= 1 for total in totals):
        return
    attributes = [attribute for attribute in attributes if not attribute.part]
    facts = scorer.sql.of_attributes(facts, [attribute.index for attribute in attributes])
    sizes = scorer.run(scorer.sql.select_columns(facts, ["distinct_values", "has_missing"]))
    combinations = len(totals) * math.prod(values + missing for values, missing in sizes)
    is_count = workspace.sql.last_word(dataset.weight.name) in _COUNT_WORDS
    if combinations < classes.rows or not (
        is_count or combinations <= _COMBINATIONS_PER_ROW * classes.rows
    ):
        return
    ((rows, different),) = workspace.run(workspace.sql.distinct_rows(dataset, attributes))
    if rows == different:
        workspace.notice(
            f'This looks like the result of a GROUP BY. If "{dataset.weight.name}" counts rows, '
            f"give it as {option('frequency')}: as a weight, a row is one piece of evidence."
        )
