"""BigQuery's SQL, run on small tables by ZetaSQL, which is Google's own analyser and evaluator.

    rows = evaluate("select x from `p`.`d`.`t`", {("p", "d", "t"): t}).rows()

where `t = evaluate("select 1 as x")`, or `table_of({"x": "bigint"}, [(1,)])`."""

import ctypes
import re
import threading
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache

import wasmtime
from zetasql.core.wasm_client import get_tzinfo_dir
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto.options_pb2 import LanguageOptionsProto
from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2

from tests.servers.forbidden import forbidden_in_bigquery
from tests.servers.loading import bigquery_rows

#: Only what BigQuery's reference documents. ZetaSQL has much more.
FEATURES = """
    ANALYTIC_FUNCTIONS NUMERIC_TYPE BIGNUMERIC_TYPE JSON_TYPE INTERVAL_TYPE CIVIL_TIME
    WITH_ON_SUBQUERY WITH_RECURSIVE SELECT_STAR_EXCEPT_REPLACE ORDER_BY_IN_AGGREGATE
    LIMIT_IN_AGGREGATE NULL_HANDLING_MODIFIER_IN_ANALYTIC NULL_HANDLING_MODIFIER_IN_AGGREGATE
    NULLS_FIRST_LAST_IN_ORDER_BY SAFE_FUNCTION_CALL IS_DISTINCT QUALIFY DECIMAL_ALIAS
    ADDITIONAL_STRING_FUNCTIONS DATE_TIME_CONSTRUCTORS EXTENDED_DATE_TIME_SIGNATURES
    DATE_ARITHMETICS
    ALLOW_DASHES_IN_TABLE_NAME ANNOTATION_FRAMEWORK COLLATION_SUPPORT OMIT_INSERT_COLUMN_LIST
""".split()  # noqa: SIM905
_TYPE_NAMES = {"DOUBLE": "FLOAT", "INT64": "INTEGER", "BOOL": "BOOLEAN"}
#: The evaluator has one memory, and no threads of its own.
_LOCK = threading.Lock()


class Rejected(Exception):
    """The statement is not valid, or failed."""


@dataclass(frozen=True)
class Table:
    """`columns` are pairs of a name and a type. Types and `data` are ZetaSQL's messages."""

    columns: list
    data: service.TableData

    def types(self):
        """Each column's type, by the name that BigQuery's API gives it."""
        kinds = (type_pb2.TypeKind.Name(type_.type_kind)[5:] for _, type_ in self.columns)
        return [_TYPE_NAMES.get(kind, kind) for kind in kinds]

    def rows(self):
        return [tuple(map(_value, row.cell)) for row in self.data.row]


def table_of(columns, rows):
    """`columns` maps names to DuckDB's types."""
    return evaluate(bigquery_rows(columns, rows))


def table_paths(sql):
    """The tables that a statement reads, each as the parts of its name."""
    request = service.ExtractTableNamesFromStatementRequest(sql_statement=sql, options=_language())
    found = _call(
        "ExtractTableNamesFromStatement", request, service.ExtractTableNamesFromStatementResponse
    )
    return [tuple(name.table_name_segment) for name in found.table_name]


def evaluate(sql, tables=None):
    """The result of a query. `tables` maps the parts of each name in it to a table."""
    if faults := forbidden_in_bigquery(sql):
        raise Rejected(f"BigQuery forbids {'; '.join(faults)}")
    request = service.EvaluateQueryRequest(sql=_with_flat_names(sql, tables or {}))
    _set_up(request, tables or {})
    for path, table in (tables or {}).items():
        request.table_content[".".join(path)].table_data.CopyFrom(table.data)
    response = _call("EvaluateQuery", request, service.EvaluateQueryResponse)
    columns = [(column.name, column.type) for column in response.prepared.columns]
    return Table(columns, response.content.table_data)


def analyze(sql, tables):
    """Check the syntax, names and types of any statement."""
    request = service.AnalyzeRequest(sql_statement=_with_flat_names(sql, tables))
    _set_up(request, tables)
    _call("Analyze", request, service.AnalyzeResponse)


