"""Tables, queries, files and frames as one kind of thing: a relation with columns."""

from __future__ import annotations

import os
from dataclasses import dataclass

import duckdb

from sqlgain.engines.base import Table
from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest
from sqlgain.options import Options
from sqlgain.source.columns import Column
from sqlgain.source.files import is_file_name, read_file
from sqlgain.source.names import find_table, matching, no_such_table


@dataclass(frozen=True)
class Query:
    """SQL that the caller wants run as the source."""

    sql: str


def query(sql: str) -> Query:
    """Mark `sql` as a query to use as a source. A plain string is only ever a name."""
    return Query(sql.strip().rstrip(";"))


@dataclass(frozen=True)
class Source:
    """`title` names it in messages. A `computed` relation costs work each time that it is read."""

    title: str
    relation: str
    columns: tuple[Column, ...]
    table: Table | None
    computed: bool

    def column(self, name: str) -> Column:
        names = [column.name for column in self.columns]
        found = matching(name, names) if isinstance(name, str) else None
        if found is None:
            raise SqlgainError(f'{self.title} has no column "{name}". {closest(str(name), names)}')
        return self.columns[names.index(found)]


def open_source(workspace: Workspace, source: object, options: Options) -> Source:
    title, relation, table, computed = _locate(workspace, source)
    sql = workspace.sql
    if options.where is not None:
        relation = sql.filtered(relation, options.where)
    described = workspace.engine.describe(relation)
    types = {type_: sql.portable_type(type_) for type_ in {type_ for _, type_ in described}}
    columns = tuple(Column(name, types[type_], types[type_]) for name, type_ in described)
    return Source(title, relation, columns, table, computed)


def _locate(workspace: Workspace, source: object) -> tuple[str, str, Table | None, bool]:
    engine = workspace.engine
    if isinstance(source, Query):
        return "The query", workspace.sql.subquery(source.sql), None, True
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        is_file = is_file_name(name) or isinstance(source, os.PathLike)
        table = None if is_file and os.path.isfile(name) else find_table(engine, name)
        if table is not None:
            return f'Table "{name}"', engine.qualified(table.parts), table, table.is_view
        if not is_file:
            raise no_such_table(engine, name)
        _duckdb(workspace, "A file")
        return f'File "{name}"', read_file(workspace, name), None, False
    if isinstance(source, duckdb.DuckDBPyRelation):
        return "The relation", _duckdb(workspace, "A relation").register(source), None, True
    if type(source).__module__.partition(".")[0] in ("pandas", "polars", "pyarrow"):
        return "The data frame", _duckdb(workspace, "A data frame").register(source), None, True
    raise SqlgainError(
        f"The source cannot be a {type(source).__name__}. Pass a table's name, a file's path, "
        "a DuckDB relation, a data frame or sqlgain.query(...)."
    )


def _duckdb(workspace: Workspace, what: str) -> DuckEngine:
    if not isinstance(workspace.engine, DuckEngine):
        raise SqlgainError(f"{what} can be read only by DuckDB. Name a table, or leave out db.")
    return workspace.engine
