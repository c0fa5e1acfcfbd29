"""Scoring on each engine, where its types, names and limits could change the result."""

import math
import pickle

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from tests.conformance.comparing import in_lower_case
from tests.conformance.conftest import OTHERS, SERVERS
from tests.helpers.building import BUSY, VISITS

POSTGRES = SERVERS[0]
EVERY_ENGINE = pytest.mark.parametrize("engine", ["duck", "sqlite", *OTHERS], indirect=True)


@pytest.fixture
def engine(request):
    return request.getfixturevalue(request.param)


def fresh(site, table, columns, rows):
    site.run(f"drop table if exists {table}")
    site.create(table, columns, rows)


def mistakes(tree, site, table):
    rows = in_lower_case(tree.predict(table, db=site.db))
    return [row for row in rows if row["prediction"] != row["y"]]


@EVERY_ENGINE
@pytest.mark.parametrize("count", [7, 40], ids=["one expression", "joins on DuckDB"])
@pytest.mark.parametrize("kind", ["numeric", "nominal"])
@pytest.mark.parametrize(("grown", "scored"), [("double", "real"), ("real", "double")])
def test_a_floats_width_changes_no_branch(duck, engine, grown, scored, kind, count):
    rows = [(n / 10, f"k{n}") for n in range(1, count + 1)] * 2
    fresh(duck, "widths", {"x": grown, "y": "varchar"}, rows)
    tree = sqlgain.grow("widths", "y", db=duck.db, algorithm="id3", **{kind: ["x"]})
    fresh(engine, "widths", {"x": scored, "y": "varchar"}, rows)
    assert mistakes(tree, engine, "widths") == []


@pytest.mark.parametrize("engine", ["duck", "sqlite", POSTGRES], indirect=True)
@pytest.mark.parametrize(
    ("grown", "scored"), [("double", "real"), ("real", "double"), ("decimal(2, 1)", "real")]
)
@pytest.mark.parametrize("options", [{}, {"target_bins": 2}], ids=["classes", "bins"])
def test_a_targets_width_changes_no_score(duck, engine, grown, scored, options):
    for low in (0.1, 0.7):
        rows = [("p", low), ("q", 0.9)] * 4
        fresh(duck, "widths", {"x": "varchar", "y": grown}, rows)
        tree = sqlgain.grow("widths", "y", db=duck.db, algorithm="id3", **options)
        fresh(engine, "widths", {"x": "varchar", "y": scored}, rows)
        assert tree.evaluate("widths", db=engine.db).accuracy == 1


@EVERY_ENGINE
def test_doubles_beyond_the_range_of_reals_are_scored(duck, engine):
    fresh(duck, "widths", {"x": "real", "y": "varchar"}, [(0.1, "low"), (0.2, "high")] * 2)
    tree = sqlgain.grow("widths", "y", db=duck.db, algorithm="id3")
    rows = [(-1e300, "low"), (1e-300, "low"), (1e300, "high"), (math.inf, "high")]
    fresh(engine, "widths", {"x": "double", "y": "varchar"}, rows)
    assert mistakes(tree, engine, "widths") == []


@EVERY_ENGINE
@pytest.mark.parametrize("algorithm", ["auto", "c45"])
def test_scores_thresholds_and_unseen_values_are_alike_on_every_engine(duck, engine, algorithm):
    columns = {"ref": "varchar", "plan": "varchar", "x": "double", "y": "varchar"}
    rows = [
        (
            f"r{n}" if n % 5 == 0 else None,
            f"p{n % 3}",
            n % 7 or None,
            n % 5 == 0 or n % 21 in (3, 6),
        )
        for n in range(420)
    ]
    rows = [(*values, "yes" if is_yes else "no") for *values, is_yes in rows]
    fresh(duck, "rated", columns, rows)
    tree = sqlgain.grow("rated", "y", db=duck.db, algorithm=algorithm)
    assert {node.attribute for node in tree.nodes[1:]} == {"ref", "plan", "x"}
    for site in (duck, engine):
        fresh(site, "rated", columns, [*rows, (None, "new", 3, "no"), (None, None, 3, "yes")])
    ours, theirs = (tree.evaluate("rated", db=site.db, threshold=0.1) for site in (engine, duck))
    assert (ours.confusion, ours.notices) == (theirs.confusion, theirs.notices)
    assert (ours.auc, ours.log_loss) == pytest.approx((theirs.auc, theirs.log_loss))
    assert '"new"' in ours.notices[0]
    for output in ("probability", "node_id"):
        found, wanted = (
            site.run(f"select sum({tree.to_sql(site.dialect, output=output)}) from rated")[0][0]
            for site in (engine, duck)
        )
        assert found == pytest.approx(wanted)


