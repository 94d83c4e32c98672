"""Estimates with bootstrap intervals, and their paired differences."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multicond.study.datasets.dataset import Dataset

N_DRAWS = 2000
DRAWS_AT_ONCE = 50


@dataclass(frozen=True)
class Estimate:
    """A value and its bootstrap draws.

    All methods are scored on the same resamples, so their differences are paired.
    """

    value: float
    draws: np.ndarray
    n_trials: int = 0
    """If the value is a proportion, the number of independent rows or groups behind it."""

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        with np.errstate(divide="ignore", invalid="ignore"):
            return Estimate(np.divide(self.value, other.value), self.draws / other.draws)

    def improvement_on(self, other: "Estimate") -> "Estimate":
        """Return Zhu and Xing's relative improvement ratio, (self − other) / |other|."""
        value = (self.value / other.value - 1) * np.sign(other.value)
        return Estimate(value, (self.draws / other.draws - 1) * np.sign(other.draws))

    def with_interval(self) -> tuple[float, float, float]:
        """Return the value, and the ends of the central 95% of the draws."""
        low, high = np.nanquantile(self.draws, [0.025, 0.975])
        if self.n_trials and low == high and low in (0, 1):
            # A proportion of 0 or 1 is the same in every resample, so the bootstrap interval has
            # no width. Use Clopper and Pearson's exact interval instead.
            bound = 0.025 ** (1 / self.n_trials)
            low, high = (0, 1 - bound) if low == 0 else (bound, 1)
        return float(self.value), float(low), float(high)


@dataclass(frozen=True)
class Sample:
    """The test parts of one data set over its repeats, and how to resample them."""

    name: str
    cases: list[str]
    units: np.ndarray | None
    """The rows or groups in any repeat's test part, or None if each repeat generates new rows."""
    sizes: np.ndarray | None = None
    """For each case and draw, the total weight of the test rows as a share of their number."""

    @classmethod
    def of(cls, name: str, tests: dict[str, Dataset], is_generated: bool, seed: int) -> "Sample":
        if is_generated:
            return cls(name, list(tests), None)
        units = np.unique(np.concatenate([test.units for test in tests.values()]))
        if len(tests) == 1:
            return cls(name, list(tests), units)
        positions = (np.searchsorted(units, test.units) for test in tests.values())
        shares = np.array(
            [np.bincount(indices, minlength=len(units)) / len(indices) for indices in positions]
        )
        sizes = np.hstack(
            [shares @ counts.T for counts in _bootstrap_counts(len(units), seed, name)]
        )
        return cls(name, list(tests), units, sizes)

    def resamples(self, case: str, test: Dataset, seed: int) -> Iterator[np.ndarray]:
        """Yield weights of a case's test rows: all 1, and then bootstrap counts.

        In one draw, a row or group has the same count for every method and in every repeat.
        """
        yield np.ones((1, len(test.y)))
        name, units = self.name, self.units
        if units is None:
            name, units = case, np.unique(test.units)
        positions = np.searchsorted(units, test.units)
        for counts in _bootstrap_counts(len(units), seed, name):
            yield counts[:, positions]

    def mean(self, repeats: list[Estimate], seed: int, fixed_rows: bool = False) -> Estimate:
        """Return the mean over the repeats, with draws from a two-way bootstrap.

        Each draw adds two independent deviations to the mean: one from resampling the repeats, and
        one from resampling the rows or groups. The second is left out for generated data, whose
        rows already differ between repeats, and with ``fixed_rows``.
        """
        if len(repeats) == 1:
            return repeats[0]
        random, values = _generator(seed, f"repeats of {self.name}"), [e.value for e in repeats]
        by_repeats = random.choice(values, (len(values), N_DRAWS)).mean(axis=0) - np.mean(values)
        deviations = by_repeats * _student_scales(len(values), random)
        if self.units is not None and len(self.units) > 1 and not fixed_rows:
            # Each repeat is weighted by the total count of its rows in the draw, which may be 0.
            draws = np.array([each.draws for each in repeats])
            sizes = np.where(np.isnan(draws), 0, 1 if self.sizes is None else self.sizes)
            with np.errstate(invalid="ignore"):
                by_rows = np.nansum(sizes * draws, axis=0) / sizes.sum(axis=0)
            # Centring removes the bootstrap's bias in a statistic that is not a mean over rows.
            deviations += (by_rows - np.nanmean(by_rows)) * _student_scales(len(self.units), random)
        return Estimate(float(np.mean(values)), np.mean(values) + deviations)


def _generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _bootstrap_counts(n_units: int, seed: int, name: str) -> Iterator[np.ndarray]:
    """Yield how often each unit is drawn, for a block of draws at a time."""
    random = _generator(seed, name)
    for _ in range(N_DRAWS // DRAWS_AT_ONCE):
        drawn = random.integers(n_units, size=(DRAWS_AT_ONCE, n_units))
        yield np.array([np.bincount(draw, minlength=n_units) for draw in drawn], dtype=float)


def _student_scales(n: int, random: np.random.Generator) -> np.ndarray:
    """Return a factor √(n / χ²ₙ₋₁) for each draw, because a variance is estimated from n values.

    It turns the bootstrap's normal tails into those of Student's t. Without it, a 95% interval from
    ten repeats covers only nine times in ten.
    """
    return np.sqrt(n / random.chisquare(n - 1, N_DRAWS))


def mean_over_data_sets(estimates: list[Estimate], weights: list[int]) -> Estimate:
    """Average over a fixed list of data sets."""
    if len(estimates) == 1:
        return estimates[0]
    value = np.average([estimate.value for estimate in estimates], weights=weights)
    return Estimate(value, np.average([estimate.draws for estimate in estimates], 0, weights))
