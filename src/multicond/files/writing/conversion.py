"""A file's cells as an output of another format holds them, with any new ones among them."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.texts import TEXT, as_arrow, matches, trimmed_text
from multicond.files.types.notation import Notation
from multicond.files.types.number_column import DROPPED, PERCENTAGES
from multicond.files.types.whole_sheet import typed_alone
from multicond.utils.errors import InputError

Fills = Mapping[str, pd.Series]
"""For each column to be filled, its new values, indexed by row number."""
SPELT_AS_ITS_VALUE = (
    r"^(?:0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d*)[.,]\d*[1-9]|\d{4}-\d\d-\d\d(?: [\d:]{8})?)$"
)


def for_output(
    sheet: Sheet, fills: Fills, notations: Mapping[str, Notation], output_format: str
) -> pd.DataFrame:
    """Return the cells with their fills. ``notations`` are those of the columns that a model reads.

    A cell keeps its type. But a text file has no types, so a workbook or a Parquet file gets its
    numbers and dates as such, wherever that loses nothing.
    """
    cells = sheet.cells.copy()
    for name, values in fills.items():
        cells[name] = filled_column(cells[name], values, notations[name])
    if sheet.delimiter and output_format != "text":
        for name in cells:
            own = replace(sheet, cells=cells[[name]])
            cells[name] = _typed(own, name, notations.get(name), output_format)
    return cells


def _typed(sheet: Sheet, name: str, known: Notation | None, output_format: str) -> pd.Series:
    texts = trimmed_text(cells := sheet.cells[name])
    as_text = cells.where(cells != "")
    if known is None:  # In Parquet, a later batch could not change the type that this one chose.
        spelt = SPELT_AS_ITS_VALUE + (
            r"|^-?(?:0|[1-9]\d*)\.0$" if output_format == "parquet" else ""
        )
        is_open = output_format == "parquet" and not sheet.is_whole
        if is_open or not matches(as_arrow(as_text).drop_null(), spelt).all():
            return as_text
    elif known.kind == "text":
        return as_text
    column, values, notation = typed_alone(sheet, name, ReadingOptions(), known)
    if texts.null_count == len(texts) and known and known.kind in ("number", "date"):
        return values.astype({"number": float, "date": "datetime64[us]"}[known.kind])
    has_lost_text = {PERCENTAGES, *DROPPED.values()} & column.cells.notices.keys() or notation.zone
    if notation.kind in ("text", "duration") or has_lost_text:
        return as_text
    if notation.kind == "number" and (not sheet.is_whole or (known and known.places)):
        values = values.astype(float)
    return values.astype(object).fillna(as_text) if output_format == "workbook" else values


def stored_like(example: Any, value: Any, notation: Notation) -> Any:
    """Return a new value for a workbook, in the type of another cell of its column."""
    if isinstance(example, str):
        return notation.write(value)
    if isinstance(example, bool):
        return str(value).lower() == "true"
    if notation.kind == "duration":
        return pd.Timedelta(seconds=value).to_pytimedelta()
    if isinstance(example, int | float) and isinstance(value, str):  # a category such as 10001
        number = pd.to_numeric(value, errors="coerce")
        return number if str(number) == value else value
    return value


def filled_column(cells: pd.Series, values: pd.Series, notation: Notation) -> pd.Series:
    """Return a column with some cells replaced. It keeps its type unless it was empty."""
    if values.dtype.kind == "f" and notation.kind == "number" and notation.places >= 0:
        values = values.round(notation.places + 2 * notation.suffix.endswith("%"))
    if cells.dtype == object:
        example = next(iter(cells.drop(values.index).dropna()), None)
        new = pd.Series([stored_like(example, v, notation) for v in values], values.index, object)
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
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(
            f"The column {cells.name!r} is stored as {old.type}, which cannot hold the values that "
            f"would fill it: {error}"
        ) from error
    # Each row is taken from the old column or, if it is filled, from the new values after it.
    sources = np.arange(len(old))
    sources[rows] = len(old) + np.arange(len(rows))
    filled = pa.concat_arrays([old, new]).take(sources)
    return pd.Series(pd.arrays.ArrowExtensionArray(filled), cells.index, name=cells.name)
