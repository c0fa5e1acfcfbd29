"""Shrunk probabilities, thresholds, and values for which a tree has no branch."""

import json

import pytest
from pytest import approx

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.building import EXAMPLES, make, uniform, yes_no


def noisy(con, classes="if(u < 0.05 + 0.5 * x * (plan = 'p0')::int, 'bad', 'good')"):
    con.execute(f"""
        create table t as
        select * exclude (u) replace (if(i % 9 = 0, null, x) as x), {classes} as y
        from (
            select i, 'p' || i % 3 as plan, round({uniform(1)}, 1) as x, {uniform(2)} as u,
                0.25 as quarter
            from range(900) as r (i)
        )
    """)
    return {"db": con, "columns": ["plan", "x"], "max_depth": 3}


def test_a_probability_is_its_parents_plus_a_damped_difference(con):
    tree = sqlgain.grow("t", "y", **noisy(con), into="tree")
    strength, prior = tree.model.shrinkage["strength"], tree.model.shrinkage["prior"]
    expected = {0: tree.nodes[0].rate}
    for node in tree.nodes[1:]:
        parent = tree.nodes[node.parent_id]
        damping = 1 + strength / parent.row_count + prior / node.row_count
        expected[node.node_id] = expected[parent.node_id] + (node.rate - parent.rate) / damping
        assert sum(json.loads(node.class_counts).values()) == node.row_count
    assert len(expected) > 3 and strength > 0
    for row in sqlgain.load("tree", db=con).predict("t", db=con, probabilities=True):
        assert row["probability_bad"] == approx(expected[row["node_id"]])
        assert row["confidence"] == row[f"probability_{row['prediction']}"] > 0.5


def test_the_size_of_weights_changes_no_probability(con):
    options = noisy(con)
    trees = [sqlgain.grow("t", "y", **options, weight=weight) for weight in (None, "quarter")]
    plain, weighed = (tree.evaluate("t", db=con).log_loss for tree in trees)
    assert weighed == approx(plain)


def test_clean_rules_keep_their_class_but_are_never_certain():
    tree = sqlgain.grow(EXAMPLES / "weather.csv", "play", prune=False, min_leaf=1)
    for row in tree.predict(EXAMPLES / "weather.csv"):
        assert row["prediction"] == tree.nodes[row["node_id"]].prediction
        assert 0.5 < row["confidence"] < 0.99


def test_shrinking_stops_where_a_leafs_class_would_fall_behind(con):
    make(con, "x text, y text", yes_no(("p", 4, 0), ("q", 8, 24)))
    tree = sqlgain.grow("t", "y", db=con, prune=False)
    (row, *_) = tree.predict("t", db=con, probabilities=True)
    assert (row["prediction"], tree.nodes[row["node_id"]].confidence) == ("yes", 1)
    assert row["probability_no"] < row["probability_yes"] < 0.7
    make(con, "x text, y text", yes_no(("p", 4, 3), ("q", 5, 28)))
    tree = sqlgain.grow("t", "y", db=con, prune=False)
    (row, *_) = tree.predict("t", db=con, probabilities=True)
    assert row["probability_no"] < row["probability_yes"] == row["confidence"] == approx(0.5, 1e-5)


def test_a_class_that_was_all_held_out_is_still_possible(con):
    make(con, "x int, y text", [(n % 2, f"k{n % 2}") for n in range(40)] + [(0, "rare")])
    tree = sqlgain.grow("t", "y", db=con, holdout=0.5)
    for row in tree.predict("t", db=con, probabilities=True):
        shares = [row[f"probability_{label}"] for label in tree.model.classes]
        assert min(shares) > 0 and sum(shares) == approx(1)


