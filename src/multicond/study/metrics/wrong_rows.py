"""Metrics of how a method ranks the rows in which a cell or a label was made wrong."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from multicond.study.metrics.base import Statistic, metric
from multicond.study.protocol.trial import Trial

RANKING_METHODS = "surprise", "score_samples"


@lru_cache(maxsize=1)
def _oddest_first(trial: Trial) -> np.ndarray:
    """Order the rows by their largest ``surprise``, or else by ``score_samples``."""
    if not hasattr(trial.final, "surprise"):
        return np.argsort(trial.final.score_samples(trial.inputs), kind="stable")
    labels = trial.test.y if is_classifier(trial.final) or is_regressor(trial.final) else None
    surprise = pd.DataFrame(trial.final.surprise(trial.inputs, labels))
    return np.argsort(-surprise.max(axis=1).to_numpy(), kind="stable")


def _of_ranking(
    trial: Trial, score: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Iterator[Statistic]:
    """Yield the mean of a score over the wrong rows, if there are any.

    ``score`` is given the running weight of the wrong rows, and of all rows, down the ranking.
    """
    if (clean := trial.test.clean) is None:
        return
    X, truth = pd.DataFrame(trial.test.X), pd.DataFrame(clean.X)
    is_wrong = (X.ne(truth) & X.notna()).any(axis=1).to_numpy() | (trial.test.y != clean.y)

    def mean(weights: np.ndarray) -> np.ndarray:
        weights = weights[:, order]
        wrong = weights * is_wrong[order]
        with np.errstate(invalid="ignore"):  # A resample may lack the first rows, or any wrong one.
            scores = np.nan_to_num(score(wrong.cumsum(axis=1), weights.cumsum(axis=1)))
            return ((wrong * scores).sum(axis=1) / wrong.sum(axis=1))[:, None]

    if is_wrong.any():
        order = _oddest_first(trial)
        yield Statistic(mean)


@metric("average precision of wrong rows", higher_is_better=True, needs=RANKING_METHODS)
def wrong_row_precision(trial: Trial) -> Iterator[Statistic]:
    return _of_ranking(trial, lambda n_wrong, rank: n_wrong / rank)


@metric("wrong rows found", higher_is_better=True, needs=RANKING_METHODS)
def wrong_row_recall(trial: Trial) -> Iterator[Statistic]:
    """The share that is found by checking twice as many rows as are wrong."""
    return _of_ranking(trial, lambda n_wrong, rank: 1.0 * (rank <= 2 * n_wrong[:, -1:]))
