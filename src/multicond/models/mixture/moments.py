"""Signed sufficient statistics of a Gaussian mixture, in one pass over blocks of rows.

A component's log density is linear in the features [1, x, products of x]. A block is therefore a
matrix product for the scores, a softmax, and a second product for the statistics.
"""

import numpy as np

from multicond.kernels.dense import product, set_row_to_product
from multicond.kernels.elementary import exp, log_double
from multicond.kernels.intrinsics import prefetch
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, larger, load, store

SQUARES, SQUARES_AND_GAPS, PRODUCTS = range(3)
"""What follows [1, x] among the features: x², x² and a gap flag, or x_d x_e for e ≤ d."""
SMALL_PRODUCT = 1200
"""OpenBLAS computes a result with up to this many entries without first copying its factors."""
LARGE_TABLE = 20_000
"""Smaller tables always use BLAS: a second kernel would take longer to compile than it saves."""
TILE_ROWS = 5 * LANES
"""An odd number of cache lines, so that a tile's features do not evict one another."""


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
    # There are two log-sum-exps: over the label's own components, and over all. Each subtracts its
    # own maximum, so that neither can underflow, and yet each score needs just one exponential.
    n_rows = len(weights)
    own_peak, peak = np.empty(n_rows), np.empty(n_rows)
    for i in range(n_rows):
        own_peak[i] = scores[first, i]
    for k in range(first + 1, end):
        for i in range(n_rows):
            own_peak[i] = scores[k, i] if scores[k, i] > own_peak[i] else own_peak[i]
    for i in range(n_rows):
        peak[i] = own_peak[i]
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
        rescale = exp(own_peak[i] - peak[i])
        whole = rest[i] + rescale * own[i]
        log_joint, log_marginal = own_peak[i] + log_double(own[i]), peak[i] + log_double(whole)
        values[i] = weights[i] * (with_label * log_joint + without_label * log_marginal)
        rest[i] = weights[i] * without_label / whole
        own[i] = weights[i] * with_label / own[i] + rescale * rest[i]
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
    for i in range(n_rows):
        features[0, i] = 1.0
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
        # There are too many columns for the processor to foresee which cells come next.
        for ahead in range(end, end + n_rows, LANES):
            prefetch(values, d * values.shape[1] + ahead)
        linear = features[1 + d]
        for e in range(0 if layout == PRODUCTS else d, d + 1):
            set_row_to_product(features, feature, features, 1 + e, linear, 1.0)
            feature += 1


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
    # Without log p(x), a row needs only its own class's components. BLAS is slow for so few.
    if without_label or len(weights) < LARGE_TABLE:
        return _moments_by_blas(
            values, weights, blocks, with_label, without_label, coefficients, layout
        )
    moments, value = np.zeros(coefficients.shape), 0.0
    for run in np.split(blocks, 1 + np.flatnonzero(np.diff(blocks[:, 2:], axis=0).any(axis=1))):
        (start, _, first, end), stop = run[0], run[-1, 1]
        # Components with one covariance, as at the start or if tied, differ in the linear features
        # alone. The others do not affect the responsibilities, and add to the value as one sum.
        own, n_linear = coefficients[first:end], 1 + len(values)
        is_tied = (own[:, n_linear:] == own[0, n_linear:]).all()
        n_scored = n_linear if is_tied else own.shape[1]
        part, transposed = _class_moments(
            values, weights, start, stop, with_label, own, n_scored, layout
        )
        value += part + own[0, n_scored:] @ transposed[n_scored:].sum(axis=1)
        moments[first:end] += transposed.T[: end - first]
    return value, moments


@kernel
def _moments_by_blas(
    values: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    with_label: float,
    without_label: float,
    coefficients: np.ndarray,
    layout: int,
) -> tuple[float, np.ndarray]:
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
        scores = product(coefficients[low:high], features)
        value += signed_responsibilities(
            scores, first - low, end - low, weights[start:stop], with_label, without_label
        )
        for top in range(0, high - low, batch):
            increment = product(scores[top : top + batch], features.T)
            for k in range(len(increment)):
                total = moments[low + top + k]
                for feature in range(n_features):
                    total[feature] += increment[k, feature]
    return value, moments


@kernel
def _class_moments(
    values: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
    with_label: float,
    coefficients: np.ndarray,
    n_scored: int,
    layout: int,
) -> tuple[float, np.ndarray]:
    """Return the value and the transposed, padded moments of one class's rows and components.

    The scores, and so the value, leave out all but the first ``n_scored`` features.
    """
    n_components, n_features = coefficients.shape
    width = -(-n_components // LANES) * LANES
    features, scores = np.zeros((n_features, TILE_ROWS)), np.zeros((n_components, TILE_ROWS))
    shares, moments = np.zeros((TILE_ROWS, width)), np.zeros((n_features, width))
    peaks, sums, value = np.empty(TILE_ROWS), np.empty(TILE_ROWS), 0.0
    for top in range(start, stop, TILE_ROWS):
        end = min(top + TILE_ROWS, stop)
        _fill_features(features, values, top, end, layout)
        _multiply_and_add(scores, 0.0, coefficients, features[:n_scored])
        _exponentiate(scores, peaks, sums)
        own_weights = weights[top:end]
        for i in range(end - top):
            value += own_weights[i] * (peaks[i] + log_double(sums[i]))
        for i in range(end - top):
            sums[i] = with_label * own_weights[i] / sums[i]
        for k in range(n_components):
            for i in range(end - top):
                shares[i, k] = scores[k, i] * sums[i]
        _multiply_and_add(moments, 1.0, features, shares[: end - top])
    return with_label * value, moments


@kernel
def _exponentiate(scores: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    """Replace a tile's scores by exp(score − peak), and store each row's peak and their sum."""
    cells = scores.reshape(-1)
    for lane in range(0, TILE_ROWS, LANES):
        peak = load(cells, lane)
        for k in range(1, len(scores)):
            peak = larger(peak, load(cells, k * TILE_ROWS + lane))
        for k in range(len(scores)):
            store(cells, k * TILE_ROWS + lane, load(cells, k * TILE_ROWS + lane) - peak)
        store(peaks, lane, peak)
    for i in range(len(cells)):
        cells[i] = exp(cells[i])
    for lane in range(0, TILE_ROWS, LANES):
        total = load(cells, lane)
        for k in range(1, len(scores)):
            total += load(cells, k * TILE_ROWS + lane)
        store(sums, lane, total)


@kernel
def _multiply_and_add(result: np.ndarray, kept: float, left: np.ndarray, right: np.ndarray) -> None:
    """Do ``result = kept * result + left[:, :len(right)] @ right``, on rows of whole vectors.

    BLAS first copies both factors, which takes longer than multiplying them when one has only a
    class's few components. Four rows of sums stay in registers; the last row repeats to fill them.
    """
    width, last = right.shape[1], len(left) - 1
    for lane in range(0, width, LANES):
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = kept * load(result, a * width + lane)
            sum_b = kept * load(result, b * width + lane)
            sum_c = kept * load(result, c * width + lane)
            sum_d = kept * load(result, d * width + lane)
            row_a, row_b, row_c, row_d = left[a], left[b], left[c], left[d]
            for inner in range(len(right)):
                vector = load(right, inner * width + lane)
                sum_a += row_a[inner] * vector
                sum_b += row_b[inner] * vector
                sum_c += row_c[inner] * vector
                sum_d += row_d[inner] * vector
            store(result, a * width + lane, sum_a)
            store(result, b * width + lane, sum_b)
            store(result, c * width + lane, sum_c)
            store(result, d * width + lane, sum_d)
