"""Make shop.duckdb, with the generated tables that the tutorial and the recipes use."""

from pathlib import Path

import duckdb

HERE = Path(__file__).parent

with duckdb.connect("shop.duckdb") as con:
    for script in ("churn.sql", "orders.sql"):
        con.execute((HERE / script).read_text(encoding="utf-8"))
print("shop.duckdb has the tables customers and orders.")
