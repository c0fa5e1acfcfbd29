"""Files as people save them give the clean file's rows, or an error that names the way to them."""

import csv
import datetime
import gzip
import json
import tempfile
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from sqlgain.io import cells, delimited
from tests.helpers.files import (
    HEADER,
    ROWS,
    TYPES,
    csv_text,
    read,
    read_column,
    save,
    save_workbook,
)

CLEAN = csv_text()
LINES = CLEAN.splitlines()


def joined(*lines):
    return "\n".join(lines) + "\n"


def with_cells(column, values, **dialect):
    place = HEADER.index(column)
    rows = [[*row[:place], new, *row[place + 1 :]] for row, new in zip(ROWS, values, strict=True)]
    return csv_text(rows, **dialect)


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Large files are read in place, and typed from a sample that every cell is checked against."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
        monkeypatch.setattr(cells, "SAMPLE_ROWS", 2)


def both_sizes(cases, *large):
    return [*((case, "small") for case in cases), *((case, "large") for case in large)]


SAME = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "byte order mark before a quote": "\ufeff" + csv_text(quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3).replace("\r\n", "\r", 1),
    "no last line end": CLEAN.rstrip(),
    "semicolons": csv_text(delimiter=";"),
    "tabs": csv_text(delimiter="\t"),
    "pipes": csv_text(delimiter="|"),
    "padding": csv_text([[f" {c}\u00a0 " for c in r] for r in ROWS], [f" {n} " for n in HEADER]),
    "space after separators": csv_text(delimiter=";").replace(";", "; "),
    "empty rows": joined("", ",,,,,", *LINES[:2], "", "  ", ",,,,,", ", ,", *LINES[2:], ",,,,,,,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator and space": CLEAN.replace("\n", ", \n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separator in the rows": joined(LINES[0], *(line + "," for line in LINES[1:])),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "both kinds of accent": CLEAN.replace("ü", "u\u0308", 1),
    "no-break space": CLEAN.replace("Bern, BE", "Bern,\u00a0BE"),
    "sep line": "sep=;\n" + csv_text(delimiter=";"),
    "decimal commas": with_cells(
        "amount", ["1234,5", "2,25", "", "-12000,75", "0,5"], delimiter=";"
    ),
    "thousands commas": with_cells("amount", ["1,234.5", "2.25", "", "-12,000.75", "0.5"]).replace(
        "1200,2024", '"1,200",2024'
    ),
    "thousands points": with_cells(
        "amount", ["1.234,5", "2,25", "", "-12\u202f000,75", "0,5"], delimiter=";"
    ).replace("1200;", "1.200;"),
    "thousands spaces": with_cells("visits", ["3", "1 200", "7", "", "0"]),
    "whole numbers with points": with_cells("visits", ["3.0", "1.2e3", "7.00", "NaN", "0.0"]),
    **{
        f"{marker} among numbers": with_cells("visits", ["3", "1200", "7", marker, "0"])
        for marker in ("NA", "n/a", "?", "#N/A", "#DIV/0!")
    },
}


@pytest.mark.parametrize(
    ("case", "size"),
    both_sizes(
        SAME,
        "byte order mark",
        "mixed line ends",
        "padding",
        "empty rows",
        "? among numbers",
        "thousands points",
    ),
    indirect=["size"],
)
def test_harmless_differences_change_nothing(con, tmp_path, size, case):
    assert read(con, save(tmp_path, SAME[case])) == (TYPES, ROWS)


SETTLED = {
    "UTF-16": (CLEAN.encode("utf-16"), "not UTF-8.*--encoding", {"encoding": "utf-16"}),
    "UTF-16 with no mark": (
        CLEAN.encode("utf-16-be"),
        "not UTF-8.*--encoding",
        {"encoding": "utf-16-be"},
    ),
    "Windows-1252": (CLEAN.encode("cp1252"), "not UTF-8.*--encoding", {"encoding": "windows-1252"}),
    "units row": (
        joined(LINES[0], ",EUR,,,,", *LINES[1:]),
        'column "amount".*"EUR".*--null',
        {"null": ["EUR"]},
    ),
    "footer": (
        CLEAN + "\n(5 rows)\n",
        r"Line 8 .*fewer fields.*\(5 rows\).*--null",
        {"null": ["(5 rows)"]},
    ),
    "long row": (
        joined(*LINES[:2], "a,1,2,,b,c,d", *LINES[2:]),
        "Line 3 .*more fields.*--null",
        {"null": ["a,1,2,,b,c,d"]},
    ),
    "other delimiter": (csv_text(delimiter="^"), "--delimiter", {"delimiter": "^"}),
    "decimal commas": (
        with_cells("amount", ["1234,5", "2,25", "", "-12000,75", "0,5"]),
        'column "amount".*"-12000,75".*--decimal',
        {"decimal": ","},
    ),
    "thousands commas": (
        with_cells("visits", ["3", "1,200", "7", "", "0"]),
        'column "visits".*"1,200".*--decimal',
        {"decimal": "."},
    ),
}


@pytest.mark.parametrize(
    ("case", "size"), both_sizes(SETTLED, "Windows-1252", "units row", "footer"), indirect=["size"]
)
def test_an_error_names_the_option_that_gives_the_clean_rows(con, tmp_path, size, case):
    content, message, options = SETTLED[case]
    path = save(tmp_path, content)
    with pytest.raises(SqlgainError, match=message):
        sqlgain.rank(path, "y", db=con)
    assert read(con, path, **options) == (TYPES, ROWS)


@pytest.mark.parametrize("title", ['The "big report\n\n', "Report,,,,,\n"])
def test_a_title_above_a_header_with_no_known_name_needs_skip(con, tmp_path, title):
    path = save(tmp_path, title + CLEAN)
    with pytest.raises(SqlgainError, match="--skip"):
        sqlgain.rank(path, "mistyped", db=con)
    assert read(con, path, skip=1) == (TYPES, ROWS)


def test_flags_reach_the_reader(tmp_path, capsys):
    rows = [["1,5", "01/02/2024", "é"], ["-", "03/02/2024", "é"], ["2,5", "02/03/2024", "b"]]
    text = "Title\n" + csv_text(rows, ["x", "day", "y"], delimiter=":")
    flags = "--encoding cp1252 --delimiter : --decimal , --dates dmy --skip 1 --null -"
    path = str(save(tmp_path, text.encode("cp1252")))
    main(["rank", path, "--target", "Y", "--format", "json", *flags.split()])
    scores = json.loads(capsys.readouterr().out)
    assert {s["attribute"]: (s["kind"], s["distinct_values"]) for s in scores} == {
        "x": ("numeric", 2),
        "day": ("numeric", 3),
    }


def test_a_target_may_differ_in_case_and_accent_form(con, tmp_path):
    path = save(tmp_path, CLEAN)
    assert sqlgain.entropy(path, "CAFE\u0301", db=con) == pytest.approx(1.921928)


@pytest.mark.parametrize(
    "name", ["A.CSV", "a.Tsv", "a.csv.gz", "A.CSV.GZ", "it's [1]*.csv", "a.dat"]
)
def test_any_name_and_extension_is_read(con, tmp_path, size, name):
    content = gzip.compress(CLEAN.encode()) if name.lower().endswith("gz") else CLEAN
    save(tmp_path, "decoy\n1\n", "year=2024/it's 1.csv")
    assert read(con, str(save(tmp_path, content, f"year=2024/{name}"))) == (TYPES, ROWS)


@pytest.mark.parametrize("name", ["price, EUR", "two\r\nlines"])
def test_a_header_may_hold_a_comma_or_a_line_break(con, tmp_path, size, name):
    text = csv_text([["1.5", "a"], ["2", "b"]], [name, "y"], delimiter=";", lineterminator="\r\n")
    types, rows = read(con, save(tmp_path, text))
    assert list(types) == [name.replace("\r", ""), "y"]
    assert rows == [["1.5", "a"], ["2.0", "b"]]


def test_dropped_rows_are_counted(con, tmp_path):
    path = save(tmp_path, CLEAN + ",,,,,\n  \n,,\nTotal,9.5,,,,\n")
    assert sqlgain.rank(path, "y", db=con).notices == (
        "Skipped 3 rows with no values.",
        'Skipped 1 row with no value for "y".',
    )


def test_a_row_that_starts_with_a_hash_is_no_comment(con, tmp_path):
    assert read_column(con, tmp_path, ["#1", "# 2", "b"]) == ("text", ["#1", "# 2", "b"])


def test_unnamed_and_repeated_columns_get_names(con, tmp_path):
    path = save(tmp_path, ",y,Y,y,\n0,a,p,u,\n1,a,q,u,\n")
    assert list(read(con, path)[0]) == ["column1", "y", "Y_3", "y_4"]
    assert (sqlgain.entropy(path, "y", db=con), sqlgain.entropy(path, "Y", db=con)) == (0, 1)
    assert '"Y_3", "y_4"' in sqlgain.rank(path, "y", db=con).notices[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.jsonl", "", "is empty"),
        ("a.csv", "x,y\n", "has no rows"),
        ("a.csv", 'x,y\n1,"a\n2,b\n3,c\n', "Line 2 .*quote that is not closed"),
        ("a.csv", b"x,y\n" + b"1,a\n" * 5000 + b"2,\xe9\n", "not UTF-8"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-20], 'Cannot read ".*a.csv.gz"'),
        ("a.parquet", CLEAN, "as a Parquet file"),
        ("a.xlsx", CLEAN, "as a workbook"),
        ("a.jsonl", '{"y": 1}\n{"y": \n', "as a JSON file"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_refused(con, tmp_path, size, name, content, message):
    with pytest.raises(SqlgainError, match=message):
        sqlgain.rank(save(tmp_path, content, name), "y", db=con)


def test_a_ragged_file_leaves_the_transaction_open_and_nothing_behind(con, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    con.execute("begin; create table mine as select 1")
    with pytest.raises(SqlgainError, match="Line 7"):
        sqlgain.rank(save(tmp_path, CLEAN + "footer\n"), "y", db=con)
    assert con.execute("select table_name from duckdb_tables()").fetchall() == [("mine",)]
    assert list(scratch.iterdir()) == []


def test_a_missing_file_names_the_closest(tmp_path):
    save(tmp_path, CLEAN, "customers.csv")
    with pytest.raises(SqlgainError, match=r'no file.*Closest: ".*customers\.csv"'):
        sqlgain.rank(str(tmp_path / "custmers.csv"), "y")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "utf-9"}, 'cannot be "utf-9"'),
        ({"delimiter": ";;"}, "must be one character"),
        ({"skip": 50}, "empty below line 50"),
        ({"sheet": "a"}, "--sheet.* does not apply to a CSV file"),
    ],
)
def test_a_bad_file_option_is_refused(con, tmp_path, options, message):
    with pytest.raises(SqlgainError, match=message):
        sqlgain.rank(save(tmp_path, CLEAN), "y", db=con, **options)


