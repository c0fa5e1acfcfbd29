"""sqlgain against its peers, side by side: `python benchmarks/speed.py [WORD ...]`.

Words choose the jobs whose names hold one of them. Each contender runs in its own process, in
turn with its peer, and its best time counts. docs/speed.md has the times without their targets.
With --cli, sqlgain runs as a command, and both sides' times are those of their whole processes.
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

SAMPLE = 1_000_000
DEPTH_8 = {"max_depth": 8, "min_leaf": 20}
QUARTERS = {"before": "quarter = 1", "after": "quarter = 2"}
#: The most memory that a tree may take, as a share of LightGBM's.
MEMORY_SHARE = 0.25


@dataclass(frozen=True)
class Job:
    """`target` is the least that the peer's time may be, as a multiple of ours. If the peer is
    sqlgain's own `grow`, it is the most that ours may be, as a multiple of the peer's."""

    name: str
    table: str
    ours: str
    peer: str
    target: float | None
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
    score = ("mixed", "sqlgain_score", "sklearn_predict")
    predict, fifth = {"job": "predict"}, ("mixed_fifth",)
    return [
        *standard_jobs("mixed", 6, 2.5),
        *standard_jobs("nominal", 10, 3.5),
        Job("rank, nominal", "nominal", "sqlgain_rank", "group_by_rank", 1.5),
        Job("id3 depth 3, nominal", *id3, {"algorithm": "id3", "max_depth": 3}, {"max_depth": 3}),
        Job("grow depth 8, mixed, slow peer", *sklearn, slow=True),
        Job("c45, adult", "adult", *c45, 2, {"algorithm": "c45"}),
        Job("c45, a fifth of mixed", "mixed_fifth", *c45, 2, {"algorithm": "c45"}, slow=True),
        Job("predict into a table; the peer stores nothing", *score, None, predict, {}, fifth),
        Job("predict into a table; the peer does too", *score, 2, predict, {"store": True}, fifth),
        Job("evaluate", *score, 2, {"job": "evaluate"}, {}, fifth),
        Job("regression tree of depth 8", "measured", "sqlgain_grow", "lightgbm_grow", 2, DEPTH_8),
        Job("breakdown", "mixed", "sqlgain_breakdown", "optbinning_breakdown", 10, slow=True),
        Job("drift", "quarters", "sqlgain_drift", "polars_drift", 5, QUARTERS),
        Job("compare", "quarters", "sqlgain_compare", "sqlgain_grow", 1.5, QUARTERS),
        Job("report", "mixed", "sqlgain_report", "sqlgain_grow", 2.5),
        *shape_jobs("1,000 columns", "wide"),
        *shape_jobs("90,000 rows", "mixed_exact"),
        *shape_jobs("50 classes", "classes_50"),
        *shape_jobs("a million text values", "million_values"),
        *shape_jobs("weights", "weighted", weight="w"),
        *shape_jobs("heavy tails and outliers", "outliers"),
        *shape_jobs("sorted by the target", "sorted"),
        *shape_jobs("view over a join", "joined"),
        *shape_jobs("Parquet", str(folder / "mixed.parquet")),
        *shape_jobs("CSV", str(folder / "mixed.csv")),
    ]


def run(database: Path, contender: str, table: str, options: dict, *, cli: bool) -> dict:
    if not cli:
        return measure(database, f"contenders.{contender}", table, **options)
    # Scoring the test rows would count towards the whole process.
    options = {name: value for name, value in options.items() if name != "test"}
    if contender.startswith("sqlgain_"):
        call = contender.removeprefix("sqlgain_")
        result = measure(database, "contenders.sqlgain_command", table, call, database, **options)
    else:
        result = measure(database, f"contenders.{contender}", table, **options)
    return result | {"seconds": result["whole"]}


def suits_cli(job: Job) -> bool:
    """The other jobs' processes also do work that is not to be timed, such as training."""
    return job.peer not in ("sklearn_grow", "sklearn_predict", "j48_grow")


