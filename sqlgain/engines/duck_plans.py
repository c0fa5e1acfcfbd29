"""Which tables a DuckDB plan reads, and how."""

from __future__ import annotations

import json
import re
from typing import Any

from sqlgain.engines.base import Table

#: Operators that pass on the rows of their first child as they come.
_STREAMING = ("PROJECTION", "FILTER", "HASH_JOIN")
_STORED = ("SEQ_SCAN", "READ_PARQUET", "PARQUET_SCAN")
#: The most rows that the hash tables may hold, for each row that streams past them.
_BUILT_SHARE = 0.5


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


def streamed_rows(plan: str) -> int:
    """From the JSON of EXPLAIN, the estimated rows of the scan that the result streams from.

    It is 0 unless the first rows come at a small part of the cost of all, and leave the source as
    it was: a sort or a large hash table comes first, and an Arrow stream can be read only once."""
    (node,) = json.loads(plan)
    built: list[dict[str, Any]] = []
    while node["children"] and node["name"].strip() in _STREAMING:
        node, *others = node["children"]
        built += [scan for other in others for scan in _scans(other)]
    if not all(scan["name"].strip() in _STORED for scan in [node, *built]):
        return 0
    rows, *others = (int(s["extra_info"].get("Estimated Cardinality", 0)) for s in [node, *built])
    return rows if sum(others) <= _BUILT_SHARE * rows else 0


def _scans(node: dict[str, Any]) -> list[dict[str, Any]]:
    return [scan for child in node["children"] for scan in _scans(child)] or [node]
