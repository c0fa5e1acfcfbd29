"""The owner of one run's working tables."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from sqlgain.engines.base import Engine, Row, working_name
from sqlgain.engines.connect import connect
from sqlgain.errors import SqlgainError
from sqlgain.options import Options

NOTICE_LOG = logging.getLogger("sqlgain.notice")


class Workspace:
    """Named intermediate results. Each is a working table, or else a step in front of the
    statements that read it, so that the same code runs where nothing can be written."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.sql = engine.sql
        self.notices: list[str] = []
        self._steps: dict[str, str] = {}
        self._aliases: set[str] = set()
        self._tables: dict[str, str] = {}

    def notice(self, message: str) -> None:
        """Tell the user something that they did not ask for but must know, once."""
        if message not in self.notices:
            self.notices.append(message)
            NOTICE_LOG.warning(message)

    def run(self, query: str, doing: str | None = None) -> list[Row]:
        return self.engine.run(self.complete(query), doing)

    def complete(self, query: str) -> str:
        """`query` behind the steps that it reads, directly or through other steps."""
        needed: list[tuple[str, str]] = []
        for name, sql in reversed(self._steps.items()):
            if name in query or any(name in later for _, later in needed):
                needed.append((name, sql))
        return str(self.sql.with_steps(needed[::-1], query, self._aliases))

    def keep(self, query: str, doing: str | None = None, *, summary: bool = False) -> str:
        """A relation with the rows of `query`, computed only once if the engine can store them.
        Only a `summary`, such as counts, may pass through Python to that end."""
        name = working_name()
        relation = self._store(name, query, doing)
        if relation is None:
            self._steps[name] = self._settled(query, doing) if summary else query
        return relation or name

    def define(self, steps: Sequence[Sequence[str]], *, keep: bool, doing: str | None) -> None:
        """Make (name, query) steps readable by name. `keep` those that several statements read."""
        for name, query in steps:
            relation = self._store(working_name(), query, doing) if keep else None
            if keep and not relation:
                query = self._settled(query, doing)
            self._steps.pop(name, None)
            self._aliases.discard(name)
            self._steps[name] = self.sql.select_all(relation) if relation else query
            if relation:
                self._aliases.add(name)

    def is_stored(self, relation: str) -> bool:
        return relation in self._tables.values()

    def release(self, relation: str) -> None:
        """Drop a working table that is no longer needed. A step may still be read by later ones."""
        for name in [name for name, kept in self._tables.items() if kept == relation]:
            self.engine.drop_working(name)
            del self._tables[name]

    def close(self) -> None:
        with ExitStack() as stack:
            for name in self._tables:
                stack.callback(self.engine.drop_working, name)

    def _settled(self, query: str, doing: str | None) -> str:
        return self.engine.as_constants(self.complete(query), doing) or query

    def _store(self, name: str, query: str, doing: str | None) -> str | None:
        # Owned before it is made, so that an interruption in between cannot leave it behind.
        self._tables[name] = ""
        relation = self.engine.create_working(name, self.complete(query), doing)
        if relation is None:
            del self._tables[name]
        else:
            self._tables[name] = relation
        return relation


@contextmanager
def open_workspace(db: object, source: object, options: Options) -> Iterator[Workspace]:
    with ExitStack() as stack:
        workspace = Workspace(stack.enter_context(closing(connect(db, source, options))))
        stack.callback(workspace.close)
        try:
            yield workspace
        except BaseException:
            # The first error is the cause; a broken connection would fail the clean-up as well.
            with suppress(SqlgainError):
                stack.close()
            raise
