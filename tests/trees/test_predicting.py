"""`predict`, `evaluate` and `to_sql` on every ordered type and on trees of every shape."""

import math

import pytest
from pytest import approx

import sqlgain
from sqlgain.templates import macros
from sqlgain.trees import scoring
from tests.helpers import oracle
from tests.helpers.building import make, uniform, yes_no

NEIGHBOURS = {
    "tinyint": ["-128", "-127", "126", "127"],
    "bigint": [
        "-9223372036854775808",
        "9007199254740992",
        "9007199254740993",
        "9223372036854775807",
    ],
    "hugeint": ["-1", str(10**30), str(10**30 + 1), str(10**38)],
    "decimal(38, 20)": ["-0.1", "0.1", "0.10000000000000000001", "100000000000000000"],
    "real": ["-inf", "0.1", "0.10000001", "3.4e38"],
    "double": ["5e-324", "0.3", "0.30000000000000004", "inf"],
    "date": ["-infinity", "2024-02-29", "2024-03-01", "infinity"],
    "time": ["00:00:00", "12:00:00", "12:00:00.000001", "23:59:59"],
    "timestamp": ["1900-01-01", "2024-01-01", "2024-01-01 00:00:00.000001", "9999-12-31"],
    "timestamp_ns": ["1970-01-01", "2024-01-01", "2024-01-01 00:00:00.000000001", "2200-01-01"],
    "timestamptz": [
        "2024-01-01 01:00:00+02",
        "2024-01-01 00:00:00Z",
        "2024-01-01 00:00:00.000001Z",
        "2025-01-01",
    ],
    "interval": ["-1 day", "1 second", "1.000001 seconds", "2 months"],
}


@pytest.mark.parametrize(
    ("type_", "algorithm"), list(zip(NEIGHBOURS, ["auto", "id3", "c45"] * 4, strict=True))
)
def test_neighbouring_values_are_told_apart_everywhere(con, type_, algorithm):
    rows = [(value, f"k{n}") for n, value in enumerate(NEIGHBOURS[type_])]
    make(con, f"x {type_}, y text", rows * 8)
    assert sqlgain.rank("t", "y", db=con)[0].gain == 2
    sqlgain.grow("t", "y", db=con, algorithm=algorithm, into="tree")
    tree = sqlgain.load("tree", db=con)
    tree.predict("t", db=con, into="scored")
    assert not con.execute(f"from scored where prediction <> y or {tree.to_sql()} <> y").fetchall()
    for node in tree.nodes:
        assert (
            len(con.execute(f"select y from t where {node.rule_sql}").fetchall()) == node.row_count
        )


@pytest.mark.parametrize(
    ("type_", "classes"),
    [
        ("boolean", "false true"),
        ("smallint", "2 10"),
        ("decimal(4, 2)", "1.5 2"),
        ("date", "2024-01-01 2025-01-01"),
    ],
)
def test_predictions_have_the_targets_type(con, type_, classes):
    make(con, f"x text, y {type_}", list(zip("pq", classes.split(), strict=True)) * 6)
    tree = sqlgain.grow("t", "y", db=con)
    tree.predict("t", db=con, into="scored")
    same = (
        f"typeof(y) = typeof(prediction) and typeof(y) = typeof({tree.to_sql()}) and y = prediction"
    )
    assert con.execute(f"select bool_and({same}) from scored").fetchall() == [(True,)]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])
def test_a_bushy_tree_scores_by_joins_as_its_expression_does(con, algorithm):
    con.execute(f"""
        create table everything as
        select i, nullif('v' || floor({uniform(1)} * (4 + i // 1500)), 'v0') as a,
            'w' || i % 400 as b,
            if({uniform(2)} < 0.1, 'nan', {uniform(3)})::double as x,
            date '2024-01-01' + nullif(({uniform(4)} * 9)::int, 3) as day,
            'k' || floor({uniform(5)} * 2 + {uniform(3)} * 2) as y
        from range(2000) as r(i)
    """)
    options = {"algorithm": algorithm, "prune": False, "max_depth": 6, "exclude": ["i"]}
    tree = sqlgain.grow("everything", "y", db=con, where="i < 1500", **options)
    columns = scoring.tested_columns(tree.nodes, tree.model)
    assert macros().is_stepped(scoring.outline(macros(), tree.nodes, tree.model, columns, ()))
    exported = con.execute(f"select i, {tree.to_sql()} from everything order by i").fetchall()
    assert [(row["i"], row["prediction"]) for row in tree.predict("everything", db=con)] == exported


