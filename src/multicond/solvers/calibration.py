"""Probabilities for models that have only scores, by temperature scaling on held-out examples."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

MAX_FOLDS = 5
SEARCH_FACTOR = 30.0
"""The temperature is sought within this factor of a first guess, on either side."""


def held_out_folds(
    n_examples: int,
    fraction: float,
    enough: int,
    random: np.random.Generator,
    classes: np.ndarray | None = None,
) -> list[np.ndarray]:
    """Return up to five disjoint sets of indices, with up to ``enough`` examples in all.

    Each set holds about ``fraction`` of the examples, but never all of them. If ``classes`` is
    given, the sets are stratified by it.
    """
    size = min(int(np.ceil(fraction * n_examples)), enough, n_examples - 1)
    if size == 0:
        return []
    order = random.permutation(n_examples)
    if classes is not None:  # Spread each class evenly along the order.
        by_class = pd.Series(order).groupby(classes[order])
        places = (by_class.cumcount() + 0.5) / by_class.transform("size")
        order = order[np.argsort(places.to_numpy(), kind="stable")]
    order = order[: size * min(MAX_FOLDS, enough // size)]
    return [np.sort(order[start : start + size]) for start in range(0, len(order), size)]


def fit_temperature(
    probabilities_at: Callable[[float], np.ndarray], truth: np.ndarray, guess: float
) -> float:
    """Return the temperature at which the probabilities have the least Brier score.

    Log-loss would let a few confident mistakes soften all the other predictions. As in Platt
    scaling, one example's worth of the target is spread over all the labels, so the temperature
    stays above zero when every held-out example is right.
    """
    smoothing = 1 / (len(truth) + 1)

    def loss(log_temperature: float) -> float:
        probabilities = probabilities_at(np.exp(log_temperature))
        errors = probabilities - smoothing / probabilities.shape[1]
        errors[np.arange(len(truth)), truth] -= 1 - smoothing
        return np.vdot(errors, errors)

    bounds = np.log([guess / SEARCH_FACTOR, guess * SEARCH_FACTOR])
    return float(np.exp(minimize_scalar(loss, bounds=bounds, options={"xatol": 0.02}).x))
