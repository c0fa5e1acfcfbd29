"""The target's classes: counted, checked and put in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.io.columns import Column, canonical
from sqlgain.io.names import matching
from sqlgain.io.sources import Source
from sqlgain.io.spellings import check_class_spellings
from sqlgain.options import Options
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.measurements import measured
from sqlgain.text import rows_text

_FIRST_ROWS = 1000
#: If no weight reaches this, all are multiplied up, so that tolerances do not swallow them.
_TINY_WEIGHT = 1e-4


class ClassTotal(NamedTuple):
    """One row of the `class_totals` macro."""

    label: str | None
    row_count: float = 0
    weight: float = 0
    squares: float = 0
    heaviest: float = 0
    bad_weights: int = 0
    bad_frequencies: int = 0
    fractions: int = 0


@dataclass(frozen=True)
class Classes:
    """The target's classes in the order that breaks ties. They are bins if there are `edges`.
    A measurement has just one."""

    labels: tuple[str, ...]
    totals: tuple[ClassTotal, ...]
    edges: tuple[str, ...] | None

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(total.weight for total in self.totals)

    @property
    def rows(self) -> int:
        return int(sum(total.row_count for total in self.totals))


def read_classes(
    workspace: Workspace, source: Source, dataset: Dataset, options: Options, *, may_regress: bool
) -> tuple[Dataset, Classes]:
    """Count and check the classes. The dataset gains them, its target's bins and its size. A target
    that is a measurement has one class, if the call `may_regress` on it."""
    sql, target, edges = workspace.sql, dataset.target, None
    if options.target_bins is not None:
        edges = _target_edges(workspace, dataset, options.target_bins)
        dataset = replace(dataset, target_edges=sql.literals(edges, target.type))
    declared = target.name in {source.column(name).name for name in options.nominal}
    is_ordered = sql.is_ordered(target.type) and edges is None and not declared
    may_regress = may_regress and is_ordered and sql.is_number(target.type)
    if may_regress and _is_plainly_measured(workspace, source, dataset, options):
        return _read_measurement(workspace, source, dataset)
    most = limits.NUMERIC_CLASSES if is_ordered else limits.CLASSES
    dataset, totals = count_classes(workspace, source, dataset, most)
    rows = sum(total.row_count for total in totals.values())
    if may_regress and not sql.are_classes(list(totals), rows):
        return _read_measurement(workspace, source, dataset)
    if len(totals) > most:
        raise _too_many_classes(target, is_ordered)
    if edges is None:
        labels = values = tuple(sorted(totals))
        if not declared:
            check_class_spellings(target.name, labels)
    else:
        labels, values = bin_labels(edges), tuple(map(str, range(len(edges) + 1)))
    classes = Classes(labels, tuple(totals.get(v, ClassTotal(v)) for v in values), edges)
    return replace(dataset, classes=values, rows=classes.rows), classes


def _is_plainly_measured(
    workspace: Workspace, source: Source, dataset: Dataset, options: Options
) -> bool:
    """Whether that is clear without grouping all the target's values, which may be millions."""
    if dataset.target.name in {source.column(name).name for name in options.numeric}:
        return True
    ((values,),) = workspace.run(workspace.sql.first_target_values(dataset, _FIRST_ROWS))
    return bool(values > workspace.sql.most_whole_classes())


def _read_measurement(
    workspace: Workspace, source: Source, dataset: Dataset
) -> tuple[Dataset, Classes]:
    dataset, totals = count_classes(workspace, source, replace(dataset, center=0.0), 1)
    classes = Classes(("0",), (totals["0"],), None)
    return measured(workspace, replace(dataset, classes=classes.labels, rows=classes.rows)), classes


def positive_class(labels: Sequence[str], weights: Sequence[float], named: object) -> str | None:
    """The class of interest: the one `named` or, of just two, the rarer. On a tie it is the later
    one, which is "yes", "true" or 1."""
    if named is None:
        return labels[weights[1] <= weights[0] * (1 + 1e-9)] if len(labels) == 2 else None
    # A target of doubles has the label "1.0".
    if (found := matching(str(named), labels) or matching(f"{named}.0", labels)) is not None:
        return found
    raise SqlgainError(
        f'The target has no class "{named}" to be {option("positive")}. '
        f"{closest(str(named), labels)}"
    )


