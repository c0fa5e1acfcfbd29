"""Files as relations."""

from __future__ import annotations

import re
from glob import glob
from pathlib import Path

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, closest

_EXTENSION = re.compile(r"\.(csv|tsv|txt|parquet)(\.gz)?$", re.IGNORECASE)


def is_file_name(name: str) -> bool:
    return _EXTENSION.search(name) is not None


def read_file(workspace: Workspace, path: str) -> str:
    """A relation with the rows of a file, or of the files that a glob matches."""
    if not Path(path).is_file() and not glob(path, recursive=True):
        nearby = (str(file) for file in Path(path).parent.glob("*") if is_file_name(file.name))
        raise SqlgainError(f'There is no file "{path}". {closest(path, nearby)}')
    sql = workspace.sql
    if path.lower().endswith(".parquet"):
        return str(sql.read_parquet(path))
    return workspace.keep(sql.select_all(sql.read_csv(path)), f"Reading {path}")
