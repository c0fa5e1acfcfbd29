"""Each engine as the suite sees it. Tables are loaded by the drivers, never by sqlgain."""

import json
import math
import sqlite3
import time
from contextlib import closing, contextmanager
from datetime import date
from decimal import Decimal
from typing import ClassVar

import duckdb
import pytest
import sqlalchemy

import sqlgain
from tests.conformance import tables


class Site:
    """`db` is what sqlgain is given, and `widest` is past the engine's limit on grouping sets."""

    quote = '"'
    #: Whether a column's name stays as it is written, and whether a result may change its columns.
    keeps_case = remakes_results = True
    #: Whether it can make working tables without a `scratch_schema`.
    has_working_tables = True
    types: ClassVar = {}
    schemas = ()
    #: A stand-in for a warehouse is slow with long statements. `large` may lack its later rows.
    is_stand_in, has_all_of_large = False, True

    def name(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def spelt(self, sql):
        """A query in DuckDB's SQL as this engine takes it."""
        return sql

    def query(self, sql):
        return sqlgain.query(self.spelt(sql))

    def need_all_of_large(self):
        if not self.has_all_of_large:
            pytest.skip("ZetaSQL takes minutes for each statement on 100,000 rows.")

    def in_view(self, table):
        """A table's name as a view must give it."""
        return table

    def definitions(self, columns):
        return ", ".join(f"{self.name(n)} {self.types.get(t, t)}" for n, t in columns.items())

    def create(self, table, columns, rows):
        self.run(f"create table {table} ({self.definitions(columns)})")
        self.insert(table, columns, rows)

    def fill(self):
        self.create("mixed", tables.MIXED_COLUMNS, tables.mixed_rows())
        self.create("fresh", tables.MIXED_COLUMNS, tables.mixed_rows(60, seed=3))
        self.create("numbers", *tables.NUMBERS)
        rows = len(tables.NUMBERS[1]) ** 2 if self.has_all_of_large else tables.FIRST_OF_LARGE
        large = tables.large_query(self.types.get("double", "double"), rows)
        self.run(f"create table large as {self.spelt(large)}")
        return self

    def create_schema(self, name):
        self.run(f"create schema {name}")
        self.schemas = (*self.schemas, name)

    def running(self):
        """How many statements the server is still working on."""
        return 0

    def wait_until_idle(self):
        deadline = time.monotonic() + 60
        while self.running():
            assert time.monotonic() < deadline
            time.sleep(0.1)


class DuckSite(Site):
    dialect = "duckdb"
    widest = 70

    def __init__(self):
        self.db = duckdb.connect()

    def run(self, sql, *parameters):
        return self.db.execute(sql, *parameters).fetchall()

    def insert(self, table, columns, rows):
        by_column = [list(values) for values in zip(*rows, strict=True)]
        # As text, because DuckDB takes a NaN parameter for NULL.
        texts = [
            [None if value is None else str(value) for value in values] for values in by_column
        ]
        self.run(f"insert into {table} select {', '.join(['unnest(?)'] * len(texts))}", texts)


class AlchemySite(Site):
    def __init__(self, url):
        self.url = url
        self.db = sqlalchemy.create_engine(url)

    @contextmanager
    def cursor(self):
        with closing(self.db.raw_connection()) as connection:
            yield connection.cursor()
            connection.commit()

    def run(self, sql, *parameters):
        with self.cursor() as cursor:
            cursor.execute(sql, *parameters)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


class AlchemyDuckSite(AlchemySite, DuckSite):
    def __init__(self, folder, path=None):
        super().__init__(f"duckdb:///{path or folder / 'main.duckdb'}")

    def table_names(self):
        return {name for (name,) in self.run("select table_name from duckdb_tables()")}


class SqliteSite(AlchemySite):
    dialect = "sqlite"
    widest = 510

    def __init__(self, folder, path=None):
        self.path, self._folder = path or folder / "main.sqlite", folder
        super().__init__(f"sqlite:///{self.path}")

    def insert(self, table, columns, rows):
        with self.cursor() as cursor:
            cursor.executemany(
                f"insert into {table} values ({', '.join('?' * len(columns))})",
                [[str(v) if isinstance(v, date | Decimal) else v for v in row] for row in rows],
            )

    def create_schema(self, name):
        def attach(connection: sqlite3.Connection, _):
            connection.execute(f"attach ? as {name}", [str(self._folder / "attached.sqlite")])

        sqlalchemy.event.listen(self.db, "connect", attach)
        self.db.dispose()

    def table_names(self):
        both = "select name from sqlite_master union all select name from sqlite_temp_master"
        return {name for (name,) in self.run(both)}


class PostgresSite(AlchemySite):
    dialect = "postgres"
    #: A table holds at most 1,600 columns, which is fewer than its 4,096 grouping sets.
    widest = 1_599
    types: ClassVar = {"double": "double precision"}

    def insert(self, table, columns, rows):
        with self.cursor() as cursor, cursor.copy(f"copy {table} from stdin") as copy:
            for row in rows:
                copy.write_row(row)

    def table_names(self):
        return {name for (name,) in self.run("select tablename from pg_tables")}

    def running(self):
        busy = "state <> 'idle' and backend_type = 'client backend' and pid <> pg_backend_pid()"
        return len(self.run(f"select pid from pg_stat_activity where {busy}"))


class TrinoSite(AlchemySite):
    has_working_tables = False
    dialect = "trino"
    widest = 2_050
    keeps_case = False
    types: ClassVar = {"timestamp": "timestamp(6)"}

    def run(self, sql):
        with self.cursor() as cursor:
            return [tuple(row) for row in cursor.execute(sql).fetchall()]

    def create(self, table, columns, rows):
        def text(value):
            if isinstance(value, float) and not math.isfinite(value):
                value = str(value).replace("inf", "Infinity").replace("nan", "NaN")
            return None if value is None else str(value)

        values = json.dumps([list(map(text, row)) for row in rows]).replace("'", "''")
        casts = ", ".join(
            f"cast(cells[{place}] as {self.types.get(type_, type_)}) as {self.name(name)}"
            for place, (name, type_) in enumerate(columns.items(), start=1)
        )
        cells = f"unnest(cast(json '{values}' as array(array(varchar)))) as given (cells)"
        self.run(f"create table {table} as select {casts} from {cells}")

    def table_names(self):
        return {name for (name,) in self.run("select table_name from information_schema.tables")}

    def running(self):
        busy = "state not in ('FINISHED', 'FAILED') and query not like '%runtime.queries%'"
        return len(self.run(f"select query_id from system.runtime.queries where {busy}"))


class SparkSite(Site):
    dialect = "spark"
    widest = 70
    quote = "`"
    types: ClassVar = {"varchar": "string", "timestamp": "timestamp_ntz"}

    def __init__(self, session, url):
        self.db, self.url = session, url

    def run(self, sql):
        return [tuple(row) for row in self.db.sql(sql).collect()]

    def create(self, table, columns, rows):
        import pyarrow

        arrays = [pyarrow.array(values) for values in zip(*rows, strict=True)]
        frame = self.db.createDataFrame(
            pyarrow.table(arrays, [f"_{n}" for n in range(len(arrays))])
        )
        casts = [frame[n].cast(self.types.get(t, t)) for n, t in enumerate(columns.values())]
        frame.select(casts).toDF(*columns).coalesce(2).write.saveAsTable(table)

    def table_names(self):
        return {name for _, name, _ in self.run("show tables")}

    def running(self):
        return len(self.db.sparkContext.statusTracker().getActiveJobsIds())