def recounted(workspace: Workspace, source: Source, dataset: Dataset, classes: Classes) -> Classes:
    """The same `classes` in other rows, which may lack some of them."""
    _, totals = count_classes(workspace, source, dataset, limits.CLASSES)
    values = dataset.classes or ()
    return replace(classes, totals=tuple(totals.get(value, ClassTotal(value)) for value in values))


def count_classes(
    workspace: Workspace, source: Source, dataset: Dataset, most: int
) -> tuple[Dataset, dict[str, ClassTotal]]:
    """The totals of each class, or of more than `most` of them. The dataset gains its
    `weight_factor`."""
    sql, target = workspace.sql, dataset.target
    query = sql.select_all(sql.subquery(sql.class_totals(dataset)), most + 2)
    totals = [ClassTotal(*row) for row in workspace.run(query, "Counting classes")]
    if not totals:
        raise SqlgainError(f"{source.title} has no rows. Check the source and {option('where')}.")
    _check_weights(dataset, totals)
    if all(total.label is None for total in totals):
        raise SqlgainError(f'Target "{target.name}" is missing in every row. Name another column.')
    if 0 < (heaviest := max(total.heaviest for total in totals)) < _TINY_WEIGHT:
        # A power of two changes no digit.
        factor = dataset.weight_factor * 2.0 ** min(1000, -math.frexp(heaviest)[1])
        return count_classes(workspace, source, replace(dataset, weight_factor=factor), most)
    classes = {}
    for total in totals:
        if total.label is not None and total.row_count:
            classes[canonical(total.label, sql.class_type(dataset))] = total
        elif total.row_count:
            skipped = rows_text(total.row_count)
            workspace.notice(f'Skipped {skipped} with no value for "{target.name}".')
    if not classes:
        role = option("weight" if dataset.weight else "frequency")
        raise SqlgainError(f"Every row with a target has weight 0. Check {role}.")
    return dataset, classes


def _check_weights(dataset: Dataset, totals: Sequence[ClassTotal]) -> None:
    if dataset.weight and (bad := sum(total.bad_weights for total in totals)):
        raise SqlgainError(
            f'Weight "{dataset.weight.name}" is negative, infinite or missing in {rows_text(bad)}. '
            f"Mend the weights, or leave those rows out with {option('where')}."
        )
    if dataset.frequency and (bad := sum(total.bad_frequencies for total in totals)):
        raise SqlgainError(
            f'Frequency "{dataset.frequency.name}" is not a whole number, 0 or more, in '
            f"{rows_text(bad)}. If it says how much a row matters, give it as {option('weight')}."
        )


def _too_many_classes(target: Column, is_ordered: bool) -> SqlgainError:
    if is_ordered:
        return SqlgainError(
            f'Target "{target.name}" is numeric with more than {limits.NUMERIC_CLASSES} values, '
            f"and classes are needed here. Bin it with {option('target_bins')}, "
            f"or name it in {option('nominal')} to keep every value as a class."
        )
    return SqlgainError(
        f'Target "{target.name}" has more classes than the limit of {limits.CLASSES:,}. Group '
        f"them in a query or with {option('target_bins')}, or keep some with {option('where')}."
    )


def _target_edges(workspace: Workspace, dataset: Dataset, bins: int) -> tuple[str, ...]:
    target = dataset.target
    if not workspace.sql.is_ordered(target.type):
        raise SqlgainError(
            f'Target "{target.name}" holds {target.type}, which cannot be binned. '
            f"Leave out {option('target_bins')}."
        )
    sql = workspace.sql
    query = sql.select_columns(sql.subquery(sql.target_edges(dataset, bins)), ["bin", "label"])
    rows = workspace.run(query, "Binning the target")
    return tuple(canonical(label, target.type) for _, label in sorted(rows))


def bin_labels(edges: Sequence[str]) -> tuple[str, ...]:
    if not edges:
        return ("all",)
    between = (f"({low}, {high}]" for low, high in pairwise(edges))
    return (f"<= {edges[0]}", *between, f"> {edges[-1]}")


def class_entropy(workspace: Workspace, classes: Classes, base: float) -> float:
    scorer = workspace.scorer
    weights = scorer.sql.constants({"weight": "double"}, [[weight] for weight in classes.weights])
    return float(scorer.run(scorer.sql.entropies(scorer.sql.subquery(weights), [], base))[0][0])