@EVERY_ENGINE
def test_a_regression_tree_scores_alike_on_every_engine(duck, engine):
    columns = {"plan": "varchar", "x": "double", "y": "integer"}
    rows = [(f"p{n % 3}", n % 7 or None, n % 3 * 100 + n % 7 * 30 + n % 11) for n in range(210)]
    for site in (duck, engine):
        fresh(site, "priced", columns, rows)
    tree = sqlgain.grow("priced", "y", db=duck.db, max_depth=3)
    ours, theirs = (tree.evaluate("priced", db=site.db) for site in (engine, duck))
    assert (ours.r2, ours.mae) == pytest.approx((theirs.r2, theirs.mae))
    assert ours.r2 > 0.8
    total = sum(row["prediction"] for row in tree.predict("priced", db=engine.db))
    ((by_sql,),) = engine.run(f"select sum({tree.to_sql(engine.dialect)}) from priced")
    assert (
        total
        == pytest.approx(by_sql)
        == sum(leaf.row_count * leaf.predicted for leaf in theirs.leaves)
    )


@EVERY_ENGINE
@pytest.mark.parametrize("type_", ["timestamp", "varchar"])
def test_the_parts_of_a_date_are_scored_on_every_engine(duck, engine, type_):
    visits = f"select seen, {BUSY} as y from ({VISITS})"
    duck.run(
        f"create or replace table visits_{type_} as select seen::{type_} as seen, y from ({visits})"
    )
    tree = sqlgain.grow(f"visits_{type_}", "y", db=duck.db)
    assert len({node.attribute for node in tree.nodes[1:]}) == 4
    rows = duck.run(f"from visits_{type_}")[::9]
    fresh(engine, "visits", {"seen": type_, "y": "varchar"}, rows)
    assert mistakes(tree, engine, "visits") == []
    assert engine.run(f"select y from visits where y <> {tree.to_sql(engine.dialect)}") == []


def test_labels_that_round_to_one_real_repeat_no_row(duck):
    rows = [(2.0**25 + n, f"k{n % 3}") for n in range(300)]
    fresh(duck, "widths", {"x": "double", "y": "varchar"}, rows)
    tree = sqlgain.grow("widths", "y", db=duck.db, algorithm="id3", nominal="x", columns="x")
    fresh(duck, "widths", {"x": "real", "y": "varchar"}, rows)
    assert [row["node_id"] > 0 for row in tree.predict("widths", db=duck.db)] == [True] * 300


@EVERY_ENGINE
@pytest.mark.parametrize("call", ["predict", "evaluate"])
def test_text_that_is_no_number_is_refused_by_name(engine, call):
    rows = [("1", "low"), ("2.5e1", "high")] * 3
    fresh(engine, "declared", {"x": "varchar", "y": "varchar"}, [*rows, ("n/a", "low")])
    clean = {"db": engine.db, "where": "x <> 'n/a'"}
    tree = sqlgain.grow("declared", "y", algorithm="id3", numeric=["x"], **clean)
    with pytest.raises(SqlgainError, match='"n/a"'):
        getattr(tree, call)("declared", db=engine.db)
    assert tree.evaluate("declared", **clean).accuracy == 1


@EVERY_ENGINE
@pytest.mark.parametrize("values", [3, 30], ids=["one expression", "joins on DuckDB"])
def test_columns_may_have_the_names_of_working_columns(engine, values):
    others = ("row", "outcome", "prediction", "p0", "value_0", "next", "_stop", "number")
    names = ["sqlgain_stop", "sqlgain_actual", "sqlgain_weight", *(f"sqlgain_{n}" for n in others)]
    rows = [(f"v{n % values}", f"k{n % values % 3}", 2, *[-n] * len(others)) for n in range(60)]
    types = ["varchar"] * 2 + ["integer"] * (len(names) - 2)
    fresh(engine, "clashing", dict(zip(names, types, strict=True)), rows)
    tree = sqlgain.grow("clashing", names[1], db=engine.db, algorithm="id3", columns=names[0])
    scored = tree.predict("clashing", db=engine.db, probabilities=True)
    assert [name.lower() for name in scored.columns[: len(names) + 1]] == [*names, "prediction"]
    found = [row[: len(names) + 1] for row in scored.rows()]
    in_order = list if engine.dialect == "duckdb" else sorted
    assert in_order(found) == in_order((*row, row[1]) for row in rows)
    score = tree.evaluate("clashing", db=engine.db, weight="sqlgain_weight")
    assert (score.row_count, score.accuracy) == (120, 1)


