"""Python rows as a query for a warehouse, written without sqlgain's own quoting."""

import json

BIGQUERY_TYPES = {
    "varchar": "string",
    "double": "float64",
    "real": "float64",
    "integer": "int64",
    "bigint": "int64",
    "decimal": "numeric",
    "timestamp": "datetime",
    "timestamptz": "timestamp",
}


def bigquery_name(name):
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def snowflake_name(name):
    """As its users make them: in upper case, unless the name needs quotes."""
    name = name.upper() if name.isascii() and name.isidentifier() else name
    return '"' + name.replace('"', '""') + '"'


def _texts(rows):
    return [[None if value is None else str(value) for value in row] for row in rows]


def bigquery_rows(columns, rows):
    """`columns` maps names to DuckDB's types."""
    casts = []
    for place, (name, type_) in enumerate(columns.items()):
        kind = BIGQUERY_TYPES.get(type_.partition("(")[0], type_)
        casts.append(f"cast(cells[offset({place})] as {kind}) as {bigquery_name(name)}")
    structs = ", ".join(
        f"struct(array<string>{json.dumps(row, ensure_ascii=False)} as cells)"
        for row in _texts(rows)
    )
    return f"select {', '.join(casts)} from unnest(array<struct<cells array<string>>>[{structs}])"


def snowflake_rows(columns, rows):
    def literal(text):
        return "null" if text is None else "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"

    types = {"real": "double", "timestamp": "timestamp_ntz", "timestamptz": "timestamp_tz"}
    casts = ", ".join(
        f"cast(column{place} as {types.get(type_, type_)}) as {snowflake_name(name)}"
        for place, (name, type_) in enumerate(columns.items(), start=1)
    )
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in _texts(rows))
    return f"select {casts} from (values {values})"
