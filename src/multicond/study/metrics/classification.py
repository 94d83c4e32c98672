"""Metrics of classifiers, and of their densities."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from multicond.study.metrics.base import Statistic, constant, macro_f1, mean_of, metric
from multicond.study.metrics.by_class import positive_index
from multicond.study.protocol.masking import MISSING_SHARES, hide_cells
from multicond.study.protocol.trial import Trial

SMALLEST_PROBABILITY = 1e-15


def _proportion(
    trial: Trial, is_counted: np.ndarray, x: Sequence[float | None] = (None,)
) -> Statistic:
    return Statistic(mean_of(is_counted), x, n_trials=len(np.unique(trial.test.units)))


@metric("error", higher_is_better=False, target="classes")
def error(trial: Trial) -> Statistic:
    return _proportion(trial, trial.predictions != trial.test.y)


@metric("accuracy", higher_is_better=True, target="classes")
def accuracy(trial: Trial) -> Statistic:
    return _proportion(trial, trial.predictions == trial.test.y)


@metric("mean F1 of the classes", higher_is_better=True, target="classes")
def f1(trial: Trial) -> Statistic:
    return macro_f1(trial.test.y, trial.predictions, np.arange(len(trial.test.y)))


@metric("clusters found", higher_is_better=None, needs="predict_component")
def clusters(trial: Trial) -> Statistic:
    return constant(trial.final.n_components_)


@metric("log-loss", higher_is_better=False, needs="predict_proba")
def log_loss(trial: Trial) -> np.ndarray:
    return _log_losses(trial, trial.probabilities)


def _log_losses(trial: Trial, probabilities: np.ndarray) -> np.ndarray:
    true_class_probability = (probabilities * trial.is_true_class).sum(axis=1)
    return -np.log(np.maximum(true_class_probability, SMALLEST_PROBABILITY))


@metric("Brier score", higher_is_better=False, needs="predict_proba")
def brier(trial: Trial) -> np.ndarray:
    squares = ((trial.probabilities - trial.is_true_class) ** 2).sum(axis=1)
    # A class that training lacked has no column. Its probability is 0, which adds (0 − 1)².
    return np.where(trial.is_true_class.any(axis=1), squares, squares + 1)


@metric("log p(x | class)", higher_is_better=True, needs=["log_likelihood", "class_log_prior_"])
def log_likelihood(trial: Trial) -> np.ndarray:
    final = trial.final
    if hasattr(final, "log_likelihood"):
        return final.log_likelihood(trial.inputs, trial.test.y)
    by_class = final.predict_joint_log_proba(trial.inputs) - final.class_log_prior_  # naive Bayes
    return by_class[trial.is_true_class]


@metric("median log p(x, class) a column", higher_is_better=True, needs="predict_joint_log_proba")
def density(trial: Trial) -> Statistic:
    """This uses the median, because one outlier in a near-constant column would dominate a mean."""
    log_joint = trial.final.predict_joint_log_proba(trial.inputs)
    values = np.where(trial.is_true_class, log_joint, -np.inf).max(axis=1) / trial.inputs.shape[1]
    order = np.argsort(values)

    def median(weights: np.ndarray) -> np.ndarray:
        running = weights[:, order].cumsum(axis=1)
        return values[order][(running >= running[:, -1:] / 2).argmax(axis=1), None]

    return Statistic(median)


def _class_priors(trial: Trial) -> np.ndarray:
    final = trial.final
    return (final.classes_[:, None] == final.component_classes_) @ final.weights_


@metric("learnt prior of the first class", higher_is_better=None, needs="component_classes_")
def class_prior(trial: Trial) -> Statistic:
    return constant(_class_priors(trial)[0])


@metric("total variation of the class prior", higher_is_better=False, needs="component_classes_")
def prior_distance(trial: Trial) -> Statistic:
    counts = (trial.final.classes_[:, None] == trial.train.y).sum(axis=1)
    return constant(np.abs(_class_priors(trial) - counts / counts.sum()).sum() / 2)


@metric("error", higher_is_better=False, target="classes", x_name="share_of_cells_missing")
def error_with_gaps(trial: Trial) -> Statistic:
    mistakes = [trial.final.predict(X) != trial.test.y for X in trial.gappy_inputs()]
    return _proportion(trial, np.column_stack(mistakes), MISSING_SHARES)


@metric("log-loss", higher_is_better=False, needs="predict_proba", x_name="share_of_cells_missing")
def log_loss_with_gaps(trial: Trial) -> Statistic:
    losses = [_log_losses(trial, trial.final.predict_proba(X)) for X in trial.gappy_inputs()]
    return Statistic(mean_of(np.column_stack(losses)), MISSING_SHARES)


@metric("error", higher_is_better=False, target="classes", x_name="share_of_words_missing")
def error_without_words(trial: Trial) -> Statistic:
    thinned = (
        hide_cells(trial.model[0].transform(trial.test.X), share, trial.seed)
        for share in MISSING_SHARES
    )
    mistakes = [trial.model[1:].predict(counts) != trial.test.y for counts in thinned]
    return _proportion(trial, np.column_stack(mistakes), MISSING_SHARES)


@metric("error without", higher_is_better=False, target="classes")
def error_without_view(trial: Trial) -> Iterator[Statistic]:
    for name, columns in trial.test.views.items():
        X = trial.test.X.copy()
        X[:, columns] = np.nan
        yield replace(_proportion(trial, trial.mistakes(X)), variant=name)


@metric(
    "observed frequency", higher_is_better=None, needs="predict_proba", x_name="stated_probability"
)
def calibration(trial: Trial) -> Statistic:
    """How often a class is right, among all (row, class) pairs given a similar probability.

    With two classes, only the positive one is used. Their curves mirror each other, so pooling them
    would hide any bias.
    """
    probabilities, is_true = trial.probabilities, trial.is_true_class
    if probabilities.shape[1] == 2 or trial.train.positive is not None:
        shown = [positive_index(trial)]
        probabilities, is_true = probabilities[:, shown], is_true[:, shown]
    bins = np.minimum(probabilities * 5, 4).astype(int)[:, :, None] == np.arange(5)
    bins = bins[:, :, bins.any(axis=(0, 1))]
    pairs, hits = bins.sum(axis=1), (bins & is_true[:, :, None]).sum(axis=1)
    stated = np.einsum("nc,ncb->b", probabilities, bins) / pairs.sum(axis=0)

    def frequency(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A resample may leave a bin empty.
            return weights @ hits / (weights @ pairs)

    return Statistic(frequency, stated.tolist(), n_trials=bins.any(axis=1).sum(axis=0))
