"""What `grow` finds, what it costs, and its options."""

import json
import logging
import pickle

import duckdb
import pytest
from pytest import approx

import sqlgain
from sqlgain.engines.duck import DuckEngine
from sqlgain.trees.pruning import extra_errors
from tests.helpers.building import EXAMPLES, leaves, make, uniform, yes_no


@pytest.fixture(scope="module")
def large():
    """An id, noise columns of up to 1,000 values, and three targets."""
    with duckdb.connect() as con:
        noise = ", ".join(f"'n' || floor({uniform(n)} * {n}) as noise_{n}" for n in (5, 60, 1000))
        con.execute(f"""
            create table t as
            select *,
                (case when plan in ('a', 'c') then age > 41.7 else spend > 250 end)
                    <> ({uniform(11)} < 0.1) as rule,
                {uniform(12)} < if(plan = 'b' and age > 74, 0.15, 0.007) as rare,
                {uniform(13)} < 0.5 as coin
            from (
                select i, i as id, {noise}, {uniform(4)} as noise, 18 + 62 * {uniform(1)} as age,
                    'abcde'[1 + floor(5 * {uniform(2)})::int] as plan,
                    -300 * ln(1 - {uniform(3)}) as spend
                from range(300000) as r(i)
            )
        """)
        yield con


def grown(con, target, **options):
    others = {"i", "rule", "rare", "coin"} - {target}
    return sqlgain.grow("t", target, db=con, exclude=others, **options)


def test_auto_recovers_a_noisy_rule_and_nothing_else(large):
    tree = grown(large, "rule")
    assert set(tree.importance) == {"plan", "age", "spend"}
    assert len(leaves(tree)) <= 6
    assert tree.evaluate("t", db=large).accuracy > 0.897


def test_auto_finds_a_small_segment_of_a_rare_class(large):
    tree = grown(large, "rare")
    segment = min(leaves(tree), key=lambda leaf: leaf.confidence)
    assert set(tree.importance) == {"plan", "age"}
    assert (1 - segment.confidence, segment.row_count) == approx((0.15, 5800), rel=0.1)


def test_auto_gives_one_leaf_for_a_random_target(large):
    tree = grown(large, "coin")
    assert len(tree.nodes) == 1
    assert "single leaf" in tree.notices[-1]


def test_auto_is_not_fooled_by_a_value_for_nearly_every_row(con):
    con.execute(f"""
        create table t as
        select 'v' || floor({uniform(1)} * 4000) as name, {uniform(2)} < 0.5 as y
        from range(3000) r(i)
    """)
    tree = sqlgain.grow("t", "y", db=con, columns=["name"])
    assert ([column.name for column in tree.model.columns], len(tree.nodes)) == (["name"], 1)


def test_auto_finds_one_value_among_a_thousand(con):
    con.execute(f"""
        create table t as
        select 'v' || i % 1000 as shop, {uniform(1)} < if(i % 1000 = 7, 0.6, 0.02) as y
        from range(60000) r(i)
    """)
    assert "shop = v7" in [leaf.rule_text for leaf in leaves(sqlgain.grow("t", "y", db=con))]


@pytest.mark.parametrize(
    ("counts", "rules"),
    [
        ([(1, 20, 0), (2, 0, 20), (None, 20, 0)], ["x <= 1 or missing", "x > 1"]),
        ([(1, 20, 0), (2, 0, 20), (None, 0, 20)], ["x <= 1", "x > 1 or missing"]),
        ([(1, 20, 0), (2, 20, 0), (None, 0, 20)], ["x <= 2", "x is missing"]),
        (
            [(1, 40, 40), (2, 0, 400), (None, 80, 0)],
            ["x <= 1", "x is missing", "x > 1"],
        ),
    ],
)
def test_auto_sends_missing_values_to_the_better_side(con, counts, rules):
    make(con, "x double, y text", yes_no(*counts))
    assert [leaf.rule_text for leaf in leaves(sqlgain.grow("t", "y", db=con))] == rules


@pytest.mark.parametrize("algorithm", ["id3", "auto"])
def test_counts_found_by_subtraction_are_exact(large, algorithm):
    tree = grown(large, "rule", algorithm=algorithm, max_depth=3, prune=False, min_leaf=500)
    assert max(node.depth for node in tree.nodes) == 3
    for node in tree.nodes:
        query = f"select rule::text, count(*) from t where {node.rule_sql} group by all"
        assert dict(large.execute(query).fetchall()) == json.loads(node.class_counts)


