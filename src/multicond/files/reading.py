"""Reading a file of any supported format, and the public ``read_table``."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from multicond.files import sheet as limits
from multicond.files.layout.totals import MAX_SUMMARY_ROWS
from multicond.files.sheet import ReadingOptions, Sheet, check_size
from multicond.files.texts import trimmed_text
from multicond.files.types.notation import TableNotation
from multicond.files.types.whole_sheet import Typing
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, listed

FORMATS = {".xlsx": "workbook", ".xlsm": "workbook", ".parquet": "parquet", ".pq": "parquet"}
FORMATS[".arff"] = "arff"
READERS = {
    "text": "delimited:read_delimited",
    "workbook": "workbooks:read_workbook",
    "parquet": "parquet:read_parquet",
    "arff": "arff:read_arff",
}
"""Each is imported when it is needed, because that can take longer than reading a small file."""
UNSUPPORTED_SUFFIXES = ".xls", ".xlsb", ".ods", ".numbers", ".gz", ".zip", ".json", ".jsonl", ".npz"


def format_of(path: Path | None) -> str:
    """Return the format for a file's suffix. None stands for standard output, which is text."""
    return FORMATS.get(path.suffix.lower(), "text") if path else "text"


def read_batches(path: Path, wanted: Collection[str], options: ReadingOptions) -> Iterator[Sheet]:
    """Yield a file's rows in batches. ``wanted`` names help to find its header and worksheet."""
    if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise InputError(
            f"{path}: save it as CSV, TSV, xlsx or Parquet; {path.suffix} is not read."
        )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one of its files, or join them into one.")
    read, n_rows = resolve_name(f"multicond.files.formats.{READERS[format_of(path)]}"), 0

    def batches() -> Generator[Sheet, None, None]:
        """Read from the start, and then leave the file where an unfinished reading had it."""
        position = os.lseek(descriptor := file.fileno(), 0, os.SEEK_CUR)
        try:
            os.lseek(descriptor, 0, os.SEEK_SET)
            with open(descriptor, "rb", closefd=False) as own:
                for sheet in read(path, own, wanted, options):
                    yield _match_names_ignoring_case(sheet, wanted)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)

    with ExitStack() as stack:
        file: BinaryIO = stack.enter_context(path.open("rb"))
        if not file.seekable():  # It is a pipe.
            shutil.copyfileobj(file, file := stack.enter_context(tempfile.TemporaryFile()))
            file.flush()
        for sheet in stack.enter_context(closing(batches())):
            if sheet.is_whole and sheet.cells.empty:
                break
            n_rows += len(sheet.cells)
            sheet = replace(sheet, reread=batches)
            yield _without_blank_columns(sheet, wanted) if sheet.is_whole else sheet
    if not n_rows:
        raise InputError(f"{path} has no rows of data.")


