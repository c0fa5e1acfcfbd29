"""Breakdowns and segments are DuckDB's on every engine, and their rules select what they count."""

import pytest

import sqlgain
from tests.conformance.test_results import on_both

pytestmark = pytest.mark.slow
WORDS = ("attribute", "rule_text")


def assert_alike(ours, theirs):
    """Rules are in each engine's dialect, and some engines change the case of names."""
    assert ours.columns == theirs.columns
    assert len(ours) == len(theirs) > 0
    for our, their in zip(ours, theirs, strict=True):
        for name in set(ours.columns) - {"rule_sql"}:
            value, expected = getattr(our, name), getattr(their, name)
            if name in WORDS:
                value, expected = value.lower(), expected.lower()
            assert value == pytest.approx(expected, abs=1e-9), (name, our, their)


def counted(site, table, target, records):
    counts = ", ".join(f"count(case when {record.rule_sql} then 1 end)" for record in records)
    return list(site.run(f"select {counts} from {table} where {site.name(target)} is not null")[0])


@pytest.mark.parametrize("call", [sqlgain.breakdown, sqlgain.segments], ids=lambda c: c.__name__)
@pytest.mark.parametrize(
    ("table", "target", "positive"), [("mixed", "Target", "no"), ("large", "y", 1)]
)
def test_results_are_alike_and_rules_select_the_rows_counted(
    site, duck, call, table, target, positive
):
    options = {"k": 2} if call is sqlgain.segments else {}
    if table == "large":
        site.need_all_of_large()
    ours, theirs = on_both(call, site, duck, table, target, positive=positive, **options)
    assert_alike(ours, theirs)
    assert counted(site, table, target, ours) == [record.row_count for record in ours]


def test_weighted_segments_have_the_same_held_out_rates(site, duck):
    options = {"positive": "it's", "weight": "copies %x", "holdout": 0.2, "k": 1}
    columns = ["order", "a-b", "성별", "class"]
    assert_alike(
        *on_both(sqlgain.segments, site, duck, "mixed", "Target", columns=columns, **options)
    )


def test_values_that_are_left_out_of_a_segment_do_not_take_missing_ones_along(site, duck):
    source = sqlgain.query(
        "select nullif(n % 12, 0) as x, case when n % 12 > 1 then 1 else 0 end as y from numbers"
    )
    ours, theirs = on_both(sqlgain.segments, site, duck, source, "y", nominal="x", positive=1)
    assert_alike(ours, theirs)
    assert ours[0].rule_text.lower() == "x != 1"
    rows = f"({site.spelt('select nullif(n % 12, 0) as x, n from numbers')}) as coded"
    assert counted(site, rows, "n", ours) == [ours[0].row_count]


def test_means_are_alike(site, duck):
    options = {"columns": ["colour", "crowded", "y"], "where": "i < 3000"}
    assert_alike(*on_both(sqlgain.breakdown, site, duck, "large", "skewed", **options))
    options |= {"holdout": 0.2, "k": 1}
    assert_alike(*on_both(sqlgain.segments, site, duck, "large", "skewed", **options))
