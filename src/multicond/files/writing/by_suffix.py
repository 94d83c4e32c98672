"""Writing a table in the format given by a file's suffix."""

import math
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from multicond.files.writing.safe_csv import as_csv
from multicond.utils.atomic import replacing
from multicond.utils.errors import InputError

Format = Literal["text", "workbook", "parquet"]
FORMATS: dict[str, Format] = {
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".parquet": "parquet",
    ".pq": "parquet",
}
UNSUPPORTED_SUFFIXES = ".xls", ".xlsb", ".ods", ".json", ".jsonl", ".gz", ".zip", ".xlsm", ".arff"
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS, MAX_CELL_LENGTH = 1_048_575, 16_384, 32_767


def format_of(path: Path | None) -> Format:
    """Return the format for a file's suffix. None stands for standard output, which is text."""
    return FORMATS.get(path.suffix.lower(), "text") if path else "text"


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    """Write a table atomically. A spreadsheet will not run any of its text as a formula."""
    if path and path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise InputError(f"Name a CSV, TSV, xlsx or Parquet file: {path.suffix} is not written.")
    if path is None or format_of(path) == "text":
        is_tabbed = path is not None and path.suffix.lower() == ".tsv"
        write_bytes(as_csv(table, sep="\t" if is_tabbed else ",").encode(), path)
        return
    with replacing(path) as temporary, temporary.open("wb") as file:
        if format_of(path) == "parquet":
            table.to_parquet(file, index=False)
        else:
            _as_workbook(table).save(file)


def write_bytes(data: bytes, path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
        return
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def _as_workbook(table: pd.DataFrame) -> Any:
    from openpyxl import Workbook  # It is slow to import.

    if len(table) > MAX_SHEET_ROWS or table.shape[1] > MAX_SHEET_COLUMNS:
        raise InputError("The answer is too large for a worksheet. Write CSV or Parquet.")
    book = Workbook()
    rows = [table.columns, *table.astype(object).itertuples(index=False)]
    for number, row in enumerate(rows, 1):
        for position, value in enumerate(row, 1):
            set_cell(book.active.cell(number, position), value)
    book.active.freeze_panes = "A2"
    return book


def set_cell(cell: Any, value: Any) -> None:
    """Put a value in a cell of a workbook. Text is never taken for a formula or an error."""
    from openpyxl.utils.exceptions import IllegalCharacterError

    if pd.isna(value) is True:
        return
    value = value.item() if hasattr(value, "item") and not hasattr(value, "__len__") else value
    is_number = isinstance(value, int | float | Decimal) and math.isfinite(value)
    is_time = isinstance(value, date | datetime | time | timedelta)
    if is_number or (is_time and getattr(value, "tzinfo", None) is None):
        cell.value = value
        return
    problem = f"Cell {cell.coordinate} is text that a workbook cannot hold. Write CSV or Parquet."
    if len(str(value)) > MAX_CELL_LENGTH:
        raise InputError(problem)
    try:
        cell.value = str(value)
    except IllegalCharacterError as error:
        raise InputError(problem) from error
    cell.data_type = "s"
