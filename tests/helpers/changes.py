"""Generated tables with two periods, with or without a change that is confined to two columns."""

import random
from dataclasses import dataclass

import duckdb

import sqlgain

#: Each kind of column: its SQL from the uniform number `{u}`, and conditions that can be planted.
KINDS = {
    "flag": ("{u} < 0.4", ["{c}"]),
    "few": ("'v' || floor({u} * 4)::int", ["{c} = 'v1'", "{c} in ('v0', 'v3')"]),
    "many": ("'v' || floor({u} ** 2 * 12)::int", ["{c} = 'v0'", "{c} in ('v1', 'v2', 'v7')"]),
    "gaps": ("case when {u} > 0.3 then 'v' || floor({u} * 4)::int end", ["{c} is null"]),
    "whole": ("18 + floor({u} * 60)::int", ["{c} > 57", "{c} <= 32"]),
    "skewed": ("round(-40 * ln(1 - {u}), 2)", ["{c} > 50", "{c} <= 15"]),
}
PERIODS = {"before": "period = 0", "after": "period = 1"}


@dataclass(frozen=True)
class Case:
    """`query` makes the table, and `planted` chooses the rows that changed, if any did."""

    query: str
    planted: str


def uniform(seed, stream):
    return f"(hash(hash(i + {seed * 10_000_019}) // 1024 + {stream}) % 1000000007 / 1000000007)"


def draw_case(seed, *, is_changed, strength=9, sizes=(4_000, 10_000, 30_000)):
    """A table of 6 to 14 columns. Its target `y` is a class or a skewed amount, and depends on one
    column in both periods. The change is of about `strength` standard errors in its own rows."""
    draw = random.Random(seed)
    rows, later = draw.choice(sizes), draw.choice([0.3, 0.5, 0.5, 0.6])
    kinds = draw.choices(list(KINDS), k=draw.randint(6, 14))
    columns = [
        f"{KINDS[kind][0].format(u=uniform(seed, n))} as c{n}" for n, kind in enumerate(kinds)
    ]
    first, second, cause = (
        f"coalesce({draw.choice(KINDS[kinds[n]][1]).format(c=f'c{n}')}, false)"
        for n in draw.sample(range(len(kinds)), 3)
    )
    planted = f"{first} and {second}"
    error = f"sqrt(1 / sum(({planted})::int) over () / {later * (1 - later)})"
    change = f"{strength * is_changed} * {error} * ({planted} and period = 1)::int"
    if rate := draw.choice([0.03, 0.1, 0.3, None]):
        # On the arcsine scale, a rate's standard error does not depend on the rate.
        level = f"asin(sqrt({rate} * if({cause}, 1.3, 0.85)))"
        target = f"{uniform(seed, 90)} < sin({level} + {change} / 2) ** 2"
    else:
        target = f"-100 * ln(1 - {uniform(seed, 90)}) * if({cause}, 1.3, 0.85) * exp({change})"
    table = f"""
        select i, ({uniform(seed, 91)} < {later})::int as period, {", ".join(columns)}
        from range({rows}) as numbers (i)
    """
    return Case(f"select * exclude (i), {target} as y from ({table})", planted)


def compared(con, case):
    con.execute(f"create or replace table t as {case.query}")
    return sqlgain.compare("t", "y", db=con, **PERIODS)


def is_recovered(seed, **settings):
    """Whether the part that contributes most is the planted group, give or take a fifth of the rows
    that are in either."""
    case = draw_case(seed, is_changed=True, **settings)
    with duckdb.connect() as con:
        found = f"coalesce({compared(con, case)[0].rule_sql}, false)"
        both, either = f"{found} and {case.planted}", f"{found} or {case.planted}"
        return (
            con.sql(f"select count_if({both}) / count_if({either}) from t").fetchall()[0][0] >= 0.8
        )


def is_invented(seed, **settings):
    with duckdb.connect() as con:
        return len(compared(con, draw_case(seed, is_changed=False, **settings))) > 1
