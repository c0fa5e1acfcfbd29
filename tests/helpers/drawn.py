"""Seeded tables whose right conclusions are known."""

import numpy as np
import pandas as pd


def labels(draw, rates):
    return np.where(draw.random(len(rates)) < rates, "yes", "no")


def words(draw, values, rows):
    return np.array([f"v{n}" for n in range(values)])[draw.integers(values, size=rows)]


def noise(seed, rows=800, rate=0.3):
    """Columns of every kind, none of which tells anything about `y`."""
    draw = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": draw.normal(size=rows),
            "spend": draw.lognormal(size=rows),
            "visits": draw.poisson(4, size=rows),
            "plan": words(draw, 3, rows),
            "region": words(draw, 12, rows),
            "y": labels(draw, np.full(rows, rate)),
        }
    )


def weighted_noise(seed, kind, rows=800):
    frame, draw = (
        noise(seed, rows, rate=0.08 if kind == "class" else 0.3),
        np.random.default_rng(seed + 1000),
    )
    weights = {
        "whole": draw.integers(1, 4, size=rows),
        "revenue": np.ceil(draw.lognormal(4, 1.2, size=rows)),
        "class": np.where(frame.y == "yes", 10, 1),
    }
    return frame.assign(w=weights[kind])


def one_heavy_row(seed, weight, rows=2000):
    """Noise, and a `hint` that agrees with `y` in 80% of the rows."""
    frame = noise(seed, rows)
    agrees = np.random.default_rng([seed, 1]).random(rows) < 0.8
    return frame.assign(hint=agrees == (frame.y == "yes"), w=np.where(frame.index, 1, weight))


def monthly(seed, customers=300, months=6, effect=0.3, key="customer_id"):
    """A row per customer and month. `plan` moves the target by `effect`, and `income` is random."""
    draw = np.random.default_rng(seed)
    plan = words(draw, 2, customers)
    people = pd.DataFrame(
        {
            "income": draw.lognormal(10, 0.5, size=customers).round(2),
            "plan": plan,
            "town": words(draw, 15, customers),
            "y": labels(draw, 0.25 + effect * (plan == "v1")),
        }
    )
    if key:
        people[key] = draw.permutation(customers) + 1000
    frame = people.loc[people.index.repeat(months)].reset_index(drop=True)
    return frame.assign(usage=draw.normal(size=len(frame)))


def weak_trend(seed, rows=1000, slope=0.3):
    draw = np.random.default_rng(seed)
    x = draw.normal(size=rows)
    others = {f"n{values}": words(draw, values, rows) for values in (2, 4, 7, 12)}
    return pd.DataFrame({"x": x, **others, "y": labels(draw, 1 / (1 + np.exp(-slope * x)))})


def peaks(seed, rows=3000):
    draw = np.random.default_rng(seed)
    hour = draw.integers(24, size=rows)
    rates = np.where(np.isin(hour, [7, 8, 12, 13, 18, 19]), 0.3, 0.15)
    return noise(seed + 1000, rows).assign(hour=hour, y=labels(draw, rates))


def stores(seed, rows=600, count=40):
    draw = np.random.default_rng(seed)
    store = draw.integers(count, size=rows)
    high = draw.permutation(count) < count / 2
    return noise(seed + 1000, rows).assign(
        store=store + 101, y=labels(draw, np.where(high[store], 0.7, 0.3))
    )


def thin_tail(rows, positives, sentinel=False):
    """The positives are the largest amounts, or else those that a sentinel marks."""
    amount = np.random.default_rng(rows).lognormal(4, 1, size=rows)
    is_positive = amount > np.sort(amount)[-positives - 1]
    marked = np.where(is_positive, -999, amount) if sentinel else amount
    return pd.DataFrame({"amount": marked, "y": np.where(is_positive, "yes", "no")})


def refunds(seed, rows=900):
    frame = noise(seed, rows, rate=0.2)
    return frame.assign(refund_ref=[f"R{n}" if y == "yes" else None for n, y in enumerate(frame.y)])


