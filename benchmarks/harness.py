"""Running a contender in a process of its own, on tables that are made once."""

from __future__ import annotations

import argparse
import importlib
import multiprocessing
import os
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

import duckdb
from tables import shapes

REFERENCE = Path(
    os.environ.get("SQLGAIN_REFERENCE", Path(__file__).parents[2] / "shared" / "reference")
)


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "sqlgain-bench"))
    return parser


def database_for(settings: argparse.Namespace) -> Path:
    return settings.folder / str(settings.rows) / "tables.duckdb"


def prepare(database: Path, rows: int, names: list[str]) -> None:
    """Make the tables, views and files among `names` that do not exist yet."""
    queries = shapes(rows)
    adult = REFERENCE / "adult.csv.gz"
    queries["adult"] = f"select * exclude (class), class as y from read_csv('{adult}')"
    database.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(database) as con:
        con.execute("set enable_progress_bar = false")
        for name in names:
            if name in queries:
                con.execute(f"create table if not exists {name} as {queries[name]}")
            elif name == "joined":
                for table in ("facts", "dimension"):
                    con.execute(f"create table if not exists {table} as {queries[table]}")
                join = "select * exclude (key, y), y from facts join dimension using (key)"
                con.execute(f"create or replace view joined as {join}")
            elif not Path(name).exists():
                con.execute(f"copy ({queries['mixed']}) to '{name}'")


def measure(database: Path, function: str, *arguments, memory_limit=None, **options) -> dict:
    """Call `module.function(con, ...)` in a new process. Adds its peak memory to the result, and
    the seconds of the `whole` process."""
    start = perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(_call, database, function, arguments, memory_limit, options).result()
        return {**result, "whole": perf_counter() - start}


def _call(database, function, arguments, memory_limit, options):
    module, name = function.split(".")
    config = {"memory_limit": memory_limit} if memory_limit else {}
    with duckdb.connect(database, read_only=True, config=config) as con:
        con.execute("set enable_progress_bar = false")
        result = getattr(importlib.import_module(module), name)(con, *arguments, **options)
    # getrusage would report the parent's peak if that is higher.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return {**result, "megabytes": int(peak[1]) / 1024}
