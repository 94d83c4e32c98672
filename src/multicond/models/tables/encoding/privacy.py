"""Hiding a field's rare categories, and what stands in for them and for identifiers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.fields import Field, is_gap
from multicond.models.tables.encoding.hidden import Hidden


def hiding_rare(field: Field, numbers: np.ndarray, holders: np.ndarray, min_count: int) -> Field:
    """Forget each category that few rows hold, given a column and its ``Holders``.

    True and False tell of no one, and are kept.
    """
    if not field.values or all(isinstance(value, bool | np.bool_) for value in field.values):
        return field
    is_known = ~np.isnan(numbers)
    totals = np.bincount(numbers[is_known].astype(np.intp), holders[is_known], len(field.values))
    is_kept = totals >= (np.inf if field.pattern else min_count)
    rare = np.flatnonzero(~is_kept & (totals > 0)).tolist()
    values = [each if kept else None for each, kept in zip(field.values, is_kept, strict=True)]
    hidden = Hidden.of(field.values, rare, field.dtype) if rare else None
    return replace(field, values=values, hidden=hidden)


def revealing(field: Field, series: pd.Series) -> Field:
    """Return the field with each rare category that occurs in a column."""
    if field.hidden is None:
        return field
    values, present = list(field.values), series[~is_gap(series)].drop_duplicates()
    for value, index in zip(present.tolist(), field.to_numbers(present), strict=True):
        if not np.isnan(index) and values[int(index)] is None:
            values[int(index)] = value
    return replace(field, values=values)


def is_rare(field: Field, numbers: np.ndarray) -> np.ndarray:
    return np.isin(numbers, list(field.hidden.indices.values()) if field.hidden else [])


def pooled_index(field: Field) -> float:
    """Return the index that stands for all the rare categories in a drawn row."""
    return min(field.hidden.indices.values()) if field.hidden else np.nan


def with_rare_pooled(field: Field, numbers: np.ndarray) -> np.ndarray:
    return np.where(is_rare(field, numbers), pooled_index(field), numbers)


def new_identifiers(
    field: Field, is_present: np.ndarray, random: np.random.Generator, start: int, total: int
) -> pd.Series:
    assert field.pattern
    values = pd.Series(field.pattern.draw(len(is_present), random, start, total))
    # They may have outgrown a column of small integers, and floats could merge them.
    fits = field.dtype.kind not in "iu" or values.max() < 2 ** (8 * field.dtype.itemsize - 1)
    values = values.astype(field.dtype) if fits and field.dtype.kind != "f" else values
    if is_present.all():
        return values
    return (values.convert_dtypes() if values.dtype.kind in "iu" else values).where(is_present)


def as_presence(field: Field) -> Field:
    """Return the field that is drawn in place of an identifier: 0, or else a gap."""
    return replace(field, kind="number", dtype=np.dtype(float), values=[], hidden=None)
