"""Detecting the dialect of a text file, by scoring the table that each candidate would give."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from multicond.files.formats.dialects import NO_DELIMITER, SPACES, Dialect, Record
from multicond.files.layout.headers import NUMBER_OR_DATE, TOP_ROWS, Header, find_header
from multicond.files.sheet import ReadingOptions
from multicond.preprocessing import as_text

DELIMITERS = "\t", ";", "|", ",", SPACES, NO_DELIMITER
"""The earliest wins a tie, because a comma or a space is the likeliest to be part of a cell."""
CELLS_TO_SNIFF = 50_000


def top_records(lines: list[str], dialect: Dialect) -> list[Record]:
    """Return the first rows with their cells trimmed: fewer of them, if they are very wide."""
    records = list(islice(dialect.records(lines), TOP_ROWS))
    widest = max((len(record.cells) for record in records), default=1) or 1
    records = records[: max(20, CELLS_TO_SNIFF // widest)]
    return [record._replace(cells=list(map(as_text, record.cells))) for record in records]


def sniff(lines: list[str], wanted: Collection[str], options: ReadingOptions) -> Dialect:
    """Return the dialect under which a file's first lines make the best table."""
    if options.delimiter:
        return Dialect(options.delimiter)
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', lines[0])):  # as Excel allows
        return Dialect(declared[1])
    start = "".join(lines)
    dialects = [Dialect(mark) for mark in DELIMITERS if mark in start or mark == NO_DELIMITER]
    return max(dialects, key=lambda dialect: _dialect_score(lines, dialect, wanted, options))


def _dialect_score(
    lines: list[str], dialect: Dialect, wanted: Collection[str], options: ReadingOptions
) -> tuple[int, int, float]:
    """Score a dialect. Scores are compared as tuples, and the highest wins.

    The parts are the number of wanted names in the header; a rank, which is 0 for no table, 1 for a
    single column, 2 for a doubtful table and 3 for a clear one; and the share of rows that are as
    wide as the header.
    """
    records = top_records(lines, dialect)
    rows = [record.cells for record in records]
    if not (header := find_header(rows, wanted, options)):
        return 0, 0, 0
    if dialect.delimiter == NO_DELIMITER:
        return header.n_wanted, 1, 0
    below = [row for row in rows[header.position + 1 :] if any(row) and row != header.cells]
    line = lines[records[header.position].first_line - 1]
    extra = 1 if has_row_names(header, below, line, dialect) else 0
    n_regular = sum(header.width <= len(row) - extra <= len(header.cells) for row in below)
    regularity = n_regular / len(below) if below else 1
    is_table = len(header.cells) > 1
    if any(map(any, rows[: header.position])):  # The lines above may be the only column's name.
        names = [cell for cell in header.cells if cell]
        are_new = not any(name == cell for row in below for name in names for cell in row)
        is_table &= regularity > 0.7 and (header.n_wanted > 0 or (are_new and not header.is_data))
    if dialect.delimiter == SPACES:  # Any sentence has spaces.
        has_values = any(
            all(map(NUMBER_OR_DATE.fullmatch, column[:3])) for column in zip(*below, strict=False)
        )
        last_cells = {row[-1] for row in below}
        if len(header.cells) == 2 and (
            len(last_cells) == 1 or any(":" in cell for cell in last_cells)
        ):
            has_values = False  # It is one column, of amounts with a unit or dates with a time.
        is_table &= regularity > 0.9 and (has_values or header.n_wanted > 0)
    if not is_table:
        return 0, 0, 0
    # Numbers cut at their decimal commas make a regular table too, but one with no header.
    rank = 2 if header.is_data or regularity < 0.5 else 3
    return header.n_wanted, rank, regularity


def has_row_names(header: Header, below: list[list[str]], line: str, dialect: Dialect) -> bool:
    """Whether the rows are as R writes them: one cell longer than the header, with a name first."""
    rows = [row for row in below if any(row)]
    if header.is_data or not rows or any(len(row) != len(header.cells) + 1 for row in rows):
        return False
    names = [row[0] for row in rows]
    if len(set(names)) < len(names) or 2 * sum(bool(row[-1]) for row in rows) <= len(rows):
        return False
    # In an unquoted CSV file, an extra cell more often comes from a decimal comma than a row name.
    are_numbered = all(name.isdecimal() for name in names) and names == sorted(names, key=int)
    return are_numbered or line.startswith('"') or dialect.delimiter in (SPACES, "\t")


def detect_backslash_escapes(text: str, dialect: Dialect) -> Dialect:
    """Return the dialect with backslash escapes, if they close the quotes of more lines."""
    if "\\" not in text:  # One character is much quicker to find than two.
        return dialect
    lines: list[str] = []
    position = text.find('\\"')
    while position >= 0 and len(lines) < TOP_ROWS:
        end = text.find("\n", position)
        lines.append(text[text.rfind("\n", 0, position) + 1 : end + 1])
        position = text.find('\\"', end)
    escaping = replace(dialect, has_backslashes=True)
    n_plain, n_escaped = (
        sum(d.closes_its_quotes(line) for line in lines) for d in (dialect, escaping)
    )
    return escaping if n_escaped > n_plain else dialect
