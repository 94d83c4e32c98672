"""Every type that a column can have, each made from whole numbers between 0 and 5."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

WORDS = ["ash", "élm", "NA", "", "$5 or $6", "oak"]
DAYS = [date(2021, 1, 1) + timedelta(70 * i) for i in range(6)]
TIMES = [datetime(2021, 1, 1, 8) + timedelta(70 * i, minutes=7 * i) for i in range(6)]
NAIVE = pd.Series(TIMES, dtype="datetime64[us]")
SPANS = [timedelta(minutes=90 * i) for i in range(6)]
PRICES = [Decimal(f"{i}.{i}5") for i in range(6)]
HALVES = [i / 2 for i in range(6)]
TRUTHS = [False] * 3 + [True] * 3


def arrow(values, dtype):
    return pd.Series(values, dtype=pd.ArrowDtype(dtype))


def objects(values):
    return pd.Series(values, dtype=object)


PANDAS = {
    "float64": pd.Series(HALVES),
    "float32": pd.Series(HALVES, dtype="float32"),
    "Float64": pd.Series(HALVES, dtype="Float64"),
    "int64": pd.Series(range(6)),
    "uint8": pd.Series(range(250, 256), dtype="uint8"),
    "Int16": pd.Series(range(-3, 3), dtype="Int16"),
    "largest Int64": pd.Series([0, 1, 2, 2**60, 2**62, 2**63 - 1], dtype="Int64"),
    "sparse": pd.Series(HALVES, dtype=pd.SparseDtype(float, 0.0)),
    "object int": objects(list(range(6))),
    "object float": objects(HALVES),
    "Decimal": objects(PRICES),
    "bool": pd.Series(TRUTHS),
    "boolean": pd.Series(TRUTHS, dtype="boolean"),
    "object bool": objects(TRUTHS),
    "text": pd.Series(WORDS),
    "string": pd.Series(WORDS, dtype="string"),
    "object text": objects(WORDS),
    "text and numbers": objects(["a", "b", "c", 1, 2.5, 3]),
    "bytes": objects([word.encode() for word in WORDS]),
    "tuples": objects([(i, "a") for i in range(6)]),
    "UUID": objects([UUID(int=i) for i in range(6)]),
    "categorical": pd.Series(pd.Categorical(WORDS, [*WORDS, "unused"])),
    "ordered": pd.Series(pd.Categorical(WORDS, WORDS, ordered=True)),
    "categorical int": pd.Series(range(6), dtype="category"),
    "categorical bool": pd.Series(TRUTHS, dtype="category"),
    "categorical time": NAIVE.dt.tz_localize("Asia/Tokyo").astype("category"),
    "categorical span": pd.Series(SPANS, dtype="timedelta64[us]").astype("category"),
    "categorical date": objects(DAYS).astype("category"),
    "categorical Decimal": objects(PRICES).astype("category"),
    "cut": pd.cut(pd.Series(range(6)), [-np.inf, 0, 1, 2, 3, 4, np.inf]),
    "interval": pd.Series(pd.interval_range(0.0, 6.0)),
    "period": pd.Series(pd.period_range("2020-01", periods=6, freq="M")),
    "time of day": objects([time(i, 30) for i in range(6)]),
    "date": objects(DAYS),
    "far date": objects([*DAYS[:5], date(9999, 12, 31)]),
    "datetime": objects(TIMES),
    "datetime64[s]": pd.Series(TIMES, dtype="datetime64[s]"),
    "datetime64[ns]": pd.Series(TIMES, dtype="datetime64[ns]"),
    "milliseconds": NAIVE + pd.to_timedelta(range(6), "ms"),
    "named zone": NAIVE.dt.tz_localize("Europe/Paris"),
    "UTC": NAIVE.dt.tz_localize("UTC"),
    "offset": NAIVE.dt.tz_localize(timezone(timedelta(hours=-3.5))),
    "mixed offsets": objects(
        [each.replace(tzinfo=timezone(timedelta(hours=i % 2))) for i, each in enumerate(TIMES)]
    ),
    "timedelta64": pd.Series(SPANS, dtype="timedelta64[us]"),
    "timedelta": objects(SPANS),
    "arrow int": arrow(range(6), pa.int32()),
    "arrow float": arrow(HALVES, pa.float32()),
    "arrow bool": arrow(TRUTHS, pa.bool_()),
    "arrow string": arrow(WORDS, pa.string()),
    "arrow decimal": arrow(PRICES, pa.decimal128(6, 2)),
    "arrow date": arrow(DAYS, pa.date32()),
    "arrow time": arrow([time(i) for i in range(6)], pa.time64("us")),
    "arrow timestamp": arrow(TIMES, pa.timestamp("ms", "America/New_York")),
    "arrow duration": arrow(SPANS, pa.duration("s")),
    "arrow dictionary": arrow(WORDS, pa.dictionary(pa.int8(), pa.string())),
}
POLARS = pl.DataFrame(
    {
        "Float32": pl.Series(HALVES, dtype=pl.Float32),
        "UInt8": pl.Series(range(6), dtype=pl.UInt8),
        "Decimal": pl.Series(PRICES, dtype=pl.Decimal(6, 2)),
        "Boolean": TRUTHS,
        "String": WORDS,
        "Categorical": pl.Series(WORDS, dtype=pl.Categorical),
        "Enum": pl.Series(WORDS, dtype=pl.Enum([*WORDS, "unused"])),
        "Date": DAYS,
        "Time": [time(i) for i in range(6)],
        "Datetime": pl.Series(TIMES, dtype=pl.Datetime("ns")),
        "zoned": pl.Series(TIMES).dt.replace_time_zone("Europe/Paris"),
        "Duration": pl.Series(SPANS, dtype=pl.Duration("ms")),
    }
)


def typed(name, picks):
    """Return a type's values at ``picks``, among which -1 is a gap."""
    array = PANDAS[name].array.take(picks, allow_fill=True)
    return pd.Series(array, dtype=object if array.dtype == pd.array([], object).dtype else None)
