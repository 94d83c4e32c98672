"""A table that has a rule of every kind."""

import numpy as np
import pandas as pd

RULES = [
    "land is always 'NL'",
    "cost = nights * rate",
    "total = cost + tax",
    "exactly one of single, double, suite is set",
    "city determines region",
    "start is never after end",
    "points is empty where member is False",
]


def stays(n_rows=500, seed=0):
    random = np.random.default_rng(seed)
    city, room = random.integers(24, size=n_rows), random.choice(3, n_rows, p=[0.5, 0.4, 0.1])
    start = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(700, size=n_rows), "D")
    nights, member = random.integers(1, 9, n_rows), random.random(n_rows) < 0.4
    rate = ((60 + 50 * room) * random.lognormal(0, 0.2, n_rows)).round(2)
    cost, tax = (nights * rate).round(2), random.gamma(4, 9, n_rows).round(2)
    return pd.DataFrame(
        {
            "land": "NL",
            "city": [f"city {each}" for each in city],
            "region": [f"region {each % 4}" for each in city],
            "start": start,
            "end": start + pd.to_timedelta(random.integers(1, 15, n_rows), "D"),
            **{name: 1 * (room == k) for k, name in enumerate(["single", "double", "suite"])},
            "nights": nights,
            "rate": rate,
            "cost": cost,
            "tax": tax,
            "total": (cost + tax).round(2),
            "member": member,
            "points": np.where(member, random.gamma(3, 400, n_rows).round(), np.nan),
        }
    )


def broken(rows):
    """Return which rows break each of ``RULES``, by their plain definitions."""
    regions = "region " + (rows["city"].str[5:].astype(int) % 4).astype(str)
    checks = [
        rows["land"] != "NL",
        (rows["nights"] * rows["rate"] - rows["cost"]).abs() > 0.00501,
        (rows["cost"] + rows["tax"] - rows["total"]).abs() > 1e-6,
        rows["single"] + rows["double"] + rows["suite"] != 1,
        rows["region"] != regions,
        rows["start"] > rows["end"],
        ~rows["member"].astype(bool) & rows["points"].notna(),
    ]
    return pd.concat(checks, axis=1, keys=RULES).astype(bool)


def with_mistakes(rows):
    """Break a rule in each of the first rows: total, region, order, one-hot and then empty cell."""
    rows = rows.copy()
    rows.loc[0, "total"] += 900
    rows.loc[1, "region"] = rows["region"][rows["region"] != rows.loc[1, "region"]].iloc[0]
    rows.loc[2, "end"] -= pd.Timedelta(days=365)
    rows.loc[3, ["single", "double", "suite"]] = 1, 1, 0
    rows.loc[4, ["member", "points"]] = False, 800
    return rows
