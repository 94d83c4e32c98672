"""Keeping the text in a CSV file from running as a formula in a spreadsheet.

Such text gets an apostrophe before it, which our reader takes off again. The patterns suit both
Python and Arrow.
"""

import re
from typing import Any

import pandas as pd

_START = r"'*(?:[\t\r]|\s*[=+\-@])"
FORMULA = f"^{_START}"
"""Text that already looks escaped is escaped again, so that reading it back restores it."""
ESCAPED = f"^'{_START}"
SIGNED_AMOUNT = r"^\s*(?:-+|[+-]\s*[$€£¥₹]?[\d.,\s']*(?:[eE][+-]?\d+)?[%$€£¥₹]?|-\d+(?::\d\d)+)$"
"""These start like a formula, but a spreadsheet takes them for a number or for text."""


def escape_formula(cell: Any) -> Any:
    """Return a cell with an apostrophe before it, if a spreadsheet would run it."""
    is_formula = isinstance(cell, str) and re.match(FORMULA, cell)
    return f"'{cell}" if is_formula and not re.match(SIGNED_AMOUNT, cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if re.match(ESCAPED, cell) else cell


def as_csv(table: pd.DataFrame, **options: Any) -> str:
    """Return a small table as CSV in which no text runs as a formula."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(escape_formula))
    return safe.rename(columns=escape_formula).to_csv(index=False, lineterminator="\n", **options)
