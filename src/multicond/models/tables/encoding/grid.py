"""The evenly spaced values to which a column's numbers keep, such as cents or steps of 500."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

MIN_VALUES_FOR_A_STEP = 8
"""With fewer distinct values, a common divisor may be chance."""
SINGLE_ERROR, DOUBLE_ERROR = 1e-6, 1e-13
"""Generous bounds on the relative error of floating-point arithmetic."""
SLACK = 1e-6
"""A number that is this many steps from a point of the grid counts as on it."""


@dataclass(frozen=True)
class Grid:
    """The multiples of a step. A step of 0 allows any number."""

    step: float
    decimals: int

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        """Learn the grid from a column's distinct values."""
        # A sum of cents is seldom exact in binary, and a number in single precision never is.
        largest = np.abs(values).max()
        errors = np.spacing(np.abs(values)) + min(DOUBLE_ERROR * largest, 1e-8)
        # Such a number may since have been written out to fewer digits than a double has.
        if largest < 2**20 and np.allclose(values, values.astype(np.float32), rtol=1e-9, atol=0):
            errors = np.spacing(np.abs(values).astype(np.float32))
        fitting = (d for d in range(7) if (np.abs(values - values.round(d)) <= errors).all())
        decimals = next(fitting, None) if largest < 2**53 else None
        if decimals is None or largest * 10**decimals >= 2**53:
            return cls(0.0, 0)
        units = np.rint(values * 10**decimals).astype(np.int64)
        divisor = np.gcd.reduce(units) if len(values) >= MIN_VALUES_FOR_A_STEP else 1
        return cls(float(divisor / 10**decimals), decimals)

    def nearest(self, numbers: np.ndarray) -> np.ndarray:
        return self._rounded(numbers, np.rint, 0)

    def at_least(self, numbers: Any) -> np.ndarray:
        return self._rounded(numbers, np.ceil, -SLACK)

    def at_most(self, numbers: Any) -> np.ndarray:
        return self._rounded(numbers, np.floor, SLACK)

    def inside(self, low: float, high: float, is_low_open: bool, is_high_open: bool) -> list[float]:
        """Return the first and the last point of the grid in an interval."""
        nudge = 2 * SLACK * self.step
        low = np.nextafter(low + nudge, np.inf) if is_low_open else low
        high = np.nextafter(high - nudge, -np.inf) if is_high_open else high
        return [float(self.at_least(low)), float(self.at_most(high))]

    def _rounded(self, numbers: np.ndarray, to_whole: Callable, shift: float) -> np.ndarray:
        if not self.step:
            return numbers
        # Adding 0 turns −0.0 into 0.0.
        return np.round(to_whole(numbers / self.step + shift) * self.step, self.decimals) + 0.0
