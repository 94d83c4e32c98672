"""The encoded form of rows that the members work on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from multicond.models.tables.encoding.columns import GAP, Column, Numbers


@dataclass(frozen=True)
class Cells:
    """Two arrays of shape (n_rows, n_columns)."""

    codes: np.ndarray
    """Each cell's level or bin, or ``GAP``, as int16."""
    warped: np.ndarray
    """Each number's warped value as float32. Gaps and categories are NaN."""

    @classmethod
    def encode(cls, columns: list[Column], numbers: list[np.ndarray]) -> Self:
        """Encode the numbers of the first columns. Any further columns are gaps."""
        shape = len(numbers[0]), len(columns)
        codes = np.full(shape, GAP, np.int16, order="F")
        warped = np.full(shape, np.nan, np.float32, order="F")
        for j, (column, own) in enumerate(zip(columns, numbers, strict=False)):
            codes[:, j] = column.encode(own)
            if isinstance(column, Numbers):
                warped[:, j] = column.warp(own)
        return cls(np.ascontiguousarray(codes), np.ascontiguousarray(warped))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Cells":
        return Cells(self.codes[rows], self.warped[rows])

    def hiding(self, hidden: np.ndarray) -> "Cells":
        """Return the rows with a gap wherever ``hidden``, which is broadcast, is true."""
        return Cells(np.where(hidden, GAP, self.codes), np.where(hidden, np.nan, self.warped))

    def filled_from(self, other: "Cells") -> "Cells":
        """Return the rows with the other's cell in each gap."""
        is_gap = self.codes == GAP
        return Cells(
            np.where(is_gap, other.codes, self.codes), np.where(is_gap, other.warped, self.warped)
        )


@dataclass(frozen=True)
class Query:
    """Rows to answer for: as the members take them, and as the regressions do."""

    cells: Cells
    numbers: np.ndarray
    """The modelled columns and then, for a predictor, the label."""

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: Any) -> "Query":
        return Query(self.cells[rows], self.numbers[rows])
