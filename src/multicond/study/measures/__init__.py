"""The metrics that an experiment may name."""

import numpy as np

from multicond.errors import InputError
from multicond.study.measures import classes, embeddings, sequences, topics
from multicond.study.trial import Trial

METRICS = classes.METRICS | embeddings.METRICS | topics.METRICS | sequences.METRICS


def score(name: str, trial: Trial) -> float:
    """Return the estimate of a scalar metric, with no interval."""
    if not METRICS[name].applies_to(trial):
        raise InputError(f"The metric {name!r} does not apply to {type(trial.final).__name__}.")
    trial.recall = np.empty(0)  # A score has no use for the curve.
    statistic = next(METRICS[name].statistics(trial))
    return float(statistic.of(np.ones((1, len(trial.test.y))))[0, 0])
