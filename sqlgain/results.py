"""Results that are tables: sequences that also convert to data frames."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Annotated, Any, TypeVar, get_args, get_type_hints, overload

from sqlgain.errors import SqlgainError
from sqlgain.markup import render

Record = TypeVar("Record")
#: The type of a record's field whose column needs 64 bits.
BigInt = Annotated[int, "bigint"]
_COLUMN_TYPES: dict[object, str] = {
    bool: "boolean",
    int: "integer",
    BigInt: "bigint",
    float: "double",
    str: "text",
}
_ARROW_TYPES = {
    "boolean": "bool",
    "integer": "int64",
    "bigint": "int64",
    "double": "float64",
    "text": "string",
}
_NOTEBOOK_ROWS = 60


class Records(Sequence[Record]):
    """Frozen records with a field per column, and any `notices` from the run that made them.
    A notebook draws bars in the column that is `charted`."""

    def __init__(
        self,
        columns: Iterable[str],
        records: Iterable[Record],
        notices: Iterable[str] = (),
        *,
        charted: str | None = None,
    ) -> None:
        self._charted = charted
        self._types = dict(columns) if isinstance(columns, Mapping) else {}
        self.columns = tuple(columns)
        self.notices = tuple(notices)
        self._records = tuple(records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | Sequence[Record]:
        return self._records[index]

    def __len__(self) -> int:
        return len(self._records)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._records == tuple(other)

    def __repr__(self) -> str:
        shown = [repr(record) for record in self._records[:30]]
        if len(self) > len(shown):
            shown.append(f"... {len(self) - len(shown):,} more")
        return "[" + ",\n ".join(shown) + "]"

    def _repr_html_(self) -> str:
        rows = Records(self.columns, self._records[:_NOTEBOOK_ROWS]).rows()
        charted = None if self._charted is None else self.columns.index(self._charted)
        longest = 0 if charted is None else max((row[charted] for row in rows), default=0)
        return render(
            "table.html",
            columns=self.columns,
            rows=rows,
            count=len(self),
            charted=charted,
            longest=longest,
        )

    def rows(self) -> list[tuple[Any, ...]]:
        """Each record's values, in the order of `columns`."""
        return [
            tuple(record.values())
            if isinstance(record, Mapping)
            else tuple(getattr(record, column) for column in self.columns)
            for record in self._records
        ]

    def to_pandas(self) -> Any:
        return _optional("pandas").DataFrame(self._by_column())

    def to_polars(self) -> Any:
        return _optional("polars").DataFrame(self._by_column())

    def to_arrow(self) -> Any:
        """A column of a known type has it even if it has no values, as Spark requires."""
        pyarrow = _optional("pyarrow")
        return pyarrow.table(
            {
                name: pyarrow.array(values, _ARROW_TYPES.get(self._types.get(name, "")))
                for name, values in self._by_column().items()
            }
        )

    def _by_column(self) -> dict[str, list[Any]]:
        rows = self.rows()
        return {name: [row[place] for row in rows] for place, name in enumerate(self.columns)}


def column_types(record: type) -> dict[str, str]:
    """The columns of a table of such records, with their portable types."""
    hints = get_type_hints(record, include_extras=True)
    return {name: _column_type(hint) for name, hint in hints.items()}


def _column_type(hint: object) -> str:
    """The type of a field that is annotated `X` or `X | None`."""
    return _COLUMN_TYPES.get(hint) or _COLUMN_TYPES[get_args(hint)[0]]


def _optional(package: str) -> ModuleType:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise SqlgainError(f"This needs {package}. Run: pip install {package}") from error
