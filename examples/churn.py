"""Rank the generated churn table, grow its tree and query that tree with SQL."""

from pathlib import Path

import duckdb

import sqlgain

HERE = Path(__file__).parent

with duckdb.connect("churn.duckdb") as con:
    con.execute((HERE / "churn.sql").read_text(encoding="utf-8"))
    for score in sqlgain.rank("customers", "churned", db=con):
        print(f"{score.attribute:18}{score.explained:6.1%}  {score.note or ''}".rstrip())
    tree = sqlgain.grow("customers", "churned", db=con, into="churn_tree", replace=True)
    print(f"\n{tree}\n")
    for query in con.extract_statements((HERE / "tree_queries.sql").read_text(encoding="utf-8")):
        con.sql(query).show(max_width=140)
