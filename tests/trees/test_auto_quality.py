"""How accurate and how small the trees of `auto` are, and a case for each of its judgements."""

import logging
from statistics import fmean

import pytest

import sqlgain
from tests.helpers import reference
from tests.helpers.building import leaves, make, uniform, yes_no

#: The division on which Weka's J48 was scored.
IS_TEST = "('0x' || md5(rowid::varchar)[:8])::ubigint % 3 = 0"

#: The sets, their least mean accuracy on held-out rows, and their most leaves on average.
GROUPS = {
    "noisy labels": (["credit-g", "diabetes", "telco-churn", "titanic"], 0.745, 16),
    "a large census": (["adult"], 0.862, 100),
    "exact rules": (["car", "nursery", "tic-tac-toe"], 0.968, 88),
    "many classes": (["segment", "soybean"], 0.936, 40),
    "short rules": (["hypothyroid", "kr-vs-kp", "mushroom", "splice", "vote"], 0.968, 20),
}


@pytest.mark.parametrize("group", GROUPS)
def test_trees_are_accurate_and_small_on_the_reference_sets(con, group):
    names, least_accuracy, most_leaves = GROUPS[group]
    accuracies, sizes = {}, {}
    for name in names:
        target = reference.load(con, name)["target"]
        con.execute(f"create or replace table test as from data where {IS_TEST}")
        con.execute(f"create or replace table train as from data where not {IS_TEST}")
        tree = sqlgain.grow("train", target, db=con)
        accuracies[name], sizes[name] = tree.evaluate("test", db=con).accuracy, len(leaves(tree))
    assert fmean(accuracies.values()) >= least_accuracy, accuracies
    assert fmean(sizes.values()) <= most_leaves, sizes


def generate(con, rows, columns):
    con.execute(f"create table t as select {columns} from range({rows}) as r (i)")


def groups_at_root(con):
    """The set of values of `x` that each branch of the best first split takes, smallest first."""
    tree = sqlgain.grow("t", "y", db=con, max_depth=1, nominal=["x"])
    rules = (f"select distinct x from t where {leaf.rule_sql}" for leaf in leaves(tree))
    return sorted(({x for (x,) in con.execute(rule).fetchall()} for rule in rules), key=len)


def test_values_of_one_row_do_not_join_a_group_on_their_own_evidence(con):
    singles = [(f"v{n}", n < 10, n >= 10) for n in range(100)]
    make(con, "x text, y text", yes_no(("high", 150, 350), ("low", 80, 920), *singles))
    assert groups_at_root(con)[0] == {"high"}


def test_values_are_grouped_by_more_than_one_class(con):
    """The values tell most about class "a", but setting "b" apart gains more."""
    values = ["a"] * 300 + ["b1"] * 350 + ["b2"] * 150 + ["c"] * 200
    make(con, "x text, y text", [(value, value[0]) for value in values])
    assert {"b1", "b2"} in groups_at_root(con)


def test_a_number_does_not_fit_noise_by_trying_many_thresholds(con):
    noise = ", ".join(f"{uniform(n)} as x{n}" for n in range(5))
    generate(con, 500, f"{noise}, {uniform(9)} < 0.5 as y")
    assert len(sqlgain.grow("t", "y", db=con).nodes) == 1


def test_a_split_that_gains_nothing_gets_the_chance_to_reveal_one_that_does(con):
    generate(con, 400, "i % 2 as a, i // 2 % 2 as b, (i % 2 <> i // 2 % 2) as y")
    assert [leaf.entropy for leaf in leaves(sqlgain.grow("t", "y", db=con))] == [0] * 4


def test_a_path_that_keeps_gaining_nothing_is_given_up(con):
    flags = ", ".join(f"{uniform(n)} < 0.5 as x{n}" for n in range(8))
    generate(con, 2000, f"{flags}, {uniform(9)} < 0.5 as y")
    assert len(leaves(sqlgain.grow("t", "y", db=con, prune=False))) <= 16


def test_a_million_rows_do_not_earn_splits_too_small_to_read(con):
    """Each of four flags moves a rate of about 50% by exactly 1.2 points."""
    flags = ", ".join(f"(i >> {n}) % 2 = 1 as x{n}" for n in range(4))
    generate(con, 1_024_000, f"{flags}, i // 16 % 1000 < 476 + 12 * bit_count(i % 16) as y")
    assert len(leaves(sqlgain.grow("t", "y", db=con))) <= 4
    assert len(leaves(sqlgain.grow("t", "y", db=con, min_leaf=1))) >= 8


def test_a_few_rows_of_a_common_class_get_no_leaf_in_a_large_table(con):
    generate(con, 30_000, "i % 2 = 0 as a, i < 12 as odd, (i % 2 = 0) <> (i < 12) as y")
    assert len(leaves(sqlgain.grow("t", "y", db=con))) == 2
    assert len(leaves(sqlgain.grow("t", "y", db=con, min_leaf=1))) == 4


def test_a_small_exception_is_believed_where_labels_are_clean(con):
    generate(con, 1000, "i as x, i between 500 and 998 as y")
    tree = sqlgain.grow("t", "y", db=con, numeric=["x"])
    assert sorted(leaf.row_count for leaf in leaves(tree)) == [1, 499, 500]


def test_the_bin_that_holds_a_threshold_gets_no_leaf_of_its_own(con):
    generate(con, 120_000, f"{uniform(1)} as x, (x > 0.4) <> ({uniform(2)} < 0.1) as y")
    assert len(leaves(sqlgain.grow("t", "y", db=con))) == 2


def test_noise_among_many_classes_is_given_up_after_two_levels(con, caplog):
    columns = f"{uniform(1)} as x, ({uniform(2)} * 20)::int as z"
    classes = f"'class ' || ({uniform(3)} * 200)::int as y"
    con.execute(f"create table t as select {columns}, {classes} from range(10000) r (i)")
    with caplog.at_level(logging.INFO, "sqlgain.progress"):
        tree = sqlgain.grow("t", "y", db=con)
    levels = {text.split()[2] for text in caplog.messages if text.startswith("Growing level")}
    assert (len(tree.nodes), levels) == (1, {"1", "2"})
