"""The caller's connection: its transaction, its settings, its other users."""

from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.shop import PEOPLE, before_statement, contents


@pytest.fixture
def con(con):
    con.execute(f"create table people as {PEOPLE}; create table log (entry int)")
    return con


def settings_of(con):
    return con.sql("select name, value from duckdb_settings()").fetchall()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("peple", {}, 'Closest: "people"'),
        ("people", {"columns": ["aeg"]}, 'Closest: "age"'),
        ("people", {"where": "agee > 3"}, 'no column "agee". Closest: "age"'),
        ("people", {"where": "age >"}, "malformed"),
        ("people", {"where": "nope(age)"}, "nope does not exist"),
        ("people", {"where": "true)) as a; commit; from (select (1"}, "more than one statement"),
        ("people", {"where": "false"}, "no rows"),
        ("people", {"into": "log"}, "already exists"),
        ("people", {"into": "nope.tree"}, "no schema"),
        ("people", {"into": "log", "replace": True, "where": "1 in (from log)"}, "source reads"),
        ("people", {"weight": "region"}, "cannot be the weight"),
        (sqlgain.query("from peple"), {}, "peple does not exist"),
        (sqlgain.query("delete from people"), {}, "malformed"),
        ("absent.csv", {}, "no file"),
    ],
)
def test_a_refusal_neither_commits_nor_aborts_the_transaction(con, source, options, message):
    before = contents(con)
    con.execute("begin; insert into log values (1)")
    with pytest.raises(SqlgainError, match=message):
        sqlgain.grow(source, "bought", db=con, **options)
    assert con.sql("from log").fetchall() == [(1,)]
    con.execute("rollback")
    assert contents(con) == before


@pytest.mark.parametrize("end", ["commit", "rollback"])
def test_into_is_part_of_the_open_transaction(con, end):
    con.execute("begin; insert into log values (1); delete from people where age = 20")
    tree = sqlgain.grow("people", "bought", db=con, into="tree")
    tree.predict("people", db=con, into="scored")
    assert tree.nodes[0].row_count == 117
    assert len(contents(con.cursor())) == 2
    con.execute(end)
    assert len(contents(con)) == (4 if end == "commit" else 2)


def test_an_aborted_transaction_is_named_and_left_to_the_caller(con):
    con.execute("begin")
    with pytest.raises(duckdb.Error):
        con.execute("select region::int from people").fetchall()
    with pytest.raises(SqlgainError, match="Roll it back"):
        sqlgain.rank("people", "bought", db=con)
    con.execute("rollback")


def test_a_closed_connection_is_an_error(con):
    con.close()
    with pytest.raises(SqlgainError, match="closed"):
        sqlgain.rank("people", "bought", db=con)


def test_a_half_fetched_result_does_not_block_a_run(con):
    expected = sqlgain.rank("people", "bought", db=con)
    con.execute("from range(1000000)").fetchone()
    assert sqlgain.rank("people", "bought", db=con) == expected


EVENTS = """
    select
        ['a', 'A', 'é', 'e', 'B', null][n % 6 + 1] as word,
        (['a', 'A'][n % 5 % 2 + 1])::enum ('a', 'A') as choice,
        'w' || ['x', 'X'][n // 150 % 2 + 1] || n % 150 as many,
        if(n % 11 = 0, null, n % 17) as amount,
        timestamptz '2024-03-01 00:00:00+00' + to_hours(n % 7) as seen,
        if(n % 6 = 0, 'y', if(n % 7 > 4 or n % 17 > 13 or n % 5 = 1, 'Y', 'n')) as outcome
    from range(600) as numbers (n)"""


def results(con, source="events"):
    """Everything that a user sees of a table, but for the spelling of SQL."""
    ranking = sqlgain.rank(source, "outcome", db=con, by="choice")
    seen = [(s.segment, s.attribute, round(s.gain, 9), s.distinct_values, s.cuts) for s in ranking]
    for options in [{"holdout": 0.2}, {"algorithm": "c45"}, {"columns": ["many"]}]:
        tree = sqlgain.grow(source, "outcome", db=con, max_depth=3, **options)
        score = tree.evaluate(source, db=con)
        by_sql = f"select count(*) from {source} where encode({tree.to_sql()}) = encode(outcome)"
        assert con.sql(by_sql).fetchall() == [(round(score.accuracy * 600),)]
        seen += [tree.to_text(9), score.accuracy, tree.holdout and tree.holdout.accuracy]
    return seen


@pytest.fixture(scope="module")
def usual():
    with duckdb.connect() as con:
        return results(con.execute(f"create table events as {EVENTS}"))


@pytest.mark.parametrize(
    "settings",
    [
        "default_collation = 'nocase.noaccent'",
        "TimeZone = 'Asia/Tokyo'",
        "integer_division = true; set default_null_order = 'nulls_first';"
        "set default_order = 'desc'; set ieee_floating_point_ops = false;"
        "set preserve_identifier_case = false; set errors_as_json = true",
    ],
    ids=["collation", "time zone", "others"],
)
def test_session_settings_change_no_result_and_are_left_as_found(con, usual, settings):
    con.execute(f"create table events as {EVENTS}; set {settings}")
    before = settings_of(con)
    assert results(con) == usual
    with pytest.raises(SqlgainError, match='There is no column "agee"'):
        sqlgain.rank("people", "bought", db=con, where="agee > 1")
    for source in ("people", con.table("people").df()):
        sqlgain.rank(source, "bought", db=con, into="ranking", replace=True)
    assert settings_of(con) == before


