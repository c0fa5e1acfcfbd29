"""Trees whose splits are chosen on a sample."""

import json
import math

import duckdb
import pytest

import sqlgain
from sqlgain.prepare.sampling import class_shares

ROWS = 30_000


@pytest.fixture(scope="module")
def shop():
    """Most stores, the missing regions and the largest refund are too rare for a sample to have."""
    with duckdb.connect() as con:
        con.execute(f"""
            create table t as
            select
                *,
                if(draw < 0.1 + 0.4 * ((region = 'r1')::int + (store < 's3')::int), 'yes', 'no')
                    as y,
                spend / 10 + 30 * (refund is null)::int + 5 * draw as margin
            from (
                select
                    if(i % 3000 = 1, null, 'r' || i % 4) as region,
                    's' || if(i % 100 = 7, i, hash(i, 1) % 6) as store,
                    if(i % 5000 = 2, null, hash(i, 2) % 100000 / 97) as spend,
                    if(i % 3 = 0, null, i * 1.5) as refund,
                    1 + i % 7 / 4 as w,
                    i % 1000 = 0 as flagged,
                    hash(i, 3) % 1000 / 1000 as draw
                from range({ROWS}) as r (i)
            )
        """)
        yield con


@pytest.fixture(autouse=True)
def seeded(shop):
    shop.execute("select setseed(0.5)")


def grow(shop, target="y", **options):
    columns = ["region", "store", "spend", "refund"]
    return sqlgain.grow("t", target, db=shop, **{"sample": 1500, "columns": columns, **options})


def entropy(node):
    counts = json.loads(node.class_counts).values()
    return -sum(n / node.row_count * math.log2(n / node.row_count) for n in counts)


@pytest.mark.parametrize(
    "options",
    [{"max_depth": 3}, {"weight": "w", "where": "spend > 50", "prune": False, "max_depth": 4}],
    ids=["plain", "weighted, filtered and unpruned"],
)
def test_every_row_is_counted_where_its_rule_says(shop, options):
    tree = grow(shop, **options)
    weight, where = options.get("weight", "1"), options.get("where", "true")
    assert {"region", "store"} <= {node.attribute for node in tree.nodes}
    for node in tree.nodes:
        rows = f"t where {where} and {node.rule_sql}"
        query = f"select y, sum({weight}) from {rows} group by y"
        assert json.loads(node.class_counts) == pytest.approx(dict(shop.sql(query).fetchall()))
        if children := [child for child in tree.nodes if child.parent_id == node.node_id]:
            assert sum(child.row_count for child in children) == pytest.approx(node.row_count)
            left = sum(child.row_count * entropy(child) for child in children) / node.row_count
            assert node.gain == pytest.approx(entropy(node) - left, abs=1e-9)


def test_means_are_those_of_all_rows(shop):
    tree = grow(shop, "margin", max_depth=3)
    assert any(node.operator == "is null" for node in tree.nodes)
    for node in tree.nodes:
        query = (
            f"select count(margin), avg(margin), stddev_pop(margin) from t where {node.rule_sql}"
        )
        assert (node.row_count, node.mean, node.std_dev) == pytest.approx(
            shop.sql(query).fetchall()[0]
        )
    assert sum(node.row_count for node in tree.nodes if node.is_leaf) == tree.nodes[0].row_count


def test_a_rule_in_words_selects_the_rows_that_it_counts(shop):
    tree = grow(shop, "margin", columns=["spend"], max_depth=1)
    low = tree.nodes[1]
    query = f"select count(margin) from t where {low.rule_text}"
    assert shop.sql(query).fetchall() == [(low.row_count,)]


def test_a_rare_class_is_kept_whole(shop):
    frauds = sqlgain.query("select flagged, region, flagged and region = 'r0' as fraud from t")
    tree = sqlgain.grow(frauds, "fraud", db=shop, sample=300)
    flagged = next(node for node in tree.nodes if node.rule_text == "flagged = true")
    assert (flagged.row_count, flagged.rate, tree.nodes[0].row_count) == (30, 1, ROWS)


def test_min_leaf_is_about_all_rows(shop):
    leaves = [node.row_count for node in grow(shop, min_leaf=3000).nodes if node.is_leaf]
    assert len(leaves) > 1
    assert min(leaves) >= 3000


def test_a_sample_of_all_rows_changes_nothing(shop):
    few = {"where": "draw < 0.9 and spend < 40"}
    whole, sampled = (grow(shop, sample=size, **few) for size in (None, ROWS))
    assert sampled.to_rules() == whole.to_rules()


@pytest.mark.parametrize(
    ("rows", "shares"),
    [
        ([70_000, 30_000], [0.1, 0.1]),
        ([996_000, 4000], [6000 / 996_000, 1]),
        ([990_000, 10_000], [0.01, 0.25]),
        ([1_000_000], [0.01]),
        ([6000, 3000], [1, 1]),
    ],
)
def test_shares_of_a_sample_of_ten_thousand(rows, shares):
    assert class_shares(rows, 10_000) == pytest.approx(shares)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"algorithm": "c45"}, "c45 looks at every row"),
        ({"frequency": "w"}, "is a summary already"),
        ({"holdout": 0.2}, "Use holdout_where"),
        ({"sample": 0}, "sample"),
    ],
)
def test_options_that_do_not_go_with_a_sample_are_refused(shop, options, advice):
    with pytest.raises(sqlgain.SqlgainError, match=advice):
        grow(shop, **options)


@pytest.mark.slow
def test_held_rows_are_neither_sampled_nor_counted(shop):
    tree = grow(shop, holdout_where="w > 2.4")
    ((held,),) = shop.sql("select count(*) from t where w > 2.4").fetchall()
    assert (tree.holdout.row_count, tree.nodes[0].row_count) == (held, ROWS - held)
