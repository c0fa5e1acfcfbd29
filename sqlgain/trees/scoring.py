"""Applying a tree to rows in the database."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.io.columns import Column, family
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.classes import positive_class
from sqlgain.templates import Macros
from sqlgain.trees.nodes import Model, ModelColumn, Node
from sqlgain.trees.unseen import report_unseen

_MOST_SORTED_ROWS = 100_000
#: The most columns that the macros add while they score, besides one for each class.
_WORKING_COLUMNS = 9


def tested_columns(nodes: Sequence[Node], model: Model) -> dict[str, ModelColumn]:
    """The columns that the tree tests, as they were when it grew."""
    tested = {node.attribute for node in nodes}
    return {column.name: column for column in model.columns if column.name in tested}


def outline(
    sql: Macros,
    nodes: Sequence[Node],
    model: Model,
    columns: Mapping[str, Column],
    may_be_missing: Collection[str],
) -> Any:
    """The tree as the macros of `sql/macros/predictions.sql` take it."""
    return sql.outline(nodes, model, columns, sql.shared_attributes(model, may_be_missing))


def refuse_class_options(target: str, options: Options) -> None:
    """A regression tree has no classes for these options to be about."""
    given = {"positive": options.positive, "threshold": options.threshold}
    for name, value in {**given, "probabilities": options.probabilities or None}.items():
        if value is not None:
            raise _no_classes(target, option(name))


def _no_classes(target: str, wanted: str) -> SqlgainError:
    return SqlgainError(
        f'{wanted} is about classes, but the tree predicts "{target}" as a number. Leave it out, '
        f"or grow a tree of classes with {option('target_bins')} or {option('nominal')}."
    )


def chosen_positive(model: Model, named: object) -> str | None:
    """The class of interest: the one `named`, or else the tree's own."""
    return model.positive if named is None else positive_class(model.classes, (), named)


def needed_positive(model: Model, named: object, purpose: str) -> str:
    """The class of interest, without which `purpose` has no meaning."""
    if model.is_regression:
        raise _no_classes(model.target, purpose)
    if (positive := chosen_positive(model, named)) is None:
        raise SqlgainError(
            f"{purpose} is about one class. Name it in {option('positive')}: "
            f"the tree has {listed(model.classes)}."
        )
    return positive


def apply_options(sql: Macros, tree: Any, model: Model, options: Options) -> None:
    """Check the options that are about classes, and have the outline `tree` follow them."""
    if model.is_regression:
        refuse_class_options(model.target, options)
    chosen_positive(model, options.positive)
    if options.threshold is not None:
        positive = needed_positive(model, options.positive, option("threshold"))
        sql.apply_threshold(tree, positive, options.threshold)


def expression(
    sql: Macros,
    nodes: Sequence[Node],
    model: Model,
    output: str,
    options: Options,
    *,
    is_moved: bool = False,
) -> str:
    """One of the `SQL_OUTPUTS`, on columns of the types that the tree was grown on. For a tree
    that `is_moved` to another engine, names are in the case that they get there without quotes."""
    columns = tested_columns(nodes, model)
    if is_moved:
        fold = sql.folded_name
        columns = {
            name: replace(column, name=fold(name), origin=column.origin and fold(column.origin))
            for name, column in columns.items()
        }
    tree = outline(sql, nodes, model, columns, columns)
    apply_options(sql, tree, model, options)
    if output == "probability":
        positive = needed_positive(model, options.positive, "A probability")
        return str(sql.probability_expression(tree, positive))
    return str(
        sql.node_expression(tree) if output == "node_id" else sql.prediction_expression(tree)
    )


def outline_for(
    workspace: Workspace, source: Source, nodes: Sequence[Node], model: Model, options: Options
) -> Any:
    """The tree's outline on the columns of `source`."""
    sql = workspace.sql
    grown = tested_columns(nodes, model)
    columns = {name: matching_column(workspace, source, column) for name, column in grown.items()}
    missing: list[str] = sql.shared_attributes(model, columns)
    if missing:
        # Sharing a row out takes much SQL, so it is written only where rows need it.
        (counts,) = workspace.run(sql.any_missing(source.relation, [columns[n] for n in missing]))
        missing = [name for name, count in zip(missing, counts, strict=True) if count]
    tree = sql.scoring_outline(nodes, model, columns, missing)
    apply_options(sql, tree, model, options)
    return tree


