"""Every kind of source is read as the same rows in a table would be."""

import sys
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.files import read, save

DATA = {
    "shade": ["red", None, "blue", "red", "blue", None] * 4,
    "size": [1.5, float("nan"), 7.0, 2.5, None, 9.0] * 4,
    "y": ["a", "b", "b", "a", "b", "b"] * 4,
}
SOURCES = {
    "view": lambda con: "shown",
    "query": lambda con: sqlgain.query("select * from t;"),
    "relation": lambda con: con.table("t"),
    "pandas": lambda con: pd.DataFrame(DATA),
    "pandas objects": lambda con: pd.DataFrame(DATA, dtype=object, index=[0] * 24),
    "pandas nullable": lambda con: pd.DataFrame(DATA).convert_dtypes()[::-1],
    "pandas categorical": lambda con: pd.DataFrame(DATA).astype({"shade": "category"})[::-1],
    "pandas sparse": lambda con: pd.DataFrame(DATA).astype({"size": pd.SparseDtype(float)}),
    "pandas subclass": lambda con: type("Mine", (pd.DataFrame,), {})(DATA),
    "polars": lambda con: pl.DataFrame(DATA),
    "polars categorical": lambda con: pl.DataFrame(DATA).cast({"shade": pl.Categorical}),
    "polars lazy": lambda con: pl.LazyFrame(DATA),
    "arrow": lambda con: pa.table(DATA),
    "arrow batch": lambda con: pa.record_batch(DATA),
    "arrow reader": lambda con: pa.table(DATA).to_reader(max_chunksize=5),
    "arrow dataset": lambda con: pyarrow.dataset.dataset(pa.table(DATA)),
    "arrow scanner": lambda con: pyarrow.dataset.dataset(pa.table(DATA)).scanner(),
}


@pytest.fixture
def con(con):
    con.from_arrow(pa.table(DATA)).create("t")
    con.execute("create view shown as from t")
    return con


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_every_source_gives_the_rows_of_the_table(con, make):
    def rows(source):
        return sorted([cell.replace("nan", "") for cell in row] for row in read(con, source)[1])

    assert rows(make(con)) == rows("t")


@pytest.mark.parametrize("kind", ["pandas categorical", "polars lazy", "arrow reader"])
def test_frames_rank_and_score_like_a_table(con, kind):
    make = SOURCES[kind]
    gains = [[s.gain for s in sqlgain.rank(source, "y", db=con)] for source in (make(con), "t")]
    assert gains[0] == pytest.approx(gains[1])
    tree = sqlgain.grow(make(con), "y", db=con, algorithm="c45")
    assert tree.evaluate(make(con), db=con) == tree.evaluate("t", db=con)
    assert con.execute(
        "select table_name from information_schema.tables order by 1"
    ).fetchall() == [
        ("shown",),
        ("t",),
    ]


@pytest.mark.parametrize("kind", ["view", "query", "relation", "pandas"])
@pytest.mark.parametrize("options", [{"null": ["NA"]}, {"skip": 0}, {"encoding": "utf-8"}])
def test_file_options_are_refused_for_other_sources(con, kind, options):
    with pytest.raises(SqlgainError, match=f"--{next(iter(options))}.* does not apply to a"):
        sqlgain.rank(SOURCES[kind](con), "y", db=con, **options)


def test_tables_and_frames_are_taken_exactly_as_stored(con):
    cells = ["1", " 1", "NA", "oops", "é", "e\u0301"]
    frame = pd.DataFrame({"x": cells})
    con.from_df(frame).create("stored")
    assert read(con, "stored") == read(con, frame) == ({"x": "text"}, [[cell] for cell in cells])


def test_a_table_is_not_hidden_by_a_file_with_no_extension(con, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, "y\na\n", "t")
    assert sqlgain.entropy("t", "y", db=con) == pytest.approx(0.918296)
    assert sqlgain.entropy(tmp_path / "t", "y", db=con) == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.Series([1]), "cannot be a Series"),
        ([1], "cannot be a list"),
        ("select * from t", "sqlgain.query"),
        ("s3://bucket/a.parquet", "cannot be a URL"),
    ],
    ids=["series", "list", "sql", "url"],
)
def test_other_things_are_refused(con, source, message):
    with pytest.raises(SqlgainError, match=message):
        sqlgain.rank(source, "y", db=con)


