"""Correcting a regressor's means by its out-of-fold predictions.

A skewed target's mean depends on a thin tail, which the members estimate poorly. With m the
members' mean as a fraction of the target's range, and g the share of the row that is hidden, the
corrected fraction is

    (1 − g) · factor · m^power  +  g · base_factor · m

So the predictions average to the target's mean, and so does the prediction from no cells at all.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

POWER_DEVIATION = 0.15
"""The prior's standard deviation for the power, around 1."""
TINY = 1e-12


@dataclass(frozen=True)
class MeanCalibration:
    lowest: float
    highest: float
    """The range of the targets that are not wild."""
    factor: float = 1.0
    power: float = 1.0
    base_factor: float = 1.0
    stretch: float = 1.0
    """A last factor, which spreads over all rows what wild values add to the mean."""

    def fitted(
        self,
        means: np.ndarray,
        gap_shares: np.ndarray,
        base: float,
        targets: np.ndarray,
        weights: np.ndarray,
        tame_mean: float,
        overall_mean: float,
    ) -> Self:
        """Fit the members' out-of-fold ``means``, and their mean from no cells, to the targets.

        The last two are the means of all the training targets: clipped to the range, and as is.
        """
        weights = weights / weights.sum()
        predicted, true = self._fractions(means) + TINY, np.minimum(self._fractions(targets), 1)
        mean = weights @ true + TINY
        power = _power(predicted, true, weights)
        typical = self._fractions(tame_mean) + TINY
        base_factor = typical / (self._fractions(base) + TINY)
        rest = max(mean - base_factor * weights @ (gap_shares * predicted), TINY)
        factor = rest / (weights @ ((1 - gap_shares) * predicted**power) + TINY)
        stretch = (self._fractions(overall_mean) + TINY) / typical
        return replace(
            self,
            factor=float(factor),
            power=power,
            base_factor=float(base_factor),
            stretch=float(stretch),
        )

    def __call__(self, means: np.ndarray, gap_shares: np.ndarray) -> np.ndarray:
        fractions = self._fractions(means)
        whole, empty = self.factor * fractions**self.power, self.base_factor * fractions
        corrected = self.stretch * np.clip(whole + gap_shares * (empty - whole), 0, 1)
        return self.lowest + (self.highest - self.lowest) * corrected

    def _fractions(self, values: np.ndarray | float) -> np.ndarray:
        return np.maximum(values - self.lowest, 0) / (self.highest - self.lowest or 1)


def _power(predicted: np.ndarray, true: np.ndarray, weights: np.ndarray) -> float:
    """Take a Newton step of a Poisson regression on log(predicted), shrunk by its uncertainty."""
    expected = predicted * (weights @ true) / (weights @ predicted)
    logs = np.log(predicted) - np.average(np.log(predicted), weights=weights * predicted)
    scores, curvature = weights * logs * (true - expected), weights @ (expected * logs**2)
    # The step is Σ scores / curvature, and its sandwich variance is Σ scores² / curvature².
    step = curvature * scores.sum() / (curvature**2 + scores @ scores / POWER_DEVIATION**2 + 1e-300)
    return 1 + float(np.clip(step, -0.5, 0.5))
