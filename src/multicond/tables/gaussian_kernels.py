"""Marginals of Gaussian components, for rows that each have their own gaps.

Components run along the last axis of every array, so each vector holds ``LANES`` of them. With
precision Λ, seen cells s and hidden cells h, only the block Λ_hh is factored:

    r_h = −Λ_hh⁻¹ Λ_hs r_s        Cov(x_h | x_s) = Λ_hh⁻¹
    log N(x_s) = ½ log|Λ| − ½ log|Λ_hh| − ½ rᵀ Λ r − ½ |s| log 2π

where r is x − μ, completed by its conditional mean r_h.
"""

import math

import numpy as np

from multicond.kernels.elementary import f32, log_lanes
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, splat, store

HALF_LOG_TWO_PI = f32(0.5 * math.log(2 * math.pi))


@step
def _partition(row: np.ndarray, seen: np.ndarray, hidden: np.ndarray) -> int:
    """List the positions of a row's numbers and of its NaNs, and return the count of NaNs."""
    n_hidden = 0
    for j in range(len(row)):
        hidden[n_hidden] = seen[j - n_hidden] = j
        n_hidden += row[j] != row[j]
    return n_hidden


@step
def _factor(
    precisions: np.ndarray,
    k: int,
    hidden: np.ndarray,
    n_hidden: int,
    lower: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Factor Λ_hh = L D Lᵀ. ``lower`` gets L below its diagonal, and 1/D on it."""
    size, _, width = precisions.shape
    for a in range(n_hidden):
        pivot = load(precisions, (hidden[a] * size + hidden[a]) * width + k)
        for b in range(a):
            entry = load(precisions, (hidden[a] * size + hidden[b]) * width + k)
            for c in range(b):
                entry = entry - load(scratch, c * LANES) * load(lower, (b * size + c) * LANES)
            ratio = entry * load(lower, (b * size + b) * LANES)
            store(scratch, b * LANES, entry)
            store(lower, (a * size + b) * LANES, ratio)
            pivot = pivot - entry * ratio
        store(lower, (a * size + a) * LANES, 1 / pivot)


@step
def _solve(lower: np.ndarray, first: int, n_hidden: int, vector: np.ndarray) -> None:
    """Replace a vector that is 0 before ``first`` by Λ_hh⁻¹ times it, from ``first`` on."""
    size = len(lower)
    for a in range(first + 1, n_hidden):
        entry = load(vector, a * LANES)
        for b in range(first, a):
            entry = entry - load(lower, (a * size + b) * LANES) * load(vector, b * LANES)
        store(vector, a * LANES, entry)
    for a in range(n_hidden - 1, first - 1, -1):
        entry = load(vector, a * LANES) * load(lower, (a * size + a) * LANES)
        for b in range(n_hidden - 1, a, -1):
            entry = entry - load(lower, (b * size + a) * LANES) * load(vector, b * LANES)
        store(vector, a * LANES, entry)


@step
def _invert_column(lower: np.ndarray, column: int, n_hidden: int, vector: np.ndarray) -> None:
    """Put a column of Λ_hh⁻¹, from its diagonal entry on, in ``vector``."""
    for a in range(column, n_hidden):
        store(vector, a * LANES, splat(f32(a == column)))
    _solve(lower, column, n_hidden, vector)


@kernel
def condition(
    values: np.ndarray, means: np.ndarray, precisions: np.ndarray, n_wanted: int, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Add log N(x_s) − ½ log|Λ| to ``scores``. Return r, and the first cells' variances.

    ``values`` is (n, d) with NaN for a hidden cell, ``means`` (d, K) and ``precisions`` (d, d, K).
    The results are (n, d, K) and (n, n_wanted, K). A seen cell has variance 0.
    """
    size, width = means.shape
    residuals = np.empty((len(values), size, width), np.float32)
    variances = np.zeros((len(values), n_wanted, width), np.float32)
    seen, hidden = np.empty(size, np.int64), np.empty(size, np.int64)
    lower = np.empty((size, size, LANES), np.float32)
    known, pulls = np.empty((size, LANES), np.float32), np.empty((size, LANES), np.float32)
    vector = np.empty((size, LANES), np.float32)
    for i in range(len(values)):
        n_hidden = _partition(values[i], seen, hidden)
        n_seen = size - n_hidden
        for k in range(0, width, LANES):
            half_square = splat(f32(0))
            for a in range(n_seen):
                residual = values[i, seen[a]] - load(means, seen[a] * width + k)
                store(known, a * LANES, residual)
                store(residuals, (i * size + seen[a]) * width + k, residual)
                row = seen[a] * size * width + k
                pull = load(precisions, row + seen[a] * width) * residual * 0.5
                for b in range(a):
                    pull += load(precisions, row + seen[b] * width) * load(known, b * LANES)
                half_square += pull * residual

            _factor(precisions, k, hidden, n_hidden, lower, vector)
            for a in range(n_hidden):
                row, pull = hidden[a] * size * width + k, splat(f32(0))
                for b in range(n_seen):
                    pull = pull - load(precisions, row + seen[b] * width) * load(known, b * LANES)
                store(pulls, a * LANES, pull)
                store(vector, a * LANES, pull)
            _solve(lower, 0, n_hidden, vector)
            for a in range(n_hidden):
                residual = load(vector, a * LANES)
                store(residuals, (i * size + hidden[a]) * width + k, residual)
                half_square = half_square - residual * load(pulls, a * LANES) * 0.5
                half_square = half_square - log_lanes(load(lower, (a * size + a) * LANES)) * 0.5
            score = load(scores, i * width + k) - half_square - f32(n_seen) * HALF_LOG_TWO_PI
            store(scores, i * width + k, score)

            for a in range(n_hidden):
                if hidden[a] < n_wanted:
                    _invert_column(lower, a, n_hidden, vector)
                    at = (i * n_wanted + hidden[a]) * width + k
                    store(variances, at, load(vector, a * LANES))
    return residuals, variances


@kernel
def gaussian_gradient(
    values: np.ndarray,
    precisions: np.ndarray,
    residuals: np.ndarray,
    by_scores: np.ndarray,
    by_means: np.ndarray,
    by_variances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return (u, M) such that the gradient is Λu by μ, and −M/2 by Λ. M is a lower triangle.

    The arguments are gradients by the results of ``condition``: the scores and, if they have any
    rows, the conditional mean and variance of cell 0, which must then be hidden. With C = Λ_hh⁻¹
    and c its first column, a row's score adds r to u and rrᵀ + C to M; its mean adds c to u and
    crᵀ + rcᵀ to M; and its variance adds 2ccᵀ to M.
    """
    size, _, width = precisions.shape
    first, second = np.zeros((size, width), np.float32), np.zeros_like(precisions)
    seen, hidden = np.empty(size, np.int64), np.empty(size, np.int64)
    lower = np.empty((size, size, LANES), np.float32)
    vector, known = np.empty((size, LANES), np.float32), np.empty((size, LANES), np.float32)
    for k in range(0, width, LANES):
        for i in range(len(values)):
            n_hidden = _partition(values[i], seen, hidden)
            weight = load(by_scores, i * width + k)
            for a in range(size):
                residual = load(residuals, (i * size + a) * width + k)
                store(known, a * LANES, residual)
                weighted = weight * residual
                store(first, a * width + k, load(first, a * width + k) + weighted)
                for b in range(a + 1):
                    at = (a * size + b) * width + k
                    store(second, at, load(second, at) + weighted * load(known, b * LANES))

            _factor(precisions, k, hidden, n_hidden, lower, vector)
            for b in range(n_hidden - 1, -1, -1):
                _invert_column(lower, b, n_hidden, vector)
                for a in range(b, n_hidden):
                    at = (hidden[a] * size + hidden[b]) * width + k
                    store(second, at, load(second, at) + weight * load(vector, a * LANES))

            if len(by_means):  # The loop above ends with c in `vector`.
                by_mean, by_variance = (
                    load(by_means, i * width + k),
                    load(by_variances, i * width + k),
                )
                for a in range(n_hidden):
                    pull, at = by_mean * load(vector, a * LANES), hidden[a] * width + k
                    store(first, at, load(first, at) + pull)
                    for b in range(size):
                        at = (max(hidden[a], b) * size + min(hidden[a], b)) * width + k
                        count = f32(1 + (b == hidden[a]))
                        store(second, at, load(second, at) + pull * load(known, b * LANES) * count)
                    pull = by_variance * load(vector, a * LANES) * 2
                    for b in range(a + 1):
                        at = (hidden[a] * size + hidden[b]) * width + k
                        store(second, at, load(second, at) + pull * load(vector, b * LANES))
    return first, second