@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_a_threshold_decides_alike_in_predict_evaluate_and_sql(con, algorithm):
    options = noisy(con, "if(u < 0.6 * x, 'bad', if(plan = 'p0' and u > 0.8, 'fair', 'good'))")
    tree = sqlgain.grow("t", "y", **options, algorithm=algorithm, prune=False)
    decision = {"positive": "bad", "threshold": 0.3}
    rows = tree.predict("t", db=con, probabilities=True, **decision)
    for row in rows:
        other = max(["fair", "good"], key=lambda label: row[f"probability_{label}"])
        assert row["prediction"] == ("bad" if row["probability_bad"] >= 0.3 else other)
        assert row["confidence"] == row[f"probability_{row['prediction']}"]
    outputs = ("prediction", "probability", "node_id")
    selected = ", ".join(tree.to_sql(output=output, **decision) for output in outputs)
    assert con.execute(f"select {selected} from t order by i").fetchall() == [
        (row["prediction"], approx(row["probability_bad"]), row["node_id"]) for row in rows
    ]
    right = sum(row["prediction"] == row["y"] for row in rows)
    assert tree.evaluate("t", db=con, **decision).accuracy == approx(right / 900)
    with pytest.raises(SqlgainError, match=r"threshold.*about one class. Name it in positive"):
        tree.predict("t", db=con, threshold=0.3)
    with pytest.raises(SqlgainError, match='Closest: "bad"'):
        tree.evaluate("t", db=con, positive="bat")
    with pytest.raises(SqlgainError, match='Closest: "node_id"'):
        tree.to_sql(output="node")


@pytest.fixture
def plans(con):
    make(con, "plan text, y text", yes_no(("monthly", 30, 10), ("annual", 5, 35)))
    return sqlgain.grow("t", "y", db=con)


def new_rows(con, *counts):
    make(
        con,
        "plan text, y text",
        [(plan, "no") for plan, rows in counts for _ in range(rows)],
        "new",
    )


def test_values_with_no_branch_are_counted_and_named(con, plans):
    new_rows(con, ("annual", 50), ("1 month", 30), ("Yearly", 20), (None, 40))
    (notice,) = plans.predict("new", db=con).notices
    assert 'in 90 of 140 rows: "plan" in 90 (such as missing, "1 month", "Yearly")' in notice
    assert plans.evaluate("new", db=con).notices == (notice,)
    assert plans.predict("t", db=con).notices == plans.evaluate("t", db=con).notices == ()


@pytest.mark.parametrize("value", ["'sku ' || {}", "{} * 7", "date '2020-01-01' + ({})::int"])
def test_a_value_with_no_branch_is_found_among_very_many(con, value):
    def table(name, values):
        code = f"i % {values}"
        rows = f"select {value.format(code)} as x, {code} % 3 = 0 as y from range(6020) r (i)"
        con.execute(f"create table {name} as {rows}")

    table("t", 600)
    table("new", 602)
    tree = sqlgain.grow("t", "y", db=con, nominal=["x"])
    assert tree.predict("t", db=con).notices == ()
    score = tree.evaluate("new", db=con)
    assert 'in 20 of 6,020 rows: "x" in 20' in score.notices[0]
    assert score.accuracy == approx(1 - 10 / 6020)


def test_most_rows_with_no_branch_are_an_error_that_can_be_lifted(con, plans):
    new_rows(con, ("annual", 49), ("1 month", 51))
    for call, options in ((plans.predict, {"into": "scored"}), (plans.evaluate, {})):
        with pytest.raises(SqlgainError, match=r'51 of 100 rows: "plan".*"1 month".*allow_unseen'):
            call("new", db=con, **options)
    assert ("scored",) not in con.execute("show tables").fetchall()
    assert len(plans.predict("new", db=con, allow_unseen=True).notices) == 1
    assert len(plans.predict("new", db=con, where="plan <> 'annual'")) == 51


def test_a_holdout_of_new_values_is_no_error(con, plans):
    con.execute("insert into t select 'weekly', 'no' from range(100)")
    tree = sqlgain.grow("t", "y", db=con, holdout_where="plan = 'weekly'")
    assert tree.holdout.row_count == 100
    assert any('"weekly"' in notice for notice in tree.notices)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["auto", "id3"])
def test_every_row_that_stops_short_of_a_leaf_is_counted(con, algorithm):
    con.execute(f"""
        create table t as
        select i, nullif('v' || floor({uniform(1)} ** 2 * if(i < 200, 25, 30)), 'v9') as a,
            'w' || i % 7 as b, nullif(floor({uniform(2)} * 40), 7) as x,
            'k' || hash(a, i % 7 < 2, x > 20) % 3 as y
        from range(3000) as r (i)
    """)
    tree = sqlgain.grow(
        "t", "y", db=con, algorithm=algorithm, where="i < 200", exclude="i", prune=False
    )
    scored = tree.predict("t", db=con)
    stopped = sum(not tree.nodes[row["node_id"]].is_leaf for row in scored)
    assert f" {stopped:,} of 3,000 rows" in scored.notices[0]
