"""Figures with bootstrap intervals, and their paired differences."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multicond.data.dataset import Dataset

N_DRAWS = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure and its bootstrap draws. All methods share the draws, so differences are paired."""

    value: float
    draws: np.ndarray

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def improvement_on(self, other: "Estimate") -> "Estimate":
        """Return the lecture's relative improvement ratio, (self − other) / |other|."""
        value = (self.value / other.value - 1) * np.sign(other.value)
        return Estimate(value, (self.draws / other.draws - 1) * np.sign(other.draws))

    def with_interval(self) -> tuple[float, float, float]:
        """Return the value, and the ends of the central 95% of the draws."""
        low, high = np.nanquantile(self.draws, [0.025, 0.975])
        return float(self.value), float(low), float(high)


def resamples(test: Dataset, case: str, seed: int) -> Iterator[np.ndarray]:
    """Yield row weights: all 1, then bootstrap counts of groups or rows, alike for all methods."""
    yield np.ones((1, len(test.y)))
    random = np.random.default_rng([seed, zlib.crc32(case.encode())])
    units = np.arange(len(test.y)) if test.groups is None else test.groups
    names, units = np.unique(units, return_inverse=True)
    for _ in range(N_DRAWS // 50):
        drawn = random.integers(len(names), size=(50, len(names)))
        counts = np.array([np.bincount(draw, minlength=len(names)) for draw in drawn], dtype=float)
        yield counts[:, units]


def mean_over_cases(estimates: list[Estimate], resample: bool, seed: int) -> Estimate:
    """Average over data sets: a fixed list of them or, with ``resample``, a random sample."""
    values = np.array([estimate.value for estimate in estimates])
    if resample:
        draws = np.random.default_rng(seed).choice(values, (len(values), N_DRAWS))
    else:
        draws = np.array([estimate.draws for estimate in estimates])
    return Estimate(values.mean(), draws.mean(axis=0))
