"""The fast path for text files: Arrow's parser, for when every line is one complete row."""

import re
from collections.abc import Collection

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from multicond.files.formats.dialects import SPACES, Dialect
from multicond.files.formats.quotes import partly_quoted_cell_pattern
from multicond.files.layout.headers import Header
from multicond.files.sheet import MAX_ROWS, TEXT

PLAIN_NUMBER = re.compile(r"(-?\d+(\.\d+)?([eE][-+]?\d+)?)?")
SURELY_DECIMAL = re.compile(r"-?\d+\.(\d\d?|\d{4,})")
"""A number whose point cannot separate thousands, because it is not followed by three digits."""


def columns_of_floats(header: Header, below: list[list[str]], wanted: Collection[str]) -> list[int]:
    """Return the columns whose top cells can only be numbers with a decimal point."""
    named = {name.casefold() for name in wanted}
    columns = enumerate(zip(header.cells, *filter(any, below), strict=False))
    return [
        position
        for position, (name, *cells) in columns
        if not ({name.casefold(), f"column {position + 1}"} & named)
        and all(map(PLAIN_NUMBER.fullmatch, cells))
        and len(set(filter(SURELY_DECIMAL.fullmatch, cells))) > 1
    ]


def read_whole_lines(
    data: bytes, text: str, above: list[str], width: int, dialect: Dialect, floats: list[int]
) -> pd.DataFrame | None:
    """Return the cells below the lines ``above``, or None if Arrow's parser might misread them.

    The columns in ``floats`` are converted during parsing if they all can be, which halves the
    time.
    """
    heading, n_lines = "".join(above), text.count("\n") - len(above)
    if dialect.delimiter == SPACES or dialect.has_backslashes or n_lines == 0:
        return None
    if n_lines > 2 * MAX_ROWS:  # Reading by rows stops as soon as it passes the limit.
        return None
    # Arrow takes a quote that follows a space for part of the cell.
    padded_quote = re.compile(rf'[\n{re.escape(dialect.delimiter)}] +"')
    if text.find('"', len(heading)) >= 0 and (
        (' "' in text and padded_quote.search(text))
        or partly_quoted_cell_pattern(dialect).search(text)
    ):
        return None
    if not dialect.closes_its_quotes(text[text.rfind("\n", 0, -1) + 1 :]):
        return None

    text_equals_data = text.isascii() and len(text) == len(data) and b"\r" not in data
    body = pa.py_buffer(data if text_equals_data else text.encode())[len(heading.encode()) :]
    table = _parse(body, width, dialect, floats)
    if floats and not (table and all(pc.all(pc.is_finite(table[j])).as_py() for j in floats)):
        table = _parse(body, width, dialect, [])
    if table is None or len(table) != n_lines:
        return None
    rows = pd.RangeIndex(len(above) + 1, len(above) + 1 + n_lines)
    return table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(rows)


def _parse(body: pa.Buffer, width: int, dialect: Dialect, floats: list[int]) -> pa.Table | None:
    types = {str(j): pa.float64() if j in floats else TEXT for j in range(width)}
    try:
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=list(types), block_size=2**22),
            pyarrow.csv.ParseOptions(delimiter=dialect.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types, null_values=[""]),
        )
    except pa.ArrowInvalid:
        return None
