"""A source with its target, its classes and the attributes that may explain it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlgain import limits
from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute, Column, canonical, family
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.templates import macros
from sqlgain.text import rows_text


@dataclass(frozen=True)
class Dataset:
    """The record that `sql/macros/counts.sql` describes."""

    relation: str
    target: Column
    weight: Column | None = None
    segment: Column | None = None
    target_edges: Sequence[str] | None = None
    weight_scale: float = 1.0
    row_share: float = 1.0
    classes: Sequence[str] | None = None

    def columns(self, attributes: Sequence[Column]) -> list[Column]:
        """Every column that a run on `attributes` reads."""
        used = [*attributes, self.segment, self.weight, self.target]
        return list({column.name: column for column in used if column}.values())


@dataclass(frozen=True)
class Classes:
    """The target's classes in the order that breaks ties. `values` are what `class_of` gives for
    each, as text: the labels themselves, unless the target is binned at `edges`."""

    labels: tuple[str, ...]
    values: tuple[str, ...]
    weights: tuple[float, ...]
    edges: tuple[str, ...] | None
    rows: int


def choose_dataset(source: Source, target: str, options: Options) -> Dataset:
    target_column = _countable(source.column(target), "the target")
    weight = source.column(options.weight) if options.weight is not None else None
    if weight and not macros().is_number(weight.type):
        raise SqlgainError(
            f'Column "{weight.name}" holds {weight.type}, so it cannot be the {option("weight")}. '
            "Name a column of numbers."
        )
    segment = source.column(options.by) if options.by is not None else None
    if segment == target_column:
        raise SqlgainError(f"{option('by')} cannot be the target. Name another column.")
    return Dataset(
        source.relation, target_column, weight, segment and _countable(segment, option("by"))
    )


def _countable(column: Column, role: str) -> Column:
    if column.type == "other":
        raise SqlgainError(
            f'Column "{column.name}" has a nested or binary type, so it cannot be {role}. '
            "Cast it to text in a query."
        )
    return column


def choose_attributes(source: Source, dataset: Dataset, options: Options) -> list[Attribute]:
    """The attributes in the source's order, which breaks ties."""

    def named(names: Sequence[str]) -> set[str]:
        return {source.column(name).name for name in names}

    nominal, numeric = named(options.nominal), named(options.numeric)
    if both := nominal & numeric:
        raise SqlgainError(f'Column "{min(both)}" cannot be both nominal and numeric. Choose one.')
    wanted = {column.name for column in source.columns}
    if options.columns is not None:
        wanted = named(options.columns)
    wanted -= named(options.exclude) | {column.name for column in dataset.columns([])}
    if not wanted:
        raise SqlgainError(
            f"{source.title} has no column left to explain the target. "
            f"Check {option('columns')} and {option('exclude')}."
        )
    if len(wanted) > limits.COLUMNS:
        raise SqlgainError(
            f"{source.title} has {len(wanted):,} columns, and the limit is {limits.COLUMNS:,}. "
            f"Choose some with {option('columns')} or {option('exclude')}."
        )
    chosen = [source.column(column.name) for column in source.columns if column.name in wanted]
    nominal |= source.categorical - numeric
    as_attribute = macros().as_attribute
    return [
        Attribute(**as_attribute(column, index, column.name in nominal, column.name in numeric))
        for index, column in enumerate(chosen)
    ]


def check_numbers(workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute]) -> None:
    """Refuse text that was declared numeric but is not, before a cast fails on it: on DuckDB that
    would abort the caller's transaction."""
    sql = workspace.sql
    for attribute in attributes if isinstance(workspace.engine, DuckEngine) else ():
        if attribute.kind == "numeric" and family(attribute.stored_type) == "text":
            for (cell,) in workspace.run(sql.first_non_number(dataset.relation, attribute.name)):
                raise SqlgainError(
                    f'Column "{attribute.name}" holds "{cell}", which is not a number. '
                    f"Take it out of {option('numeric')}, or clean it in a query."
                )


