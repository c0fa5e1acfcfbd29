"""Textbook tables, and small tables that other tools get wrong, under default settings."""

import json

import pytest
from pytest import approx

import sqlgain
from tests.helpers.building import EXAMPLES, by_name, leaves, make, yes_no

ALGORITHMS = pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])


def gains(ranking):
    return {score.attribute: round(score.gain, 3) for score in ranking if not score.note}


def scored(con, tree, columns, rows):
    make(con, columns, rows, "new")
    return [(row["prediction"], row["confidence"]) for row in tree.predict("new", db=con)]


def test_mutations():
    path = EXAMPLES / "mutations.csv"
    assert sqlgain.entropy(path, "cancer") == approx(0.985, abs=5e-4)
    ranking = sqlgain.rank(path, "cancer")
    assert gains(ranking) == {"m3": 0.522, "m4": 0.292, "m1": 0.128, "m2": 0.006}
    assert [ranking[0].attribute, ranking[-1].note] == ["m3", "identifier"]
    for algorithm in ("id3", "auto"):
        assert sqlgain.grow(path, "cancer", algorithm=algorithm).nodes[0].split_attribute == "m3"


def test_animals_in_base_3():
    path = EXAMPLES / "animals.csv"
    assert sqlgain.entropy(path, "class", base=3) == approx(0.960, abs=5e-4)
    ranking = sqlgain.rank(path, "class", base=3)
    assert gains(ranking) == {"birth": 0.613, "blood": 0.455, "diet": 0.108}
    tree = sqlgain.grow(path, "class", algorithm="id3", base=3)
    assert [node.split_attribute for node in tree.nodes if not node.is_leaf] == ["birth", "blood"]
    assert (tree.nodes[0].entropy, tree.nodes[0].gain) == approx((0.960, 0.613), abs=5e-4)
    assert 'identifiers: "animal"' in tree.notices[0]


def test_weather():
    path = EXAMPLES / "weather.csv"
    best = sqlgain.rank(path, "play")[0]
    assert best.attribute == "outlook"
    assert (best.gain, best.split_info, best.gain_ratio) == approx((0.247, 1.577, 0.156), abs=5e-4)
    tree = sqlgain.grow(path, "play", algorithm="id3")
    assert len(tree.nodes) == 8
    assert {node.rule_text: node.split_attribute for node in tree.nodes if not node.is_leaf} == {
        "all rows": "outlook",
        "outlook = rainy": "wind",
        "outlook = sunny": "humidity",
    }


@pytest.mark.parametrize(
    "counts",
    [
        [("p", 3, 0), ("q", 4, 0)],
        [("p", 1, 2), ("q", 2, 4), ("r", 4, 8)],
        [("p", 999, 0), ("q", 1, 0)],
        [("p", 999, 1)],
    ],
)
def test_no_information_scores_exactly_zero(con, counts):
    make(con, "x text, y text", yes_no(*counts))
    (score,) = sqlgain.rank("t", "y", db=con)
    scores = (score.gain, score.adjusted_gain, score.explained, score.gain_ratio)
    assert (*scores, score.symmetric_uncertainty, score.gini_gain) == (0,) * 6


def test_an_identifier_comes_last_despite_its_gain(con):
    rows = [(f"r{n}", "aaabbbba"[n], n + 0.5, "yes" if n < 4 else "no") for n in range(8)]
    make(con, "id text, f text, z double, y text", rows)
    ranking = sqlgain.rank("t", "y", db=con)
    assert [score.attribute for score in ranking] == ["z", "f", "id"]
    last = ranking[-1]
    assert (last.gain, last.gain_ratio, last.adjusted_gain) == approx((1, 1 / 3, 0))
    assert last.note == "identifier"
    assert sqlgain.grow("t", "y", db=con, algorithm="id3", columns=["id"]).nodes[0].gain == 1


def test_a_number_with_no_cut_stays_with_a_note(con):
    make(con, "x double, y text", [(n + 1.5, "aabbaabb"[n]) for n in range(8)])
    (score,) = sqlgain.rank("t", "y", db=con)
    assert (score.gain, score.cuts, score.note) == (0, "[]", "no cut passed")


def test_missing_is_one_more_value_and_an_empty_column_is_last(con):
    rows = yes_no((None, "k", "p", 3, 0), (None, "k", "q", 0, 3), (None, "k", None, 2, 0))
    make(con, "nothing double, same text, x text, y text", rows)
    ranking = sqlgain.rank("t", "y", db=con)
    assert ranking[0].gain == approx(0.954434, abs=1e-6)
    assert (ranking[0].missing_share, ranking[0].distinct_values) == (0.25, 2)
    assert [(s.attribute, s.gain, s.note) for s in ranking[1:]] == [
        ("same", 0, "constant"),
        ("nothing", 0, "empty"),
    ]


def test_null_is_neither_empty_text_nor_the_word(con):
    make(con, "x text, y text", [(None, "a"), ("", "b"), ("NULL", "c")] * 2)
    assert sqlgain.rank("t", "y", db=con)[0].conditional_entropy == 0


def test_rows_with_no_target_are_skipped_and_counted(con):
    make(con, "x text, y text", [*yes_no(("p", 2, 0), ("q", 0, 2)), ("p", None)])
    ranking = sqlgain.rank("t", "y", db=con)
    assert ranking[0].gain == 1
    assert ranking.notices == ('Skipped 1 row with no value for "y".',)


