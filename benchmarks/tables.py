"""The standard tables: 20 columns and a two-class target, the same on every run."""

from __future__ import annotations

NOMINAL_SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 20, 30, 50, 200, 2, 3, 5, 7, 15, 25, 40, 100)


def draw(stream: int) -> str:
    """SQL for a uniform number in (0, 1) that depends only on the row number `i`."""
    return f"((hash(hash(i) // 1024 + {stream}) % 1000000007 + 0.5) / 1000000007)"


def skewed_code(stream: int, size: int) -> str:
    return f"floor(pow({draw(stream)}, 2) * {size})::int"


def standard(kind: str, rows: int, first_row: int = 0) -> str:
    """The query for the "nominal" or "mixed" table. Later rows make a held-out set."""
    nominal = NOMINAL_SIZES if kind == "nominal" else NOMINAL_SIZES[:12]
    drawn = [f"{skewed_code(n, size)} as k{n}" for n, size in enumerate(nominal)]
    shown = [f"'value_' || k{n} as c{n}" for n in range(len(nominal))]
    signal = (
        "0.9 * (k0 = 1)::int - 0.8 * (k2 = 0)::int + 1.2 * (k4 % 2 = 0 and k1 > 0)::int"
        " + 0.7 * (k8 % 3 = 0)::int - 0.6 * (k11 % 5 = 1)::int"
    )
    if kind == "nominal":
        signal += " + 1.1 * (k13 = 0 and k15 < 3)::int - 0.7 * (k17 % 4 = 0)::int - 0.9"
    else:
        drawn += [
            f"{draw(20)} as x0",
            f"{draw(21)} * 1000 - 500 as x1",
            f"-ln({draw(22)}) * 80 as x2",
            f"pow({draw(23)}, -0.8) as x3",
            f"(18 + {draw(24)} * 70)::int as x4",
            f"floor(-ln({draw(25)}) * 3)::int as x5",
            f"({draw(26)} * 1e6)::bigint as x6",
            f"(pow({draw(27)}, 3) * 1e9)::bigint as x7",
        ]
        shown += [f"x{n}" for n in range(8)]
        signal += " + 1.6 * x0 - 1.3 * (x2 > 100 and x4 < 45)::int - 1.4"
    return f"""
        select {", ".join(shown)},
            case when {draw(99)} < 1 / (1 + exp(-1.5 * ({signal}))) then 'yes' else 'no' end as y
        from (select i, {", ".join(drawn)} from range({first_row}, {first_row + rows}) as t(i))
    """


def wide(rows: int, columns: int) -> str:
    """Three nominal columns in five, and the rest numeric, with a signal in the first few."""
    drawn = [
        f"{skewed_code(n, NOMINAL_SIZES[n % 20])} as k{n}" if n % 5 < 3 else f"{draw(n)} as x{n}"
        for n in range(columns)
    ]
    shown = [f"'value_' || k{n} as c{n}" if n % 5 < 3 else f"x{n}" for n in range(columns)]
    signal = "2 * x3 + (k0 = 1)::int - 1.5 * (k2 = 0 and x4 > 0.5)::int - 1"
    return f"""
        select {", ".join(shown)},
            case when {draw(9999)} < 1 / (1 + exp(-2 * ({signal}))) then 'yes' else 'no' end as y
        from (select i, {", ".join(drawn)} from range({rows}) as t(i))
    """


def shapes(rows: int) -> dict[str, str]:
    """The query for each table that the benchmarks use, by name."""
    mixed = standard("mixed", rows)
    noise = "hash(x0, x1)"
    return {
        "mixed": mixed,
        "nominal": standard("nominal", rows),
        "mixed_test": standard("mixed", 500_000, 10**9),
        "nominal_test": standard("nominal", 500_000, 10**9),
        "mixed_tiny": standard("mixed", 1000),
        "mixed_exact": standard("mixed", 90_000),
        "mixed_fifth": standard("mixed", rows // 5),
        "mixed_tenfold": standard("mixed", rows * 10),
        "wide": wide(rows // 50, 1000),
        "classes_50": f"""
            select * replace (y || (floor(x0 * 20) + {noise} % 6)::int as y)
            from ({standard("mixed", rows // 5)})
        """,
        "measured": f"""
            select * replace (
                20 * (y = 'yes')::int + 10 * x0 + sqrt(x2) + {noise} % 1000 / 100 as y
            ) from ({mixed})
        """,
        "quarters": f"""
            select 1 + ({noise} % 2)::int as quarter, * replace (
                if(quarter = 2 and c1 = 'value_1' and x4 < 40 and x6 % 3 = 0, 'yes', y) as y
            ) from ({mixed})
        """,
        "million_values": f"select 'text_' || {noise} % {rows // 5} as text, * from ({mixed})",
        "weighted": f"select 0.5 + {noise} % 1000 / 400 as w, * from ({mixed})",
        "outliers": f"""
            select * replace (
                case when {noise} % 10000 = 0 then 1e15 else x0 end as x0,
                case when {noise} % 10000 = 1 then -1e12 else 1.7e9 + x1 * 1000 end as x1,
                pow(x3, 6) as x3
            ) from ({mixed})
        """,
        "sorted": f"select * from ({mixed}) order by y",
        "facts": f"select * exclude (c9, c10, c11), c9 || c10 || c11 as key from ({mixed})",
        "dimension": f"select distinct c9 || c10 || c11 as key, c9, c10, c11 from ({mixed})",
    }