def verdict(is_met: bool) -> str:
    return "" if is_met else " **missed**"


def race(database: Path, job: Job, repeats: int, *, cli: bool) -> str:
    runs = [
        (
            run(database, job.ours, job.table, job.options, cli=cli),
            run(database, job.peer, job.table, job.peer_options, cli=cli),
        )
        for _ in range(1 if job.slow else repeats)
    ]
    ours, peer = (min(side, key=lambda run: run["seconds"]) for side in zip(*runs, strict=True))
    ratio = peer["seconds"] / ours["seconds"]
    over = "over " if peer.get("unfinished") else ""
    if job.peer == "sqlgain_grow":
        peer_name, result = "default grow", f"{1 / ratio:.1f} grows"
        target = f"at most {job.target:g}{verdict(1 / ratio <= job.target)}"
    else:
        peer_name, result = job.peer.rpartition("_")[0].replace("_", " "), f"{over}{ratio:.1f}x"
        target = f"{job.target:g}x{verdict(ratio >= job.target)}" if job.target else ""
    memory = f"{ours['megabytes']:.0f} / {peer['megabytes']:.0f}"
    if peer_name == "lightgbm":
        memory += verdict(ours["megabytes"] < MEMORY_SHARE * peer["megabytes"])
    cells = [
        job.name,
        peer_name,
        f"{ours['seconds']:.2f}",
        f"{over}{peer['seconds']:.2f}" + (f" ({peer['fit']:.2f})" if "fit" in peer else ""),
        result,
        target,
        # These peers work in processes of their own, whose memory is not seen.
        "" if peer_name in ("j48", "optbinning") else memory,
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
        line = [sys.executable, *words]
        return median_seconds(lambda: subprocess.run(line, check=True, capture_output=True))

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
            print(f"| {label} | {took:.2f} | {limit:.2f}{verdict(took <= limit)} |")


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


def sampled(database: Path) -> None:
    whole, sample = (
        measure(database, "contenders.sqlgain_grow", "mixed_tenfold", test="mixed_test", **options)
        for options in ({}, {"sample": SAMPLE})
    )
    print("\n| Ten times the rows | Seconds | Leaves | Accuracy | Peak MB |\n|---|---|---|---|---|")
    for name, run in (("every row", whole), (f"sample={SAMPLE:_}", sample)):
        cells = f"{run['seconds']:.1f} | {run['leaves']} | {run['accuracy']:.2%}"
        print(f"| {name} | {cells} | {run['megabytes']:.0f} |")
    share, lost = sample["seconds"] / whole["seconds"], whole["accuracy"] - sample["accuracy"]
    print(f"\nThe sample takes {share:.2f} of the time (target 0.2){verdict(share <= 0.2)},")
    print(f"and loses {100 * lost:.2f} points (target 0.1){verdict(lost <= 0.001)}.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cli", action="store_true", help="Time commands and whole processes.")
    settings = parser.parse_args()
    database = database_for(settings)

    def is_wanted(name: str) -> bool:
        return not settings.words or any(word in name for word in settings.words)

    print("| Job | Peer | sqlgain, s | Peer (fit alone), s | Ratio | Target | Peak MB | Accuracy |")
    print("|---|---|---|---|---|---|---|---|")
    for job in jobs(database.parent):
        if is_wanted(job.name) and (suits_cli(job) or not settings.cli):
            prepare(database, settings.rows, [job.table, *job.needs])
            print(race(database, job, settings.repeats, cli=settings.cli), flush=True)
    if settings.cli:
        return
    if is_wanted("small tables"):
        prepare(database, settings.rows, ["mixed_tiny"])
        small_tables(database)
    if is_wanted("sample"):
        prepare(database, settings.rows, ["mixed_tenfold", "mixed_test"])
        sampled(database)
    if is_wanted("scale"):
        prepare(database, settings.rows, ["mixed", "mixed_tenfold"])
        scale(database)


if __name__ == "__main__":
    main()
