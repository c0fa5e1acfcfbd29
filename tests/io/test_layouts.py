"""Tables laid out for people: titles, notes, merged cells, totals and ditto marks."""

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.io import cells, delimited
from tests.helpers.files import ROWS, TYPES, csv_text, notices, read, save, save_workbook

SALES = [[str(n), f"{n * 3}.5", "north" if n % 3 else "south", str(n % 2)] for n in range(1, 31)]
NAMES = ["id", "amount", "region", "y"]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    "title", ['The "big report\n\n', "Y\n", "Sales, 2024; final\nTarget:,y\n\n", "Report,,,,,\n"]
)
def test_title_lines_above_the_targets_name_are_skipped(con, tmp_path, title, delimiter):
    path = save(tmp_path, title + csv_text(delimiter=delimiter))
    assert read(con, path, target="y") == (TYPES, ROWS)
    assert sqlgain.rank(path, "y", db=con).notices[0].endswith("above the header.")


def test_a_value_that_is_spelt_as_the_target_is_no_header(con, tmp_path):
    path = save(tmp_path, ",x,y\n0,p,y\n1,q,n\n")
    assert list(read(con, path, target="y")[0]) == ["column1", "x", "y"]
    assert list(read(con, path, target="n")[0]) == ["column1", "x", "y"]


def test_the_sheet_with_the_target_is_read(con, tmp_path):
    sheets = {
        "Notes": [["Column", "Meaning"], ["y", "The outcome"]],
        "Data": [["Sales"], [], NAMES, *SALES],
    }
    path = save_workbook(tmp_path, sheets, merged=["A1:D1"])
    assert read(con, path, target="y")[1] == SALES
    assert 'Read sheet "Data". To read "Notes", set sheet (--sheet).' in notices(con, path, "y")


def test_a_cell_merged_over_rows_fills_them(con, tmp_path):
    rows = [[{0: "north", 50: "south"}.get(n), n] for n in range(101)]
    path = save_workbook(tmp_path, {"Data": [["region", "y"], *rows]}, ["A2:A51", "A52:A101"])
    assert [row[0] for row in read(con, path)[1]] == ["north"] * 50 + ["south"] * 50 + [""]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(
    "totals", [["Total", "1,410.00", "", "15"], ["", "", "", "15"], ["", "47.0", "All", "15"]]
)
def test_a_last_row_of_totals_is_skipped(con, tmp_path, monkeypatch, totals, large):
    if large:
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
        monkeypatch.setattr(cells, "SAMPLE_ROWS", 2)
    path = save(tmp_path, csv_text([*SALES, totals, [""] * 4], NAMES))
    assert read(con, path)[1] == SALES
    assert "Skipped the last row, which holds the totals of the others." in notices(con, path)


@pytest.mark.parametrize(
    "rows",
    [
        [*SALES, ["31", "9000.5", "Total", "1"]],
        [["1", "0.5", "north", "0"], ["2", "1.5", "north", "1"], ["3", "2.0", "south", "1"]],
        [[str(2**n), "0.5", "north", "0"] for n in range(50)],
    ],
    ids=["no sum", "sums by chance", "doubling"],
)
def test_a_last_row_of_data_is_kept(con, tmp_path, rows):
    assert read(con, save(tmp_path, csv_text(rows, NAMES)))[1] == rows


@pytest.mark.parametrize(
    ("column", "first", "last"), [(0, '"', '"'), (2, '"', '"'), (3, '"', '"'), (2, '"big', '5"')]
)
def test_two_stray_quotes_are_named_by_line(con, tmp_path, column, first, last):
    rows = [list(row) for row in SALES * 7]
    rows[3][column], rows[193][column] = first, last
    text = "\n".join(map(",".join, [NAMES, *rows]))
    with pytest.raises(SqlgainError, match=r"Line 5 .* not closed until line 195"):
        read(con, save(tmp_path, text))


def test_an_address_of_several_lines_is_one_cell(con, tmp_path):
    rows = [["1 High St,\nLeeds,\nUK", "a"], ["Flat 2, Low Rd\nYork", "b"]]
    assert read(con, save(tmp_path, csv_text(rows, ["address", "y"])))[1] == rows


def test_numbers_that_a_program_stored_have_a_decimal_point(con, tmp_path):
    book = save_workbook(tmp_path, {"Data": [["x"], [1.234], [987]]})
    records = save(tmp_path, '{"x": 1.234}\n{"x": 987}\n', "a.jsonl")
    assert read(con, book) == read(con, records) == ({"x": "double"}, [["1.234"], ["987.0"]])
