"""Turning a dataset's rows into the packed codes of a layout, in the way that suits the engine."""

from __future__ import annotations

import math
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sqlgain.counting.layout import Field, Layout
from sqlgain.engines.base import working_name
from sqlgain.engines.duck_enums import enum_columns
from sqlgain.prepare.codings import ABSENT, PRESENT, Coding, Method
from sqlgain.prepare.dataset import Dataset
from sqlgain.prepare.prepared import Prepared

_DOING = "Encoding rows"
#: Every sort or join of a statement carries all its columns, so their number must stay small.
_MOST_LOOKUPS = 40
#: With more inner edges than this, or a longer array of buckets, a binary search is quicker.
_MOST_INNER_EDGES = 24
_LONGEST_ARRAY = 20_000
#: With fewer values than this, comparing text with each is quicker than its checksum.
_FEWEST_CHECKSUMS = 6


class _Code(NamedTuple):
    """The SQL for a known value's code, and the `join` that it reads, if any."""

    sql: str
    join: str = ""


class Encoder:
    """`others` maps the further columns of an encoded row to their SQL, which may read the columns
    called `marks`."""

    def __init__(
        self, prepared: Prepared, layout: Layout, others: Mapping[str, str], marks: Sequence[str]
    ) -> None:
        self._prepared, self._layout, self._others, self._marks = prepared, layout, others, marks
        self._workspace, self._sql = prepared.workspace, prepared.workspace.sql
        #: Working tables to release once the encoded rows have been read.
        self.spent: list[str] = []

    def query(self, dataset: Dataset) -> str:
        """The query for the encoded rows. A wide table is encoded in parts, which are joined."""
        sql, fields = self._sql, self._layout.fields
        codes = {field.index: self._code(field.coding) for field in fields}
        lookups = sum(bool(codes[f.index].join) or f.coding.method is Method.RANK for f in fields)
        if lookups > _MOST_LOOKUPS:
            row = working_name()
            columns = dataset.columns([field.coding.attribute for field in fields])
            names = [*(column.name for column in columns), *self._marks]
            numbered = self._stored(sql.numbered_rows(dataset.relation, names, row))
            # Numbers that are drawn again for each part must come out the same.
            if sql.dialect()["ordered_rows"] or self._workspace.is_stored(numbered):
                return self._in_parts(replace(dataset, relation=numbered), codes, row)
        return self._encoded(dataset, fields, codes, self._others)

    def _stored(self, query: str) -> str:
        """A relation of `query`. Where rows have an order, it need not be stored to keep one."""
        if self._sql.dialect()["ordered_rows"]:
            return str(self._sql.subquery(query))
        self.spent.append(self._workspace.keep(query, _DOING))
        return self.spent[-1]

    def _in_parts(self, dataset: Dataset, codes: Mapping[int, _Code], row: str) -> str:
        layout = self._layout
        size = math.ceil(math.sqrt(layout.words / 3))
        parts = []
        for first in range(0, layout.words, size):
            words = range(layout.words)[first : first + size]
            fields = [field for field in layout.fields if field.word in words]
            others = {"row_key": row, **({} if first else self._others)}
            parts.append((self._stored(self._encoded(dataset, fields, codes, others)), words))
        return str(self._sql.joined_parts(parts, [*self._sql.amounts(dataset), *self._others]))

    def _encoded(
        self,
        dataset: Dataset,
        fields: Sequence[Field],
        codes: Mapping[int, _Code],
        others: Mapping[str, str],
    ) -> str:
        words = defaultdict(list)
        for field in fields:
            code = codes[field.index].sql
            if field.coding.has_missing:
                code = self._sql.code_or_missing(f"a{field.index}", code)
            words[field.word].append((code, field.shift))
        attributes = [field.coding.attribute for field in fields]
        joins = [codes[field.index].join for field in fields]
        return str(self._sql.encoded_rows(dataset, attributes, words, joins, others))

    def _code(self, coding: Coding) -> _Code:
        sql, attribute = self._sql, coding.attribute
        value = f"a{attribute.index}"
        if coding.method is Method.PRESENCE:
            return _Code(sql.presence_code(value, PRESENT, ABSENT))
        if coding.method is Method.RANK:
            return _Code(sql.rank_code(value))
        if coding.method is Method.VALUE and attribute.name in self._enums:
            return _Code(sql.enum_position(value, coding.labels))
        if coding.method is Method.VALUE and coding.size > sql.dialect()["longest_search"]:
            join = sql.dictionary_join(value, attribute.index, coding.labels, attribute.type)
            return _Code(f"sqlgain_code_{attribute.index}", join)
        is_text = coding.method is Method.VALUE and attribute.type == "text"
        if is_text and sql.dialect()["crc32"] and (codes := _codes_by_checksum(coding.labels)):
            return _Code(sql.checksum_code(value, codes))
        if coding.method is Method.BIN and (code := self._bin_code(coding, value)):
            return code
        literals = sql.literals(coding.labels, attribute.type)
        if coding.method is Method.VALUE:
            return _Code(sql.position_in(value, literals))
        return _Code(sql.searched_code(value, literals, 1, coding.size))

    def _bin_code(self, coding: Coding, value: str) -> _Code | None:
        """A quicker way to a bin than a search in SQL, if the engine has one for these bins."""
        sql, attribute, dialect = self._sql, coding.attribute, self._sql.dialect()
        number, index = sql.magnitude(value, attribute.type), attribute.index
        if dialect["width_bucket"]:
            # Large whole numbers may share a magnitude.
            gaps = [(high, low) for (_, high), (low, _) in pairwise(coding.ranges)]
            if gaps and all(high < low < math.inf for high, low in gaps):
                return _Code(sql.width_bucket_code(number, [low for _, low in gaps]))
            return None
        is_joined = self._workspace.scorer is self._workspace
        if not (is_joined or dialect["json_element"]):
            return None
        is_divided, inner = self._bucket_facts[index]
        if len(inner) > _MOST_INNER_EDGES:
            return None
        edges = sql.literals([coding.labels[code - 1] for code in inner], attribute.type)
        if is_joined:
            join = sql.divided_bucket_join if is_divided else sql.bucket_join
            return _Code(
                sql.stepped_code(f"sqlgain_code_{index}", value, edges),
                join(number, index, self._bucket_codes),
            )
        arrays = None if is_divided else _arrays_by_sign(self._base_codes[index])
        return (
            None
            if arrays is None
            else _Code(sql.stepped_code(sql.indexed_code(number, arrays), value, edges))
        )

    @cached_property
    def _enums(self) -> set[str]:
        """The text columns that a working table stores as enums."""
        texts = {a.name for a in self._prepared.attributes if a.type == a.stored_type == "text"}
        return texts & enum_columns(self._workspace, self._prepared.dataset.relation)

    @cached_property
    def _bucket_codes(self) -> str:
        scorer = self._workspace.scorer
        return scorer.keep(scorer.sql.bucket_codes(self._prepared.bins))

    @cached_property
    def _bucket_facts(self) -> dict[int, tuple[bool, list[int]]]:
        scorer = self._workspace.scorer
        rows = scorer.run(scorer.sql.bucket_facts(self._bucket_codes))
        return {index: (is_divided, inner) for index, is_divided, inner in rows}

    @cached_property
    def _base_codes(self) -> dict[int, dict[float, int]]:
        scorer = self._workspace.scorer
        codes: dict[int, dict[float, int]] = defaultdict(dict)
        query = scorer.sql.select_columns(self._bucket_codes, ["attribute", "bucket", "base_code"])
        for index, bucket, code in scorer.run(query):
            codes[index][bucket] = int(code)
        return codes


def _arrays_by_sign(codes: Mapping[float, int]) -> list[tuple[int, int, list[int]]] | None:
    """The `arrays` of the `indexed_code` macro, unless one would be too long."""
    arrays = []
    for sign in (1, -1, 0):
        if buckets := [b for b in codes if (b > 0) - (b < 0) == sign]:
            if not max(buckets) - min(buckets) < _LONGEST_ARRAY:
                return None
            span = range(int(min(buckets)), int(max(buckets)) + 1)
            arrays.append((sign, span.start, [codes.get(bucket, 0) for bucket in span]))
    return arrays


def _codes_by_checksum(labels: Sequence[str]) -> list[int] | None:
    """The shortest `codes` for the `checksum_code` macro: those in which no two labels meet."""
    if len(labels) < _FEWEST_CHECKSUMS:
        return None
    checksums = [zlib.crc32(label.encode()) for label in labels]
    for size in range(max(len(labels), len(labels) ** 2 // 12), _LONGEST_ARRAY):
        codes = {checksum % size: code for code, checksum in enumerate(checksums, 1)}
        if len(codes) == len(labels):
            return [codes.get(place, 0) for place in range(size)]
    return None
