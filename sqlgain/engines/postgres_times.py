"""Dates and times that PostgreSQL holds and Python cannot, such as 'infinity' or a year BC."""

from __future__ import annotations

from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import AdaptersMap, Loader
from psycopg.pq import Format


class _TimeOrText(Loader):
    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual: Any = psycopg.adapters.get_loader(oid, Format.TEXT)
        self._usual = usual(oid, context)

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except psycopg.DataError:
            return bytes(data).decode()


def load_any_time(adapters: AdaptersMap) -> None:
    """Make a cursor give such values as PostgreSQL's text for them."""
    for type_ in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
        adapters.register_loader(type_, _TimeOrText)
