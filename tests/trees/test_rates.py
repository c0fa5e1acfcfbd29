"""A positive class in a tree's table, wording and scores."""

import json
from itertools import accumulate

import duckdb
import numpy
import pytest
from pytest import approx
from sklearn import metrics

import sqlgain
from sqlgain.cli import main
from sqlgain.trees.rounding import rounded
from tests.helpers.building import make, uniform, yes_no


def loans(con):
    con.execute(f"""
        create table t as
        select i, 'g' || i % 4 as grade, nullif(floor({uniform(1)} * 8), 3) as debt,
            1 + i % 5 / 2 as amount, 1 + i % 3 as n,
            if({uniform(2)} < 0.02 + i % 4 * coalesce(debt, 3) / 25, 'bad', 'good') as y
        from range(1200) as r (i)
    """)


def test_one_classs_rate_is_shown_throughout(con):
    make(con, "x text, y text", yes_no(("p", 30, 70), ("q", 10, 290)))
    tree = sqlgain.grow("t", "y", db=con)
    assert [(n.rate, n.lift) for n in tree.nodes] == [
        (0.1, 1),
        approx((0.3, 3)),
        approx((1 / 30, 1 / 3)),
    ]
    assert str(tree).split("\n") == [
        "y: 10.0% yes (400 rows)",
        "├── x = p: 30.0% yes, lift 3.00 (100 rows)",
        "└── x = q: 3.3% yes, lift 0.33 (300 rows)",
    ]
    assert "if x = p then y = yes in 30.0% of 100 rows, lift 3.00" in tree.to_rules()
    for drawn in (tree.to_dot(), tree.to_mermaid(), tree._repr_html_()):
        assert "lift 3.00" in drawn
    other = sqlgain.grow("t", "y", db=con, positive="no")
    assert (other.nodes[1].rate, other.evaluate("t", db=con).positive) == (0.7, "no")
    assert "lift 0.78" in other._repr_html_()


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("auto", {}), ("auto", {"positive": "good"}), ("c45", {"weight": "amount", "frequency": "n"})],
)
def test_scores_equal_scikit_learns(con, algorithm, options):
    loans(con)
    growing = {"columns": ["grade", "debt"], "prune": False, "max_depth": 3, "where": "i < 700"}
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm, **growing)
    score = tree.evaluate("t", db=con, **options)
    rows = tree.predict("t", db=con, probabilities=True).to_pandas()
    actual, probability = rows.y == score.positive, rows[f"probability_{score.positive}"]
    weight = rows.amount * rows.n if "weight" in options else rows.n * 0 + 1
    false_rate, true_rate, _ = metrics.roc_curve(actual, probability, sample_weight=weight)
    assert score.auc == approx(metrics.roc_auc_score(actual, probability, sample_weight=weight))
    assert score.ks == approx(max(abs(true_rate - false_rate)))
    likelihood = probability.where(actual, 1 - probability).clip(lower=1e-15)
    assert score.log_loss == approx(-numpy.average(numpy.log2(likelihood), weights=weight))
    members = [rows.node_id == leaf.node_id for leaf in score.leaves]
    captured = accumulate(weight[here & actual].sum() / weight[actual].sum() for here in members)
    for leaf, here, capture in zip(score.leaves, members, captured, strict=True):
        means = [numpy.average(of[here], weights=weight[here]) for of in (probability, actual)]
        assert (leaf.predicted, leaf.actual, leaf.cumulative_capture) == approx((*means, capture))
    predicted = [leaf.predicted for leaf in score.leaves]
    assert predicted == sorted(predicted, reverse=True)
    assert (len(predicted) > 2, score.leaves[-1].cumulative_share) == (True, 1)


def test_an_interval_narrows_with_frequency_but_not_with_weight(con):
    make(con, "x text, ten int, y text", yes_no(("p", 10, 2, 8)))
    tree = sqlgain.grow("t", "y", db=con)
    (weighed,), (repeated,) = (
        tree.evaluate("t", db=con, **{role: "ten"}).leaves for role in ("weight", "frequency")
    )
    # Wilson's intervals for 2 of 10 and for 20 of 100.
    assert (weighed.low, weighed.high) == approx((0.05668, 0.50984), abs=1e-5)
    assert (repeated.low, repeated.high) == approx((0.13337, 0.28883), abs=1e-5)
    assert tree.evaluate("t", db=con, where="y = 'no'").auc is None


