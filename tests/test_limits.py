"""Sizes that are refused at once, and depths that are not."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import sqlgain
from sqlgain import SqlgainError, limits
from tests.helpers.shop import contents

#: A run under caps on processor time and memory, which it would pass if it did the work.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
import duckdb, sqlgain
con = duckdb.connect(config={"threads": 2})
for query, options in json.load(sys.stdin):
    try:
        sqlgain.grow(sqlgain.query(query), "y", db=con, **options)
    except sqlgain.SqlgainError as error:
        print(error)
"""
WIDE = "select 1 as y, " + ", ".join(f"1 as c{n}" for n in range(limits.COLUMNS + 1))
TOO_LARGE = [
    (WIDE, {}, "5,001 columns, and the limit is 5,000.*--columns"),
    ("select n as x, n || '' as y from range(500000) r (n)", {}, "limit of 1,000.*--where"),
    (
        "select n as x, n / 7 as y from range(500000) r (n)",
        {"algorithm": "c45"},
        "32 values.*--target-bins",
    ),
    (
        "select n || '' as x, n % 2 as y from range(200000) r (n)",
        {"columns": ["x"]},
        "limit of 100,000.*--columns",
    ),
    (
        "select 'a' || n % 2000 as a, 'b' || (n // 2000 + n) % 2000 as b, n // 2000 % 2 as y"
        " from range(8000) r (n)",
        {"algorithm": "id3"},
        "limit of 1,000,000 nodes.*--max-depth",
    ),
]


@pytest.mark.slow
def test_each_size_past_a_limit_is_refused_under_caps_on_memory_and_time():
    pytest.importorskip("resource")
    runs = json.dumps([case[:2] for case in TOO_LARGE])
    said = subprocess.check_output([sys.executable, "-c", CAPPED], input=runs, text=True)
    for line, (*_, message) in zip(said.splitlines(), TOO_LARGE, strict=True):
        assert re.search(message, line)


def stripes(con, levels):
    """Rows whose classes alternate along x, so that each split takes one row off an end."""
    con.execute(f"""
        create table stripes as
        select n + 0.5e0 as x, ['even', 'odd'][n % 2 + 1] as y, 100000 as w
        from range({levels + 1}) r (n)""")


def test_a_tree_may_reach_the_limit_on_depth_but_not_pass_it(con, monkeypatch):
    stripes(con, 4)
    monkeypatch.setattr(limits, "DEPTH", 3)
    before = contents(con)
    with pytest.raises(SqlgainError, match=r"limit of 3 levels.*--max-depth"):
        sqlgain.grow("stripes", "y", db=con, algorithm="id3", weight="w", into="tree")
    assert contents(con) == before
    tree = sqlgain.grow("stripes", "y", db=con, algorithm="id3", weight="w", max_depth=3)
    assert max(node.depth for node in tree.nodes) == 3


def chain(seed, levels, algorithm):
    """The tree of `stripes`, made from a one-level `seed` because growing it takes a minute."""
    root, low, high = seed.nodes

    def node(like, first, last, **fields):
        rows = last - first + 1
        counts = {
            ["even", "odd"][first % 2]: (rows + 1) // 2,
            ["odd", "even"][first % 2]: rows // 2,
        }
        counts = {label: count for label, count in counts.items() if count}
        best = max(sorted(counts), key=counts.get)
        return replace(
            like,
            is_leaf=rows == 1,
            split_attribute="x" if rows > 1 else None,
            row_count=float(rows),
            class_counts=json.dumps(counts),
            prediction=best,
            confidence=counts[best] / rows,
            **fields,
        )

    model = json.dumps({**json.loads(root.model), "node_count": 2 * levels + 1})
    model = model.replace('"id3"', json.dumps(algorithm))
    nodes = [node(root, 0, levels, model=model)]
    for n in range(levels):
        place = {"parent_id": 2 * n, "depth": n + 1, "value": str(n + 0.5)}
        nodes.append(node(low, n, n, node_id=2 * n + 1, **place))
        nodes.append(node(high, n + 1, levels, node_id=2 * n + 2, **place))
    return sqlgain.Tree(nodes)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["id3", "c45"])
def test_a_chain_of_a_thousand_thresholds_overflows_nothing(con, algorithm):
    stripes(con, 1000)
    seed = sqlgain.grow("stripes", "y", db=con, algorithm="id3", weight="w", where="x < 2")
    con.register("given", chain(seed, 1000, algorithm).to_arrow())
    tree = sqlgain.load("given", db=con)
    assert tree.evaluate("stripes", db=con).accuracy == 1
    assert all(row["prediction"] == row["y"] for row in tree.predict("stripes", db=con))
    if algorithm == "id3":
        # The SQL of c45 also shares out missing values, which at this depth is too slow to test.
        right = con.sql(f"select bool_and(y = {tree.to_sql()}) from stripes")
        assert right.fetchall() == [(True,)]
    assert len(tree.to_text(1000).splitlines()) == len(json.loads(tree.to_json())) == 2001
    assert len(tree.to_rules().splitlines()) == 1001
    assert tree.to_dot().count("->") == tree.to_mermaid().count("-->") == 2000


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "guarantees.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\|[^|]+\| ([\d,]+) \|", page, re.MULTILINE)
    assert sorted(stated) == sorted(f"{n:,}" for name, n in vars(limits).items() if name.isupper())
