"""`breakdown` against optbinning: held-out information value on the two-class business tables.

Both bin each fold's training rows, and optbinning gets as many bins for a column as sqlgain used.
Needs the `benchmarks` extra."""

from __future__ import annotations

import argparse
import warnings
from itertools import groupby

import business
import duckdb
import numpy as np
import pandas as pd
from optbinning import OptimalBinning
from two_classes import two_class_tables

import sqlgain


def information_values(training: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Two measures of bins, from rows with a `bin` and a 0/1 `y`: the test rows' own information
    value, and that with the training rows' weights of evidence, which overfitting cannot raise."""
    bins = sorted({*training.bin, *test.bin})

    def gap_and_woe(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        counts = pd.crosstab(rows.bin, rows.y).reindex(bins, fill_value=0)
        shares, smoothed = counts / counts.sum(), (counts + 0.5) / (counts + 0.5).sum()
        return shares[0] - shares[1], np.log(smoothed[0] / smoothed[1])

    (_, trained_woe), (gap, woe) = gap_and_woe(training), gap_and_woe(test)
    return np.array([(gap * woe).sum(), (gap * trained_woe).sum()])


def sqlgain_bins(rows: pd.DataFrame, rules: list[str]) -> pd.DataFrame:
    cases = " ".join(f"when {rule} then {number}" for number, rule in enumerate(rules))
    return duckdb.sql(f"select case {cases} else -1 end as bin, y from rows").df()


def optbinning_bins(
    training: pd.DataFrame, test: pd.DataFrame, name: str, most: int | None
) -> list[pd.DataFrame]:
    kind = "numerical" if pd.api.types.is_numeric_dtype(training[name]) else "categorical"

    def values(rows: pd.DataFrame) -> np.ndarray:
        return rows[name].to_numpy(float if kind == "numerical" else object)

    binning = OptimalBinning(dtype=kind, max_n_bins=most).fit(values(training), training.y)
    return [
        pd.DataFrame({"bin": binning.transform(values(rows), "indices"), "y": rows.y.to_numpy()})
        for rows in (training, test)
    ]


def compare(training: pd.DataFrame, test: pd.DataFrame, *, same_bins: bool) -> np.ndarray:
    """The bins and the two information values of sqlgain, then of optbinning, over all columns."""
    totals = np.zeros((2, 3))
    bins = sqlgain.breakdown(training, "y", positive=1)
    for name, group in groupby(bins, lambda bin_: bin_.attribute):
        own = list(group)
        ours = [sqlgain_bins(rows, [bin_.rule_sql for bin_ in own]) for rows in (training, test)]
        # optbinning cannot be asked for one bin.
        most = max(2, sum(bin_.bin != "missing" for bin_ in own)) if same_bins else None
        for total, rows in zip(
            totals, (ours, optbinning_bins(training, test, name, most)), strict=True
        ):
            total += [rows[0].bin.nunique(), *information_values(*rows)]
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--any-bins", action="store_true", help="Let optbinning choose how many.")
    same_bins = not parser.parse_args().any_bins
    warnings.simplefilter("ignore")
    print("| Table | Bins | Held-out IV | Ratio | With training WoE | Ratio |")
    print("|---|---|---|---|---|---|")
    for name, frame in two_class_tables():
        folds = [compare(*rows, same_bins=same_bins) for rows in business.folds(frame, "y")]
        bins, *values = np.mean(folds, axis=0).T
        cells = [f"{ours:.3f} / {theirs:.3f} | {ours / theirs:.0%}" for ours, theirs in values]
        print(f"| {name} | {bins[0]:.0f} / {bins[1]:.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