def matching_column(workspace: Workspace, source: Source, grown: ModelColumn) -> Column:
    """The source's column for one that the tree was grown on, if it can be read the same way."""
    sql = workspace.sql
    needed = ModelColumn(**sql.needed_column(vars(grown)))
    column = source.column(needed.name)
    if type_ := sql.scoring_type(column, needed):
        _check_cells(workspace, source, replace(column, type=type_))
        return Column(**sql.scoring_column(column, type_, vars(grown)))
    raise SqlgainError(
        f'{source.title} has {column.type} in column "{column.name}", but the tree was grown on '
        f"{needed.stored_type}. Cast the column in a query, or grow the tree again."
    )


def measured_column(workspace: Workspace, source: Source, name: str) -> Column:
    """The source's column for the target of a regression tree, read as a number."""
    column = source.column(name)
    column = replace(column, type=workspace.sql.as_attribute(column, 0, False, True)["type"])
    if not workspace.sql.is_number(column.type):
        raise SqlgainError(
            f'{source.title} has {column.type} in column "{column.name}", but the tree predicts '
            "a number. Cast the column in a query."
        )
    _check_cells(workspace, source, column)
    return column


def _check_cells(workspace: Workspace, source: Source, column: Column) -> None:
    """Refuse text that is to be read as another type but cannot be, before a cast meets it. The
    cast would abort the caller's transaction on DuckDB, and give 0 on SQLite."""
    sql = workspace.sql
    is_parsed = family(column.stored_type) == "text" and column.type not in ("text", "enum")
    if not (is_parsed and column.type != column.stored_type and sql.dialect()["unreadable"]):
        return
    ((cell,),) = workspace.run(sql.first_unreadable(source.relation, column))
    if cell is not None:
        wanted = "a number" if sql.is_number(column.type) else f"a {column.type}"
        raise SqlgainError(
            f'{source.title} has "{cell}" in column "{column.name}", where the tree needs '
            f"{wanted}. Clean it in a query, or leave those rows out with {option('where')}."
        )


def check_width(workspace: Workspace, columns: int, classes: int) -> None:
    """Refuse to score so many of the source's `columns` beside a column for each of `classes`."""
    most = workspace.sql.dialect()["most_columns"]
    if most and classes and columns + classes + _WORKING_COLUMNS > most:
        raise SqlgainError(
            f"The probabilities of {classes:,} classes do not fit beside {columns:,} columns, as "
            f"this engine allows {most:,} in a query. Select fewer columns in a query."
        )


def predictions(
    workspace: Workspace, source: Source, nodes: Sequence[Node], model: Model, options: Options
) -> tuple[list[str], str]:
    """The names of the scored table's columns, and its query."""
    sql = workspace.sql
    names = [column.name for column in source.columns]
    added = sql.prediction_names(model.classes, options.probabilities, options.prefix)
    if taken := [name for name in names if name.lower() in {new.lower() for new in added}]:
        raise SqlgainError(
            f"{source.title} already has {listed(taken)}. "
            f"Set {option('prefix')} to give the new columns other names."
        )
    tree = outline_for(workspace, source, nodes, model, options)
    if options.probabilities or tree["shared"]:
        check_width(workspace, len(names), len(model.classes))
    report_unseen(workspace, source, tree, options.allow_unseen)
    in_order = _keeps_order(workspace, source, options)
    query = sql.predictions(
        source.relation, names, tree, options.probabilities, options.prefix, in_order
    )
    return names + added, query


def _keeps_order(workspace: Workspace, source: Source, options: Options) -> bool:
    """DuckDB's rows have an order. It is kept, unless that would slow a large table's writing."""
    sql = workspace.sql
    if not sql.dialect()["ordered_rows"]:
        return False
    return not options.into or not workspace.run(sql.row_after(source.relation, _MOST_SORTED_ROWS))
