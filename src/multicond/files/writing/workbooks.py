"""Writing a new workbook, or a copy of one in which only the XML of some cells has changed."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
from lxml import etree
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.utils.datetime import to_excel

from multicond.files.sheet import Sheet
from multicond.files.texts import as_arrow, as_floats, cell_text
from multicond.files.types.notation import Notation
from multicond.files.writing.conversion import Fills, filled_column
from multicond.files.writing.tables import MAX_SHEET_ROWS, as_written
from multicond.utils.errors import InputError

MAX_CELL_LENGTH, MAX_DIGITS = 32_767, 15
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
TIMES = date | time | timedelta


def storable(value: Any) -> Any:
    """Return a value as it is, or as escaped text if a spreadsheet would change it."""
    if pd.isna(value) is True:
        return None
    value = value.item() if hasattr(value, "item") and not hasattr(value, "__len__") else value
    if isinstance(value, int | Decimal):
        is_exact = len(Decimal(value).as_tuple().digits) <= MAX_DIGITS
    elif isinstance(value, TIMES):
        is_early = isinstance(value, date) and (value.year, value.month) < (1900, 3)
        is_exact = not (
            is_early or getattr(value, "tzinfo", None) or getattr(value, "microsecond", 0) % 1000
        )
    else:
        is_exact = isinstance(value, float) and math.isfinite(value)
    if is_exact:
        return value
    if len(text := cell_text(value)) > MAX_CELL_LENGTH:
        raise InputError(
            f"A workbook cannot hold the {len(text):,} characters of a cell. Write CSV."
        )
    return NEEDS_ESCAPE.sub(lambda mark: f"_x{ord(mark[0]):04X}_", text)


def _cells(column: pd.Series) -> list[Any]:
    if column.dtype == object:
        return column.tolist()
    values = as_arrow(column)
    if values.type == pa.float32():
        return as_floats(values).tolist()
    return (as_written(values) if getattr(values.type, "tz", None) else values).to_pylist()


def write_workbook(batches: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    book, n_rows = Workbook(write_only=True), 0
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        is_day = isinstance(value, datetime) and pd.notna(value) and value.timetz() == time()
        if not isinstance(value := storable(value.date() if is_day else value), str | float):
            return value
        # openpyxl would take text for a formula or an error, and round a float to 16 digits.
        made = WriteOnlyCell(sheet)
        made.value, made.data_type = str(value), "s" if isinstance(value, str) else "n"
        return made

    try:
        for batch in batches:
            header = [] if n_rows else [batch.columns]
            if (n_rows := n_rows + len(header) + len(batch)) > MAX_SHEET_ROWS:
                raise InputError("The answer is too large for a worksheet. Write CSV or Parquet.")
            for row in chain(header, zip(*(_cells(own) for _, own in batch.items()), strict=True)):
                sheet.append(list(map(cell, row)))
        sheet.close()
    except BaseException as error:
        with suppress(Exception):  # Left to the garbage collector, this would print a traceback.
            sheet.close()
        if isinstance(error, etree.SerialisationError):
            raise OSError(f"The workbook's temporary file cannot be written: {error}") from error
        raise
    book.save(data := io.BytesIO())
    file.write(data.getbuffer())


def _children(parent: Any, tag: str) -> dict[int, Any]:
    """Return the rows of a sheet or the cells of a row, by their numbers, which may be implicit."""
    children, number = {}, 0
    for child in parent.iterfind(f"{{*}}{tag}"):
        place = child.get("r") or str(number + 1)
        number = int(place) if place.isdecimal() else coordinate_to_tuple(place)[1]
        children[number] = child
    return children


def copy_workbook(
    sheet: Sheet, fills: Fills, notations: Mapping[str, Notation], file: BinaryIO
) -> None:
    """Formulas keep their stored values, until a spreadsheet calculates them again."""
    source, parser = sheet.source, etree.XMLParser(resolve_entities=False)
    parts = {
        name: etree.fromstring(source.archive.read(name), parser)
        for name in (source.sheet_part, source.main_part)
    }
    rows = _children(parts[source.sheet_part].find("{*}sheetData"), "row")
    for name, values in fills.items():
        column, old = sheet.positions[name] + 1, sheet.cells[name]
        others = (
            _children(rows[k], "c").get(column) for k in old.drop(values.index).dropna().index
        )
        style = next((cell.get("s", "0") for cell in others if cell is not None), None)
        for number, value in filled_column(old, values, notations[name])[values.index].items():
            value = storable(value)
            if isinstance(value, TIMES):  # It is a date or a duration only by its style.
                serial = to_excel(value, source.epoch)
                _set_cell(
                    rows[number], number, column, serial if style else cell_text(value), style, True
                )
            else:
                _set_cell(rows[number], number, column, value, style, False)
    if (settings := parts[source.main_part].find("{*}calcPr")) is not None and fills:
        settings.set("calcId", "0")  # Excel calculates again what an older version of it saved.
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
        for name in dict.fromkeys(source.archive.namelist()):
            is_changed = name in parts
            copy.writestr(
                name,
                etree.tostring(parts[name], encoding="UTF-8")
                if is_changed
                else source.archive.read(name),
            )
    file.write(data.getbuffer())


def _set_cell(
    row: Any, number: int, column: int, value: Any, style: str | None, needs_style: bool
) -> None:
    cells, namespace = _children(row, "c"), row.tag.removesuffix("row")
    for position, cell in cells.items():
        cell.set("r", f"{get_column_letter(position)}{number}")
    new = etree.Element(f"{namespace}c", r=f"{get_column_letter(column)}{number}")
    own_style = cells[column].get("s") if column in cells and not needs_style else None
    new.set("s", own_style or style or "0")
    if isinstance(value, str):
        new.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(new, f"{namespace}is"), f"{namespace}t").text = value
    else:
        new.set("t", "b" if isinstance(value, bool) else "n")
        etree.SubElement(new, f"{namespace}v").text = str(+value)
    if column in cells:
        row.remove(cells[column])
    row.insert(sum(position < column for position in cells), new)
