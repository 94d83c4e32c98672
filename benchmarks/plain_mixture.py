"""The multi-conditional objective in plain NumPy, as a peer for the compiled one."""

import numpy as np
from scipy.special import log_softmax


def diagonal_multi_objective(
    point: np.ndarray, X: np.ndarray, owned: np.ndarray, penalty: float, floor: float
) -> tuple[float, np.ndarray]:
    """Return the mean of (log p(y|x) + log p(x|y))/2 less the ridge, and its gradient.

    ``owned[i, k]`` says whether component k belongs to the class of row i. The point holds the
    logits, the means, and the logarithms of the variances less ``floor``.
    """
    (n_rows, n_columns), n_components = X.shape, owned.shape[1]
    log_weights = log_softmax(point[:n_components])
    means, log_excess = point[n_components:].reshape(2, n_components, n_columns)
    variances = floor + np.exp(log_excess)
    constants = (means**2 / variances + np.log(2 * np.pi * variances)).sum(axis=1)
    log_joint = log_weights + X @ (means / variances).T - (X**2 @ (1 / variances).T + constants) / 2

    value, shares = 0.0, []
    for sign, scores in (
        (1, np.where(owned, log_joint, -np.inf)),
        (-0.5, log_joint),
        (-0.5, np.where(owned, log_weights, -np.inf)),
    ):
        peak = scores.max(axis=1, keepdims=True)
        unnormalised = np.exp(scores - peak)
        total = unnormalised.sum(axis=1, keepdims=True)
        value += sign * (peak + np.log(total)).mean()
        shares.append(sign * unnormalised / total / n_rows)

    signed = shares[0] + shares[1]
    counts, sums, squares = signed.sum(axis=0)[:, None], signed.T @ X, signed.T @ X**2
    scatter = squares - 2 * means * sums + counts * means**2
    by_log_weight = counts[:, 0] + shares[2].sum(axis=0)
    by_variance = (scatter / variances - counts) / (2 * variances) + penalty / variances**2
    gradient = [
        by_log_weight - np.exp(log_weights) * by_log_weight.sum(),
        ((sums - counts * means) / variances).ravel(),
        (by_variance * np.exp(log_excess)).ravel(),
    ]
    return value - penalty * (1 / variances).sum(), np.concatenate(gradient)
