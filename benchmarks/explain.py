"""Time `select(k=10)` and `pairs` against an export and the same counts in Polars.

Each run has a process of its own, and the best of the repeats is shown. Imports are not timed.
"""

from __future__ import annotations

from itertools import combinations
from time import perf_counter, process_time

import numpy as np
import polars as pl
import pyarrow  # noqa: F401
from contenders import export
from harness import arguments, database_for, measure, prepare

import sqlgain

TABLES = ["mixed", "nominal"]
PICKS = 10


def exported(con, table):
    """The table as small integer codes, with 16 quantile bins for each number."""
    frame = export(con, table)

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


def polars_select(con, table):
    """CMIM that, like sqlgain, stops counting a column once it adds no more than chance."""
    frame = exported(con, table)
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


def polars_pairs(con, table):
    frame = exported(con, table)
    names = [name for name in frame.columns if name != "y"]
    pairs = [(None, name) for name in names] + list(combinations(names, 2))
    gains = {
        pair: gain - freedom / (2 * frame.height)
        for pair, (gain, freedom) in zip(pairs, polars_gains(frame, pairs), strict=True)
    }
    return sorted(max(pairs, key=lambda pair: gains[pair] - gains[None, pair[1]]))


def sqlgain_select(con, table):
    return sorted(pick.attribute for pick in sqlgain.select(table, "y", db=con, k=PICKS))


def sqlgain_pairs(con, table):
    best = sqlgain.pairs(table, "y", db=con)[0]
    return sorted([best.first, best.second])


def timed(con, contender, table):
    wall, cpu = perf_counter(), process_time()
    answer = globals()[contender](con, table)
    return {"seconds": perf_counter() - wall, "cpu": process_time() - cpu, "answer": answer}


def race(database, job, table, repeats):
    def best(contender):
        runs = (measure(database, "explain.timed", contender, table) for _ in range(repeats))
        return min(runs, key=lambda run: run["seconds"])

    ours, peer = best(f"sqlgain_{job}"), best(f"polars_{job}")
    cells = [
        f"{job}, {table}",
        *(f"{run['seconds']:.2f} ({run['cpu']:.2f})" for run in (ours, peer)),
        f"{peer['seconds'] / ours['seconds']:.1f}x",
        f"{ours['megabytes']:.0f} / {peer['megabytes']:.0f}",
        "yes" if ours["answer"] == peer["answer"] else f"{ours['answer']} / {peer['answer']}",
    ]
    return f"| {' | '.join(cells)} |"


def main():
    settings = arguments(__doc__).parse_args()
    database = database_for(settings)
    prepare(database, settings.rows, TABLES)
    print("| Job | sqlgain, s (CPU) | Polars, s (CPU) | Ratio | Peak MB | Same columns |")
    print("|---|---|---|---|---|---|")
    for table in TABLES:
        for job in ("select", "pairs"):
            print(race(database, job, table, settings.repeats), flush=True)


if __name__ == "__main__":
    main()
