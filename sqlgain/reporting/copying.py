"""The SQL that a reader copies to find a group's rows."""

from __future__ import annotations

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Column

_ENGINES = {
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "sqlite": "SQLite",
    "spark": "Spark",
    "trino": "Trino",
}


class RowFinder:
    """Completes rules, so that they find only the rows of `relation` that were counted."""

    def __init__(self, workspace: Workspace, relation: str, target: Column) -> None:
        self._sql = sql = workspace.sql
        self.engine = _ENGINES[sql.dialect()["name"]]
        is_lacking = workspace.run(sql.first_without(relation, target))
        self._filters = [f"{sql.value_of(target)} is not null"] if is_lacking else []

    def condition(self, rule_sql: str) -> str:
        return str(self._sql.chain([rule_sql, *self._filters], "and"))
