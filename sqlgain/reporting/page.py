"""The report as a page, and as a file."""

from __future__ import annotations

import os
import secrets
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from sqlgain.errors import SqlgainError, option
from sqlgain.io.sources import Source
from sqlgain.markup import render

#: How every report starts, and so how an earlier one is told from any other file.
_SIGNATURE = "<!doctype html>\n<!-- sqlgain report -->\n"


@dataclass(frozen=True)
class Report:
    """The page, the file that it was written to if any, and the run's notices."""

    html: str = field(repr=False)
    path: Path | None
    notices: tuple[str, ...]

    def _repr_html_(self) -> str:
        return render("frame.html", lines=self.html.split("\n"))


def page(template: str, **context: object) -> str:
    return _SIGNATURE + render(template, **context)


def source_name(given: object, source: Source | None = None) -> str | None:
    """The name of a table or file. Folders, URLs' parameters and queries are not for readers."""
    if source and source.table:
        return source.table.parts[-1]
    if isinstance(given, str | os.PathLike):
        return Path(os.fspath(given).partition("?")[0]).name
    return None


def checked_path(out: object) -> Path:
    """Where the report goes. It is checked before the work starts, and again at the end."""
    if not isinstance(out, str | os.PathLike):
        raise SqlgainError(f"{option('out')} must be a file's path, not {out!r}.")
    try:
        path = Path(os.path.realpath(os.path.expanduser(out)))
        if not path.parent.is_dir():
            raise SqlgainError(f'There is no folder "{path.parent}". Check {option("out")}.')
        if path.exists() and not _is_replaceable(path):
            raise SqlgainError(
                f'"{out}" exists and is not a sqlgain report, so it was left alone. '
                f"Give {option('out')} another name."
            )
    except (OSError, ValueError) as error:
        raise _cannot_write(out, error) from error
    return path


def write(path: Path, html: str) -> None:
    """The file appears whole or not at all."""
    partial = path.with_name(f".sqlgain-{secrets.token_hex(8)}.tmp")
    try:
        try:
            partial.write_bytes(html.encode())
            if checked_path(path).exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) in (_SIGNATURE.encode(), b"")


def _cannot_write(out: object, error: Exception) -> SqlgainError:
    cause = getattr(error, "strerror", error)
    return SqlgainError(f'Cannot write "{out}": {cause}. Check {option("out")}.')
