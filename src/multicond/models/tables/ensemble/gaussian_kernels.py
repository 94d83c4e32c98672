"""Marginals of Gaussian components, for rows that each have their own gaps.

Components run along the last axis of every array, so each vector holds ``LANES`` of them. With
precision Λ, seen cells s and hidden cells h, only the block Λ_hh is factored:

    r_h = −Λ_hh⁻¹ Λ_hs r_s        Cov(x_h | x_s) = Λ_hh⁻¹
    log N(x_s) = ½ log|Λ| − ½ log|Λ_hh| − ½ rᵀ Λ r − ½ |s| log 2π

where r is x − μ, completed by its conditional mean r_h. A *run* of neighbouring rows with the same
gaps shares one factorisation.
"""

import math
from typing import Any

import numpy as np

from multicond.kernels.elementary import f32, log_lanes
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, splat, store

HALF_LOG_TWO_PI = f32(0.5 * math.log(2 * math.pi))
TILE = 4
"""Rows are multiplied four at a time, which shares each load and hides the latency of each sum."""


@kernel
def _starts_a_run(values: np.ndarray) -> np.ndarray:
    """Return whether each row has different gaps from the one before, with a final extra True."""
    is_first = np.empty(len(values) + 1, np.bool_)
    is_first[0] = is_first[-1] = True
    for i in range(1, len(values)):
        differs = False
        for j in range(values.shape[1]):
            differs |= np.isnan(values[i, j]) != np.isnan(values[i - 1, j])
        is_first[i] = differs
    return is_first


@step
def _list_hidden(values: np.ndarray, row: int, hidden: np.ndarray) -> int:
    """List the positions of a row's NaNs, and return their count."""
    n_hidden = 0
    for j in range(values.shape[1]):
        hidden[n_hidden] = j
        n_hidden += np.isnan(values[row, j])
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


@step
def _centre(values: np.ndarray, first: int, means: np.ndarray, k: int, centred: np.ndarray) -> None:
    """Write x − μ, or 0 for a hidden cell, for a tile of rows. The last row fills a short tile."""
    size, width = means.shape
    for row in range(TILE):
        i = min(first + row, len(values) - 1)
        for a in range(size):
            is_seen = not np.isnan(values[i, a])
            residual = (values[i, a] if is_seen else f32(0)) - load(means, a * width + k)
            store(centred, (a * TILE + row) * LANES, residual * f32(is_seen))


@step
def _multiply(precisions: np.ndarray, k: int, centred: np.ndarray, scaled: np.ndarray) -> None:
    """Write Λ times each row of a tile into ``scaled``."""
    size, _, width = precisions.shape
    for a in range(size):
        first = second = third = fourth = splat(f32(0))
        for b in range(size):
            entry, at = load(precisions, (a * size + b) * width + k), b * TILE * LANES
            first += entry * load(centred, at)
            second += entry * load(centred, at + LANES)
            third += entry * load(centred, at + 2 * LANES)
            fourth += entry * load(centred, at + 3 * LANES)
        at = a * TILE * LANES
        store(scaled, at, first)
        store(scaled, at + LANES, second)
        store(scaled, at + 2 * LANES, third)
        store(scaled, at + 3 * LANES, fourth)


