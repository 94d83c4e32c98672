"""A row's terms of the objective, and their gradients, from its components' scores.

With s_k = log p(k, seen cells), a row contributes a signed sum of two marginals:

    with_target · log p(seen cells, y) + without_target · log p(seen cells)

The gradient of each log-marginal with respect to the scores is its vector of responsibilities.
"""

import numpy as np

from multicond.kernels.elementary import exp, f32, log_lanes, log_single
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, larger, largest, load, splat, store, total
from multicond.models.tables.ensemble.gaussian_kernels import HALF_LOG_TWO_PI

LOWEST = f32(-1e30)


@step
def _softmax(scores: np.ndarray, row: int) -> float:
    """Replace one row by its softmax, and return its log-sum-exp."""
    start, stop = row * scores.shape[1], (row + 1) * scores.shape[1]
    peaks = load(scores, start)
    for at in range(start + LANES, stop, LANES):
        peaks = larger(peaks, load(scores, at))
    peak, sums = largest(peaks), splat(f32(0))
    for at in range(start, stop, LANES):
        odds = exp(load(scores, at) - peak)
        store(scores, at, odds)
        sums += odds
    scale = f32(1) / total(sums)
    for at in range(start, stop, LANES):
        store(scores, at, load(scores, at) * scale)
    return peak - log_single(scale)


@kernel
def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """Replace the scores by responsibilities, and return each row's log-sum-exp."""
    marginals = np.empty(len(scores), np.float32)
    for i in range(len(scores)):
        marginals[i] = _softmax(scores, i)
    return marginals


def indicators(groups: np.ndarray) -> np.ndarray:
    """Return a matrix with a row for each group, which marks its components with 1."""
    return (np.arange(groups.max() + 1)[:, None] == groups).astype(np.float32)


@kernel
def class_terms(
    scores: np.ndarray, labels: np.ndarray, owners: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Replace the scores by their gradient, and return each row's log p(y | seen cells).

    ``weights`` begins with the columns (with_target, without_target). The true class's components
    are shifted by their own maximum, so that they cannot underflow however unlikely that class is.
    """
    width, n_classes = scores.shape[1], 0
    for k in range(width):
        n_classes = max(n_classes, owners[k] + 1)
    ownership = np.empty((n_classes, width), np.float32)
    log_ownership = np.empty_like(ownership)
    for label in range(n_classes):
        for k in range(width):
            owns = owners[k] == label
            ownership[label, k], log_ownership[label, k] = owns, f32(0) if owns else LOWEST
    conditionals = np.empty(len(scores), np.float32)
    for i in range(len(scores)):
        row, own_row = i * width, labels[i] * width
        peaks = own_peaks = splat(LOWEST)
        for k in range(0, width, LANES):
            score = load(scores, row + k)
            peaks = larger(peaks, score)
            own_peaks = larger(own_peaks, score + load(log_ownership, own_row + k))
        peak, own_peak = largest(peaks), largest(own_peaks)
        own_sums = other_sums = splat(f32(0))
        for k in range(0, width, LANES):
            is_own = load(ownership, own_row + k)
            odds = exp(load(scores, row + k) - (is_own * own_peak + (1 - is_own) * peak))
            store(scores, row + k, odds)
            own_sums, other_sums = own_sums + is_own * odds, other_sums + (1 - is_own) * odds
        own_sum, own_scale = total(own_sums), exp(own_peak - peak)
        inverse = f32(1) / (own_sum * own_scale + total(other_sums))
        conditionals[i] = own_peak - peak + log_single(own_sum * inverse)
        by_other = weights[i, 1] * inverse
        more_if_own = weights[i, 0] / own_sum - by_other + by_other * own_scale
        for k in range(0, width, LANES):
            factor = by_other + load(ownership, own_row + k) * more_if_own
            store(scores, row + k, load(scores, row + k) * factor)
    return conditionals


@kernel
def number_terms(
    scores: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Replace the first three arguments by their gradients, and return each row's E[y] − y.

    In component k the target is N(means_k, variances_k). ``weights`` has a third column, for the
    term −(E[y | seen cells] − y)² / 2.
    """
    width = scores.shape[1]
    joint, errors = np.empty((1, width), np.float32), np.empty(len(scores), np.float32)
    for i in range(len(scores)):
        for k in range(0, width, LANES):
            at = i * width + k
            residual, variance = targets[i] - load(means, at), load(variances, at)
            energy = (residual * residual / variance + log_lanes(variance)) * 0.5 + HALF_LOG_TWO_PI
            store(joint, k, load(scores, at) - energy)  # adds log N(y; mean, variance)
        _softmax(joint, 0)
        _softmax(scores, i)
        sums = splat(f32(0))
        for at in range(i * width, (i + 1) * width, LANES):
            sums += load(scores, at) * load(means, at)
        expected = total(sums)
        errors[i] = expected - targets[i]
        by_expected = -weights[i, 2] * errors[i]
        for k in range(0, width, LANES):
            at = i * width + k
            share, mean, precision = load(scores, at), load(means, at), 1 / load(variances, at)
            posterior, slope = load(joint, k) * weights[i, 0], (targets[i] - mean) * precision
            store(scores, at, posterior + share * (weights[i, 1] + (mean - expected) * by_expected))
            store(means, at, posterior * slope + share * by_expected)
            store(variances, at, posterior * (slope * slope - precision) * 0.5)
    return errors
