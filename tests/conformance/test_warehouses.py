"""What BigQuery and Snowflake have in common."""

from datetime import datetime, time, timezone

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.engines import scratch
from tests.conformance.comparing import assert_same_records, assert_same_tree
from tests.conformance.conftest import WAREHOUSES
from tests.conformance.test_results import on_both

pytestmark = pytest.mark.parametrize("site", [*WAREHOUSES, "given"], indirect=True)


@pytest.fixture(autouse=True)
def only_warehouses(site):
    if site.dialect not in ("bigquery", "snowflake"):
        pytest.skip("It is about BigQuery and Snowflake.")


def test_a_result_gets_new_rows_and_is_never_dropped(site):
    options = {"db": site.db, "into": "refilled", "replace": True}
    for column in ("flag", "order"):
        sqlgain.rank("mixed", "Target", columns=[column], **options)
    with pytest.raises(SqlgainError, match="would lose any access policies"):
        sqlgain.rank("mixed", "no such target", by="flag", **options)
    assert site.run("select lower(attribute) from refilled") == [("order",)]


def test_a_tree_too_long_for_one_statement_is_stored_whole(site, monkeypatch):
    monkeypatch.setattr(scratch, "_LONGEST_CONSTANTS", 6000)
    options = {"db": site.db, "into": "long_tree", "replace": True, "algorithm": "id3"}
    for columns in (["flag"], ["order"]):
        tree = sqlgain.grow("mixed", "Target", columns=columns, **options)
    assert sum(len(str(row)) for row in tree.nodes.rows()) > 3000
    assert sqlgain.load("long_tree", db=site.db).nodes == tree.nodes


def test_times_instants_and_line_breaks_are_alike(site, duck):
    columns = {"clock": "time", "instant": "timestamptz", "note": "varchar", "y": "integer"}
    rows = [
        (
            time(n % 4 * 5, 30, 0, 250),
            datetime(2024, 3, 1 + n % 3, 23, tzinfo=timezone.utc),
            ["a\nb", "a\r'\\", "a"][n % 3],
            n % 4 // 2 + 2 * (n % 3),
        )
        for n in range(120)
    ]
    table = f"moments_{site.dialect}"
    for where in (site, duck):
        where.create(table, columns, rows)
    assert_same_records(*on_both(sqlgain.rank, site, duck, table, "y", nominal="y"), site)
    for other in ("instant", "note"):
        options = {"algorithm": "id3", "columns": ["clock", other]}
        ours, theirs = on_both(sqlgain.grow, site, duck, table, "y", **options)
        assert_same_tree(ours, theirs)
        assert theirs.evaluate(table, db=site.db).accuracy == 1


def test_classes_that_no_column_could_be_called_get_probabilities(site, duck):
    tree = sqlgain.grow("mixed", "unit price", db=duck.db, target_bins=3, columns=["flag"])
    tree.predict("fresh", db=site.db, probabilities=True, into="probable")
    totals = [sum(row[-3:]) for row in site.run("select * from probable")]
    assert totals == pytest.approx([1] * 60)


def test_doubles_are_units_and_classes_without_loss(site, duck):
    source = sqlgain.query("""
        select n % 55 / cast(7 as double) as who, n % 55 % 3 as x, 1 + n % 2 as w,
            (n % 55 % 3 + 1) * cast(0.1 as double) as y
        from numbers
    """)
    options = {"unit": "who", "weight": "w", "nominal": "y", "holdout": 0.2}
    ours, theirs = on_both(sqlgain.grow, site, duck, source, "y", **options)
    assert_same_tree(ours, theirs)
    assert "0.30000000000000004" in ours.model.classes
