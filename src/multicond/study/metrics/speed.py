"""Metrics of speed: seconds of processor time, once the kernels are loaded."""

from multicond.study.metrics.base import Statistic, constant, metric
from multicond.study.protocol.stopwatch import stopwatch
from multicond.study.protocol.trial import Trial


@metric("seconds to train", higher_is_better=False, needs="fit")
def training_seconds(trial: Trial) -> Statistic:
    return constant(trial.training_seconds)


@metric("seconds to predict", higher_is_better=False)
def test_seconds(trial: Trial) -> Statistic:
    with stopwatch() as watch:
        trial.model.predict(trial.test.X)
    return constant(watch.seconds)
