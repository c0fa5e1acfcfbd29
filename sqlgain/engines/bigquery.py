"""BigQuery, through Google's client. Working tables are the temporary tables of a session."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sqlgain.engines.base import (
    BATCH_ROWS,
    Row,
    Table,
    first_line,
    lost_connection,
    working_name,
)
from sqlgain.engines.bigquery_urls import client_for, no_credentials
from sqlgain.engines.warehouse import WarehouseEngine
from sqlgain.errors import SqlgainError

#: By default the client tries for ten minutes to reach a service that is not there.
RETRY_SECONDS = 60.0
_VIEWS = ("VIEW", "MATERIALIZED_VIEW")
_HINTS = {
    "accessDenied": "Ask for that right, or connect as another user.",
    "bytesBilledLimitExceeded": "Raise maximum_bytes_billed, or read fewer rows or columns.",
}


class BigQueryEngine(WarehouseEngine):
    """The client's default job configuration applies to every statement. If it names a session,
    the run takes place in that one and leaves it open."""

    def __init__(self, client: Any) -> None:
        from google.api_core.exceptions import GoogleAPIError
        from google.auth.exceptions import GoogleAuthError
        from google.cloud import bigquery

        super().__init__("bigquery")
        self.driver_errors = (GoogleAPIError, GoogleAuthError, OSError, UnicodeError)
        self._client = client
        self._retry = bigquery.DEFAULT_RETRY.with_timeout(RETRY_SECONDS)
        defaults = client.default_query_job_config or bigquery.QueryJobConfig()
        if defaults.destination or defaults.dry_run:
            raise SqlgainError(
                "This client's default job configuration has a destination or dry_run, which "
                "would apply to every statement. Pass a client without them."
            )
        self._dataset = defaults.default_dataset
        self._properties = list(defaults.connection_properties)
        self._has_session = any(setting.key == "session_id" for setting in self._properties)
        self._owns_session = False
        #: A session stays in one location, which must be that of the source.
        self._location: str | None = client.location
        #: The tables that have been listed, by their quoted names.
        self._listed: dict[str, Any] = {}

    @classmethod
    def open(cls, text: str) -> BigQueryEngine:
        """An engine with a client of its own."""
        client = client_for(text)
        engine = cls(client)
        engine.cleanup.callback(client.close)
        return engine

    def _submit(self, sql: str, **settings: object) -> Any:
        from google.cloud.bigquery import QueryJobConfig

        config = QueryJobConfig(use_legacy_sql=False, create_session=False)
        config.connection_properties = self._properties
        for name, value in settings.items():
            setattr(config, name, value)
        return self._client.query(sql, config, location=self._location, retry=self._retry)

    def _finished(self, job: Any) -> Any:
        """The job's rows. Ctrl-C stops only the wait, so the job is stopped here."""
        try:
            return job.result(page_size=BATCH_ROWS, retry=self._retry)
        except KeyboardInterrupt:
            with suppress(*self.driver_errors):
                job.cancel(retry=self._retry)
            raise

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        job = self._submit(sql)
        rows = self._finished(job)
        if job.statement_type == "SELECT":
            for page in rows.pages:
                yield [tuple(row) for row in page]

    def _dry_run(self, sql: str) -> Any:
        """A job that is compiled and checked for rights, but neither run nor billed."""
        with self._statement(sql):
            job = self._submit(self.sql.marked(sql), dry_run=True, use_query_cache=False)
        if job.referenced_tables:
            self._location = self._location or job.location
        return job

    def _explain(self, error: Exception) -> str:
        from google.api_core.exceptions import RetryError
        from google.auth.exceptions import GoogleAuthError

        if isinstance(error, GoogleAuthError):
            return no_credentials(error)
        if isinstance(error, OSError | RetryError):
            return lost_connection("BigQuery", first_line(error))
        detail: Mapping[str, str] = next(iter(getattr(error, "errors", ())), {})
        message = detail.get("message") or first_line(error)
        hint = _HINTS.get(detail.get("reason", ""), "")
        if "must be qualified with a dataset" in message:
            hint = "End the URL with /dataset, or write dataset.table."
        return f"BigQuery failed: {message.splitlines()[0].rstrip('.')}. {hint}".rstrip()

    def split_name(self, parts: Sequence[str]) -> tuple[str, ...]:
        # A whole path may stand in one pair of backticks.
        return tuple(".".join(parts).rsplit(".", 2))

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        from google.api_core.exceptions import BadRequest, NotFound
        from google.cloud.bigquery import DatasetReference

        project = self._dataset.project if self._dataset else self._client.project
        dataset = DatasetReference(*[project, *qualifier][-2:]) if qualifier else self._dataset
        if dataset is None:
            return []
        tables = []
        # A name that no dataset could have is a bad request.
        with self._statement(f"-- The tables of {dataset}"), suppress(BadRequest, NotFound):
            for item in self._client.list_tables(dataset, retry=self._retry):
                parts = (item.project, item.dataset_id, item.table_id)
                self._listed[self.qualified(parts)] = item
                tables.append(Table(parts, item.table_type in _VIEWS))
        return tables

    def _fields(self, relation: str) -> Sequence[Any]:
        return list(self._dry_run(self.sql.select_all(relation)).schema)

    def _stored_fields(self, relation: str) -> Sequence[Any] | None:
        """A table's own schema. One that requires a partition filter refuses even a dry run."""
        item = self._listed.get(relation)
        if item is None or item.table_type in _VIEWS:
            return None
        with self._statement(f"-- The columns of {relation}"):
            table = self._client.get_table(item.reference, retry=self._retry)
        self._location = self._location or table.location
        return list(table.schema)

    def _columns(self, relation: str) -> list[tuple[str, str]]:
        fields = self._stored_fields(relation) or self._fields(relation)
        return [(field.name, _type(field)) for field in fields]

    def describe(self, relation: str) -> list[tuple[str, str]]:
        if (fields := self._stored_fields(relation)) is None:
            return super().describe(relation)
        return [(field.name, "enum" if _is_collated(field) else _type(field)) for field in fields]

    def reads(self, relation: str, table: Table) -> bool:
        inputs = self._dry_run(self.sql.select_all(relation)).referenced_tables
        return table.parts in {(read.project, read.dataset_id, read.table_id) for read in inputs}

    def obstacles(self, table: Table) -> list[str]:
        kind = self._listed[self.qualified(table.parts)].table_type
        return [] if kind == "TABLE" else [f"is of the type {kind}"]

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        self._dry_run(self.sql.trial_table(self.qualified([*parts[:-1], working_name()])))

    def _begin_session(self) -> None:
        from google.cloud.bigquery import ConnectionProperty

        sql = self.sql.integers("one", [1])
        with self._statement(sql):
            job = self._submit(self.sql.marked(sql), create_session=True)
            self._finished(job)
        self._location = job.location
        self._properties.append(ConnectionProperty("session_id", job.session_info.session_id))
        self._has_session = self._owns_session = True
        self.cleanup.callback(self._end_session)

    def _end_session(self) -> None:
        # Failing that, BigQuery ends it after a day.
        with suppress(SqlgainError):
            self.run(self.sql.bigquery_end_session())

    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        if not self._has_session:
            self._begin_session()
        self.run(self.sql.create_table(name, query, temporary=True), doing)
        return self.qualified(["_SESSION", name])

    def drop_working(self, name: str) -> None:
        # Each statement takes about a second, and the end of a session drops all its tables.
        if not self._owns_session:
            self.drop_large_working(name)

    def drop_large_working(self, name: str) -> None:
        if self._has_session:
            self.run(self.sql.drop(self.qualified(["_SESSION", name])))

    def _refill(self, name: str, query: str, doing: str) -> None:
        self.run(self.sql.bigquery_refill(name, query), doing)


def _type(field: Any) -> str:
    inner = ", ".join(f"{part.name} {_type(part)}" for part in field.fields)
    type_ = f"RECORD({inner})" if inner else str(field.field_type)
    return f"ARRAY({type_})" if field.mode == "REPEATED" else type_


def _is_collated(field: Any) -> bool:
    return _type(field) == "STRING" and bool(field.to_api_repr().get("collation"))
