"""What a file or a data frame turns out to hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import listed
from sqlgain.io.columns import Notation
from sqlgain.io.readings import Reading


@dataclass(frozen=True)
class Contents:
    """A `computed` relation costs work each time that it is read. `problems` say why a column,
    left as text, must not be used. `categorical` columns hold labels, whatever their type.
    `renamed` maps a name to the one that its column had to take, and `hint` follows the message
    that there is no such column. `origins` is set if `relation` has more columns than are to be
    shown: it maps each name to the column to show under it, once `where` has been applied.
    `conversions` has the reading of each of a file's columns that a plain reader would misread.
    `with_enums` has the same rows as `relation`, and is quicker to count."""

    relation: str
    computed: bool = False
    problems: Mapping[str, str] = field(default_factory=dict)
    categorical: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
    hint: str = ""
    notations: Mapping[str, Notation] = field(default_factory=dict)
    origins: Mapping[str, str] = field(default_factory=dict)
    conversions: Mapping[str, Reading] = field(default_factory=dict)
    with_enums: str | None = None


def distinct_names(names: Sequence[str]) -> list[str]:
    """A name for every column. DuckDB takes names that differ only in case to be the same."""
    reserved = {name.lower() for name in names}
    given: dict[str, str] = {}
    for place, name in enumerate(names, start=1):
        if not name or name.lower() in given:
            name = f"{name}_{place}" if name else f"column{place}"
            while name.lower() in reserved:
                name += "_"
        given[name.lower()] = name
    return list(given.values())


def report_renames(workspace: Workspace, names: Sequence[str]) -> dict[str, str]:
    """Give notice of repeated names. The result is for `Contents.renamed`."""
    distinct = distinct_names(names)
    changed = [(old, new) for old, new in zip(names, distinct, strict=True) if old and old != new]
    if changed:
        workspace.notice(f"Renamed repeated columns to {listed(new for _, new in changed)}.")
    return {old: new for old, new in reversed(changed) if old not in distinct}
