"""Reading one sheet of an xlsx workbook."""

import io
import posixpath
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice, product
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape

from multicond.files.layout.body import Body
from multicond.files.layout.headers import TOP_ROWS, Header, find_header
from multicond.files.sheet import ReadingOptions, Sheet, check_size
from multicond.files.texts import cell_text
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined, listed

READ_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError
STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
USUAL_NAMESPACE = rb"http://schemas.openxmlformats.org/\1/2006/"
# openpyxl's read-only mode hides merged cells, and gives either a formula or its value but not
# both. So these are read from the sheet's XML.
MERGED_RANGE = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
ARRAY_RANGE = re.compile(rb'<(?:\w+:)?f (?=[^>]*\bt="array")[^>]*\bref="(\w+:\w+)"')
CELL_WITH_FORMULA = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?\br="(\w+)")([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)'
    rb"(?:\s*<(?:\w+:)?v>([^<]*))?"
)


@dataclass(frozen=True)
class Workbook:
    """A workbook's archive, and the names in it of its main part and of the sheet that was read."""

    archive: zipfile.ZipFile
    main_part: str
    sheet_part: str
    epoch: Any
    formulas: set[tuple[int, int]]
    """The row and the column of each, counting from 1."""


def read_workbook(
    path: Path, file: BinaryIO, wanted: Collection[str], options: ReadingOptions
) -> Iterator[Sheet]:
    """Yield the whole of the sheet that the options name, or of the one with the table."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data := file.read()))
        check_size(path, n_bytes=sum(member.file_size for member in archive.infolist()))
        # openpyxl warns of styles and extensions that it does not know, which hold no data.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(_not_strict(archive, data), read_only=True, data_only=True)
            sheet = _read_worksheet(path, archive, book, wanted, options)
    except InputError:
        raise
    except (*READ_ERRORS, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or not a readable xlsx workbook: {error}") from error
    yield sheet


def _not_strict(archive: zipfile.ZipFile, data: bytes) -> BinaryIO:
    """Strict Open XML differs from the usual kind in its namespaces, which openpyxl lacks."""
    if not STRICT_NAMESPACE.search(archive.read("_rels/.rels")):
        return io.BytesIO(data)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, STRICT_NAMESPACE.sub(USUAL_NAMESPACE, archive.read(name)))
    return file


def _links(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the parts to which one links, by each link's id and by the last word of its type."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    return {
        key: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in links
        for key in (link.attrib["Id"], link.attrib["Type"].rpartition("/")[2])
    }


def _rows(worksheet: Any) -> Iterator[list[Any]]:
    worksheet.reset_dimensions()  # A file may state too few rows, and the rest would be lost.
    for row in worksheet.iter_rows(values_only=True):
        cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
        while cells and cells[-1] is None:  # Formatting alone can make a row very long.
            cells.pop()
        yield cells


def _read_worksheet(
    path: Path,
    archive: zipfile.ZipFile,
    book: Any,
    wanted: Collection[str],
    options: ReadingOptions,
) -> Sheet:
    worksheet, header, notices = _choose_worksheet(path, book.worksheets, wanted, options)
    rows, n_not_empty = [], 0
    for row in _rows(worksheet):
        rows.append(row)
        n_not_empty += bool(row)
        check_size(path, n_not_empty - header.stop, max(len(row), header.width))
    grid = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), dtype=object)[header.stop :].copy()
    for j in (j for j, cells in grid.items() if time in set(map(type, cells))):
        grid[j] = pd.Series([_as_hours(cell, book.epoch) for cell in grid[j]], grid.index, object)

    main_part = _links(archive, "")["officeDocument"]
    contents = ElementTree.fromstring(main := archive.read(main_part))
    entry = contents.findall(".//{*}sheet")[book.sheetnames.index(worksheet.title)]
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    markup = archive.read(sheet_part := _links(archive, main_part)[link])
    ranges = [range_boundaries(reference.decode()) for reference in MERGED_RANGE.findall(markup)]
    body, width = Body(path, header, options), max(2, sum(map(bool, header.names)))
    headings = [top for left, top, right, end in ranges if top == end and right - left + 1 >= width]
    headings = grid.index.intersection(headings)
    body.report("Skipped the headings merged across the table, in {}.", headings)
    grid = grid.drop(index=headings)
    if n_filled := _fill_merged_cells(grid, ranges):
        notices.append(f"Gave {counted(n_filled, 'merged cell')} the value of their range.")
    sheet = body.sheet(grid, {}, f"workbook, sheet {worksheet.title!r}")
    # A program that cannot evaluate formulas stores no value or 0 for them, and sets this flag.
    blanks = (b"", b"0") if b'fullCalcOnLoad="1"' in main else (b"",)
    has_value = {
        coordinate_to_tuple(place.decode()): b't="str"' in attributes or value not in blanks
        for place, attributes, value in CELL_WITH_FORMULA.findall(markup)
    }
    lacking = {j for _, j in has_value} - {j for (_, j), is_so in has_value.items() if is_so}
    formulas = set(has_value)
    for left, top, right, bottom in (
        range_boundaries(r.decode()) for r in ARRAY_RANGE.findall(markup)
    ):
        formulas.update(
            product(
                range(top, min(bottom, len(rows)) + 1), range(left, min(right, grid.shape[1]) + 1)
            )
        )
    source = Workbook(archive, main_part, sheet_part, book.epoch, formulas)
    if names := [name for name, position in sheet.positions.items() if position + 1 in lacking]:
        notices.append(
            f"The formulas in {listed(names)} were never calculated, so the file lacks "
            "their values. Open it in a spreadsheet program, and save it."
        )
    return replace(sheet, notices=notices + body.notices, uncalculated=names, source=source)


def _as_hours(cell: Any, epoch: datetime) -> Any:
    """Among times, openpyxl makes a date of one that is 24 hours or more."""
    is_long_time = isinstance(cell, datetime) and cell - epoch < timedelta(days=60)
    return timedelta(days=to_excel(cell, epoch)) if is_long_time else cell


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
        rows = [[as_text(cell_text(c)) for c in row] for row in islice(_rows(worksheet), TOP_ROWS)]
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        if header := find_header(rows, wanted, options):
            headers[worksheet], sizes[worksheet] = header, sum(sum(map(bool, row)) for row in rows)
    if not headers:
        raise InputError(f"{path} is empty.")

    def score(worksheet: Any) -> tuple[int, bool]:
        """Prefer the sheet with the most wanted names, and then one with no table above them.

        A codebook has the wanted names too, but one to a row, below a header of its own.
        """
        header = headers[worksheet]
        return header.n_wanted, header.n_wanted > 0 and not header.has_table_above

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
