"""The SQL that a reader copies to find a group's rows."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Column
from sqlgain.io.request import Request
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.reporting.words import Clause

_ENGINES = {
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "sqlite": "SQLite",
    "spark": "Spark",
    "trino": "Trino",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
}


class RowFinder:
    """Completes rules, so that they find only the rows of `source` that were counted."""

    def __init__(
        self, workspace: Workspace, source: Source, target: Column, options: Options
    ) -> None:
        self._sql = sql = workspace.sql
        self._conversions, self._options = source.conversions, options
        self.engine = _ENGINES[sql.dialect()["name"]]
        is_lacking = workspace.run(sql.first_without(source.relation, target))
        self._filters = {target.name: f"{sql.value_of(target)} is not null"} if is_lacking else {}

    def condition(self, rule_sql: str, clauses: Sequence[Clause]) -> str:
        """`clauses` name the columns that the rule tests, or their parts, such as `hour(sent)`."""
        condition = str(self._sql.chain([rule_sql, *self._filters.values()], "and"))
        tested = [*self._filters, *(name for name, _ in clauses)]
        readings = {
            name: reading
            for name, reading in self._conversions.items()
            if any(one == name or one.endswith(f"({name})") for one in tested)
        }
        if not readings:
            return condition
        nulls = Request(self._options).nulls
        return str(self._sql.on_file_cells(condition, readings, nulls, self._options))
