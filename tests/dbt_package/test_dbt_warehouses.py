"""Real dbt on the engines that stage their work. Every model equals Python's on DuckDB."""

from types import SimpleNamespace

import duckdb
import pytest

import sqlgain
from tests.helpers import dbt_warehouses
from tests.helpers.dbt_calls import assert_same_rows, model_text, python_rows, without_rules
from tests.helpers.dbt_cases import CHURN, ODD, model, shop
from tests.helpers.dbt_projects import Project

pytestmark = pytest.mark.dbt

TABLES = {
    "shop": shop(1, 300),
    "later": f"select fee * 100 as fee, plan, joined, region from ({shop(301, 400)})",
    "odd": f'select "order", "a""b" as "a b", "the target" from ({ODD})',
    # Its frequencies make it a large table, whose numbers are binned.
    "summary": """
        select
            1e9 + i % 2 * 5e5 + i * 31 % 101 as clumped, cast(i % 97 as double) / 8 as spend,
            900 + i as cases,
            if(i % 97 > 60, 50, 0) + i % 2 * 9 + 0.5e0 as paid
        from range(200) as numbers (i)""",
    "blanks": """
        select if(i % 5 = 0, 'r' || i, '') as ref, if(i % 5 = 0, 'yes', 'no') as churned
        from range(200) as numbers (i)""",
    "monthly": """
        select 'c' || i // 3 as customer_id, 'plan ' || i // 3 % 4 as plan,
            if(i // 3 % 4 = 0 or i // 3 % 7 = 0, 'yes', 'no') as churned
        from range(240) as numbers (i)""",
}
TREES = {
    "shop_tree": ("churned", {"algorithm": "c45", "max_depth": 3}),
    "spend_tree": ("spend", {"columns": ["churned", "joined"], "max_depth": 2}),
}
MODELS = {
    "rank_shop": model("table", "rank", "shop", **CHURN),
    "rank_odd": model("view", "rank", "odd", target="the target", by="a b"),
    "rank_number": model("table", "rank", "summary", target="paid", frequency="cases", bins=8),
    "rank_units": model("table", "rank", "monthly", **CHURN),
    "rank_blanks": model("table", "rank", "blanks", **CHURN),
    "entropy_binned": model("view", "entropy", "shop", target="fee", target_bins=5, weight="id"),
    "breakdown_shop": model(
        "table", "breakdown", "shop", **CHURN, columns=["plan", "spend", "vip"], max_bins=3
    ),
    "drift_later": model("table", "drift", "later", baseline="shop", cuts="mdl", exclude="joined"),
    "predict_shop": model("table", "predict", "shop", tree="shop_tree", probabilities=True),
    "evaluate_shop": model("table", "evaluate", "shop", tree="shop_tree", weight="share"),
    "evaluate_number": model("table", "evaluate", "shop", tree="spend_tree"),
}
BAD_WEIGHTS = "sqlgain: `weight` is negative"
#: Models that fail, with what they must say. The pre-hook leaves the check to the statement.
FAILING = {
    "refused": (
        model_text("table", "rank", "shop", {"target": "fee", "target_bins": 2, "weight": "spend"}),
        BAD_WEIGHTS,
    ),
    "late": (
        "{{ config(pre_hook='select 1 as one') }}"
        + model_text("table", "entropy", "shop", {**CHURN, "weight": "spend"}),
        BAD_WEIGHTS,
    ),
    "of_absent": (model_text("table", "rank", "absent", CHURN), "does not exist"),
}
SHIFTED = {"column_name": "churned", "before": "spend < 70", "after": "spend > 80"}
#: Data tests on the table shop, and how many rows fail them.
DATA_TESTS = {
    "shifted": ("no_drift", SHIFTED, 1),
    "auc_enough": ("auc_at_least", {"tree": "source('raw', 'shop_tree')", "floor": 0.8}, 0),
    "entropy_high": ("entropy_between", {"column_name": "plan", "max_value": 1.7}, 1),
}


@pytest.fixture(scope="module")
def original():
    with duckdb.connect() as con:
        for name, query in TABLES.items():
            con.execute(f"create table {name} as {query}")
        for name, (target, options) in TREES.items():
            sqlgain.grow("shop", target, db=con, into=name, **options)
        yield con