def test_a_glob_matches_columns_by_name_and_types_them_together(con, tmp_path, size):
    save(tmp_path, csv_text(ROWS[:2]), "a.csv")
    save(tmp_path, csv_text(ROWS[2:3]), "b.csv")
    save(tmp_path, csv_text([r[::-1] for r in ROWS[3:]], HEADER[::-1], delimiter=";"), "c/d.csv")
    assert read(con, str(tmp_path / "**" / "*.csv")) == (TYPES, ROWS)


@pytest.mark.parametrize(
    ("second", "message"),
    [("x,z\n1,2\n", 'different columns: only one has "y", "z"'), ("x,y\n1\n", r"Line 2 .*b\.csv")],
)
def test_a_glob_names_the_file_that_does_not_fit(con, tmp_path, second, message):
    save(tmp_path, "x,y\n1,2\n", "a.csv")
    save(tmp_path, second, "b.csv")
    with pytest.raises(SqlgainError, match=message):
        read(con, str(tmp_path / "*.csv"))


def test_parquet_is_taken_as_stored_from_a_file_a_glob_or_a_folder(con, tmp_path):
    con.execute("create table t as from (values (' 1', 1.5::real, 'a'), ('NA', 2, 'b')) v(x, r, y)")
    con.execute(f"copy t to '{tmp_path}/t.PARQUET' (format parquet)")
    con.execute(f"copy t to '{tmp_path}/parts' (format parquet, partition_by y)")
    for source in (tmp_path / "t.PARQUET", tmp_path / "parts", f"{tmp_path}/parts/*/*.parquet"):
        assert read(con, source) == read(con, "t")