@pytest.mark.slow
@pytest.mark.parametrize("most_filled", [0, 100_000])
def test_joins_keep_every_row_when_codes_fill_several_words(con, monkeypatch, most_filled):
    monkeypatch.setattr(macros(), "most_filled_routes", lambda: most_filled)
    labels = [f"'v' || floor({uniform(n)} * (9 + i // 1500)) as a{n}" for n in range(1, 31)]
    con.execute(f"""
        create table everything as
        select i, {", ".join(labels)}, {uniform(40)} < 0.5 as y from range(2000) as r(i)
    """)
    tree = sqlgain.grow("everything", "y", db=con, algorithm="id3", where="i < 1500", exclude=["i"])
    assert len({node.attribute for node in tree.nodes}) > 20
    stop = tree.to_sql(output="node_id")
    exported = con.execute(f"select i, {stop} from everything order by i").fetchall()
    assert [(row["i"], row["node_id"]) for row in tree.predict("everything", db=con)] == exported


def test_a_deep_c45_tree_shares_missing_values_out(con):
    make(con, "x double, y text", [(n // 30 * 1.5, f"k{n // 30 % 2}") for n in range(450)])
    tree = sqlgain.grow("t", "y", db=con, algorithm="c45")
    assert max(node.depth for node in tree.nodes) > 12
    make(con, "x double", [(None,), (19.5,)], "new")
    for row in tree.predict("new", db=con, probabilities=True):
        assert row["probability_k0"] == approx(oracle.shared_probabilities(tree, row)["k0"])


def test_evaluation_has_known_values(con):
    make(con, "x text, y text", yes_no(("p", 3, 1), ("q", 2, 6)))
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3")
    rows = [("p", "yes", 4), ("p", "no", 1), ("q", "no", 3), ("q", "yes", 2), ("q", None, 9)]
    make(con, "x text, y text, w int", rows, "test")
    score = tree.evaluate("test", db=con, weight="w")
    assert (score.row_count, score.accuracy, score.baseline) == approx((10, 0.7, 0.4))
    assert score.log_loss == approx(-0.7 * math.log2(0.75) - 0.3 * math.log2(0.25))
    assert score.confusion == {"no": {"no": 3, "yes": 1}, "yes": {"no": 2, "yes": 4}}
    assert [(c.precision, c.recall) for c in score.classes] == [(0.6, 0.75), (0.8, approx(2 / 3))]


def test_a_class_that_the_tree_never_saw_counts_as_an_error(con):
    make(con, "x text, y text", yes_no(("p", 3, 0), ("q", 0, 3)))
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3")
    con.execute("insert into t values ('p', 'maybe')")
    score = tree.evaluate("t", db=con)
    assert (score.accuracy, score.confusion["maybe"]["yes"]) == (approx(6 / 7), 1)
    assert score.log_loss == approx(math.log2(1e15) / 7)


def test_new_columns_never_hide_the_sources(con):
    make(con, "confidence text, y text", [("p", "Yes"), ("q", "yes")] * 3)
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3", nominal=["y"])
    with pytest.raises(sqlgain.SqlgainError, match=r'already has "confidence".*prefix'):
        tree.predict("t", db=con)
    added = ("prediction", "confidence", "node_id", "probability_Yes_1", "probability_yes_2")
    scored = tree.predict("t", db=con, prefix="tree_", probabilities=True)
    assert scored.columns == ("confidence", "y", *(f"tree_{name}" for name in added))


@pytest.mark.parametrize("options", [{}, {"into": "scored"}, None], ids=["rows", "into", "score"])
@pytest.mark.parametrize("type_", ["text", "uuid"])
def test_an_unreadable_cell_leaves_the_callers_transaction_alive(con, type_, options):
    make(con, f"x {type_}, y text", [("1" * 32, "no"), ("2" * 32, "yes")] * 3)
    declared = {"numeric": ["x"]} if type_ == "text" else {}
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3", **declared)
    con.begin()
    make(con, "x text, y text", [("1" * 32, "no"), (None, "no"), ("n/a", "no")], "new")
    with pytest.raises(sqlgain.SqlgainError, match='has "n/a" in column "x"'):
        (tree.evaluate if options is None else tree.predict)("new", db=con, **options or {})
    con.commit()
    assert con.execute("select count(*) from new").fetchall() == [(3,)]
