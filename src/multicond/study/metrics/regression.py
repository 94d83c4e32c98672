"""Metrics of regressors, in the units of their target."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from multicond.study.metrics.base import Statistic, mean_of, metric, ratio_of
from multicond.study.protocol.masking import MISSING_SHARES, hide_cells
from multicond.study.protocol.trial import Trial

RMSE = "root mean squared error"
INTERVAL = [0.05, 0.95]
CRPS_LEVELS = (np.arange(20) + 0.5) / 20


def _root_mean_square(
    trial: Trial, predictions: Iterable[np.ndarray]
) -> Callable[[np.ndarray], np.ndarray]:
    mean_square = mean_of(
        np.column_stack([(predicted - trial.test.y) ** 2 for predicted in predictions])
    )
    return lambda weights: np.sqrt(mean_square(weights))


@metric(RMSE, higher_is_better=False, target="numbers")
def rmse(trial: Trial) -> Statistic:
    return Statistic(_root_mean_square(trial, [trial.predictions]))


@metric("predictive R²", higher_is_better=True, target="numbers")
def r2(trial: Trial) -> Statistic:
    """The coefficient of determination on the test rows, which Zhu and Xing call predictive R²."""
    y = trial.test.y
    squared_errors = (trial.predictions - y) ** 2

    def explained(weights: np.ndarray) -> np.ndarray:
        centred = y - (weights @ y / weights.sum(axis=1))[:, None]
        return (1 - weights @ squared_errors / (weights * centred**2).sum(axis=1))[:, None]

    return Statistic(explained)


@metric("mean absolute error", higher_is_better=False, target="numbers")
def mae(trial: Trial) -> np.ndarray:
    return np.abs(trial.predictions - trial.test.y)


@metric(RMSE, higher_is_better=False, target="numbers", x_name="share_of_cells_missing")
def rmse_with_gaps(trial: Trial) -> Statistic:
    predictions = map(trial.final.predict, trial.gappy_inputs())
    return Statistic(_root_mean_square(trial, predictions), MISSING_SHARES)


@metric(RMSE, higher_is_better=False, target="numbers", x_name="share_of_words_missing")
def rmse_without_words(trial: Trial) -> Statistic:
    counts = trial.model[0].transform(trial.test.X)
    thinned = (hide_cells(counts, share, trial.seed) for share in MISSING_SHARES)
    predictions = map(trial.model[1:].predict, thinned)
    return Statistic(_root_mean_square(trial, predictions), MISSING_SHARES)


metric_of_quantiles = partial(metric, needs="predict_quantiles", target="numbers")


def _is_covered(trial: Trial, X: Any) -> np.ndarray:
    low, high = trial.final.predict_quantiles(X, INTERVAL).T
    return (low <= trial.test.y) & (trial.test.y <= high)


@metric_of_quantiles("coverage of 90% intervals", higher_is_better=None)
def coverage(trial: Trial) -> np.ndarray:
    return _is_covered(trial, trial.inputs)


@metric_of_quantiles(
    "coverage of 90% intervals", higher_is_better=None, x_name="share_of_cells_missing"
)
def coverage_with_gaps(trial: Trial) -> Statistic:
    is_covered = [_is_covered(trial, X) for X in trial.gappy_inputs()]
    return Statistic(mean_of(np.column_stack(is_covered)), MISSING_SHARES)


@metric_of_quantiles("width of 90% intervals", higher_is_better=False)
def width(trial: Trial) -> np.ndarray:
    return np.ptp(trial.final.predict_quantiles(trial.inputs, INTERVAL), axis=1)


@metric_of_quantiles("relative CRPS", higher_is_better=False)
def crps(trial: Trial) -> Statistic:
    """The continuous ranked probability score, over that of the training targets' quantiles.

    The score is twice the mean pinball loss over the levels.
    """

    def pinball(quantiles: np.ndarray) -> np.ndarray:
        errors = trial.test.y[:, None] - quantiles
        return np.mean(errors * (CRPS_LEVELS - (errors < 0)), axis=1)

    ours = trial.final.predict_quantiles(trial.inputs, CRPS_LEVELS)
    return Statistic(ratio_of(pinball(ours), pinball(np.nanquantile(trial.train.y, CRPS_LEVELS))))
