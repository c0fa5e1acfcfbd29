"""A column that is mostly numbers or dates never becomes text in silence."""

import datetime
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.io import cells, delimited
from tests.helpers.files import csv_text, notices, read, read_column, save, save_workbook

AMOUNTS = [f"{n}.25" for n in range(60)]
DAYS = [str(datetime.date(2024, 1, 1) + datetime.timedelta(n)) for n in range(60)]


def column_file(folder, values):
    return save(folder, csv_text([[value, "a"] for value in values], ["x", "y"]))


@pytest.mark.parametrize(
    ("usual", "odd", "count"),
    [
        (AMOUNTS, "({}.50)", 40),
        (AMOUNTS, "{}.50-", 90),
        (AMOUNTS, "USD {}.50", 40),
        (AMOUNTS, "{}.5k", 40),
        ([f"{n}%" for n in range(60)], "{}", 30),
        ([f"{n % 24}:07:{n:02}" for n in range(60)], "{}:07:30", 90),
        (DAYS, "45{}", 40),
        (DAYS, "45{}", 90),
        ([f"13/01/20{n:02}" for n in range(60)], "45{}", 40),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else None,
)
def test_many_odd_cells_are_named(con, tmp_path, usual, odd, count):
    values = [*usual, *(odd.format(100 + n) for n in range(count))]
    with pytest.raises(SqlgainError, match=r'column "x" holds \w+, but also has ".*--nominal'):
        read_column(con, tmp_path, values)
    assert read_column(con, tmp_path, values, nominal=["x"]) == ("text", values)


@pytest.mark.parametrize("large_bytes", [0, delimited.LARGE_BYTES])
def test_thousands_of_odd_cells_ahead_of_the_numbers_are_named(
    con, tmp_path, monkeypatch, large_bytes
):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_bytes)
    monkeypatch.setattr(cells, "SAMPLE_ROWS", 2100)
    values = [*(f"USD {n}.5" for n in range(2100)), *(f"{n}.5" for n in range(3000))]
    with pytest.raises(SqlgainError, match=r'holds numbers, but also has "USD 0\.5"'):
        read_column(con, tmp_path, values)


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ([f"PC {n}" if n % 4 == 0 else str(n) for n in range(100, 160)], "PC 100"),
        ([f"({n}.50)" for n in range(10, 40)], "(10.50)"),
        ([*AMOUNTS, "007"], "007"),
    ],
    ids=["tickets", "no plain number", "a code among amounts"],
)
def test_what_may_be_codes_is_text_with_a_notice(con, tmp_path, values, named):
    path = column_file(tmp_path, values)
    assert read(con, path)[0]["x"] == "text"
    (notice,) = notices(con, path)
    assert notice.startswith('Read "x" as text')
    assert f'"{named}"' in notice
    assert notices(con, path, nominal=("x",)) == notices(con, path, exclude=("x",)) == []


def test_a_workbooks_durations_of_over_a_day_are_named(con, tmp_path):
    rows = [[datetime.timedelta(hours=n, seconds=30), "a"] for n in range(12, 42)]
    with pytest.raises(SqlgainError, match='holds times, but also has "24:00:30"'):
        read(con, save_workbook(tmp_path, {"Data": [["x", "y"], *rows]}))


@pytest.mark.parametrize(("usual", "type_"), [("1.5", "double"), ("red", "text")])
def test_error_cells_are_missing_and_counted(con, tmp_path, usual, type_):
    values = [usual, "#DIV/0!", "#N/A", "#DIV/0!"]
    assert read_column(con, tmp_path, values) == (type_, [usual, "", "", ""])
    assert notices(con, column_file(tmp_path, values)) == [
        'Read error cells such as "#DIV/0!" as missing: 3 in "x".'
    ]


def test_a_frames_numbers_among_dates_are_named(con):
    frame = pd.DataFrame({"x": [datetime.datetime(2024, 1, 2), 45294], "y": ["a", "b"]})
    with pytest.raises(SqlgainError, match=r'column "x" mixes .*"2024-01-02'):
        sqlgain.rank(frame, "y", db=con)


def sqlite_file(folder, declared, values):
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database, database:
        database.execute(f"create table t(x {declared}, z, y)")
        rows = [(value, n % 3, "ab"[n % 2]) for n, value in enumerate(values)]
        database.executemany("insert into t values (?, ?, ?)", rows)
    return folder / "shop.sqlite"


@pytest.mark.parametrize("odd", [[""], [f"({n}.50)" for n in range(40)]], ids=["empty", "many"])
def test_text_among_sqlites_numbers_is_named(tmp_path, odd):
    db = sqlite_file(tmp_path, "real", [*map(float, AMOUNTS), *odd])
    for options in ({}, {"numeric": ["x"]}):
        with pytest.raises(
            SqlgainError, match=r'column "x" holds numbers, but also has the text "'
        ):
            sqlgain.rank("t", "y", db=db, **options)
    assert len(sqlgain.rank("t", "y", db=db, nominal=["x"])) == 2
    assert len(sqlgain.rank("t", "y", db=db, exclude=["x"])) == 1


def test_sqlites_few_numbers_and_words_are_labels(tmp_path):
    db = sqlite_file(tmp_path, "integer", [2, 3, 4, "5more"] * 5)
    (score,) = sqlgain.rank("t", "y", db=db, columns=["x"])
    assert (score.kind, score.distinct_values) == ("nominal", 4)
