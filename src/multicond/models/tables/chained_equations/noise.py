"""The distribution of a regression's residuals, which may change with the prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from multicond.utils.state import SOME, Checker

MAX_STRATA = 8
ROWS_PER_STRATUM = 50
N_POINTS = 48
DEGREES_OF_FREEDOM = np.geomspace(30, 2, 20)
TAIL_RATIOS = stdtrit(DEGREES_OF_FREEDOM, 0.975) / stdtrit(DEGREES_OF_FREEDOM, 0.75)
"""For each of those Student distributions, the 95% point of |t| over its median."""


@dataclass(frozen=True)
class Noise:
    """The residuals of several strata, each of which has rows with similar predictions."""

    predictions: np.ndarray
    """The mean of each stratum."""
    residuals: np.ndarray
    """For each stratum, the means of ``N_POINTS`` equally likely intervals of its residuals."""

    @classmethod
    def fit(cls, predictions: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> Self:
        n_strata = min(max(len(predictions) // ROWS_PER_STRATUM, 1), MAX_STRATA)
        order, strata = np.argsort(predictions), np.empty(len(predictions), np.int8)
        strata[order] = np.arange(len(order)) * n_strata // len(order)
        order = np.argsort(residuals)
        order = order[np.argsort(strata[order], kind="stable")]
        # Give each stratum a total weight of 1. The running sum of the weighted residuals is then
        # the integral of each stratum's quantile function in turn.
        weights = weights / np.bincount(strata, weights)[strata]
        ranks, sums = (
            np.append(0, each[order].cumsum()) for each in (weights, weights * residuals)
        )
        edges = np.interp(np.arange(n_strata * N_POINTS + 1) / N_POINTS, ranks, sums)
        table = np.diff(edges).reshape(n_strata, N_POINTS) * N_POINTS
        return cls(np.bincount(strata, weights * predictions), table)

    def draw(self, predictions: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return a residual for each prediction, from one of the two nearest strata."""
        shares = random.random((2, len(predictions)))
        strata = self.at(predictions, np.arange(len(self.predictions))) + shares[0]
        return self.residuals[strata.astype(int), (N_POINTS * shares[1]).astype(int)]

    def at(self, predictions: np.ndarray, by_stratum: np.ndarray) -> np.ndarray:
        """Interpolate something that is known for each stratum."""
        return np.interp(predictions, self.predictions, by_stratum)

    def standardise(
        self, predictions: np.ndarray, residuals: np.ndarray, rounding: np.ndarray | float
    ) -> np.ndarray:
        """Return each residual's size, in units of the local spread on its side of the median."""
        low, middle, high = self.residuals[
            :, [N_POINTS // 10, N_POINTS // 2, -1 - N_POINTS // 10]
        ].T
        # A stratum has few rows, so its spreads are averaged with the whole column's.
        overall = np.mean(high - low) / 2 + 1e-4
        below, above = (
            self.at(predictions, (3 * s + overall) / 4) for s in (middle - low, high - middle)
        )
        residuals = residuals - self.at(predictions, middle)
        return np.abs(residuals) / np.hypot(np.where(residuals < 0, below, above), rounding)

    def check(self) -> None:
        check = Checker(self)
        (n_strata,) = check.array("predictions", np.float64, SOME)
        check.array("residuals", np.float64, n_strata, N_POINTS)


@dataclass(frozen=True)
class Tail:
    """A Student distribution that matches the median and the 95% point of some sizes."""

    scale: float
    degrees_of_freedom: float

    @classmethod
    def fit(cls, sizes: np.ndarray) -> Self:
        median, high = np.sort(sizes)[[len(sizes) // 2, int(0.95 * len(sizes))]]
        degrees = np.interp(high / (median + 1e-9), TAIL_RATIOS, DEGREES_OF_FREEDOM)
        degrees = 1 / (1 / degrees + 1 / len(sizes))  # The scale is itself an estimate.
        return cls(float(max(high, 1) / stdtrit(degrees, 0.975)), float(degrees))

    def chance_beyond(self, sizes: np.ndarray) -> np.ndarray:
        return 2 * stdtr(self.degrees_of_freedom, -sizes / self.scale)