def test_a_wide_table_is_encoded_in_parts_that_line_up(con):
    columns = ", ".join(f"nullif(floor({uniform(n)} * 300), 5) as x{n}" for n in range(60))
    rows = f"select {columns}, 1 + i % 3 as w from range(400) r(i)"
    con.execute(f"create table t as select *, x3 > 150 and x57 > 90 as y from ({rows})")
    tree = sqlgain.grow("t", "y", db=con, weight="w", max_depth=2)
    assert set(tree.importance) == {"x3", "x57"}
    for node in tree.nodes:
        query = (
            f"select y::text, sum(w) from t where y is not null and {node.rule_sql} group by all"
        )
        assert dict(con.execute(query).fetchall()) == json.loads(node.class_counts)


def test_statements_grow_with_depth_and_not_with_nodes(con, caplog):
    def cost(values, depth):
        columns = ", ".join(f"'v' || floor({uniform(n)} * {values}) as c{n}" for n in range(4))
        rows = f"select {columns}, {uniform(9)} < 0.5 as y from range(5000) r(i)"
        con.execute(f"create or replace table t as {rows}")
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "sqlgain.sql"):
            tree = sqlgain.grow("t", "y", db=con, algorithm="id3", max_depth=depth)
        return len(tree.nodes), sum(record.name == "sqlgain.sql" for record in caplog.records)

    (few_nodes, statements), (many_nodes, same) = cost(2, 3), cost(9, 3)
    assert many_nodes > 40 * few_nodes
    assert same == statements
    assert 0 < cost(2, 4)[1] - statements <= 4


def test_no_source_row_is_fetched(large, monkeypatch):
    fetched = []
    execute = DuckEngine._execute

    def watched(*arguments):
        for batch in execute(*arguments):
            fetched.extend(batch)
            yield batch

    monkeypatch.setattr(DuckEngine, "_execute", watched)
    options = {"db": large, "columns": ["age", "plan", "spend"]}
    sqlgain.rank("t", "rule", **options)
    sqlgain.grow("t", "rule", max_depth=3, **options).evaluate("t", db=large)
    assert 0 < len(fetched) < 1000


def test_the_criterion_changes_the_choice(con):
    rows = [(f"v{n // 2}", "p" if n < 9 else "q", "yes" if n < 8 else "no") for n in range(16)]
    make(con, "many text, two text, y text", rows)

    def root(criterion):
        return sqlgain.grow("t", "y", db=con, algorithm="id3", criterion=criterion).nodes[0]

    assert [root(c).split_attribute for c in ("gain", "gini", "gain_ratio")] == [
        "many",
        "many",
        "two",
    ]


def test_id3_can_be_pruned(con):
    make(con, "x text, y text", yes_no(("p", 6, 0), ("q", 9, 0), ("r", 0, 1), ("s", 5, 1)))
    con.execute("insert into t values ('r', 'yes')")
    sizes = [
        len(sqlgain.grow("t", "y", db=con, algorithm="id3", prune=p).nodes) for p in (None, True)
    ]
    assert sizes == [5, 1]


@pytest.mark.parametrize(
    ("weight", "errors", "extra"),
    [(1, 0, 0.75), (6, 0, 1.237797), (16, 1, 1.475715), (14, 5, 1.761120), (5.5, 0.5, 1.252309)],
)
def test_error_estimates_match_c45(weight, errors, extra):
    assert extra_errors(weight, errors) == approx(extra, abs=1e-6)


def test_a_binned_target_is_grown_and_evaluated_on_its_bins(con):
    con.execute("create table t as select i // 25 + 2 as x, i * 1.5 as y from range(100) r(i)")
    tree = sqlgain.grow("t", "y", db=con, target_bins=4)
    labels = ["<= 36.0", "(36.0, 73.5]", "(73.5, 111.0]", "> 111.0"]
    assert [leaf.prediction for leaf in leaves(tree)] == labels
    assert tree.evaluate("t", db=con).confusion["> 111.0"] == dict(
        zip(labels, [0, 0, 0, 25], strict=True)
    )


