"""An identifier whose absence is written as a value, such as '' or 0."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import sqlgain
from sqlgain.engines.base import Engine
from tests.helpers import drawn
from tests.helpers.building import FIXTURES

pytestmark = pytest.mark.slow

PLACEHOLDERS = ["", " ", "none", "n/a", "UNKNOWN", "(not set)"]


def count(con, rule):
    return con.execute(f"select count(*) from t where {rule}").fetchone()[0]


def score_of(name, frame, **options):
    return next(s for s in sqlgain.rank(frame, "y", **options) if s.attribute == name)


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_scores_as_null_does(placeholder):
    found, expected = (score_of("mail", drawn.mails(0, p)) for p in (placeholder, None))
    assert (found.rank, found.note) == (1, "identifier")
    assert vars(found) == pytest.approx(vars(expected))


@pytest.mark.parametrize("placeholder", ["", "none"])
def test_no_result_names_a_value_and_rules_select_their_rows(con, placeholder):
    con.from_df(drawn.mails(1, placeholder).assign(late=lambda t: t.index % 2)).create("t")
    tree = sqlgain.grow("t", "y", db=con)
    bins = [b for b in sqlgain.breakdown("t", "y", db=con) if b.attribute == "mail"]
    segments = list(sqlgain.segments("t", "y", db=con))
    parts = sqlgain.compare("t", "y", db=con, before="late = 0", after="late = 1")
    assert tree.nodes[0].split_attribute == "mail"
    assert [b.bin for b in bins] == ["any value", "missing"]
    assert "mail is present" in segments[0].rule_text
    assert any(f'placeholder "{placeholder}" counts as missing' in n for n in tree.notices)
    for row in [*tree.nodes, *bins, *segments]:
        assert count(con, row.rule_sql) == row.row_count
    for part in parts:
        assert count(con, part.rule_sql) == part.rows_before + part.rows_after
    page = sqlgain.report("t", "y", db=con).html
    assert "example.org" not in f"{tree.to_json()} {bins} {segments} {list(parts)} {page}"


@pytest.mark.parametrize("share", [0.03, 0.2, 0.8])
def test_a_reference_that_only_one_class_has_is_a_leak(share):
    frame = drawn.noise(2, 2000, rate=share)
    frame["refund_ref"] = np.where(frame.y == "yes", "R" + frame.index.astype(str), "")
    best = sqlgain.rank(frame, "y")[0]
    assert (best.attribute, best.note) == ("refund_ref", "possible leak")


@pytest.mark.parametrize("rows", [900, 120_000], ids=["exact", "binned"])
@pytest.mark.parametrize("placeholder", [0, -1])
def test_a_numeric_key_has_a_placeholder_too(con, placeholder, rows):
    con.from_df(drawn.refund_numbers(0, placeholder, rows)).create("t")
    best = sqlgain.rank("t", "y", db=con)[0]
    assert (best.note, best.cuts) == ("possible leak", "[]")
    tree = sqlgain.grow("t", "y", db=con)
    assert [node.operator for node in tree.nodes] == [None, "is not null", "is null"]
    assert tree.evaluate("t", db=con).accuracy == 1


def test_an_amount_that_is_often_zero_is_still_cut():
    frame = drawn.refund_numbers(0).rename(columns={"refund_id": "amount"})
    assert json.loads(score_of("amount", frame).cuts)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_tailed_category_is_no_identifier(seed):
    draw = np.random.default_rng(seed)
    tiers = ["top"] * 900 + [f"mid{n % 20}" for n in range(400)] + [f"one{n}" for n in range(700)]
    for values in (draw.permutation(tiers), draw.zipf(1.3 + 0.2 * seed, 2000).astype(str)):
        frame = drawn.noise(seed, 2000).assign(town=values)
        assert score_of("town", frame).note != "identifier"


def test_a_dominant_value_among_rare_ones_is_a_category():
    frame = drawn.noise(0, 2000).assign(country=[f"C{n}" if n < 25 else "US" for n in range(2000)])
    score = score_of("country", frame)
    assert (score.note, score.missing_share) == (None, 0)


def test_an_identifier_with_two_placeholders_keeps_its_values_to_itself():
    frame = drawn.mails(0)
    frame.loc[(frame.mail == "") & (frame.index % 3 == 0), "mail"] = "n/a"
    assert score_of("mail", frame).note == "identifier"
    assert "example.org" not in sqlgain.report(frame, "y").html


@pytest.mark.parametrize("own_rows", [30, 120, 600])
def test_someones_repeated_address_is_no_placeholder(own_rows):
    mails = [f"p{max(n, own_rows)}@example.org" for n in range(2000)]
    frame = drawn.noise(0, 2000).assign(mail=mails)
    tree = sqlgain.grow(frame, "y")
    assert "example.org" not in f"{tree.to_json()} {tree.notices}"


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])
def test_a_stored_tree_reads_the_placeholder_as_missing(con, algorithm):
    con.from_df(drawn.refunds(0)[["refund_ref", "y"]].fillna("none")).create("t")
    sqlgain.grow("t", "y", db=con, algorithm=algorithm, into="tree")
    tree = sqlgain.load("tree", db=con)
    assert json.loads(tree.nodes[0].model)["format_version"] == 3
    assert count(con, f"y <> {tree.to_sql()}") == 0
    cases = {"'none'": "no", "null": "no", "'nan'::double": "no", "'new'": "yes", "7": "yes"}
    for value, expected in {**cases, "uuid()": "yes", "[1]": "yes"}.items():
        rows = sqlgain.query(f"select {value} as refund_ref")
        assert [row["prediction"] for row in tree.predict(rows, db=con)] == [expected]


def test_a_format_3_tree_predicts_as_it_always_did(con):
    con.execute((FIXTURES / "format_3.sql").read_text(encoding="utf-8"))
    scored = list(sqlgain.load("refund_tree", db=con).predict("claims", db=con))
    assert [row["prediction"] for row in scored] == [row["expected"] for row in scored] != []
    con.execute("""update refund_tree set model = replace(model, '"none"', '[7]')""")
    with pytest.raises(sqlgain.SqlgainError, match="malformed placeholder"):
        sqlgain.load("refund_tree", db=con)


@pytest.mark.parametrize("placeholder", ["none", "n/a", "-", " ", 0])
def test_a_file_is_scored_as_the_table_was(tmp_path, placeholder):
    frame = drawn.refund_numbers(0)
    if placeholder:
        frame["refund_id"] = [f"R{n}" if n else placeholder for n in frame.refund_id]
    frame.to_csv(tmp_path / "t.csv", index=False)
    for source in (frame, tmp_path / "t.csv"):
        tree = sqlgain.grow(source, "y")
        assert "7391" not in tree.to_json()
        assert tree.evaluate(tmp_path / "t.csv").accuracy == 1


def test_a_number_matches_its_placeholder_in_another_type():
    tree = sqlgain.grow(drawn.refund_numbers(0), "y")
    scored = tree.predict(pd.DataFrame({"refund_id": [0.0, np.nan, 5.0]}))
    assert [row["prediction"] for row in scored] == ["no", "no", "yes"]


def test_the_values_stay_in_the_engine(monkeypatch, tmp_path):
    fetched, run = [], Engine.run

    def watched(engine, *arguments):
        rows = run(engine, *arguments)
        fetched.extend(rows)
        return rows

    monkeypatch.setattr(Engine, "run", watched)
    url = f"sqlite:///{tmp_path / 't.sqlite'}"
    with closing(sqlite3.connect(tmp_path / "t.sqlite")) as con:
        drawn.mails(0, "none").to_sql("t", con, index=False)
        sqlgain.report("t", "y", db=url)
        for node in sqlgain.grow("t", "y", db=url).nodes:
            assert count(con, node.rule_sql) == node.row_count
    assert "none" in str(fetched)
    assert "example.org" not in str(fetched)
