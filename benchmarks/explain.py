"""Time `select(k=10)` and `pairs` against an export and the same counts in Polars.

    python benchmarks/explain.py [--db FILE] [--rows 5000000] [--repeats 3]

Each run has a process of its own, and the best of the repeats is shown. Imports are not timed.
FILE holds the standard tables `mixed` and `nominal`; without it they are made in a temporary file.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from tables import standard

import sqlgain

KINDS = ("mixed", "nominal")
PICKS = 10


def exported(db, table):
    """The table as small integer codes, with 16 quantile bins for each number."""
    with duckdb.connect(db, read_only=True) as con:
        frame = con.sql(f"from {table}").pl()

    def coded(name, dtype):
        column = pl.col(name)
        if dtype == pl.String:
            return column.cast(pl.Categorical(pl.Categories(name))).to_physical().cast(pl.UInt8)
        sample = frame[name].gather_every(50).to_numpy()
        edges = pl.Series(np.unique(np.quantile(sample, np.arange(1, 16) / 16))).cast(dtype)
        return pl.lit(edges).search_sorted(column).cast(pl.UInt8).alias(name)

    return frame.select(coded(name, dtype) for name, dtype in frame.schema.items())


def polars_gains(frame, pairs):
    """For each (known or None, added) pair: the gain in nats, and its degrees of freedom."""

    def cell(known, added):
        key = pl.col(added).cast(pl.UInt32) * 2 + pl.col("y")
        return key if known is None else pl.col(known).cast(pl.UInt32) * 512 + key

    def terms(counts):
        counts = counts[counts > 0]
        return (counts * np.log(counts)).sum()

    gains = []
    queries = [frame.lazy().group_by(cell(*pair).alias("cell")).len() for pair in pairs]
    for counted in pl.collect_all(queries):
        counts = np.zeros(256 * 512)
        counts[counted["cell"].to_numpy()] = counted["len"].to_numpy()
        counts = counts.reshape(256, 256, 2)
        strata, branches = counts.sum((1, 2)), counts.sum(2)
        gain = terms(counts) - terms(branches) - terms(counts.sum(1)) + terms(strata)
        gains.append((gain / frame.height, np.count_nonzero(branches) - np.count_nonzero(strata)))
    return gains


def polars_select(db, table):
    """CMIM that, like sqlgain, stops counting a column once it adds no more than chance."""
    frame = exported(db, table)
    waiting = {name: np.inf for name in frame.columns if name != "y"}
    picks = []
    while waiting:
        pairs = [(picks[-1] if picks else None, name) for name in waiting]
        scores = {}
        for (known, name), (gain, freedom) in zip(pairs, polars_gains(frame, pairs), strict=True):
            excess = 2 * frame.height * gain - freedom
            if known is None or excess > 4 * np.sqrt(2 * freedom):
                scores[name] = excess if len(picks) < 2 else min(excess, waiting[name])
        if not scores or len(picks) == PICKS:
            break
        picks.append(max(scores, key=scores.get))
        waiting = {name: score for name, score in scores.items() if name != picks[-1]}
    return sorted(picks)


def polars_pairs(db, table):
    frame = exported(db, table)
    names = [name for name in frame.columns if name != "y"]
    pairs = [(None, name) for name in names] + list(combinations(names, 2))
    gains = {
        pair: gain - freedom / (2 * frame.height)
        for pair, (gain, freedom) in zip(pairs, polars_gains(frame, pairs), strict=True)
    }
    return sorted(max(pairs, key=lambda pair: gains[pair] - gains[None, pair[1]]))


def sqlgain_select(db, table):
    return sorted(pick.attribute for pick in sqlgain.select(table, "y", db=db, k=PICKS))


def sqlgain_pairs(db, table):
    best = sqlgain.pairs(table, "y", db=db)[0]
    return sorted([best.first, best.second])


def measured(job, db, table):
    wall, cpu = time.perf_counter(), time.process_time()
    answer = job(db, table)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return time.perf_counter() - wall, time.process_time() - cpu, peak_gb, answer


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def make_tables(db, rows):
    with duckdb.connect(db) as con:
        for kind in KINDS:
            con.execute(f"create table {kind} as {standard(kind, rows)}")


def compare(db, repeats):
    for table in KINDS:
        for jobs in ((sqlgain_select, polars_select), (sqlgain_pairs, polars_pairs)):
            runs = [
                min(in_own_process(measured, j, db, table) for _ in range(repeats)) for j in jobs
            ]
            for job, (wall, cpu, peak_gb, answer) in zip(jobs, runs, strict=True):
                print(
                    f"{table:8}{job.__name__:16}{wall:6.2f} s {cpu:6.2f} s CPU {peak_gb:5.2f} GB ",
                    *answer,
                )
            print(f"{'':8}sqlgain is {runs[1][0] / runs[0][0]:.1f} times as fast\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--db")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or str(Path(folder) / "standard.duckdb")
        if not arguments.db:
            in_own_process(make_tables, db, arguments.rows)
        compare(db, arguments.repeats)


if __name__ == "__main__":
    main()