@kernel
def condition(
    values: np.ndarray, means: np.ndarray, precisions: np.ndarray, n_wanted: int, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add log N(x_s) − ½ log|Λ| to ``scores``. Return r, and the first cells' conditional moments.

    ``values`` is (n, d) with NaN for a hidden cell, ``means`` (d, K) and ``precisions`` (d, d, K).
    r is (n, d, K), and the means and variances are (n, n_wanted, K). A seen cell has variance 0.
    """
    n_rows, (size, width) = len(values), means.shape
    residuals = np.empty((n_rows, size, width), np.float32)
    wanted_means = np.empty((n_rows, n_wanted, width), np.float32)
    wanted_variances = np.empty((n_rows, n_wanted, width), np.float32)
    centred = np.empty((size, TILE, LANES), np.float32)
    scaled, lower = np.empty_like(centred), np.empty((size, size, LANES), np.float32)
    vector, variances = np.empty((size, LANES), np.float32), np.empty((size, LANES), np.float32)
    is_first, hidden = _starts_a_run(values), np.empty(size, np.int64)
    for k in range(0, width if size else 0, LANES):
        n_hidden, constant = 0, splat(f32(0))
        for i in range(n_rows):
            if i % TILE == 0:
                _centre(values, i, means, k, centred)
                _multiply(precisions, k, centred, scaled)
            if is_first[i]:
                n_hidden = _list_hidden(values, i, hidden)
                _factor(precisions, k, hidden, n_hidden, lower, vector)
                constant = splat(f32(n_hidden - size) * HALF_LOG_TWO_PI)
                for a in range(n_wanted):
                    store(variances, a * LANES, splat(f32(0)))
                for a in range(n_hidden):
                    constant += log_lanes(load(lower, (a * size + a) * LANES)) * 0.5
                    if hidden[a] < n_wanted:
                        _invert_column(lower, a, n_hidden, vector)
                        store(variances, hidden[a] * LANES, load(vector, a * LANES))

            square, row = splat(f32(0)), i % TILE
            for a in range(size):
                residual = load(centred, (a * TILE + row) * LANES)
                store(residuals, (i * size + a) * width + k, residual)
                square += residual * load(scaled, (a * TILE + row) * LANES)
            for a in range(n_hidden):
                store(vector, a * LANES, 0 - load(scaled, (hidden[a] * TILE + row) * LANES))
            _solve(lower, 0, n_hidden, vector)
            for a in range(n_hidden):
                residual = load(vector, a * LANES)
                store(residuals, (i * size + hidden[a]) * width + k, residual)
                square += residual * load(scaled, (hidden[a] * TILE + row) * LANES)
            store(scores, i * width + k, load(scores, i * width + k) + constant - square * 0.5)

            for a in range(n_wanted):
                mean = load(means, a * width + k) + load(residuals, (i * size + a) * width + k)
                store(wanted_means, (i * n_wanted + a) * width + k, mean)
                store(wanted_variances, (i * n_wanted + a) * width + k, load(variances, a * LANES))
    return residuals, wanted_means, wanted_variances


@step
def _add(array: np.ndarray, at: int, amount: Any) -> None:
    store(array, at, load(array, at) + amount)


@kernel
def _weighted_moments(residuals: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Σ w r and the lower triangle of Σ w rrᵀ, over the rows."""
    n_rows, size, width = residuals.shape
    sums, products = np.zeros((size, width), np.float32), np.zeros((size, size, width), np.float32)
    plain = np.empty((size, TILE, LANES), np.float32)
    weighted = np.empty_like(plain)
    for k in range(0, width, LANES):
        for start in range(0, n_rows, TILE):
            for row in range(TILE):
                i = min(start + row, n_rows - 1)
                weight = load(weights, i * width + k) * f32(start + row < n_rows)
                for a in range(size):
                    residual = load(residuals, (i * size + a) * width + k)
                    store(plain, (a * TILE + row) * LANES, residual)
                    store(weighted, (a * TILE + row) * LANES, residual * weight)
            for a in range(size):
                at = a * TILE * LANES
                first, second = load(weighted, at), load(weighted, at + LANES)
                third, fourth = load(weighted, at + 2 * LANES), load(weighted, at + 3 * LANES)
                _add(sums, a * width + k, first + second + third + fourth)
                for b in range(a + 1):
                    at = b * TILE * LANES
                    product = first * load(plain, at) + second * load(plain, at + LANES)
                    product += third * load(plain, at + 2 * LANES)
                    product += fourth * load(plain, at + 3 * LANES)
                    _add(products, (a * size + b) * width + k, product)
    return sums, products


@kernel
def gaussian_gradient(
    values: np.ndarray,
    precisions: np.ndarray,
    residuals: np.ndarray,
    by_scores: np.ndarray,
    by_means: np.ndarray,
    by_variances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return u and the lower triangle of M, where the gradient in μ is Λu and that in Λ is −M/2.

    The ``by_`` arguments are gradients with respect to the results of ``condition``: the scores,
    and the conditional mean and variance of cell 0, which must be hidden. The last two have no rows
    if there is no numeric target.

    Let C = Λ_hh⁻¹, with first column c. A row's score adds r to u, and rrᵀ + C to M. Its mean adds
    c to u, and crᵀ + rcᵀ to M. Its variance adds 2ccᵀ to M.
    """
    size, _, width = precisions.shape
    first, second = _weighted_moments(residuals, by_scores)
    lower = np.empty((size, size, LANES), np.float32)
    vector, residual_sums = np.empty((size, LANES), np.float32), np.zeros((size, LANES), np.float32)
    is_first, hidden = _starts_a_run(values), np.empty(size, np.int64)
    for k in range(0, width, LANES):
        by_score = by_mean = by_variance = splat(f32(0))
        for i in range(len(values)):  # C and c are the same throughout a run, so sum over it first.
            by_score += load(by_scores, i * width + k)
            if len(by_means):
                own = load(by_means, i * width + k)
                by_mean, by_variance = (
                    by_mean + own,
                    by_variance + load(by_variances, i * width + k),
                )
                for a in range(size):
                    _add(
                        residual_sums, a * LANES, own * load(residuals, (i * size + a) * width + k)
                    )
            if not is_first[i + 1]:
                continue

            n_hidden = _list_hidden(values, i, hidden)
            _factor(precisions, k, hidden, n_hidden, lower, vector)
            for b in range(n_hidden - 1, -1, -1):
                _invert_column(lower, b, n_hidden, vector)
                for a in range(b, n_hidden):
                    at = (hidden[a] * size + hidden[b]) * width + k
                    _add(second, at, by_score * load(vector, a * LANES))
            if len(by_means):  # The loop above ends with c in `vector`.
                for a in range(n_hidden):
                    entry = load(vector, a * LANES)
                    _add(first, hidden[a] * width + k, by_mean * entry)
                    for b in range(size):
                        at = (max(hidden[a], b) * size + min(hidden[a], b)) * width + k
                        n_times = f32(2) if b == hidden[a] else f32(1)  # crᵀ + rcᵀ
                        _add(second, at, entry * load(residual_sums, b * LANES) * n_times)
                    for b in range(a + 1):
                        at = (hidden[a] * size + hidden[b]) * width + k
                        _add(second, at, by_variance * entry * load(vector, b * LANES) * 2)
                for a in range(size):
                    store(residual_sums, a * LANES, splat(f32(0)))
            by_score = by_mean = by_variance = splat(f32(0))
    return first, second
