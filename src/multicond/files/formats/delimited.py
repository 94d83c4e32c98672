"""Reading a text file of delimited cells, in batches."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow.compute as pc

from multicond.files.formats.dialects import NO_DELIMITER, SPACES, Dialect
from multicond.files.formats.lines import (
    Lines,
    batches_of_text,
    between_markers,
    encoding_of,
    lines_of,
    replaced,
)
from multicond.files.formats.sniffing import sniff
from multicond.files.layout.body import Body
from multicond.files.sheet import ReadingOptions, Sheet, check_size
from multicond.files.texts import as_arrow, matches
from multicond.utils.errors import InputError
from multicond.utils.formulas import ESCAPED, escape_formula

CHARACTERS_AT_THE_TOP = 2**20
STRAY_QUOTES = "The quotes that open in {} are not closed on their lines, so they are read as text."
SEVERAL_LINES = "Quotes enclose several lines in {}. If those are rows, remove the quotes."
APOSTROPHES = "Dropped the apostrophe that keeps a cell from running as a formula, in {}."


def read_delimited(
    path: Path, file: BinaryIO, wanted: Collection[str], options: ReadingOptions
) -> Iterator[Sheet]:
    """Yield the cells as text. The last batch has the notices."""
    encoding, notices = encoding_of(path, file, options)
    batches = batches_of_text(path, file, encoding, options)
    text = next(batches, "")
    top_lines = lines_of(between_markers(text[:CHARACTERS_AT_THE_TOP])[1])
    if not (reading := sniff(top_lines, wanted, options)):
        raise InputError(f"{path} is empty.")
    dialect, header, top, start = reading
    check_size(path, n_columns=header.width)
    mark, body, number, n_rows = dialect.delimiter, Body(path, header, options), 1, 0
    names = {SPACES: "separated by spaces", NO_DELIMITER: "one column"}
    form = f"{encoding} text, {names.get(mark, f'separated by {mark!r}')}"
    n_with_delimiters = sum(bool(re.search(r"[,;|\t]|  ", row[0])) for row in top[1:])
    if mark == NO_DELIMITER and n_with_delimiters > 0.8 * len(top[1:]):
        option = options.spell("delimiter")
        notices.append(f"Read each line as one cell. If it holds several, give {option}.")

    def is_row(cells: list[str]) -> bool:
        votes, is_untyped = header.profile.votes(cells), not header.profile.usual
        return len(cells) == len(header.names) and bool(votes.fits or (is_untyped and mark == "\t"))

    while text:
        more, first = next(batches, ""), number + start
        _check_is_text(path, text, number, options)
        own = between_markers(text)[1][sum(map(len, top_lines[:start])) :]
        grid, rows = dialect.grid(own, len(header.names), is_row, has_more=bool(more))
        grid.index += first
        body.report(STRAY_QUOTES, [first + k for k in rows.with_stray_quotes])
        body.report(SEVERAL_LINES, [first + k for k in rows.n_lines])
        uneven = {first + k: cells for k, cells in rows.odd.items() if not header.has_shape(cells)}
        sheet = body.sheet(_unescaped(grid, body) if "'" in own else grid, uneven, form)
        n_rows += len(sheet.cells)
        if not more and body.counts[SEVERAL_LINES] > max(2, n_rows / 20):  # They are ordinary.
            del body.counts[SEVERAL_LINES]
        text = text.removesuffix(rows.rest)
        n_lines = {start + k: n for k, n in rows.n_lines.items()}
        yield replace(
            sheet,
            notices=[] if more else notices + body.notices,
            delimiter=mark,
            source=Lines(text, number, encoding, partial(_with_cells, dialect), n_lines),
            is_whole=number == 1 and not more,
            has_more=bool(re.search(r"\w", more)),
        )
        text, number, start = rows.rest + more, first + rows.stop, 0


def _check_is_text(path: Path, text: str, first_number: int, options: ReadingOptions) -> None:
    if (position := text.find("\0")) >= 0:
        row = first_number + text.count("\n", 0, position)
        raise InputError(
            f"{path} is not text: row {row} has a NUL character. Remove it, or name the file's "
            f"{options.spell('encoding')}."
        )


def _unescaped(grid: pd.DataFrame, body: Body) -> pd.DataFrame:
    """Undo ``escape_formula``."""
    for name, cells in grid.items():
        texts = as_arrow(cells)
        if (is_escaped := matches(texts, ESCAPED)).any():
            texts = pc.if_else(is_escaped, pc.utf8_slice_codeunits(texts, 1), texts)
            grid[name] = pd.arrays.ArrowExtensionArray(texts)
            body.report(APOSTROPHES, grid.index[is_escaped])
    return grid


def _with_cells(dialect: Dialect, row: str, cells: Mapping[int, str]) -> str:
    old = dialect.cells_at(row)
    if (n_absent := max(cells) + 1 - len(old)) > 0:  # A row may end before an unnamed column.
        row = row[: old[-1].end()] + dialect.delimiter * n_absent + row[old[-1].end() :]
        old = dialect.cells_at(row)
    return replaced(
        row, {old[j].span(1): dialect.written(escape_formula(new)) for j, new in cells.items()}
    )
