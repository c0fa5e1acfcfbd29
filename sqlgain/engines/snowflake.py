"""Snowflake, through its connector. Working tables are temporary."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from typing import Any

from sqlgain.engines.base import (
    BATCH_ROWS,
    Row,
    Table,
    lost_connection,
    missing_driver,
    with_secrets_hidden,
    working_name,
)
from sqlgain.engines.urls import parsed_url
from sqlgain.engines.warehouse import WarehouseEngine
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options

#: Snowflake's error numbers for an object that does not exist, or that the role may not see.
_NOT_FOUND = (2003, 2043)
_NAME_THE_SCHEMA = "End the URL with /database/schema, or write database.schema.table."
_HINTS = {
    606: "Add ?warehouse=NAME to the URL, or run USE WAREHOUSE.",
    3001: "Ask for that right, or connect with another role.",
    90105: _NAME_THE_SCHEMA,
    90106: _NAME_THE_SCHEMA,
}
_SECRET_WORDS = ("pass", "pwd", "secret", "token")


class SnowflakeEngine(WarehouseEngine):
    """Any DDL commits the open transaction, even for a temporary table. So none is sent inside
    the caller's. No setting of the session is changed."""

    def __init__(self, connection: Any, options: Options) -> None:
        from snowflake.connector.errors import Error

        super().__init__("snowflake")
        self.driver_errors = (Error, OSError, UnicodeError)
        self._connection = connection
        self._scratch_schema = options.scratch_schema
        ((transaction, self._database, self._schema),) = self.run(self.sql.snowflake_facts())
        self._in_transaction = transaction is not None
        self._kinds: dict[tuple[str, ...], str] = {}
        self._working: dict[str, str] = {}

    @classmethod
    def open(cls, text: str, options: Options) -> SnowflakeEngine:
        """An engine with a connection of its own."""
        with ExitStack() as cleanup:
            connection = connection_for(text)
            cleanup.callback(_close_quietly, connection)
            engine = cls(connection, options)
            engine.cleanup.push(cleanup.pop_all())
            return engine

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        # The connector itself cancels the statement at Ctrl-C.
        with closing(self._connection.cursor()) as cursor:
            cursor.execute(sql)
            while batch := cursor.fetchmany(BATCH_ROWS):
                yield batch

    def _explain(self, error: Exception) -> str:
        from snowflake.connector.errors import OperationalError

        message = _message(error)
        if isinstance(error, OSError | OperationalError) or self._connection.is_closed():
            return lost_connection("Snowflake", message)
        return f"Snowflake failed: {message}. {_HINTS.get(getattr(error, 'errno', 0), '')}".rstrip()

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        database, schema = [self._database, self._schema][: 2 - len(qualifier)] + list(qualifier)
        if database is None or schema is None:
            return []
        try:
            rows = self.run(self.sql.snowflake_tables(database, schema))
        except SqlgainError as error:
            if getattr(error.__context__, "errno", None) in _NOT_FOUND:
                return []
            raise
        kinds: dict[tuple[str, ...], str] = {(database, schema, name): kind for name, kind in rows}
        self._kinds.update(kinds)
        return [Table(parts, kind.endswith("VIEW")) for parts, kind in kinds.items()]

    def _columns(self, relation: str) -> list[tuple[str, str]]:
        return [(column.name, _type(column)) for column in self._description(relation)]

    def _description(self, relation: str) -> list[Any]:
        sql = self.sql.select_all(relation)
        with self._statement(sql), closing(self._connection.cursor()) as cursor:
            return list(cursor.describe(self.sql.marked(sql)))

    def reads(self, relation: str, table: Table) -> bool:
        ((plan,),) = self.run(self.sql.snowflake_plan(relation))
        operations = (operation for step in json.loads(plan)["Operations"] for operation in step)
        names = {name.replace('"', "") for one in operations for name in one.get("objects", ())}
        return ".".join(table.parts).replace('"', "") in names

    def obstacles(self, table: Table) -> list[str]:
        kind = self._kinds[table.parts]
        return [] if kind == "BASE TABLE" else [f"is of the type {kind}"]

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        if self._in_transaction:
            raise SqlgainError(
                f"{option('into')} would commit your open transaction, as Snowflake does before "
                "it makes a table. Commit it or roll it back first."
            )
        super().check_destination(parts, replace=replace)

    @cached_property
    def _working_schema(self) -> list[str] | None:
        """The qualifier of working tables. None if there can be none, as in a shared database."""
        if self._in_transaction:
            return None
        if self._scratch_schema:
            parts = self._scratch_schema.split(".")
            return [p[1:-1] if p.startswith('"') else self.sql.folded_name(p) for p in parts]
        trial = self.sql.own_name(working_name())
        try:
            self.run(self.sql.create_table(trial, self.sql.integers("trial", [0]), temporary=True))
        except SqlgainError:
            return None
        self.run(self.sql.drop(trial))
        return []

    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        if self._working_schema is None:
            return None
        relation = self.qualified([*self._working_schema, self.sql.folded_name(name)])
        self._working[name] = relation
        self.run(self.sql.create_table(relation, query, temporary=True), doing)
        return relation

    def drop_working(self, name: str) -> None:
        if relation := self._working.pop(name, None):
            self.run(self.sql.drop(relation))

    def _refill(self, name: str, query: str, doing: str) -> None:
        # Without AUTOCOMMIT the statement begins a transaction. The caller had none open.
        try:
            self.run(self.sql.snowflake_refill(name, query), doing)
        except BaseException:
            with suppress(SqlgainError):
                self.run("rollback")
            raise
        self.run("commit")


