"""Random names, values and types through grow, store, load and predict."""

import duckdb
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlgain

AWKWARD = [
    *(
        "",
        " ",
        "NULL",
        "null",
        "missing",
        "a",
        "A",
        "a ",
        "é",
        "e\u0301",
        "성별",
        "😀",
        "\\",
        "a\\b",
    ),
    *(
        "it's, fine",
        'a"b',
        "a.b",
        "`",
        "$1",
        "?",
        ":p",
        "50%",
        "--",
        "/*",
        ";",
        "\n",
        "\r\n",
        "\x1b[2J",
    ),
    *("{{ x }}", "{% raw %}", "{0}", "{", "</script>", "=1+1", "order", "count", "class", "weight"),
    *("value", "label", "a0", "w0", "slot", "source", "attribute", "segment", "code", "rowid"),
]
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=6)
NAMES = TEXTS.filter(lambda name: name and "\0" not in name)


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    return [low, low + 1, low + 2**bits - 2, low + 2**bits - 1, 2, 100]


#: Each type's extreme values, and neighbours that a double cannot tell apart, as text.
EXTREMES = {
    "varchar": ["", "NULL", "\0", "a\0b", "a\0c", "\x7f\u2028", "'", "\\'"],
    "enum ('z', 'it''s', '', 'a)')": ["z", "it's", "", "a)"],
    "uuid": [c * 32 for c in "07f"] + ["8" + "0" * 31],
    "boolean": ["true", "false"],
    **{
        name: integers(8 << n)
        for n, name in enumerate(["tinyint", "smallint", "integer", "bigint", "hugeint"])
    },
    **{
        name: integers(8 << n, signed=False)
        for n, name in enumerate(["utinyint", "usmallint", "uinteger", "ubigint", "uhugeint"])
    },
    "real": [
        "-inf",
        "-3.4028235e38",
        "0",
        "1e-45",
        "0.1",
        "0.10000001",
        "3.4028235e38",
        "inf",
        "nan",
    ],
    "double": [
        *("-inf", "-1.7976931348623157e308", "0", "5e-324", "0.1", "0.10000000000000002"),
        *("1.7976931348623157e308", "inf", "nan"),
    ],
    "decimal(38, 0)": ["-" + "9" * 38, "0", "9" * 37 + "8", "9" * 38],
    "decimal(38, 37)": [
        "-9." + "9" * 37,
        "0",
        "0." + "0" * 36 + "1",
        "9." + "9" * 36 + "8",
        "9." + "9" * 37,
    ],
    "decimal(4, 4)": ["-0.9999", "0", "0.0001", "0.5"],
    "date": [
        "-infinity",
        "0044-03-15 (BC)",
        "1970-01-01",
        "9999-12-31",
        "5881580-07-10",
        "infinity",
    ],
    "time": ["00:00:00", "00:00:00.000001", "12:00:00.5", "23:59:59.999999", "24:00:00"],
    "interval": [
        "-178956970 years",
        "-1 day",
        "0 seconds",
        "1 microsecond",
        "1 month 1 day",
        "1000 years",
    ],
    "timestamp": [
        *(
            "-infinity",
            "0044-03-15 (BC) 10:00:00",
            "2024-02-29 00:00:00",
            "2024-02-29 00:00:00.000001",
        ),
        *("294247-01-10 04:00:54", "infinity"),
    ],
    "timestamp_s": ["1900-01-01 00:00:00", "2024-02-29 00:00:00", "2024-02-29 00:00:01"],
    "timestamp_ms": ["1900-01-01 00:00:00", "2024-02-29 00:00:00", "2024-02-29 00:00:00.001"],
    "timestamp_ns": [
        *(
            "-infinity",
            "1700-01-01 00:00:00",
            "2024-02-29 00:00:00",
            "2024-02-29 00:00:00.000000001",
        ),
        "infinity",
    ],
    "timestamptz": [
        *("-infinity", "0044-03-15 (BC) 10:00:00+00", "1800-01-01 00:00:00+05:30"),
        *("2024-10-27 00:30:00+00", "2024-10-27 00:30:00.000001+00", "infinity"),
    ],
}


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as connection:
        yield connection.execute("set TimeZone = 'Europe/Amsterdam'")


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def make_table(con, name, columns):
    """`columns` are (name, type, values as text). Each row is there three times."""
    texts = {
        f"c{n}": pyarrow.array([None if v is None else str(v) for v in values], pyarrow.string())
        for n, (_, _, values) in enumerate(columns)
    }
    casts = ", ".join(f"c{n}::{type_} as {quoted(c)}" for n, (c, type_, _) in enumerate(columns))
    con.register("texts", pyarrow.table(texts))
    con.execute(f"create or replace table {name} as select {casts} from texts, range(3)")


