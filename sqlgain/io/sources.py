"""Tables, queries, files and frames as one kind of thing: a relation with columns."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import duckdb

from sqlgain.engines.base import Table
from sqlgain.engines.connect import is_spark_frame
from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest, listed, option
from sqlgain.io.columns import Column, Grown, family
from sqlgain.io.contents import Contents
from sqlgain.io.files import is_data_file, is_file_name, read_files, refuse_file_options
from sqlgain.io.frames import frame_kind, read_frame
from sqlgain.io.mixed import mixed_problems
from sqlgain.io.names import find_table, matching, no_such_table, readable_relation
from sqlgain.io.notations import merged_labels, unit_problems
from sqlgain.io.readings import AS_WRITTEN
from sqlgain.io.request import Request
from sqlgain.options import Options


@dataclass(frozen=True)
class Query:
    """SQL that the caller wants run as the source."""

    sql: str


def query(sql: str) -> Query:
    """Mark `sql` as a query to use as a source. A plain string is only ever a name."""
    if not isinstance(sql, str) or not sql.strip():
        raise SqlgainError(f'sqlgain.query takes SQL as text, such as "select ...", not {sql!r}.')
    return Query(sql.strip().rstrip(";"))


@dataclass(frozen=True, kw_only=True)
class Source(Contents):
    """`title` names it in messages."""

    title: str
    columns: tuple[Column, ...]
    table: Table | None

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def find(self, name: object) -> Column | None:
        """The column that `name` means. A data frame's names need not be text."""
        text = self.renamed.get(str(name), str(name))
        # With "y" in a Parquet file or a query, DuckDB turns "Y" into "Y_1"; "y" is not meant then.
        is_exact = text in self._by_name or f"{text}_1" in self._by_name
        found = text if is_exact else matching(text, self._by_name)
        return self._by_name.get(found or "")

    def column(self, name: object) -> Column:
        """The column that `name` means, which must be fit for use."""
        column = self.find(name)
        if column is None:
            hints = f"{closest(str(name), self._by_name)} {self.hint}".rstrip()
            raise SqlgainError(f'{self.title} has no column "{name}". {hints}')
        if problem := self.problems.get(column.name):
            raise SqlgainError(f'{self.title}: column "{column.name}" {problem}')
        return column


def open_source(
    workspace: Workspace,
    source: object,
    options: Options,
    expected: Mapping[str, str] | None = None,
    *,
    target: object = None,
    grown: Mapping[str, Grown] | None = None,
    verbatim: bool = False,
    passes_through: bool = False,
) -> Source:
    """`expected` gives types by name, for the columns whose types a file or a frame leaves open,
    and `grown` says what else a tree knows of them. Those names and the `target`'s tell a file's
    header from its title. A `verbatim` file was written by a program, and its text is not cleaned.
    With `passes_through`, a file's columns that are not expected keep their cells as written."""
    name = None if target is None else str(target)
    request = Request(options, expected or {}, verbatim, name, grown or {}, passes_through)
    title, contents, table = _locate(workspace, source, request)
    sql, where = workspace.sql, options.where
    if contents.origins:
        # The condition is on the typed columns, which are not all shown.
        rows = contents.relation if where is None else sql.filtered(contents.relation, where)
        contents = replace(contents, relation=sql.renamed_columns(rows, contents.origins))
        where = None
    opened = _described(workspace, title, contents, table)
    conditions = options.where, options.holdout_where, options.before, options.after
    if contents.with_enums and not (expected or passes_through or any(conditions)):
        # Only sqlgain's own SQL is sure to treat an enum as text, and no result may hold one.
        opened = replace(opened, relation=contents.with_enums)
    if expected and table is None and not isinstance(source, Query):
        opened = _with_empty_columns_typed(workspace, opened, expected)
    problems = {**opened.problems, **_mixed_columns(workspace, opened, request)}
    left_out = {column.name for column in map(opened.find, options.exclude) if column}
    opened = replace(opened, problems={n: why for n, why in problems.items() if n not in left_out})
    if where is not None:
        opened = replace(opened, relation=sql.filtered(opened.relation, where))
        # A mistyped condition is found before any work starts.
        workspace.engine.describe(opened.relation)
    return _as_grown(workspace, opened, grown) if grown else opened


