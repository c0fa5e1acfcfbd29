"""Rankings by segment, and columns that give the target away."""

import logging
from dataclasses import replace

import pytest

import sqlgain
from sqlgain.cli import main


@pytest.fixture
def sales(con):
    """The target follows `a` in the north, `x` in the south, and neither where region is NULL."""
    con.execute("""create table sales as
        select *, case region when 'north' then a = 'a0' when 'south' then x > 30
            when '' then a = 'a1' else i % 7 < 3 end as y
        from (
            select i, ['north', 'south', '', null][i % 4 + 1] as region, 'a' || i % 3 as a,
                (i * 37 % 101) / 2 as x, date '2024-01-01' + (i % 2)::int as day
            from range(400) as t(i))""")
    return con


@pytest.mark.parametrize(
    ("by", "segments"),
    [("region", ["", "north", "south", None]), ("day", ["2024-01-01", "2024-01-02"])],
)
def test_a_segment_is_ranked_as_if_its_rows_were_the_table(sales, by, segments):
    ranking = sqlgain.rank("sales", "y", db=sales, by=by, columns=["a", "x"])
    assert [score.segment for score in ranking[::2]] == segments
    for segment in segments:
        where = f"{by} is null" if segment is None else f"{by} = '{segment}'"
        alone = sqlgain.rank("sales", "y", db=sales, where=where, columns=["a", "x"])
        found = [vars(score) for score in ranking if score.segment == segment]
        assert found == [pytest.approx(vars(replace(score, segment=segment))) for score in alone]


def test_segments_have_their_own_winners_in_the_stored_table(sales):
    sqlgain.rank("sales", "y", db=sales, by="region", columns=["a", "x"], into="ranked")
    winners = dict(sales.sql("select segment, attribute from ranked where rank = 1").fetchall())
    assert (winners["north"], winners["south"]) == ("a", "x")


def test_segments_cost_no_more_scans_than_one_ranking(sales, caplog):
    def scans(**options):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "sqlgain.sql"):
            sqlgain.rank("sales", "y", db=sales, columns=["a", "x"], **options)
        return sum(message.count('"sales"') for message in caplog.messages)

    assert 0 < scans(by="region") <= scans()


def test_the_command_heads_each_segment(sales, tmp_path, capsys):
    sales.table("sales").write_parquet(str(tmp_path / "sales.parquet"))
    main(["rank", str(tmp_path / "sales.parquet"), "--target", "y", "--by", "region"])
    assert {"region = north", "region is missing"} <= set(capsys.readouterr().out.splitlines())


def outcomes(column, rows=1000):
    return sqlgain.query(f"""select i % 3 as other, {column} as suspect, y
        from (select i, i % 5 = 0 as y from range({rows}) as t(i))""")


@pytest.mark.parametrize(
    "column",
    [
        "case when y then 'closed' else 'open' end",
        "case when y then date '2024-01-01' + i::int end",
        "case when y then i + 0.5 else -i end",
        "y <> (i < 4)",
        "(y::int + 2 * (i % 4))::varchar",
    ],
)
def test_a_column_that_all_but_determines_the_target_is_a_possible_leak(column):
    source = outcomes(column)
    notes = {score.attribute: score.note for score in sqlgain.rank(source, "y")}
    assert notes["suspect"] == "possible leak" != notes["other"]
    assert sqlgain.select(source, "y")[0].note == "possible leak"
    # C4.5 shares out missing values, so it cannot use a leak that lies in being missing.
    for algorithm in ("auto", "id3") if "date" in column else ("auto", "id3", "c45"):
        [notice] = sqlgain.grow(source, "y", algorithm=algorithm).notices
        assert notice.startswith('Possible leak: "suspect"')


@pytest.mark.parametrize(
    ("column", "rows"), [("y <> (i % 13 = 0)", 1000), ("'#' || i", 1000), ("y", 15)]
)
def test_a_strong_column_an_identifier_or_a_handful_of_rows_is_no_leak(column, rows):
    source = outcomes(column, rows)
    assert "possible leak" not in [score.note for score in sqlgain.rank(source, "y")]
    assert not any("leak" in notice for notice in sqlgain.grow(source, "y").notices)
