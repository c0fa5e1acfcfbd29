"""pandas, Polars and Arrow frames as relations. None of those libraries is imported for another."""

from __future__ import annotations

import datetime
from dataclasses import replace
from importlib.util import find_spec
from numbers import Real
from typing import Any

from sqlgain.engines.duck import DuckEngine
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import option
from sqlgain.io.contents import Contents, distinct_names, report_renames
from sqlgain.io.readings import AS_WRITTEN
from sqlgain.io.request import Request

_MOMENTS = (datetime.date, datetime.time, datetime.timedelta)
_KINDS = {
    ("pandas", "DataFrame"): "pandas",
    ("polars", "DataFrame"): "polars",
    ("polars", "LazyFrame"): "lazy",
    ("pyarrow", "Table"): "arrow",
    ("pyarrow", "RecordBatch"): "stream",
    ("pyarrow", "Dataset"): "dataset",
    ("pyarrow", "Scanner"): "stream",
    ("pyarrow", "RecordBatchReader"): "stream",
}


def frame_kind(source: object) -> str | None:
    classes = ((c.__module__.partition(".")[0], c.__name__) for c in type(source).__mro__)
    return next((_KINDS[key] for key in classes if key in _KINDS), None)


def read_frame(workspace: Workspace, engine: DuckEngine, frame: Any, request: Request) -> Contents:
    """Columns in memory are scanned where they are, which is faster than copying them first."""
    kind = frame_kind(frame)
    if kind == "pandas":
        return _read_pandas(workspace, engine, frame, request)
    names = _names(frame, kind)
    if kind in ("polars", "lazy") and find_spec("pyarrow") is None:
        # DuckDB would ask Polars for a pyarrow table.
        frame, kind = frame.lazy().collect().__arrow_c_stream__(), "stream"
    relation = engine.register(frame)
    if kind == "stream":
        # DuckDB can read it only once.
        relation = workspace.keep(workspace.sql.select_all(relation), "Reading the data frame")
    contents = Contents(relation, computed=kind in ("lazy", "dataset"))
    if names == distinct_names(names):
        return contents
    relation = workspace.sql.as_fields(relation, map(workspace.sql.quoted, distinct_names(names)))
    return replace(contents, relation=relation, renamed=report_renames(workspace, names))


def _names(frame: Any, kind: str | None) -> list[str]:
    if kind in ("polars", "lazy"):
        return list(frame.collect_schema().names())
    return list(
        (frame.projected_schema if hasattr(frame, "projected_schema") else frame.schema).names
    )


def _read_pandas(
    workspace: Workspace, engine: DuckEngine, frame: Any, request: Request
) -> Contents:
    import pandas

    given = [str(name) for name in frame.columns]
    columns = {name: frame.iloc[:, place] for place, name in enumerate(distinct_names(given))}
    categorical = frozenset(
        name
        for name, column in columns.items()
        if isinstance(column.dtype, pandas.CategoricalDtype) and not column.cat.ordered
    )
    wanted, problems = request.wanted(list(columns)), {}
    for name, column in columns.items():
        columns[name], word = _scannable(column.reset_index(drop=True))
        if word is not None and wanted.get(name) not in ("labels", "text", AS_WRITTEN):
            problems[name] = (
                f'mixes values such as "{word}" with values of other types. Give it one type, '
                f"or name it in {option('nominal')} or {option('exclude')}."
            )
    relation = engine.register(pandas.DataFrame(columns, copy=False))
    # DuckDB converts Python objects anew on every scan.
    has_objects = any(_holds_objects(column) for column in columns.values())
    return Contents(relation, has_objects, problems, categorical, report_renames(workspace, given))


def _holds_objects(column: Any) -> bool:
    return bool(column.dtype == object or getattr(column.dtype, "storage", None) == "python")


def _scannable(column: Any) -> tuple[Any, str | None]:
    """The column in a type that DuckDB reads exactly, and an odd value if it mixes types."""
    import pandas

    if isinstance(column.dtype, pandas.CategoricalDtype):
        if column.cat.categories.inferred_type == "string":
            return column.copy(), None
        column = column.astype(object)
    if isinstance(column.dtype, pandas.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype != object and not isinstance(
        column.dtype, pandas.PeriodDtype | pandas.IntervalDtype
    ):
        # DuckDB 1.4 cannot follow the strides of a slice. Copying Arrow's arrays costs nothing.
        is_numpy = not pandas.api.types.is_extension_array_dtype(column)
        return column if is_numpy and column.to_numpy().flags.c_contiguous else column.copy(), None
    # DuckDB would type these from a sample, and round or refuse the values that it did not see.
    held = pandas.api.types.infer_dtype(column.dropna() if column.hasnans else column)
    if held == "integer":
        return column.infer_objects().convert_dtypes(), None
    if held in ("floating", "mixed-integer-float", "decimal"):
        return column.astype("Float64"), None
    if held in ("period", "interval"):
        return column.astype(object).map(str, na_action="ignore"), None
    if held.startswith("mixed"):
        word = next((value for value in column if isinstance(value, str)), None)
        if word is None and any(isinstance(value, Real) for value in column.dropna()):
            moments = (value for value in column.dropna() if isinstance(value, _MOMENTS))
            word = next(map(str, moments), None)
        return column if word is None else column.map(str, na_action="ignore"), word
    return column, None