@pytest.mark.parametrize("name", ["a.jsonl", "A.NDJSON.GZ", "a.json"])
def test_json_gives_the_same_rows(con, tmp_path, name):
    records = [
        {
            key: json.loads(cell) if TYPES[key] in ("double", "bigint") else cell
            for key, cell in zip(HEADER, row, strict=True)
            if cell
        }
        for row in ROWS
    ]
    records[2]["amount"] = "n/a"
    text = json.dumps(records) if name == "a.json" else "\r\n".join(map(json.dumps, records))
    content = gzip.compress(text.encode()) if name.endswith("GZ") else text
    assert read(con, save(tmp_path, content, name)) == (TYPES, ROWS)


def test_json_is_typed_from_every_record(con, tmp_path, size):
    late = '{"x": 2.6, "flag": true, "tags": ["01-02-2024"], "day": "01-02-2024"}'
    path = save(tmp_path, '{"x": 1}\n' * 21_000 + late, "a.jsonl")
    with pytest.raises(SqlgainError, match="--dates"):
        read(con, path)
    types, rows = read(con, path, dates="mdy")
    assert types == {"x": "double", "flag": "boolean", "tags": "other", "day": "date"}
    assert rows[-1] == ["2.6", "true", '["01-02-2024"]', "2024-01-02"]


