"""Distinguishing a quoted cell of several lines from several rows joined by stray quotes."""

import re
from dataclasses import replace

from multicond.files.formats.dialects import SPACES, Dialect, Record
from multicond.files.layout.headers import NUMBER_OR_DATE, TOP_ROWS
from multicond.preprocessing import as_text


def partly_quoted_cell_pattern(dialect: Dialect) -> re.Pattern[str]:
    """Return a pattern for a cell such as ``"Jaws" was good``, whose quotes a parser would drop."""
    mark = re.escape(dialect.delimiter)
    return re.compile(rf'"(?<![^\n{mark}]")[^"\n]*" *[^"\n {mark}]')


def with_inner_quotes(lines: list[str], records: list[Record], dialect: Dialect) -> list[Record]:
    """Return the records, restoring any quotes that enclose only the start of a cell."""
    if dialect.delimiter == SPACES or dialect.has_backslashes:
        return records
    by_line, pattern = replace(dialect, has_stray_quotes=True), partly_quoted_cell_pattern(dialect)

    def restored(record: Record) -> Record:
        line = lines[record.first_line - 1]
        if record.last_line > record.first_line or not pattern.search(line):
            return record
        (literal,) = by_line.records([line], record.first_line)
        return literal if len(literal.cells) == len(record.cells) else record

    return list(map(restored, records))


def records_joined_by_stray_quotes(
    lines: list[str], records: list[Record], dialect: Dialect
) -> list[Record]:
    """Return the records of several lines that are really several rows.

    That shows if a quote closes in the middle of a cell, or if the lines resemble the other rows.
    """
    multiline = [record for record in records if record.last_line > record.first_line]
    if not multiline:
        return []
    ordinary = [record.cells for record in records if record.last_line == record.first_line]
    ordinary = [cells for cells in ordinary[:TOP_ROWS] if len(cells) > 1]
    columns = [list(map(as_text, column)) for column in zip(*ordinary, strict=False)]
    numeric = {
        j for j, column in enumerate(columns) if 2 * sum(map(_is_value, column)) > len(column)
    }
    levels = {
        j: set(column) for j, column in enumerate(columns) if 2 * len(set(column)) <= len(column)
    }
    by_line = replace(dialect, has_stray_quotes=True)

    def is_a_row(cells: list[str]) -> bool:
        matches = (
            _is_value(cells[j]) if j in numeric else as_text(cells[j]) in levels[j]
            for j in numeric | levels.keys()
        )
        has_typed_columns = bool(numeric or levels)
        if len(cells) != len(columns):
            return False
        return any(matches) if has_typed_columns else dialect.delimiter == "\t"

    def is_several_rows(record: Record) -> bool:
        record_lines = lines[record.first_line - 1 : record.last_line]
        if not dialect.closes_its_quotes("".join(record_lines)):
            return True
        rows = [is_a_row(row.cells) for row in by_line.records(record_lines) if any(row.cells)]
        return sum(rows) > max(1, len(rows) / 2)

    return list(filter(is_several_rows, multiline))


def _is_value(cell: str) -> bool:
    return bool(NUMBER_OR_DATE.fullmatch(cell))
