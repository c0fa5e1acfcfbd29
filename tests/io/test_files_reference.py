"""The reference files, read with no options, against Weka's scores."""

import pytest

import sqlgain
from tests.helpers import reference


@pytest.mark.parametrize("name", reference.NAMES)
def test_reference_files_rank_as_weka_ranks_them(name):
    known = reference.answers(name)
    path, target = reference.path_of(name), known["target"]
    scores = {score.attribute: score for score in sqlgain.rank(path, target, cuts="mdl")}
    for column in known["columns"]:
        score = scores[column["name"]]
        assert score.gain == pytest.approx(column["missing_separate"]["info_gain"], abs=1e-9)
        assert score.missing_share == pytest.approx(column["missing"] / known["rows"])
