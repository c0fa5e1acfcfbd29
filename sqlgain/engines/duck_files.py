"""Opening DuckDB for one run, and leaving nothing behind."""

from __future__ import annotations

import re
import tempfile
import threading
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import duckdb

from sqlgain.engines.duck_errors import explain
from sqlgain.errors import SqlgainError, closest, option
from sqlgain.templates import macros

_TURNS: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
_TURNS_GUARD = threading.Lock()


def turn_on(shared: Hashable) -> threading.RLock:
    """The lock by which threads take turns on a connection, which holds one result at a time,
    or on a file, which a process can open in only one mode."""
    with _TURNS_GUARD:
        return _TURNS.setdefault(shared, threading.RLock())


@contextmanager
def opened(path: str | None, *, writes: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection to a file, read-only unless the run `writes`, or to a database in memory."""
    with ExitStack() as stack:
        file = Path(path).resolve() if path else None
        try:
            if path and file:
                stack.enter_context(turn_on(file))
                _check_file(path, writes=writes)
            is_new = file is not None and not file.exists()
            # DuckDB would spill into the working directory, or beside a file that others read.
            spill = stack.enter_context(tempfile.TemporaryDirectory(prefix="sqlgain"))
            connection = _connect(file, spill, writes=writes)
        except duckdb.Error as error:
            raise SqlgainError(f'Cannot open "{path}". {explain(error)}') from error
        except OSError as error:
            raise SqlgainError(
                f"Cannot open the database: {error}. Check {option('db')} and TMPDIR."
            ) from error
        is_unused = False
        try:
            yield connection
        finally:
            with suppress(duckdb.Error):
                listing = macros().marked(macros().duckdb_tables(()))
                is_unused = is_new and not connection.execute(listing).fetchall()
            connection.close()
            if file and is_unused:
                file.unlink(missing_ok=True)
                Path(f"{file}.wal").unlink(missing_ok=True)


def _check_file(path: str, *, writes: bool) -> None:
    """DuckDB would open other kinds of path in its own ways, some by downloading an extension."""
    file = Path(path)
    if file.is_dir():
        raise SqlgainError(f'"{path}" is a folder. Give {option("db")} a database file.')
    if file.is_file():
        with file.open("rb") as stream:
            header = stream.read(16)
        if header.startswith(b"SQLite"):
            raise SqlgainError(f'"{path}" is a SQLite database. Name it as "sqlite:///{path}".')
        if header[8:12] != b"DUCK":
            raise SqlgainError(
                f'"{path}" is not a DuckDB database. Name a data file as the source, '
                f"and leave out {option('db')}."
            )
    elif re.match(r"\w\w+:|:memory:", path):
        raise SqlgainError(
            f'"{path}" is not a local file. Connect to it with DuckDB, and pass the connection.'
        )
    elif not writes:
        nearby = (str(other) for other in file.parent.glob("*db"))
        raise SqlgainError(f'There is no database file "{path}". {closest(path, nearby)}')
    elif not file.parent.is_dir():
        raise SqlgainError(f'There is no folder "{file.parent}". Make it, or check {option("db")}.')


def _connect(file: Path | None, spill: str, *, writes: bool) -> duckdb.DuckDBPyConnection:
    name, read_only = str(file or ":memory:"), file is not None and not writes
    with suppress(duckdb.ConnectionException):
        return duckdb.connect(
            name,
            read_only=read_only,
            config={"temp_directory": spill, "autoinstall_known_extensions": False},
        )
    # This process already has the file open, and DuckDB allows it one mode and one configuration.
    with suppress(duckdb.ConnectionException):
        return duckdb.connect(name)
    return duckdb.connect(name, read_only=True)
