"""Rows to be scored are read as the tree's own were, and the rest of them is left as written."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.io import cells, delimited
from tests.helpers.files import csv_text, save, save_workbook


def with_columns(tree, columns):
    model = replace(tree.model, columns=columns)
    return sqlgain.Tree([replace(tree.nodes[0], model=model.to_json()), *tree.nodes[1:]])


def grown_on(folder, low, high, nominal=()):
    """A tree that predicts a for the cells `low`, and b for `high`."""
    rows = [[cell, "a"] for cell in low] + [[cell, "b"] for cell in high]
    rows *= 2
    path = save(folder, csv_text(rows, ["x", "y"]), "train.csv")
    return sqlgain.grow(path, "y", algorithm="id3", nominal=nominal)


def amounts(folder, form):
    return grown_on(folder, map(form.format, range(30, 41)), map(form.format, range(41, 50)))


def predicted(tree, folder, values):
    source = values if not isinstance(values, list) else save(folder, "\n".join(["x", *values]))
    return "".join(row["prediction"] for row in tree.predict(source))


def test_another_unit_is_refused(tmp_path):
    tree = amounts(tmp_path, "{} kg")
    assert (
        predicted(tree, tmp_path, ["35kg", "45kg"])
        == predicted(tree, tmp_path, ["35", "45"])
        == "ab"
    )
    with pytest.raises(SqlgainError, match='"x" is in "lb", but the tree was grown on "kg"'):
        predicted(tree, tmp_path, ["88 lb"])


@pytest.mark.parametrize("form", ["{}.1%", "0.{}1"])
def test_percentages_and_a_workbooks_fractions_take_the_same_branches(tmp_path, form):
    tree = amounts(tmp_path, form)
    book = save_workbook(tmp_path, {"Data": [["x"], [0.401], [0.411]]})
    assert predicted(tree, tmp_path, book) == predicted(tree, tmp_path, ["40.1%", "41.1%"]) == "ab"


@pytest.mark.parametrize(("form", "cell"), [("{}.1%", "40.1"), ("{}.1", "40.1%")])
def test_percentages_and_bare_points_are_not_mistaken_for_each_other(tmp_path, form, cell):
    with pytest.raises(SqlgainError, match=r'"40%" is read as 0\.4'):
        predicted(amounts(tmp_path, form), tmp_path, [cell])


def test_a_tree_that_knows_no_units_reads_percentages_as_it_grew_on_them(tmp_path):
    tree = amounts(tmp_path, "{}.1")
    tree = with_columns(tree, [replace(column, unit=None) for column in tree.model.columns])
    assert predicted(tree, tmp_path, ["40.1%", "41.1%"]) == "ab"


def test_spellings_are_merged_in_scoring_too(tmp_path):
    tree = grown_on(tmp_path, ["Yes", "Yes", "yes"], ["No"] * 5)
    typed = ["YES", "YES", "yes", "no"]
    assert predicted(tree, tmp_path, typed) == "aaab"
    assert predicted(tree, tmp_path, pd.DataFrame({"x": typed})) == "aaab"


def test_a_nominal_column_keeps_its_case_in_scoring(tmp_path):
    tree = grown_on(tmp_path, ["Yes"], ["No"] * 3, nominal=("x",))
    assert predicted(tree, tmp_path, ["Yes", "YES"]) == "ab"


def test_classes_are_matched_in_any_case_and_below_a_title(tmp_path):
    tree = sqlgain.grow(save(tmp_path, "x,y\np,Yes\nq,No\n"), "y", algorithm="id3")
    score = tree.evaluate(save(tmp_path, "Results\n\nx,y\np,YES\nq,no\nq,NA\n"))
    assert score.accuracy == 1


WRITTEN = {
    "phone": ["+447900120001", "+447900120002"],
    "seat": ["1A", "2A"],
    "version": ["1.10", "1.1"],
    "gene": ["1E5", "2"],
    "note": [" Yes ", "YES"],
    "score": ["NA", "#DIV/0!"],
    "day": ["31/01/2024", "1/2/2024"],
    "y": ["A", "?"],
}


@pytest.mark.parametrize("large", [False, True])
def test_predict_passes_unused_columns_through_as_written(tmp_path, monkeypatch, large):
    tree = amounts(tmp_path, "{}")
    if large:
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
        monkeypatch.setattr(cells, "SAMPLE_ROWS", 2)
    columns = {"x": [30, 49], "id": [1, 2], "price": [2.5, None], **WRITTEN}
    path = save(tmp_path, csv_text(zip(*columns.values(), strict=True), list(columns)))
    scored = tree.predict(path)
    assert [row["prediction"] for row in scored] == ["a", "b"]
    assert {name: [row[name] for row in scored] for name in columns} == columns
    assert [row["gene"] for row in tree.predict(path, where="gene > 10")] == ["1E5"]


def test_predict_keeps_jsons_numbers_and_text(tmp_path):
    records = [{"x": 30, "n": 2, "phone": "+4479"}, {"x": 49, "n": 2.5}]
    scored = amounts(tmp_path, "{}").predict(save(tmp_path, json.dumps(records), "rows.json"))
    assert [(row["n"], row["phone"]) for row in scored] == [(2, "+4479"), (2.5, None)]