def test_collated_columns_are_taken_exactly_as_stored(con, usual):
    con.execute(f"""
        create table events (
            word text collate nocase.noaccent, choice text collate nocase, many text collate nocase,
            amount bigint, seen timestamptz, outcome text collate nocase
        );
        insert into events {EVENTS}""")
    assert results(con) == usual
    for node in sqlgain.grow("events", "outcome", db=con, columns=["word"]).nodes:
        count = con.sql(f"select count(*) from events where {node.rule_sql}").fetchall()
        assert count == [(node.row_count,)]


def test_a_relation_needs_no_db(con):
    before = contents(con)
    relation = con.table("people").filter("age > 25")
    expected = sqlgain.grow("people", "bought", db=con, where="age > 25")
    tree = sqlgain.grow(relation, "bought")
    assert tree.to_text() == expected.to_text()
    assert sqlgain.rank(relation, "bought") == sqlgain.rank(relation, "bought", db=con)
    assert tree.evaluate(relation).accuracy == 1
    assert all(row["prediction"] == row["bought"] for row in tree.predict(relation))
    assert sqlgain.load(tree.to_relation()).nodes == tree.nodes
    with pytest.raises(SqlgainError, match='no column "agee"'):
        sqlgain.rank(relation, "bought", where="agee > 1")
    assert contents(con) == before
    tree.predict(relation, into="scored")
    assert con.sql("select count(prediction) from scored").fetchall() == [(102,)]


def test_a_relation_of_another_connection_is_refused(con):
    with duckdb.connect() as other, pytest.raises(SqlgainError, match="its own connection"):
        sqlgain.rank(con.table("people"), "bought", db=other)


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["connection", "cursors", "path"])
def test_runs_in_threads_do_not_collide(tmp_path, sharing):
    path = tmp_path / "shop.duckdb"
    con = duckdb.connect(path).execute(f"create table people as {PEOPLE}")
    dbs = [{"connection": con, "cursors": con.cursor(), "path": path}[sharing] for _ in range(4)]
    if sharing == "path":
        con.close()

    def run(number):
        into = f"tree{number}" if number % 2 else None
        tree = sqlgain.grow(
            "people", "bought", db=dbs[number], where=f"age >= 2{number}", into=into
        )
        return (sqlgain.load(into, db=dbs[number]) if into else tree).nodes[0].row_count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(4))) == [120, 117, 114, 111]
    con.close()


def test_a_table_made_by_another_run_meanwhile_is_not_overwritten(con):
    with before_statement(0, None) as statements:
        sqlgain.rank("people", "bought", db=con, into="first")
    (writing,) = [n for n, sql in enumerate(statements, 1) if 'table "first"' in sql]

    def rival():
        con.cursor().execute("create table second as select 42")

    with before_statement(writing, rival), pytest.raises(SqlgainError, match="Another run"):
        sqlgain.rank("people", "bought", db=con, into="second")
    assert con.sql("from second").fetchall() == [(42,)]


CHANGES = {
    "new rows": "insert into people values (5, 'east', 'maybe'), (45, 'south', 'no')",
    "fewer rows": "delete from people where age % 3 = 0",
    "other classes": "update people set bought = if(age < 30, 'yes', 'no')",
    "other values": "update people set region = 'east', age = null where age > 50",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "copies"), [*((name, 1) for name in CHANGES), ("other values", 850)]
)
def test_a_source_that_changes_gives_the_tree_of_one_snapshot(con, change, copies):
    def restore():
        con.execute(f"""
            create or replace table people as
            select age::double as age, region, bought from ({PEOPLE}), range({copies})""")

    def grow():
        return sqlgain.grow("people", "bought", db=con, algorithm="id3", max_depth=1).to_text()

    restore()
    with before_statement(0, None) as statements:
        expected = grow()
    reading = [number for number, sql in enumerate(statements, 1) if '"people"' in sql]
    for number in reading[1:]:
        restore()
        with before_statement(number, lambda: con.cursor().execute(CHANGES[change])):
            assert grow() == expected
    assert len(contents(con.execute("truncate people"))) == 2


def test_the_memory_of_a_large_level_is_freed_within_the_transaction(con):
    con.execute("""create table large as
        select n % 101 as a, n % 103 as b, n % 101 + n % 103 > 100 as y from range(300000) t(n)""")

    def memory_kept(depth):
        con.execute("begin")
        sqlgain.grow("large", "y", db=con, max_depth=depth)
        ((kept,),) = con.sql("select sum(memory_usage_bytes) from duckdb_memory()").fetchall()
        con.execute("rollback")
        return kept

    # Four more levels would hold at least 12 bytes a row each.
    assert memory_kept(6) - memory_kept(2) < 4 * 8 * 300_000
