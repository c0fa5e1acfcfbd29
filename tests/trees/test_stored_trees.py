"""Tree tables that were stored long ago, damaged, or edited with ill will."""

import json

import duckdb
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.building import FIXTURES

#: Users have such tables, so these files must never be regenerated.
STORED = [(FIXTURES / f"format_{n}.sql").read_text(encoding="utf-8") for n in (1, 2)]


@pytest.fixture(scope="module")
def database():
    with duckdb.connect() as con:
        con.execute("".join(STORED))
        yield con


@pytest.fixture
def con(database):
    database.execute("create or replace table tree as from auto_tree")
    return database


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])
def test_a_format_1_tree_predicts_as_it_always_did(con, algorithm):
    tree = sqlgain.load(f"{algorithm}_tree", db=con)
    expected = con.sql(f"""
        select parcel, prediction, confidence, node_id from expected
        where algorithm = '{algorithm}' order by parcel""").fetchall()
    rows = sorted(tree.predict("parcels", db=con), key=lambda row: row["parcel"])
    assert len(rows) == 8
    assert [(r["parcel"], r["prediction"], r["confidence"], r["node_id"]) for r in rows] == [
        (parcel, label, pytest.approx(confidence), node)
        for parcel, label, confidence, node in expected
    ]
    by_sql = con.sql(f"select parcel, {tree.to_sql()} from parcels order by parcel").fetchall()
    assert by_sql == [row[:2] for row in expected]


@pytest.mark.parametrize("table", ["late_tree", "hours_tree"])
def test_a_format_2_tree_predicts_and_reads_as_it_always_did(con, table):
    tree = sqlgain.load(table, db=con)
    expected = con.sql(f"""
        select shipment, prediction, confidence, node_id from expected_2
        where tree = '{table}' order by shipment""").fetchall()
    assert len(expected) == 7
    assert [
        (row["shipment"], str(row["prediction"]), row["confidence"], row["node_id"])
        for row in tree.predict("shipments", db=con)
    ] == [(*row[:2], pytest.approx(row[2]), row[3]) for row in expected]
    assert (tree.holdout.auc or tree.holdout.r2) > 0.8 and len(tree.holdout.leaves) > 2
    assert "weekday(sent) in {Sat, Sun}" in str(tree) and "weight <= 10:" in str(tree)


def test_a_format_1_tree_gains_rates_and_can_be_stored_again(con):
    tree = sqlgain.load("tree", db=con)
    assert (tree.model.positive, tree.nodes[2].rate, tree.nodes[2].lift) == (
        "on time",
        1,
        pytest.approx(140 / 43),
    )
    assert sqlgain.load(tree.to_relation(), db=con).nodes == tree.nodes


def test_a_new_tree_replaces_one_of_format_1(con):
    grown = sqlgain.grow("expected", "prediction", db=con, into="tree", replace=True)
    assert sqlgain.load("tree", db=con).nodes == grown.nodes


def test_a_tree_survives_reordered_rows_and_columns_and_other_types(con):
    moved = sqlgain.query("""
        select model as "MODEL", is_leaf::text as is_leaf, includes_null::int as includes_null,
            * exclude (model, is_leaf, includes_null), 1 as extra
        from tree order by node_id desc""")
    assert sqlgain.load(moved, db=con).nodes == sqlgain.load("tree", db=con).nodes


def in_model(old, new):
    return f"update tree set model = replace(model, '{old}', '{new}')"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (in_model('"format_version": 1', '"format_version": 9'), "format 9.*Upgrade sqlgain"),
        (
            in_model('"format_version": 1', '"format_version": 9') + "; alter table tree drop gain",
            "format 9.*Upgrade sqlgain",
        ),
        ("alter table tree drop operator", 'not a tree table: it lacks "operator"'),
        ("delete from tree", "damaged: it has no root"),
        ("delete from tree where node_id = 0", "damaged: it has no root"),
        ("delete from tree where node_id = 2", "damaged: it has .* rows, but was stored with"),
        ("update tree set node_id = 1 where node_id = 2", "damaged: node 1 appears twice"),
        ("update tree set parent_id = 2 where node_id = 2", "damaged: node 2 has no parent"),
        ("update tree set depth = depth + 1", "damaged: its root has moved"),
        ("update tree set is_leaf = true", "damaged: node 0 has lost or gained"),
        ("update tree set operator = 'like' where depth > 0", "damaged.*unknown operator"),
        ("update tree set value = 'heavy' where operator = '<='", "damaged.*not of type double"),
        ("update tree set value = '[]' where operator = 'in'", "damaged.*no list of values"),
        ("update tree set prediction = 'lost'", "damaged.*unknown class"),
        ("update tree set row_count = row_count + 1", "damaged.*do not add up"),
        ("update tree set rule_text = null", "damaged: node 0 has gaps"),
        ("update tree set model = left(model, 50)", "damaged.*unreadable"),
        ("update tree set class_counts = repeat('[', 100000)", "damaged.*unreadable"),
        (in_model('"double"', '"double); select (1"'), "damaged.*unknown type"),
        (in_model('"holdout": null}', '"holdout": {"a": 1}}'), "damaged"),
    ],
)
def test_damage_is_named(con, edit, message):
    con.execute(edit)
    with pytest.raises(SqlgainError, match=message):
        sqlgain.load("tree", db=con)


