"""How a text file delimits and quotes its cells, and splitting its lines by those rules.

Arrow parses the lines that are standard CSV. The others, and any line in which a cell is to be
replaced, are split by a regular expression for a cell as it is written.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from multicond.files.formats.lines import lines_of
from multicond.files.texts import TEXT, matches

SPACES = " "
"""As a delimiter it stands for any run of spaces and tabs."""
NO_DELIMITER = "\x1f"
"""The delimiter of a file with one column: a control character that text does not contain."""


@dataclass
class Rows:
    """The rows in some lines. Each is known by the position of its first line."""

    odd: dict[int, list[str]] = field(default_factory=dict)
    """The cells of each row that Arrow does not parse."""
    n_lines: dict[int, int] = field(default_factory=dict)
    """The length of each row that has several lines."""
    with_stray_quotes: list[int] = field(default_factory=list)
    stop: int = 0
    """The number of lines that these rows cover."""
    rest: str = ""
    """Any lines after those, which are an unfinished row."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    has_backslashes: bool = False
    """Whether a quotation mark within a cell is escaped by a backslash, instead of doubled."""

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        """Matches a cell as it is written, its text if that is quoted, and any delimiter after."""
        mark, escape = re.escape(self.delimiter), r"\\[\s\S]|" if self.has_backslashes else ""
        quoted = rf'"((?:{escape}[^"\\]+|\\|"")*+)"'
        if self.delimiter == SPACES:
            return re.compile(rf"[ \t]*({quoted}(?!\S)|[^ \t\r\n]*)([ \t]+(?=\S))?")
        plain = rf"(?:\\[^\r\n]|[^{mark}\r\n])*" if self.has_backslashes else rf"[^{mark}\r\n]*"
        return re.compile(rf"( *{quoted} *(?![^{mark}\r\n])|{plain})({mark})?")

    def cells_at(self, text: str, position: int = 0) -> list[re.Match[str]]:
        """Return the cells of the row that starts at a position. Group 1 is a cell as written."""
        cells = []
        for cell in self._cell.finditer(text, position):
            cells.append(cell)
            if not cell[3]:
                break
        return cells

    def text_of(self, cell: re.Match[str]) -> str:
        text = cell[1] if cell[2] is None else cell[2]
        if self.has_backslashes:  # Any other backslash is literal, as in \N or C:\data.
            text = re.sub(rf'\\([\\"{re.escape(self.delimiter)}])|(")"', r"\1\2", text)
        return text if cell[2] is None or self.has_backslashes else text.replace('""', '"')

    def written(self, cell: str) -> str:
        """Return a cell as it is written in this dialect, with quotes if it needs them."""
        marks = f'{self.delimiter}"\r\n\t' + ("\\" if self.has_backslashes else "")
        if not any(mark in cell for mark in marks):
            return cell
        return '"{}"'.format(re.sub(r'["\\]', self._escaped, cell))

    def _escaped(self, mark: re.Match[str]) -> str:
        return f"\\{mark[0]}" if self.has_backslashes else mark[0].replace('"', '""')

    def split(
        self,
        lines: list[str],
        chosen: np.ndarray,
        is_row: Callable[[list[str]], bool] = lambda _: False,
        has_more: bool = False,
    ) -> Rows:
        """Split the rows that start at the chosen lines.

        Quotes may enclose several lines, unless most of those lines pass ``is_row`` on their own.
        With ``has_more``, a quote that is never closed may be closed by lines still to come.
        """
        rows, end = Rows(stop=len(lines)), 0
        text, offsets = "".join(lines), np.cumsum([0, *map(len, lines)])
        for start in chosen.tolist():
            if start < end:
                continue
            cells = self.cells_at(text, offsets[start])
            end = start + 1
            if cells[-1].end() > offsets[end]:
                end = int(np.searchsorted(offsets, cells[-1].end()))
                alone = [self.cells_at(line) for line in lines[start:end] if line.strip()]
                n_rows = sum(is_row(list(map(self.text_of, own))) for own in alone)
                if n_rows > max(1, len(alone) / 2):
                    cells, end = alone[0], start + 1
            if any(
                c[2] is None and c[1].lstrip()[:1] == '"' and c[1].count('"') % 2 for c in cells
            ):
                if has_more and start > len(lines) / 2:
                    rows.stop, rows.rest = start, text[offsets[start] :]
                    break
                rows.with_stray_quotes.append(start)
            if end > start + 1:
                rows.n_lines[start] = end - start
            rows.odd[start] = list(map(self.text_of, cells))
        return rows

    def nonstandard(self, lines: list[str]) -> np.ndarray:
        """Return the positions of the lines that Arrow would misread."""
        if self.delimiter == SPACES:
            return np.arange(len(lines))
        mark, texts = f"\\x{ord(self.delimiter):02x}", pa.array(lines, TEXT)
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {mark}][^{mark}]*)?)'
        is_odd = ~matches(texts, rf"^{cell}(?:{mark}{cell})*\r?\n?$")
        return np.flatnonzero(is_odd | matches(texts, r"\\") if self.has_backslashes else is_odd)

    def grid(
        self, text: str, width: int, is_row: Callable[[list[str]], bool], has_more: bool
    ) -> tuple[pd.DataFrame, Rows]:
        """Return all the rows, cut or padded to a width, and indexed by their first lines."""
        rows, starts, names = Rows(), None, list(map(str, range(width)))
        may_be_odd = '"' in text or self.has_backslashes or self.delimiter == SPACES
        if may_be_odd and len(chosen := self.nonstandard(lines := lines_of(text))):
            rows = self.split(lines, chosen, is_row, has_more)
            is_standard = np.ones(rows.stop, bool)
            for start in rows.odd:
                is_standard[start : start + rows.n_lines.get(start, 1)] = False
            starts = np.flatnonzero(is_standard)
            text = "".join(lines[start].rstrip("\r\n") + "\n" for start in starts)
        uneven: dict[int, list[str]] = {}

        def split_uneven(row: pyarrow.csv.InvalidRow) -> str:
            uneven[row.number - 1] = list(map(self.text_of, self.cells_at(row.text)))
            return "skip"

        schema, data = pa.schema(dict.fromkeys(names, TEXT)), text.encode()
        # Small blocks are parsed faster, but a line must fit in one.
        are_short = all(0 <= data.find(b"\n", k) < k + 2**16 for k in range(0, len(data), 2**16))
        table, block = schema.empty_table(), 2**18 if are_short else len(data) + 1
        if data:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=block, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    ignore_empty_lines=False,
                    invalid_row_handler=split_uneven,
                ),
                pyarrow.csv.ConvertOptions(check_utf8=False, column_types=schema),
            )
        if starts is None:
            rows.stop = len(starts := np.arange(len(table) + len(uneven)))
        rows.odd |= {int(starts[k]): cells for k, cells in uneven.items()}
        if rows.odd:
            padded = ((cells + [""] * width)[:width] for cells in rows.odd.values())
            odd = pa.table(list(map(list, zip(*padded, strict=True))), schema=schema)
            table = pa.concat_tables([table, odd])
        starts = np.append(np.delete(starts, list(uneven)), np.array(list(rows.odd), int))
        grid = table.combine_chunks().to_pandas(types_mapper=pd.ArrowDtype).set_axis(starts)
        return grid.sort_index() if rows.odd else grid, rows
