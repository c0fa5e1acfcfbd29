"""What a warehouse's documentation forbids and its stand-in would run. Each function takes the
text of a statement, and lists its faults."""

import re

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_BIGQUERY_TOKEN = re.compile(rf"""{_COMMENT}|(['"`])(?:\\.|(?!\1).)*\1|\w+|::|//|\S""", re.DOTALL)
_SNOWFLAKE_TOKEN = re.compile(
    rf"""{_COMMENT}|'(?:\\.|''|[^'\\])*'|"(?:""|[^"])*"|[\w$]+|::|//|>>|<<|\|\||\S""", re.DOTALL
)

#: The functions that each warehouse has. Look a new one up in its reference before you add it.
_COMMON_FUNCTIONS = """
    abs any_value array_agg avg cast ceil coalesce collate concat count cume_dist dense_rank exp
    extract first_value floor greatest lag last_value lead least length ln log lower lpad ltrim max
    min mod nth_value ntile nullif pow power rank regexp_replace repeat replace reverse round
    row_number rpad rtrim sign sqrt substr substring sum translate trim trunc upper
"""
_BIGQUERY_FUNCTIONS = """
    array_length array_to_string countif date datetime datetime_add format generate_array
    ieee_divide if ifnull is_inf is_nan logical_and logical_or offset ordinal regexp_contains
    safe_cast safe_divide safe_offset string_agg struct time time_diff timestamp unix_date
    unix_micros unnest error abort_session options div rand
"""
_SNOWFLAKE_FUNCTIONS = """
    bitand bitshiftright convert_timezone count_if current_database current_schema
    current_transaction date_part dateadd dayofweekiso decimal hour iff ifnull listagg month
    number regexp_like timestamp_ntz_from_parts to_varchar try_cast varchar random uniform
"""
#: Words that a bracket may follow without being a function's.
_KEYWORDS = """
    all and as between by case distinct else except exists from group having in intersect interval
    join not on or over qualify select then union using values when where
"""
_SNOWFLAKE_RESERVED = """
    all alter and any as between by check column connect create current delete distinct drop else
    exists following for from grant group having ilike in increment insert intersect into is like
    minus not null of on or order qualify regexp revoke rlike row rows sample select set some start
    table tablesample then to trigger union unique update values whenever where with
"""
_AGGREGATES = {"avg", "count", "max", "min", "sum", "string_agg", "listagg", "array_agg"}


def forbidden_in_bigquery(sql):
    tokens = _tokens(_BIGQUERY_TOKEN, sql)
    text = " ".join("''" if token[0] in "'\"`" else token for token in tokens)
    faults = _unknown_functions(tokens, _BIGQUERY_FUNCTIONS) + _recursion_faults(tokens)
    rules = {
        "WITH RECURSIVE inside a query": r"\( with recursive\b.*\) (as|\)|union|,)",
        "a cast to a type with a size": r"\bas (big)?(numeric|decimal|string) \(",
        "a type that it lacks": r"\bas (double|float|float32|int32|uint32|uint64) \)",
        "NULLS LAST in a RANGE frame": r"nulls last range\b",
    }
    faults += [fault for fault, pattern in rules.items() if re.search(pattern, text)]
    return faults + ["a statement of over 1,024K characters"] * (len(sql) > 1024 * 1024)


def forbidden_in_snowflake(sql):
    tokens = _tokens(_SNOWFLAKE_TOKEN, sql)
    text = " ".join(token[0] * 2 if token[0] in "'\"" else token for token in tokens)
    faults = _unknown_functions(tokens, _SNOWFLAKE_FUNCTIONS) + _recursion_faults(tokens)
    reserved = "|".join(set(_SNOWFLAKE_RESERVED.split()) - {"select", "with"})
    rules = {
        "a named window": r"\bwindow \w+ as \(|\bover (?!\()|\bover \( \w+ (\)|order|rows)",
        "an operator that it lacks": r"&|>>|<<|//|\^|~|(?<!\|)\|(?!\|)",
        "FILTER on an aggregate": r"\) filter \(",
        "a MATERIALIZED hint": r"\bmaterialized \(",
        "a reserved word as an alias": rf"\bas ({reserved})\b",
        "a type that it lacks": r"\bas (u?hugeint|u(tiny|small|big)int|uinteger|float64|int64) \)",
        "a RANGE frame of one row": r"range between current row and current row",
        "IS TRUE or IS FALSE": r"\bis (not )?(true|false)\b",
        "a ranking window without ORDER BY": (
            r"\b(row_number|rank|dense_rank) \( \) over \( (partition by (?:(?!order by)[^()])*)?\)"
        ),
        "a frame without ORDER BY": r"\bover \( (partition by (?:(?!order by)[^()])*)?rows\b",
    }
    faults += [fault for fault, pattern in rules.items() if re.search(pattern, text)]
    faults += _case_faults(tokens)
    return faults + ["a statement of over 1 MB"] * (len(sql.encode()) > 1_000_000)


def _tokens(pattern, sql):
    """Words in lower case, quoted text as it is, and no comments."""
    found = (match[0] for match in pattern.finditer(sql))
    return [t if t[0] in "'\"`" else t.lower() for t in found if t[:2] not in ("--", "/*")]


def _unknown_functions(tokens, own):
    known = {*own.split(), *_COMMON_FUNCTIONS.split(), *_KEYWORDS.split()}
    calls = {
        name
        for before, name, after in zip(["", *tokens], tokens, tokens[1:], strict=False)
        # These are followed by a list of columns.
        if after == "(" and name.isidentifier() and before not in ("as", "table", "into", "with")
    }
    return [f"the function {name}" for name in sorted(calls - known)]


def _recursion_faults(tokens):
    """A recursive CTE may not aggregate, or use a window, in the part that reads itself."""
    faults = []
    for start, name in enumerate(tokens if "recursive" in tokens else []):
        if tokens[start + 1 : start + 3] == ["as", "("]:
            body = _bracketed(tokens, start + 2)
            if name in body and "union" in body:
                step = set(body[body.index("union") :])
                if step & {*_AGGREGATES, "over", "group", "distinct", "limit"}:
                    faults.append(f"aggregation in the recursive CTE {name}")
    return faults


def _bracketed(tokens, opening):
    depth = 0
    for end in range(opening, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[end], 0)
        if not depth:
            return tokens[opening + 1 : end]
    return []


def _case_faults(tokens):
    """An unquoted name is upper case, so it is not the same name in lower case and quotes."""
    pairs = list(zip(["", *tokens], tokens, strict=False))
    quoted = {t[1:-1] for t in tokens if t[0] == '"' and t != t.upper()}
    quoted_aliases = {t[1:-1] for before, t in pairs if before == "as" and t[0] == '"'}
    upper = {t[1:-1].lower() for t in tokens if t[0] == '"' and t == t.upper()}
    aliases = {t for before, t in pairs if before == "as"} | upper
    read = {t for before, t in pairs if before != "as"}
    return [
        f'{name} without quotes, for the alias "{name}"'
        for name in sorted(quoted & quoted_aliases)
        if name.lower() in read - aliases - {*_KEYWORDS.split(), *_SNOWFLAKE_RESERVED.split()}
    ]
