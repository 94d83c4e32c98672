"""Reading a text file of delimited cells: CSV, TSV, columns separated by spaces, and ARFF."""

import io
import json
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from bs4 import UnicodeDammit

from multicond.files.formats.arrow_text import columns_of_floats, read_whole_lines
from multicond.files.formats.dialects import NO_DELIMITER, SPACES, Dialect, Record
from multicond.files.formats.quotes import records_joined_by_stray_quotes, with_inner_quotes
from multicond.files.formats.sniffing import (
    detect_backslash_escapes,
    has_row_names,
    sniff,
    top_records,
)
from multicond.files.layout.headers import (
    MAX_NOTE_ROWS,
    Header,
    find_header,
    is_note,
    sheet_from_grid,
)
from multicond.files.sheet import (
    TEXT,
    ReadingOptions,
    Sheet,
    TextFile,
    check_shape,
    rows_in_words,
)
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError

CHARACTERS_TO_SNIFF = 500_000
ARFF_ATTRIBUTE = re.compile(r"""\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\{)?""", re.I)


def read_delimited(
    path: Path, wanted: Collection[str], options: ReadingOptions, keeps_text: bool
) -> Sheet:
    """Return the cells of a text file.

    They are text, except that columns of plain decimals may be floats if ``keeps_text`` is false.
    """
    data = path.read_bytes()
    text, encoding = _decoded(path, data, options)
    if path.suffix.lower() == ".arff":
        sheet, dialect = _read_arff(path, text, options)
    else:
        sheet, dialect = _read_csv(path, data, text, wanted, options, keeps_text)
    names = {SPACES: "separated by spaces", NO_DELIMITER: "one column"}
    form = f"{encoding} text, {names.get(dialect.delimiter, f'separated by {dialect.delimiter!r}')}"
    notices = sheet.notices.copy()
    if not (options.encoding or encoding.startswith("utf")):
        notices.append(
            f"It is not UTF-8, so it is read as {encoding}. "
            f"If not, name its {options.spell('encoding')}."
        )
    return replace(sheet, form=form, notices=notices, text_file=TextFile(data, encoding, dialect))


def _decoded(path: Path, data: bytes, options: ReadingOptions) -> tuple[str, str]:
    """Return the text, with a line feed at the end of each line, and its encoding."""
    if not data:
        raise InputError(f"{path} is empty.")
    encoding, option = options.encoding, options.spell("encoding")
    if encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read with that {option}: {error}") from error
    else:
        decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        if decoded.contains_replacement_characters:
            raise InputError(f"{path} is not text in UTF-8 or Windows-1252. Name its {option}.")
    if (position := text.find("\0")) >= 0:
        row = text.count("\n", 0, position) + 1
        raise InputError(
            f"{path} is not text in {encoding}: row {row} has a NUL character. Remove it, or name "
            f"the file's {option}."
        )
    text = text.removeprefix("\ufeff").removesuffix("\x1a")  # Old programs end a file with Ctrl-Z.
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else f"{text}\n", encoding


def _read_csv(
    path: Path,
    data: bytes,
    text: str,
    wanted: Collection[str],
    options: ReadingOptions,
    keeps_text: bool,
) -> tuple[Sheet, Dialect]:
    start = text[: text.find("\n", min(CHARACTERS_TO_SNIFF, len(text) - 1)) + 1]
    lines = list(islice(io.StringIO(start), 2000))
    dialect = detect_backslash_escapes(text, sniff(lines, wanted, options))
    top = top_records(lines, dialect)
    if not (header := find_header([record.cells for record in top], wanted, options)):
        raise InputError(f"{path} is empty.")
    check_shape(path, 0, header.width)
    below = [record.cells for record in top[header.position + 1 :]]
    if starts_with_row_names := has_row_names(
        header, below, lines[top[header.position].first_line - 1], dialect
    ):
        header = replace(header, cells=["", *header.cells])
    heading = top[header.position]
    first_line = heading.first_line if header.is_data else heading.last_line + 1

    floats = (
        []
        if keeps_text or options.missing or options.decimal == ","
        else columns_of_floats(header, below, wanted)
    )
    grid = read_whole_lines(data, text, lines[: first_line - 1], len(header.cells), dialect, floats)
    notices: list[str] = []
    if grid is None:
        grid, dialect, notices = _read_by_rows(path, text, first_line, header, dialect, options)
    n_with_delimiters = sum(bool(re.search(r"[,;|\t]|  ", "".join(row))) for row in below)
    if dialect.delimiter == NO_DELIMITER and n_with_delimiters > 0.8 * len(below):
        notices.append(
            f"Read each line as one cell. If it holds several, give {options.spell('delimiter')}."
        )
    sheet = sheet_from_grid(path, grid, header, "")
    row_names = "column 1" if starts_with_row_names else None
    if starts_with_row_names:
        notices.append("The header is one cell short, so the first column is taken for row names.")
    return replace(sheet, notices=sheet.notices + notices, row_names=row_names), dialect


