"""Spark SQL, through a classic session or a Connect one."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any

from sqlgain.engines.base import (
    BATCH_ROWS,
    Engine,
    Row,
    Table,
    first_line,
    lost_connection,
    missing_driver,
    with_secrets_hidden,
    working_name,
)
from sqlgain.engines.lasting import Scratch, swap_in
from sqlgain.errors import SqlgainError, option
from sqlgain.options import Options

_JOB_GROUP = "spark.jobGroup.id"
_PARTITIONS = "spark.sql.shuffle.partitions"
#: Spark's own default, which is far too many for the counts of a small cluster.
_DEFAULT_PARTITIONS = 200

# Runs in several threads may share a session. The last to finish restores its settings.
_SETTINGS_LOCK = threading.Lock()
_RUNS: Counter[Any] = Counter()
_SAVED_SETTINGS: dict[Any, dict[str, str | None]] = {}


class SparkEngine(Engine):
    """A working table is a local checkpoint. Unlike a cached view, it forgets the plan that made
    it, so the plans of a deep tree stay as small as those of its root."""

    def __init__(self, session: Any, options: Options, *, owned: bool = False) -> None:
        super().__init__("spark")
        # Py4J, gRPC and PySpark share no narrower base. Only their calls run under this.
        self.driver_errors = (Exception,)
        self._session = session
        self._is_classic = hasattr(session, "_jsparkSession")
        self._scratch = Scratch(self, options.scratch_schema)
        self._checkpoints: dict[str, Any] = {}
        with ExitStack() as cleanup:
            self._last_cleanup = cleanup.enter_context(ExitStack())
            if owned:
                cleanup.callback(_quietly, session.stop)
            cleanup.enter_context(self._configured())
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

    @contextmanager
    def _configured(self) -> Iterator[None]:
        session = self._session
        try:
            with _SETTINGS_LOCK:
                _RUNS[session] += 1
                if _RUNS[session] == 1:
                    self._configure(_SAVED_SETTINGS.setdefault(session, {}))
            yield
        finally:
            with _SETTINGS_LOCK:
                _RUNS[session] -= 1
                if not _RUNS[session]:
                    del _RUNS[session]
                    _quietly(self._restore, _SAVED_SETTINGS.pop(session))

    def _configure(self, saved: dict[str, str | None]) -> None:
        conf, settings = self._session.conf, self.sql.spark_settings()
        ((tasks,),) = self.run(self.sql.spark_parallelism())
        with self._statement("set"):
            if conf.get(_PARTITIONS) == str(_DEFAULT_PARTITIONS):
                settings[_PARTITIONS] = str(min(tasks, _DEFAULT_PARTITIONS))
            for name, value in settings.items():
                # A managed service may fix a setting at the value that is needed.
                if conf.get(name) != value:
                    saved[name] = conf.get(name, None)
                    conf.set(name, value)

    def _restore(self, saved: dict[str, str | None]) -> None:
        for name, value in saved.items():
            if value is None:
                self._session.conf.unset(name)
            else:
                self._session.conf.set(name, value)

    @contextmanager
    def _cancelled_if_left(self) -> Iterator[None]:
        """Ctrl-C stops only the wait for a statement, so its jobs are stopped here."""
        session, label = self._session, working_name()
        with ExitStack() as stack:
            if self._is_classic:
                # The JVM may still be planning, and only a job group can cancel jobs to come.
                context = session.sparkContext
                group = context.getLocalProperty(_JOB_GROUP)
                stack.callback(_quietly, context.setLocalProperty, _JOB_GROUP, group)
                context.setLocalProperty(_JOB_GROUP, label)
                cancel = context._jsc.sc().cancelJobGroupAndFutureJobs
            else:
                session.addTag(label)
                stack.callback(session.removeTag, label)
                cancel = session.interruptTag
            try:
                yield
            except (KeyboardInterrupt, GeneratorExit):
                _quietly(cancel, label)
                raise

    def _execute(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cancelled_if_left():
            rows = self._session.sql(sql).collect()
        yield [tuple(row) for row in rows]

    def _execute_lazily(self, sql: str) -> Iterator[Sequence[Row]]:
        with self._cancelled_if_left():
            rows = map(tuple, self._session.sql(sql).toLocalIterator())
            while batch := list(islice(rows, BATCH_ROWS)):
                yield batch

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
            columns = self._session.sql(sql).dtypes
        return [(name, re.sub("^string collate .*", "enum", type_)) for name, type_ in columns]

    def reads(self, relation: str, table: Table) -> bool:
        ((plans,),) = self.run(f"explain extended {self.sql.select_all(relation)}")
        name = r"`?\.`?".join(map(re.escape, table.parts))
        return re.search(rf"\b{name}(?!\w)", plans, re.IGNORECASE) is not None

    def create_working(self, name: str, query: str, doing: str | None) -> str:
        if relation := self._scratch.create(name, query, doing):
            return relation
        with self._statement(query, doing), self._cancelled_if_left():
            rows = self._checkpoints[name] = self._session.sql(query).localCheckpoint()
            if not self._is_classic:
                # Connect ties a checkpoint to the thread's active session, which may be another.
                rows._session = rows._plan._spark_session = self._session
            rows.createTempView(name)
        return name

    def drop_working(self, name: str) -> None:
        self._scratch.drop(name)
        if name in self._checkpoints:
            self._free(self._checkpoints.pop(name))
            self.run(self.sql.drop(name, "view"))

    def _free(self, rows: Any) -> None:
        """Connect frees a checkpoint when its frame is deleted; the JVM waits for a collection."""
        if self._is_classic:
            _quietly(lambda: rows._jdf.queryExecution().logical().rdd().unpersist(False))

    def publish(self, parts: Sequence[str], query: str, *, replace: bool) -> None:
        swap_in(self, parts, [query], replace=replace)

    def close(self) -> None:
        self._cleanup.close()


def _quietly(tidy: Any, *arguments: object) -> None:
    """Tidying fails only if the session is gone, and then there is nothing left to tidy."""
    with suppress(Exception):
        tidy(*arguments)
