"""BigQuery and Snowflake as the suite sees them, be it the service or a stand-in."""

from contextlib import closing

from sqlgain.engines.bigquery_urls import client_for
from sqlgain.engines.snowflake import connection_for
from tests.conformance.sites import Site
from tests.servers import loading


class WarehouseSite(Site):
    remakes_results = False
    #: More than one scan counts.
    widest = 210

    def create(self, table, columns, rows):
        self.run(f"create table {table} as {self.rows_query(columns, rows)}")


class BigQuerySite(WarehouseSite):
    """`warehouse` is the stand-in, if that is what the URL names."""

    dialect = "bigquery"
    name = staticmethod(loading.bigquery_name)
    rows_query = staticmethod(loading.bigquery_rows)

    def __init__(self, url, warehouse=None):
        self.url, self.db, self.warehouse = url, client_for(url), warehouse
        self.is_stand_in, self.has_all_of_large = bool(warehouse), not warehouse
        self._dataset = self.db.default_query_job_config.default_dataset

    def spelt(self, sql):
        import sqlglot

        return sqlglot.transpile(sql, "duckdb", "bigquery")[0]

    def in_view(self, table):
        return f"`{self._dataset.project}`.{self._dataset.dataset_id}.{table}"

    def run(self, sql):
        return [tuple(row) for row in self.db.query(sql).result()]

    def table_names(self):
        names = {table.table_id for table in self.db.list_tables(self._dataset)}
        if self.warehouse:
            names |= {name for _, dataset, name in self.warehouse.tables if dataset == "_SESSION"}
        return names


class SnowflakeSite(WarehouseSite):
    dialect = "snowflake"
    keeps_case = False
    name = staticmethod(loading.snowflake_name)
    rows_query = staticmethod(loading.snowflake_rows)

    def __init__(self, url, *, is_stand_in=False):
        self.url, self.db, self.is_stand_in = url, connection_for(url), is_stand_in

    def run(self, sql):
        with closing(self.db.cursor()) as cursor:
            return cursor.execute(sql).fetchall()

    def create_schema(self, name):
        # Making a schema also makes it the session's own.
        ((current,),) = self.run("select current_schema()")
        super().create_schema(name)
        self.run(f'use schema "{current}"')

    def table_names(self):
        listing = "select table_name from information_schema.tables"
        return {name for (name,) in self.run(f"{listing} where table_schema = current_schema()")}

    def close(self):
        self.db.close()
