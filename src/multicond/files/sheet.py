"""A file's cells before their types are inferred, and the options for reading a file."""

from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, listed

MAX_BYTES, MAX_ROWS, MAX_CELLS = 500_000_000, 1_000_000, 50_000_000
"""The limits on what is held in memory at once."""
MAX_COLUMNS = 2_000
BATCH_ROWS, BATCH_CELLS = 100_000, 2_000_000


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
    header_rows: int | None = None
    given_in: Literal["command", "function", "experiment"] = "command"
    """Where the user gives these options, which decides how a message spells them."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{self.spell('decimal')} must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(
                f"{self.spell('date_order')} must be dmy, mdy or ymd, not {self.date_order!r}."
            )
        if (n_rows := self.header_rows) is not None:
            option = self.spell("header_rows")
            if not isinstance(n_rows, int) or n_rows < 0:
                raise InputError(f"{option} must be a whole number from 0, not {n_rows!r}.")
            if self.header not in (None, n_rows > 0):
                raise InputError(f"{option} contradicts {self.spell('header', self.header)}.")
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
class Sheet:
    """The cells of a file, or of a batch of its rows, under their column names.

    ``cells`` is indexed by the row numbers that the user sees in an editor or spreadsheet. Its
    columns are Arrow's, except that a workbook's hold objects.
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
    uncalculated: Collection[str] = ()
    """The columns of formulas whose values the workbook lacks."""
    units: Mapping[str, str] = field(default_factory=dict)
    """What the header has below each name, where that is short enough to be a unit."""
    delimiter: str | None = None
    source: Any = None
    """What is needed to copy this part of the file: ``Lines``, an Arrow table or a ``Workbook``."""
    is_whole: bool = True
    """Whether this is the file's only batch."""
    has_more: bool = False
    """Whether the next batch has anything in it."""
    reread: Callable[[], Generator["Sheet", None, None]] | None = None
    """Yields the file's batches from the first. Close it before taking the batch after this one."""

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


def quoted(cell: Any, longest: int = 60) -> str:
    """Return a cell in quotes, cut short if it is long."""
    text = as_text(cell)
    return repr(text if len(text) <= longest else f"{text[:longest]}…")


def rows_in_a_batch(n_columns: int) -> int:
    return min(BATCH_ROWS, max(1, BATCH_CELLS // max(1, n_columns)))


def check_size(path: Path, n_rows: int = 0, n_columns: int = 0, n_bytes: int = 0) -> None:
    """Refuse what is too large to be held in memory."""
    sizes = n_columns, n_rows, n_rows * n_columns, n_bytes
    limits = MAX_COLUMNS, MAX_ROWS, MAX_CELLS, MAX_BYTES
    for size, limit, unit in zip(sizes, limits, ("columns", "rows", "cells", "bytes"), strict=True):
        if size > limit:
            raise InputError(f"{path} is too large: the limit is {limit:,} {unit}.")
