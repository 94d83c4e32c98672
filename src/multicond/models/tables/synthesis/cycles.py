"""A date's weekday and time of day, which a smooth distribution over years would lose.

Each is drawn from its own conditional. The date that was drawn is then moved to the nearest one
that has them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

DAY_SECONDS = 86_400
UNEVEN_P_VALUE = 1e-3


@dataclass(frozen=True)
class Cycle:
    """The phase of a time t is ⌊t / unit⌋ mod length."""

    unit: float
    length: float

    @property
    def period(self) -> float:
        return self.unit * self.length

    def phases(self, times: np.ndarray) -> np.ndarray:
        return np.floor(times / self.unit) % self.length

    def moved(self, times: np.ndarray, phases: np.ndarray) -> np.ndarray:
        half = self.length // 2
        return times + ((phases - self.phases(times) + half) % self.length - half) * self.unit


def uneven_cycles(times: np.ndarray, step: float, spread: float) -> list[Cycle]:
    """Return the day, the week, both or neither: those over which some times are spread unevenly.

    ``step`` is the seconds in a unit of the times. ``spread`` is how far a drawn time usually is
    from the middle, which must be much more than it is moved.
    """
    day, found = round(DAY_SECONDS / step), []
    for cycle, n_bins in (Cycle(1.0, float(day)), 6), (Cycle(float(day), 7.0), 7):
        is_repeated = spread >= cycle.period
        if is_repeated and cycle.length > 1 and len(times):
            bins = (cycle.phases(times) * n_bins // cycle.length).astype(int)
            counts, expected = np.bincount(bins, minlength=n_bins), len(times) / n_bins
            if chdtrc(n_bins - 1, np.sum((counts - expected) ** 2) / expected) < UNEVEN_P_VALUE:
                found.append(cycle)
    return found
