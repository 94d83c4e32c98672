"""Bayesian softmax regression, with a Laplace approximation to the posterior.

The likelihood's curvature in the coefficients of class c is taken to be s_c F H Fᵀ, where H has
each row's Gini impurity and the shares s sum to 1. For two classes that is exact, and for more it
lets one eigendecomposition serve them all. The same curvature preconditions L-BFGS.
"""

from dataclasses import replace

import numpy as np

from multicond.kernels.elementary import exp, f32, log_single
from multicond.kernels.jit import kernel
from multicond.models.tables.chained_equations.linear import (
    Posterior,
    first_precisions,
    updated_precisions,
)
from multicond.solvers.lbfgs import maximize

LINE_PRECISION = 1.0
"""The most that a line is shrunk when the coefficients are to be drawn."""
N_STEPS = 3
"""The steps of L-BFGS in one ascent."""
ROWS_PER_LINE_PRECISION = 100
N_ROBUST_UPDATES = 2
SHARPNESSES = 1.0, 1.6, 2.7, 4.5
WRONG_SHARE = 0.1
"""The most labels that ``by_fold`` expects to be wrong."""
LOWEST_LOGIT = -30.0
"""Relative to the highest. A lower one could make numbers subnormal, which is slow."""


class SoftmaxRegression:
    """The regression of classes on regressors that have a column for each row."""

    def __init__(
        self,
        regressors: np.ndarray,
        groups: np.ndarray,
        classes: np.ndarray,
        n_classes: int,
        weights: np.ndarray,
    ) -> None:
        self.regressors, self.groups, self.classes = regressors, groups, classes.astype(np.int32)
        self.weights, self.n_rows = weights.astype(np.float32), float(weights.sum())
        counts = np.bincount(classes, weights, n_classes) + 0.5
        self.shares = counts / counts.sum()

    def first_posterior(self) -> Posterior:
        """Start from the classes' shares, and improve the coefficients and the prior in turn."""
        mean = np.zeros((len(self.shares), len(self.groups)))
        mean[:, 0] = np.log(self.shares) - np.log(self.shares).mean()
        start = self._around(mean, first_precisions(self.groups, self.n_rows / 4))
        return self.moved(self.reshaped(self.moved(start)))

    def moved(self, start: Posterior) -> Posterior:
        """Improve the mean, and keep the prior and the curvature."""
        return replace(start, mean=self._ascend(start, self.weights[None], 0.0)[0])

    def reshaped(self, start: Posterior) -> Posterior:
        """Update the prior and the curvature, and keep the mean."""
        return self._around(start.mean, self._precisions(start, LINE_PRECISION))

    def by_fold(self, posterior: Posterior, folds: list[slice]) -> np.ndarray:
        """Refit without each fold's rows, allowing for wrong labels.

        The result has shape (folds, classes, regressors).
        """
        limit = max(LINE_PRECISION, self.n_rows / ROWS_PER_LINE_PRECISION)
        start = replace(posterior, precisions=self._precisions(posterior, limit))
        # Wrong labels flatten the fit of a column that the others all but determine.
        logits = np.float32(start.mean) @ self.regressors
        error = np.mean(logits.argmax(axis=0) != self.classes)
        is_determined = 0 < error < min(WRONG_SHARE, (1 - self.shares.max()) / 2)
        for _ in range(N_ROBUST_UPDATES if is_determined else 0):
            start = replace(start, mean=self._ascend(start, self.weights[None], WRONG_SHARE)[0])
            start = self._around(start.mean, self._precisions(start, limit))

        weights = np.tile(self.weights, (len(folds), 1))
        for own, rows in zip(weights, folds, strict=True):
            own[rows] = 0
        return self._ascend(start, weights, WRONG_SHARE)

    def sharpness(self, logits: np.ndarray) -> float:
        """Return the factor on out-of-fold logits that fits best, allowing for wrong labels.

        If classes are separable, the prior stops the logits from growing once the margin is clear.
        A wrong label deep inside another class would then seem only mildly unusual.
        """
        floor = self._floor(WRONG_SHARE)
        likelihoods = [
            _likelihood(
                np.multiply(logits, each, dtype=np.float32, order="C"),
                self.classes,
                self.weights[None],
                floor,
            )
            for each in SHARPNESSES
        ]
        return SHARPNESSES[np.argmax(likelihoods)]

    def _floor(self, wrong_share: float) -> np.ndarray:
        """Return the chance that each row got its label by mistake."""
        return (wrong_share * self.shares[self.classes] + 1e-30).astype(np.float32)

    def _precisions(self, posterior: Posterior, line_limit: float) -> np.ndarray:
        mean = posterior.mean
        variances = np.sum(posterior.scales**2, axis=0) @ posterior.root**2
        determined = np.maximum(len(mean) - posterior.precisions * variances, 0)
        determined *= 1 - 1 / len(mean)  # Only the differences between classes are determined.
        squares = np.sum(mean**2, axis=0)
        return updated_precisions(self.groups, determined, squares, self.n_rows / 4, line_limit)

    def _around(self, mean: np.ndarray, precisions: np.ndarray) -> Posterior:
        """Return the normal approximation at some coefficients."""
        probabilities = softmax(np.float32(mean) @ self.regressors)
        impurities = np.maximum(probabilities * (1 - probabilities), 0) * self.weights
        rooted = self.regressors * np.sqrt(impurities.sum(axis=0))
        prior_scales = precisions**-0.5
        eigenvalues, vectors = np.linalg.eigh(
            rooted @ rooted.T * np.outer(prior_scales, prior_scales)
        )
        by_class = (impurities.sum(axis=1, dtype=np.float64) + 1e-3) / (1 - self.shares)
        by_class /= by_class @ (1 - self.shares)
        scales = (1 + np.outer(by_class, np.maximum(eigenvalues, 0))) ** -0.5
        return Posterior(mean, vectors.T * prior_scales, scales, precisions)

    def _ascend(self, start: Posterior, weights: np.ndarray, wrong_share: float) -> np.ndarray:
        """Return better coefficients for each row of ``weights``, which is a fit of its own.

        A label is taken to be drawn from the classes' shares with chance ``wrong_share``.
        """
        shape, n_regressors = (len(weights), *start.mean.shape), len(self.groups)
        floor = self._floor(wrong_share)

        def coefficients(point: np.ndarray) -> np.ndarray:
            return start.mean + (point.reshape(shape) * start.scales) @ start.root

        def log_posterior(point: np.ndarray) -> tuple[float, np.ndarray]:
            values = coefficients(point)
            logits = np.float32(values).reshape(-1, n_regressors) @ self.regressors
            value = _likelihood(logits, self.classes, weights, floor)
            gradient = (logits @ self.regressors.T).reshape(shape)
            penalties = start.precisions * values
            whitened = (gradient - penalties) @ start.root.T * start.scales
            return value - np.vdot(penalties, values) / 2, whitened.ravel()

        origin = np.zeros(np.prod(shape))
        return coefficients(maximize(log_posterior, origin, N_STEPS, 0, is_whitened=True).point)