@pytest.mark.parametrize("engine", ["duck", POSTGRES], indirect=True)
@pytest.mark.parametrize("rows", [60, 100_001])
def test_intervals_are_counted_in_the_order_that_the_engine_compares_them(engine, rows):
    """Both engines take a month for 30 days, so a year is shorter than 365 days."""
    classes = {
        "1 day -1 hour": "a", "23 hours": "a", "23:30:00": "b",
        "1 year": "c", "360 days": "c", "365 days": "d",
    }  # fmt: skip
    spans = ", ".join(f"({n}, interval '{s}', '{c}')" for n, (s, c) in enumerate(classes.items()))
    engine.run(f"""
        create table spans_{rows} as
        select x, y from generate_series(1, {rows}) as numbers (i)
        join (values {spans}) as spans (n, x, y) on n = i % 6
    """)
    tree = sqlgain.grow(f"spans_{rows}", "y", db=engine.db)
    assert {node.value for node in tree.nodes[1:]} == {"23:00:00", "23:30:00", "360 days"}
    for node in tree.nodes:
        found = engine.run(f"select count(*) from spans_{rows} where {node.rule_sql}")
        assert found == [(node.row_count,)]
    assert tree.evaluate(f"spans_{rows}", db=engine.db).accuracy == 1


@pytest.mark.parametrize("engine", ["sqlite", POSTGRES], indirect=True)
@pytest.mark.parametrize("algorithm", [pytest.param("id3", marks=pytest.mark.servers), "c45"])
def test_a_thousand_classes_are_scored(duck, engine, algorithm):
    columns = {"x": "varchar", "y": "varchar"}
    rows = [(f"v{n % 2}", f"k{n}") for n in range(1000)] + [("v0", "k0"), ("v1", "k1")] * 50
    for site in (duck, engine):
        fresh(site, "classes", columns, [*rows, (None, "k0")])
    tree = sqlgain.grow("classes", "y", db=duck.db, algorithm=algorithm, prune=False)
    score = tree.evaluate("classes", db=engine.db)
    assert (len(tree.nodes) > 2, score.accuracy) == (True, pytest.approx(103 / 1101))
    (row, *_) = tree.predict("classes", db=engine.db, probabilities=True, where="y = 'k7'")
    assert (row["prediction"], row["probability_k7"]) == ("k1", pytest.approx(1 / 550, rel=0.01))
    wide = sqlgain.query(f"select x, {', '.join(f'1 as c{n}' for n in range(1000))} from classes")
    with pytest.raises(SqlgainError, match="1,000 classes do not fit beside 1,001 columns"):
        tree.predict(wide, db=engine.db, probabilities=True)


@pytest.mark.parametrize("engine", ["sqlite", POSTGRES], indirect=True)
def test_a_trees_sql_is_for_the_engine_in_use(engine, capsys):
    options = {"db": engine.db, "max_depth": 2, "algorithm": "c45", "into": "dialect_tree"}
    tree = sqlgain.grow("mixed", "Target", **options)
    own = tree.to_sql(engine.dialect)
    copies = [tree, sqlgain.load("dialect_tree", db=engine.db), pickle.loads(pickle.dumps(tree))]
    assert {copy.to_sql() for copy in copies} == {own} != {tree.to_sql("duckdb")}
    assert len(engine.run(f"select distinct {own} from mixed")) > 1
    printed = ["--db", engine.url, "--format", "sql"]
    main(["show", "dialect_tree", *printed])
    main(["grow", "mixed", "--target=Target", "--max-depth=2", "--algorithm=c45", *printed])
    assert capsys.readouterr().out == f"{own.strip()}\n" * 2
