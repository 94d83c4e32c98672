"""A file's cells as an output of another format holds them, with any new ones among them."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from multicond.files.sheet import Sheet
from multicond.files.texts import TEXT, as_arrow, matches
from multicond.files.types.notation import Notation
from multicond.files.types.whole_sheet import TypedColumns
from multicond.files.writing.tables import as_written
from multicond.utils.errors import InputError

Fills = Mapping[str, pd.Series]
"""For each column to be filled, its new values, indexed by row number."""
TOO_LONG_FOR_A_FLOAT = r"^[^.,]*\d{16}"
TYPES = {"number": "float64", "date": "datetime64[us]", "boolean": "boolean"}


def for_output(
    sheet: Sheet, typed: TypedColumns, fills: Fills, notations: Mapping[str, Notation], form: str
) -> pd.DataFrame:
    """Return the cells with their fills. ``notations`` are those of the columns that a model has.

    A cell keeps its type. But a text file has no types, so a workbook or a Parquet file gets its
    numbers and dates as such, wherever that loses nothing.
    """
    cells = sheet.cells.copy()
    for name, values in fills.items():
        cells[name] = filled_column(cells[name], values, notations[name])
    if sheet.delimiter is None or form == "text":
        return cells
    for name, texts in cells.where(cells != "").items():
        cells[name], values, notation = texts, typed.frame[name], notations.get(name)
        if notation and notation.kind in TYPES and name not in typed.lossy:
            if matches(as_arrow(texts), TOO_LONG_FOR_A_FLOAT).any():
                continue
            values = _with_fills(values, texts, fills.get(name, values[:0]), notation)
            if notation.places == 0 and not (values.abs() >= 2**53).any():
                values = values.convert_dtypes()
        elif notation or not _spells(values, texts, form):
            continue
        if form == "workbook":
            either = np.where(values.isna(), texts.astype(object), values.astype(object))
            values = pd.Series(either, values.index, object)
        cells[name] = values
    return cells


def _spells(values: pd.Series, texts: pd.Series, form: str) -> bool:
    """Whether values have a type, and would be written as the text that they were read from."""
    if form == "parquet" and values.dtype.kind in "if":  # It tells 3.0 from 3, unlike a workbook.
        texts = texts.str.removesuffix(".0")
    return values.dtype.kind != "O" and as_written(as_arrow(values)).equals(as_arrow(texts))


def _with_fills(
    values: pd.Series, texts: pd.Series, new: pd.Series, notation: Notation
) -> pd.Series:
    if notation.kind == "boolean":
        return texts.str.lower().map({"true": True, "false": False}).astype("boolean")
    values = values.astype(TYPES[notation.kind])
    if notation.kind == "number":  # A marker such as -999 stays, unless it is filled.
        values = values.fillna(pd.to_numeric(texts[values.isna()].astype(object), errors="coerce"))
    values[new.index] = _rounded(new, notation).astype(values.dtype)
    return values


def _rounded(values: pd.Series, notation: Notation) -> pd.Series:
    if values.dtype.kind == "f" and notation.kind == "number" and notation.places >= 0:
        return values.round(notation.places + 2 * notation.suffix.endswith("%"))
    return values


def _stored_like(example: Any, value: Any, notation: Notation) -> Any:
    """Return a new value for a workbook, in the type of another cell of its column."""
    if isinstance(example, str):
        return notation.write(value)
    if isinstance(example, bool):
        return str(value).lower() == "true"
    if isinstance(example, time) and notation.kind == "duration" and 0 <= value < 86_400:
        return (datetime.min + timedelta(seconds=value)).time()
    if notation.kind == "duration":
        return timedelta(seconds=value)
    if isinstance(example, int | float) and isinstance(value, str):  # a category such as 10001
        number = pd.to_numeric(value, errors="coerce")
        return number if str(number) == value else value
    return value


def filled_column(cells: pd.Series, values: pd.Series, notation: Notation) -> pd.Series:
    """Return a column with some cells replaced. It keeps its type if that can hold them."""
    values = _rounded(values, notation)
    if cells.dtype == object:
        by_type = cells.drop(values.index).dropna().groupby(cells.map(type), sort=False)
        example = max((own for _, own in by_type), key=len, default=pd.Series([None])).iloc[0]
        new = pd.Series([_stored_like(example, v, notation) for v in values], values.index, object)
        return cells.mask(cells.index.isin(values.index), new)
    old, rows = as_arrow(cells), cells.index.get_indexer(values.index)
    if old.type == TEXT:
        values = values.map(notation.write)
    elif pa.types.is_duration(old.type) or pa.types.is_time(old.type):
        values = pd.to_timedelta(values.astype(float).round(), unit="s")
        values = (pd.Timestamp(0) + values).dt.time if pa.types.is_time(old.type) else values
    elif pa.types.is_decimal(old.type):
        values = values.map(lambda value: round(Decimal(str(value)), old.type.scale))
    elif pa.types.is_integer(old.type):
        values = pd.to_numeric(values).round()
    new = as_arrow(values.infer_objects())
    if pa.types.is_timestamp(new.type) and new.type.tz and not getattr(old.type, "tz", None):
        new = as_arrow(values.dt.tz_convert(notation.zone or new.type.tz).dt.tz_localize(None))
    old = pa.nulls(len(old), new.type) if old.type == pa.null() else old
    try:  # A time may lose the part that its unit is too coarse for.
        new = new.cast(old.type, safe=not pa.types.is_temporal(old.type))
    except pa.ArrowInvalid:
        old = old.cast(TEXT).cast(new.type)
    except pa.ArrowNotImplementedError as error:
        raise InputError(
            f"The column {cells.name!r} is stored as {old.type}, which cannot hold the values that "
            f"would fill it: {error}"
        ) from error
    # Each row is taken from the old column or, if it is filled, from the new values after it.
    sources = np.arange(len(old))
    sources[rows] = len(old) + np.arange(len(rows))
    filled = pa.concat_arrays([old, new]).take(sources)
    return pd.Series(pd.arrays.ArrowExtensionArray(filled), cells.index, name=cells.name)
