"""Identifiers, which a tree tests only for being present."""

import pytest

import sqlgain


def grow(con, reference="'r' || i", **options):
    con.execute(f"""
        create table t as
        select if(i % 3 = 0, {reference}, null) as refund_id, 'v' || i % 40 as shop,
            if(i % 3 = 0, 'yes', if(i % 40 < 4, 'maybe', 'no')) as y
        from range(1200) as r (i)
    """)
    return sqlgain.grow("t", "y", db=con, **options)


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45"])
def test_presence_is_worded_stored_and_scored(con, algorithm):
    grow(con, algorithm=algorithm, into="tree")
    tree = sqlgain.load("tree", db=con)
    present = tree.nodes[1]
    assert (present.operator, present.rule_text) == ("is not null", "refund_id is present")
    assert con.execute(f"select count(*) from t where {present.rule_sql}").fetchall() == [(400,)]
    assert "is <bdi>present" in tree._repr_html_()
    assert tree.evaluate("t", db=con).accuracy == 1
    assert not con.execute(f"from t where y <> {tree.to_sql()}").fetchall()


@pytest.mark.parametrize("algorithm", ["auto", "id3"], ids=["one expression", "joins"])
def test_an_identifier_may_come_in_any_type(con, algorithm):
    tree = grow(con, algorithm=algorithm)
    cases = {"7": "yes", "[1]": "yes", "null": "no", "null::int[]": "no", "'nan'::double": "no"}
    for value, expected in cases.items():
        rows = sqlgain.query(f"select {value} as refund_id, 'v9' as shop")
        assert [row["prediction"] for row in tree.predict(rows, db=con)] == [expected]


def test_a_file_lacks_a_numeric_identifier_where_it_says_na(con, tmp_path):
    tree = grow(con, "100000 + i")
    (tmp_path / "new.csv").write_text("refund_id,shop\n007,v9\nNA,v9\n,v9\nA-1,v9\n")
    scored = [(row["refund_id"], row["prediction"]) for row in tree.predict(tmp_path / "new.csv")]
    assert scored == [("007", "yes"), (None, "no"), (None, "no"), ("A-1", "yes")]
