"""`segments` against pysubgroup's beam search: held-out quality and overlap on the two-class
business tables or, with --rows, the time on the standard mixed table.

Needs the `benchmarks` extra."""

from __future__ import annotations

import argparse
import time
import warnings
from itertools import combinations

import business
import duckdb
import numpy as np
import pandas as pd
import pysubgroup
from tables import standard
from two_classes import two_class_tables

import sqlgain

SEGMENTS, CONDITIONS = 5, 3


def beam_search(rows: pd.DataFrame) -> list:
    """pysubgroup's defaults, with the quality that sqlgain ranks by."""
    task = pysubgroup.SubgroupDiscoveryTask(
        rows,
        pysubgroup.BinaryTarget("y", 1),
        pysubgroup.create_selectors(rows, ignore=["y"]),
        result_set_size=SEGMENTS,
        depth=CONDITIONS,
        qf=pysubgroup.StandardQF(0.5),
    )
    return [group for _, group, *_ in pysubgroup.BeamSearch().execute(task).results]


def sqlgain_members(training: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
    found = sqlgain.segments(training, "y", positive=1, k=SEGMENTS, max_conditions=CONDITIONS)
    rows = duckdb.from_df(test)
    return [rows.select(f"coalesce({s.rule_sql}, false) as m").df().m.to_numpy() for s in found]


def pysubgroup_members(training: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
    return [np.asarray(group.covers(test)) for group in beam_search(training)]


def measures(members: list[np.ndarray], y: np.ndarray) -> list[float]:
    """The best segment's quality, the mean Jaccard index of the segments, and their number."""
    best = members[0] if members else np.zeros(len(y), bool)
    quality = np.sqrt(best.mean()) * (y[best].mean() - y.mean()) if best.any() else 0
    overlaps = [(a & b).sum() / max(1, (a | b).sum()) for a, b in combinations(members, 2)]
    return [quality, np.mean(overlaps or [0]), len(members)]


def print_row(name: str, figures: np.ndarray) -> None:
    cells = [f"{a:{f}} / {b:{f}}" for a, b, f in zip(*figures, (".4f", ".2f", ".1f"), strict=True)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def compare_quality() -> None:
    print("| Table | Held-out quality | Overlap | Segments |\n|---|---|---|---|")
    tables = []
    for name, frame in two_class_tables():
        folds = [
            [
                measures(find(training, test), test.y.to_numpy())
                for find in (sqlgain_members, pysubgroup_members)
            ]
            for training, test in business.folds(frame, "y")
        ]
        tables.append(np.mean(folds, axis=0))
        print_row(name, tables[-1])
    print_row("Mean", np.mean(tables, axis=0))


def compare_time(rows: int) -> None:
    """pysubgroup gets a data frame with categorical columns, whose making is not timed."""
    con = duckdb.connect()
    con.execute("set enable_progress_bar = false")
    mixed = standard("mixed", rows)
    con.execute(f"create table t as select * replace ((y = 'yes')::int as y) from ({mixed})")
    frame = con.table("t").df()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    calls = {
        "sqlgain": lambda: sqlgain.segments("t", "y", db=con, positive=1),
        "pysubgroup": lambda: beam_search(frame),
    }
    for name, call in calls.items():
        start = time.perf_counter()
        call()
        print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="Time both on so many rows.")
    rows = parser.parse_args().rows
    warnings.simplefilter("ignore")
    compare_time(rows) if rows else compare_quality()
