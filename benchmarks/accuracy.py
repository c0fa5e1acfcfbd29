"""`auto` against J48 on the reference sets: `python benchmarks/accuracy.py`.

Both learn from the same two thirds of each set and are scored on the rest. J48's figures are
Weka's own, from the reference answers. The output is the table in docs/algorithms.md.
"""

from __future__ import annotations

import json
import logging
from statistics import fmean

import duckdb
from harness import REFERENCE

import sqlgain

NOISY = ("credit-g", "diabetes", "telco-churn", "titanic")
IS_TEST = "('0x' || md5(rowid::varchar)[:8])::ubigint % 3 = 0"


def compare(known: dict) -> tuple[float, ...]:
    """The accuracy and the non-empty leaves of `auto`, those of J48, and the test rows."""
    types = {c["name"]: "double" if c["kind"] == "numeric" else "varchar" for c in known["columns"]}
    with duckdb.connect() as con:
        con.execute(
            "create table data as from read_csv(?, header = true, columns = ?)",
            [str(REFERENCE / known["file"]), {**types, known["target"]: "varchar"}],
        )
        con.execute(f"create table test as from data where {IS_TEST}")
        con.execute(f"create table train as from data where not {IS_TEST}")
        tree = sqlgain.grow("train", known["target"], db=con)
        score = tree.evaluate("test", db=con)
    split = known["test_splits"]["hashed"]
    assert score.row_count == split["test_rows"]
    j48 = split["j48_default"]
    leaves = sum(node.is_leaf for node in tree.nodes)
    return score.accuracy, leaves, j48["accuracy"], j48["nonempty_leaves"], score.row_count


def print_row(name: str, results: list[tuple[float, ...]], *, by_rows: bool = False) -> None:
    *figures, rows = zip(*results, strict=True)
    accuracy, leaves, j48_accuracy, j48_leaves = map(fmean, figures)
    if by_rows:
        accuracy, j48_accuracy = (
            sum(share * count for share, count in zip(shares, rows, strict=True)) / sum(rows)
            for shares in figures[::2]
        )
    print(f"| {name} | {accuracy:.1%} | {j48_accuracy:.1%} | {leaves:.0f} | {j48_leaves:.0f} |")


def main() -> None:
    logging.getLogger("sqlgain").setLevel(logging.ERROR)
    print("| Set | `auto` | J48 | `auto` leaves | J48 leaves |\n|---|---|---|---|---|")
    results = {}
    for path in sorted(REFERENCE.glob("*.json")):
        known = json.loads(path.read_text(encoding="utf-8"))
        if known["rows"] >= 200:
            results[known["name"]] = compare(known)
            print_row(known["name"], [results[known["name"]]])
    print_row("**Mean**", list(results.values()))
    noisy = [results[name] for name in NOISY]
    print_row(f"Mean of the noisy sets: {', '.join(NOISY)}", noisy)
    print_row("All their test rows together", noisy, by_rows=True)


if __name__ == "__main__":
    main()
