"""Reading numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5, with signs and units."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from multicond.data.sheets import Sheet
from multicond.errors import InputError
from multicond.preprocessing import as_text

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "?", ".", "-", "–", "—"}
MARKS = ".,"
SPACES = " \u00a0\u202f'’"


def _pattern(mark: str) -> re.Pattern[str]:
    grouping = MARKS.replace(mark, "") + SPACES
    whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d*"
    number = rf"(?=[{mark}]?\d)({whole})(?:[{mark}](\d*))?([eE][+-]?\d+)?"
    return re.compile(rf"([+\-−]?)[$€£]?\s?{number}\s?([%$€£]?)")


PATTERNS = {mark: _pattern(mark) for mark in MARKS}


def _number(cell: object, mark: str) -> float:
    """Return a cell's value under one decimal mark, or NaN."""
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return float(cell)
    if not (match := PATTERNS[mark].fullmatch(as_text(cell))):
        return np.nan
    sign, whole, fraction, exponent, unit = match.groups("")
    value = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}0{exponent}")
    return (-value if sign in ("-", "−") else value) / (100 if unit == "%" else 1)


@dataclass(frozen=True)
class Readings:
    """A column's values under each decimal mark, NaN where a cell has no such reading."""

    cells: pd.Series
    present: np.ndarray
    values: dict[str, np.ndarray]

    @classmethod
    def of(cls, cells: pd.Series) -> "Readings":
        if cells.dtype.kind in "iuf":
            values = cells.to_numpy(dtype=float, na_value=np.nan)
            return cls(cells, ~np.isnan(values), dict.fromkeys(MARKS, values))
        positions, distinct = pd.factorize(cells, use_na_sentinel=False)
        present = np.array([as_text(cell).lower() not in MISSING for cell in distinct])
        by_mark = {mark: np.array([_number(cell, mark) for cell in distinct]) for mark in MARKS}
        return cls(cells, present[positions], {m: v[positions] for m, v in by_mark.items()})

    def is_mostly_numeric(self) -> bool:
        return 2 * np.sum(~np.isnan(np.fmax(*self.values.values()))) > self.present.sum()

    def best_marks(self) -> str:
        """Return the marks under which the most cells are numbers: one, or both."""
        counts = {mark: np.isfinite(values).sum() for mark, values in self.values.items()}
        return "".join(mark for mark in MARKS if counts[mark] == max(counts.values()))


def read_numbers(
    sheet: Sheet, columns: Collection[Readings], decimal: str | None
) -> dict[str, np.ndarray]:
    """Return numeric columns by name. A cell such as 1,234 is read as the file's others show."""
    shown = {column.best_marks() for column in columns} - {MARKS}
    numbers = {}
    for column in columns:
        marks = decimal or column.best_marks()
        if marks == MARKS:
            marks = min(shown) if len(shown) == 1 else _unevidenced_mark(sheet, column)
        values = column.values[marks]
        if (stray := column.present & ~np.isfinite(values)).any():
            raise InputError(
                f"{_place(sheet, column.cells[stray])} is not a finite number with the decimal "
                f"mark {marks!r}. Correct it, or leave the cell empty."
            )
        numbers[column.cells.name] = values
    return numbers


def _unevidenced_mark(sheet: Sheet, column: Readings) -> str:
    """Points are decimal by default. Commas, or points among semicolons, could go either way."""
    dotted, commaed = column.values.values()
    doubtful = column.cells[np.isfinite(dotted) & (dotted != commaed)]
    if len(doubtful) and (sheet.delimiter == ";" or any("," in cell for cell in doubtful)):
        raise InputError(
            f"{_place(sheet, doubtful)} is ambiguous: its mark may separate decimals or "
            "thousands. Give --decimal . or --decimal ,"
        )
    return "."


def _place(sheet: Sheet, cells: pd.Series) -> str:
    return f"{sheet.path}, row {cells.index[0]}, column {cells.name!r}: {as_text(cells.iloc[0])!r}"
