"""The dbt macros that word a result say what Python says. These need no dbt."""

import re
from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest

from sqlgain.change.periods import _defining_columns
from sqlgain.io.columns import canonical, canonical_cuts
from sqlgain.markup.phrases import choice_text, range_text
from sqlgain.templates import macros

FOLDER = Path(__file__).parents[2] / "sql" / "dbt"


class Returned(Exception):
    pass


class DbtMacros:
    """Those of two files, and the shared ones."""

    def __init__(self):
        def return_(value):
            raise Returned(value)

        text = "".join(
            (FOLDER / name).read_text("utf-8") for name in ("wording.sql", "periods.sql")
        )
        names = {"sqlgain": self, "return": return_, "modules": {"re": re}}
        self._own = jinja2.Environment(extensions=["jinja2.ext.do"]).from_string(text, names).module

    def __getattr__(self, name):
        def call(*arguments):
            try:
                return getattr(self._own, name)(*arguments)
            except Returned as returned:
                return returned.args[0]

        return call if hasattr(self._own, name) else getattr(macros(), name)


@pytest.fixture(scope="module")
def dbt():
    return DbtMacros()


@pytest.mark.parametrize(
    ("low", "high", "type_"),
    [
        ("4", "5", "integer"),
        ("-123456", "2024", "bigint"),
        ("0.25", "12345.5", "double"),
        ("1.0000001", "1.0000002", "double"),
        ("-1e-07", "2e+20", "real"),
        ("-99999.99", "0", "decimal(8,2)"),
        ("2024-01-01", "2024-02-01", "date"),
        ("2024-01-01 10:00:00", "2024-01-01 10:30:15.25", "timestamp"),
        ("2024-01-01 10:00:00.5+00", "2024-01-01 10:00:00.75+00", "timestamptz"),
        ("2024-01-01 00:00:00+00", "infinity", "timestamptz"),
        ("09:00:00", "17:00:30", "time"),
        ("1 day", "2 days 01:00:00", "interval"),
    ],
)
def test_ranges(dbt, low, high, type_):
    for bounds in ((low, high), (None, high), (low, None)):
        assert dbt.range_text(*bounds, type_) == range_text(*bounds, type_)


@pytest.mark.parametrize("count", [1, 2, 4, 7, 8, 1200])
def test_lists_of_values(dbt, count):
    values = ["a", "", " b", "missing", *map(str, range(count))][:count]
    assert dbt.choice_text(values, None) == choice_text(values, or_missing=False)


@pytest.mark.parametrize(
    ("label", "type_"),
    [
        ("3", "double"),
        ("1.5000000000000000E+00", "double"),
        ("-Infinity", "real"),
        ("1.50", "decimal(4,2)"),
        ("2024-01-01 10:00:00.000000", "timestamp"),
        ("2024-01-01 10:00:10.250000+00", "timestamptz"),
        ("1.0", "text"),
    ],
)
def test_values(dbt, label, type_):
    assert dbt.canonical(label, type_) == canonical(label, type_)


@pytest.mark.parametrize(
    ("cuts", "type_"),
    [
        ("[]", "double"),
        ("[3, 1.0E7]", "double"),
        ("[2.5E0, 9007199254740993]", "bigint"),
        ('["2024-01-01 10:00:00.000", "2024-01-02 10:00:00.500"]', "timestamp"),
    ],
)
def test_cuts(dbt, cuts, type_):
    assert dbt.canonical_cuts(cuts, type_) == canonical_cuts(cuts, type_)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Month = 1 and region = 'day'", "month = 2 AND region = 'day'"),
        ("month(day) = 1 -- region", "extract(month from day) = 2 /* region */"),
        ('"a""b" < date \'2024-01-01\'', "`region` = 'it''s month'"),
    ],
)
def test_the_columns_that_define_periods(dbt, before, after):
    names = ["month", "region", "day", "date", 'a"b']
    source = SimpleNamespace(columns=[SimpleNamespace(name=name) for name in names])
    found = set(dbt.defining_names(before, after)).intersection(names)
    assert found == _defining_columns(source, before, after)
