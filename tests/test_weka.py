"""Rankings and trees against Weka's and scikit-learn's on the reference sets."""

import json
import math

import pytest
from sklearn.metrics.cluster import expected_mutual_information

import sqlgain
from sqlgain.trees.nodes import children_of
from tests.helpers import reference

every_set = pytest.mark.parametrize("name", reference.NAMES)


def expected_gain(con, column, cuts, target):
    branch = f'"{column}"'
    if cuts is not None:
        branch = f"{branch} * 0" + "".join(f" + ({branch} > {cut!r}::double)::int" for cut in cuts)
    counts = con.sql(f'select {branch} as x, "{target}" as y from data').df()
    table = counts.groupby(["x", "y"], dropna=False).size().unstack(fill_value=0)
    return expected_mutual_information(table.to_numpy(), len(counts)) / math.log(2)


@every_set
def test_scores_and_cuts_match(con, name):
    known = reference.load(con, name)
    target = known["target"]
    assert sqlgain.entropy("data", target, db=con) == pytest.approx(known["class_entropy"])
    scores = {score.attribute: score for score in sqlgain.rank("data", target, db=con, cuts="mdl")}
    for column in known["columns"]:
        score, weka = scores[column["name"]], column["missing_separate"]
        assert (score.gain, score.gain_ratio, score.symmetric_uncertainty) == pytest.approx(
            (weka["info_gain"], weka["gain_ratio"], weka["symmetrical_uncertainty"]), abs=1e-9
        )
        cuts = column["mdl_cuts"]
        assert json.loads(score.cuts or "null") == (cuts and pytest.approx(cuts, rel=1e-12))
        chance = expected_gain(con, column["name"], cuts, target)
        assert score.adjusted_gain == pytest.approx(max(0, score.gain - chance), abs=1e-4)
        assert score.missing_share == pytest.approx(column["missing"] / known["rows"])


def differences(tree, weka_root):
    children = children_of(tree.nodes)
    pairs = [(tree.nodes[0], weka_root)]
    for node, weka in pairs:
        ours = (node.split_attribute, node.prediction, node.row_count)
        theirs = (
            weka.get("attribute"),
            weka["class"] or node.prediction,
            pytest.approx(weka["weight"], abs=1e-6),
        )
        branches = weka.get("branches", [])
        tests = [
            (child.operator, child.value if child.operator == "=" else float(child.value))
            for child in children[node.node_id]
        ]
        if ours != theirs or tests != [(branch["op"], branch["value"]) for branch in branches]:
            yield node.rule_text, ours, tests[:1], theirs, [b["value"] for b in branches[:1]]
        else:
            pairs += zip(children[node.node_id], (b["node"] for b in branches), strict=True)


@pytest.mark.parametrize(
    "name",
    ["car", "contact-lenses", "kr-vs-kp", "nursery", "splice", "tic-tac-toe", "weather.nominal"],
)
def test_id3_matches_node_for_node(con, name):
    known = reference.load(con, name)
    tree = sqlgain.grow("data", known["target"], db=con, algorithm="id3")
    assert list(differences(tree, known["id3"]["tree"])) == []


@every_set
@pytest.mark.parametrize(("variant", "prune"), [("no_raising", True), ("unpruned", False)])
def test_c45_matches_j48_node_for_node(con, name, variant, prune):
    known = reference.load(con, name)
    j48 = known["j48"][variant]
    tree = sqlgain.grow("data", known["target"], db=con, algorithm="c45", prune=prune)
    assert list(differences(tree, j48["tree"])) == []
    if prune:
        accuracy = tree.evaluate("data", db=con).accuracy
        assert accuracy * known["rows"] == pytest.approx(j48["train_correct"])