@pytest.mark.slow
def test_commands_lead_with_auc_for_a_rare_class(tmp_path, capsys):
    def run(*arguments):
        main([*arguments, "--db", str(tmp_path / "loans.duckdb")])
        return capsys.readouterr().out

    with duckdb.connect(tmp_path / "loans.duckdb") as con:
        loans(con)
    growing = ["t", "--target=y", "--columns=grade,debt"]
    assert "Held out: AUC 0." in run("grow", *growing, "--holdout=0.3", "--into=tree")
    lines = run("evaluate", "t", "--tree=tree", "--top=1").split("\n")
    assert [line.split()[0] for line in lines[:7] if line][::2] == ["AUC", "node", "class"]
    assert run("evaluate", "t", "--tree=tree", "--positive=good").startswith("Accuracy")
    (record,) = json.loads(run("evaluate", "t", "--tree=tree", "--format=json", "--top=2"))
    assert (len(record["leaves"]), record["positive"]) == (2, "bad")
    tree = sqlgain.load("tree", db=tmp_path / "loans.duckdb")
    assert tree.holdout.leaves[0].rule_text == tree.nodes[tree.holdout.leaves[0].node_id].rule_text
    printed = run("show", "tree", "--format=sql", "--output=probability", "--positive=good")
    assert printed.strip() == tree.to_sql(output="probability", positive="good").strip()
    assert run("show", "tree", "--format=rules", "--top=1").count("\n") == 1
    for command in ("rank", "select"):
        assert run(command, *growing, "--top=1").count("\n") == 2
        assert len(json.loads(run(command, *growing, "--top=1", "--format=json"))) == 1


@pytest.mark.parametrize(
    ("value", "type_", "following", "text"),
    [
        ("1987.43", "double", 2011.5, "2000"),
        ("0.30000000000000004", "double", 0.4, "0.31"),
        ("0.3", "double", 0.30000000000000004, "0.3"),
        ("10.0", "double", None, "10"),
        ("-0.37", "double", 0.5, "0"),
        ("-12.37", "double", -12.3, "-12.37"),
        ("1999", "integer", 2000, "1999"),
        ("3", "integer", 12, "3"),
        ("0.15", "real", 0.20000000298023224, "0.15"),
        ("9007199254740992", "bigint", 9007199254740993.0, "9007199254740992"),
        ("1.234e-300", "double", 3e-300, "2e-300"),
        ("-inf", "double", 1, "-inf"),
    ],
)
def test_a_number_is_as_round_as_its_gap_allows(value, type_, following, text):
    assert rounded(value, type_, float(value), following) == text


@pytest.mark.parametrize(
    ("type_", "below", "above", "text"),
    [
        ("double", "19.87654", "20.3", "x <= 20"),
        ("timestamp", "2024-03-01 11:58:07.25", "2024-03-01 12:03:00", "x <= 2024-03-01 12:00"),
    ],
)
def test_words_are_rounded_and_values_are_exact(con, type_, below, above, text):
    make(con, f"x {type_}, y text", yes_no((below, 20, 0), (above, 0, 20)))
    tree = sqlgain.grow("t", "y", db=con, into="tree")
    assert (tree.nodes[1].value, tree.nodes[1].rule_text) == (below, text)
    assert below in tree.nodes[1].rule_sql
    assert f"{text}:" in str(tree) == str(sqlgain.load("tree", db=con))


@pytest.mark.parametrize("gap", ["", "NaN"])
def test_a_files_rules_guard_against_nan_only_if_it_has_one(con, tmp_path, gap):
    path = tmp_path / "prices.csv"
    path.write_text("x,y\n" + f"1.25,no\n2.75,yes\n{gap},no\n" * 10)
    high = sqlgain.grow(path, "y").nodes[2]
    assert ("NaN" in high.rule_sql) == bool(gap)
    assert len(con.execute(f"from read_csv('{path}') where {high.rule_sql}").fetchall()) == 10