def test_equal_values_share_a_bin(con):
    make(con, "x int, y text", [(n, "abc"[n]) for n in range(3)] * 10)
    (score,) = sqlgain.rank("t", "y", db=con)
    assert score.gain == approx(1.584963, abs=1e-6)
    assert json.loads(score.cuts) == [0.5, 1.5]


def test_a_numeric_target_is_classes_or_a_measurement(con):
    con.execute("create table t as select i % 2 as flag, i / 7 as amount from range(50) as r(i)")
    assert sqlgain.entropy("t", "flag", db=con) == approx(1)
    with pytest.raises(sqlgain.SqlgainError, match=r"target_bins.*nominal"):
        sqlgain.entropy("t", "amount", db=con)
    assert sqlgain.grow("t", "amount", db=con).nodes[0].mean == approx(3.5)
    assert sqlgain.entropy("t", "amount", db=con, nominal=["amount"]) == approx(5.643856)
    assert sqlgain.entropy("t", "amount", db=con, target_bins=5) == approx(2.321928)


def test_the_default_tree_keeps_a_segment_whose_majority_is_the_same(con):
    make(con, "x text, y text", yes_no(("p", 30, 70), ("q", 0, 900)))
    tree = sqlgain.grow("t", "y", db=con)
    assert tree.nodes[0].gain == approx(0.106263, abs=1e-6)
    assert [(n.prediction, n.confidence) for n in leaves(tree)] == [("no", 0.7), ("no", 1)]


@ALGORITHMS
def test_exported_sql_keeps_every_digit_of_a_threshold(con, algorithm):
    make(con, "x double, y text", yes_no((0.1234564, 3, 0), (0.5, 0, 3)))
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm)
    assert con.execute(f"select count(*) from t where y = {tree.to_sql()}").fetchall() == [(6,)]


@ALGORITHMS
def test_a_value_with_no_branch_takes_its_nodes_distribution(con, algorithm):
    make(con, "x text, y text", yes_no(("p", 4, 0), ("q", 2, 4)))
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm, prune=False)
    assert len(tree.nodes) == 3
    assert scored(con, tree, "x text", [(None,), ("r",)]) == [("yes", approx(0.6))] * 2


def test_an_empty_branch_has_its_parents_distribution(con):
    counts = [("u", "p", 4, 0), ("u", "q", 0, 2), ("v", "p", 0, 4), ("v", "q", 0, 2)]
    make(con, "a text, b text, y text", yes_no(*counts, ("v", "r", 0, 2)))
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3")
    assert [node.rule_text for node in tree.nodes if not node.row_count] == ["a = u and b = r"]
    assert scored(con, tree, "a text, b text", [("u", "r")]) == [("yes", approx(2 / 3))]


@ALGORITHMS
def test_a_constant_target_gives_one_node_and_valid_sql(con, algorithm):
    make(con, "x text, y text", yes_no(("p", 2, 0), ("q", 2, 0)))
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm)
    (root,) = tree.nodes
    query = f"select distinct {tree.to_sql()} from t where {root.rule_sql}"
    assert con.execute(query).fetchall() == [("yes",)]


@pytest.mark.parametrize("algorithm", ["id3", "auto"])
def test_xor_is_learnt_although_the_first_split_gains_nothing(con, algorithm):
    make(con, "a int, b int, y int", [(a, b, a ^ b) for a in (0, 1) for b in (0, 1)] * 10)
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm)
    assert (tree.nodes[0].gain, tree.evaluate("t", db=con).accuracy) == (0, 1)


@ALGORITHMS
def test_odd_names_and_values_give_the_numbers_of_plain_ones(con, algorithm):
    names = ["unit price", "order", 'a"b', "a.b", "count", "성별"]
    values = ["it's, fine", "", "NULL", "{{ x }}", ":p", "50%", "a\\b", "</script>", "=1+1"]
    numbers = [[(n * (c + 2) + n // (c + 3)) % 9 for c in range(5)] for n in range(180)]
    numbers = [[*row, row[0] // 3 if row[2] % 2 else 4] for row in numbers]
    make(con, ", ".join(f"c{c} text" for c in range(6)), numbers, "plain")
    quoted = ", ".join('"' + name.replace('"', '""') + '" text' for name in names)
    make(con, quoted, [[sorted(values)[n] for n in row] for row in numbers], "odd")
    results = []
    for table, target in (("plain", "c5"), ("odd", "성별")):
        tree = sqlgain.grow(table, target, db=con, algorithm=algorithm)
        right = f'select avg(("{target}" = {tree.to_sql()})::int) from {table}'
        results.append(
            [
                [score.gain for score in sqlgain.rank(table, target, db=con)],
                [(node.row_count, node.gain) for node in tree.nodes],
                con.execute(right).fetchall(),
            ]
        )
    assert results[0] == results[1]
    assert len(results[0][1]) > 3


@ALGORITHMS
def test_copies_row_order_and_threads_do_not_change_the_tree(con, algorithm):
    con.execute("""
        create table t as
        select 'a' || i % 5 as a, 'b' || (9 - i % 5) as b, (i * 7 % 11) / 4 as x,
            i % 5 < 2 or (i % 5 = 3 and i * 7 % 11 > 6) as y
        from range(600) as r(i)
    """)
    con.execute("create table shuffled as from t order by hash(rowid)")
    tree = sqlgain.grow("t", "y", db=con, algorithm=algorithm)
    con.execute("set threads = 1")
    assert sqlgain.grow("shuffled", "y", db=con, algorithm=algorithm).nodes == tree.nodes
    assert set(tree.importance) == {"a", "x"}
    assert by_name(sqlgain.rank("t", "y", db=con))["a"].rank == 1
