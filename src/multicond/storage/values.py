"""The values and types that a table's columns can have, as a model file holds them."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionDtype

NUMPY_TYPES = """
    bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 str_ object_
    datetime64 timedelta64 number integer signedinteger unsignedinteger inexact floating
"""
PANDAS_TYPES = "CategoricalDtype", "StringDtype", "BooleanDtype", "DatetimeTZDtype"
TYPES: dict[str, type] = {
    **{each.__name__: each for each in (bool, int, float, str, object)},
    **{f"numpy.{name}": getattr(np, name) for name in NUMPY_TYPES.split()},
    **{f"pandas.{name}": getattr(pd, name) for name in PANDAS_TYPES},
}
"""The classes that a parameter may name, as in ``dtype=np.float32``."""
TYPE_NAMES = {each: name for name, each in TYPES.items()}


def describe(value: Any) -> tuple[str, Any] | None:
    """Return a kind and the contents from which ``BUILDERS`` remakes a value, if it can."""
    return _describe_cell(value) or _describe_type(value)


def _describe_cell(value: Any) -> tuple[str, Any] | None:
    """Return the kind and the contents of a category or a column's name, if it is one."""
    match value:
        case _ if value is pd.NA or value is pd.NaT:
            return "missing", str(value)
        case pd.Timestamp():
            return "timestamp", [value.asm8, value.tzinfo]
        case pd.Timedelta():
            return "pandas_timedelta", value.asm8
        case datetime() | time():
            kind = "datetime" if isinstance(value, datetime) else "time"
            return kind, [value.replace(tzinfo=None).isoformat(), value.tzinfo, value.fold]
        case date():
            return "date", value.isoformat()
        case timedelta():
            return "timedelta", [value.days, value.seconds, value.microseconds]
        case pd.Period():
            return "period", [value.ordinal, value.freqstr]
        case pd.Interval():
            return "interval", [value.left, value.right, value.closed]
        case Decimal():
            return "decimal", str(value)
        case UUID():
            return "uuid", str(value)
        case bytes():
            return "bytes", value.hex()
    return None


def _describe_type(value: Any) -> tuple[str, Any] | None:
    """Return the kind and the contents of a column's type or a time zone, if it is one."""
    match value:
        case type() if value in TYPE_NAMES:
            return "type", TYPE_NAMES[value]
        case pd.DatetimeTZDtype():
            return "zoned_dtype", [value.unit, value.tz]
        case pd.ArrowDtype():
            import pyarrow as pa  # Optional, but present if a column has one of its types.

            return "arrow_dtype", pa.schema({"": value.pyarrow_dtype}).serialize().to_pybytes()
        case pd.SparseDtype():
            return "sparse_dtype", [value.subtype, value.fill_value]
        case np.dtype() | ExtensionDtype():
            return "dtype", str(value)
        case tzinfo() if (offset := value.utcoffset(None)) is not None and not hasattr(
            value, "key"
        ):
            return "offset", offset
        case tzinfo() if name := getattr(value, "key", None) or getattr(value, "zone", None):
            return "zone", name  # zoneinfo calls the name a key, and pytz a zone.
        case tzinfo():
            raise TypeError(
                f"multicond.save cannot store the time zone {value!r}, which has no name. Convert "
                "the column to a named zone, such as 'Europe/Paris', and fit again."
            )
    return None


def _timestamp(instant: np.datetime64, zone: tzinfo | None) -> pd.Timestamp:
    naive = pd.Timestamp(instant)
    return naive if zone is None else naive.tz_localize("UTC").tz_convert(zone)


def _clock_reading(kind: Any, text: str, zone: tzinfo | None, fold: int) -> Any:
    if name := getattr(zone, "zone", None):  # With pytz, `replace` would give local mean time.
        zone = ZoneInfo(name)
    return kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)


def _arrow_dtype(schema: bytes) -> pd.ArrowDtype:
    import pyarrow as pa  # Optional: it is needed only by a model of Arrow or polars columns.

    return pd.ArrowDtype(pa.ipc.read_schema(pa.py_buffer(schema)).types[0])


BUILDERS: dict[str, Callable[[Any], Any]] = {
    "missing": {"<NA>": pd.NA, "NaT": pd.NaT}.__getitem__,
    "type": TYPES.__getitem__,
    "numpy_time": lambda parts: np.int64(parts[1]).astype(parts[0]),
    "timestamp": lambda parts: _timestamp(*parts),
    "pandas_timedelta": pd.Timedelta,
    "datetime": lambda parts: _clock_reading(datetime, *parts),
    "time": lambda parts: _clock_reading(time, *parts),
    "date": date.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "period": lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    "interval": lambda parts: pd.Interval(*parts),
    "decimal": Decimal,
    "uuid": UUID,
    "bytes": bytes.fromhex,
    "dtype": pd.api.types.pandas_dtype,
    "zoned_dtype": lambda parts: pd.DatetimeTZDtype(*parts),
    "sparse_dtype": lambda parts: pd.SparseDtype(*parts),
    "arrow_dtype": _arrow_dtype,
    "offset": timezone,
    "zone": lambda name: pd.DatetimeTZDtype(tz=name).tz,  # in the class that this pandas prefers
}
