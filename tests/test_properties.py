"""Random small tables against the slow references."""

import json
from collections import Counter

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import sqlgain
from tests.helpers import oracle
from tests.helpers.building import by_name, leaves, make

COLUMNS = "a text, x double, b text, z double, y text"
NAMES = ["a", "x", "b", "z"]
ALGORITHMS = st.sampled_from(["auto", "id3", "c45"])


@st.composite
def tables(draw):
    """Rows whose class follows `x` and `a`, with noise, in 2 to 6 classes."""
    classes = draw(st.integers(2, 6))
    random = draw(st.randoms(use_true_random=True))
    noise, gaps = draw(st.sampled_from([0, 0.2, 1])), draw(st.sampled_from([0, 0.15]))
    rows = []
    for _ in range(draw(st.sampled_from([2, 9, 30, 70]))):
        a, x = random.randrange(4), random.randrange(12)
        label = (
            random.randrange(classes) if random.random() < noise else (x // 3 + a // 3) % classes
        )
        values = [f"a{a}", x / 4 - 1, random.choice("pq"), float(random.randrange(4))]
        rows.append((*(None if random.random() < gaps else v for v in values), f"k{label}"))
    return rows


def connected(rows):
    con = duckdb.connect()
    make(con, COLUMNS, rows)
    return con


@given(tables())
def test_every_score_matches_the_reference(rows):
    scores = by_name(sqlgain.rank("t", "y", db=connected(rows)))
    *columns, labels = zip(*rows, strict=True)
    for name, values in zip(NAMES, columns, strict=True):
        score, branches = scores[name], values
        if name in "xz":
            cuts = oracle.mdl_cuts(
                [p for p in zip(values, labels, strict=True) if p[0] is not None]
            )
            assert json.loads(score.cuts) == cuts
            branches = [v if v is None else sum(v > cut for cut in cuts) for v in values]
        gain, split_info = oracle.gain(branches, labels), oracle.entropy(branches)
        adjusted = max(0, gain - oracle.chance_gain(branches, labels))
        assert score.gain == approx(gain, abs=1e-10)
        assert score.split_info == approx(split_info, abs=1e-10)
        assert score.conditional_entropy == approx(oracle.entropy(labels) - gain, abs=1e-10)
        assert score.gini_gain == approx(oracle.gain(branches, labels, oracle.gini), abs=1e-10)
        assert score.adjusted_gain == approx(adjusted, abs=1e-5)
        assert score.explained * oracle.entropy(labels) == approx(adjusted, abs=1e-5)
        assert score.distinct_values == len(set(values) - {None})


@settings(max_examples=15)
@given(tables(), st.sampled_from(["gain", "gini"]))
def test_id3_divides_the_rows_as_the_reference_does(rows, criterion):
    con = connected(rows)
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3", criterion=criterion)
    ours = [con.execute(f"from t where {leaf.rule_sql}").fetchall() for leaf in leaves(tree)]
    theirs = oracle.id3_leaves(rows, oracle.gini if criterion == "gini" else oracle.entropy)
    assert Counter(map(tuple, filter(None, ours))) == Counter(map(tuple, theirs))


@settings(max_examples=15)
@given(tables(), st.sampled_from(["auto", "id3"]), st.sampled_from([None, 3]))
def test_rules_predictions_and_sql_agree_with_the_counts(rows, algorithm, min_leaf):
    con = connected(rows)
    options = {"algorithm": algorithm, "prune": False, "min_leaf": min_leaf}
    tree = sqlgain.grow("t", "y", db=con, **options)
    tree.predict("t", db=con, into="scored")
    for node in tree.nodes:
        found = con.execute(f"select y, node_id from scored where {node.rule_sql}").fetchall()
        labels = [label for label, _ in found]
        assert Counter(labels) == json.loads(node.class_counts)
        assert node.entropy == approx(oracle.entropy(labels), abs=1e-9)
        assert not node.is_leaf or {stop for _, stop in found} <= {node.node_id}
        assert not node.depth or not 0 < node.row_count < (min_leaf or 1)
    assert not con.execute(f"from scored where prediction <> {tree.to_sql()}").fetchall()


@settings(max_examples=10)
@given(tables(), tables())
def test_c45_shares_missing_values_out_as_the_reference_does(rows, new_rows):
    con = connected(rows)
    tree = sqlgain.grow("t", "y", db=con, algorithm="c45", prune=False, min_leaf=1)
    make(con, COLUMNS, [*new_rows, (None, None, None, None, "k0")], "new")
    exported = con.execute(f"select {tree.to_sql()} from new").fetchall()
    for row, (label,) in zip(
        tree.predict("new", db=con, probabilities=True), exported, strict=True
    ):
        shares = oracle.shared_probabilities(tree, row)
        for class_ in tree.model.classes:
            assert row[f"probability_{class_}"] == approx(shares[class_], abs=1e-8)
        assert row["prediction"] == label == oracle.first_best(sorted(shares), shares.get)
        assert row["confidence"] == approx(max(shares.values()))


@pytest.mark.slow
@settings(max_examples=8)
@given(tables(), ALGORITHMS)
def test_a_row_of_frequency_three_is_three_rows(rows, algorithm):
    con = connected(rows)
    con.execute("create table weighted as select *, (rowid + 1) % 4 as w from t")
    con.execute("create table repeated as select * exclude (w, n) from weighted, range(w) r(n)")
    ours = sqlgain.rank("weighted", "y", db=con, frequency="w")
    for score, other in zip(ours, sqlgain.rank("repeated", "y", db=con), strict=True):
        assert vars(score) == approx(vars(other))
    trees = (
        sqlgain.grow("weighted", "y", db=con, frequency="w", algorithm=algorithm),
        sqlgain.grow("repeated", "y", db=con, algorithm=algorithm),
    )
    first, second = ([(n.rule_sql, n.row_count) for n in tree.nodes] for tree in trees)
    assert first == second
