"""sqlgain and its peers at each job. Each function does its imports, then times the job alone.

A peer's time includes its quickest export: Arrow, with strings turned into dictionary codes.
"""

from __future__ import annotations

import io
import re
import subprocess
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from time import perf_counter

WEKA_JAR = "/usr/share/java/weka.jar"
#: Seconds after which J48 is stopped.
J48_PATIENCE = 75
#: A dictionary lasts while a frame uses it, so these give test rows the training rows' codes.
_DICTIONARIES = []


def sqlgain_call(con, table, call, **options):
    import sqlgain

    function = getattr(sqlgain, call)
    start = perf_counter()
    function(table, *([] if call == "drift" else ["y"]), db=con, **options)
    return {"seconds": perf_counter() - start}


sqlgain_rank = partial(sqlgain_call, call="rank")
sqlgain_breakdown = partial(sqlgain_call, call="breakdown")
sqlgain_compare = partial(sqlgain_call, call="compare")
sqlgain_drift = partial(sqlgain_call, call="drift")
sqlgain_report = partial(sqlgain_call, call="report")


def sqlgain_command(con, table, call, database, **options):
    """The command, whose time is that of its whole process."""
    from sqlgain.cli import main

    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        options |= {} if call == "drift" else {"target": "y"}
        options |= {"out": Path(folder, "report.html")} if call == "report" else {}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        main([call, table, f"--db={database}", *flags])
    return {}


def sqlgain_grow(con, table, test=None, **options):
    from sqlgain import grow

    start = perf_counter()
    tree = grow(table, "y", db=con, **options)
    result = {"seconds": perf_counter() - start, "leaves": sum(n.is_leaf for n in tree.nodes)}
    result["tree"] = [(node.rule_sql, node.class_counts) for node in tree.nodes]
    return result | ({"accuracy": tree.evaluate(test, db=con).accuracy} if test else {})


def sqlgain_score(con, table, job):
    import sqlgain

    tree = sqlgain.grow("mixed_fifth", "y", db=con, prune=False, min_leaf=550, max_depth=11)
    con.execute("attach ':memory:' as scratch (read_write)")
    start = perf_counter()
    if job == "predict":
        tree.predict(table, db=con, into="scratch.main.scored")
    else:
        tree.evaluate(table, db=con)
    return {"seconds": perf_counter() - start, "leaves": sum(n.is_leaf for n in tree.nodes)}


def group_by_rank(con, table):
    """A hand-written GROUP BY per column: the counts only."""
    start = perf_counter()
    for column in con.table(table).columns[:-1]:
        con.execute(f"select {column}, y, count(*) from {table} group by all").fetchall()
    return {"seconds": perf_counter() - start}


def export(con, table):
    """The table as a Polars frame. Polars reads files faster than DuckDB hands them over."""
    import polars as pl

    if table.endswith(".parquet"):
        return pl.read_parquet(table)
    if table.endswith(".csv"):
        return pl.read_csv(table)
    return con.table(table).pl()


def polars_counts(frame, by, weight=None):
    """For each other column, a query for the size `n` of each (`value`, `by`). A number has 32
    quantile bins."""
    import polars as pl

    size = pl.col(weight).sum() if weight else pl.len()
    quantiles = [n / 32 for n in range(1, 32)]
    for name, type_ in frame.drop(by, *([weight] if weight else [])).schema.items():
        value = pl.col(name)
        if type_.is_numeric():
            edges = pl.Series(frame[name].quantile(quantiles), dtype=pl.Float64).cast(type_)
            value = pl.lit(edges).search_sorted(value)
        yield frame.lazy().group_by(value.alias("value"), by).agg(size.alias("n"))


def polars_rank(con, table, weight=None):
    """Information gain from group-bys."""
    import polars as pl
    import pyarrow  # noqa: F401

    start = perf_counter()
    frame = export(con, table)
    exported = perf_counter()
    n = pl.col("n")
    gain = (n * (n / n.sum().over("value")).log(2)).sum() / n.sum()
    pl.collect_all([counts.select(gain) for counts in polars_counts(frame, "y", weight)])
    return {"seconds": perf_counter() - start, "fit": perf_counter() - exported}


def polars_drift(con, table):
    """The population stability index between the two quarters, from group-bys."""
    import polars as pl
    import pyarrow  # noqa: F401

    start = perf_counter()
    frame = export(con, table)
    exported = perf_counter()
    share = (pl.col("n") / pl.col("n").sum().over("quarter")).alias("share")
    before, after = pl.col("share").first(), pl.col("share").last()
    term = ((after - before) * (after / before).log()).alias("psi")
    pl.collect_all(
        [
            counts.with_columns(share).group_by("value").agg(term).select(pl.sum("psi"))
            for counts in polars_counts(frame, "quarter")
        ]
    )
    return {"seconds": perf_counter() - start, "fit": perf_counter() - exported}


