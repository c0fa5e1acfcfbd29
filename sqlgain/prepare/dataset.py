"""A source's columns in their roles: the target, the weights, and the attributes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain import limits
from sqlgain.engines.duck_enums import keep_with_enums
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute, Column, family
from sqlgain.io.sources import Source
from sqlgain.io.text_dates import text_dates
from sqlgain.options import Options
from sqlgain.templates import macros

_PART_NAME = re.compile(r"(hour|weekday|month)\(.*\)", re.DOTALL)


@dataclass(frozen=True)
class Dataset:
    """The record that `sql/macros/rows.sql` describes."""

    relation: str
    target: Column
    weight: Column | None = None
    frequency: Column | None = None
    unit: Column | None = None
    segment: Column | None = None
    #: The columns that tell units apart together, where no one column names them.
    unit_pattern: Sequence[Attribute] = ()
    #: The rows of a unit, if several units may have the same pattern.
    lump_size: float | None = None
    target_edges: Sequence[str] | None = None
    center: float | None = None
    spread: float = 1.0
    caps: tuple[float, float] | None = None
    weight_factor: float = 1.0
    weight_scale: float = 1.0
    #: The scorer's relation of `segment_scales`, where rows have weights or units and segments.
    segment_scales: str | None = None
    #: The effective sample size: all the weight, times `weight_scale`.
    evidence: float = 0
    classes: Sequence[str] | None = None
    rows: int | None = None

    @property
    def has_units(self) -> bool:
        return bool(self.unit or self.unit_pattern)

    @property
    def has_known_units(self) -> bool:
        """Whether it is known which unit each row belongs to."""
        return self.has_units and not self.lump_size

    def columns(self, attributes: Sequence[Column]) -> list[Column]:
        """Every column that a run on `attributes` reads."""
        roles = [self.unit, self.segment, self.weight, self.frequency, self.target]
        roles += self.unit_pattern
        origins = [Column(**macros().origin_of(column)) for column in attributes if column.part]
        whole = [column for column in [*attributes, *roles] if column and not column.part]
        return list({column.name: column for column in [*origins, *whole]}.values())


def choose_dataset(source: Source, target: str, options: Options) -> Dataset:
    target_column = _countable(source.column(target), "the target")
    if target_column in map(source.find, options.numeric):
        read_as = macros().as_attribute(target_column, 0, False, True)["type"]
        target_column = replace(target_column, type=read_as)
    roles: dict[str, Column] = {}
    for role in ("weight", "frequency", "unit", "by"):
        if (name := getattr(options, role)) is None:
            continue
        column = roles[role] = _countable(source.column(name), option(role))
        if role in ("weight", "frequency") and not macros().is_number(column.type):
            raise SqlgainError(
                f'Column "{column.name}" holds {column.type}, so it cannot be the {option(role)}. '
                "Name a column of numbers."
            )
        if column.name == target_column.name and role != "weight":
            raise SqlgainError(f"{option(role)} cannot be the target. Name another column.")
    weight, frequency, unit, segment = map(roles.get, ("weight", "frequency", "unit", "by"))
    return Dataset(source.relation, target_column, weight, frequency, unit, segment)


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
    # A date's part may be excluded by its name, although no column has that.
    excluded = [
        name for name in options.exclude if source.find(name) or not _PART_NAME.fullmatch(name)
    ]
    wanted -= named(excluded) | {column.name for column in dataset.columns([])}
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


def check_numbers(workspace: Workspace, dataset: Dataset, attributes: Sequence[Column]) -> None:
    """Refuse text that was declared numeric but is not. A cast that failed on it would abort the
    caller's transaction on DuckDB, and give 0 on SQLite."""
    sql = workspace.sql
    for attribute in [*attributes, dataset.target] if sql.dialect()["unreadable"] else ():
        if sql.is_number(attribute.type) and family(attribute.stored_type) == "text":
            ((cell,),) = workspace.run(sql.first_unreadable(dataset.relation, attribute))
            if cell is not None:
                raise SqlgainError(
                    f'Column "{attribute.name}" holds "{cell}", which is not a number. '
                    f"Take it out of {option('numeric')}, or clean it in a query."
                )


def snapshot(workspace: Workspace, dataset: Dataset, attributes: Sequence[Column]) -> Dataset:
    """The dataset on a copy of its columns, so that its source is computed only once."""
    columns = dataset.columns(attributes)
    query = workspace.sql.select_columns(dataset.relation, [column.name for column in columns])
    texts = [column.name for column in columns if column.type == column.stored_type == "text"]
    return replace(dataset, relation=keep_with_enums(workspace, query, texts, "Reading the source"))


def with_text_dates(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute]
) -> list[Attribute]:
    """`attributes`, with those that hold ISO dates as text read as dates."""
    undeclared = [attribute for attribute in attributes if not attribute.declared]
    dates = {column.name: column for column in text_dates(workspace, dataset.relation, undeclared)}
    return [
        replace(a, type=dates[a.name].type, kind="numeric") if a.name in dates else a
        for a in attributes
    ]


def date_parts(
    source: Source, attributes: Sequence[Attribute], first_index: int, options: Options
) -> list[Attribute]:
    taken = [*options.exclude, *(column.name for column in source.columns)]
    return [Attribute(**part) for part in macros().date_parts(attributes, taken, first_index)]


def spare_keys(
    source: Source, dataset: Dataset, attributes: Sequence[Attribute]
) -> list[Attribute]:
    used = {column.name for column in dataset.columns(attributes)} | set(source.problems)
    return [Attribute(**key) for key in macros().spare_keys(source.columns, used, len(attributes))]
