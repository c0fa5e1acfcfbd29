"""DuckDB's errors as one line that names the cause and the next step."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from sqlgain.errors import option

#: The first pattern that is found gives the message, in which `{0}` is what it matched.
_CAUSES = {
    r"current transaction is aborted": (
        "The connection's transaction was aborted by an earlier error. Roll it back, and run again."
    ),
    r"(?<=conflicting lock is held in ).*?\(PID \d+\)": (
        "The database is locked by {0}. Close it there, or work on a copy."
    ),
    r"could not set lock on file|being used by another process|file is already open in": (
        "The database is locked by another program. Close it there, or work on a copy."
    ),
    r"different configuration than existing|unique file handle conflict": (
        "This process already has the database open, read-only or with other settings. "
        "Close that connection, or pass it as db."
    ),
    r'"DuckDBPyRelation" not suitable': "A relation needs its own connection as db, or none.",
    r"attached in read-only mode": (
        "The database is read-only. Open it for writing, "
        f"or leave out {option('into')} and pass the connection as db."
    ),
    r"^IO Error.*(?:read-only file system|permission denied)": (
        "The file is read-only or out of reach ({line}). Check its permissions and its folder's."
    ),
    r"no space left on device|disk quota exceeded|file too large|not enough space on the disk"
    r"|max_temp_directory_size": (
        "The disk is full. Free some space beside the database and in the folder for temporary "
        "files (TMPDIR), and run again."
    ),
    r"^out of memory error|failed to (?:allocate|pin) |bad_alloc": (
        "DuckDB ran out of memory. Raise its memory_limit, lower its threads, "
        f"or choose fewer {option('columns')}."
    ),
    r"not a valid DuckDB database": (
        "The file is not a DuckDB database. Name a data file as the source, "
        f"and leave out {option('db')}."
    ),
    r"database file with version number|created with a newer version": (
        "Another version of DuckDB wrote the database. Run: pip install --upgrade duckdb"
    ),
    r"write-write conflict|^TransactionContext Error.*conflict": (
        "Another run is writing the same table. Wait for it, "
        f"or give {option('into')} another name."
    ),
    r'(?<=^Binder Error: Referenced column )".*"': (
        "There is no column {0}. {hint}In SQL, text goes in single quotes."
    ),
    r"^Parser Error": "The SQL is malformed ({line}). Check the query and " + f"{option('where')}.",
}


def explain(error: Exception) -> str:
    text = _text(error)
    line = text.partition("\n")[0].rstrip(".!")
    candidate = re.search(r'Candidate bindings: +"(.*?)"', text)
    hint = f'Closest: "{candidate[1]}". ' if candidate else ""
    for pattern, message in _CAUSES.items():
        # The statement is quoted after the message, and users' text in it must not match.
        if found := re.search(pattern, text.partition("\nLINE ")[0], re.IGNORECASE):
            return message.format(found[0], line=line, hint=hint)
    return f"DuckDB failed: {line}"


def _text(error: Exception) -> str:
    text = str(error).strip()
    kind, _, rest = text.partition(": ")
    # A session may have set `errors_as_json`.
    with suppress(ValueError, LookupError, TypeError):
        return f"{kind}: {json.loads(rest)['exception_message']}"
    return text
