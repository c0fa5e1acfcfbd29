"""Small tables for tests."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
FIXTURES = Path(__file__).parents[1] / "fixtures"


def make(con, columns, rows, name="t"):
    """Create a table from a column list such as "x int, y text" and rows of Python values."""
    con.execute(f"create or replace table {name} ({columns})")
    marks = "(" + ", ".join("?" * len(rows[0])) + ")"
    values = [value for row in rows for value in row]
    con.execute(f"insert into {name} values {', '.join([marks] * len(rows))}", values)


def yes_no(*counts):
    """Rows from (value..., rows of class yes, rows of class no)."""
    return [
        (*values, label) for *values, yes, no in counts for label in ["yes"] * yes + ["no"] * no
    ]


def by_name(ranking):
    return {score.attribute: score for score in ranking}


def leaves(tree):
    return [node for node in tree.nodes if node.is_leaf]


def uniform(stream):
    """SQL for a number in [0, 1) that depends only on the column `i`."""
    return f"(hash(hash(i) // 1024 + {stream}) % 1000000007 / 1000000007)"


#: A visit every 19 hours for four years, and a class that depends on its time and its parts.
VISITS = "select timestamp '2020-01-01' + interval (i * 19) hour as seen from range(1845) as r (i)"
BUSY = """
    case when seen > '2023-06-15' then 'closed' when isodow(seen) >= 6 then 'weekend'
        when month(seen) in (2, 11, 12) then 'winter' when hour(seen) > 17 then 'late' else 'day'
    end
"""
