"""Trees as tables: written, replaced, copied between engines and used to score."""

import json
import math
import secrets
from datetime import date, datetime
from decimal import Decimal

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from sqlgain.trees.nodes import NODE_COLUMNS
from tests.conformance.comparing import in_lower_case


@pytest.fixture(scope="module")
def deep_tree(duck):
    """Grown in DuckDB, it tests a column of every type."""
    tree = sqlgain.grow(
        "mixed",
        "Target",
        db=duck.db,
        algorithm="c45",
        exclude=["copies %x"],
        max_depth=4,
        prune=False,
    )
    assert len(tree.importance) >= 7
    return tree


def scores(records):
    return {
        r["ticket"]: (r["prediction"], round(r["confidence"], 9), r["node_id"])
        for r in in_lower_case(records)
    }


def test_a_copied_tree_table_loads_and_scores_alike(site, duck, deep_tree):
    columns = {name: type_.replace("text", "varchar") for name, type_ in NODE_COLUMNS.items()}
    site.create("copied_tree", columns, deep_tree.nodes.rows())
    loaded = sqlgain.load("copied_tree", db=site.db)
    assert loaded.nodes == deep_tree.nodes
    expected = scores(deep_tree.predict("fresh", db=duck.db))
    assert scores(loaded.predict("fresh", db=site.db)) == expected
    exported = site.run(f"select ticket, {deep_tree.to_sql(dialect=site.dialect)} from fresh")
    assert dict(exported) == {ticket: score[0] for ticket, score in expected.items()}


#: For each type, three values that text or a careless conversion would change.
AWKWARD = {
    "varchar": ["\\'${x}", "a", "a "],
    "boolean": [False, True, True],
    "bigint": [-(2**62), 2**53, 2**53 + 1],
    "double": [-math.inf, 0.3, 0.1 + 0.2],
    "real": [0.10000000149011612, 0.699999988079071, 16777216.0],
    "decimal(8,2)": [Decimal("-0.10"), Decimal("1.50"), Decimal("2.00")],
    "date": [date(1969, 12, 31), date(2024, 2, 29), date(2024, 3, 1)],
    "timestamp": [datetime(2024, 3, 1), *(datetime(2024, 3, 1, 0, 0, 0, n) for n in (11, 12))],
}


def test_values_of_every_type_survive_as_thresholds_and_classes(site, duck):
    names = [f"c{number}" for number in range(len(AWKWARD))]
    table, rows = f"awkward_{site.dialect}", list(zip(*AWKWARD.values(), strict=True))
    for where in (site, duck):
        where.create(table, dict(zip(names, AWKWARD, strict=True)), rows)
    checks = []
    for name in names:
        source = sqlgain.query(f"select {name}, {name} as y from {table}")
        tree = sqlgain.grow(source, "y", db=duck.db, algorithm="id3", columns=[name])
        checks.append(f"count(case when {tree.to_sql(dialect=site.dialect)} = {name} then 1 end)")
    assert site.run(f"select {', '.join(checks)} from {table}") == [(3,) * len(names)]
    for name in names:
        # A stump's one node needs few statements, and holds every class as the engine wrote it.
        stump = sqlgain.grow(
            table,
            name,
            db=site.db,
            max_depth=0,
            nominal=[name],
            columns=["c1" if name == "c0" else "c0"],
        )
        assert stump.evaluate(table, db=duck.db).confusion.keys() == set(stump.model.classes)


def test_a_tree_is_stored_replaced_and_used_in_a_schema(site, duck):
    models = f"models_{secrets.token_hex(4)}"
    site.create_schema(models)
    options = {"columns": ["order"], "into": f"{models}.Tree", "db": site.db}
    sqlgain.grow("mixed", "Target", max_depth=0, **options)
    with pytest.raises(SqlgainError, match="already exists"):
        sqlgain.grow("mixed", "Target", **options)
    tree = sqlgain.grow("MIXED", "target", max_depth=1, replace=True, **options)
    # The case of a dataset's name matters to BigQuery.
    in_any_case = models if site.dialect == "bigquery" else models.upper()
    assert sqlgain.load(f"{in_any_case}.tree", db=site.db).nodes == tree.nodes
    tree.predict("fresh", db=site.db, into=f"{models}.scored")
    expected = tree.predict("fresh", db=duck.db)
    stored = site.run(f"select ticket, prediction from {models}.scored")
    assert dict(stored) == {row["ticket"]: row["prediction"] for row in expected}


def test_a_table_that_the_source_reads_is_never_replaced(site):
    options = {"db": site.db, "into": "precious", "replace": True, "max_depth": 0}
    sqlgain.grow("mixed", "Target", columns=["flag"], **options)
    site.run(f"create view through_a_view as select * from {site.in_view('precious')}")
    for source in ("precious", "through_a_view", sqlgain.query("select * from through_a_view")):
        with pytest.raises(SqlgainError, match=r"is the source|source reads"):
            sqlgain.grow(source, "prediction", **options)
    site.run("drop view through_a_view")
    sqlgain.grow(sqlgain.query("select flag, ticket as precious from mixed"), "flag", **options)
    assert sqlgain.load("precious", db=site.db).model.target.lower() == "flag"


def test_a_table_that_is_no_result_is_never_replaced(site):
    site.run("create table forecasts as select 42 as prediction")
    with pytest.raises(SqlgainError, match="not a ranking that sqlgain wrote"):
        sqlgain.rank("mixed", "no such target", db=site.db, into="forecasts", replace=True)
    assert site.run("select * from forecasts") == [(42,)]


def test_mistyped_names_are_refused_before_any_work(site):
    with pytest.raises(SqlgainError, match=r'(?i)no table "mixd"\. Closest: "mixed"'):
        sqlgain.rank("mixd", "Target", db=site.db)
    with pytest.raises(SqlgainError, match=r'no table "nowhere\.mixed"'):
        sqlgain.rank("nowhere.mixed", "Target", db=site.db)
    with pytest.raises(SqlgainError, match=r"(?i)nowhere"):
        sqlgain.rank("mixed", "no such target", db=site.db, into="nowhere.ranking")
    with pytest.raises(SqlgainError, match=r"(?i)flga"):
        sqlgain.rank("mixed", "Target", db=site.db, where="flga = 1")


def test_the_command_line_takes_a_url(site, duck, capsys):
    if site.dialect == "duckdb":
        site.db.dispose()
    grow = ["grow", "mixed", "--target", "Target", "--columns", "flag", "--max-depth", "1"]
    main([*grow, "--db", site.url, "--into", "flag_tree"])
    capsys.readouterr()
    main(["predict", "fresh", "--tree", "flag_tree", "--db", site.url, "--format", "json"])
    expected = sqlgain.grow("mixed", "Target", db=duck.db, columns=["flag"], max_depth=1)
    assert scores(json.loads(capsys.readouterr().out)) == scores(
        expected.predict("fresh", db=duck.db)
    )
