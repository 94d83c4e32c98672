"""Metrics of the importance that a model gives to its columns."""

from collections.abc import Iterator

from multicond.study.metrics.base import Statistic, constant, metric
from multicond.study.protocol.trial import Trial


@metric("importance of the random codes", higher_is_better=False, needs="feature_importances_")
def importance_of_codes(trial: Trial) -> Iterator[Statistic]:
    """The total importance of the columns that ``damage.codes`` added, which are the last."""
    importances = trial.final.feature_importances_
    if trial.train.clean is not None and len(importances) == trial.train.X.shape[1]:
        yield constant(importances[trial.train.clean.X.shape[1] :].sum())
