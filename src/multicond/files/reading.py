"""Reading a file of any supported format, and the public ``read_table``."""

import os
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from multicond.files.formats import parquet
from multicond.files.formats.delimited import read_delimited
from multicond.files.sheet import ReadingOptions, Sheet, check_size
from multicond.files.types.whole_sheet import type_columns
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, listed

WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"
UNSUPPORTED_SUFFIXES = ".xls", ".xlsb", ".ods", ".numbers", ".gz", ".zip", ".json", ".jsonl", ".npz"


def read_sheet(
    path: Path, wanted: Collection[str], options: ReadingOptions, keeps_text: bool = False
) -> Sheet:
    """Read a file of any format. ``wanted`` names help to find its header and its worksheet.

    With ``keeps_text``, every cell of a text file stays as written, to be copied to an output.
    """
    check_size(path, path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in UNSUPPORTED_SUFFIXES:
        raise InputError(f"{path}: save it as CSV, TSV, xlsx or Parquet; {suffix} is not read.")
    if suffix in parquet.SUFFIXES:
        sheet = parquet.read_parquet(path)
    elif suffix in WORKBOOK_SUFFIXES:
        from multicond.files.formats.workbooks import read_workbook  # openpyxl is slow to import.

        sheet = read_workbook(path, wanted, options)
    else:
        sheet = read_delimited(path, wanted, options, keeps_text)
    if sheet.cells.empty:
        raise InputError(f"{path} has no rows of data.")
    return _match_names_ignoring_case(sheet, wanted)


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
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    missing: Collection[str] = (),
    categorical: Collection[str] = (),
    keep_totals: bool = False,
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
    decimal : {".", ","}, default=None
        The decimal mark. It is needed only if every number could be read either way.
    date_order : {"dmy", "mdy", "ymd"}, default=None
        The order of dates such as 01/02/2024. It is needed only if no day is above 12.
    encoding : str, default=None
        The text's encoding. It is needed only if that is not UTF-8, UTF-16 or Windows-1252.
    missing : list of str, default=()
        Words that mark a gap in any column. Among numbers and dates, the usual ones such as
        "NA" and "?" always do.
    categorical : list of str, default=()
        Columns to read as text, even if they hold numbers.
    keep_totals : bool, default=False
        Whether to keep the rows whose numbers are sums of other rows.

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
    options = ReadingOptions(
        delimiter, sheet, header, decimal, date_order, encoding, missing, keep_totals, "function"
    )
    source = read_sheet(Path(path), names, options)
    for name in names:
        source.column(name, options.spell("categorical"), options)
    typed = type_columns(source, options, dict.fromkeys(names, "text"))
    for notice in source.notices + typed.notices:
        warnings.warn(f"{path}: {notice}", stacklevel=2)
    if source.row_names:
        return typed.frame.set_index(source.row_names).rename_axis(None)
    return typed.frame.reset_index(drop=True)
