"""How often pure noise gives a finding: `python benchmarks/noise.py [TABLES]`.

The tables have several sizes and rates. Some are weighted, and some have several rows per customer,
with or without the customer's key.
"""

from __future__ import annotations

import logging
import sys
from collections import Counter
from pathlib import Path

import sqlgain

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.helpers.drawn import NOISE_KINDS, noise_of_kind

HEADLINE = "The most telling column is"


def findings(frame, options):
    """Whether the tree has a split, `select` a pick, and the report a column in its answer."""
    return {
        "split": len(sqlgain.grow(frame, "y", **options).nodes) > 1,
        "pick": bool(sqlgain.select(frame, "y", **options)),
        "headline": HEADLINE in sqlgain.report(frame, "y", **options).html,
    }


def main():
    logging.getLogger("sqlgain").setLevel(logging.ERROR)
    tables = int(sys.argv[1]) if sys.argv[1:] else 200
    counts = {kind: Counter() for kind in [*NOISE_KINDS, "all"]}
    for seed in range(tables):
        kind = NOISE_KINDS[seed % len(NOISE_KINDS)]
        frame, options = noise_of_kind(seed, kind)
        found = findings(frame, options)
        for name in (kind, "all"):
            counts[name].update(tables=1, any=any(found.values()), **found)
    print("| Noise | Tables | With a split | With a pick | With a headline | With any |")
    print("|---|---|---|---|---|---|")
    for kind, count in counts.items():
        figures = (str(count[name]) for name in ("tables", "split", "pick", "headline", "any"))
        print(f"| {kind} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