@pytest.mark.parametrize("sql", [3, None, " "])
def test_a_query_must_be_sql_text(sql):
    with pytest.raises(SqlgainError, match="takes SQL as text"):
        sqlgain.query(sql)


@pytest.mark.parametrize("kind", ["polars", "polars lazy"])
def test_polars_needs_no_pyarrow(con, kind, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.setattr(pl.DataFrame, "to_arrow", None)
    assert sqlgain.entropy(SOURCES[kind](con), "y", db=con) == pytest.approx(0.918296)


def test_a_name_that_duckdb_changed_is_not_taken_for_its_twin(con):
    with pytest.raises(SqlgainError, match='no column "Y"'):
        sqlgain.entropy(sqlgain.query('select y, shade as "Y" from t'), "Y", db=con)


def test_column_names_need_not_be_text(con):
    frame = pd.DataFrame(np.array([[0, 1, 0], [1, 1, 1]]))
    ranking = sqlgain.rank(frame, 2, db=con)
    assert [(score.attribute, score.gain) for score in ranking] == [("0", 1), ("1", 0)]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_names_that_differ_only_in_case_stay_apart(con, make):
    frame = make({"y": ["a", "a"], "Y": ["a", "b"]})
    assert (sqlgain.entropy(frame, "y", db=con), sqlgain.entropy(frame, "Y", db=con)) == (0, 1)


@pytest.mark.parametrize(
    ("usual", "late"), [(1, 2.6), (1, 2**40), (Decimal("1.5"), Decimal("2.625")), (None, 2.6)]
)
def test_python_objects_are_typed_from_every_row(con, usual, late):
    frame = pd.DataFrame({"x": [usual] * 30_001 + [late] + [usual] * 30}, dtype=object)
    assert read(con, frame)[1][30_001] == [str(late)]


def test_a_word_among_python_numbers_is_named(con):
    frame = pd.DataFrame({"x": [1, 2, "oops", None], "y": list("abab")})
    with pytest.raises(SqlgainError, match=r'column "x".*"oops".*--nominal'):
        sqlgain.rank(frame, "y", db=con)
    (score,) = sqlgain.rank(frame, "y", db=con, nominal=["x"])
    assert (score.distinct_values, score.missing_share) == (3, 0.25)


def test_categoricals_of_numbers_and_intervals_are_labels(con):
    codes = [3, 1, 2, None] * 5
    frame = pd.DataFrame(
        {
            "code": pd.Categorical(codes),
            "grade": pd.Categorical(codes, ordered=True),
            "band": pd.cut(pd.Series(codes), [0, 1, 2, 3]),
            "y": pd.Categorical([7, 7, 8, 9] * 5),
        }
    )
    scores = {s.attribute: (s.kind, s.missing_share) for s in sqlgain.rank(frame, "y", db=con)}
    assert scores == {
        "code": ("nominal", 0.25),
        "grade": ("numeric", 0.25),
        "band": ("nominal", 0.25),
    }
    tree = sqlgain.grow(frame, "y", db=con, algorithm="id3", columns=["code"])
    assert [repr(row["prediction"]) for row in tree.predict(frame[:4], db=con)] == list("7789")


@cache
def tree_on(column):
    return sqlgain.grow(pa.table(DATA), "y", algorithm="id3", columns=[column])


@pytest.mark.parametrize("column", ["shade", "size"])
@pytest.mark.parametrize(
    "make",
    [
        lambda name: pd.DataFrame({name: [None]}),
        lambda name: pd.DataFrame({name: [np.nan]}),
        lambda name: pl.DataFrame({name: [None]}),
        lambda name: pa.table({name: pa.array([None], pa.string())}),
    ],
    ids=["None", "NaN", "polars", "arrow"],
)
def test_a_frame_whose_column_is_empty_can_be_scored(con, column, make):
    (row,) = tree_on(column).predict(make(column), db=con)
    assert (row["prediction"], row["confidence"]) == ("b", 1)
