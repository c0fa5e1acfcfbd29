"""Yes, yes and YES are one value in a file, and an error in a table's target."""

import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.io.spellings import check_class_spellings
from tests.helpers.files import csv_text, read, read_column, save

TYPED = ["Yes", "No", "yes", "no", "YES", "NO", "Yes", "No"]


def test_the_office_that_typed_an_answer_does_not_explain_it(con, tmp_path):
    rows = [[f"office {n // 2 % 3}", answer] for n, answer in enumerate(TYPED)] * 10
    ranking = sqlgain.rank(save(tmp_path, csv_text(rows, ["office", "y"])), "y", db=con)
    assert ranking[0].gain == pytest.approx(0)
    assert 'differ only in case in "y", such as "NO" with "No"' in ranking.notices[0]


def test_the_most_frequent_spelling_stands_for_all(con, tmp_path):
    assert read_column(con, tmp_path, TYPED) == ("text", ["Yes", "No"] * 4)
    assert read_column(con, tmp_path, ["ZÜRICH", "Zürich", " Zürich"])[1] == ["Zürich"] * 3


def test_a_nominal_column_keeps_its_case(con, tmp_path):
    assert read_column(con, tmp_path, TYPED, nominal=["x"]) == ("text", TYPED)


@pytest.mark.parametrize(("answers", "target"), [(["TRUE", "FALSE"], None), (["yes", "no"], "x")])
def test_na_beside_two_answers_is_missing(con, tmp_path, answers, target):
    path = save(tmp_path, "\n".join(["x", *answers, "NA"]))
    assert read(con, path, target)[1] == [[answers[0]], [answers[1]], [""]]


def test_classes_that_differ_only_in_case_are_named():
    check_class_spellings("y", ["it's", "No", "no", "AA", "Aa"])
    with pytest.raises(SqlgainError, match=r'Target "y" .*"YES", "Yes", "yes".*--nominal'):
        check_class_spellings("y", ["Yes", "yes", "YES", "No"])
