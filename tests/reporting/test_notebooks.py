"""Results as HTML and as data frames."""

import subprocess
import sys
from dataclasses import asdict

import pyarrow as pa
import pytest

import sqlgain
from tests.helpers.pages import ODD_NAMES, Page, odd_table


@pytest.fixture(scope="module")
def results():
    table = odd_table()
    calls = (sqlgain.rank, sqlgain.select, sqlgain.pairs, sqlgain.grow)
    return {call.__name__: call(table, "<b>y") for call in calls}


@pytest.mark.parametrize("name", ["rank", "select", "pairs", "grow"])
def test_frames_hold_the_records(results, name):
    result = results[name]
    records = result.nodes if name == "grow" else result
    expected = [{c: asdict(record)[c] for c in records.columns} for record in records]
    assert expected
    assert result.to_arrow().to_pylist() == result.to_polars().to_dicts() == expected
    assert pa.Table.from_pandas(result.to_pandas()).to_pylist() == expected


@pytest.mark.parametrize("name", ["rank", "select", "pairs", "grow"])
def test_html_keeps_names_and_values_as_text(results, name):
    page = Page(results[name]._repr_html_())
    assert "<i>x</i>" in page.text
    assert page.count("i") == page.count("img") == page.count("script") == 0
    assert page.count("rect") > 0


def test_a_ranking_shows_a_row_per_column_and_a_selection_its_skipped_ones(results):
    header, *rows = Page(results["rank"]._repr_html_()).rows
    assert tuple(header) == results["rank"].columns
    assert [(r[1], r[3]) for r in rows] == [(s.attribute, f"{s.gain:.4f}") for s in results["rank"]]
    assert all(name in Page(results["select"]._repr_html_()).text for name in ODD_NAMES)


def test_a_tree_folds_at_each_split(results):
    tree = results["grow"]
    assert Page(tree._repr_html_()).count("details") == sum(not n.is_leaf for n in tree.nodes)


def test_long_results_are_cut_short(results):
    page = Page(results["grow"].predict(odd_table())._repr_html_())
    assert len(page.rows) == 61
    assert "The first 60 of 1,210 rows." in page.text


def test_a_missing_frame_library_is_named(results, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(sqlgain.SqlgainError, match="pip install polars"):
        results["rank"].to_polars()


def test_no_frame_library_is_needed():
    program = """
import sys
sys.modules.update(pandas=None, polars=None, pyarrow=None, numpy=None)
import sqlgain
source = sqlgain.query("select i % 2 as a, i % 4 as y from range(99) as t(i)")
print(sqlgain.rank(source, "y")._repr_html_(), sqlgain.grow(source, "y")._repr_html_())
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"<table>" in run.stdout and b"<details" in run.stdout
