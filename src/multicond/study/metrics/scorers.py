"""Finding the metric behind a ``module:object``, which may be one of scikit-learn's scorers."""

import warnings
from functools import cache, wraps
from pkgutil import resolve_name
from typing import Any

import numpy as np
import sklearn
from sklearn.metrics import get_scorer

from multicond.study.metrics.base import Metric, Statistic, metric
from multicond.study.protocol.trial import Trial
from multicond.utils.compat import Scorer, response_methods, scored_target
from multicond.utils.errors import InputError

SCORER_PREFIX = "sklearn:"


def load_metric(reference: str) -> Metric:
    """Return a metric. ``sklearn:NAME`` stands for the scorer of that name."""
    name = reference.removeprefix(SCORER_PREFIX)
    found = resolve_name(reference) if name == reference else get_scorer(name)
    if isinstance(found, Metric):
        return found
    if not isinstance(found, Scorer):
        raise InputError(
            f"{reference} does not say whether higher is better. Decorate it with "
            "multicond.study.metric, or wrap it in sklearn.metrics.make_scorer."
        )
    label = name.rpartition(":")[2]
    needs, target = response_methods(found), scored_target(found)
    register = metric(label, higher_is_better=True, needs=needs, target=target)
    return register(lambda trial: _statistic(found, label, trial))


class _CachedPredictor:
    """Stands in for a trial's estimator, so that resampling does not repeat its predictions.

    Its prediction methods take numbers of test rows in place of ``X``.
    """

    def __init__(self, trial: Trial) -> None:
        self._final = trial.final
        self._answers = cache(lambda method: np.asarray(method(trial.inputs)))

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._final, name)
        if name.startswith(("predict", "decision_function")):
            return wraps(attribute)(lambda rows: self._answers(attribute)[rows])
        return attribute


def _statistic(scorer: Scorer, label: str, trial: Trial) -> Statistic:
    """Wrap a scorer. Rows are repeated, because not every scorer takes ``sample_weight``."""
    model, y = _CachedPredictor(trial), np.array(trial.test.y.tolist())
    try:
        scorer(model, np.arange(len(y)), y)
    except ValueError as error:
        raise InputError(
            f"The metric {label!r} cannot score these data: {error}. Variants such as roc_auc_ovr "
            "and f1_macro take any labels, and make_scorer can set a scorer's options."
        ) from error

    def score(counts: np.ndarray) -> float:
        rows = np.repeat(np.arange(len(y)), counts.astype(int))
        try:
            return scorer(model, rows, y[rows])
        except ValueError:  # A resample may lack a rare class.
            return np.nan

    def scores(weights: np.ndarray) -> np.ndarray:
        unchecked = sklearn.config_context(skip_parameter_validation=True, assume_finite=True)
        with unchecked, warnings.catch_warnings(action="ignore"):
            return np.array([[score(counts)] for counts in weights])

    return Statistic(scores)
