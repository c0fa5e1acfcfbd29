"""Regression trees, once they have grown."""

import duckdb
import numpy
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from tests.helpers.building import make, uniform


def prices(con, offset=0):
    con.execute(f"""
        create table t as
        select i, 'g' || i % 3 as grade, nullif(i % 7, 3) as size, 1 + i % 5 / 2 as w,
            {offset} + i % 3 * 40 + i % 7 * 10 + {uniform(1)} * 30 as y
        from range(420) as r (i)
    """)
    return {"db": con, "columns": ["grade", "size"], "max_depth": 3}


@pytest.fixture
def steps(con):
    """Each group has twenty values, 10 apart, about its mean."""
    means = {("p", "u"): 1000, ("p", "v"): 2000, ("q", "u"): 5000, ("q", "v"): 6000}
    rows = [(*key, mean + n * 10 - 95) for key, mean in means.items() for n in range(20)]
    make(con, "a text, b text, y double", rows)
    sqlgain.grow("t", "y", db=con, into="tree")
    return sqlgain.load("tree", db=con)


def test_a_tree_is_shown_in_means(steps):
    assert str(steps).split("\n")[:3] == [
        "y: mean 3,500, sd 2,062 (80 rows)",
        "├── a = p: mean 1,500, sd 503 (40 rows)",
        "│   ├── b = u: mean 1,000, sd 57.7 (20 rows)",
    ]
    assert "if a = p and b = u then y has mean 1,000, sd 57.7 (20 rows)" in steps.to_rules()
    for drawn in (steps.to_dot(), steps.to_mermaid(), steps._repr_html_()):
        assert "6,000" in drawn
    assert steps.importance == approx({"a": 16 / 17, "b": 1 / 17})
    assert (steps.nodes[2].mean, steps.nodes[2].rate, steps.nodes[2].confidence) == (
        1000,
        None,
        None,
    )


@pytest.mark.parametrize(("offset", "weight"), [(1e9, None), (-90, "w")])
def test_predictions_and_scores_equal_scikit_learns(con, offset, weight):
    tree = sqlgain.grow("t", "y", **prices(con, offset), where="i < 300")
    rows = tree.predict("t", db=con).to_pandas()
    by_sql = con.execute(f"select {tree.to_sql()} from t order by i").fetchall()
    assert [value for (value,) in by_sql] == approx(list(rows.prediction), rel=1e-14)
    score = tree.evaluate("t", db=con, weight=weight)
    weights = rows.w if weight else rows.w * 0 + 1
    scorers = (metrics.r2_score, metrics.mean_absolute_error, metrics.mean_squared_error)
    expected = [scorer(rows.y, rows.prediction, sample_weight=weights) for scorer in scorers]
    assert [score.r2, score.mae, score.rmse**2] == approx(expected)
    assert (score.r2 > 0.7, score.accuracy, score.auc) == (True, None, None)
    for leaf in score.leaves:
        here = rows.node_id == leaf.node_id
        means = [numpy.average(of[here], weights=weights[here]) for of in (rows.prediction, rows.y)]
        assert [leaf.predicted, leaf.actual] == approx(means, rel=1e-11)


def test_a_leafs_interval_is_students(con, steps):
    values = [6000 + n * 10 - 95 for n in range(20)]
    top = steps.evaluate("t", db=con).leaves[0]
    assert (top.low, top.high) == approx(stats.t.interval(0.95, 19, 6000, stats.sem(values)))
    assert (top.cumulative_share, top.cumulative_capture) == approx((1 / 4, 6 / 14))
    alone = steps.evaluate("t", db=con, where="y = 905")
    assert (alone.r2, alone.leaves[0].low) == (None, None)


def test_what_needs_classes_is_refused(con, steps):
    for options in ({"probabilities": True}, {"threshold": 0}, {"positive": 1}):
        with pytest.raises(SqlgainError, match=f'{next(iter(options))}.*predicts "y" as a number'):
            steps.predict("t", db=con, **options)
    with pytest.raises(SqlgainError, match="as a number"):
        steps.to_sql(output="probability")
    with pytest.raises(SqlgainError, match="as a number"):
        sqlgain.grow("t", "y", db=con, positive=905)


@pytest.mark.parametrize(
    ("value", "message"),
    [("'inf'::double", "infinite"), ("'n/a'", 'has "n/a"'), ("current_date", "predicts a number")],
)
def test_a_target_that_is_no_number_is_refused(con, steps, value, message):
    with pytest.raises(SqlgainError, match=message):
        steps.evaluate(sqlgain.query(f"select a, b, {value} as y from t"), db=con)


@pytest.mark.parametrize(
    ("edit", "message"),
    [("prediction = '1 + 1'", "predicts no number"), ("mean = null", "no mean")],
)
def test_damage_is_named(con, steps, edit, message):
    con.execute(f"update tree set {edit} where node_id = 2")
    with pytest.raises(SqlgainError, match=f"damaged: node 2 .*{message}"):
        sqlgain.load("tree", db=con)


@pytest.mark.slow
def test_commands_print_errors_and_leaves(tmp_path, capsys):
    database = ["--db", str(tmp_path / "prices.duckdb")]
    with duckdb.connect(database[1]) as con:
        prices(con)
    main(["grow", "t", "--target=y", "--exclude=i,w", "--holdout=0.25", "--into=tree", *database])
    main(["evaluate", "t", "--tree=tree", "--top=2", *database])
    *_, held, scores, _, header, _, _ = capsys.readouterr().out.splitlines()
    assert held.startswith("Held out: R² 0.") and held.endswith("on 105 rows")
    assert (scores.split()[0], header.split()[:4]) == (
        "R²",
        ["node", "rows", "predicted", "actual"],
    )