def read_sheet(
    path: Path,
    wanted: Collection[str],
    options: ReadingOptions,
    seed: int | None = None,
    max_rows: int | None = None,
) -> Sheet:
    """Read a whole file. Past a limit it is refused, or with a ``seed`` its rows are sampled.

    The sample is the rows with the smallest random keys, so only it and one batch are in memory.
    """
    parts, notices, keys, n_rows, n_bytes = [], [], np.empty(0), 0, 0
    random, end_rows = np.random.default_rng(seed), list[int]()
    typing = Typing(options, kinds := dict[str, Any]())
    for sheet in read_batches(path, wanted, options):
        parts.append(cells := sheet.cells)
        notices += sheet.notices
        end_rows += [*cells.index[:1], *cells.index[1:][-1 - MAX_SUMMARY_ROWS :]]
        del end_rows[1 : -1 - MAX_SUMMARY_ROWS]
        n_rows, n_bytes = n_rows + len(cells), n_bytes + _text_bytes(cells)
        if seed is None:
            check_size(path, n_rows, cells.shape[1], n_bytes)
            continue
        if not sheet.is_whole:
            kinds |= dict.fromkeys(cells, "any")
            typing.look_for_subtotals(sheet)
        most = min(max_rows or limits.MAX_ROWS, limits.MAX_CELLS // cells.shape[1])
        most = min(most, limits.MAX_BYTES * n_rows // max(n_bytes, 1))
        if len(keys := np.append(keys, random.random(len(cells)))) > most:
            is_kept = keys < np.partition(keys, most)[most]
            parts, keys = [pd.concat(parts)[is_kept]], keys[is_kept]
    whole = pd.concat(parts)
    if len(whole) < n_rows:  # Totals are known by their sums, which a sample lacks.
        whole = whole.drop(index=end_rows + typing.totals, errors="ignore")
        notices += typing.notices
        notices.append(f"Took a random sample of {len(whole):,} of its {n_rows:,} rows.")
    sheet = replace(
        sheet, cells=whole, notices=list(dict.fromkeys(notices)), source=None, reread=None
    )
    return _without_blank_columns(replace(sheet, is_whole=True), wanted)


def _text_bytes(cells: pd.DataFrame) -> int:
    return int(cells.memory_usage(index=False).sum()) - 8 * cells.size


def _without_blank_columns(sheet: Sheet, wanted: Collection[str]) -> Sheet:
    """Leave out the columns that have no name and no cell."""
    unnamed = [n for n, j in sheet.positions.items() if n == f"column {j + 1}" and n in sheet.cells]
    blank = [n for n in unnamed if n not in wanted and not trimmed_text(sheet.cells[n]).drop_null()]
    return replace(sheet, cells=sheet.cells.drop(columns=blank))


def _match_names_ignoring_case(sheet: Sheet, wanted: Collection[str]) -> Sheet:
    """Rename a column to a wanted name that differs from it only in upper and lower case."""
    names = {}
    for name in wanted:
        alike = [each for each in sheet.cells if each.casefold() == name.casefold()]
        if len(alike) == 1 and alike[0] not in wanted:
            names[alike[0]] = name
    if not names:
        return sheet
    return replace(
        sheet,
        cells=sheet.cells.rename(columns=names),
        units={names.get(name, name): unit for name, unit in sheet.units.items()},
        positions={names.get(name, name): at for name, at in sheet.positions.items()},
        categorical=[names.get(name, name) for name in sheet.categorical],
        uncalculated=[names.get(name, name) for name in sheet.uncalculated],
        notices=[*sheet.notices, f"Took {listed(names)} for {listed(names.values())}."],
    )


def read_table(
    path: str | os.PathLike[str],
    *,
    delimiter: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    missing: Collection[str] = (),
    categorical: Collection[str] = (),
    keep_totals: bool = False,
    like: Any = None,
) -> pd.DataFrame:
    """Read a table from a file, and infer the type of each column.

    The ``multicond`` commands read files in the same way. Every column is kept. Anything that is
    skipped or assumed, such as a title or a row of totals, is reported in a ``UserWarning``.

    Parameters
    ----------
    path : str or path-like
        An xlsx, Parquet or ARFF file, by its suffix. Any other is read as delimited text.
    delimiter : str, default=None
        The character between cells, where " " stands for any run of spaces. By default it is
        detected.
    sheet : str or int, default=None
        A workbook's sheet, by its name or its number from 1. By default it is the visible sheet
        with the most cells.
    header : bool, default=None
        Whether the table's first row names its columns. By default it does, unless it looks like
        data. Columns without names are called "column 1", "column 2" and so on.
    header_rows : int, default=None
        How many rows the header has. By default it takes in the rows below the names that do not
        suit their columns, such as a row of units.
    decimal : {".", ","}, default=None
        The decimal mark. It is needed only if every number could be read either way.
    date_order : {"dmy", "mdy", "ymd"}, default=None
        The order of dates such as 01/02/2024. It is needed only if no day is above 12.
    encoding : str, default=None
        The text's encoding. It is needed only if that is not UTF-8, UTF-16 or Windows-1252.
    missing : list of str, default=()
        Words or numbers that mark a gap in any column. Among numbers and dates, the usual ones such
        as "NA" and "?" always do.
    categorical : list of str, default=()
        Columns to read as text, even if they hold numbers.
    keep_totals : bool, default=False
        Whether to keep the rows whose numbers are sums of other rows.
    like : estimator, default=None
        A model that the command ``fit`` or ``compare`` saved. The file is read as that model's
        table was: with its types of columns, markers of gaps, decimal marks, order of dates,
        offsets and units.

    Returns
    -------
    table : DataFrame
        Whole numbers are ``int64``, or ``Int64`` if they have gaps. Other numbers are floats,
        and so are durations, in seconds. Dates are ``datetime64``, true and false are
        booleans, and the rest is text. Row names that have no cell in the header, as R writes
        them, are the index.

    Raises
    ------
    ValueError
        If the file is ambiguous or damaged. The message names the row, and any parameter that
        would resolve the problem.

    Examples
    --------
    >>> _ = Path("sales.csv").write_text("shop;sales\\nnorth;1.200,5\\nsouth;980\\n")
    >>> read_table("sales.csv")["sales"].tolist()
    [1200.5, 980.0]
    """
    missing, categorical = ([w] if isinstance(w, str) else w for w in (missing, categorical))
    names = [as_text(name) for name in categorical]
    reading = delimiter, sheet, header, decimal, date_order, encoding, list(map(as_text, missing))
    options = ReadingOptions(*reading, keep_totals, header_rows, "function")
    known = TableNotation() if like is None else TableNotation.of(like)
    options = known.added_to(options)
    source = read_sheet(Path(path), [*names, *known.columns], options)
    for name in names:
        source.column(name, options.spell("categorical"), options)
    kinds: dict[str, Any] = {
        n: c.kind for n, c in known.columns.items() if c.kind in ("number", "date", "text")
    }
    typing = Typing(options, kinds | dict.fromkeys(names, "text"), known)
    typed = typing(source)
    for notice in source.notices + typing.notices:
        warnings.warn(f"{path}: {notice}", stacklevel=2)
    if source.row_names:
        return typed.frame.set_index(source.row_names).rename_axis(None)
    return typed.frame.reset_index(drop=True)
