"""What `replace` keeps or refuses on PostgreSQL. Each test's changes are rolled back."""

import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.conformance.test_faults import when_logged
from tests.conformance.test_transactions import NO_TARGET, rank

pytestmark = pytest.mark.servers


@pytest.fixture
def connection(postgres):
    """In a transaction that has made the result `ranking` and the role `analyst`."""
    with postgres.db.connect() as connection:
        connection.exec_driver_sql("create role analyst")
        rank(connection, "ranking")
        yield connection


PARTITIONED = """
    create table parent (like ranking) partition by list (rank);
    alter table parent attach partition ranking default"""
INHERITED = "create table parent (like ranking); alter table ranking inherit parent"


@pytest.mark.parametrize("family", [PARTITIONED, INHERITED], ids=["partitioned", "inherited"])
@pytest.mark.parametrize(("source", "into"), [("ranking", "parent"), ("parent", "ranking")])
def test_a_parent_or_a_child_is_never_replaced(connection, family, source, into):
    connection.exec_driver_sql(family)
    with pytest.raises(SqlgainError, match=r"cannot be replaced: it is a (parent|partition)"):
        sqlgain.rank(source, "attribute", db=connection, into=into, replace=True)
    assert connection.exec_driver_sql("select attribute from parent").all() == [("flag",)]


def test_a_result_is_replaced_unless_a_function_of_the_source_reads_it(connection):
    connection.exec_driver_sql("""
        create function first_of(name text) returns integer language plpgsql as $$
        declare answer integer;
        begin execute 'select 1 from ' || name || ' limit 1' into answer; return answer; end $$;
        create view innocent as select flag, first_of('numbers') from mixed;
        create view circular as select flag, first_of('rank' || 'ing') from mixed""")
    options = {"db": connection, "into": "ranking", "replace": True}
    with pytest.raises(SqlgainError, match="source reads"):
        sqlgain.rank("circular", NO_TARGET, **options)
    sqlgain.rank("innocent", "flag", **options)
    assert connection.exec_driver_sql("select attribute from ranking").all() == [("first_of",)]


def test_a_restricted_reader_stays_restricted(connection):
    run = connection.exec_driver_sql
    run("""
        grant select on ranking to analyst;
        alter table ranking enable row level security;
        create policy only_flag on ranking using (attribute = 'flag')""")
    sqlgain.rank("mixed", "Target", db=connection, into="ranking", replace=True)
    assert run("select count(*) from ranking").scalar() > 1
    run("set local role analyst")
    assert run("select attribute from ranking").all() == [("flag",)]


def test_a_writer_who_sees_only_some_rows_is_refused(connection):
    connection.exec_driver_sql("""
        grant all on ranking, mixed to analyst;
        grant create on schema public to analyst;
        alter table ranking enable row level security;
        set local role analyst""")
    with pytest.raises(SqlgainError, match="row-level security that applies to you"):
        rank(connection, "ranking", target=NO_TARGET)


@pytest.mark.parametrize(
    ("addition", "lost"),
    [
        ("grant select on ranking to analyst", "its grants"),
        ("grant select (gain) on ranking to analyst", "its grants"),
        ("alter default privileges grant select on tables to analyst", "its grants"),
        ("alter table ranking owner to analyst", "its owner"),
        ("alter table ranking enable row level security", "its row-level security"),
        ("create policy few on ranking using (rank < 3)", "policy few"),
        ("create view top as select gain from ranking", "view top"),
    ],
)
def test_other_columns_are_refused_if_something_would_be_lost(connection, addition, lost):
    connection.exec_driver_sql(addition)
    with pytest.raises(SqlgainError, match=f"would lose .*{lost}"):
        rank(connection, "ranking", target=NO_TARGET, by="order")


def test_grants_that_every_new_table_gets_do_not_stop_other_columns(connection):
    run = connection.exec_driver_sql
    run("alter default privileges grant select on tables to analyst")
    rank(connection, "shared")
    rank(connection, "shared", by="order")
    run("set local role analyst")
    assert run("select count(segment) from shared").scalar() > 1


def test_rows_that_fill_an_empty_result_during_a_run_are_replaced_too(postgres):
    rank(postgres.db, "contested")
    postgres.run("delete from contested")
    rival = "insert into contested (attribute) values ('order')"
    with when_logged("lock table", lambda: postgres.run(rival)):
        rank(postgres.db, "contested")
    assert postgres.run("select attribute from contested") == [("flag",)]
