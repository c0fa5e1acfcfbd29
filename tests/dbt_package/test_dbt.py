"""The dbt macros against Python, in one project that real dbt builds on each engine."""

from types import SimpleNamespace

import duckdb
import pytest

import sqlgain
from tests.helpers import dbt_cases as cases
from tests.helpers.dbt_calls import assert_same_rows, model_text, python_rows, without_rules
from tests.helpers.dbt_data_tests import DATA_TESTS, REFUSED_TESTS
from tests.helpers.dbt_projects import Project, empty_warehouse

pytestmark = pytest.mark.dbt

COUNTED_ROWS = 2000
OTHER_MODELS = {
    "fleeting": "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'shop') }}",
    "of_ephemeral": "{{ sqlgain.rank(ref('fleeting'), 'churned') }}",
    "of_text": "{{ sqlgain.rank('shop', 'churned') }}",
    "hooked": """
        {{ config(materialized='table', pre_hook='insert into unloaded select * from nested') }}
        {{ sqlgain.rank(source('raw', 'unloaded'), 'churned') }}
    """,
    "hooked_breakdown": """
        {{ config(pre_hook='insert into unloaded select * from nested') }}
        {{ sqlgain.breakdown(source('raw', 'unloaded'), 'churned') }}
    """,
    "hooked_elsewhere": """
        {{ config(pre_hook='select 1 from shop_view') }}
        {{ sqlgain.rank(source('raw', 'shop'), 'spend', columns='plan') }}
    """,
    "settings": """
        {{ config(materialized='table', enabled=target.type == 'postgres') }}
        select current_setting('jit') as jit
        from ({{ sqlgain.entropy(source('raw', 'shop'), 'churned') }}) as measured
    """,
    "of_nested": "select * from ({{ sqlgain.rank(source('raw', 'nested'), 'churned') }}) as r",
}
OTHER_CALLS = {
    "predict_as_reals": cases.model("table", "predict", "reals", tree="doubles_id3"),
    "predict_as_doubles": cases.model("table", "predict", "doubles", tree="reals_id3"),
    "once": cases.model("table", "rank", "counting", target="churned", weight="share"),
    "spoilt": cases.model("view", "rank", "spoiling", target="churned", **cases.WEIGHED),
    "late_weights": cases.model("table", "rank", "shop_view", target="churned", weight="spend"),
    "late_no_rows": cases.model("table", "entropy", "shop_view", target="plan", where="1 = 0"),
    "late_cast": cases.model("table", "rank", "nested", target="churned", numeric="plan"),
}
CALLS = {
    **cases.MODELS,
    **cases.LIVE_VIEWS,
    **OTHER_CALLS,
    **{f"refused_{name}": call for name, (call, _) in cases.REFUSED.items()},
}


def write_project(project, schema, tables):
    for name, call in CALLS.items():
        project.write(f"models/{name}.sql", model_text(*call))
    for name, text in OTHER_MODELS.items():
        project.write(f"models/{name}.sql", text)
    refused = {name: (test, given, {}) for name, (test, given, _) in REFUSED_TESTS.items()}
    tests = [
        {f"sqlgain.{test}": {"name": name, "arguments": arguments, "config": config}}
        for name, (test, arguments, config, *_) in {**DATA_TESTS, **refused}.items()
    ]
    bounded = {"name": "entropy_of_quoted", "arguments": {"min_value": 1.5}}
    quoted = {"name": "order", "quote": True, "data_tests": [{"sqlgain.entropy_between": bounded}]}
    extras = {"leaky": {"data_tests": tests}, "odd": {"columns": [quoted]}}
    listed = [{"name": name, **extras.get(name, {})} for name in tables]
    project.write(
        "models/raw.yml", {"sources": [{"name": "raw", "schema": schema, "tables": listed}]}
    )


