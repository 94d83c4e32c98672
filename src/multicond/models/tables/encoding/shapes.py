"""The shape of a column of numbers: its skew, its spikes and its wild values.

A *wild* value is so far beyond the rest of its column, and so alone there, that it is probably a
typo or a code for a gap, such as an age of 999. Nothing that is learnt about a column depends on
how far out such a value lies.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

MAX_WILD_SHARE = 0.02
"""At each end of a column. More values than this are a part of its distribution."""
MIN_ROWS_TO_JUDGE = 10
WILD_DISTANCE = 4.0
"""A wild value's least distance from the median, in half-widths of the middle 90%. For a normal
distribution, that is 6.6 standard deviations."""
VOID_FACTOR = 2.0
"""It is also at least this many times as far from the median as the last ordinary value."""
SKEW_RATIO = 2.0
"""A column is skewed if its 95% point is this many times as far from the median as its 5% point."""
MAX_HIGH_TO_UNIT = 300
"""The scale is linear below this fraction of the 95% point, so tiny values do not stretch it."""
MAX_SHARE_OF_A_VALUE = 1 / 32
"""In finding those points, a commoner value counts only this much. So the shape of a column that is
mostly zeros is that of its other values."""
MIN_SPIKE_SHARE = 0.1
SPIKE_RATIO = 3.0
"""A spike is this many times as common as each of its neighbours."""


@dataclass(frozen=True)
class Shape:
    unit: float
    """For a skewed column, the size above which its scale is logarithmic. Otherwise 0."""
    least: float
    """The least training value that is not wild."""
    greatest: float
    low_fence: float
    """Values below this, or above ``high_fence``, are wild."""
    high_fence: float

    @classmethod
    def fit(cls, numbers: np.ndarray, may_be_wild: bool = True) -> Self:
        """Learn the shape from the cells that are present."""
        values, counts = np.unique(numbers, return_counts=True)
        n_varied = len(numbers) - counts.max()
        n_outer = math.ceil(MAX_WILD_SHARE * n_varied) if n_varied >= MIN_ROWS_TO_JUDGE else 0
        first, last = np.searchsorted(counts.cumsum(), [n_outer + 1, len(numbers) - n_outer])
        ranks = np.minimum(counts[first : last + 1], MAX_SHARE_OF_A_VALUE * len(numbers)).cumsum()
        points = first + np.searchsorted(ranks, np.array([0.05, 0.5, 0.95]) * ranks[-1])
        low, middle, high = values[points]
        is_skewed = high > 0 and low > -high / 10 and high - middle > SKEW_RATIO * (middle - low)
        unit = 0.0
        if is_skewed and n_outer:
            # The logarithms of the three points are evenly spaced once this is added to them.
            shift = (middle - low) ** 2 / (high + low - 2 * middle) - low
            unit = max(low, 2 * shift, values[values > 0][0], high / MAX_HIGH_TO_UNIT)

        scaled = compress(values, unit)
        centre, half_width = scaled[points[1]], np.ptp(scaled[points]) / 2
        reach = WILD_DISTANCE * half_width
        if may_be_wild and half_width:
            last += _count_ordinary(scaled[last:] - centre, reach)
            first -= _count_ordinary(centre - scaled[first::-1], reach)
        else:
            first, last = 0, len(values) - 1
        below, above = np.maximum(reach, VOID_FACTOR * np.abs(scaled[[first, last]] - centre))
        fences = expand(np.array([centre - below, centre + above]), unit)
        least, greatest = values[first], values[last]
        return cls(
            *map(float, [unit, least, greatest, min(fences[0], least), max(fences[1], greatest)])
        )

    def is_wild(self, numbers: np.ndarray) -> np.ndarray:
        return (numbers < self.low_fence) | (numbers > self.high_fence)


def compress(numbers: np.ndarray, unit: float) -> np.ndarray:
    """Return asinh(numbers / unit), which is like a logarithm but allows 0. A unit of 0 is none."""
    return np.arcsinh(numbers / unit) if unit else numbers


def expand(compressed: np.ndarray, unit: float) -> np.ndarray:
    """Undo ``compress``."""
    return unit * np.sinh(np.clip(compressed, -230, 230)) if unit else compressed  # e²³⁰ ≈ 1e100


def _count_ordinary(distances: np.ndarray, reach: float) -> int:
    """Count the values, after the first, that come before a void beyond ``reach``."""
    starts_wild = distances[1:] > np.maximum(reach, VOID_FACTOR * distances[:-1])
    return int(np.append(starts_wild, True).argmax())


def spikes(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the sorted values that are far commoner than their neighbours, as 0 often is."""
    around = np.pad(shares, 1)
    neighbours = np.maximum(around[:-2], around[2:])
    return values[(shares >= MIN_SPIKE_SHARE) & (shares > SPIKE_RATIO * neighbours)]
