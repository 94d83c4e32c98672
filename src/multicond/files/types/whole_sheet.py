"""Inferring the types of a sheet's columns, which share a decimal mark and any rows of totals."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from multicond.files.layout.totals import rows_of_totals
from multicond.files.sheet import ReadingOptions, Sheet, rows_in_words
from multicond.files.types.numbers import MARKS
from multicond.files.types.one_column import NON_NUMERIC_KINDS, Column, Kind
from multicond.files.types.times import parse_durations
from multicond.utils.errors import listed

MAX_NOTICES = 10


@dataclass
class TypedColumns:
    """A sheet's rows of data with typed columns, and notices of what was assumed."""

    frame: pd.DataFrame
    notices: list[str]
    writers: dict[str, Callable[[Any], str]] = field(default_factory=dict)
    """For some columns, a function that formats a new value in the style of their cells."""


def type_columns(sheet: Sheet, options: ReadingOptions, kinds: Mapping[str, Kind]) -> TypedColumns:
    """Type every column, guessing the kind of those that ``kinds`` does not name."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow's functions run side by side.
        columns = list(pool.map(lambda n: Column(sheet, n, kinds.get(n), options), sheet.cells))
    maybe_numeric = [column for column in columns if column.kind not in NON_NUMERIC_KINDS]
    marks_in_file = {column.best_marks for column in maybe_numeric} - {MARKS}
    if sheet.text_file and any(column.stored is not None for column in maybe_numeric):
        marks_in_file.add(".")  # The parser has already converted columns with decimal points.
    for column in columns:
        if column.readings:
            column.choose_mark(marks_in_file)

    notices, is_data = [], np.ones(len(sheet.cells), bool)
    numbers = [column.numbers for column in columns if column.numbers is not None]
    totals = [] if options.keep_totals else rows_of_totals(numbers)
    if totals:
        is_data[totals] = False
        notices.append(
            f"Left out the totals in {rows_in_words(sheet.cells.index[totals])}, which sum up the "
            f"other rows. {options.spell('keep_totals')} overrides this."
        )

    typed = {column.name: column.converted(is_data) for column in columns}
    frame = pd.DataFrame(typed, copy=False).set_axis(sheet.cells.index)
    if with_error_codes := [column.name for column in columns if column.has_error_codes]:
        notices.append(f"Read codes such as #N/A and \\N as gaps, in {listed(with_error_codes)}.")
    column_notices = [notice for column in columns for notice in column.notices]
    notices += column_notices[:MAX_NOTICES]
    if len(column_notices) > MAX_NOTICES:
        notices.append(
            f"There are {len(column_notices) - MAX_NOTICES:,} more notices about columns."
        )
    writers = {column.name: column.writer for column in columns if column.writer}
    return TypedColumns(_only_rows(frame, is_data) if totals else frame, notices, writers)


def _only_rows(frame: pd.DataFrame, is_data: np.ndarray) -> pd.DataFrame:
    """Return the rows of data. A nullable column that is left with no gaps gets a NumPy dtype."""
    frame = frame[is_data]
    nullable = frame.select_dtypes(["Int64", "boolean"]).dropna(axis=1)
    return frame.astype(
        {name: getattr(dtype, "numpy_dtype", dtype) for name, dtype in nullable.dtypes.items()}
    )


def would_be_numbers(sheet: Sheet, name: str, options: ReadingOptions) -> bool:
    """Whether a column mostly holds numbers or durations."""
    column = Column(sheet, name, None, options)
    if column.stored is not None or column.kind == "text":
        return column.numbers is not None
    return bool(column.readings) or parse_durations(column.values_as_text) is not None


def numbers_in(sheet: Sheet, name: str, options: ReadingOptions) -> pd.Series | None:
    """Return a column's values if every cell is a number or a gap, and otherwise None."""
    column = Column(sheet, name, "any", options)
    if column.readings:
        column.choose_mark(set())
    values = column.converted(np.ones(len(sheet.cells), bool))
    return values.set_axis(sheet.cells.index).astype(float) if values.dtype.kind in "iuf" else None
