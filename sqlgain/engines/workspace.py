"""The owner of one run's working tables, in the engine and in the DuckDB that scores its counts."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property

from sqlgain.engines.base import Engine, Row, working_name
from sqlgain.engines.connect import connect
from sqlgain.engines.duck import DuckEngine
from sqlgain.errors import SqlgainError
from sqlgain.options import Options

NOTICE_LOG = logging.getLogger("sqlgain.notice")


class Workspace:
    """Stages pass each other relations: the name of a table, or a query in brackets. So the same
    code runs where nothing can be written. `has_db` says whether the user named a database."""

    def __init__(self, engine: Engine, *, has_db: bool) -> None:
        self.engine, self.has_db = engine, has_db
        self.sql = engine.sql
        self.notices: list[str] = []
        self._tables: dict[str, str] = {}
        self._cleanup = ExitStack()

    def notice(self, message: str) -> None:
        """Tell the user something that they did not ask for but must know, once."""
        if message not in self.notices:
            self.notices.append(message)
            NOTICE_LOG.warning(message)

    def run(self, query: str, doing: str | None = None) -> list[Row]:
        return self.engine.run(query, doing)

    def keep(self, query: str, doing: str | None = None, name: str | None = None) -> str:
        """A relation with the rows of `query`, computed only once if the engine can store them."""
        name = name or working_name()
        # Owned before it is made, so that an interruption in between cannot leave it behind.
        self._tables[name] = ""
        relation = self.engine.create_working(name, query, doing)
        if relation is None:
            del self._tables[name]
            return str(self.sql.subquery(query))
        self._tables[name] = relation
        return relation

    def is_stored(self, relation: str) -> bool:
        return relation in self._tables.values()

    def release(self, relation: str, *, is_large: bool = False) -> None:
        """Drop a working table that is no longer needed."""
        drop = self.engine.drop_large_working if is_large else self.engine.drop_working
        for name in [name for name, kept in self._tables.items() if kept == relation]:
            drop(name)
            del self._tables[name]

    @cached_property
    def scorer(self) -> Workspace:
        """Where counts are scored: this workspace if it is DuckDB's, or else an embedded DuckDB."""
        if isinstance(self.engine, DuckEngine):
            return self
        return self._cleanup.enter_context(open_workspace(None, None, Options()))

    def fetch(self, query: str, columns: Mapping[str, str], doing: str | None = None) -> str:
        """The engine's counts as a relation in the scorer. Rows must never come this way."""
        scorer = self.scorer
        if scorer is self:
            return str(self.sql.subquery(query))
        assert isinstance(scorer.engine, DuckEngine)
        typed = self.sql.typed_columns(self.sql.subquery(query), columns)
        if (table := self.engine.as_arrow(typed, doing)) is not None:
            return scorer.engine.register(table)
        return str(scorer.sql.json_columns(columns, self.engine.as_json(typed, columns, doing)))

    def send(self, relation: str, columns: Mapping[str, str]) -> str:
        """A small relation of the scorer's as one that the engine can read."""
        scorer = self.scorer
        if scorer is self:
            return relation
        rows = scorer.run(scorer.sql.typed_columns(relation, columns))
        return str(self.sql.subquery(self.sql.constants(columns, rows)))

    def keep_steps(self, steps: Sequence[Sequence[str]], doing: str) -> list[str]:
        """Store (name, query) steps, which read each other by name. For the scorer alone."""
        return [self.keep(query, doing, name) for name, query in steps]

    def close(self) -> None:
        with self._cleanup:
            for name in self._tables:
                self._cleanup.callback(self.engine.drop_working, name)


@contextmanager
def open_workspace(db: object, source: object, options: Options) -> Iterator[Workspace]:
    with ExitStack() as stack:
        engine = stack.enter_context(closing(connect(db, source, options)))
        workspace = Workspace(engine, has_db=db is not None)
        stack.callback(workspace.close)
        try:
            yield workspace
        except BaseException:
            # The first error is the cause; a broken connection would fail the clean-up as well.
            with suppress(SqlgainError):
                stack.close()
            raise
