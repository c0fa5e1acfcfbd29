"""Every statement that reaches an engine has the comment that marks it as sqlgain's."""

import json
import sqlite3
from urllib.parse import parse_qsl, urlsplit
from urllib.request import urlopen

import pytest
import sqlalchemy

import sqlgain

MARK = "/* sqlgain */"


def use(db, into):
    tree = sqlgain.grow("mixed", "Target", db=db, columns=["order"], max_depth=1, into=into)
    tree.predict(sqlgain.query("select * from fresh"), db=db)


def assert_marked(statements):
    assert len(statements) > 10
    assert [sql for sql in statements if MARK not in sql] == []


def test_on_duckdb(duck):
    class Watched:
        def __getattr__(self, name):
            return getattr(duck.db, name)

        def execute(self, sql):
            statements.append(sql)
            return duck.db.execute(sql)

    statements = []
    use(Watched(), "marked")
    assert_marked(statements)


def test_on_sqlite(sqlite):
    class Cursor(sqlite3.Cursor):
        def execute(self, sql, *parameters):
            statements.append(sql)
            return super().execute(sql, *parameters)

    class Connection(sqlite3.Connection):
        def cursor(self):
            return super().cursor(Cursor)

    statements = []
    with sqlalchemy.create_engine(sqlite.url, connect_args={"factory": Connection}).connect() as db:
        statements.clear()
        use(db, "marked")
    assert_marked(statements)


@pytest.mark.servers
def test_on_postgres(postgres):
    import psycopg

    class Cursor(psycopg.Cursor):
        def execute(self, sql, *parameters, **keywords):
            statements.append(sql)
            return super().execute(sql, *parameters, **keywords)

    statements = []
    pool = sqlalchemy.create_engine(postgres.url, connect_args={"cursor_factory": Cursor})
    with pool.connect() as db:
        statements.clear()
        use(db, "marked")
    pool.dispose()
    assert_marked(statements)


@pytest.mark.servers
def test_on_trino(trino):
    history = "select query_id, query from system.runtime.queries"
    earlier = dict(trino.run(history))
    use(trino.db, "marked")
    assert_marked([sql for id_, sql in trino.run(history) if id_ not in earlier and sql != history])


@pytest.mark.servers
def test_on_spark(spark, monkeypatch):
    statements, original = [], spark.db.sql
    monkeypatch.setattr(spark.db, "sql", lambda sql: statements.append(sql) or original(sql))
    use(spark.db, "marked")
    assert_marked(statements)


@pytest.mark.warehouses
def test_on_bigquery(bigquery):
    bigquery.warehouse.jobs.clear()
    use(bigquery.db, "marked")
    assert_marked([job.sql for job in bigquery.warehouse.jobs.values()])


@pytest.mark.warehouses
def test_on_snowflake_where_a_leading_comment_would_be_dropped(snowflake):
    def received():
        address = dict(parse_qsl(urlsplit(snowflake.url).query))
        with urlopen("http://{host}:{port}/received".format(**address)) as response:
            return json.load(response)

    earlier = len(received())
    use(snowflake.db, "marked")
    statements = received()[earlier:]
    assert_marked(statements)
    assert all(sql.endswith(MARK) for sql in statements)