@pytest.fixture
def workbook(tmp_path):
    values = {"double": float, "bigint": int, "date": datetime.date.fromisoformat, "text": str}
    rows = [
        [values[t](cell) if cell else None for cell, t in zip(row, TYPES.values(), strict=True)]
        for row in ROWS
    ]
    sheets = {
        "Data": [[], *([None, *row] for row in [HEADER, *rows])],
        "Titled": [["Report"], [], HEADER, *rows[:2], [], *rows[2:]],
    }
    return save_workbook(tmp_path, sheets)


def test_a_workbook_gives_its_first_sheet_with_cells_and_says_so(con, workbook):
    assert read(con, workbook) == read(con, workbook, decimal=",") == (TYPES, ROWS)
    assert 'Read sheet "Data". To read "Titled"' in sqlgain.rank(workbook, "y", db=con).notices[0]


def test_sheet_and_skip_find_a_table_in_a_workbook(con, workbook):
    with pytest.raises(SqlgainError, match=r'no sheet "Title"\. Closest: "Titled"'):
        read(con, workbook, sheet="Title")
    with pytest.raises(SqlgainError, match=r'no column "z".*--skip'):
        sqlgain.rank(workbook, "z", db=con, sheet="titled")
    assert read(con, workbook, sheet="titled", skip=1) == (TYPES, ROWS)


words = st.text("ab ,;\t\"'\\#{%é\n", max_size=5).map(lambda inner: f"w{inner}w")


@given(
    rows=st.lists(
        st.tuples(words, st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False)), max_size=6
    ),
    name=words,
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_a_csv_writer_writes_comes_back(
    con, tmp_path_factory, rows, name, delimiter, line_end
):
    rows = [*rows, ("w", 1, 0.5)]
    text = csv_text(rows, [name, "n", "x"], delimiter=delimiter, lineterminator=line_end)
    types, found = read(con, save(tmp_path_factory.mktemp("csv"), text))
    assert types == {name: "text", "n": "bigint", "x": "double"}
    assert [(word, int(n), float(x)) for word, n, x in found] == rows
