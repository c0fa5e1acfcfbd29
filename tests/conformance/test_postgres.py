"""PostgreSQL's own types, rights, transactions and settings."""

import traceback
from datetime import date

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.comparing import assert_same_records, assert_same_tree
from tests.conformance.test_faults import STUMP, when_logged

pytestmark = pytest.mark.servers

UNUSUAL = {
    "DateStyle": "German, DMY",
    "extra_float_digits": "-3",
    "standard_conforming_strings": "off",
    "TimeZone": "Asia/Kathmandu",
}


def test_the_callers_transaction_and_settings_are_left_as_found(postgres, duck):
    with postgres.db.connect() as connection:
        run = connection.exec_driver_sql
        run("create table pending as select * from mixed")
        for name, value in UNUSUAL.items():
            run(f"set {name} = '{value}'")
        before = run("show all").all()
        with pytest.raises(SqlgainError, match="division by zero"):
            sqlgain.grow("pending", "Target", db=connection, where="1 / (flag - flag) = 1")
        tree = sqlgain.grow("pending", "Target", db=connection, into="pending_tree", max_depth=4)
        assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, max_depth=4))
        assert run("show all").all() == before
        assert run("select count(*) from pending_tree").scalar() == len(tree.nodes)
        connection.rollback()
    assert not {"pending", "pending_tree"} & postgres.table_names()


@pytest.mark.parametrize("level", ["AUTOCOMMIT", "READ COMMITTED"])
def test_outside_a_transaction_the_result_is_committed(postgres, level):
    with postgres.db.connect().execution_options(isolation_level=level) as connection:
        sqlgain.rank("mixed", "Target", db=connection, columns=["flag"], into=level)
        assert level in postgres.table_names()
        assert not connection.in_transaction()


def test_rows_written_during_a_run_are_not_seen(postgres, duck):
    postgres.run("create table changing as select * from large")
    with when_logged(
        "as slot", lambda: postgres.run("update changing set y = 1 - y, colour = 'x'")
    ):
        tree = sqlgain.grow("changing", "y", db=postgres.db, max_depth=2)
    assert_same_tree(tree, sqlgain.grow("large", "y", db=duck.db, max_depth=2))


@pytest.fixture(scope="module")
def reader(postgres):
    """The URL of a user who can only select, and make tables in the schema `scratch`."""
    postgres.run("""
        revoke temporary on database postgres from public;
        create user reader password 'reading';
        grant select on mixed, large to reader;
        create schema scratch authorization reader
    """)
    return postgres.db.url.set(username="reader", password="reading").render_as_string(False)


@pytest.mark.parametrize("scratch_schema", [None, "scratch"])
def test_a_user_without_temporary_tables_ranks_and_grows(postgres, duck, reader, scratch_schema):
    for table, target in [("mixed", "Target"), ("large", "y")]:
        ours = {"db": reader, "scratch_schema": scratch_schema}
        expected = sqlgain.rank(table, target, db=duck.db)
        assert_same_records(sqlgain.rank(table, target, **ours), expected, postgres)
        expected = sqlgain.grow(table, target, db=duck.db, max_depth=3)
        assert_same_tree(sqlgain.grow(table, target, max_depth=3, **ours), expected)
    with pytest.raises(SqlgainError, match="permission denied for schema public"):
        sqlgain.grow("mixed", "Target", into="public.tree", **ours)
    assert not [name for name in postgres.table_names() if name.startswith("sqlgain_")]


def test_a_user_with_rights_on_some_columns_reads_those(postgres, duck, reader):
    postgres.run("""
        create table guarded as select * from mixed;
        grant select (flag, "Target") on guarded to reader""")
    options = {"where": "flag is not null", **STUMP}
    tree = sqlgain.grow("guarded", "Target", db=reader, **options)
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, **options))
    assert tree.predict("guarded", db=reader).columns[:3] == ("flag", "Target", "prediction")
    ranking = sqlgain.rank("guarded", "Target", db=reader)
    assert [score.attribute for score in ranking] == ["flag"]
    assert any("no right to read" in notice for notice in ranking.notices)


def test_a_read_only_transaction_grows_a_whole_tree(postgres, duck):
    with postgres.db.connect().execution_options(postgresql_readonly=True) as connection:
        tree = sqlgain.grow("mixed", "Target", db=connection, algorithm="c45")
        with pytest.raises(SqlgainError, match="read-only"):
            sqlgain.grow("mixed", "Target", db=connection, into="refused")
    assert_same_tree(tree, sqlgain.grow("mixed", "Target", db=duck.db, algorithm="c45"))


