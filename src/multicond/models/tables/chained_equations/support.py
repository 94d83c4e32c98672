"""The values that a column of numbers can hold."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

import numpy as np

from multicond.models.tables.encoding.shapes import MAX_WILD_SHARE, Shape
from multicond.utils.state import SOME, Checker

MAX_LISTED_VALUES = 32
ROWS_PER_LISTED_VALUE = 5
MAX_RATING = 10
NATURAL_CEILINGS = 1.0, 100.0
"""The bounds of shares and percentages. A column must reach one, or span most of the way to it."""
MIN_SPAN_TO_A_CEILING = 0.75
MIN_ROWS_AT_A_BOUND = 3
MIN_SHARE_AT_A_BOUND = 0.01


@dataclass(frozen=True)
class Support:
    """The values that draws may take: a short list, or else a grid between two bounds.

    A draw may go beyond the training values, because gaps often hide a column's extremes. It stops
    at zero, at a natural ceiling, at an extreme that many rows share, and otherwise at one width of
    the training range beyond it.
    """

    known: np.ndarray
    """Every value, if the column has few. Otherwise the least and the greatest."""
    is_listed: bool
    low: float
    high: float
    decimals: int | None

    @classmethod
    def fit(
        cls, values: np.ndarray, counts: np.ndarray, shape: Shape, decimals: int | None
    ) -> Self:
        """Learn the support from the distinct values, and the number of rows that have each."""
        is_code = len(values) > 2 and values[0] <= -1 and values[0] % 1 == 0 and values[1] >= 0
        if is_code and counts[0] <= MAX_WILD_SHARE * counts.sum():  # such as −1 or −9 for a gap
            values, counts, shape = values[1:], counts[1:], replace(shape, least=values[1])
        ends = values[[0, -1]]
        is_shared = counts[[0, -1]] >= max(MIN_ROWS_AT_A_BOUND, MIN_SHARE_AT_A_BOUND * counts.sum())
        # Unlike a rating, a count thins out with no last value.
        is_count = decimals == 0 and values[0] <= 1 and values[-1] > MAX_RATING and not is_shared[1]
        if (
            len(values) <= min(MAX_LISTED_VALUES, counts.sum() / ROWS_PER_LISTED_VALUE)
            and not is_count
        ):
            return cls(values, True, float(ends[0]), float(ends[1]), decimals)
        width = shape.greatest - shape.least
        low = max(shape.low_fence, shape.least - width)
        high = min(shape.high_fence, shape.greatest + width)
        if shape.least >= 0:
            low = max(low, 0)
            for ceiling in NATURAL_CEILINGS:
                is_wide = shape.least <= (1 - MIN_SPAN_TO_A_CEILING) * ceiling
                if shape.greatest == ceiling or (shape.greatest < ceiling and is_wide):
                    high = min(high, ceiling)
        elif shape.greatest <= 0:
            high = min(high, 0)
        low, high = np.where(is_shared, ends, [low, high]).tolist()
        return cls(ends, False, low, high, decimals)

    @property
    def step(self) -> float:
        """The precision to which the numbers were rounded, or 0."""
        if self.is_listed and len(self.known) > 1:
            return float(np.diff(self.known).min())
        return 0.0 if self.decimals is None else 10.0**-self.decimals

    def bounded(self, numbers: np.ndarray) -> np.ndarray:
        """Replace a number that reaches a bound by the training value that is nearest to it."""
        numbers = np.where(numbers <= self.low, self.known[0], numbers)
        return np.where(numbers >= self.high, self.known[-1], numbers)

    def nearest(self, numbers: np.ndarray) -> np.ndarray:
        if self.is_listed:
            return self.known[np.searchsorted((self.known[1:] + self.known[:-1]) / 2, numbers)]
        if self.decimals is not None:
            numbers = numbers.round(self.decimals) + 0.0  # Adding 0 turns −0.0 into 0.0.
        return self.bounded(numbers)

    def check(self) -> None:
        check = Checker(self)
        check.array("known", np.float64, SOME)
        check.numbers("low", "high")
        check.numbers("decimals", kind=Integral, optional=True)
