"""sqlgain inside PostgreSQL and Spark, against each one's usual way, on the mixed table.

    python benchmarks/engines.py [postgres] [spark] [--rows 1000000] [--repeats 3]

Each figure is the best of the repeats, and a ratio is the peer's time over sqlgain's.
It needs the `postgres` and `spark` extras, Polars,
adbc-driver-postgresql and connectorx, and starts its own servers.
"""

from __future__ import annotations

import argparse
import io
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from types import SimpleNamespace

import duckdb
from contenders import polars_rank
from tables import standard

import sqlgain

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.servers.postgres import postgres_server
from tests.servers.spark import spark_server

DEPTH, BINS = 8, 256


def best_time(job, repeats):
    """The shortest time, and the last result."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        result = job()
        times.append(perf_counter() - start)
    return min(times), result


def load_postgres(connection, rows, folder):
    table = duckdb.sql(standard("mixed", rows))
    table.write_csv(f"{folder}/mixed.csv", header=False)
    types = [str(type_).replace("DOUBLE", "double precision") for type_ in table.types]
    columns = ", ".join(map(" ".join, zip(table.columns, types, strict=True)))
    connection.execute(f"create table mixed ({columns})")
    with connection.cursor().copy("copy mixed from stdin (format csv)") as copy:
        copy.write(Path(folder, "mixed.csv").read_bytes())
    connection.execute("vacuum analyze mixed")


def postgres(rows, repeats, folder):
    import polars as pl
    import psycopg

    with postgres_server() as url:
        uri, query = url.replace("+psycopg", ""), "select * from mixed"
        with psycopg.connect(uri, autocommit=True) as connection:
            load_postgres(connection, rows, folder)

            def copied():
                with connection.cursor().copy("copy mixed to stdout (format csv, header)") as copy:
                    return pl.read_csv(io.BytesIO(b"".join(map(bytes, copy))))

            exports = {
                "COPY": copied,
                "ADBC": lambda: pl.read_database_uri(query, uri, engine="adbc"),
                "ConnectorX": lambda: pl.read_database_uri(query, uri),
                "ConnectorX in two parts": lambda: pl.read_database_uri(
                    query, uri, partition_on="x6", partition_range=(0, 10**6), partition_num=2
                ),
            }
            peers = {}
            for name, export in exports.items():
                con = SimpleNamespace(table=lambda _, export=export: SimpleNamespace(pl=export))
                peers[name], _ = best_time(lambda con=con: polars_rank(con, "mixed"), repeats)
                print(f"  {name} + Polars: {peers[name]:.2f} s", flush=True)
        ours, _ = best_time(lambda: sqlgain.rank("mixed", "y", db=url), repeats)
        print(f"PostgreSQL rank: {ours:.2f} s, ratio {min(peers.values()) / ours:.2f}x", flush=True)
        ours, _ = best_time(lambda: sqlgain.grow("mixed", "y", db=url, max_depth=DEPTH), repeats)
    print(f"PostgreSQL grow: {ours:.2f} s")


def mllib_model(frame):
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    texts = [name for name, type_ in frame.dtypes if type_ == "string"]
    features = [f"{n}_index" if n in texts else n for n in frame.columns if n != "y"]
    stages = [
        StringIndexer(inputCols=texts, outputCols=[f"{name}_index" for name in texts]),
        VectorAssembler(inputCols=features, outputCol="features"),
        DecisionTreeClassifier(
            labelCol="y_index", impurity="entropy", maxDepth=DEPTH, maxBins=BINS
        ),
    ]
    return Pipeline(stages=stages).fit(frame)


def spark(rows, repeats, folder):
    duckdb.sql(standard("mixed", rows)).write_parquet(f"{folder}/mixed.parquet")
    duckdb.sql(standard("mixed", 100_000, rows)).write_parquet(f"{folder}/later.parquet")
    with spark_server("local[*]") as (session, _):
        frame, later = (session.read.parquet(f"{folder}/{n}.parquet") for n in ("mixed", "later"))
        later.createTempView("later")
        # Both sides read the same file.
        session.catalog.createTable("stored", path=f"{folder}/mixed.parquet")
        peer, model = best_time(lambda: mllib_model(frame), repeats)
        right = model.transform(later).where("prediction = y_index").count() / later.count()
        leaves = (model.stages[-1].numNodes + 1) // 2
        print(f"  MLlib: {peer:.2f} s, {leaves} leaves, accuracy {right:.4f}", flush=True)
        options = {"db": session, "max_depth": DEPTH, "bins": BINS}
        ours, tree = best_time(lambda: sqlgain.grow("stored", "y", **options), repeats)
        right = tree.evaluate("later", db=session).accuracy
        leaves = sum(node.is_leaf for node in tree.nodes)
    print(
        f"Spark grow: {ours:.2f} s, {leaves} leaves, accuracy {right:.4f}, ratio {peer / ours:.2f}x"
    )


def main():
    jobs = {"postgres": postgres, "spark": spark}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=list(jobs))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for engine in arguments.engines:
        with tempfile.TemporaryDirectory() as folder:
            jobs[engine](arguments.rows, arguments.repeats, folder)


if __name__ == "__main__":
    main()
