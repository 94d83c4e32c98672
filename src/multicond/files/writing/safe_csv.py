"""Writing CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,\s']*([eE][+-]?\d+)?%?")


def as_csv(table: pd.DataFrame, **options: Any) -> str:
    """Return a table as CSV, with an apostrophe before any text that would run as a formula."""
    safe = table.copy()
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, table.iloc[:, position].astype(object).map(escape_formula))
    return safe.rename(columns=escape_formula).to_csv(index=False, lineterminator="\n", **options)


def escape_formula(cell: Any) -> Any:
    """Return a cell with an apostrophe before it, if a spreadsheet would run it."""
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