def snapshot(workspace: Workspace, dataset: Dataset, attributes: Sequence[Column]) -> Dataset:
    """The dataset on a copy of its columns, so that its source is computed only once."""
    names = [column.name for column in dataset.columns(attributes)]
    query = workspace.sql.select_columns(dataset.relation, names)
    return replace(dataset, relation=workspace.keep(query, "Reading the source"))


def read_classes(
    workspace: Workspace, source: Source, dataset: Dataset, options: Options
) -> tuple[Dataset, Classes]:
    """Count and check the classes. The dataset gains them, its target's bins and its scale."""
    target, edges = dataset.target, None
    if options.target_bins is not None:
        edges = _target_edges(workspace, dataset, options.target_bins)
        dataset = replace(dataset, target_edges=workspace.sql.literals(edges, target.type))
    declared = target.name in {source.column(name).name for name in options.nominal}
    measured = workspace.sql.is_ordered(target.type) and edges is None and not declared
    most = limits.NUMERIC_CLASSES if measured else limits.CLASSES
    totals = count_classes(workspace, source, dataset, most)
    if len(totals) > most:
        raise _too_many_classes(target, measured)
    if edges is None:
        labels = values = tuple(sorted(totals))
    else:
        labels, values = bin_labels(edges), tuple(map(str, range(len(edges) + 1)))
    weights = tuple(totals.get(value, (0, 0.0))[1] for value in values)
    rows = sum(count for count, _ in totals.values())
    dataset = replace(dataset, classes=values)
    if dataset.weight:
        sql = workspace.sql
        (summary,) = workspace.run(sql.weight_summary(sql.subquery(sql.class_totals(dataset))))
        # The last digits depend on the order of parallel sums.
        scale, share = (float(f"{number:.11g}") for number in summary)
        dataset = replace(dataset, weight_scale=scale, row_share=share)
    return dataset, Classes(labels, values, weights, edges, rows)


def count_classes(
    workspace: Workspace, source: Source, dataset: Dataset, most: int
) -> dict[str, tuple[int, float]]:
    """The rows and weight of each class, or of more than `most` of them."""
    sql, target = workspace.sql, dataset.target
    query = sql.select_all(sql.subquery(sql.class_totals(dataset)), most + 2)
    totals = workspace.run(query, "Counting classes")
    if not totals:
        raise SqlgainError(f"{source.title} has no rows. Check the source and {option('where')}.")
    if dataset.weight and (bad := sum(bad_weights for _, _, _, bad_weights, *_ in totals)):
        raise SqlgainError(
            f'Weight "{dataset.weight.name}" is negative, infinite or missing in {rows_text(bad)}. '
            f"Mend the weights, or leave those rows out with {option('where')}."
        )
    if all(label is None for label, *_ in totals):
        raise SqlgainError(f'Target "{target.name}" is missing in every row. Name another column.')
    class_type = sql.class_type(dataset)
    classes = {}
    for label, rows, weight, *_ in totals:
        if label is not None and rows:
            classes[canonical(label, class_type)] = (rows, weight)
        elif rows:
            workspace.notice(f'Skipped {rows_text(rows)} with no value for "{target.name}".')
    if not classes:
        raise SqlgainError(f"Every row with a target has weight 0. Check {option('weight')}.")
    return classes


def _too_many_classes(target: Column, measured: bool) -> SqlgainError:
    if measured:
        return SqlgainError(
            f'Target "{target.name}" is numeric with more than {limits.NUMERIC_CLASSES} values. '
            f"Bin it with {option('target_bins')}, or name it in {option('nominal')} to keep "
            "every value as a class."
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


def choose_bins(attributes: Sequence[Attribute], classes: Classes, options: Options) -> int:
    """How many bins a numeric column gets; 0 keeps every value."""
    numeric = sum(attribute.kind == "numeric" for attribute in attributes)
    return options.bins if classes.rows > macros().exact_rows(numeric) else 0