def mails(seed, placeholder="", rows=2000):
    """70% of the positive rows have an address, and 20% of the others."""
    frame = noise(seed, rows, rate=0.3)
    has_one = np.random.default_rng([seed, 1]).random(rows) < np.where(frame.y == "yes", 0.7, 0.2)
    return frame.assign(
        mail=[f"p{n}@example.org" if has else placeholder for n, has in enumerate(has_one)]
    )


def refund_numbers(seed, placeholder=0, rows=900):
    frame = noise(seed, rows, rate=0.2)[["y"]]
    return frame.assign(
        refund_id=np.where(frame.y == "yes", 739100000 + 7 * frame.index, placeholder)
    )


def kinds(rows=120):
    draw = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "season": np.arange(rows) + 1900,
            "customer_id": draw.permutation(rows) * 3.0,
            "email": [f"user{n % int(rows * 0.88)}@example.org" for n in range(rows)],
            "y": labels(draw, np.where(np.arange(rows) > rows / 2, 0.9, 0.1)),
        }
    )


def text_dates(rows=1500):
    draw = np.random.default_rng(rows)
    days = np.sort(draw.integers(300, size=rows))
    dates = (np.datetime64("2023-02-01") + days).astype(str)
    return pd.DataFrame({"arrival": dates, "y": labels(draw, np.where(days > 170, 0.9, 0.15))})


def dominated(seed, rows=4000):
    frame, draw = noise(seed, rows), np.random.default_rng(seed + 1000)
    delay = draw.normal(size=rows)
    return frame.assign(
        delay=delay, y=labels(draw, 1 / (1 + np.exp(-4 * delay - 1.5 * (frame.plan == "v0"))))
    )


NOISE_KINDS = ("plain", "whole", "revenue", "class", "monthly", "keyless")


def noise_of_kind(seed, kind):
    """A table of noise whose size depends on the seed, and the options to go with it."""
    rows = (150, 600, 2000, 5000)[seed // len(NOISE_KINDS) % 4]
    if kind == "plain":
        return noise(seed, rows, rate=(0.5, 0.2, 0.04)[seed // len(NOISE_KINDS) % 3]), {}
    if kind == "monthly":
        return monthly(seed, customers=rows // 3, months=2 + seed % 7, effect=0), {}
    if kind == "keyless":
        return repeated(coarse(seed, rows // 3, [2, 5, 8, 12, 4, 6]), 2 + seed % 7, "month"), {}
    return weighted_noise(seed, kind, rows), {"weight": "w"}


def coarse(seed, rows, sizes, rate=0.4, effect=0):
    """Nominal columns with so many values each. Only the first moves the target, by `effect`."""
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{n}": words(draw, size, rows) for n, size in enumerate(sizes)})
    return frame.assign(y=labels(draw, rate + effect * (frame.c0 == "v1").to_numpy()))


def correlated(seed, rows, sizes, correlation, is_certain):
    """Independent rows of nominal columns that go together. All their effects add up to the log
    odds of the target, or to a score whose sign `is_certain` to give it."""
    draw = np.random.default_rng(seed)
    shared = correlation * draw.normal(size=(rows, 1))
    scores = shared + np.sqrt(1 - correlation**2) * draw.normal(size=(rows, len(sizes)))
    codes = ((scores.argsort(axis=0).argsort(axis=0) / rows) * sizes).astype(int)
    odds = sum(draw.normal(size=size)[codes[:, n]] for n, size in enumerate(sizes))
    frame = pd.DataFrame(codes).map("v{}".format).add_prefix("c")
    return frame.assign(y=labels(draw, (odds > 0) if is_certain else 1 / (1 + np.exp(-odds))))


def repeated(frame, times, counter=None):
    """Each row so many `times`, shuffled. The column `counter` numbers a row's repeats."""
    rows = frame.loc[frame.index.repeat(times)]
    if counter:
        rows = rows.assign(**{counter: rows.groupby(level=0).cumcount() + 1})
    return rows.sample(frac=1, random_state=0).reset_index(drop=True)


def light_segment(rows=1500, ratio=1000):
    """Two markets with the same effect of `x`. The rows of the second weigh far more."""
    frame = weak_trend(0, rows, slope=0.8)
    return pd.concat([frame.assign(market="a", w=1), frame.assign(market="b", w=ratio)])
