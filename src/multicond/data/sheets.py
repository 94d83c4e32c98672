"""Reading a user's file into a grid of cells under a header, without interpreting the cells."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import clevercsv
import pandas as pd
import pyarrow.parquet

from multicond.errors import InputError
from multicond.preprocessing import as_text

MAX_BYTES = 500_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
"""Short files in other code pages cannot be told apart reliably, so those must be named."""
HEADER_SEARCH_ROWS = 50

NumberedRow = tuple[int, list[Any]]


@dataclass(frozen=True)
class Sheet:
    """``cells`` is indexed by the row numbers that the user sees in an editor or spreadsheet."""

    path: Path
    cells: pd.DataFrame
    notices: list[str]
    delimiter: str | None = None

    def column(self, name: str, purpose: str) -> pd.Series:
        """Return a column that the user or the model named."""
        if name not in self.cells:
            known = ", ".join(map(repr, self.cells.columns))
            raise InputError(
                f"{self.path} has no column {name!r} ({purpose}). Its columns: {known}"
            )
        return self.cells[name]


def read_sheet(path: Path, wanted: Collection[str], encoding: str | None = None) -> Sheet:
    """Read CSV, TSV, xlsx or Parquet. ``wanted`` names help to tell the header from a title."""
    _check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".gz", ".zip"):
        raise InputError(f"{path}: save it as CSV, TSV, xlsx or Parquet; {suffix} is not read.")
    if suffix in (".parquet", ".pq"):
        sheet = _read_parquet(path)
    elif suffix in (".xlsx", ".xlsm"):
        sheet = _read_workbook(path, wanted)
    else:
        sheet = _read_delimited(path, wanted, encoding)
    if repeated := [name for name, count in Counter(sheet.cells.columns).items() if count > 1]:
        raise InputError(f"{path} has more than one column called {repeated[0]!r}.")
    if sheet.cells.empty:
        raise InputError(f"{path} has no rows of data.")
    return sheet


def _check_limit(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{path} is too large: the limit is {limit:,} {unit}.")


def _check_shape(path: Path, n_rows: int, n_columns: int) -> None:
    _check_limit(path, n_rows, MAX_ROWS, "rows")
    _check_limit(path, n_columns, MAX_COLUMNS, "columns")
    _check_limit(path, n_rows * n_columns, MAX_CELLS, "cells")


def _read_parquet(path: Path) -> Sheet:
    try:
        metadata = pyarrow.parquet.read_metadata(path)
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error
    _check_shape(path, metadata.num_rows, metadata.num_columns)
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=as_text)
    return Sheet(path, table.set_axis(table.index + 1), ["Parquet"])


def _read_workbook(path: Path, wanted: Collection[str]) -> Sheet:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _check_limit(path, unpacked, MAX_BYTES, "bytes when unpacked")
        with pd.ExcelFile(path, engine="openpyxl") as book:
            options = {"header": None, "dtype": object, "keep_default_na": False}
            tops = pd.read_excel(book, None, nrows=HEADER_SEARCH_ROWS, **options)
            names = [
                n for n, top in tops.items() if set(map(as_text, top.values.flat)) & set(wanted)
            ]
            if len(names) > 1:
                raise InputError(f"{path} has these columns in several sheets, {names}: keep one.")
            name = next(iter(names or tops))
            grid = pd.read_excel(book, name, **options)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"{path} is not a readable xlsx workbook: {error}") from error
    cells, notices = _under_header(path, enumerate(grid.values.tolist(), 1), wanted)
    return Sheet(path, cells, [f"workbook, sheet {name!r}", *notices])


def _read_delimited(path: Path, wanted: Collection[str], encoding: str | None) -> Sheet:
    candidates = [encoding] if encoding else ENCODINGS
    decoded = charset_normalizer.from_path(path, cp_isolation=candidates, threshold=0.5).best()
    if decoded is None or "\0" in (text := str(decoded).removeprefix("\ufeff")):
        raise InputError(f"{path} is not text in {', '.join(candidates)}. Name its --encoding.")
    sample = "\n".join(text[:100_000].splitlines()[:200])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
    delimiter = (dialect and dialect.delimiter) or ("\t" if path.suffix.lower() == ".tsv" else ",")
    cells, notices = _under_header(path, _delimited_rows(path, text, delimiter), wanted)
    form = f"{decoded.encoding.replace('_', '-')} text, separated by {delimiter!r}"
    return Sheet(path, cells, [form, *notices], delimiter)


def _delimited_rows(path: Path, text: str, delimiter: str) -> Iterator[NumberedRow]:
    csv.field_size_limit(MAX_BYTES)
    # A quote that never closes would silently swallow the rest of the file, and this marker too.
    lines = chain(io.StringIO(text, newline=None), ["\0"])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    for row in reader:
        if row and row[-1].endswith("\0"):
            if row != ["\0"]:
                raise InputError(f"{path}, row {number}: a quotation mark is never closed.")
            return
        yield number, row
        number = reader.line_num + 1


def _under_header(
    path: Path, rows: Iterator[NumberedRow], wanted: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Find the header below any title, and gather the rows under it that are not empty."""
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    filled = [[text for text in map(as_text, row) if text] for _, row in top]
    if not any(filled):
        raise InputError(f"{path} is empty.")
    widths = sorted(len(texts) for texts in filled if texts)
    usual = widths[len(widths) // 2]
    wide = [i for i, texts in enumerate(filled) if len(texts) >= max(min(2, usual), 0.6 * usual)]
    position = max(wide, key=lambda i: (len(set(filled[i]) & set(wanted)), -i))
    header = [as_text(cell) for cell in top[position][1]]
    width = max(i for i, name in enumerate(header) if name) + 1

    kept: dict[int, list[Any]] = {}
    n_empty, most_rows = 0, min(MAX_ROWS, MAX_CELLS // len(header))
    _check_shape(path, 0, width)
    for number, row in chain(top[position + 1 :], rows):
        # In a file of one column, an empty line is an empty cell.
        if not any(map(as_text, row)) and len(header) > 1:
            n_empty += 1
        elif len(row or [""]) < width or any(map(as_text, row[len(header) :])):
            raise InputError(
                f"{path}, row {number}: it has {len(row)} cells, but the header in row "
                f"{top[position][0]} has {width}."
            )
        else:
            kept[number] = (row + [""] * (len(header) - len(row)))[: len(header)]
            if len(kept) > most_rows:
                _check_shape(path, len(kept), len(header))

    names = [name or f"column {i + 1}" for i, name in enumerate(header)]
    cells = pd.DataFrame(list(kept.values()), list(kept), names, dtype=object)
    used = [bool(name) or any(map(as_text, cells.iloc[:, i])) for i, name in enumerate(header)]
    notices = [f"header in row {top[position][0]}"] * any(filled[:position])
    return cells.loc[:, used], notices + [f"{n_empty} empty rows skipped"] * (n_empty > 0)
