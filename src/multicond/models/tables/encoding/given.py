"""Reading the values that a user fixes for some columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.fields import Field
from multicond.utils.errors import listed


def as_given(given: Any) -> dict[Any, Any]:
    """Return a mapping, a row of a pandas frame or None as a dict from columns to values."""
    if not isinstance(given, Mapping | pd.Series | None):
        raise TypeError(f"given must map columns to values, but is a {type(given).__name__}.")
    return {} if given is None else dict(given.items())


def positions_of(fields: list[Field], given: Iterable[Any]) -> list[int]:
    names = [field.name for field in fields]
    if unknown := [name for name in given if name not in names]:
        raise ValueError(f"given has {listed(unknown)}, but the columns are {listed(names)}.")
    return [names.index(name) for name in given]


def given_number(field: Field, value: Any) -> float:
    """Return one value as its field's number, or NaN for a gap."""
    if isinstance(value, list | set | range | slice | np.ndarray | pd.Series):
        raise ValueError(f"given must have one value for {field.name!r}, not several.")
    series, entry = pd.Series([value]), f"given has {field.name!r}: {value!r}"
    if series.isna().all():
        return np.nan
    number = field.to_numbers(series)
    if np.isnan(number[0]):
        raise ValueError(f"{entry}, which the model has not learnt.")
    if field.kind != "category" and not _is_representable(field, number):
        raise ValueError(f"{entry}, which is beyond that column's type or precision.")
    return number[0]


def _is_representable(field: Field, number: np.ndarray) -> bool:
    precision = 1e-3 if field.dtype.kind == "f" else 1e-12
    try:
        cast = field.to_numbers(field.to_series(number)) if np.isfinite(number) else np.nan
    except (TypeError, ValueError, OverflowError):
        return False
    return bool(np.isclose(cast, number, rtol=precision, atol=0))
