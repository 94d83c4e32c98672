"""Metrics that look at one class at a time, and at how well its rows are ranked."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from multicond.study.metrics.base import Statistic, metric
from multicond.study.protocol.trial import Trial

SCORING_METHODS = "predict_proba", "decision_function"
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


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


def _class_scores(trial: Trial) -> np.ndarray:
    if hasattr(trial.final, "predict_proba"):
        return trial.probabilities
    scores = trial.final.decision_function(trial.inputs)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


def _areas(trial: Trial) -> Iterator[Statistic]:
    """Yield the area of each class against the rest, if the test rows have both."""
    classes = trial.final.classes_.tolist()
    for label, class_scores, is_positive in zip(
        classes, _class_scores(trial).T, trial.is_true_class.T, strict=True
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


def positive_index(trial: Trial) -> int:
    """Return the position of the class to be found: the one that was named, or else the rarest."""
    classes = trial.final.classes_.tolist()
    if trial.train.positive in classes:
        return classes.index(trial.train.positive)
    counts = pd.Series(trial.train.y).value_counts().reindex(classes).to_numpy()
    return len(classes) - 1 - int(counts[::-1].argmin())  # A tie goes to the last.


@metric("average precision", higher_is_better=True, needs=SCORING_METHODS, target="classes")
def average_precision(trial: Trial) -> Iterator[Statistic]:
    """The mean, over the positive rows, of the precision among rows that score at least as high."""
    index = positive_index(trial)
    scores, is_positive = _class_scores(trial)[:, index], trial.is_true_class[:, index]
    order = np.argsort(-scores)
    ends = np.searchsorted(-scores[order], -scores[is_positive], side="right") - 1

    def mean_precision(weights: np.ndarray) -> np.ndarray:
        flagged, found = (
            own[:, order].cumsum(axis=1)[:, ends] for own in (weights, weights * is_positive)
        )
        precisions = np.divide(found, flagged, out=np.zeros(found.shape), where=flagged > 0)
        counted = weights[:, is_positive]
        with np.errstate(invalid="ignore"):  # A resample may lack a rare class.
            return ((counted * precisions).sum(axis=1) / counted.sum(axis=1))[:, None]

    if is_positive.any():
        yield Statistic(mean_precision)


def _at_thresholds(
    trial: Trial, among: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
) -> Statistic:
    """Return a share at each threshold. ``among`` gives the rows counted, and those they are of."""
    index = positive_index(trial)
    is_flagged = trial.probabilities[:, [index]] >= THRESHOLDS
    counted, possible = np.broadcast_arrays(*among(is_flagged, trial.is_true_class[:, [index]]))
    is_defined = possible.any(axis=0)
    counted, possible = counted[:, is_defined], possible[:, is_defined]

    def share(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A resample may have no such rows.
            return weights @ (counted & possible) / (weights @ possible)

    n_units = [_n_units(trial, own) for own in possible.T]
    return Statistic(share, np.compress(is_defined, THRESHOLDS).tolist(), n_trials=n_units)


metric_at_thresholds = partial(metric, needs="predict_proba", target="classes", x_name="threshold")


@metric_at_thresholds("share of rows flagged", higher_is_better=None)
def flagged_at(trial: Trial) -> Statistic:
    return _at_thresholds(trial, lambda flagged, _: (flagged, np.array(True)))


@metric_at_thresholds("precision", higher_is_better=True)
def precision_at(trial: Trial) -> Statistic:
    return _at_thresholds(trial, lambda flagged, positive: (positive, flagged))


@metric_at_thresholds("recall", higher_is_better=True)
def recall_at(trial: Trial) -> Statistic:
    return _at_thresholds(trial, lambda flagged, positive: (flagged, positive))
