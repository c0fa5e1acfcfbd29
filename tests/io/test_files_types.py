"""The type that a file's column gets from its cells, or from the tree that scores it."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqlgain
from sqlgain import SqlgainError
from sqlgain.io import delimited
from tests.helpers.files import csv_text, read_column, save

COUNTS = [str(number) for number in range(1, 13)]


@pytest.mark.parametrize(
    "cells",
    [
        ["yes", "no"],
        ["T", "F"],
        ["true", "FALSE"],
        ["yes", "no", "N/A"],
        ["AA", "Aa", "aa", "unknown"],
        [f"555-01{n:02}" if n % 3 else f"55501{n:02}" for n in range(30)],
        [f"(555) 123-45{n:02}" if n % 3 == 0 else f"55512345{n:02}" for n in range(30)],
        ["NA", "EU", "?"],
        ["NA", "n/a"],
        ["02134", "10001"],
        ["12345678901234567890", "12345678901234567891"],
        ["2", "3", "4", "5more"],
        ["<0", "1<=X<4", ">=7"],
        ["0x1F", "1_000"],
        ["36 months", "60 months"],
        ["1.2.10", "1.3.11"],
        ["inf", "Infinity"],
        [f"{n} {'kg' if n % 2 else 'lb'}" for n in range(30)],
    ],
    ids=lambda cells: cells[0],
)
def test_labels_and_codes_stay_as_written(con, tmp_path, cells):
    assert read_column(con, tmp_path, cells) == ("text", cells)


@pytest.mark.parametrize(
    ("cells", "type_", "values"),
    [
        (["+1", "\u22122", "9007199254740993"], "bigint", ["1", "-2", "9007199254740993"]),
        ([".5", "1e-3", "-inf", "NULL"], "double", ["0.5", "0.001", "-inf", ""]),
        (["1.125", "2.375", "3"], "double", ["1.125", "2.375", "3.0"]),
        ([f"${n}" for n in COUNTS], "bigint", COUNTS),
        (["40.1%", "7 %", "-1e1%", "0"], "double", ["0.401", "0.07", "-0.1", "0.0"]),
        (["15,598.43", "987", "1,200"], "double", ["15598.43", "987.0", "1200.0"]),
        (["1,234", "12,34,567"], "bigint", ["1234", "1234567"]),
        (["2024-01-31", "NA"], "date", ["2024-01-31", ""]),
        (["2024/1/31", "2024-02-01"], "date", ["2024-01-31", "2024-02-01"]),
        (["31/01/2024", "1/2/2024"], "date", ["2024-01-31", "2024-02-01"]),
        (["1/31/24", "1/2/24"], "date", ["2024-01-31", "2024-01-02"]),
        (["01.02.2024"], "date", ["2024-02-01"]),
        (["01/01/2024"], "date", ["2024-01-01"]),
        (["1 Feb 2024", "02-MARCH-24"], "date", ["2024-02-01", "2024-03-02"]),
        (["Feb 1, 2024"], "date", ["2024-02-01"]),
        (["2024-01-31T10:11:12.5"], "timestamp", ["2024-01-31 10:11:12.5"]),
        (["1/31/2024 1:05 PM"], "timestamp", ["2024-01-31 13:05:00"]),
        (["2024-01-31 10:00:00+02:00"], "timestamptz", ["2024-01-31 08:00:00+00"]),
        (["9:05", "23:59:59"], "time", ["09:05:00", "23:59:59"]),
        (["", ""], "text", ["", ""]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value,
)
def test_numbers_and_dates_are_recognised(con, tmp_path, cells, type_, values):
    con.execute("set timezone = 'UTC'")
    assert read_column(con, tmp_path, cells) == (type_, values)


@pytest.mark.parametrize("large_bytes", [0, delimited.LARGE_BYTES])
@pytest.mark.parametrize(
    ("late", "type_", "value"),
    [("2.6", "double", "2.6"), ("02134", "text", "02134"), ("#N/A", "bigint", "")],
)
def test_a_cell_after_30000_integers_counts(
    con, tmp_path, monkeypatch, large_bytes, late, type_, value
):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_bytes)
    found, values = read_column(con, tmp_path, [*COUNTS * 2500, late])
    assert (found, values[-1], len(values)) == (type_, value, 30_001)


LATE_CELLS = ["7", "007", "-07.5", "1_0", " 2", "2.6", "1e400", "inf", "NA", "x", "9" * 20, "1.500"]


@pytest.mark.slow
@given(
    usual=st.sampled_from([["1", "987"], ["0.5", "-3.25"], ["2024-01-31", "2024-02-01"]]),
    late=st.lists(st.sampled_from(LATE_CELLS) | st.text("019.-e_ ", max_size=4), max_size=2),
)
def test_a_sample_never_changes_how_a_column_is_read(con, tmp_path_factory, usual, late):
    def outcome():
        try:
            return read_column(con, folder, usual * 10 + late)
        except SqlgainError as error:
            return str(error)

    folder = tmp_path_factory.mktemp("sample")
    whole = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_BYTES", 0)
        patch.setattr("sqlgain.io.cells.SAMPLE_ROWS", 2)
        assert outcome() == whole


@pytest.mark.parametrize("large_bytes", [0, delimited.LARGE_BYTES])
def test_thousands_of_distinct_words_make_a_column_text(con, tmp_path, monkeypatch, large_bytes):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_bytes)
    cells = [*(f"id{n}" for n in range(2001)), *map(str, range(30_000)), " padded "]
    assert read_column(con, tmp_path, cells) == ("text", [cell.strip() for cell in cells])


def test_null_names_more_missing_values(con, tmp_path):
    assert read_column(con, tmp_path, ["NA", "EU"], null=["NA"]) == ("text", ["", "EU"])
    assert read_column(con, tmp_path, ["-999", "1", "?"], null=["-999"]) == (
        "bigint",
        ["", "1", ""],
    )


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["01/02/2024", "03/04/2024"], {"dates": "dmy"}, ["2024-02-01", "2024-04-03"]),
        (["01/02/2024", "03/04/2024"], {"dates": "mdy"}, ["2024-01-02", "2024-03-04"]),
        (["24-01-31"], {"dates": "ymd"}, ["2024-01-31"]),
        (["12.500", "7"], {"decimal": ","}, ["12500", "7"]),
        (["1.234", "987"], {"decimal": "."}, ["1.234", "987.0"]),
        (["1,234", "987"], {"decimal": "."}, ["1234", "987"]),
        (["1,3", "2"], {"decimal": ","}, ["1.3", "2.0"]),
    ],
)
def test_an_ambiguous_column_needs_its_option(con, tmp_path, cells, options, values):
    with pytest.raises(SqlgainError, match=f'column "x".*"{cells[0]}".*--{next(iter(options))}'):
        read_column(con, tmp_path, cells)
    assert read_column(con, tmp_path, cells, **options)[1] == values


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (["0", "1"] * 50, "oops"),
        ([*COUNTS, *["unknown"] * 20], "unknown"),
        (["1.5", "2.5"], "<0.1"),
        (COUNTS, "12 kg"),
        ([f"2024-01-{day}" for day in range(10, 20)], "2024-02-30"),
        ([f"{day}/01/2024" for day in range(10, 20)], "soon"),
    ],
)
def test_a_stray_cell_is_named_with_the_ways_out(con, tmp_path, cells, stray):
    message = f'column "x".*"{stray}".*--null.*--nominal.*--exclude'
    with pytest.raises(SqlgainError, match=message):
        read_column(con, tmp_path, [*cells, stray])
    type_, values = read_column(con, tmp_path, [*cells, stray], null=[stray])
    assert type_ != "text"
    assert values[-1] == ""


def test_a_stray_cell_stops_only_the_runs_that_need_its_column_as_numbers(con, tmp_path):
    rows = [[x, "p", "ab"[n % 2]] for n, x in enumerate([*COUNTS, "oops"])]
    path = save(tmp_path, csv_text(rows, ["x", "z", "y"]))

    def kinds(**options):
        return {s.attribute: s.kind for s in sqlgain.rank(path, "y", db=con, **options)}

    assert sqlgain.entropy(path, "y", db=con) == pytest.approx(0.995727)
    assert kinds(exclude=["X"]) == kinds(columns=["z"]) == {"z": "nominal"}
    assert kinds(nominal=["X"]) == {"x": "nominal", "z": "nominal"}
    for options in ({}, {"numeric": ["x"]}, {"weight": "x"}):
        with pytest.raises(SqlgainError, match="oops"):
            sqlgain.grow(path, "y", db=con, **options)


def test_nominal_and_numeric_overrule_the_cells(con, tmp_path):
    assert read_column(con, tmp_path, ["1.1", "1.10"], nominal=["x"]) == ("text", ["1.1", "1.10"])
    assert read_column(con, tmp_path, ["1", "2"], nominal=["x"]) == ("bigint", ["1", "2"])
    assert read_column(con, tmp_path, ["08", "NA"], numeric=["x"]) == ("bigint", ["8", ""])
    assert read_column(con, tmp_path, ["36 months"], numeric=["x"]) == ("bigint", ["36"])


def test_where_sees_typed_columns(con, tmp_path):
    assert read_column(con, tmp_path, ["9", "10", "NA"], where="x > 9") == ("bigint", ["10"])


@cache
def tree_on(low, high):
    """A tree that predicts a for the SQL value `low`, and else b."""
    rows = f"from (values ({low}, 'a'), ({high}, 'b'), ({high}, 'b')) t(x, y)"
    return sqlgain.grow(sqlgain.query(rows), "y", algorithm="id3")


@pytest.mark.parametrize(
    ("low", "high", "cells", "classes"),
    [
        ("'2'", "'5more'", ["2", "3"], "ab"),
        ("'1.50'", "'x'", ["1.50", "1.5"], "ab"),
        ("'NA'", "'1'", ["NA", "1"], "ab"),
        ("'p'", "'q'", ["", ""], "bb"),
        ("'p'", "'q'", [" p", "q"], "ab"),
        ("' p'", "'p'", [" p", "p"], "ab"),
        ("5", "9", ["", "NA"], "bb"),
        ("5", "9", ["05", "9.5"], "ab"),
        ("0.7::real", "0.9::real", ["0.7", "0.9"], "ab"),
        ("true", "false", ["TRUE", "false", "1", ""], "abab"),
        ("date '2024-01-31'", "date '2024-03-01'", ["31/01/2024", "01/03/2024"], "ab"),
        ("date '2024-01-31'", "date '2024-03-01'", ["2024-01-31", ""], "ab"),
        ("date '2024-01-31'", "date '2024-03-01'", ["", ""], "bb"),
        ("time '09:00'", "time '15:00'", ["9:00 AM", "3:00 PM"], "ab"),
    ],
)
def test_a_scoring_file_is_read_in_the_types_of_the_tree(con, tmp_path, low, high, cells, classes):
    path = save(tmp_path, csv_text(zip(cells, classes, strict=True), ["X", "y"]))
    tree = tree_on(low, high)
    assert "".join(row["prediction"] for row in tree.predict(path, db=con)) == classes
    assert tree.evaluate(path, db=con).accuracy == 1


@pytest.mark.parametrize(
    ("low", "high"), [("5", "9"), ("true", "false"), ("today()", "today() + 1")]
)
def test_a_scoring_cell_of_another_type_is_named(con, tmp_path, low, high):
    with pytest.raises(SqlgainError, match=r'column "x" must hold .*"maybe".*--null'):
        tree_on(low, high).predict(save(tmp_path, "x\nmaybe\n"), db=con)


def test_stray_cells_in_columns_that_the_tree_does_not_test_pass_through(con, tmp_path):
    rows = [["5", other, "?"] for other in [*COUNTS, "oops"]]
    scored = tree_on(5, 9).predict(save(tmp_path, csv_text(rows, ["x", "z", "y"])), db=con)
    assert (scored[-1]["z"], scored[-1]["prediction"]) == ("oops", "a")


@pytest.mark.parametrize("name", ["tree.parquet", "tree.csv", "tree.json"])
def test_an_exported_tree_table_loads(con, tmp_path, name):
    con.execute("create table t(x varchar, y varchar)")
    values = ["", " padded ", "007", "NA", "e\u0301", "2024-01-02", None]
    con.executemany("insert into t values (?, ?)", [(x, str(n % 2)) for n, x in enumerate(values)])
    tree = sqlgain.grow("t", "y", db=con, algorithm="id3", columns=["x"], into="tree")
    con.execute(f"copy tree to '{tmp_path / name}'")
    assert len(tree.nodes) == 8
    assert sqlgain.load(tmp_path / name).nodes == tree.nodes
