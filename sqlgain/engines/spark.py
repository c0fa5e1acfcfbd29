"""Spark SQL, through a classic session or a Connect one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import islice
from typing import Any

from sqlgain.engines.base import (
    BATCH_ROWS,
    Engine,
    Row,
    Table,
    Write,
    first_line,
    lost_connection,
    missing_driver,
    with_secrets_hidden,
    working_name,
)
from sqlgain.engines.scratch import Publisher, Scratch
from sqlgain.engines.spark_settings import configured
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options


class SparkEngine(Engine):
    """A working table is a local checkpoint. Unlike a cached view, it forgets the plan that made
    it, so the plans of a deep tree stay as small as those of its root."""

    def __init__(self, session: Any, options: Options, *, owned: bool = False) -> None:
        super().__init__("spark")
        # Py4J, gRPC and PySpark share no narrower base. Only their calls run under this.
        self.driver_errors = (Exception,)
        self._session = session
        self._is_classic = hasattr(session, "sparkContext")
        self._scratch = Scratch(self, options.scratch_schema)
        self._publisher = Publisher(self, atomic_create=False)
        self._expands_variables = False
        self._checkpoints: dict[str, Any] = {}
        with ExitStack() as cleanup:
            self._last_cleanup = cleanup.enter_context(ExitStack())
            if owned:
                cleanup.callback(_quietly, session.stop)
            self._worker = ThreadPoolExecutor(1)
            cleanup.callback(self._worker.shutdown, wait=False)
            cleanup.enter_context(configured(session, self.sql.spark_settings(), self._parallelism))
            self._check_parser()
            self._cleanup = cleanup.pop_all()

    @classmethod
    def open(cls, url: str, options: Options) -> SparkEngine:
        """A session of its own on a Spark Connect server."""
        try:
            from pyspark.sql.connect.client.retries import DefaultPolicy
            from pyspark.sql.connect.session import SparkSession
        except ImportError as error:
            raise missing_driver("Spark", "spark") from error
        try:
            session = SparkSession.Builder().remote(url).create()
            # By default the client waits ten minutes for a server that is not there.
            session.client.set_retry_policies([DefaultPolicy(max_retries=4)])
            session.version  # noqa: B018
        except Exception as error:
            problem = with_secrets_hidden(first_line(error), re.findall(r"[;=:]([^;=:@]{6,})", url))
        else:
            return cls(session, options, owned=True)
        raise SqlgainError(f"Cannot connect to Spark: {problem.rstrip('.')}. Check {option('db')}.")

    def _parallelism(self) -> int:
        return int(self.run(self.sql.spark_parallelism())[0][0])

    def _check_parser(self) -> None:
        """See how the session reads SQL, since it may have refused the settings."""
        ((*as_written, variable),) = self.run(self.sql.spark_parser_trial())
        if as_written != [1, "\\"]:
            raise SqlgainError(
                "This Spark session misreads quoted text or names, and its settings are fixed. "
                "Have spark.sql.parser.escapedStringLiterals and "
                "quotedRegexColumnNames turned off."
            )
        self._expands_variables = variable != "${sqlgain}"

    def _frame(self, sql: str) -> Any:
        # Text is escaped against this, but a name cannot be.
        if self._expands_variables and (variable := re.search(r"\$\{\S*?\}", sql)):
            raise ValueError(
                f"it would take {variable[0]} for a variable, and its settings are fixed. "
                "Rename that column or table."
            )
        return self._session.sql(sql)

    @contextmanager
    def _cancellable(self) -> Iterator[Callable[[Callable[[], Any]], Any]]:
        """Gives a function that makes a call and waits for it. Ctrl-C stops only the wait, so the
        call's jobs are stopped here."""
        session, tag = self._session, working_name()
        with ExitStack() as stack:
            if self._is_classic:
                context = session.sparkContext
                context.addJobTag(tag)
                stack.callback(_quietly, context.removeJobTag, tag)
                cancel = context.cancelJobsWithTag
            else:
                session.addTag(tag)
                stack.callback(session.removeTag, tag)
                cancel = session.interruptTag
            try:
                yield lambda call: self._in_worker(call, tag) if self._is_classic else call()
            except (KeyboardInterrupt, GeneratorExit):
                _quietly(cancel, tag)
                raise

    def _in_worker(self, call: Callable[[], Any], tag: str) -> Any:
        """The JVM may still be planning at Ctrl-C, and only jobs that exist can be cancelled. So
        another thread makes the call, and this one cancels until it returns."""
        from pyspark import inheritable_thread_target

        future = self._worker.submit(inheritable_thread_target(self._session)(call))
        try:
            return future.result()
        finally:
            while not future.done():
                _quietly(self._session.sparkContext.cancelJobsWithTag, tag)
                wait([future], timeout=0.05)

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cancellable() as waited:
            rows = waited(lambda: self._frame(sql).collect())
        yield [tuple(row) for row in rows]

    def _execute_lazily(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cancellable() as waited:
            rows = map(tuple, waited(lambda: self._frame(sql).toLocalIterator()))
            while batch := waited(lambda: list(islice(rows, BATCH_ROWS))):
                yield batch

    def as_arrow(self, query: str, doing: str | None) -> Any:
        with self._statement(query, doing), self._cancellable() as waited:
            return waited(lambda: self._frame(self.sql.marked(query)).toArrow())

    def _explain(self, error: Exception) -> str:
        text = str(error)
        if isinstance(error, ConnectionError) or re.search(
            "RETRIES_EXCEEDED|UNAVAILABLE|Py4JNetworkError|An error occurred while calling [^\n]*$",
            text,
        ):
            if not self._is_classic:
                # Each step of the clean-up would otherwise wait for the server all over again.
                client = self._session.client
                self._last_cleanup.callback(client.set_retry_policies, client.get_retry_policies())
                client.set_retry_policies([])
            return lost_connection("Spark", first_line(error))
        # Py4J puts the JVM's own message on the second line.
        line = (
            re.sub(r"^An error occurred while calling .*\n: ", "", text).strip().partition("\n")[0]
        )
        hint = f" Set {option('scratch_schema')}." if "CHECKPOINT_RDD_BLOCK" in text else ""
        return f"Spark failed: {line}{hint}"

    def register(self, frame: Any) -> str:
        """A data frame as a temporary view, until `close`."""
        name = working_name()
        self._cleanup.callback(self.run, self.sql.drop(name, "view"))
        with self._statement(f"-- {name} is the data frame"):
            frame.createTempView(name)
        return name

    def tables(self, qualifier: Sequence[str]) -> list[Table]:
        ((current,),) = self.run("select current_catalog()")
        catalog = qualifier[0].lower() if qualifier[:-1] else current
        views = {(schema, name) for schema, name, *_ in self._listing("views", qualifier)}
        tables = []
        for schema, name, is_temporary, *_ in self._listing("tables", qualifier):
            if not is_temporary:
                parts = (catalog, *schema.strip("`").split("."), name)
                tables.append(Table(parts, (schema, name) in views))
            elif schema or not qualifier:
                tables.insert(0, Table((schema, name) if schema else (name,), is_view=True))
        return tables

    def _listing(self, kind: str, qualifier: Sequence[str]) -> list[Row]:
        """Nothing, where there is no such schema, or the catalog has no views."""
        from pyspark.errors import AnalysisException

        try:
            return self.run(self.sql.spark_listing(kind, self.qualified(qualifier)))
        except SqlgainError as error:
            if isinstance(error.__context__, AnalysisException):
                return []
            raise

    def describe(self, relation: str) -> list[tuple[str, str]]:
        sql = self.sql.select_all(relation)
        with self._statement(sql):
            columns = self._frame(self.sql.marked(sql)).dtypes
        return [(name, re.sub("^string collate .*", "enum", type_)) for name, type_ in columns]

    def reads(self, relation: str, table: Table) -> bool:
        ((plans,),) = self.run(f"explain extended {self.sql.select_all(relation)}")
        name = r"`?\.`?".join(map(re.escape, table.parts))
        return re.search(rf"\b{name}(?!\w)", plans, re.IGNORECASE) is not None

    def create_working(self, name: str, query: str, doing: str | None) -> str | None:
        if relation := self._scratch.create(name, query, doing):
            return relation
        if not self._can_checkpoint:
            return None
        with self._statement(query, doing), self._cancellable() as waited:
            rows = self._checkpoints[name] = waited(
                lambda: self._frame(self.sql.marked(query)).localCheckpoint(eager=False)
            )
            rows.createTempView(name)
        return name

    @cached_property
    def _can_checkpoint(self) -> bool:
        """A serverless session cannot. Nor can a Connect session that is not the thread's active
        one, to which PySpark would tie the checkpoint."""
        session = self._session
        try:
            is_usable = self._is_classic or session.active() is session
            return is_usable and session.range(0).localCheckpoint(eager=False) is not None
        except self.driver_errors:
            return False

    def drop_working(self, name: str) -> None:
        self._scratch.drop(name)
        # Spark frees a checkpoint once neither a frame nor a view refers to it.
        if self._checkpoints.pop(name, None) is not None:
            self.run(self.sql.drop(name, "view"))

    def check_destination(self, parts: Sequence[str], *, replace: bool) -> None:
        self._publisher.check(parts, replace=replace)

    def publish(self, parts: Sequence[str], query: str, how: Write) -> None:
        self._publisher.publish(parts, [query], how)
        self.has_published = True

    def close(self) -> None:
        self._cleanup.close()


def _quietly(tidy: Any, *arguments: object) -> None:
    """Tidying fails only if the session is gone, and then there is nothing left to tidy."""
    with suppress(Exception):
        tidy(*arguments)