@pytest.fixture(scope="module")
def original():
    """The tables in memory, where Python gives the answers that dbt must match on any engine."""
    with duckdb.connect() as con:
        cases.create_tables(con)
        tables = [name for (name,) in con.sql("show tables").fetchall()]
        con.execute("create view shop_view as from shop")
        yield SimpleNamespace(con=con, tables=tables)


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def built(request, original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dbt")
    with empty_warehouse(request.param, folder) as warehouse:
        for table in original.tables:
            warehouse.copy(original.con, table)
        warehouse.run("""
            create view shop_view as select * from shop;
            create table unloaded as select * from nested where 1 = 0;
            create sequence reads;
            create view counting as
            select nextval('reads') as turn, a.plan, b.spend, b.share, b.churned
            from shop as a join shop as b using (id)
        """)
        tables = [*original.tables, "shop_view", "counting", "unloaded"]
        (folder / "project").mkdir()
        (folder / "project" / "dbt_project.yml").write_text("{name: consumer, profile: consumer}")
        project = Project(folder / "project", warehouse, "consumer")
        write_project(project, warehouse.schema, [*tables, "absent"])
        outcomes = project.outcomes("build")
        yield SimpleNamespace(project=project, warehouse=warehouse, tables=tables, **outcomes)


def assert_equals_python(built, con, name):
    assert getattr(built, name)["status"] == "success", getattr(built, name)["message"]
    found = built.warehouse.run(f"select * from {name}")
    expected = python_rows(con, *CALLS[name][1:])
    if built.warehouse.name != "duckdb":
        found, expected = without_rules(found), without_rules(expected)
    assert_same_rows(found, expected)


def refusal(built, name):
    outcome = getattr(built, name)
    assert outcome["status"] == "error"
    return outcome["message"]


@pytest.mark.parametrize("name", cases.MODELS)
def test_a_model_equals_python(built, original, name):
    assert_equals_python(built, original.con, name)


@pytest.mark.parametrize("name", ["predict_as_reals", "predict_as_doubles"])
def test_a_floats_width_changes_no_branch(built, name):
    assert [
        row["y"] == row["prediction"] for row in built.warehouse.run(f"select * from {name}")
    ] == [True] * 200


def test_views_follow_their_tables(built, original):
    """The rows cross the limit of exact counting, and gain a class, other weights and gaps."""
    changes = f"""
        insert into growing {cases.shop(501, 102_000)};
        update growing set share = share * 512 + 0.125, churned = 'maybe' where id % 50 = 0;
        insert into filling select * from shop where plan is null or spend is null
    """
    built.warehouse.run(changes)
    original.con.begin()
    try:
        original.con.execute(changes)
        for name in cases.LIVE_VIEWS:
            assert_equals_python(built, original.con, name)
    finally:
        original.con.rollback()
    assert built.warehouse.run("select note from live_rank")[0] == {"note": "binned"}


def test_postgres_does_not_compile_a_ranking_to_machine_code(built):
    if built.warehouse.name != "postgres":
        pytest.skip("Only PostgreSQL has a JIT compiler.")
    assert built.warehouse.run("select jit from settings") == [{"jit": "off"}]
    (row,) = built.warehouse.run("explain (format json) select * from rank_adult_view")
    (threshold,) = built.warehouse.run("show jit_above_cost")
    assert row["QUERY PLAN"][0]["Plan"]["Total Cost"] < float(threshold["jit_above_cost"]) / 100


def test_a_view_refuses_rows_that_go_bad(built):
    assert len(built.warehouse.run("select * from spoilt")) == 2
    built.warehouse.run("update spoiling set share = -1 where id = 1")
    with pytest.raises(Exception, match="sqlgain: `weight` is negative"):
        built.warehouse.run("select * from spoilt")


def test_a_view_over_a_join_is_computed_once(built):
    assert built.once["status"] == "success", built.once["message"]
    assert built.warehouse.run("select nextval('reads') as turn") == [{"turn": COUNTED_ROWS + 1}]


def test_the_rows_of_a_view_are_checked_in_the_statement(built):
    assert "sqlgain: `weight` is negative" in refusal(built, "late_weights")
    assert "has no rows. Check `source` and `where`" in refusal(built, "late_no_rows")


def test_rows_that_a_pre_hook_loads_are_ranked(built):
    ranking = built.warehouse.run("select * from hooked")
    expected = built.warehouse.run("select * from of_nested order by rank")
    assert ranking == [pytest.approx(row) for row in expected]


def test_a_result_is_not_computed_before_a_pre_hook_that_names_its_source(built):
    assert "computed before the pre-hooks run" in refusal(built, "hooked_breakdown")
    assert built.warehouse.run("select attribute from hooked_elsewhere") == [{"attribute": "plan"}]


@pytest.mark.parametrize("name", cases.REFUSED)
def test_a_bad_argument_is_a_compiler_error(built, name):
    message = refusal(built, f"refused_{name}")
    assert message.startswith("Compilation Error")
    assert cases.REFUSED[name][1] in message


def test_a_source_must_be_a_stored_relation(built):
    assert "`source` is an ephemeral model" in refusal(built, "of_ephemeral")
    assert "`source` must be a ref() or a source(), not 'shop'" in refusal(built, "of_text")


@pytest.mark.parametrize("name", cases.DAMAGE)
def test_python_refuses_the_same_tree_tables(original, name):
    with pytest.raises(sqlgain.SqlgainError):
        sqlgain.load(f"bad_{name}", db=original.con)


def test_failed_models_leave_nothing_behind(built):
    assert "plan 1" in refusal(built, "late_cast")
    made = {
        name for name in [*CALLS, *OTHER_MODELS]
        if getattr(built, name, {}).get("status") == "success"
    }  # fmt: skip
    tables = built.warehouse.run("""
        select table_name from information_schema.tables
        where table_schema not in ('information_schema', 'pg_catalog')
    """)
    assert {table["table_name"] for table in tables} == {*built.tables, *made}


@pytest.mark.parametrize("name", DATA_TESTS)
def test_a_data_test_finds_its_failures(built, name):
    outcome = getattr(built, name)
    assert outcome["failures"] == DATA_TESTS[name][-1], outcome["message"]


def test_a_data_test_takes_a_quoted_column(built):
    assert built.entropy_of_quoted["status"] == "pass", built.entropy_of_quoted["message"]


@pytest.mark.parametrize("name", REFUSED_TESTS)
def test_a_data_test_names_its_bad_argument(built, name):
    assert REFUSED_TESTS[name][-1] in refusal(built, name)