@kernel
def _likelihood(
    logits: np.ndarray, classes: np.ndarray, weights: np.ndarray, floor: np.ndarray
) -> float:
    """Return Σ weight · log(p(class) + floor), and replace the logits by its gradient.

    ``logits`` has a row for each class of each fit, and ``weights`` a row for each fit.
    """
    n_classes, n_rows, value = len(logits) // len(weights), len(classes), 0.0
    peaks, sums = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    own = np.empty(n_rows, np.float32)
    for fit in range(len(weights)):
        for i in range(n_rows):
            peaks[i], sums[i], own[i] = logits[fit * n_classes, i], 0, 0
        for c in range(1, n_classes):
            row = logits[fit * n_classes + c]
            for i in range(n_rows):
                peaks[i] = max(peaks[i], row[i])
        for c in range(n_classes):
            row = logits[fit * n_classes + c]
            for i in range(n_rows):
                row[i] = odds = exp(max(row[i] - peaks[i], f32(LOWEST_LOGIT)))
                sums[i] += odds
                own[i] += odds * f32(classes[i] == c)
        for i in range(n_rows):
            value += weights[fit, i] * log_single(own[i] / sums[i] + floor[i])
        for i in range(n_rows):  # The row's weight, times the chance that its label is right.
            own[i] = weights[fit, i] * own[i] / (own[i] + floor[i] * sums[i])
        for c in range(n_classes):
            row = logits[fit * n_classes + c]
            for i in range(n_rows):
                row[i] = own[i] * (f32(classes[i] == c) - row[i] / sums[i])
    return value


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn logits into probabilities, in place. The last two axes are the class and the row."""
    logits -= logits.max(axis=-2, keepdims=True)
    np.exp(np.maximum(logits, LOWEST_LOGIT, out=logits), out=logits)
    logits /= logits.sum(axis=-2, keepdims=True)
    return logits