def _read_by_rows(
    path: Path,
    text: str,
    first_line: int,
    header: Header,
    dialect: Dialect,
    options: ReadingOptions,
) -> tuple[pd.DataFrame, Dialect, list[str]]:
    """Read a file with cells of several lines, stray quotes or uneven rows."""
    lines, notices = io.StringIO(text).readlines(), []
    records = _records(path, lines, first_line, header, dialect)
    with_stray_quotes = records_joined_by_stray_quotes(lines, records, dialect) + [
        r for r in records[-1:] if not r.is_closed
    ]
    mismatched = [record for record in records if not _matches_header(record, header)]
    with_stray_quotes += [record for record in mismatched if record.last_line > record.first_line]
    if with_stray_quotes:
        dialect = replace(dialect, has_stray_quotes=True)
        records = _records(path, lines, first_line, header, dialect)
        rows = sorted({record.first_line for record in with_stray_quotes})
        if not all(_matches_header(record, header) or is_note(record.cells) for record in records):
            raise InputError(
                f"{path}, row {rows[0]}: a quotation mark is never closed, or the quotes enclose "
                "other rows. Remove it, or save the file again with its cells quoted."
            )
        notices.append(
            f"The quotes that open in {rows_in_words(rows)} are not closed on their lines, so "
            "they are read as part of the text."
        )
    else:
        records = with_inner_quotes(lines, records, dialect)
        multiline = [
            record.first_line for record in records if record.last_line > record.first_line
        ]
        if multiline and (len(multiline) <= 2 or 20 * len(multiline) < len(records)):
            notices.append(
                f"Quotes enclose several lines in {rows_in_words(multiline)}. If those are rows of "
                "their own, remove the quotes."
            )

    notes = []
    for record in reversed(records[-MAX_NOTE_ROWS:]):
        if not _matches_header(record, header) and is_note(record.cells):
            notes.append(record)
        elif any(map(as_text, record.cells)):
            break
    if notes:
        records = [record for record in records if record.first_line < notes[-1].first_line]
        rows = [note.first_line for note in reversed(notes)]
        notices.append(f"Skipped the notes below the table, in {rows_in_words(rows)}.")
    return _grid(path, records, header, options), dialect, notices


def _records(
    path: Path, lines: list[str], first_line: int, header: Header, dialect: Dialect
) -> list[Record]:
    records, n_rows = [], 0
    for record in dialect.records(islice(lines, first_line - 1, None), first_line):
        records.append(record)
        n_rows += any(record.cells)
        if len(records) % 10_000 == 0:
            check_shape(path, n_rows, header.width)
    return records


def _matches_header(record: Record, header: Header) -> bool:
    """Whether a row has a cell for each name of the header, and nothing beyond its end."""
    cells = record.cells
    if len(cells) < header.width:
        return not any(map(as_text, cells))
    return not any(map(as_text, cells[len(header.cells) :]))


def _grid(
    path: Path, records: list[Record], header: Header, options: ReadingOptions
) -> pd.DataFrame:
    for record in records:
        if not _matches_header(record, header):
            raise InputError(
                f"{path}, row {record.first_line}: it has {len(record.cells)} cells, but the "
                f"{'first row' if header.is_data else 'header'} has {header.width}. If the cells "
                f"are split in the wrong places, give {options.spell('delimiter')}."
            )
    columns = {
        str(j): pa.array([r.cells[j] if j < len(r.cells) else "" for r in records], TEXT)
        for j in range(len(header.cells))
    }
    grid = pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)
    return grid.set_axis(pd.Index([record.first_line for record in records], dtype=int))


def _read_arff(path: Path, text: str, options: ReadingOptions) -> tuple[Sheet, Dialect]:
    """Read Weka's format, which declares its columns in lines above the data."""
    lines = io.StringIO(text).readlines()
    starts = (number for number, line in enumerate(lines, 2) if line.strip().lower() == "@data")
    first_line = next(starts, 0)
    declared = list(filter(None, map(ARFF_ATTRIBUTE.match, lines[:first_line])))
    if not declared:
        raise InputError(f"{path} is not an ARFF file: it needs @attribute lines and then @data.")
    if any(line.startswith("{") for line in lines[first_line - 1 :]):
        raise InputError(f"{path} is a sparse ARFF file, which is not read. Save it as CSV.")
    names = [as_text(each[1] or each[2] or each[3]) for each in declared]
    header = Header(0, names, is_data=False, n_wanted=0, notices=[])
    lines = [re.sub(r"""(^| )%[^'"\n]*$|^%.*""", "", line) for line in lines]
    quote = re.search(r"""(?:^|,) *(['"])""", "".join(lines[first_line - 1 :]), re.M)
    dialect = Dialect(",", quote[1] if quote else "'", has_backslashes=True)
    records = [r for r in _records(path, lines, first_line, header, dialect) if any(r.cells)]
    if records and not records[-1].is_closed:
        raise InputError(f"{path}, row {records[-1].first_line}: a quotation mark is never closed.")
    sheet = sheet_from_grid(path, _grid(path, records, header, options), header, "")
    nominal = [name for name, each in zip(names, declared, strict=True) if each[4]]
    return replace(sheet, categorical=nominal, missing=["?"]), dialect
