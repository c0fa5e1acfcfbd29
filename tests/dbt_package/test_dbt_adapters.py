"""A user's own adapter, and dbt's unit tests."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.helpers.dbt_calls import assert_same_rows, model_text, python_rows
from tests.helpers.dbt_cases import shop
from tests.helpers.dbt_projects import Duck, Project

pytestmark = pytest.mark.dbt

#: An adapter that sqlgain does not know: dbt-duckdb under another type.
PLUGIN = """
from dataclasses import dataclass
from pathlib import Path

from dbt.adapters import duckdb
from dbt.adapters.base import AdapterPlugin
from dbt.adapters.duckdb.credentials import DuckDBCredentials


@dataclass
class Credentials(DuckDBCredentials):
    type = property(lambda self: "pond")


class Connections(duckdb.DuckDBConnectionManager):
    TYPE = "pond"


class PondAdapter(duckdb.DuckDBAdapter):
    ConnectionManager = Connections


Plugin = AdapterPlugin(PondAdapter, Credentials, str(Path(__file__).parent))
"""
DIALECT = "{% macro pond__dialect() %}{{ return(sqlgain.duckdb_dialect()) }}{% endmacro %}"
ARGUMENTS = {"target": "churned", "columns": ["plan", "spend", "vip"]}


def new_project(folder, warehouse):
    warehouse.run(f"create table shop as {shop(1, 500)}")
    folder.mkdir()
    (folder / "dbt_project.yml").write_text("{name: consumer, profile: consumer}")
    project = Project(folder, warehouse, "consumer")
    raw = {"name": "raw", "schema": warehouse.schema, "tables": [{"name": "shop"}]}
    project.write("models/raw.yml", {"sources": [raw]})
    project.write("models/ranking.sql", model_text("table", "rank", "shop", ARGUMENTS))
    return project


def install_pond(folder):
    """It gets a copy of dbt-duckdb's macros, and so inherits none of sqlgain's."""
    from dbt.include import duckdb

    home = folder / "dbt" / "adapters" / "pond"
    shutil.copytree(Path(duckdb.PACKAGE_PATH) / "macros", home / "macros")
    for path in home.rglob("*.sql"):
        text = path.read_text().replace("duckdb__", "pond__")
        path.write_text(
            text.replace('adapter="duckdb"', 'adapter="pond"').replace(
                "adapter='duckdb'", "adapter='pond'"
            )
        )
    (home / "__init__.py").write_text(PLUGIN)
    (home / "__version__.py").write_text('version = "1.0.0"')
    (home / "dbt_project.yml").write_text("{name: dbt_pond, config-version: 2}")


@pytest.fixture(scope="module")
def pond(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pond")
    install_pond(folder / "plugin")
    warehouse = Duck(folder)
    warehouse.output["type"] = "pond"
    with mock.patch.dict(os.environ, PYTHONPATH=str(folder / "plugin")):
        project = new_project(folder / "project", warehouse)
        unknown = project.outcomes("build")
        project.write("macros/pond.sql", DIALECT)
        project.succeed("build", "--empty")
        dry_rows = warehouse.run("select gain from ranking")
        warehouse.run("create schema scratch")
        project.succeed("build", "--vars", "sqlgain_scratch_schema: scratch")
    return SimpleNamespace(project=project, warehouse=warehouse, unknown=unknown, dry_rows=dry_rows)


def test_an_unknown_adapter_is_told_what_to_write(pond):
    assert "Write the macro pond__dialect" in pond.unknown["ranking"]["message"]


def test_a_dialect_is_all_that_a_new_adapter_needs(pond, con):
    con.execute(f"create table shop as {shop(1, 500)}")
    found = pond.warehouse.run("select * from ranking")
    assert_same_rows(found, python_rows(con, "rank", "shop", ARGUMENTS))


def test_working_tables_go_in_the_scratch_schema_and_are_dropped(pond):
    assert '"scratch".sqlgain_' in (pond.project.folder / "logs" / "dbt.log").read_text()
    tables = pond.warehouse.run("select table_name from information_schema.tables")
    assert {table["table_name"] for table in tables} == {"shop", "ranking"}


def test_a_dry_run_on_a_new_adapter_gives_the_columns_and_no_rows(pond):
    assert pond.dry_rows == []


def test_a_unit_test_is_refused_on_a_ranking_and_works_after_it(tmp_path):
    project = new_project(tmp_path / "project", Duck(tmp_path))
    project.write("models/best.sql", "select attribute from {{ ref('ranking') }} where rank = 1")
    first = [{"attribute": "plan"}]
    given = {
        "ranking": {"input": "source('raw', 'shop')", "rows": [{"plan": "a", "churned": "no"}]},
        "best": {"input": "ref('ranking')", "rows": [{"attribute": "plan", "rank": 1}]},
    }
    tests = [
        {"name": f"of_{model}", "model": model, "given": [rows], "expect": {"rows": first}}
        for model, rows in given.items()
    ]
    project.write("models/unit_tests.yml", {"unit_tests": tests})
    project.succeed("run")
    outcomes = project.outcomes("test")
    assert "A unit test cannot run rank" in outcomes["ranking"]["message"]
    assert outcomes["best"]["status"] == "pass"