def _with_flat_names(sql, paths):
    """The evaluator takes no rows for a table in a nested catalog, so `a`.`b` becomes `a.b`."""
    for path in sorted((path for path in paths if path[1:]), key=len, reverse=True):
        pattern = r"\.".join(f"`?{re.escape(part)}`?" for part in path)
        sql = re.sub(rf"(?<![\w.`]){pattern}(?![\w`])", f"`{'.'.join(path)}`", sql)
    return sql


def _set_up(request, tables):
    request.options.language_options.CopyFrom(_language())
    request.options.default_timezone = "UTC"
    request.simple_catalog.builtin_function_options.language_options.CopyFrom(_language())
    for path, table in tables.items():
        listed = request.simple_catalog.table.add(name=".".join(path))
        for name, type_ in table.columns:
            listed.column.add(name=name, is_writable_column=True).type.CopyFrom(type_)


@cache
def _language():
    return LanguageOptionsProto(
        product_mode=options_pb2.PRODUCT_EXTERNAL,
        enabled_language_features=[f"FEATURE_{name}" for name in FEATURES],
        reserved_keywords=["QUALIFY"],
    )


@cache
def _instance():
    """The package's own client compiles the module for every process, and copies byte by byte."""
    config = wasmtime.Config()
    config.cache, config.cranelift_opt_level, config.shared_memory = True, "none", True
    store, system = wasmtime.Store(wasmtime.Engine(config)), wasmtime.WasiConfig()
    system.preopen_dir(get_tzinfo_dir(), "/usr/share/zoneinfo")
    store.set_wasi(system)
    linker = wasmtime.Linker(store.engine)
    linker.define_wasi()
    module = wasmtime.Module.from_file(store.engine, get_wasm_path())
    exports = linker.instantiate(store, module).exports(store)
    exports["_initialize"](store)
    return store, exports


def _call(method, request, response_type):
    with _LOCK:
        store, exports = _instance()
        # A shared memory never moves.
        base = ctypes.addressof(exports["memory"].data_ptr().contents)
        message = request.SerializeToString()
        start = exports["wasm_malloc"](store, len(message) + 4)
        size_at = start + len(message)
        ctypes.memmove(base + start, message, len(message))
        answer = exports[f"ZetaSqlLocalService_{method}"](store, start, len(message), size_at)
        size = int.from_bytes(ctypes.string_at(base + size_at, 4), "little")
        exports["wasm_free"](store, start)
        if not answer:
            error = exports["wasm_get_last_error"](store)
            size = exports["wasm_get_last_error_size"](store)
            raise Rejected(ctypes.string_at(base + error, size).decode(errors="replace"))
        response = response_type.FromString(ctypes.string_at(base + answer, size))
        exports["wasm_free"](store, answer)
        return response


def _value(cell):
    kind = cell.WhichOneof("value")
    value = kind and getattr(cell, kind)
    if kind == "date_value":
        return date(1970, 1, 1) + timedelta(days=value)
    if kind == "timestamp_value":
        return value.ToDatetime(timezone.utc)
    if kind == "datetime_value":
        fields = _bit_fields(value.bit_field_datetime_seconds, [14, 4, 5, 5, 6, 6])
        return datetime(*fields, value.nanos // 1000)
    if kind == "time_value":
        *fields, nanoseconds = _bit_fields(value, [5, 6, 6, 30])
        return time(*fields, nanoseconds // 1000)
    if kind in ("numeric_value", "bignumeric_value"):
        whole, scale = int.from_bytes(value, "little", signed=True), 9 if kind[0] == "n" else 38
        while scale and whole % 10 == 0:
            whole, scale = whole // 10, scale - 1
        return Decimal(f"{whole}e-{scale}")
    return value


def _bit_fields(packed, widths):
    return [packed >> sum(widths[n + 1 :]) & (1 << width) - 1 for n, width in enumerate(widths)]
