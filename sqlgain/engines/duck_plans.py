"""Which tables a DuckDB plan reads."""

from __future__ import annotations

import json
import re
from typing import Any

from sqlgain.engines.base import Table


def serialized_plan_tables(plan: str) -> set[tuple[str, ...]] | None:
    """The tables in the result of `json_serialize_plan`, or None if that is an error."""
    tables: set[tuple[str, ...]] = set()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if {"catalog", "schema", "table"} <= node.keys():
            tables.add((node["catalog"], node["schema"], node["table"]))
        return node

    return None if json.loads(plan, object_hook=note)["error"] else tables


def explained_plan_reads(plan: str, table: Table) -> bool:
    """Whether the JSON of EXPLAIN has `table`. DuckDB 1 gives a table's own name alone, and
    DuckDB 2 its full name, quoted as needed."""
    in_full = r"\.".join('"?' + re.escape(part.replace('"', '""')) + '"?' for part in table.parts)
    names = map(json.loads, re.findall(r'"Table": ?("(?:[^"\\]|\\.)*")', plan))
    return any(name == table.parts[-1] or re.fullmatch(in_full, name) for name in names)