def round_trip(con, table, target, algorithm, **options):
    """Check that each row is scored at the leaf that counted it. Gives the share that is right."""
    writing = {"db": con, "replace": True}
    grown = sqlgain.grow(table, target, into="tree", algorithm=algorithm, **writing, **options)
    tree = sqlgain.load("tree", db=con)
    assert tree.nodes == grown.nodes
    tree.predict(table, into="scored", prefix="new_", probabilities=True, **writing)
    y = quoted(target)
    ((right, same_type, same_by_sql),) = con.execute(f"""
        select avg((new_prediction = {y})::int), any_value(typeof(new_prediction) = typeof({y})),
            bool_and(new_prediction = {tree.to_sql()})
        from scored""").fetchall()
    assert same_by_sql
    assert same_type or tree.model.target_type in ("enum", "timestamp")
    assert tree.evaluate(table, db=con).accuracy == pytest.approx(right)
    if algorithm != "c45":
        leaves = [node for node in tree.nodes if node.is_leaf]
        counts = ", ".join(
            f"count(*) filter (new_node_id = {leaf.node_id}), count(*) filter ({leaf.rule_sql})"
            for leaf in leaves
        )
        expected = tuple(leaf.row_count for leaf in leaves for _ in range(2))
        assert con.execute(f"select {counts} from scored").fetchall() == [expected]
    return right


@pytest.mark.parametrize("type_", EXTREMES)
def test_extreme_values_are_told_apart_as_attribute_and_as_class(con, type_):
    values = EXTREMES[type_]
    classes = [values[0] if value == "nan" else value for value in values]
    make_table(con, "t", [("x", type_, [*values, None]), ("y", type_, [*classes, values[0]])])
    assert round_trip(con, "t", "y", "id3", columns=["x"]) == 1


@st.composite
def tables(draw):
    names = draw(st.lists(NAMES, min_size=2, max_size=4, unique_by=str.lower))
    rows = draw(st.integers(4, 10))
    columns = []
    for name in names:
        type_ = draw(st.just("varchar") | st.sampled_from(list(EXTREMES)))
        random = {"varchar": TEXTS, "double": st.floats().map(repr), "bigint": st.integers(-99, 99)}
        values = st.sampled_from(EXTREMES[type_]) | random.get(type_, st.nothing())
        values = values | st.none() if columns else values.filter(lambda value: value != "nan")
        pool = draw(st.lists(values, min_size=2, max_size=4, unique=True))
        columns.append((name, type_, draw(st.permutations((pool * rows)[:rows]))))
    return columns


@settings(max_examples=15)
@given(tables(), NAMES, st.sampled_from(["auto", "id3", "c45"]), st.booleans())
def test_any_table_makes_the_round_trip(con, columns, name, algorithm, all_nominal):
    table = quoted("t" + name + "t")
    make_table(con, table, columns)
    target, *attributes = [column[0] for column in columns]
    nominal = attributes if all_nominal else []
    round_trip(con, table, target, algorithm, columns=attributes, nominal=nominal, prune=False)
    con.execute(f"drop table {table}")
