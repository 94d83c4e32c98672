"""Metrics that look at one class at a time: its recall, and its area under the ROC curve."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from multicond.study.metrics.base import Statistic, metric
from multicond.study.protocol.trial import Trial

SCORING_METHODS = "predict_proba", "decision_function"


def _n_units(trial: Trial, rows: np.ndarray) -> int:
    return len(np.unique(trial.test.units[rows]))


@metric("recall of", higher_is_better=True, target="classes")
def recall_of(trial: Trial) -> Iterator[Statistic]:
    for label in np.unique(trial.test.y).tolist():
        is_positive = trial.test.y == label
        hits = is_positive & (trial.predictions == label)

        def recall(
            weights: np.ndarray, hits: Any = hits, is_positive: Any = is_positive
        ) -> np.ndarray:
            with np.errstate(invalid="ignore"):  # A resample may lack a rare class.
                return (weights @ hits / (weights @ is_positive))[:, None]

        yield Statistic(recall, variant=str(label), n_trials=_n_units(trial, is_positive))


def _area(scores: np.ndarray, is_positive: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the AUC: the chance that a positive row outscores a negative one. Ties count half."""
    positives, negatives = np.flatnonzero(is_positive), np.flatnonzero(~is_positive)
    negatives = negatives[np.argsort(scores[negatives])]
    below, up_to = (
        np.searchsorted(scores[negatives], scores[positives], side) for side in ("left", "right")
    )

    def area(weights: np.ndarray) -> np.ndarray:
        running = np.pad(weights[:, negatives].cumsum(axis=1), ((0, 0), (1, 0)))
        wins = (weights[:, positives] * (running[:, below] + running[:, up_to])).sum(axis=1) / 2
        with np.errstate(invalid="ignore"):  # A resample may lack a rare class.
            return (wins / (weights[:, positives].sum(axis=1) * running[:, -1]))[:, None]

    return area


def _areas(trial: Trial) -> Iterator[Statistic]:
    """Yield the area of each class against the rest, if the test rows have both."""
    if hasattr(trial.final, "predict_proba"):
        scores = trial.probabilities
    else:
        scores = trial.final.decision_function(trial.inputs)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    classes = trial.final.classes_.tolist()
    for label, class_scores, is_positive in zip(
        classes, scores.T, trial.is_true_class.T, strict=True
    ):
        if is_positive.any() and not is_positive.all():
            # The number of independent trials is that of the pairs which share no row.
            n_pairs = min(_n_units(trial, is_positive), _n_units(trial, ~is_positive))
            yield Statistic(_area(class_scores, is_positive), variant=str(label), n_trials=n_pairs)


@metric("AUC of", higher_is_better=True, needs=SCORING_METHODS, target="classes")
def auc_of(trial: Trial) -> Iterator[Statistic]:
    return _areas(trial)


@metric("AUC", higher_is_better=True, needs=SCORING_METHODS, target="classes")
def auc(trial: Trial) -> Iterator[Statistic]:
    """The mean over the classes."""
    if not (areas := list(_areas(trial))):
        return

    def mean(weights: np.ndarray) -> np.ndarray:
        each = np.hstack([area.of(weights) for area in areas])
        with np.errstate(invalid="ignore"):
            return (np.nansum(each, axis=1) / np.isfinite(each).sum(axis=1))[:, None]

    yield Statistic(mean, n_trials=min(area.n_trials or 0 for area in areas))
