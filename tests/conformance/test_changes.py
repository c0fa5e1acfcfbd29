"""Every engine compares two periods as DuckDB does."""

import pytest

import sqlgain
from tests.conformance.comparing import assert_same_records

ORDERS = """
    select
        i % 2 as later, i as order_id, size, colour, 1 + i % 3 as copies,
        case when noise < 1 or (i % 2 = 1 and colour = 'it is red' and size > 5 and noise < 7)
            then 1 else 0 end as returned,
        noise * 7 + i % 50 + case when i % 2 = 1 and size <= 2 then 40 else 0 end as amount
    from (
        select
            i, i * 48271 % 65537 % 10 as noise,
            case when i % 31 > 0 then i * 7919 % 20011 % 11 end as size,
            case i % 7 % 3 when 0 then 'it is red' when 1 then 'green' end as colour
        from (
            select a.n * 12 + b.n as i from numbers as a cross join numbers as b where b.n < 12
        ) as numbered
    ) as drawn
"""
PERIODS = {"before": "later = 0", "after": "later = 1"}
pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("returned", {"exclude": ["amount"]}),
        ("returned", {"exclude": ["amount"], "weight": "copies", "measure": "sum"}),
        ("amount", {"exclude": ["returned"], "frequency": "copies"}),
    ],
)
def test_compare(site, duck, target, options):
    if not site.has_all_of_large and len(options) > 1:
        pytest.skip("ZetaSQL takes half a minute for each comparison, so it makes one.")
    ours, theirs = (
        sqlgain.compare(one.query(ORDERS), target, db=one.db, **PERIODS, **options)
        for one in (site, duck)
    )
    assert len(ours) > 1
    assert str(ours.conditions).lower() == str(theirs.conditions).lower()
    for our, their in zip(ours.rows(), theirs.rows(), strict=True):
        assert our[2:] == pytest.approx(their[2:], abs=1e-9)
    weight = options.get("weight") or options.get("frequency", 1)
    for part in ours:
        query = f"select sum({weight}) from ({site.spelt(ORDERS)}) as orders where {part.rule_sql}"
        assert site.run(query)[0][0] == part.rows_before + part.rows_after


def test_compare_with_a_baseline_of_every_type(site, duck):
    options = {"baseline": "mixed", "positive": "no", "nominal": ["Target"]}
    ours = sqlgain.compare("fresh", "Target", db=site.db, into="parts", **options)
    try:
        theirs = sqlgain.compare("fresh", "Target", db=duck.db, **options)
        assert (len(ours), ours.change) == (len(theirs), pytest.approx(theirs.change))
        assert site.run("select sum(contribution) from parts")[0][0] == pytest.approx(ours.change)
    finally:
        site.run("drop table parts")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("fresh", {"baseline": "mixed", "weight": "copies %x"}),
        ("large", {"before": "y = 0", "after": "y = 1"}),
    ],
)
def test_drift(site, duck, source, options):
    if source == "large":
        site.need_all_of_large()
    ours, theirs = (sqlgain.drift(source, db=one.db, **options) for one in (site, duck))
    assert ours[0].adjusted_gain > 0
    assert_same_records(ours, theirs, site)


def test_drift_over_a_trees_leaves(site, duck):
    tree = sqlgain.grow("mixed", "Target", db=duck.db, max_depth=2, nominal=["Target"])
    ours, theirs = (sqlgain.drift("fresh", db=one.db, tree=tree) for one in (site, duck))
    assert ours[0].psi > 0
    assert_same_records(ours, theirs, site)