def _type(column: Any) -> str:
    from snowflake.connector.constants import FIELD_ID_TO_NAME

    name = str(FIELD_ID_TO_NAME[column.type_code])
    if name.startswith("TIME"):
        return f"{name}({column.scale})"
    if name != "FIXED":
        return name
    # A whole number's precision follows the expression, so it differs from one run to the next.
    return f"NUMBER({column.precision if column.scale else 38},{column.scale})"


def _message(error: Exception) -> str:
    """The connector's message on one line. Snowflake puts the cause on the second."""
    return " ".join(str(getattr(error, "raw_msg", None) or error).split("\n")[:2]).strip(". ")


def connection_for(text: str) -> Any:
    """A new connection for snowflake://user:password@account/database/schema."""
    url = parsed_url(text)
    try:
        import snowflake.connector
    except ImportError as error:
        raise missing_driver("Snowflake", "snowflake") from error
    database, _, schema = (url.database or "").partition("/")
    named = {
        "account": url.host,
        "port": url.port,
        "user": url.username,
        "password": url.password,
        "database": database,
        "schema": schema,
    }
    given = {name: values[-1] for name, values in url.normalized_query.items()}
    keywords = {
        # The connector would otherwise ask each cloud's metadata service where it is running.
        "platform_detection_timeout_seconds": 0.0,
        **{name: value for name, value in named.items() if value},
        **{name: _typed(name, value) for name, value in given.items()},
    }
    try:
        return snowflake.connector.connect(**keywords)
    except (snowflake.connector.Error, OSError, TypeError, ValueError) as error:
        secrets = [value for name, value in given.items() if _is_secret(name)]
        problem = with_secrets_hidden(_message(error), [url.password, *secrets])
    # Raised out here, because the connector's error holds the connection's parameters.
    raise SqlgainError(f"Cannot connect to Snowflake: {problem}. Check {option('db')}.")


def _is_secret(name: str) -> bool:
    return any(word in name for word in _SECRET_WORDS)


def _typed(name: str, value: str) -> object:
    """A URL's parameter as the connector takes it, for which the text "false" would be true."""
    if _is_secret(name):
        return value
    if "timeout" in name and value.isdecimal():
        return int(value)
    return {"true": True, "false": False}.get(value.lower(), value)


def _close_quietly(connection: Any) -> None:
    """Closing fails only if the service is out of reach, which then ends the session itself."""
    from snowflake.connector.errors import Error

    with suppress(Error, OSError):
        connection.close(retry=False)
