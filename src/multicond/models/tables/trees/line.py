"""The linear model from which boosting starts.

Trees follow a slope only in steps, and need many rows to add up many small effects. So each forest
learns what is left by half of a ridge or logistic regression. Half validated better than the whole.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from multicond.utils.state import Checker

PENALTY = 5.0
SHRINKAGE = 0.5
MAX_ROWS = 10_000
MAX_ITERATIONS, TOLERANCE = 40, 1e-3


@dataclass(frozen=True)
class Line:
    n_levels: np.ndarray
    """Each column's number of unordered levels, or 0 if it has a slope."""
    coefficients: np.ndarray
    """A row for each slope and then for each level, and a column for each output."""
    intercepts: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        n_levels: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        n_classes: int,
    ) -> Self:
        """``n_classes`` is 0 for a numeric target. Two classes have one output, their log-odds."""
        # These are slow to import, and only fits need them.
        from sklearn.linear_model import LogisticRegression, Ridge

        features, targets, weights = features[:MAX_ROWS], targets[:MAX_ROWS], weights[:MAX_ROWS]
        indicators = np.zeros((len(features), n_levels.sum()))
        np.put_along_axis(indicators, _levels(features, n_levels), 1, axis=1)
        design = np.hstack([features[:, n_levels == 0], indicators])
        centre = np.average(design, axis=0, weights=weights)
        # Half an average row is added to each class, since a fold may lack a rare one.
        design = np.vstack([design - centre, np.zeros((n_classes, len(centre)))])
        targets = np.append(targets, np.arange(n_classes))
        weights = np.append(weights, np.full(n_classes, 0.5))
        # Both have a penalty of 1 by default, so dividing the weights multiplies the penalty.
        model = Ridge()
        if n_classes:
            model = LogisticRegression(max_iter=MAX_ITERATIONS, tol=TOLERANCE)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(design, targets, weights / PENALTY)
        coefficients = SHRINKAGE * np.atleast_2d(model.coef_).T
        return cls(n_levels, coefficients, model.intercept_ - centre @ coefficients)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        n_slopes = np.count_nonzero(self.n_levels == 0)
        sums = self.intercepts + features[:, self.n_levels == 0] @ self.coefficients[:n_slopes]
        for levels in _levels(features, self.n_levels).T:
            sums += self.coefficients[n_slopes + levels]
        return sums

    def variances(self, features: np.ndarray) -> np.ndarray:
        """Return the variance of each column's term, summed over the outputs."""
        has_slope, variances = self.n_levels == 0, np.empty(len(self.n_levels))
        slopes, effects = np.split(self.coefficients, [np.count_nonzero(has_slope)])
        variances[has_slope] = features[:, has_slope].var(axis=0) * (slopes**2).sum(axis=1)
        by_column = _levels(features, self.n_levels).T
        variances[~has_slope] = [effects[levels].var(axis=0).sum() for levels in by_column]
        return variances

    def check(self, n_levels: np.ndarray, n_outputs: int) -> None:
        check = Checker(self)
        check.array("n_levels", np.int64, len(n_levels))
        is_right = ((self.n_levels == 0) | (self.n_levels == n_levels)).all()
        check.require(is_right, "n_levels", "does not match the columns")
        check.array("coefficients", np.float64, np.maximum(self.n_levels, 1).sum(), n_outputs)
        check.array("intercepts", np.float64, n_outputs)


def _levels(features: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """Return each categorical cell's position among the levels of all the columns."""
    sizes = n_levels[n_levels > 0]
    return features[:, n_levels > 0].astype(np.intp) + sizes.cumsum() - sizes
