"""One call as a dbt model and in Python, and the comparison of their rows."""

import json
from collections import Counter

import pytest

import sqlgain

_RELATIONS = ("tree", "baseline")
_CLASS_SCORES = ("row_count", "accuracy", "baseline", "log_loss", "positive", "auc", "ks")
_NUMBER_SCORES = ("row_count", "r2", "mae", "rmse")


def model_text(materialized, macro, source, arguments):
    given = "".join(
        f", {name}=source('raw', {value!r})" if name in _RELATIONS else f", {name}={value!r}"
        for name, value in arguments.items()
    )
    call = f"sqlgain.{macro}(source('raw', {source!r}){given})"
    return f"{{{{ config(materialized={materialized!r}) }}}}\n{{{{ {call} }}}}\n"


def python_rows(con, macro, source, arguments):
    options = dict(arguments)
    if macro == "entropy":
        return [{"entropy": sqlgain.entropy(source, db=con, **options)}]
    owner = sqlgain.load(options.pop("tree"), db=con) if "tree" in options else sqlgain
    result = getattr(owner, macro)(source, db=con, **options)
    if macro == "evaluate":
        names = _NUMBER_SCORES if result.accuracy is None else _CLASS_SCORES
        return [{name: getattr(result, name) for name in names}]
    return [dict(zip(result.columns, row, strict=True)) for row in result.rows()]


def assert_same_rows(found, expected):
    """Scored rows may be in any order, and an engine may spell a cut in its own way."""
    assert list(found[0]) == list(expected[0])
    if any(name.endswith("node_id") for name in expected[0]):
        assert Counter(map(_rounded, found)) == Counter(map(_rounded, expected))
        return
    for row, wanted in zip(found, expected, strict=True):
        cuts = [json.loads(one.pop("cuts", None) or "0") for one in (row, wanted)]
        assert cuts[0] == cuts[1], (row, cuts)
        assert row == {name: _about(value) for name, value in wanted.items()}, (row, wanted)


def without_rules(rows):
    """Each engine writes a bin's `rule_sql` in its own dialect."""
    return [{name: value for name, value in row.items() if name != "rule_sql"} for row in rows]


def _about(value):
    return pytest.approx(value, abs=1e-9, rel=1e-9) if isinstance(value, float) else value


def _rounded(row):
    return tuple(round(value, 9) if isinstance(value, float) else value for value in row.values())
