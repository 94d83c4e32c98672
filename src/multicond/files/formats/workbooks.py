"""Reading one sheet of an xlsx workbook."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from multicond.files.layout.headers import TOP_ROWS, Header, find_header, sheet_from_grid
from multicond.files.sheet import ReadingOptions, Sheet, check_shape, check_size, rows_in_words
from multicond.files.types.times import as_duration
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined, listed

READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
)
# openpyxl's read-only mode hides merged cells, and gives either a formula or its value but not
# both. So these are read from the sheet's XML.
MERGED_RANGE = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
CELL_WITH_FORMULA = re.compile(
    rb'<c r="(\w+)"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?'
)


def read_workbook(path: Path, wanted: Collection[str], options: ReadingOptions) -> Sheet:
    """Return the cells of the sheet that the options name, or of the one with the table."""
    try:
        # openpyxl warns of styles and extensions that it does not know, which hold no data.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            reader = ExcelReader(file, read_only=True, data_only=True)
            unpacked = sum(member.file_size for member in reader.archive.infolist())
            check_size(path, unpacked, "bytes when unpacked")
            reader.read()
            return _read_worksheet(path, reader, wanted, options)
    except InputError:
        raise
    except READ_ERRORS as error:
        raise InputError(f"{path} is damaged, or not a readable xlsx workbook: {error}") from error


def _read_worksheet(
    path: Path, reader: ExcelReader, wanted: Collection[str], options: ReadingOptions
) -> Sheet:
    worksheet, header, notices = _choose_worksheet(path, reader.wb.worksheets, wanted, options)
    rows, n_not_empty = [], 0
    for row in worksheet.iter_rows(values_only=True):
        rows.append([as_duration(c.total_seconds()) if type(c) is timedelta else c for c in row])
        n_not_empty += any(cell is not None for cell in row)
        check_shape(path, n_not_empty - TOP_ROWS, header.width)
    grid = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), dtype=object)
    grid = grid.iloc[header.position + (0 if header.is_data else 1) :].copy()

    parts = {each.name: link.target for each, link in reader.parser.find_sheets()}
    markup = reader.archive.read(parts[worksheet.title])
    ranges = [range_boundaries(reference.decode()) for reference in MERGED_RANGE.findall(markup)]
    width = sum(map(bool, header.cells))
    if headings := sorted(
        top
        for left, top, right, bottom in ranges
        if top == bottom and right - left + 1 >= max(2, width) and top in grid.index
    ):
        grid = grid.drop(index=headings)
        notices.append(
            f"Skipped the headings merged across the table, in {rows_in_words(headings)}."
        )
    if n_filled := _fill_merged_cells(grid, ranges):
        notices.append(f"Gave {counted(n_filled, 'merged cell')} the value of their range.")
    # A program that cannot evaluate formulas stores no value or 0 for them, and sets this flag.
    needs_calculation = b'fullCalcOnLoad="1"' in reader.archive.read(
        reader.parser.workbook_part_name
    )
    uncalculated = _uncalculated_formulas(markup, needs_calculation) & {*grid.columns}
    sheet = sheet_from_grid(path, grid, header, f"workbook, sheet {worksheet.title!r}")
    if names := [name for name, position in sheet.positions.items() if position in uncalculated]:
        notices.append(
            f"The formulas in {listed(names)} were never calculated, so the file lacks "
            "their values. Open it in a spreadsheet program, and save it."
        )
    notices += sheet.notices
    return replace(sheet, notices=notices, uncalculated=names, worksheet=worksheet.title)


def _choose_worksheet(
    path: Path, worksheets: list[Any], wanted: Collection[str], options: ReadingOptions
) -> tuple[Any, Header, list[str]]:
    """Return a sheet, its header and any notice of the choice."""
    titles = [each.title for each in worksheets]
    if options.sheet is None:
        worksheets = [each for each in worksheets if each.sheet_state == "visible"]
    else:
        by_number = {str(number): each for number, each in enumerate(worksheets, 1)}
        known = by_number | dict(zip(titles, worksheets, strict=True))
        if str(options.sheet) not in known:
            raise InputError(
                f"{path} has no sheet {options.sheet!r}. Its sheets: {listed(titles)}."
            )
        worksheets = [known[str(options.sheet)]]

    headers, sizes = {}, {}
    for worksheet in worksheets:
        worksheet.reset_dimensions()  # A file may state too few rows, and the rest would be lost.
        top = islice(worksheet.iter_rows(values_only=True), TOP_ROWS)
        rows = [list(map(as_text, row)) for row in top]
        if header := find_header(rows, wanted, options):
            headers[worksheet], sizes[worksheet] = header, sum(sum(map(bool, row)) for row in rows)
    if not headers:
        raise InputError(f"{path} is empty.")

    def score(worksheet: Any) -> tuple[int, bool]:
        """Prefer the sheet with the most wanted names, and then one with no table above them.

        A codebook has the wanted names too, but one to a row, below a header of its own.
        """
        top = islice(worksheet.iter_rows(values_only=True), headers[worksheet].position)
        n_above = sum(sum(cell is not None for cell in row) > 1 for row in top)
        return headers[worksheet].n_wanted, headers[worksheet].n_wanted > 0 and n_above == 0

    scores = {worksheet: score(worksheet) for worksheet in headers}
    best = [worksheet for worksheet in headers if scores[worksheet] == max(scores.values())]
    if len(best) > 1 and headers[best[0]].n_wanted:
        raise InputError(
            f"{path} has these columns in several sheets: "
            f"{joined(repr(each.title) for each in best)}. "
            f"Choose one with {options.spell('sheet')}."
        )
    chosen, notices = max(best, key=sizes.__getitem__), []
    if others := [repr(each.title) for each in best if each is not chosen]:
        notices.append(
            f"Read the sheet {chosen.title!r}. For {joined(others)}, give {options.spell('sheet')}."
        )
    return chosen, headers[chosen], notices


def _fill_merged_cells(grid: pd.DataFrame, ranges: list[tuple[int, ...]]) -> int:
    """Copy each merged cell's value down its range, and return how many cells were filled."""
    n_filled = 0
    for left, top, right, bottom in ranges:
        if top in grid.index and left - 1 in grid.columns:
            rows, columns = slice(top, bottom), slice(left - 1, right - 1)
            if (value := grid.at[top, left - 1]) is not None:
                n_filled += grid.loc[rows, columns].size - 1
                grid.loc[rows, columns] = value
    return n_filled


def _uncalculated_formulas(markup: bytes, needs_calculation: bool) -> set[int]:
    """Return the positions of the columns that have formulas, and no value for any of them."""
    has_value: dict[int, bool] = {}
    for reference, attributes, value in CELL_WITH_FORMULA.findall(markup):
        position = coordinate_to_tuple(reference.decode())[1] - 1
        is_known = b't="str"' in attributes or not (
            value == b"" or (needs_calculation and value == b"0")
        )
        has_value[position] = has_value.get(position, False) or is_known
    return {position for position, is_known in has_value.items() if not is_known}
