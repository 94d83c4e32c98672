"""Signed sufficient statistics of a Gaussian mixture, in one pass over blocks of rows.

A component's log density is linear in the features [1, x, products of x]. A block is therefore a
matrix product for the scores, a softmax, and a second product for the statistics.
"""

import numpy as np

from multicond.kernels.elementary import exp, log_double
from multicond.kernels.jit import kernel

SQUARES, SQUARES_AND_GAPS, PRODUCTS = range(3)
"""What follows [1, x] among the features: x², x² and a gap flag, or x_d x_e for e ≤ d."""
SMALL_PRODUCT = 1200
"""OpenBLAS computes a result with up to this many entries without first copying its factors."""


@kernel
def signed_responsibilities(
    scores: np.ndarray,
    first: int,
    end: int,
    weights: np.ndarray,
    with_label: float,
    without_label: float,
) -> float:
    """Return Σ_i w_i (with_label · log p(x_i, y_i) + without_label · log p(x_i)).

    ``scores[k, i]`` holds log p(x_i, k) and is replaced by the derivative with respect to it.
    The label y_i confines row i to the components from ``first`` up to ``end``.
    """
    # The label's components and the whole mixture have a peak each, so that neither sum can
    # underflow, and yet each score needs just one exponential.
    n_rows = len(weights)
    own_peak = scores[first].copy()
    for k in range(first + 1, end):
        for i in range(n_rows):
            own_peak[i] = scores[k, i] if scores[k, i] > own_peak[i] else own_peak[i]
    peak = own_peak.copy()
    for k in range(len(scores)):
        if not first <= k < end:
            for i in range(n_rows):
                peak[i] = scores[k, i] if scores[k, i] > peak[i] else peak[i]

    own, rest, values = np.zeros(n_rows), np.zeros(n_rows), np.empty(n_rows)
    for k in range(len(scores)):
        row = scores[k]
        shift, sums = (own_peak, own) if first <= k < end else (peak, rest)
        for i in range(n_rows):
            row[i] = exp(row[i] - shift[i])
            sums[i] += row[i]

    for i in range(n_rows):
        bridge = exp(own_peak[i] - peak[i])
        whole = rest[i] + bridge * own[i]
        log_joint, log_marginal = own_peak[i] + log_double(own[i]), peak[i] + log_double(whole)
        values[i] = weights[i] * (with_label * log_joint + without_label * log_marginal)
        rest[i] = weights[i] * without_label / whole
        own[i] = weights[i] * with_label / own[i] + bridge * rest[i]
    for k in range(len(scores)):
        row, scale = scores[k], own if first <= k < end else rest
        for i in range(n_rows):
            row[i] *= scale[i]
    return values.sum()


@kernel
def _fill_features(
    features: np.ndarray, values: np.ndarray, start: int, end: int, layout: int
) -> None:
    n_columns, n_rows = len(values), end - start
    features[0] = 1.0
    for d in range(n_columns):
        cells, linear = values[d, start:end], features[1 + d]
        for i in range(n_rows):
            linear[i] = cells[i] if cells[i] == cells[i] else 0.0
        if layout == SQUARES_AND_GAPS:
            gaps = features[1 + 2 * n_columns + d]
            for i in range(n_rows):
                gaps[i] = 0.0 if cells[i] == cells[i] else 1.0
    feature = 1 + n_columns
    for d in range(n_columns):
        for e in range(0 if layout == PRODUCTS else d, d + 1):
            left, right, product = features[1 + d], features[1 + e], features[feature]
            for i in range(n_rows):
                product[i] = left[i] * right[i]
            feature += 1


@kernel
def signed_moments(
    values: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    with_label: float,
    without_label: float,
    coefficients: np.ndarray,
    layout: int,
) -> tuple[float, np.ndarray]:
    """Return a signed pair of log marginals, and its gradient with respect to ``coefficients``.

    log p(x, k) is ``coefficients[k] @ features(x)``, so the gradient is the sum of the features
    under the signed responsibilities. Shapes: values (n_columns, n_rows), coefficients and
    gradient (n_components, n_features), blocks as from ``Rows.blocks``.
    """
    n_components, n_features = coefficients.shape
    moments = np.zeros((n_components, n_features))
    features = np.empty((n_features, 0))
    batch = 16 if 16 * n_features <= SMALL_PRODUCT else n_components
    value = 0.0
    for block in range(len(blocks)):
        start, stop, first, end = blocks[block]
        if features.shape[1] != stop - start:
            features = np.empty((n_features, stop - start))
        _fill_features(features, values, start, stop, layout)
        # Without log p(x), the components of other classes play no part.
        low, high = (0, n_components) if without_label else (first, end)
        scores = np.dot(coefficients[low:high], features)
        value += signed_responsibilities(
            scores, first - low, end - low, weights[start:stop], with_label, without_label
        )
        for top in range(0, high - low, batch):
            increment = np.dot(scores[top : top + batch], features.T)
            for k in range(len(increment)):
                total = moments[low + top + k]
                for feature in range(n_features):
                    total[feature] += increment[k, feature]
    return value, moments