def test_a_holdout_is_repeatable_and_honest(con):
    con.execute(
        f"create table t as select {uniform(1)} as x, {uniform(2)} < 0.5 as y from range(600) r(i)"
    )
    con.execute("create table shuffled as from t order by hash(rowid)")
    options = {"db": con, "algorithm": "id3", "holdout": 0.3, "max_depth": 12}
    tree = sqlgain.grow("t", "y", into="tree", **options)
    assert tree.holdout.row_count == 600 - tree.nodes[0].row_count == approx(180, abs=30)
    assert tree.holdout.accuracy < 0.6 < tree.evaluate("t", db=con).accuracy
    assert sqlgain.grow("shuffled", "y", **options).holdout == tree.holdout
    assert sqlgain.load("tree", db=con).holdout == tree.holdout


def test_equal_rows_fall_on_both_sides_of_a_holdout(con):
    make(con, "x text, y text", yes_no(("p", 500, 0), ("q", 0, 500)))
    held = sqlgain.grow("t", "y", db=con, holdout=0.2).holdout
    assert [class_.row_count for class_ in held.classes] == approx([100, 100], abs=30)


def test_exports_of_the_weather_tree():
    tree = sqlgain.grow(EXAMPLES / "weather.csv", "play", algorithm="id3")
    assert str(tree).splitlines()[:4] == [
        "play: 35.7% no (14 rows)",
        "├── outlook = overcast: 0.0% no, lift 0.00 (4 rows)",
        "├── outlook = rainy: 40.0% no, lift 1.12 (5 rows)",
        "│   ├── wind = strong: 100.0% no, lift 2.80 (2 rows)",
    ]
    assert "Showing 4 of 8 nodes" in tree.to_text(depth=1)
    assert tree.to_rules().startswith(
        "if outlook = overcast then play = no in 0.0% of 4 rows, lift"
    )
    assert (tree.to_dot().count("->"), tree.to_mermaid().count("-->")) == (7, 7)
    assert json.loads(tree.to_json()) == [vars(node) for node in tree.nodes]
    assert tree.to_relation().fetchall() == tree.nodes.rows()
    assert tree.importance == approx(
        {"outlook": 0.2624, "humidity": 0.3688, "wind": 0.3688}, abs=1e-4
    )


def test_a_holdout_divides_counted_rows(con):
    con.execute(f"""
        create table t as
        select i % 4 as a, i % 5 as b, (i % 4 < 2) = ({uniform(1)} < 0.8) as y, count(*) as n
        from range(100000) r(i) group by all
    """)
    tree = sqlgain.grow("t", "y", db=con, frequency="n", holdout=0.2)
    assert (tree.holdout.accuracy, tree.holdout.row_count) == approx((0.8, 20000), rel=0.03)
    assert tree.nodes[0].row_count + tree.holdout.row_count == 100000


def test_sampling_weights_make_neither_noise_nor_names_look_real(con):
    con.execute(f"""
        create table t as
        select i as line, 'u' || i as email, {uniform(1)} as x, 'v' || i % 7 as k,
            exp(5 * {uniform(2)}) as w, {uniform(3)} < 0.5 as y
        from range(3000) r(i)
    """)
    tree = sqlgain.grow("t", "y", db=con, weight="w")
    assert (len(tree.nodes), [column.name for column in tree.model.columns]) == (1, ["x", "k"])


@pytest.mark.parametrize("options", [{"where": "s < 1"}, {"where": "s < 3", "holdout": 0.25}])
def test_a_key_stays_an_identifier_among_few_of_its_rows(con, options):
    rows = "select i as order_id, hash(i) % 10 as s, i > 1500 as y from range(2000) r(i)"
    assert sqlgain.grow(sqlgain.query(rows), "y", db=con, **options).importance == {}


def test_a_rare_random_class_in_a_small_table_gives_one_leaf(con):
    for seed in range(0, 40, 5):
        columns = ", ".join(f"{uniform(seed + n)} as x{n}" for n in range(4))
        rows = f"select {columns}, {uniform(seed + 4)} < 0.01 as y from range(1000) r(i)"
        assert len(sqlgain.grow(sqlgain.query(rows), "y", db=con).nodes) == 1


def test_a_single_leaf_names_its_cause(con):
    make(con, "x text, y text", yes_no(("p", 30, 0), ("q", 0, 30)))
    assert "min_leaf" in sqlgain.grow("t", "y", db=con, min_leaf=100).notices[0]


def test_a_tree_can_be_copied_without_its_connection(con):
    tree = sqlgain.grow(EXAMPLES / "weather.csv", "play", db=con, algorithm="id3")
    assert pickle.loads(pickle.dumps(tree)).nodes == tree.nodes
