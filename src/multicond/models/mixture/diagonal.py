"""Gaussian components whose columns are independent."""

import math
from collections.abc import Iterator

import numpy as np

from multicond.kernels.jit import kernel
from multicond.models.mixture.components import Components, Gradient, Table
from multicond.models.mixture.moments import SQUARES, SQUARES_AND_GAPS, signed_moments
from multicond.models.mixture.rows import Rows
from multicond.solvers.objective import Marginal


class DiagonalComponents(Components):
    """Components with ``covariances`` of shape (n_components, n_columns)."""

    @staticmethod
    def tables(rows: Rows, marginal: Marginal, class_starts: np.ndarray) -> Iterator[Table]:
        rows = rows.take(marginal.columns)
        blocks = rows.blocks(class_starts, 1 + 3 * len(marginal.columns))
        gaps = np.argwhere(rows.has_gaps)
        yield Table(marginal, rows.values, rows.weights, blocks, gaps)

    @staticmethod
    def cells(columns: np.ndarray) -> tuple[slice | np.ndarray, ...]:
        return slice(None), columns

    @staticmethod
    def scatter_of(residuals: np.ndarray) -> np.ndarray:
        return np.vecdot(residuals, residuals)

    def variances(self) -> np.ndarray:
        return self.covariances

    def ridge(self) -> tuple[float, np.ndarray]:
        precisions = 1 / self.covariances
        return precisions.sum(), -precisions * precisions

    def shrinkage(self, target: np.ndarray) -> tuple[float, np.ndarray]:
        ratios = target / self.covariances
        return np.sum(ratios + np.log(self.covariances)), (1 - ratios) / self.covariances

    def scatters(self, gradient: Gradient) -> tuple[np.ndarray, np.ndarray]:
        counts, variances = gradient.log_weights[:, None], self.covariances
        shifts = variances * gradient.means / counts
        return shifts, 2 * variances**2 * gradient.covariances + counts * (variances - shifts**2)

    def signed_likelihood(self, table: Table) -> tuple[float, Gradient]:
        has_gaps = table.gaps.size > 0
        value, moments = signed_moments(
            table.values,
            table.weights,
            table.blocks,
            table.marginal.with_label,
            table.marginal.without_label,
            _coefficients(self.log_weights, self.means, self.covariances, has_gaps),
            SQUARES_AND_GAPS if has_gaps else SQUARES,
        )
        return value, Gradient(moments[:, 0], *_gradient(moments, self.means, self.covariances))

    def complete(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        size = max(1, 2**18 // self.means.size)
        log_variances = np.log(2 * np.pi * self.covariances)
        for start in range(0, len(X), size):
            rows = np.arange(start, min(start + size, len(X)))
            observed = ~np.isnan(X[rows])
            residuals = np.where(observed, X[rows] - self.means[:, None], 0)
            distances = np.einsum("knd,knd,kd->kn", residuals, residuals, 1 / self.covariances)
            scores = self.log_weights[:, None] - (distances + log_variances @ observed.T) / 2
            yield rows, scores, residuals

    def draw(self, component: int, noise: np.ndarray) -> np.ndarray:
        return self.means[component] + noise * np.sqrt(self.covariances[component])


@kernel
def _coefficients(
    log_weights: np.ndarray, means: np.ndarray, variances: np.ndarray, has_gaps: bool
) -> np.ndarray:
    """Write log p(x, k) as a linear function of [1, x, x², gap flags]."""
    n_components, n_columns = means.shape
    coefficients = np.empty((n_components, 1 + (3 if has_gaps else 2) * n_columns))
    for k in range(n_components):
        coefficients[k, 0] = log_weights[k]
        for d in range(n_columns):
            mean, variance = means[k, d], variances[k, d]
            constant = -(mean * mean / variance + math.log(2 * math.pi * variance)) / 2
            coefficients[k, 0] += constant
            coefficients[k, 1 + d] = mean / variance
            coefficients[k, 1 + n_columns + d] = -0.5 / variance
            if has_gaps:  # A gap is stored as 0, and its flag cancels the column's constant.
                coefficients[k, 1 + 2 * n_columns + d] = -constant
    return coefficients


@kernel
def _gradient(
    moments: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return ∂/∂μ = Σ r / σ² and ∂/∂σ² = Σ (r² / σ² − 1) / 2σ², summed over observed cells."""
    n_components, n_columns = means.shape
    by_mean, by_variance = np.empty_like(means), np.empty_like(variances)
    has_gaps = moments.shape[1] > 1 + 2 * n_columns
    for k in range(n_components):
        for d in range(n_columns):
            mean, precision = means[k, d], 1 / variances[k, d]
            count = moments[k, 0] - (moments[k, 1 + 2 * n_columns + d] if has_gaps else 0.0)
            total, squares = moments[k, 1 + d], moments[k, 1 + n_columns + d]
            scatter = squares - mean * (2 * total - count * mean)
            by_mean[k, d] = (total - count * mean) * precision
            by_variance[k, d] = (scatter * precision - count) * precision / 2
    return by_mean, by_variance