def optbinning_breakdown(con, table):
    """Every column's bins and their weights of evidence, with optbinning's defaults."""
    import polars as pl
    import pyarrow  # noqa: F401
    from optbinning import BinningProcess

    start = perf_counter()
    frame = export(con, table)
    labels, frame = (frame["y"] == "yes").cast(pl.Int8).to_numpy(), frame.drop("y")
    nominal = [name for name, type_ in frame.schema.items() if type_ == pl.String]
    features = frame.to_pandas()
    exported = perf_counter()
    process = BinningProcess(frame.columns, categorical_variables=nominal, n_jobs=-1)
    process.fit(features, labels).summary()
    return {"seconds": perf_counter() - start, "fit": perf_counter() - exported}


def matrix(con, table, weight=None):
    """Features as float32, the target as numbers, weights, and the nominal features' places."""
    import polars as pl

    frame = export(con, table)
    target = frame["y"]
    if target.dtype == pl.String:
        target = target.cast(pl.Enum(target.unique().sort())).to_physical()
    labels = target.to_numpy()
    weights = frame[weight].to_numpy() if weight else None
    frame = frame.drop("y", *([weight] if weight else []))
    nominal = [place for place, type_ in enumerate(frame.dtypes) if type_ == pl.String]
    names = [frame.columns[place] for place in nominal]
    frame = frame.with_columns(pl.col(n).cast(pl.Categorical(pl.Categories(n))) for n in names)
    _DICTIONARIES.append(frame.clear())
    codes = frame.with_columns(pl.col(names).to_physical()).cast(pl.Float32)
    return codes.to_numpy(), labels, weights, nominal


def lightgbm_grow(con, table, test=None, max_depth=8, weight=None):
    import lightgbm
    import polars  # noqa: F401
    import pyarrow  # noqa: F401

    start = perf_counter()
    features, labels, weights, nominal = matrix(con, table, weight)
    exported = perf_counter()
    if labels.dtype.kind == "f":
        settings = {"objective": "regression"}
    elif (classes := int(labels.max()) + 1) > 2:
        settings = {"objective": "multiclass", "num_class": classes}
    else:
        settings = {"objective": "binary"}
    model = lightgbm.train(
        {
            "max_depth": max_depth,
            "num_leaves": 2**max_depth,
            "min_data_in_leaf": 20,
            "learning_rate": 1,
            "verbose": -1,
            **settings,
        },
        lightgbm.Dataset(features, labels, weight=weights, categorical_feature=nominal),
        num_boost_round=1,
    )
    result = {"seconds": perf_counter() - start, "fit": perf_counter() - exported}
    if test:
        features, labels, *_ = matrix(con, test)
        result["accuracy"] = float(((model.predict(features) > 0.5) == labels).mean())
    return result


def sklearn_grow(con, table, test):
    import polars  # noqa: F401
    import pyarrow  # noqa: F401
    from sklearn.tree import DecisionTreeClassifier

    start = perf_counter()
    features, labels, *_ = matrix(con, table)
    exported = perf_counter()
    model = DecisionTreeClassifier(criterion="entropy", max_depth=8, min_samples_leaf=20)
    model.fit(features, labels)
    result = {"seconds": perf_counter() - start, "fit": perf_counter() - exported}
    return result | {"accuracy": model.score(*matrix(con, test)[:2])}


def sklearn_predict(con, table, store=False):
    """Predictions of a 1,000-leaf tree, which it may `store` beside their rows."""
    import polars as pl
    from sklearn.tree import DecisionTreeClassifier

    features, labels, *_ = matrix(con, "mixed_fifth")
    model = DecisionTreeClassifier(max_leaf_nodes=1000).fit(features[:200_000], labels[:200_000])
    con.execute("attach ':memory:' as scratch (read_write)")
    start = perf_counter()
    features, *_ = matrix(con, table)
    exported = perf_counter()
    predictions = model.predict(features)
    fit = perf_counter() - exported
    if store:
        con.register("predictions", pl.DataFrame({"prediction": predictions}))
        con.execute(f"create table scratch.scored as from {table} positional join predictions")
    return {"seconds": perf_counter() - start, "fit": fit}


def j48_grow(con, table):
    """Export as ARFF, then Weka's J48 without subtree raising. Java's start is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        arff, rows = Path(folder, "data.arff"), Path(folder, "rows.csv")
        start = perf_counter()
        header = ["@relation data"]
        for name, type_, *_ in con.execute(f"describe {table}").fetchall():
            values = f'select list(distinct "{name}") filter ("{name}" is not null) from {table}'
            labels = con.execute(values).fetchone()[0] if type_ == "VARCHAR" else None
            header.append(f"@attribute {name} " + (f"{{{','.join(labels)}}}" if labels else "real"))
        con.execute(f"copy {table} to '{rows}' (header false, nullstr '?')")
        arff.write_text("\n".join([*header, "@data", rows.read_text()]))
        exported = perf_counter() - start
        command = ["java", "-Xmx12g", "-cp", WEKA_JAR, "weka.classifiers.trees.J48"]
        options = ["-S", "-no-cv", "-t", str(arff)]
        try:
            output = subprocess.run(
                command + options, capture_output=True, text=True, check=True, timeout=J48_PATIENCE
            )
        except subprocess.TimeoutExpired:
            return {"seconds": J48_PATIENCE, "unfinished": True}
    fit = float(re.search(r"Time taken to build model: ([\d.]+)", output.stdout)[1])
    return {"seconds": exported + fit, "fit": fit}