def test_stored_sql_is_never_run(con):
    expected = sqlgain.load("tree", db=con)
    con.execute("update tree set condition_sql = 'error(''ran'')', rule_sql = 'error(''ran'')'")
    tree = sqlgain.load("tree", db=con)
    assert tree.predict("parcels", db=con) == expected.predict("parcels", db=con)
    assert tree.to_sql() == expected.to_sql()


#: Each would call `nextval` if it escaped from the place where it is put.
CALL = "nextval($$calls$$)"
ATTACKS = [
    CALL,
    f"1 + {CALL}",
    f"x' || {CALL} || '",
    f"x\\' || {CALL} || '",
    f"x\0' || {CALL} || '",
    f'weight" + {CALL} + "weight',
    f"double) + cast({CALL} as double",
    f"decimal(9,2)) + cast({CALL} as decimal(9,2)",
    f"= {CALL} or 1 =",
    json.dumps([f"x' || {CALL} || '", "y"]),
    json.dumps({f"x' || {CALL} || '": 1}),
    "{{ sqlgain.quoted.__globals__ }}{0.__class__}",
    "1e999",
    "",
]


def use(con, table, rows="parcels"):
    """Do all that can be done with a tree. It may be refused, but must run no SQL of its own."""
    con.execute("create or replace sequence calls")
    try:
        tree = sqlgain.load(table, db=con)
        expression = tree.to_sql()
        for export in (tree.to_text, tree.to_rules, tree.to_dot, tree.to_mermaid, tree.to_json):
            export()
        try:
            con.execute(f"select {expression} from {rows}").fetchall()
        except duckdb.Error as error:
            assert isinstance(error, duckdb.BinderException | duckdb.ConversionException)
        tree.to_relation().fetchall()
        tree.predict(rows, db=con, probabilities=not tree.model.is_regression)
    except SqlgainError as error:
        assert "malformed (" not in str(error)
    assert con.sql("select nextval('calls')").fetchall() == [(1,)]


def test_the_attacks_would_be_noticed(con):
    con.execute("create or replace sequence calls")
    con.execute(f"select '{ATTACKS[2]}', cast(1 as {ATTACKS[6]})").fetchall()
    assert con.sql("select nextval('calls')").fetchall() == [(3,)]


@pytest.mark.parametrize(
    "word",
    ["weight", "carrier", "late", "air", "double", "text", "<=", "c45"],
)
def test_a_word_replaced_throughout_a_tree_runs_no_sql(database, word):
    """Consistent edits get past the checks for damage, and reach the SQL."""
    stored = json.dumps([vars(node) for node in sqlgain.load("c45_tree", db=database).nodes])
    for attack in ATTACKS[1:9]:
        once = json.dumps(attack)
        twice = json.dumps(once)[1:-1]
        edited = stored.replace(f'\\"{word}\\"', twice).replace(f'"{word}"', once)
        columns = {
            name: [row[name] for row in json.loads(edited)] for name in json.loads(edited)[0]
        }
        use(database, pyarrow.table(columns))


@pytest.mark.slow
@settings(max_examples=80)
@given(data=st.data(), table=st.sampled_from(["auto_tree", "c45_tree", "late_tree", "hours_tree"]))
def test_an_edited_cell_is_refused_or_harmless(database, data, table):
    rows = [dict(vars(node)) for node in sqlgain.load(table, db=database).nodes]
    model = json.loads(rows[0]["model"])
    place = data.draw(st.sampled_from([*rows, *[model, *model["columns"], model["options"]] * 2]))
    field = data.draw(st.sampled_from(sorted(place)))
    place[field] = data.draw(st.sampled_from([*ATTACKS, None, -1, 2.5, "nan", [], [CALL], {}]))
    if place is not rows[0] or field != "model":
        rows[0]["model"] = json.dumps(model)

    def text(value):
        return value if value is None or isinstance(value, str) else json.dumps(value)

    edited = pyarrow.Table.from_pylist([{k: text(v) for k, v in r.items()} for r in rows])
    use(database, edited, "parcels" if table in ("auto_tree", "c45_tree") else "shipments")
