"""How a text file delimits and quotes its cells, and splitting lines by those rules."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

SPACES = " "
"""As a delimiter it stands for any run of spaces and tabs."""
NO_DELIMITER = "\x1f"
"""The delimiter of a file with one column: a control character that text does not contain."""


class Record(NamedTuple):
    """A row of cells, and the lines of the file that it covers, counting from 1."""

    first_line: int
    last_line: int
    cells: list[str]
    is_closed: bool = True
    """False if a quotation mark opens a cell and none closes it."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    has_backslashes: bool = False
    """Whether a quotation mark within a cell is escaped by a backslash, instead of doubled."""
    has_stray_quotes: bool = False
    """If so, each line is a row, and quotation marks count only if they enclose a whole cell."""

    def records(self, lines: Iterable[str], first_line: int = 1) -> Iterator[Record]:
        """Split lines, each of which ends with a line feed."""
        if self.has_stray_quotes:
            for number, line in enumerate(lines, first_line):
                cells = [self._unquoted(cell[1]) for cell in self.cells_at(line, 0)]
                yield Record(number, number, cells)
            return
        if self.delimiter == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        if self.has_backslashes:  # The reader would also drop the backslash of \N or C:\data.
            lines = (re.sub(r"\\(.)", self._double_literal_backslash, line) for line in lines)
        csv.field_size_limit(2**31 - 1)
        # The final NUL detects an unclosed quote: it then arrives at the end of the quoted cell.
        reader = csv.reader(
            chain(lines, ["\0"]),
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar="\\" if self.has_backslashes else None,
            skipinitialspace=True,
        )
        start = first_line
        for cells in reader:
            end = first_line + reader.line_num - 1
            if cells and cells[-1].endswith("\0"):
                if cells != ["\0"]:
                    yield Record(start, end - 1, [*cells[:-1], cells[-1][:-1]], is_closed=False)
                return
            yield Record(start, end, cells)
            start = end + 1

    def _double_literal_backslash(self, pair: re.Match[str]) -> str:
        return pair[0] if pair[1] in (self.quote, self.delimiter, "\\") else f"\\{pair[0]}"

    def _unquoted(self, cell: str) -> str:
        if re.fullmatch(rf" *{self._quoted_cell} *", cell):
            return cell.strip()[1:-1].replace(self.quote * 2, self.quote)
        return cell

    @cached_property
    def _quoted_cell(self) -> str:
        quote, line_ends = self.quote, r"\r\n" if self.has_stray_quotes else ""
        if self.has_backslashes:
            return rf"{quote}(?:[^{quote}\\{line_ends}]|\\[\s\S]|{quote}{quote})*+{quote}"
        return rf"{quote}(?:[^{quote}{line_ends}]|{quote}{quote})*+{quote}"

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """Matches a cell as it is written, and then the delimiter if another cell follows."""
        if self.delimiter == SPACES:
            return re.compile(rf"[ \t]*((?:{self._quoted_cell})?[^ \t\r\n]*)([ \t]+(?=\S))?")
        mark = re.escape(self.delimiter)
        letter = rf"(?:\\.|[^{mark}\r\n])" if self.has_backslashes else rf"[^{mark}\r\n]"
        if self.has_stray_quotes:
            return re.compile(rf"( *{self._quoted_cell} *(?={mark}|[\r\n]|\Z)|{letter}*)({mark})?")
        return re.compile(rf"((?: *{self._quoted_cell})?{letter}*)({mark})?")

    def cells_at(self, text: str, position: int) -> Iterator[re.Match[str]]:
        """Yield the cells of the row that starts at a position. Group 1 is a cell as written."""
        while cell := self._cell.match(text, position):
            yield cell
            if not cell[2]:
                return
            position = cell.end()

    def closes_its_quotes(self, row: str) -> bool:
        """Whether each cell that starts with a quote also ends with the one that closes it."""
        cells = (cell[1].strip() for cell in self.cells_at(row, 0))
        return all(
            re.fullmatch(self._quoted_cell, cell) for cell in cells if cell[:1] == self.quote
        )

    def written(self, cell: str) -> str:
        """Return a cell as it is written in this dialect, with quotes if it needs them."""
        quote = self.quote
        marks = [self.delimiter, quote, "\n", "\r", *(["\\"] if self.has_backslashes else [])]
        if not any(mark in cell for mark in marks):
            return cell
        if self.has_backslashes:
            return quote + cell.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote
        return quote + cell.replace(quote, quote * 2) + quote
