"""The dbt `rank` model against Python's `rank`, on the standard tables in a DuckDB file.

    python benchmarks/dbt_rank.py

A model's time is what dbt reports for it: compiling its macros and building its table, without
dbt's own start-up. A view's time is that of reading it.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
from harness import arguments, database_for, prepare

import sqlgain

KINDS = ("mixed", "nominal")
PACKAGE = Path(__file__).resolve().parents[1] / "sql"


def write_project(folder: Path, database: Path) -> None:
    output = {"type": "duckdb", "path": str(database), "threads": 1}
    tables = [{"name": kind} for kind in KINDS]
    settings = {
        "dbt_project.yml": {"name": "benchmark", "profile": "benchmark"},
        "profiles.yml": {"benchmark": {"target": "file", "outputs": {"file": output}}},
        "packages.yml": {"packages": [{"local": str(PACKAGE)}]},
        "models/sources.yml": {"sources": [{"name": "main", "tables": tables}]},
    }
    (folder / "models").mkdir()
    for name, content in settings.items():
        (folder / name).write_text(json.dumps(content))
    for kind in KINDS:
        for materialized in ("table", "view"):
            (folder / "models" / f"{kind}_{materialized}.sql").write_text(
                f"{{{{ config(materialized='{materialized}') }}}}"
                f"{{{{ sqlgain.rank(source('main', '{kind}'), target='y') }}}}"
            )


def dbt(folder: Path, *words: str) -> None:
    offline = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false"}
    subprocess.run(
        [Path(sys.executable).with_name("dbt"), *words, "--quiet"],
        cwd=folder,
        env={**os.environ, **offline, "DBT_PROFILES_DIR": str(folder)},
        check=True,
    )


def model_seconds(folder: Path, name: str) -> float:
    dbt(folder, "run", "--select", name)
    (result,) = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    return float(result["execution_time"])


def seconds(database: Path, job: Callable[[duckdb.DuckDBPyConnection], object]) -> float:
    """On a new connection, as dbt's is, so that neither finds the table in DuckDB's memory."""
    with duckdb.connect(database, read_only=True) as con:
        start = time.perf_counter()
        job(con)
        return time.perf_counter() - start


def measure(folder: Path, database: Path, kind: str) -> tuple[float, float, float]:
    return (
        seconds(database, lambda con: sqlgain.rank(kind, "y", db=con)),
        model_seconds(folder, f"{kind}_table"),
        seconds(database, lambda con: con.execute(f"from {kind}_view").fetchall()),
    )


def main() -> None:
    settings = arguments(__doc__).parse_args()
    prepare(database_for(settings), settings.rows, KINDS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        database = folder / "standard.duckdb"
        shutil.copy(database_for(settings), database)
        write_project(folder, database)
        dbt(folder, "deps")
        dbt(folder, "run", "--select", "config.materialized:view")
        print("| Table | Python | dbt table | dbt view |\n|---|---|---|---|")
        for kind in KINDS:
            runs = [measure(folder, database, kind) for _ in range(settings.repeats)]
            python, *models = map(statistics.median, zip(*runs, strict=True))
            cells = " | ".join(f"{taken:.2f} s ({taken / python:.1f}x)" for taken in models)
            print(f"| {kind} | {python:.2f} s | {cells} |", flush=True)


if __name__ == "__main__":
    main()
