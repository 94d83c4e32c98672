"""Exact marginalisation of missing cells under full covariances, with a pattern for each row.

Let P be a component's precision, m a row's gaps and r its residual, zero at the gaps. Then

    Cov[r_m | rest] = C = (P_mm)⁻¹,     E[r_m | rest] = −C (P r)_m,

and the observed cells have the full Gaussian's density at the completed residual, times
√det(2π C). Only the small matrix P_mm is inverted. Rows with equally many gaps are handled side by
side, so that the elimination vectorises across rows.
"""

import math

import numpy as np

from multicond.kernels.jit import kernel
from multicond.models.mixture.moments import signed_responsibilities


@kernel
def _invert_in_place(matrices: np.ndarray) -> np.ndarray:
    """Invert positive definite ``matrices[:, :, i]`` (Gauss–Jordan); return log determinants."""
    size, _, n_rows = matrices.shape
    log_determinants, product = np.zeros(n_rows), np.ones(n_rows)
    factor = np.empty(n_rows)
    for pivot in range(size):
        for i in range(n_rows):
            product[i] *= matrices[pivot, pivot, i]
            factor[i] = 1 / matrices[pivot, pivot, i]
            matrices[pivot, pivot, i] = 1.0
        if pivot % 8 == 7 or pivot == size - 1:  # A log is slow: take one per eight pivots.
            for i in range(n_rows):
                log_determinants[i] += math.log(product[i])
                product[i] = 1.0
        for b in range(size):
            for i in range(n_rows):
                matrices[pivot, b, i] *= factor[i]
        for a in range(size):
            if a == pivot:
                continue
            for i in range(n_rows):
                factor[i] = matrices[a, pivot, i]
                matrices[a, pivot, i] = 0.0
            for b in range(size):
                target, source = matrices[a, b], matrices[pivot, b]
                for i in range(n_rows):
                    target[i] -= factor[i] * source[i]
    return log_determinants


@kernel
def complete_rows(
    rows: np.ndarray,
    gaps: np.ndarray,
    means: np.ndarray,
    precisions: np.ndarray,
    log_peaks: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return log p(observed cells, k), the completed residuals, and the gaps' covariances.

    Shapes: rows (n, D), gaps (n, m) of unsigned column indices; results (K, n), (K, n, D) and
    (K, m, m, n). ``log_peaks[k]`` is log p(x, k) at the component's mean.
    """
    (n_rows, n_gaps), (n_components, n_columns) = gaps.shape, means.shape
    scores = np.empty((n_components, n_rows))
    residuals = np.empty((n_components, n_rows, n_columns))
    covariances = np.empty((n_components, n_gaps, n_gaps, n_rows))
    for k in range(n_components):
        residual, covariance, precision = residuals[k], covariances[k], precisions[k]
        for i in range(n_rows):
            for d in range(n_columns):
                residual[i, d] = rows[i, d] - means[k, d] if rows[i, d] == rows[i, d] else 0.0
        scaled_residual = np.dot(residual, precision)
        for a in range(n_gaps):
            for b in range(n_gaps):
                for i in range(n_rows):
                    covariance[a, b, i] = precision[gaps[i, a], gaps[i, b]]
        log_determinants = _invert_in_place(covariance)
        for i in range(n_rows):
            for a in range(n_gaps):
                fill = 0.0
                for b in range(n_gaps):
                    fill -= covariance[a, b, i] * scaled_residual[i, gaps[i, b]]
                residual[i, gaps[i, a]] = fill
            # P times the completed residual is zero at the gaps, so this is its quadratic form.
            distance = 0.0
            for d in range(n_columns):
                distance += residual[i, d] * scaled_residual[i, d]
            volume = n_gaps * math.log(2 * math.pi) - log_determinants[i]
            scores[k, i] = log_peaks[k] + (volume - distance) / 2
    return scores, residuals, covariances


@kernel
def signed_residual_moments(
    rows: np.ndarray,
    gaps: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    with_label: float,
    without_label: float,
    means: np.ndarray,
    precisions: np.ndarray,
    log_peaks: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Return a signed pair of log marginals, and the expected sums of 1, r and r rᵀ."""
    (n_components, n_columns), n_gaps = means.shape, gaps.shape[1]
    counts, sums = np.zeros(n_components), np.zeros((n_components, n_columns))
    scatters = np.zeros((n_components, n_columns, n_columns))
    value = 0.0
    for block in range(len(blocks)):
        start, stop, first, end = blocks[block]
        low, high = (0, n_components) if without_label else (first, end)
        block_gaps = gaps[start:stop]
        shares, residuals, covariances = complete_rows(
            rows[start:stop], block_gaps, means[low:high], precisions[low:high], log_peaks[low:high]
        )
        value += signed_responsibilities(
            shares, first - low, end - low, weights[start:stop], with_label, without_label
        )
        weighted = np.empty((stop - start, n_columns))
        for k in range(high - low):
            total, scatter = sums[low + k], scatters[low + k]
            for i in range(stop - start):
                counts[low + k] += shares[k, i]
                for d in range(n_columns):
                    weighted[i, d] = shares[k, i] * residuals[k, i, d]
                    total[d] += weighted[i, d]
                for a in range(n_gaps):
                    for b in range(n_gaps):
                        scatter[block_gaps[i, a], block_gaps[i, b]] += (
                            shares[k, i] * covariances[k, a, b, i]
                        )
            increment = np.dot(weighted.T, residuals[k])
            for d in range(n_columns):
                for e in range(n_columns):
                    scatter[d, e] += increment[d, e]
    return value, counts, sums, scatters
