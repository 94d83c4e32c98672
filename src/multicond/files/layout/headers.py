"""Finding the header below any title, and the rows of data below the header."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from multicond.files.sheet import ReadingOptions, Sheet, as_trimmed_text, check_shape, rows_in_words
from multicond.files.types.categories import LIKELY_GAP_WORDS
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted

TOP_ROWS = 200
"""This many rows are enough to find the header and the dialect."""
MAX_TITLE_ROWS = 50
MAX_NOTE_ROWS = 10
NUMBER_OR_DATE = re.compile(r"\W*\d[\W\deET]*")
"""A loose pattern for a number, a date or a time."""
YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Header:
    position: int
    """Its index among the top rows."""
    cells: list[str]
    is_data: bool
    """Whether the file has no header, so that this is its first row of data."""
    n_wanted: int
    """How many of the column names that the caller asked for are in it."""
    notices: list[str]

    @property
    def width(self) -> int:
        """The number of cells, up to the last that is not empty."""
        return max(position for position, cell in enumerate(self.cells) if cell) + 1


def find_header(
    rows: list[list[str]], wanted: Collection[str], options: ReadingOptions
) -> Header | None:
    """Return the header among a file's top rows of trimmed text, or None if they are all empty.

    It is the row with the most ``wanted`` names, or else the first that is as wide as the table.
    """
    has_header = options.header
    sizes = {position: sum(map(bool, row)) for position, row in enumerate(rows) if any(row)}
    if not sizes:
        return None
    median_size = sorted(sizes.values())[len(sizes) // 2]
    wide = [
        position
        for position, size in sizes.items()
        if size >= max(min(2, median_size), 0.6 * median_size)
    ]
    first = min(sizes)
    if (
        median_size == 2
        and wide[0] == first + 1
        and not rows[first][0]
        and rows[wide[0]][0].isdecimal()
    ):
        wide.insert(0, first)  # One named column beside row numbers, as pandas writes it.
    position = wide[0]
    for following in wide[1:MAX_TITLE_ROWS]:  # A title or a comment may have a few cells too.
        size = sizes[position]
        if rows[following][0] and not rows[position][0]:
            size += 1  # A header may have no name for a first column of row numbers.
        is_title_above_blank_row = not any(rows[position + 1]) and sizes[following] > size
        if rows[position][0].startswith("#"):
            size = 0  # A comment may have any number of cells.
        has_words = any(cell and not NUMBER_OR_DATE.fullmatch(cell) for cell in rows[position])
        if not (
            is_title_above_blank_row or (has_words and _is_better_header(rows, following, size))
        ):
            break
        position = following
    n_wanted = {each: len(set(rows[each]) & set(wanted)) for each in wide[:MAX_TITLE_ROWS]}
    if has_header is not False and max(n_wanted.values()) > n_wanted.get(position, 0):
        position = max(n_wanted, key=n_wanted.__getitem__)

    # If the chosen row looks like data, the row above is the header, with some names left blank.
    above = max((each for each in sizes if each < position), default=position)
    may_be_partial_header = sizes[above] > 1 and len(rows[above]) == len(rows[position])
    if has_header is not False and may_be_partial_header and not n_wanted.get(position):
        position = above if _looks_like_data(_columns_below(rows, position)) else position

    cells, notices = rows[position], []
    if has_header is None and not n_wanted.get(position):
        columns = _columns_below(rows, position)
        has_header = not _looks_like_data(columns)
        heads = [head for head, below in columns if _are_mostly_numeric(below)]
        if not has_header:
            notices.append(
                "The first row reads as data, so the columns are named 'column 1' and so on. "
                f"If it is a header, give {options.spell('header', True)}."
            )
        elif heads and all(map(NUMBER_OR_DATE.fullmatch, heads)):
            notices.append(
                "The header has numbers. "
                f"If it is a row of data, give {options.spell('header', False)}."
            )
    if n_titles := sum(each < position for each in sizes):
        notices.append(f"Skipped {counted(n_titles, 'row')} of titles above the table.")
    return Header(position, cells, has_header is False, n_wanted.get(position, 0), notices)


def _columns_below(rows: list[list[str]], position: int) -> list[tuple[str, list[str]]]:
    """Return each cell of a row, with those below it that are not empty."""
    below = [row for row in rows[position + 1 :] if row != rows[position]]
    return [
        (head, [row[j] for row in below if j < len(row) and row[j]])
        for j, head in enumerate(rows[position])
    ]


def _are_mostly_numeric(cells: list[str]) -> bool:
    return 2 * sum(bool(NUMBER_OR_DATE.fullmatch(cell)) for cell in cells) > len(cells)


def _is_better_header(rows: list[list[str]], position: int, size_above: int) -> bool:
    """Whether a row has more cells than the one above, and names rather than numbers in them."""
    if sum(map(bool, rows[position])) <= size_above:
        return False
    columns = [pair for pair in _columns_below(rows, position) if _are_mostly_numeric(pair[1])]
    are_names = (head not in (*below, *LIKELY_GAP_WORDS, "") for head, below in columns)
    return (
        bool(columns) and not any(map(NUMBER_OR_DATE.fullmatch, rows[position])) and any(are_names)
    )


def _looks_like_data(columns: list[tuple[str, list[str]]]) -> bool:
    """Whether a row resembles the rows below it, in every numeric or categorical column."""
    columns = [(head, below) for head, below in columns if head and head not in LIKELY_GAP_WORDS]
    numeric = [(head, below) for head, below in columns if _are_mostly_numeric(below)]
    if _are_numeric_names(numeric):
        return False
    are_alike = [bool(NUMBER_OR_DATE.fullmatch(head)) or head in below for head, below in numeric]
    are_alike += [
        head in below
        for head, below in columns
        if not _are_mostly_numeric(below) and 0 < 4 * len(set(below)) <= len(below)
    ]
    return bool(are_alike) and all(are_alike)


def _are_numeric_names(columns: list[tuple[str, list[str]]]) -> bool:
    """Whether some columns are headed by years, or by evenly spaced numbers such as wavelengths."""
    heads = [head for head, _ in columns]
    if len(heads) > 1 and all(YEAR.fullmatch(h) and not YEAR.fullmatch(b[0]) for h, b in columns):
        return True
    try:
        steps = {round(float(high) - float(low), 6) for low, high in pairwise(heads)}
    except ValueError:
        return False
    return len(heads) > 2 and len(steps) == 1 and steps != {0}


def sheet_from_grid(path: Path, grid: pd.DataFrame, header: Header, form: str) -> Sheet:
    """Name the columns of the rows below a header, and leave out the rows that are not data."""
    written = [""] * grid.shape[1]
    if not header.is_data:
        written[: len(header.cells)] = header.cells
    notices = list(header.notices)
    if grid.shape[1] > 1:  # In a file of one column, an empty line is an empty cell.
        is_empty = _rows_equal_to(grid, [""] * grid.shape[1])
        if notes := _notes_at_the_end(grid, is_empty):
            notices.append(f"Skipped the notes below the table, in {rows_in_words(notes)}.")
        if is_empty.any():
            notices.append(f"Skipped {counted(is_empty.sum(), 'empty row')}.")
        repeats = grid.index[_rows_equal_to(grid, written) & ~is_empty]
        if len(repeats):
            notices.append(f"Skipped the header where it recurs, in {rows_in_words(repeats)}.")
        if skipped := [*grid.index[is_empty], *notes, *repeats]:
            grid = grid.drop(index=skipped)

    used = [j for j, name in enumerate(written) if name or _has_cells(grid.iloc[:, j])]
    check_shape(path, len(grid), len(used))
    names = [written[j] or f"column {j + 1}" for j in used]
    check_names(path, names)
    cells, positions = grid.iloc[:, used].set_axis(names, axis=1), zip(names, used, strict=True)
    return Sheet(path, cells, form, notices, dict(positions), has_header=not header.is_data)


def check_names(path: Path, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has more than one column called {repeated[0]!r}.")


def _has_cells(cells: pd.Series) -> bool:
    return cells.dtype.kind == "f" or bool(pc.any(pc.not_equal(as_trimmed_text(cells), "")).as_py())


def _rows_equal_to(grid: pd.DataFrame, row: list[str]) -> np.ndarray:
    """Return which rows have these cells. Each column is compared only in the rows still left."""
    matching = np.arange(len(grid))
    for j, text in enumerate(row):
        cells = grid.iloc[:, j] if len(matching) == len(grid) else grid.iloc[matching, j]
        if cells.dtype.kind == "f":  # A header that recurs would have kept the column as text.
            matching = matching[cells.isna().to_numpy() & (text == "")]
        else:
            matching = matching[pc.equal(as_trimmed_text(cells), text).to_numpy()]
    is_equal = np.zeros(len(grid), bool)
    is_equal[matching] = True
    return is_equal


def is_note(cells: list[str]) -> bool:
    """Whether a row has only a first cell, which holds a phrase or a line such as "-----"."""
    if not cells or not cells[0] or any(cells[1:]) or NUMBER_OR_DATE.fullmatch(cells[0]):
        return False
    return " " in cells[0] or not any(map(str.isalnum, cells[0]))


def _notes_at_the_end(grid: pd.DataFrame, is_empty: np.ndarray) -> list[int]:
    """Return the final rows that are notes: after an empty row, or like "Source: a survey"."""
    notes: list[int] = []
    candidates: list[int] = []
    for position in range(len(grid) - 1, max(0, len(grid) - 2 * MAX_NOTE_ROWS), -1):
        if is_empty[position]:
            notes = candidates.copy()
        elif is_note(list(map(as_text, grid.iloc[position]))):
            candidates.insert(0, grid.index[position])
            if ": " in as_text(grid.iloc[position, 0]) and grid.shape[1] > 2:
                notes = candidates.copy()
        else:
            return notes
    return []