@pytest.fixture(scope="module", params=["spark", "trino", "bigquery", "snowflake"])
def built(request, original, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param) / "project"
    folder.mkdir()
    with getattr(dbt_warehouses, request.param)() as warehouse:
        for table in [*TABLES, *TREES]:
            warehouse.copy(original, table)
        (folder / "dbt_project.yml").write_text("{name: consumer, profile: consumer}")
        project = Project(folder, warehouse, "consumer")
        write_project(project, warehouse.schema)
        outcomes = project.outcomes("build")
        yield SimpleNamespace(warehouse=warehouse, outcomes=outcomes)


def write_project(project, schema):
    for name, call in MODELS.items():
        project.write(f"models/{name}.sql", model_text(*call))
    for name, (text, _) in FAILING.items():
        project.write(f"models/{name}.sql", text)
    # dbt would skip what follows a test that fails, so these only warn.
    tests = [
        {f"sqlgain.{test}": {"name": name, "arguments": given, "config": {"severity": "warn"}}}
        for name, (test, given, _) in DATA_TESTS.items()
    ]
    tables = [{"name": name, "data_tests": tests * (name == "shop")} for name in [*TABLES, *TREES]]
    tables.append({"name": "absent"})
    project.write(
        "models/raw.yml", {"sources": [{"name": "raw", "schema": schema, "tables": tables}]}
    )


def built_rows(built, name):
    assert built.outcomes[name]["status"] == "success", built.outcomes[name]["message"]
    return built.warehouse.run(f"select * from {name}")


def in_one_order(rows):
    """A table has no order, and an engine may store a name in its own case."""
    rows = without_rules(rows)
    for row in rows:
        if "attribute" in row:
            row["attribute"] = row["attribute"].lower()
    return sorted(rows, key=lambda row: [str(row.get(n)) for n in ("segment", "attribute", "bin")])


@pytest.mark.parametrize("name", MODELS)
def test_a_model_equals_python(built, original, name):
    expected = python_rows(original, *MODELS[name][1:])
    assert_same_rows(in_one_order(built_rows(built, name)), in_one_order(expected))


def test_the_cases_reach_the_steps_that_few_tables_need(built):
    notes = {
        row["note"] for name in ("rank_number", "rank_units") for row in built_rows(built, name)
    }
    assert {"binned", "identifier"} <= notes


def test_a_bins_rule_selects_its_rows(built):
    bins = built_rows(built, "breakdown_shop")
    counts = ", ".join(
        f"count(case when {row['rule_sql']} then churned end) as bin_{number}"
        for number, row in enumerate(bins)
    )
    (counted,) = built.warehouse.run(f"select {counts} from shop")
    assert list(counted.values()) == [row["row_count"] for row in bins]


@pytest.mark.parametrize("name", DATA_TESTS)
def test_a_data_test_finds_its_failures(built, name):
    outcome = built.outcomes[name]
    assert outcome["failures"] == DATA_TESTS[name][-1], outcome["message"]


@pytest.mark.parametrize("name", FAILING)
def test_bad_input_fails_the_model(built, name):
    assert built.outcomes[name]["status"] == "error"
    assert FAILING[name][1] in built.outcomes[name]["message"]


@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("grow", {"max_depth": 2}),
        ("segments", {"k": 2, "max_conditions": 1}),
        ("compare", {"before": "flag = 0", "after": "flag = 1"}),
    ],
)
def test_a_python_model_gives_a_frame_that_spark_can_store(built, original, call, options):
    """dbt submits Python models only to Databricks, so this is what one does."""
    if built.warehouse.name != "spark":
        pytest.skip("Only Spark has a session for Python models.")
    session, options = built.warehouse.site.db, {**CHURN, "columns": ["plan", "vip"], **options}
    result = getattr(sqlgain, call)(session.table("shop"), db=session, **options)
    session.createDataFrame(result.to_arrow()).write.saveAsTable("python_model")
    found = built.warehouse.run("select rule_text from python_model")
    session.sql("drop table python_model")
    expected = getattr(sqlgain, call)("shop", db=original, **options).to_arrow()
    assert sorted(row["rule_text"] for row in found) == sorted(expected["rule_text"].to_pylist())
    assert found


def test_no_working_table_is_left(built):
    """Trino's memory connector keeps the table of a model whose statement fails."""
    assert built.warehouse.table_names() - set(FAILING) == {*TABLES, *TREES, *MODELS}
