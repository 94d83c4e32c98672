"""The scale on which the members see a numeric target, and the way back to the user's units.

A member's components are normal. So a target is replaced by a *score*: the mean of its z-score, on
a log scale if it is skewed, and the normal quantile at its rank. Ties are broken at random. Going
back, an interval of scores becomes one value, which gives the target its spikes and its bounds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import fft
from scipy.special import ndtr, ndtri

from multicond.kernels.jit import kernel
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import LARGEST_Z_SCORE, centre_and_scale
from multicond.models.tables.encoding.shapes import Shape, compress
from multicond.models.tables.ensemble.member import Member
from multicond.utils.state import SOME, Checker

N_KNOTS = 1025
UNITS_BEFORE_LOG = 4
"""A skewed target's z-score is on a scale that turns logarithmic at this many of its units."""
JITTER = 0.5
"""Tied targets spread over this share of their ranks. More would spill into their neighbours'."""
TABLE_SHAPE = 64, 2048
"""The table of means has a row for each deviation, and a column for each mean score."""
MARGIN = 6.0
MAX_DEVIATION = 4.0
MIN_SHARE = 1e-7


@dataclass(frozen=True)
class TargetWarp:
    """A function from scores to values that is linear between its knots, and flat beyond."""

    scores: np.ndarray
    values: np.ndarray

    @classmethod
    def fit(
        cls, targets: np.ndarray, weights: np.ndarray, random: np.random.Generator
    ) -> tuple[Self, np.ndarray]:
        """Return the warp, and the score of each target."""
        values, inverse = np.unique(targets, return_inverse=True)
        shares = np.bincount(inverse, weights) / weights.sum()
        ranks, least_rank = shares.cumsum(), 0.25 / len(targets)
        unit = UNITS_BEFORE_LOG * Shape.fit(targets).unit
        centre, scale = centre_and_scale(compress(values, unit), shares)

        def scores(ranks: np.ndarray, values: np.ndarray) -> np.ndarray:
            z_scores = np.clip(
                (compress(values, unit) - centre) / scale, -LARGEST_Z_SCORE, LARGEST_Z_SCORE
            )
            return (z_scores + ndtri(np.clip(ranks, least_rank, 1 - least_rank))) / 2

        knot_ranks = ndtr(np.linspace(1, -1, N_KNOTS) * ndtri(least_rank))
        knots = values[np.searchsorted(ranks[:-1], knot_ranks)]
        own_ranks = (
            ranks[inverse]
            - shares[inverse] * (1 + JITTER * random.uniform(-1, 1, len(targets))) / 2
        )
        return cls(scores(knot_ranks, knots), knots), scores(own_ranks, targets)

    def values_at(self, scores: np.ndarray) -> np.ndarray:
        return np.interp(scores, self.scores, self.values)

    def scores_of(self, values: np.ndarray) -> np.ndarray:
        """Return the least and the greatest score that give each value, as two rows."""
        greatest = np.interp(values, self.values, self.scores)
        least = -np.interp(-values, -self.values[::-1], -self.scores[::-1])
        return np.array(
            [
                np.where(values <= self.values[0], -np.inf, least),
                np.where(values >= self.values[-1], np.inf, greatest),
            ]
        )

    def finite_scores_of(self, values: np.ndarray) -> np.ndarray:
        return np.clip(self.scores_of(values), self.scores[0], self.scores[-1])

    def mean(self, member: Member, cells: Cells) -> np.ndarray:
        """Return one member's E[y | seen cells] in the user's units, as one column."""
        low, high = self._span
        shares, means, variances = member.target_normals(cells)
        return _mix_means(shares, means, variances, self._means, low, high - low)[:, None]

    def means_at(self, deviation: float) -> np.ndarray:
        """Return some scores, and the mean value under a normal distribution around each."""
        row = round((TABLE_SHAPE[0] - 1) * min(deviation / MAX_DEVIATION, 1) ** 0.5)
        means = np.maximum.accumulate(self._means[row])  # Rounding leaves ripples in flat parts.
        return np.array([np.linspace(*self._span, TABLE_SHAPE[1]), means])

    @property
    def _span(self) -> tuple[float, float]:
        return self.scores[0] - MARGIN, self.scores[-1] + MARGIN

    @cached_property
    def _means(self) -> np.ndarray:
        """The mean value under each normal distribution of scores, by convolution."""
        n_deviations, n_points = TABLE_SHAPE
        points, step = np.linspace(*self._span, n_points, retstep=True)
        deviations = MAX_DEVIATION * np.linspace(0, 1, n_deviations)[:, None] ** 2
        frequencies = np.pi * np.arange(n_points) / (n_points * step)
        spectrum = fft.dct(self.values_at(points)) * np.exp(-((deviations * frequencies) ** 2) / 2)
        return np.clip(fft.idct(spectrum), self.values[0], self.values[-1])

    def check(self) -> None:
        check = Checker(self)
        check.array("values", np.float64, *check.array("scores", np.float64, SOME))


@kernel
def _mix_means(
    shares: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    table: np.ndarray,
    low: float,
    width: float,
) -> np.ndarray:
    """Interpolate the table for each component, and average by the components' shares."""
    last_row, last_column = table.shape[0] - 1, table.shape[1] - 1
    mixed = np.empty(len(shares))
    for i in range(len(shares)):
        total = total_share = 0.0
        for k in range(shares.shape[1]):
            if not (
                shares[i, k] > MIN_SHARE and variances[i, k] >= 0 and means[i, k] == means[i, k]
            ):
                continue
            down = last_row * min(np.sqrt(np.sqrt(variances[i, k]) / MAX_DEVIATION), 1.0)
            across = last_column * min(max((means[i, k] - low) / width, 0.0), 1.0)
            row, column = min(int(down), last_row - 1), min(int(across), last_column - 1)
            down, across = down - row, across - column
            upper = (1 - across) * table[row, column] + across * table[row, column + 1]
            lower = (1 - across) * table[row + 1, column] + across * table[row + 1, column + 1]
            total += shares[i, k] * (upper + down * (lower - upper))
            total_share += shares[i, k]
        mixed[i] = total / total_share
    return mixed
