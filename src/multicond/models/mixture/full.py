"""Gaussian components whose columns are correlated."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from multicond.kernels.jit import kernel
from multicond.models.mixture.components import Components, Gradient, Table
from multicond.models.mixture.gaps import complete_rows, signed_residual_moments
from multicond.models.mixture.moments import PRODUCTS, signed_moments
from multicond.models.mixture.rows import BLOCK_FLOATS, BLOCK_ROWS, Rows, group_by_gaps
from multicond.solvers.objective import Marginal

lower_triangle = cache(np.tril_indices)


class FullComponents(Components):
    """Components with ``covariances`` of shape (n_components, n_columns, n_columns)."""

    @cached_property
    def _inverse(self) -> tuple[np.ndarray, np.ndarray]:
        """The precisions, and log p(x, k) at each component's mean."""
        factors = np.linalg.cholesky(self.covariances)
        log_volumes = np.log(np.sqrt(2 * np.pi) * factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        whiteners = _invert_lower_triangles(factors)
        return whiteners.mT @ whiteners, self.log_weights - log_volumes

    @staticmethod
    def tables(rows: Rows, marginal: Marginal, class_starts: np.ndarray) -> Iterator[Table]:
        for members, kept in group_by_gaps(rows, marginal.columns):
            part = rows.take(marginal.columns[kept], members)
            if part.has_gaps.any():
                values = np.ascontiguousarray(part.values.T)
                gaps = _gap_columns(values)
                floats_per_row = class_starts[-1] * (len(kept) + gaps.shape[1] ** 2)
            else:
                values, gaps = part.values, np.empty((len(members), 0), np.uint32)
                floats_per_row = (len(kept) + 1) * (len(kept) + 2) // 2
            blocks = part.blocks(class_starts, floats_per_row)
            narrowed = replace(marginal, columns=marginal.columns[kept])
            yield Table(narrowed, values, part.weights, blocks, gaps)

    @staticmethod
    def cells(columns: np.ndarray) -> tuple[slice | np.ndarray, ...]:
        return slice(None), columns[:, None], columns

    @staticmethod
    def scatter_of(residuals: np.ndarray) -> np.ndarray:
        return residuals @ residuals.T

    def variances(self) -> np.ndarray:
        return self.covariances.diagonal(axis1=1, axis2=2)

    def ridge(self) -> tuple[float, np.ndarray]:
        precisions, _ = self._inverse
        return precisions.diagonal(axis1=1, axis2=2).sum(), -(precisions @ precisions)

    def shrinkage(self, target: np.ndarray) -> tuple[float, np.ndarray]:
        precisions, _ = self._inverse
        value = np.sum(precisions * target) + np.linalg.slogdet(self.covariances)[1].sum()
        return value, precisions - precisions @ target @ precisions

    def scatters(self, gradient: Gradient) -> tuple[np.ndarray, np.ndarray]:
        counts, covariances = gradient.log_weights[:, None, None], self.covariances
        shifts = covariances @ gradient.means[:, :, None] / counts
        excess = 2 * covariances @ gradient.covariances @ covariances
        return shifts[:, :, 0], excess + counts * (covariances - shifts @ shifts.mT)

    def signed_likelihood(self, table: Table) -> tuple[float, Gradient]:
        precisions, log_peaks = self._inverse
        rest = table.weights, table.blocks, table.marginal.with_label, table.marginal.without_label
        if table.gaps.size:
            value, counts, sums, scatters = signed_residual_moments(
                table.values, table.gaps, *rest, self.means, precisions, log_peaks
            )
        else:
            coefficients = _coefficients(log_peaks, self.means, precisions)
            value, moments = signed_moments(table.values, *rest, coefficients, PRODUCTS)
            counts, sums, scatters = _centre(moments, self.means)
        # With residuals r:  ∂/∂μ = P Σ r  and  ∂/∂Σ = (P (Σ r rᵀ) P − n P) / 2.
        by_mean = (precisions @ sums[:, :, None])[:, :, 0]
        by_covariance = (
            precisions @ scatters @ precisions - counts[:, None, None] * precisions
        ) / 2
        return value, Gradient(counts, by_mean, by_covariance)

    def complete(self, X: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        precisions, log_peaks = self._inverse
        n_gaps = np.isnan(X).sum(axis=1)
        for count in np.unique(n_gaps):
            members = np.flatnonzero(n_gaps == count)
            floats_per_row = len(self.means) * (X.shape[1] + count**2)
            size = int(np.clip(BLOCK_FLOATS // floats_per_row, 1, BLOCK_ROWS))
            for start in range(0, len(members), size):
                rows = members[start : start + size]
                block = np.ascontiguousarray(X[rows])
                scores, residuals, _ = complete_rows(
                    block, _gap_columns(block), self.means, precisions, log_peaks
                )
                yield rows, scores, residuals

    def draw(self, component: int, noise: np.ndarray) -> np.ndarray:
        return self.means[component] + noise @ np.linalg.cholesky(self.covariances[component]).T


def _gap_columns(X: np.ndarray) -> np.ndarray:
    """Return the columns of each row's gaps, for rows that have equally many."""
    return np.nonzero(np.isnan(X))[1].astype(np.uint32).reshape(len(X), -1)


@kernel
def _invert_lower_triangles(factors: np.ndarray) -> np.ndarray:
    """Invert by forward substitution; SciPy's routine would loop over the stack in Python."""
    inverses = np.zeros(factors.shape)
    for k in range(len(factors)):
        for d in range(factors.shape[1]):
            row = inverses[k, d]
            row[d] = 1.0
            for e in range(d):
                earlier, share = inverses[k, e], factors[k, d, e]
                for f in range(e + 1):
                    row[f] -= share * earlier[f]
            scale = 1 / factors[k, d, d]
            for f in range(d + 1):
                row[f] *= scale
    return inverses


@kernel
def _coefficients(log_peaks: np.ndarray, means: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """Write log p(x, k) as a linear function of [1, x, x_d x_e for e ≤ d]."""
    n_components, n_columns = means.shape
    coefficients = np.empty((n_components, (n_columns + 1) * (n_columns + 2) // 2))
    for k in range(n_components):
        coefficients[k, 0] = log_peaks[k]
        feature = 1 + n_columns
        for d in range(n_columns):
            precision_times_mean = 0.0
            for e in range(n_columns):
                precision_times_mean += precisions[k, d, e] * means[k, e]
            coefficients[k, 0] -= precision_times_mean * means[k, d] / 2
            coefficients[k, 1 + d] = precision_times_mean
            for e in range(d + 1):
                coefficients[k, feature] = -precisions[k, d, e] * (0.5 if d == e else 1.0)
                feature += 1
    return coefficients


@kernel
def _centre(moments: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn sums of [1, x, x_d x_e] into sums of 1, r and r rᵀ, where r = x − μ."""
    n_components, n_columns = means.shape
    counts, sums = np.empty(n_components), np.empty((n_components, n_columns))
    scatters = np.empty((n_components, n_columns, n_columns))
    for k in range(n_components):
        counts[k] = moments[k, 0]
        feature = 1 + n_columns
        for d in range(n_columns):
            sums[k, d] = moments[k, 1 + d] - counts[k] * means[k, d]
            for e in range(d + 1):
                shift = means[k, d] * moments[k, 1 + e] + sums[k, d] * means[k, e]
                scatters[k, d, e] = scatters[k, e, d] = moments[k, feature] - shift
                feature += 1
    return counts, sums, scatters