@pytest.mark.parametrize(
    ("type_", "low", "high"),
    [
        ("mood", "glad", "sad"),
        ("positive", "1", "3"),
        ("char(4)", "a", "b"),
        ("numeric", "1.5", "Infinity"),
        ("uuid", "00000000-0000-0000-0000-00000000000a", "00000000-0000-0000-0000-00000000000b"),
        ("timestamptz", "2024-03-01 10:00:00.5+00", "infinity"),
        ("time", "09:00:00", "09:00:00.25"),
        ("interval", "1 day", "30 days 02:00:00"),
    ],
)
def test_its_own_types_are_tests_and_classes(postgres, type_, low, high):
    with postgres.db.connect() as connection:
        connection.exec_driver_sql(f"""
            create type mood as enum ('sad', 'glad');
            create domain positive as integer check (value > 0);
            create table typed as select x::{type_} as x, x::{type_} as y, array[1] as nested
            from unnest(array['{low}', '{high}']) as x, generate_series(1, 10)
        """)
        tree = sqlgain.grow("typed", "y", db=connection)
        assert list(tree.model.classes) == [low, high]
        assert tree.evaluate("typed", db=connection).accuracy == 1
        assert [score.gain for score in sqlgain.rank("typed", "y", db=connection)] == [1, 0]


def test_the_extremes_of_a_double_neither_overflow_nor_underflow(postgres):
    extremes = "'-1.7e308', '0', '5e-324', '1e-323', '1.79e308'"
    source = sqlgain.query(f"""
        select x, x::text as y from unnest(array[{extremes}]::float8[]) as x, generate_series(1, 30)
    """)
    assert sqlgain.rank(source, "y", db=postgres.db)[0].conditional_entropy == 0
    assert sqlgain.grow(source, "y", db=postgres.db).evaluate(source, db=postgres.db).accuracy == 1


def test_collated_columns_are_taken_exactly_as_stored(postgres):
    with postgres.db.connect() as connection:
        connection.exec_driver_sql("""
            create collation blind
                (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            create type size as enum ('small');
            create table collated as
            select x collate blind as blind, x::varchar collate "POSIX" as own,
                'small'::size, x as y
            from unnest(array['a', 'A']) as x, generate_series(1, 20)
        """)
        ranking = sqlgain.rank("collated", "y", db=connection)
        assert {s.attribute: s.gain for s in ranking} == {"blind": 1, "own": 1, "size": 0}
        tree = sqlgain.grow("collated", "y", db=connection, columns=["blind"])
        assert tree.evaluate("collated", db=connection).accuracy == 1
        assert sqlgain.entropy("collated", "blind", db=connection) == pytest.approx(1)


def test_a_sql_ascii_database_is_read_and_written(postgres):
    with postgres.db.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(
            "create database ascii encoding 'SQL_ASCII' locale 'C' template template0"
        )
    url = postgres.db.url.set(database="ascii").render_as_string(False)
    rows = sqlgain.query(
        "select x, x as y from unnest(array['é', 'e']) as x, generate_series(1, 20)"
    )
    sqlgain.grow(rows, "y", db=url, into="tree")
    scored = sqlgain.load("tree", db=url).predict(rows, db=url)
    assert {(row["x"], row["prediction"]) for row in scored} == {("é", "é"), ("e", "e")}


def test_times_that_python_lacks_pass_through_predict_as_text(postgres):
    tree = sqlgain.grow("mixed", "Target", db=postgres.db, **STUMP)
    rows = sqlgain.query("""
        select 1 as flag, timestamp 'infinity' as a, timestamptz '-infinity' as b,
            date '0044-03-15 BC' as c, time '24:00' as d, array[date 'infinity'] as e,
            date '2024-02-29' as f""")
    (row,) = tree.predict(rows, db=postgres.db)
    expected = [
        "infinity",
        "-infinity",
        "0044-03-15 BC",
        "24:00:00",
        ["infinity"],
        date(2024, 2, 29),
    ]
    assert [row[name] for name in "abcdef"] == expected


def test_a_column_name_that_would_be_cut_is_refused(postgres):
    rows = sqlgain.query("select n, repeat('é', 26) || mod(n, 2) as y from numbers")
    tree = sqlgain.grow(rows, "y", db=postgres.db, max_depth=0)
    for options in ({"probabilities": True}, {"prefix": "p" * 54}):
        with pytest.raises(SqlgainError, match=r"cut the column name .* to 63 bytes"):
            tree.predict(rows, db=postgres.db, into="long_names", **options)
    assert "long_names" not in postgres.table_names()
    scored = tree.predict(rows, db=postgres.db, probabilities=True)
    assert scored[0][f"probability_{'é' * 26}1"] == pytest.approx(0.5, abs=1e-5)


def test_a_view_may_still_look_rows_up_by_an_index(postgres):
    rows = sqlgain.query("select 1 as x, current_setting('enable_nestloop') as y")
    assert list(sqlgain.grow(rows, "y", db=postgres.db).model.classes) == ["on"]


def test_no_output_holds_the_password(postgres, caplog):
    caplog.set_level("DEBUG")
    password = postgres.db.url.password
    url = postgres.url.replace("postgresql+psycopg", "postgres")
    shown = [sqlgain.grow("mixed", "Target", db=url, **STUMP).to_json()]
    for db in (url + "_absent", url.replace(password, password + "x"), url + "?sslmode=mistyped"):
        with pytest.raises(SqlgainError, match="Cannot connect") as raised:
            sqlgain.rank("mixed", "Target", db=db)
        assert raised.value.__context__ is None
        shown += traceback.format_exception(raised.value)
    assert password not in "".join(shown) + caplog.text
