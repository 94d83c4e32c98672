"""Telling the rows of data below a header from the notes between and below them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from multicond.files.layout.headers import Header
from multicond.files.layout.names import numbered
from multicond.files.layout.profile import LABELLED_NOTE, is_value
from multicond.files.layout.top_rows import extent
from multicond.files.sheet import ReadingOptions, Sheet
from multicond.files.texts import cell_text, is_among, trimmed_text
from multicond.preprocessing import as_text
from multicond.utils.errors import InputError, counted, joined

NOTES = "Skipped the notes in {}."
REPEATS = "Skipped the header where it recurs, in {}."
LONGEST_UNIT, MOST_ROWS_LISTED, MAX_FINAL_NOTES = 12, 8, 10


class Body:
    """Takes a table's rows batch by batch, and keeps an account of those that it skips."""

    def __init__(self, path: Path, header: Header, options: ReadingOptions) -> None:
        self.path, self.header, self.options = path, header, options
        self.n_empty, self.renamed = 0, list[str]()
        self.is_apart, self.reach = False, 0
        """Whether the next row is set apart by an empty one, and how far the notes since reach."""
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[int]] = defaultdict(list)

    def report(self, notice: str, rows: Collection[int]) -> None:
        """Add some rows to those that a notice is about."""
        self.counts[notice] += len(rows)
        self.examples[notice] = sorted({*self.examples[notice], *rows})[:MOST_ROWS_LISTED]

    @property
    def notices(self) -> list[str]:
        notices = self.header.notices + self.renamed
        if self.n_empty:
            notices.append(f"Skipped {counted(self.n_empty, 'empty row')}.")
        for notice, count in (+self.counts).items():
            rows = f"{'row' if count == 1 else 'rows'} {joined(self.examples[notice])}"
            more = f" and {count - MOST_ROWS_LISTED:,} more" if count > MOST_ROWS_LISTED else ""
            notices.append(notice.format(rows + more))
        return notices

    def sheet(self, grid: pd.DataFrame, uneven: Mapping[int, list[str]], form: str) -> Sheet:
        """Name the columns, and leave out the rows that are not data.

        ``uneven`` has all the cells of each row of a text file that lacks the header's shape.
        """
        header, width = self.header, grid.shape[1]
        if width > 1:  # In a file of one column, an empty line is an empty cell.
            is_data = self._is_data(grid, uneven)
            grid = grid if is_data.all() else grid[is_data]
        elif uneven:
            self._refuse(*min(uneven.items()))
        written = (header.names + [""] * width)[:width]
        names, self.renamed = numbered([n or f"column {j}" for j, n in enumerate(written, 1)])
        lowest = header.rows[-1] if len(header.rows) > 1 else []
        return Sheet(
            self.path,
            grid.set_axis(names, axis=1),
            form,
            positions={name: j for j, name in enumerate(names)},
            has_header=bool(header.rows),
            row_names=names[0] if header.has_row_names else None,
            units={
                name: unit
                for name, unit in zip(names, lowest, strict=False)
                if 0 < len(unit) <= LONGEST_UNIT
            },
        )

    def _is_data(self, grid: pd.DataFrame, uneven: Mapping[int, list[str]]) -> np.ndarray:
        is_uneven = grid.index.isin([k for k, cells in uneven.items() if "".join(cells).strip()])
        is_short = _rows_equal_to(grid, [], max(1, self.header.usual_extent // 2))
        is_empty = _rows_equal_to(grid, [], 0, is_short) & ~is_uneven
        is_data = ~is_empty
        self.n_empty += is_empty.sum()
        for row in self.header.rows:
            is_repeat = _rows_equal_to(grid, row, 0, is_data)
            self.report(REPEATS, grid.index[is_repeat])
            is_data &= ~is_repeat

        is_break, notes, k = is_empty & (not self.header.is_spaced), [], 0
        is_suspect = is_data & (is_uneven | is_short | np.r_[self.is_apart, is_break[:-1]])
        suspects, ends = np.flatnonzero(is_suspect), np.flatnonzero(is_data)[-MAX_FINAL_NOTES:]
        cells_of = dict(zip(suspects, grid.iloc[suspects].to_numpy(object), strict=True))
        for start in suspects.tolist():
            if start > k:
                self.is_apart, self.reach = is_break[start - 1], 0
            # Below a note that is set apart, the rows that reach no further are a part of it.
            while (k := max(k, start)) < len(grid) and is_data[k] and (k == start or self.is_apart):
                own = uneven.get(grid.index[k]) or (cells_of[k] if k in cells_of else grid.iloc[k])
                cells = [as_text(cell_text(cell)) for cell in own]
                if extent(cells) <= self.reach or self._is_note(cells, is_uneven[k], k >= ends[0]):
                    notes.append(grid.index[k])
                    is_data[k] = False
                    if (
                        self.is_apart
                        and (reach := min(extent(cells), self.header.usual_extent - 1)) > 1
                    ):
                        self.reach = max(self.reach, reach)
                    self.is_apart |= k >= ends[0]  # A footnote sets apart what follows it.
                elif is_uneven[k]:
                    self._refuse(grid.index[k], cells)
                else:
                    self.is_apart, self.reach = False, 0
                k += 1
        if k < len(grid):
            self.is_apart, self.reach = is_break[-1], 0
        self.report(NOTES, notes)
        return is_data

    def _is_note(self, cells: list[str], is_uneven: bool, is_near_end: bool) -> bool:
        """Whether a row is a note. One that resembles the data is data, or else a damaged row."""
        profile, usual, reach = self.header.profile, self.header.usual_extent, extent(cells)
        _, words, fits, misfits = profile.votes(cells)
        is_short = reach <= max(1, usual // 2)
        is_labelled = bool(LABELLED_NOTE.match(cells[0])) and not profile.has_labels
        is_phrase = " " in cells[0] or not any(map(str.isalnum, cells[0]))
        if is_uneven and self.is_apart:
            return is_labelled or is_short or misfits > 0 or not fits
        if is_uneven:
            has_no_data = not (fits or any(map(is_value, cells)))
            return is_labelled or (has_no_data and (misfits > 0 or (is_short and is_phrase)))
        # The row has the table's shape, so it may be data with many gaps.
        is_remark = is_short and is_phrase and (reach == 1 or is_labelled)
        if not self.is_apart:
            return is_remark and not fits and usual > 2 and (is_labelled or words > 0)
        # A pair is a name and its value.
        is_pair = reach == 2 and (
            words > 0 or (misfits > 0 and (is_short or (is_near_end and not fits)))
        )
        is_heading = reach < usual and (profile.is_heading(cells) or (is_short and words > 0))
        return (
            is_pair
            or (is_near_end and profile.lacks_key(cells))
            or is_heading
            or (is_remark and (is_labelled or misfits > 0 or (is_near_end and not fits)))
        )

    def _refuse(self, number: int, cells: list[str]) -> None:
        header, option = self.header, self.options.spell("delimiter")
        problem = (
            f"it has {counted(len(cells), 'cell')}, but the {'header' if header.rows else 'table'} "
            f"has {header.width}. If the cells are split in the wrong places, give {option}."
        )
        if any(cell.startswith('"') and cell.count('"') % 2 for cell in cells):
            problem = "a quotation mark is never closed. Remove it, or quote the whole cell."
        raise InputError(f"{self.path}, row {number}: {problem}")


def _rows_equal_to(
    grid: pd.DataFrame, row: list[str], start: int, among: np.ndarray | None = None
) -> np.ndarray:
    """Return which rows have these cells and then none, from the column ``start`` on."""
    is_equal = np.ones(len(grid), bool) if among is None else among.copy()
    for j in range(start, grid.shape[1]):
        if not len(left := np.flatnonzero(is_equal)):
            break
        cells = grid.iloc[:, j]
        texts = trimmed_text(cells if len(left) == len(grid) else cells.iloc[left])
        is_same = is_among(texts, [row[j]]) if j < len(row) and row[j] else texts.is_null()
        is_equal[left] = is_same.to_numpy(False)
    return is_equal
