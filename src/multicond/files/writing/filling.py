"""Copying a file with some of its cells replaced, and all the others as they were written."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from multicond.files.sheet import Sheet
from multicond.files.writing.by_suffix import format_of, set_cell, write_bytes
from multicond.files.writing.safe_csv import escape_formula
from multicond.preprocessing import as_text
from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError

Fills = Mapping[str, pd.Series]
"""For each column to be filled, its new values, indexed by row number."""
Writers = Mapping[str, Callable[[Any], str]]


def can_be_copied(sheet: Sheet, out: Path | None) -> bool:
    """Whether an output has the format of the file that was read."""
    if out is None:
        return sheet.text_file is not None
    if format_of(out) == "parquet":
        return format_of(sheet.path) == "parquet"
    return out.suffix.lower() == sheet.path.suffix.lower()


def copy_with(sheet: Sheet, fills: Fills, writers: Writers, out: Path | None) -> list[str]:
    """Write the copy, and return any notices. ``writers`` spell values as their columns do."""
    if sheet.text_file:
        write_bytes(_filled_text(sheet, fills, writers), out)
        return []
    assert out
    with replacing(out) as temporary, temporary.open("wb") as file:
        if sheet.worksheet is None:
            pyarrow.parquet.write_table(_filled_parquet(sheet, fills, writers), file)
            return []
        book = _filled_workbook(sheet, fills, writers)
        book.save(file)
    if any(cell.data_type == "f" for each in book.worksheets for row in each for cell in row):
        return ["The copy's formulas have no values until a spreadsheet program opens it."]
    return []


def _filled_text(sheet: Sheet, fills: Fills, writers: Writers) -> bytes:
    assert sheet.text_file
    encoding, dialect = sheet.text_file.encoding, sheet.text_file.dialect
    text = sheet.text_file.data.decode(encoding)
    by_row: dict[int, dict[int, str]] = defaultdict(dict)
    for name, values in fills.items():
        for row, value in values.items():
            cell = writers.get(name, as_text)(value)
            cell = escape_formula(cell) if isinstance(value, str) else cell
            by_row[row][sheet.positions[name]] = dialect.written(cell)

    starts = [
        int(text.startswith("\ufeff")),
        *(end.end() for end in re.finditer(r"\r\n?|\n", text)),
    ]
    pieces, copied_to = [], 0
    for row in sorted(by_row):
        for position, old in enumerate(dialect.cells_at(text, starts[row - 1])):
            if position in by_row[row]:
                pieces += [text[copied_to : old.start(1)], by_row[row].pop(position)]
                copied_to = old.end(1)
        if by_row[row]:
            raise InputError(
                f"{sheet.path}, row {row}: it ends before the cell to be filled. Give --out a name "
                "of another format, to write the table afresh."
            )
    try:
        return "".join([*pieces, text[copied_to:]]).encode(encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"{sheet.path} is in {encoding}, which lacks {error.object[error.start]!r} of a filled "
            "cell. Save it as UTF-8, or give --out a name of another format."
        ) from error


def _filled_workbook(sheet: Sheet, fills: Fills, writers: Writers) -> Any:
    from openpyxl import load_workbook  # It is slow to import.
    from openpyxl.cell import MergedCell

    with warnings.catch_warnings(action="ignore"):
        has_macros = sheet.path.suffix.lower() == ".xlsm"
        book = load_workbook(sheet.path, keep_vba=has_macros, rich_text=True)
    worksheet = book[sheet.worksheet]
    for name, values in fills.items():
        column = sheet.positions[name] + 1
        known = sheet.cells[name].drop(values.index).dropna()
        example = worksheet.cell(known.index[0], column) if len(known) else None
        for row, value in values.items():
            if isinstance(cell := worksheet.cell(row, column), MergedCell):
                continue  # The first cell of its range holds the value.
            is_stored_as_text = (
                example is not None and isinstance(known.iloc[0], str) and name in writers
            )
            is_duration = example is not None and example.is_date and isinstance(value, int | float)
            if is_duration:
                set_cell(cell, pd.Timedelta(seconds=value).to_pytimedelta())
            else:
                set_cell(cell, writers[name](value) if is_stored_as_text else value)
            if example is not None:
                cell.number_format = example.number_format
    return book


def _filled_parquet(sheet: Sheet, fills: Fills, writers: Writers) -> pa.Table:
    with sheet.path.open("rb") as file:
        table = pyarrow.parquet.ParquetFile(file).read()
    for name, values in fills.items():
        position = sheet.positions[name]
        old, filled = table[position], filled_column(sheet.cells[name], values, writers)
        if pa.types.is_dictionary(old.type):  # The categories keep their order.
            known = old.unify_dictionaries().chunk(0).dictionary
            filled = filled.cast(known.type)
            levels = pc.unique(pa.chunked_array([known, *filled.chunks])).drop_null()
            codes = pc.index_in(filled, levels).combine_chunks().cast(old.type.index_type)
            filled = pa.DictionaryArray.from_arrays(codes, levels, ordered=old.type.ordered)
        elif old.null_count < len(old):
            filled = filled.cast(old.type)
        table = table.set_column(position, table.field(position).with_type(filled.type), filled)
    return table


def filled_column(cells: pd.Series, values: pd.Series, writers: Writers) -> pa.ChunkedArray:
    """Return an Arrow column with some cells replaced. It keeps its type unless it was empty."""
    old, rows = cells.array.__arrow_array__(), cells.index.get_indexer(values.index)
    if pa.types.is_large_string(old.type):
        values = values.map(writers.get(cells.name, as_text))
    elif pa.types.is_duration(old.type) or pa.types.is_time(old.type):
        values = pd.to_timedelta(values.astype(float).round(), unit="s")
        values = (pd.Timestamp(0) + values).dt.time if pa.types.is_time(old.type) else values
    elif pa.types.is_decimal(old.type):
        values = values.map(lambda value: Decimal(f"{float(value):.{old.type.scale}f}"))
    elif pa.types.is_integer(old.type):
        values = pd.to_numeric(values).round()
    new = pa.array(values.infer_objects(), from_pandas=True)
    if old.null_count == len(old):
        old = pa.chunked_array([pa.nulls(len(old), new.type)])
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
    return pa.chunked_array([*old.chunks, new]).take(sources)
