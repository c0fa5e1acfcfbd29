"""The reference data sets and Weka's answers, read where they lie beside the checkout."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

FOLDER = Path(
    os.environ.get("SQLGAIN_REFERENCE", Path(__file__).parents[3] / "shared" / "reference")
)
NAMES = [
    "adult",
    "car",
    "contact-lenses",
    "credit-g",
    "diabetes",
    "hypothyroid",
    "iris",
    "kr-vs-kp",
    "labor",
    "mushroom",
    "nursery",
    "segment",
    "soybean",
    "splice",
    "telco-churn",
    "tic-tac-toe",
    "titanic",
    "vote",
    "weather.nominal",
    "weather.numeric",
]


@cache
def answers(name):
    path = FOLDER / f"{name}.json"
    if not path.exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"The reference data is not in {FOLDER}; set SQLGAIN_REFERENCE to its folder.")
    return json.loads(path.read_text(encoding="utf-8"))


def path_of(name):
    return FOLDER / answers(name)["file"]


def load(con, name, table="data"):
    """Create `table` with the column kinds that Weka used, and give Weka's answers."""
    known = answers(name)
    types = {c["name"]: "double" if c["kind"] == "numeric" else "varchar" for c in known["columns"]}
    con.execute(
        f"create or replace table {table} as from read_csv(?, header = true, columns = ?)",
        [str(path_of(name)), {**types, known["target"]: "varchar"}],
    )
    return known
