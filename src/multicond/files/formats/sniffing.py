"""Choosing the dialect under which a text file has the most regular and best-typed columns."""

import re
from collections.abc import Callable, Collection
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from multicond.files.formats.dialects import NO_DELIMITER, SPACES, Dialect
from multicond.files.layout.headers import TOP_ROWS, Header, find_header
from multicond.files.sheet import ReadingOptions
from multicond.files.texts import TEXT
from multicond.files.types.number_column import resemble_numbers
from multicond.files.types.times import resemble_dates
from multicond.preprocessing import as_text

DELIMITERS = "\t", ";", "|", ",", SPACES, NO_DELIMITER
"""The earliest wins a tie, because a comma or a space is the likeliest to be part of a cell."""
CHARACTERS_TO_SNIFF, FEWEST_LINES = 30_000, 30


class Reading(NamedTuple):
    """The top of a file under one dialect."""

    dialect: Dialect
    header: Header
    rows: list[list[str]]
    first_line: int
    """The position of the first line below the header."""


def sniff(lines: list[str], wanted: Collection[str], options: ReadingOptions) -> Reading | None:
    """Return the best reading of a file's first lines, or None if they are all empty."""
    sizes = accumulate(map(len, lines[:TOP_ROWS]))
    top = lines[: max(FEWEST_LINES, sum(size < CHARACTERS_TO_SNIFF for size in sizes))]
    text = "".join(top)
    marks = [mark for mark in DELIMITERS if mark in text or mark == NO_DELIMITER]
    declared = re.fullmatch(r'"?sep=([,;|\t])"?\s*', "".join(lines[:1]))  # as Excel allows
    if named := options.delimiter or (declared and declared[1]):
        marks = [named]
    escaped = [line for line in lines if '\\"' in line][:TOP_ROWS]
    readings = []
    for mark in marks:
        # Backslashes escape quotes if that leaves fewer quotes unexplained.
        dialect = min(Dialect(mark), Dialect(mark, True), key=lambda d: _n_unquoted(d, escaped))
        split = dialect.split(top, np.arange(len(top)), has_more=len(top) < len(lines))
        rows = [list(map(as_text, cells)) for cells in split.odd.values()]
        if mark == SPACES:  # NumPy and gnuplot write the header as a comment.
            n_cells = 1 + len(next(filter(any, reversed(rows)), []))
            rows = [row[1:] if row[0] == "#" and len(row) == n_cells else row for row in rows]
        if header := find_header(rows, wanted, options):
            readings.append(Reading(dialect, header, rows, [*split.odd, split.stop][header.stop]))
    if len(readings) < 2:
        return readings[0] if readings else None
    unsplit = pa.array([row[0] for row in readings[-1].rows[1:50] if any(row)], TEXT)
    are_values = cache(lambda: resemble_numbers(unsplit) or resemble_dates(unsplit))
    return max(readings, key=lambda reading: _score(reading, are_values))


def _n_unquoted(dialect: Dialect, lines: list[str]) -> int:
    return sum(c[2] is None and '"' in c[1] for line in lines for c in dialect.cells_at(line))


def _score(reading: Reading, are_lines_values: Callable[[], bool]) -> tuple[int, int, float, int]:
    """Return the number of wanted names, a rank, and two measures of quality to break a tie.

    The rank is 0 for no table, 1 for a single column, 2 for a doubtful table and 3 for a clear one.
    """
    header, mark = reading.header, reading.dialect.delimiter
    typed_share = header.profile.typed_share
    if mark == NO_DELIMITER:
        return header.n_wanted, 1, 0, 0
    body = [row for row in reading.rows[header.stop :] if any(row)]
    regularity = sum(map(header.has_shape, body)) / len(body) if body else 1
    is_table = header.width > 1
    if header.n_titles:  # They may be the name of the only column, and its first cells.
        is_typed = typed_share > (0.5 if any(reading.rows[header.stop - 1]) else 0)
        is_table &= regularity > 0.7 and bool(header.rows or (is_typed and not are_lines_values()))
    if mark == SPACES:  # Any sentence has spaces. So has an amount with a unit, or a date and time.
        ends = {row[-1] for row in body}
        is_one_value = header.width == 2 and (len(ends) == 1 or any(":" in end for end in ends))
        is_table &= regularity > 0.9 and (
            header.n_wanted > 0 or (typed_share > 0 and not is_one_value)
        )
    if not is_table:
        return 0, 0, 0, 0
    is_doubtful = regularity <= 0.7 or mark == SPACES or (header.n_titles and not header.rows)
    rank = 2 if is_doubtful else 3
    return header.n_wanted, rank, regularity * (1 + typed_share), -header.n_titles
