"""The engines on which dbt stages its work, each empty and with its dbt profile."""

import os
from contextlib import contextmanager
from unittest import mock

from sqlalchemy import make_url

from tests.conformance.sites import SparkSite, TrinoSite
from tests.servers.loading import snowflake_rows
from tests.servers.snowflake import snowflake_server
from tests.servers.spark import QUICK_START, spark_server
from tests.servers.trino import trino_server


def _contents(con, table):
    columns = {name: type_.lower() for name, type_, *_ in con.sql(f"describe {table}").fetchall()}
    return columns, con.table(table).fetchall()


def _records(names, rows):
    return [dict(zip((name.lower() for name in names), row, strict=True)) for row in rows]


class Spark:
    name = "spark"
    schema = "default"

    def __init__(self, session, url):
        self.site = SparkSite(session, url)
        self.output = {
            "type": "spark",
            "method": "session",
            "host": "unused",
            "schema": self.schema,
            "threads": 2,
        }

    def run(self, sql):
        frame = self.site.db.sql(sql)
        return _records(frame.columns, frame.collect())

    def copy(self, con, table):
        self.site.create(table, *_contents(con, table))

    def table_names(self):
        return self.site.table_names()


class Trino:
    name = "trino"
    schema = "default"

    def __init__(self, url):
        self.site, parts = TrinoSite(url), make_url(url)
        self.output = {
            "type": "trino",
            "method": "none",
            "user": parts.username,
            "host": parts.host,
            "port": parts.port,
            "database": "memory",
            "schema": self.schema,
            "threads": 2,
        }

    def run(self, sql):
        with self.site.cursor() as cursor:
            rows = cursor.execute(sql).fetchall()
            return _records([column[0] for column in cursor.description], rows)

    def copy(self, con, table):
        self.site.create(table, *_contents(con, table))

    def table_names(self):
        return {name for (name,) in self.site.run("show tables")}


class BigQuery:
    """The profile has a token and a project, so that dbt looks for no credentials."""

    name = "bigquery"

    def __init__(self, url, warehouse):
        parts, self._warehouse = make_url(url), warehouse
        self._project, self.schema = parts.host, parts.database
        self.output = {
            "type": "bigquery",
            "method": "oauth-secrets",
            "token": "unused",
            "database": self._project,
            "schema": self.schema,
            "api_endpoint": parts.query["api_endpoint"],
            "job_retries": 0,
            "threads": 2,
        }
        self._answer, warehouse.answer = warehouse.answer, self._answer_dbt

    def _answer_dbt(self, method, path, query, body):
        """dbt also lists datasets and routines, and ends statements with a semicolon. Told a
        statement's type, it would ask for its result's table, which the stand-in does not keep."""
        if path == ["datasets"]:
            reference = {"projectId": self._project, "datasetId": self.schema}
            return {"datasets": [{"datasetReference": reference}]}
        if path[-1] == "routines":
            return {}
        if path == ["jobs"]:
            settings = body["configuration"]["query"]
            settings["query"] = settings["query"].strip().removesuffix(";")
        answer = self._answer(method, path, query, body)
        answer.get("statistics", {}).get("query", {}).pop("statementType", None)
        return answer

    def run(self, sql):
        from google.auth.credentials import AnonymousCredentials
        from google.cloud.bigquery import Client, QueryJobConfig

        options = {"api_endpoint": self.output["api_endpoint"]}
        client = Client(self._project, AnonymousCredentials(), client_options=options)
        job = client.query(sql, QueryJobConfig(default_dataset=f"{self._project}.{self.schema}"))
        return [dict(row) for row in job.result()]

    def copy(self, con, table):
        from tests.servers.googlesql import table_of

        columns, rows = _contents(con, table)
        columns = {name: type_.replace("bigint", "integer") for name, type_ in columns.items()}
        self._warehouse.tables[self._project, self.schema, table] = table_of(columns, rows)

    def table_names(self):
        return {name for *_, name in self._warehouse.tables}


class Snowflake:
    name = "snowflake"

    def __init__(self, connection, keywords):
        self._connection, self.schema = connection, keywords["schema"]
        login = {name: value for name, value in keywords.items() if name != "session_parameters"}
        self.output = {
            "type": "snowflake",
            "platform_detection_timeout_seconds": 0,
            "connect_retries": 0,
            "threads": 1,
            **login,
        }

    def run(self, sql):
        cursor = self._connection.cursor().execute(sql)
        return _records([column.name for column in cursor.description], cursor.fetchall())

    def copy(self, con, table):
        self.run(f"create table {table} as {snowflake_rows(*_contents(con, table))}")

    def table_names(self):
        return {row["name"].lower() for row in self.run(f"show terse objects in {self.schema}")}


@contextmanager
def bigquery():
    from tests.servers.bigquery import bigquery_server

    with bigquery_server() as (url, warehouse):
        yield BigQuery(url, warehouse)


@contextmanager
def snowflake():
    from snowflake.connector import connect

    with snowflake_server() as (_, keywords), connect(**keywords) as connection:
        yield Snowflake(connection, keywords)


@contextmanager
def spark():
    """dbt's session is one of Spark Connect, so that the tests share its Spark."""
    small = {"spark.sql.shuffle.partitions": "1", "spark.sql.adaptive.enabled": "false"}
    with (
        spark_server(settings={**QUICK_START, **small}) as (session, url),
        mock.patch.dict(os.environ, SPARK_REMOTE=url),
    ):
        yield Spark(session, url)


@contextmanager
def trino():
    with trino_server() as url:
        yield Trino(url)
