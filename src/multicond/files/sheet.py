"""A file's cells before their types are inferred, and the options for reading a file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.formats.dialects import Dialect
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, joined, listed

MAX_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
TEXT = pa.large_string()


@dataclass(frozen=True)
class ReadingOptions:
    """What the user said about a file. ``read_table`` explains each option."""

    delimiter: str | None = None
    sheet: str | int | None = None
    header: bool | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    missing: Collection[str] = ()
    keep_totals: bool = False
    given_in: Literal["command", "function", "experiment"] = "command"
    """Where the user gives these options, which decides how a message spells them."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{self.spell('decimal')} must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(
                f"{self.spell('date_order')} must be dmy, mdy or ymd, not {self.date_order!r}."
            )
        mark = self.delimiter
        if mark is not None and (len(mark) != 1 or mark in '"\r\n\0' or not mark.isascii()):
            raise InputError(
                f"{self.spell('delimiter')} must be one ASCII character, not {mark!r}."
            )

    def spell(self, option: str, value: str | bool | None = None) -> str:
        """Return an option, with any value, as the user would type it, for use in a message."""
        literal = f'"{value}"' if isinstance(value, str) else value
        if self.given_in == "function":
            return f"`{option}`" if value is None else f"`{option}={literal}`"
        if self.given_in == "experiment":
            return f"data.{option}" if value is None else f"data.{option}: {literal}"
        flag = option.replace("_", "-")
        if value is False:
            return f"--no-{flag}"
        return f"--{flag} {value}" if isinstance(value, str) else f"--{flag}"


@dataclass(frozen=True)
class TextFile:
    """What is needed to change a few cells of a text file, and leave the rest as it is."""

    data: bytes
    encoding: str
    dialect: Dialect


@dataclass(frozen=True)
class Sheet:
    """A file's cells under their column names.

    ``cells`` is indexed by the row numbers that the user sees in an editor or spreadsheet.
    """

    path: Path
    cells: pd.DataFrame
    form: str
    """The kind of file, in words."""
    notices: list[str] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)
    """Where each column is in the file, counting from 0."""
    has_header: bool = True
    row_names: str | None = None
    """The column of row names, if the header has no cell for it, as when R writes a table."""
    categorical: Collection[str] = ()
    """The columns that the file itself declares to be categories."""
    missing: Collection[str] = ()
    """The words that the file's format defines as gaps."""
    uncalculated: Collection[str] = ()
    """The columns of formulas whose values the workbook lacks."""
    text_file: TextFile | None = None
    worksheet: str | None = None

    def column(self, name: str, purpose: str, options: ReadingOptions) -> pd.Series:
        """Return a column that the user or the model named."""
        if name not in self.cells:
            advice = ""
            if not self.has_header:
                advice = f" If its first row names them, give {options.spell('header', True)}."
            raise InputError(
                f"{self.path} has no column {name!r} ({purpose}). "
                f"Its columns: {listed(self.cells.columns, 30)}.{advice}"
            )
        return self.cells[name]

    def place(self, cells: pd.Series) -> str:
        """Return the place and the contents of the first of some cells, for a message."""
        return f"row {cells.index[0]}, column {cells.name!r}: {quoted(cells.iloc[0])}"


def as_trimmed_text(cells: pd.Series) -> pa.ChunkedArray:
    """Return a column as trimmed text, with "" for an empty cell."""
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.pyarrow_dtype == TEXT:
        texts = cells.array.__arrow_array__()
        # As signed bytes, every kind of space is at most " ". Most columns have none to trim.
        if any(each.min(initial=127) <= ord(" ") for each in text_buffers(texts)):
            texts = pc.utf8_trim_whitespace(texts)
        return texts.fill_null("") if texts.null_count else texts
    return pa.chunked_array([pa.array(list(map(as_text, cells.astype(object))), TEXT)])


def text_buffers(texts: pa.ChunkedArray) -> Iterator[np.ndarray]:
    """Yield the buffers of a column's text, as ``int8``. A slice's buffer may hold other rows."""
    for chunk in texts.chunks:
        yield np.frombuffer(chunk.buffers()[2] or b"", np.int8)


def quoted(cell: Any, longest: int = 60) -> str:
    """Return a cell in quotes, cut short if it is long."""
    text = as_text(cell)
    return repr(text if len(text) <= longest else f"{text[:longest]}…")


def rows_in_words(numbers: Collection[int]) -> str:
    """Return "row 3" or "rows 3, 5"."""
    return f"{'row' if len(numbers) == 1 else 'rows'} {joined(numbers)}"


def _check_limit(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path} is too large: the limit is {limit:,} {unit}.")


def check_size(path: Path, n_bytes: int, unit: str = "bytes") -> None:
    _check_limit(path, n_bytes, MAX_BYTES, unit)


def check_shape(path: Path, n_rows: int, n_columns: int) -> None:
    _check_limit(path, n_rows, MAX_ROWS, "rows")
    _check_limit(path, n_columns, MAX_COLUMNS, "columns")
    _check_limit(path, n_rows * n_columns, MAX_CELLS, "cells")
