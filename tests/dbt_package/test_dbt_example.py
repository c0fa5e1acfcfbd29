"""examples/dbt, from an empty database to predictions, on each engine."""

import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import duckdb
import pytest

import sqlgain
from tests.helpers.dbt_calls import assert_same_rows, python_rows
from tests.helpers.dbt_projects import ROOT, Project, empty_warehouse

pytestmark = pytest.mark.dbt

EXAMPLE = ROOT / "examples" / "dbt"
PUBLIC = [
    "rank",
    "entropy",
    "predict",
    "evaluate",
    "breakdown",
    "drift",
    "test_no_leak",
    "test_gain_at_least",
    "test_entropy_between",
    "test_no_drift",
    "test_auc_at_least",
]


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def example(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    built_here = shutil.ignore_patterns("target", "dbt_packages", "package-lock.yml", "*.duckdb")
    shutil.copytree(EXAMPLE, folder / "project", ignore=built_here)
    with empty_warehouse(request.param, folder) as warehouse:
        project = Project(folder / "project", warehouse, "churn")
        project.succeed("compile")
        placeholder = (
            project.folder / "target/compiled/churn/models/churn_ranking.sql"
        ).read_text()
        if request.param == "postgres":
            project.succeed("seed")
            grow = ["grow", "customers", "--target", "status", "--into", "churn_tree", "--replace"]
            subprocess.run(
                [sys.executable, "-m", "sqlgain", *grow, "--db", warehouse.url], check=True
            )
        project.succeed("build")
        project.succeed("build")
        yield SimpleNamespace(project=project, warehouse=warehouse, placeholder=placeholder)


@pytest.fixture(scope="module")
def seeds():
    with duckdb.connect() as con:
        for name in ("customers", "prospects"):
            con.read_csv(str(EXAMPLE / "seeds" / f"{name}.csv")).create(name)
        yield con


def test_the_ranking_equals_python(example, seeds):
    found = example.warehouse.run("select attribute, gain from churn_ranking order by rank")
    assert [(row["attribute"], row["gain"]) for row in found] == [
        (score.attribute, pytest.approx(score.gain))
        for score in sqlgain.rank("customers", "status", db=seeds)
    ]


def test_the_tree_and_its_predictions_equal_python(example, seeds):
    tree = sqlgain.grow("customers", "status", db=seeds)
    stored = example.warehouse.run("select rule_text from churn_tree order by node_id")
    assert [row["rule_text"] for row in stored] == [node.rule_text for node in tree.nodes]
    assert len(stored) > 3
    scored = example.warehouse.run("select * from scored_prospects order by customer_id")
    expected = tree.predict("prospects", db=seeds, probabilities=True)
    assert scored == [pytest.approx(dict(row)) for row in expected]


def test_python_models_give_segments_and_comparisons(example, seeds):
    if example.warehouse.name != "duckdb":
        pytest.skip("dbt-postgres has no Python models.")
    sides = {"before": "months <= 12", "after": "months > 12"}
    for name, call, options in [("segments", "segments", {}), ("by_tenure", "compare", sides)]:
        found = example.warehouse.run(f"select * from churn_{name}")
        assert_same_rows(
            found, python_rows(seeds, call, "customers", {"target": "status", **options})
        )


def test_compiling_computes_nothing_that_could_pass_for_a_result(example):
    example.project.succeed("compile", "--select", "churn_breakdown")
    compiled = example.project.folder / "target/compiled/churn/models/churn_breakdown.sql"
    with pytest.raises(Exception, match="was only compiled"):
        example.warehouse.run(compiled.read_text())


def test_sql_compiled_on_an_empty_database_cannot_pass_for_a_result(example):
    with pytest.raises(Exception, match="compiled before its inputs were built"):
        example.warehouse.run(example.placeholder)


def test_dbt_docs_describe_every_argument(example):
    macros = example.project.artifact("manifest")["macros"]
    manual = (ROOT / "docs" / "dbt.md").read_text(encoding="utf-8")
    for name in PUBLIC:
        macro = macros[f"macro.sqlgain.{name}"]
        signature = re.search(r"\((.*?)\)", macro["macro_sql"], re.DOTALL)[1]
        names = [argument.partition("=")[0].strip() for argument in signature.split(",")]
        assert [item["name"] for item in macro["arguments"] if item["description"]] == names
        assert macro["description"]
        assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_dry_run_gives_the_columns_and_no_rows(example):
    python_models = ["churn_tree", "churn_segments", "churn_by_tenure"]
    example.project.succeed("build", "--empty", "--exclude", *python_models, "resource_type:seed")
    columns = {
        "churn_ranking": "gain",
        "scored_prospects": "probability_left",
        "churn_breakdown": "rate",
        "prospect_drift": "psi",
        "churn_evaluation": "auc",
    }
    for model, column in columns.items():
        assert example.warehouse.run(f"select {column} from {model}") == []
