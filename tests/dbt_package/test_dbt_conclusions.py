"""dbt's ranking draws the conclusions that Python's does, on tables that could mislead it."""

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqlgain
from tests.helpers import drawn
from tests.helpers.dbt_calls import model_text
from tests.helpers.dbt_projects import Project, empty_warehouse

pytestmark = pytest.mark.dbt


def nights(rows=3000):
    draw = np.random.default_rng(0)
    at = pd.Series(
        pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(90 * 86400, size=rows), "s")
    )
    return pd.DataFrame(
        {"seen": at, "y": drawn.labels(draw, 0.1 + 0.4 * (at.dt.hour < 6).to_numpy())}
    )


def summary():
    return drawn.stores(3, 5000).groupby(["plan", "store", "y"], as_index=False).size()


#: Each table, the arguments to rank it with, and the column that comes first with its note.
CASES = {
    "weighted": (
        lambda: drawn.stores(0, 1500).assign(w=lambda t: 1 + 9 * (t.y == "no")),
        {"weight": "w"},
        "store",
        None,
    ),
    "heavy_row": (
        lambda: drawn.one_heavy_row(0, 1e6)[["plan", "region", "y", "w"]],
        {"weight": "w"},
        "plan",
        None,
    ),
    "summarised": (summary, {"frequency": "size"}, "store", None),
    "found_unit": (lambda: drawn.monthly(3), {}, "plan", None),
    "spare_unit": (lambda: drawn.monthly(3), {"exclude": ["customer_id"]}, "plan", None),
    "named_unit": (lambda: drawn.monthly(3, key="who"), {"unit": "who"}, "plan", None),
    "large_unit": (
        lambda: drawn.monthly(1, 9000, 12)[["customer_id", "income", "plan", "y"]],
        {},
        "plan",
        None,
    ),
    "weak_trend": (lambda: drawn.weak_trend(2), {}, "x", None),
    "peaks": (lambda: drawn.peaks(1), {}, "hour", None),
    "mdl_alone": (
        lambda: drawn.stores(0)[["store", "y"]],
        {"cuts": "mdl"},
        "store",
        "no cut passed",
    ),
    "thin_tail": (lambda: drawn.thin_tail(120_000, 120), {}, "amount", "possible leak"),
    "sentinel": (lambda: drawn.thin_tail(120_000, 120, True), {}, "amount", "possible leak"),
    "presence": (lambda: drawn.refunds(2), {}, "refund_ref", "possible leak"),
    "placeholder": (lambda: drawn.mails(0), {}, "mail", "identifier"),
    "placeholder_leak": (lambda: drawn.refunds(2).fillna("n/a"), {}, "refund_ref", "possible leak"),
    "placeholder_number": (lambda: drawn.refund_numbers(0), {}, "refund_id", "possible leak"),
    "placeholder_by_half": (
        lambda: drawn.mails(0, "none").assign(half=lambda t: t.index % 2),
        {"by": "half"},
        "mail",
        "identifier",
    ),
    "kinds": (drawn.kinds, {}, "season", None),
    "text_dates": (drawn.text_dates, {}, "arrival", None),
    "dominated": (lambda: drawn.dominated(0), {}, "delay", "dominates; may not be known in time"),
    "date_parts": (nights, {}, "hour(seen)", None),
    "light_segment": (drawn.light_segment, {"by": "market", "weight": "w"}, "x", None),
    "segments_of_units": (
        lambda: drawn.monthly(3).assign(half=lambda t: t.index % 6 // 3),
        {"by": "half"},
        "plan",
        None,
    ),
    "by_month": (
        lambda: drawn.refunds(1).assign(month=lambda t: t.index % 12 + 1),
        {"by": "month"},
        "refund_ref",
        "possible leak",
    ),
}
VIEWS = ("found_unit", "weighted")
#: Has DuckDB rank as the warehouses do, on more tables than there is time for on them.
STAGED = "{% macro duckdb__ranks_in_one_statement() %}{{ return(false) }}{% endmacro %}"


@pytest.fixture(scope="module")
def original():
    with duckdb.connect() as con:
        for name, (table, *_) in CASES.items():
            con.from_df(table()).create(name)
        yield con


@pytest.fixture(scope="module", params=["duckdb", "postgres", "staged"])
def warehouse(request, original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("conclusions")
    with empty_warehouse(request.param.replace("staged", "duckdb"), folder) as warehouse:
        (folder / "project").mkdir()
        (folder / "project" / "dbt_project.yml").write_text("{name: consumer, profile: consumer}")
        project = Project(folder / "project", warehouse, "consumer")
        if request.param == "staged":
            project.write("macros/staged.sql", STAGED)
        for name, (_, arguments, *_) in CASES.items():
            warehouse.copy(original, name)
            kind = "view" if name in VIEWS else "table"
            text = model_text(kind, "rank", name, {"target": "y", **arguments})
            project.write(f"models/rank_{name}.sql", text)
        raw = {"name": "raw", "schema": warehouse.schema, "tables": [{"name": n} for n in CASES]}
        project.write("models/raw.yml", {"sources": [raw]})
        project.succeed("build")
        yield warehouse


@pytest.mark.parametrize("name", CASES)
def test_the_right_column_comes_first_with_pythons_scores(original, warehouse, name):
    _, arguments, first, note = CASES[name]
    rows = warehouse.run(f"select * from rank_{name}")
    assert (rows[0]["attribute"], rows[0]["note"]) == (first, note)
    fields = ("attribute", "kind", "gain", "adjusted_gain", "distinct_values", "note")
    assert [[row[field] for field in fields] for row in rows] == [
        pytest.approx([getattr(score, field) for field in fields], abs=1e-9)
        for score in sqlgain.rank(name, "y", db=original, **arguments)
    ]
