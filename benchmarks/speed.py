"""sqlgain against its peers, side by side: `python benchmarks/speed.py [WORD ...]`.

Words choose the jobs whose names hold one of them. Each contender runs in its own process, in
turn with its peer, and its best time counts. The output is the table in docs/speed.md.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import contenders
import duckdb
from harness import arguments, database_for, measure, prepare

DEPTH_8 = {"max_depth": 8, "min_leaf": 20}


@dataclass(frozen=True)
class Job:
    name: str
    table: str
    ours: str
    peer: str
    target: float
    options: dict = field(default_factory=dict)
    peer_options: dict = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    slow: bool = False


def standard_jobs(kind: str, rank_target: float, grow_target: float) -> list[Job]:
    test, needs = {"test": f"{kind}_test"}, (f"{kind}_test",)
    grow = (kind, "sqlgain_grow", "lightgbm_grow")
    return [
        Job(f"rank, {kind}", kind, "sqlgain_rank", "polars_rank", rank_target),
        Job(f"grow depth 8, {kind}", *grow, grow_target, DEPTH_8 | test, test, needs),
        Job(f"grow, no options, {kind}", *grow, 1, test, test, needs),
    ]


def shape_jobs(name: str, table: str, **options: str) -> list[Job]:
    grow = (table, "sqlgain_grow", "lightgbm_grow", 2, DEPTH_8 | options, options)
    return [
        Job(f"rank, {name}", table, "sqlgain_rank", "polars_rank", 2, options, options, slow=True),
        Job(f"grow depth 8, {name}", *grow, slow=True),
    ]


def jobs(folder: Path) -> list[Job]:
    test = {"test": "mixed_test"}
    id3 = ("nominal", "sqlgain_grow", "lightgbm_grow", 1)
    sklearn = ("mixed", "sqlgain_grow", "sklearn_grow", 15, DEPTH_8 | test, test, ("mixed_test",))
    c45 = ("sqlgain_grow", "j48_grow")
    score = ("mixed", "sqlgain_score", "sklearn_predict", 2)
    predict, fifth = {"job": "predict"}, ("mixed_fifth",)
    return [
        *standard_jobs("mixed", 5, 2),
        *standard_jobs("nominal", 10, 3),
        Job("rank, nominal", "nominal", "sqlgain_rank", "group_by_rank", 1.5),
        Job("id3 depth 3, nominal", *id3, {"algorithm": "id3", "max_depth": 3}, {"max_depth": 3}),
        Job("grow depth 8, mixed, slow peer", *sklearn, slow=True),
        Job("c45, adult", "adult", *c45, 1, {"algorithm": "c45"}),
        Job("c45, a fifth of mixed", "mixed_fifth", *c45, 2, {"algorithm": "c45"}, slow=True),
        Job("predict into a table; the peer stores nothing", *score, predict, {}, fifth),
        Job("predict into a table; the peer does too", *score, predict, {"store": True}, fifth),
        Job("evaluate", *score, {"job": "evaluate"}, {}, fifth),
        *shape_jobs("1,000 columns", "wide"),
        *shape_jobs("50 classes", "classes_50"),
        *shape_jobs("a million text values", "million_values"),
        *shape_jobs("weights", "weighted", weight="w"),
        *shape_jobs("heavy tails and outliers", "outliers"),
        *shape_jobs("sorted by the target", "sorted"),
        *shape_jobs("view over a join", "joined"),
        *shape_jobs("Parquet", str(folder / "mixed.parquet")),
        *shape_jobs("CSV", str(folder / "mixed.csv")),
    ]


def race(database: Path, job: Job, repeats: int) -> str:
    runs = [
        (
            measure(database, f"contenders.{job.ours}", job.table, **job.options),
            measure(database, f"contenders.{job.peer}", job.table, **job.peer_options),
        )
        for _ in range(1 if job.slow else repeats)
    ]
    ours, peer = (min(side, key=lambda run: run["seconds"]) for side in zip(*runs, strict=True))
    ratio = peer["seconds"] / ours["seconds"]
    over = "over " if peer.get("unfinished") else ""
    cells = [
        job.name,
        job.peer.rpartition("_")[0].replace("_", " "),
        f"{ours['seconds']:.2f}",
        f"{over}{peer['seconds']:.2f}" + (f" ({peer['fit']:.2f})" if "fit" in peer else ""),
        f"{over}{ratio:.1f}x",
        f"{job.target:g}x" + ("" if ratio >= job.target else " **missed**"),
        f"{ours['megabytes']:.0f} / {peer['megabytes']:.0f}" if "j48" not in job.peer else "",
        f"{ours['accuracy']:.2%} / {peer['accuracy']:.2%}" if "accuracy" in peer else "",
    ]
    return f"| {' | '.join(cells)} |"


def median_seconds(action) -> float:
    def timed() -> float:
        start = perf_counter()
        action()
        return perf_counter() - start

    return statistics.median(timed() for _ in range(7))


def small_tables(database: Path) -> None:
    def command(*words: str) -> float:
        run = [sys.executable, *words]
        return median_seconds(lambda: subprocess.run(run, check=True, capture_output=True))

    imports = command("-c", "import duckdb, jinja2, click, rich.table")
    print("\n| 1,000 mixed rows | Seconds | Target |\n|---|---|---|")
    for name, target in (("rank", 0.1), ("grow", 0.3)):
        with duckdb.connect(database, read_only=True) as con:
            call = getattr(contenders, f"sqlgain_{name}")
            seconds = median_seconds(lambda call=call, con=con: call(con, "mixed_tiny"))
        whole = command("-m", "sqlgain", name, "mixed_tiny", "--target=y", f"--db={database}")
        for label, took, limit in (
            (f"{name}, in process", seconds, target),
            (f"{name}, whole command", whole, 2 * imports + target),
        ):
            print(f"| {label} | {took:.2f} | {limit:.2f}{'' if took <= limit else ' **missed**'} |")


def scale(database: Path) -> None:
    print("\n| Scale | Seconds | Ten times the rows | Ratio (target 12) | Under 1 GB |")
    print("|---|---|---|---|---|")
    for name, options in (("rank", {}), ("grow", DEPTH_8)):
        runs = [
            measure(database, f"contenders.sqlgain_{name}", table, memory_limit=limit, **options)
            for table, limit in (("mixed", None), ("mixed_tenfold", None), ("mixed_tenfold", "1GB"))
        ]
        base, large, limited = (run["seconds"] for run in runs)
        print(f"| {name} | {base:.2f} | {large:.1f} | {large / base:.1f} | {limited:.1f} |")
    tight = measure(database, "contenders.sqlgain_grow", "mixed", memory_limit="200MB", **DEPTH_8)
    same = "the same" if tight["tree"] == runs[0]["tree"] else "**different**"
    print(f"\nUnder a 200 MB limit, grow takes {tight['seconds']:.1f} s and the tree is {same}.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("words", nargs="*")
    settings = parser.parse_args()
    database = database_for(settings)

    def is_wanted(name: str) -> bool:
        return not settings.words or any(word in name for word in settings.words)

    print("| Job | Peer | sqlgain, s | Peer (fit alone), s | Ratio | Target | Peak MB | Accuracy |")
    print("|---|---|---|---|---|---|---|---|")
    for job in jobs(database.parent):
        if is_wanted(job.name):
            prepare(database, settings.rows, [job.table, *job.needs])
            print(race(database, job, settings.repeats), flush=True)
    if is_wanted("small tables"):
        prepare(database, settings.rows, ["mixed_tiny"])
        small_tables(database)
    if is_wanted("scale"):
        prepare(database, settings.rows, ["mixed", "mixed_tenfold"])
        scale(database)


if __name__ == "__main__":
    main()