def _mixed_columns(workspace: Workspace, source: Source, request: Request) -> dict[str, str]:
    if request.verbatim or not workspace.sql.dialect()["may_mix"]:
        return {}
    names = [column.name for column in source.columns]
    wanted, used = request.wanted(names), request.used(names)
    mixed = [
        column.name
        for column in source.columns
        if column.type == "enum"
        and column.name in used
        and wanted.get(column.name) not in ("labels", "text", "enum", AS_WRITTEN)
    ]
    return mixed_problems(workspace, source.relation, mixed)


def _as_grown(workspace: Workspace, source: Source, grown: Mapping[str, Grown]) -> Source:
    """`source` in the tree's notation. A file's spellings were matched as it was read."""
    known = {column: it for name, it in grown.items() if (column := source.find(name))}
    problems = {**unit_problems(workspace, source, known), **source.problems}
    labels = {n: found for n, found in merged_labels(known).items() if n not in source.notations}
    if labels:
        workspace.notice(f"Matched the values of {listed(labels)} in any case, as in training.")
        relation = workspace.sql.with_labels(source.relation, source.columns, labels)
        source = replace(source, relation=relation)
    return replace(source, problems=problems)


def _described(workspace: Workspace, title: str, contents: Contents, table: Table | None) -> Source:
    described = workspace.engine.describe(contents.relation)
    types = {type_: workspace.sql.portable_type(type_) for type_ in {t for _, t in described}}
    columns = tuple(Column(name, types[type_], types[type_]) for name, type_ in described)
    return Source(**vars(contents), title=title, columns=columns, table=table)


def _with_empty_columns_typed(
    workspace: Workspace, source: Source, expected: Mapping[str, str]
) -> Source:
    """A frame's column with no values gets an arbitrary type, so it may take the expected one."""
    found = ((source.find(name), "text" if t == AS_WRITTEN else t) for name, t in expected.items())
    unlike = {
        column: type_ for column, type_ in found if column and family(column.type) != family(type_)
    }
    if not unlike:
        return source
    (counts,) = workspace.run(workspace.sql.filled_counts(source.relation, unlike))
    empty = {c.name: unlike[c] for c, count in zip(unlike, counts, strict=True) if not count}
    if not empty:
        return source
    columns = tuple(
        Column(c.name, empty[c.name], empty[c.name]) if c.name in empty else c
        for c in source.columns
    )
    relation = workspace.sql.with_empty_columns(source.relation, empty)
    return replace(source, relation=relation, columns=columns)


def _locate(
    workspace: Workspace, source: object, request: Request
) -> tuple[str, Contents, Table | None]:
    engine, options = workspace.engine, request.options
    if isinstance(source, Query):
        refuse_file_options(options, "a query")
        return "The query", Contents(workspace.sql.subquery(source.sql), computed=True), None
    if isinstance(source, str | os.PathLike):
        name, is_path = os.fspath(source), isinstance(source, os.PathLike)
        table = None if is_path or is_data_file(name) else find_table(engine, name)
        if table is not None:
            refuse_file_options(options, "a table")
            relation = readable_relation(workspace, table)
            return f'Table "{name}"', Contents(relation, table.is_view), table
        if not (is_path or is_file_name(name)):
            raise no_such_table(workspace, name)
        _duckdb(workspace, "A file")
        return f'File "{name}"', read_files(workspace, name, request), None
    if isinstance(source, duckdb.DuckDBPyRelation):
        refuse_file_options(options, "a relation")
        relation = _duckdb(workspace, "A relation").register(source)
        return "The relation", Contents(relation, computed=True), None
    if is_spark_frame(source):
        from sqlgain.engines.spark import SparkEngine

        refuse_file_options(options, "a data frame")
        if not isinstance(engine, SparkEngine):
            raise SqlgainError(f"Only Spark can read this data frame. Leave out {option('db')}.")
        return "The data frame", Contents(engine.register(source), computed=True), None
    if frame_kind(source):
        refuse_file_options(options, "a data frame")
        contents = read_frame(workspace, _duckdb(workspace, "A data frame"), source, request)
        return "The data frame", contents, None
    raise SqlgainError(
        f"The source cannot be a {type(source).__name__}. Pass a table's name, a file's path, "
        "a DuckDB relation, a data frame or sqlgain.query(...)."
    )


def _duckdb(workspace: Workspace, what: str) -> DuckEngine:
    if not isinstance(workspace.engine, DuckEngine):
        raise SqlgainError(
            f"{what} can be read only by DuckDB. Name a table, or leave out {option('db')}."
        )
    return workspace.engine
