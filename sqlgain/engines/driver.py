"""What the engines that SQLAlchemy connects to have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, ClassVar

from sqlgain.engines.base import BATCH_ROWS, Engine, Row
from sqlgain.options import Options


class DriverEngine(Engine):
    """Runs on the driver's own cursor. SQLAlchemy's would answer Ctrl-C by discarding the
    connection, and the caller's transaction with it."""

    title: ClassVar[str]
    dialect: ClassVar[str]
    #: SQLAlchemy's names for the tested drivers, and the scheme for a URL that names none.
    drivers: ClassVar[tuple[str, ...]]
    scheme: ClassVar[str]
    #: The driver's parameters, for a URL that does not give them.
    url_defaults: ClassVar[Mapping[str, str]] = {}

    def __init__(self, connection: Any, options: Options) -> None:
        super().__init__(self.dialect)
        self.driver_errors = (connection.dialect.loaded_dbapi.Error, OSError, UnicodeError)
        #: What `close` undoes.
        self.cleanup = ExitStack()
        self._alchemy = connection
        self._driver = connection.connection.dbapi_connection
        self._scratch_schema = options.scratch_schema

    def start(self) -> None:
        """Prepare the connection for a run."""

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        with closing(self._driver.cursor()) as cursor:
            yield cursor

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cursor() as cursor:
            cursor.execute(sql)
            while cursor.description is not None and (batch := cursor.fetchmany(BATCH_ROWS)):
                yield batch

    def _description(self, relation: str) -> list[Any]:
        sql = self.sql.select_all(relation, 0)
        with self._statement(sql), self._cursor() as cursor:
            cursor.execute(self.sql.marked(sql))
            cursor.fetchall()
            return list(cursor.description)

    def close(self) -> None:
        self.cleanup.close()
