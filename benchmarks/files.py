"""Time ranking a file or a frame, beside the time that Polars takes only to read the file.

python benchmarks/files.py [ROWS]
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import polars
from tables import standard

import sqlgain


def report(job: str, work: Callable[[], object]) -> None:
    start, cpu = time.perf_counter(), time.process_time()
    work()
    seconds = time.perf_counter() - start
    print(f"{job:32} {seconds:6.2f} s {time.process_time() - cpu:6.2f} s CPU", flush=True)


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        csv, parquet = Path(folder, "mixed.csv"), Path(folder, "mixed.parquet")
        for path, read in ((parquet, polars.read_parquet), (csv, polars.read_csv)):
            with duckdb.connect() as connection:
                connection.execute(f"copy ({standard('mixed', rows)}) to '{path}'")
            report(f"Polars reads {path.name}", partial(read, path))
            report(f"Entropy of {path.name}", partial(sqlgain.entropy, path, "y"))
            report(f"Rank {path.name}", partial(sqlgain.rank, path, "y"))
        frame = polars.read_parquet(parquet)
    report("Rank a Polars frame", partial(sqlgain.rank, frame, "y"))
    report("Rank an Arrow table", partial(sqlgain.rank, frame.to_arrow(), "y"))
    report("Rank a pandas frame", partial(sqlgain.rank, frame.to_pandas(), "y"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
