"""Sparse least squares, by adding one regressor at a time."""

import numpy as np

MIN_NEW_SHARE = 1e-6
"""A feature is skipped if the chosen ones leave less than this share of its sum of squares."""
EXACT = 1e-12
"""The search ends once this share of the response's sum of squares is left."""


def forward_selection(
    features: np.ndarray, response: np.ndarray, min_f_statistic: float, max_chosen: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the chosen features, and their least-squares coefficients.

    ``features`` has a row for each feature. They and the response must be centred. Each step takes
    the feature that lowers the residual sum of squares most, while its F statistic is high enough.
    The steps are those of a pivoted Cholesky factorisation of the features' Gram matrix.
    """
    sizes = np.einsum("pn,pn->p", features, features)
    unexplained, crosses = sizes.copy(), features @ response
    total = left = response @ response
    max_chosen = min(max_chosen, len(features), len(response) // 3)
    factor, projections, chosen = np.zeros((max_chosen, len(features))), [], list[int]()
    for k in range(max_chosen):
        is_new = unexplained > MIN_NEW_SHARE * sizes
        gains = crosses**2 / np.where(is_new, unexplained, np.inf)
        best = int(gains.argmax())
        variance = (left - gains[best]) / (len(response) - k - 2 or 1)
        if left <= EXACT * total or gains[best] <= max(min_f_statistic * variance, 0):
            break
        length = np.sqrt(unexplained[best])
        factor[k] = (features @ features[best] - factor[:k, best] @ factor[:k]) / length
        projections.append(crosses[best] / length)
        crosses -= factor[k] * projections[-1]
        unexplained -= factor[k] ** 2
        left -= gains[best]
        chosen.append(best)
    return np.array(chosen, np.int64), np.linalg.solve(factor[: len(chosen), chosen], projections)
