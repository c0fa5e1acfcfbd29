"""The suite's tables, as {name: DuckDB type} and rows. They are the same on every run."""

import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

ODD_VALUES = [
    "it's, fine",
    "",
    "NULL",
    "{{ x }}",
    ":p ?",
    "50%s",
    "a\\b",
    "${env:HOME}",
    "é",
    "A",
    "a",
]

MIXED_COLUMNS = {
    "ticket": "varchar",
    "unit price": "double",
    "order": "varchar",
    "a'b:c": "boolean",
    "a-b": "integer",
    "성별": "real",
    "Count": "decimal(8,2)",
    "value": "date",
    "class": "timestamp",
    "flag": "integer",
    "copies %x": "double",
    "Target": "varchar",
}


def mixed_rows(count=400, seed=1):
    """Every column but the first and the weight tells something about the target."""
    draw = random.Random(seed)

    def sometimes_missing(value):
        return None if draw.random() < 0.06 else value

    rows = []
    for number in range(count):
        class_ = draw.randrange(3)
        level = [class_ + draw.gauss(0, 0.8) for _ in range(9)]
        price = draw.choices(
            [level[0] * 100 / 3, math.nan, math.inf, -math.inf, -0.0, 0.0], [40, 2, 1, 1, 1, 1]
        )
        values = [
            price[0],
            ODD_VALUES[round(level[1] * 3) % len(ODD_VALUES)],
            level[2] > 1,
            round(level[3] * 4),
            round(level[4] * 8) / 8,
            # SQLite would not keep a trailing zero.
            Decimal(round(level[5] * 10) * 10 + 5).scaleb(-2),
            date(2024, 2, 27) + timedelta(days=round(level[6] * 5)),
            datetime(2024, 3, 1, 23, 59, 50) + timedelta(seconds=round(level[7] * 20) / 4),
            int(level[8] > 1),
        ]
        target = sometimes_missing(["it's", "No", "no"][class_])
        weight = draw.choice([0.0, 0.5, 1.0, 1.0, 3.0])
        rows.append((f"t{number}", *map(sometimes_missing, values), weight, target))
    return rows


def wide_table(width):
    draw = random.Random(2)
    columns = {**{f"c{n}": "varchar" for n in range(width)}, "y": "varchar"}
    rows = []
    for _ in range(12):
        values = draw.choices("pq", k=width)
        rows.append((*values, values[-1] + values[width // 2]))
    return columns, rows


#: Squared, these are more rows than are counted exactly.
NUMBERS = {"n": "bigint"}, [(n,) for n in range(330)]


#: The rows of `large` that every engine has.
FIRST_OF_LARGE = 4000


def large_query(double, rows):
    """Whole-number arithmetic, which every engine does alike. `double` is its name for that type.
    The histogram of `crowded` must be refined once and that of `clumped` twice.
    `i` numbers the rows."""
    return f"""
        select
            i, skewed, crowded, clumped, colour,
            case when (skewed > 9000) = (crowded > 1700000300) and noise > 1 or noise > 7
                or colour = 'red' and noise > 4 then 1 else 0 end as y
        from (
            select
                i,
                case when i % 31 > 0 then cast(p * p as {double}) / 7001 end as skewed,
                1700000000 + i * i % 1009 as crowded,
                1000000000 + i % 2 * 500000 + i * 31 % 301 as clumped,
                case i % 7 % 3 when 0 then 'red' when 1 then 'green' end as colour,
                i * 48271 % 65537 % 10 as noise
            from (
                select a.n * 330 + b.n as i, (a.n * 330 + b.n) * 7919 % 20011 as p
                from numbers as a cross join numbers as b
                where a.n * 330 + b.n < {rows}
            ) as numbered
        ) as drawn
    """
