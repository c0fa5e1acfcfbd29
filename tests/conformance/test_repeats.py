"""Every engine finds the same repeated rows, and holds out the same ones."""

import numpy as np
import pytest

import sqlgain
from sqlgain.prepare import patterns
from tests.conformance.comparing import assert_same_tree
from tests.helpers import drawn


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "times", "sign"),
    [([2, 9, 30, 40], 6, "share their target"), ([2, 3, 5, 4], np.arange(400) % 8 + 1, "lumps")],
    ids=["units", "lumps"],
)
def test_repeats_without_a_key_give_the_same_tree(site, monkeypatch, sizes, times, sign):
    # So that the search takes a slice, as it does of a large table.
    monkeypatch.setattr(patterns, "MOST_ROWS", 2000)
    people = drawn.coarse(0, 400, sizes, rate=0.2, effect=0.4)
    people["c2"] = people.c2.str[1:].astype(float).where(people.c2 != "v3") / 4
    frame = drawn.repeated(people, times, "wave")
    types = {**dict.fromkeys(frame, "varchar"), "c2": "double", "wave": "integer"}
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    site.create("waves", types, list(rows))
    try:
        tree = sqlgain.grow("waves", "y", db=site.db, holdout=0.2, max_depth=2)
    finally:
        site.run("drop table waves")
    assert_same_tree(tree, sqlgain.grow(frame, "y", holdout=0.2, max_depth=2))
    assert sign in tree.notices[0]
