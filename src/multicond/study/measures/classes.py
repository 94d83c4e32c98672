"""Metrics of classifiers, and of their densities."""

from collections.abc import Iterator

import numpy as np

from multicond.study.masking import hide_cells
from multicond.study.measures.base import PREDICTS, Metric, Statistic, constant, macro_f1, mean_of
from multicond.study.trial import Trial

MISSING_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
SMALLEST_PROBABILITY = 1e-15


def _error(trial: Trial) -> Iterator[Statistic]:
    yield Statistic(mean_of(trial.predictions != trial.test.y))


def _accuracy(trial: Trial) -> Iterator[Statistic]:
    yield Statistic(mean_of(trial.predictions == trial.test.y))


def _f1(trial: Trial) -> Iterator[Statistic]:
    yield macro_f1(trial.test.y, trial.predictions, np.arange(len(trial.test.y)))


def _clusters(trial: Trial) -> Iterator[Statistic]:
    yield constant(trial.final.n_components_)


def _log_loss(trial: Trial) -> Iterator[Statistic]:
    given_to_truth = (trial.probabilities * trial.is_true_class).sum(axis=1)
    yield Statistic(mean_of(-np.log(np.maximum(given_to_truth, SMALLEST_PROBABILITY))))


def _brier(trial: Trial) -> Iterator[Statistic]:
    squares = ((trial.probabilities - trial.is_true_class) ** 2).sum(axis=1)
    yield Statistic(mean_of(squares + ~trial.is_true_class.any(axis=1)))


def _log_likelihood(trial: Trial) -> Iterator[Statistic]:
    final = trial.final
    if hasattr(final, "log_likelihood"):
        yield Statistic(mean_of(final.log_likelihood(trial.inputs, trial.test.y)))
    else:  # naive Bayes
        by_class = final.predict_joint_log_proba(trial.inputs) - final.class_log_prior_
        yield Statistic(mean_of(by_class[trial.is_true_class]))


def _density(trial: Trial) -> Iterator[Statistic]:
    """The median, because one row far outside a near-constant column would decide a mean."""
    log_joint = trial.final.predict_joint_log_proba(trial.inputs)
    values = np.where(trial.is_true_class, log_joint, -np.inf).max(axis=1) / trial.inputs.shape[1]
    order = np.argsort(values)

    def median(weights: np.ndarray) -> np.ndarray:
        running = weights[:, order].cumsum(axis=1)
        return values[order][(running >= running[:, -1:] / 2).argmax(axis=1), None]

    yield Statistic(median)


def _class_priors(trial: Trial) -> np.ndarray:
    final = trial.final
    return (final.classes_[:, None] == final.component_classes_) @ final.weights_


def _first_class_prior(trial: Trial) -> Iterator[Statistic]:
    yield constant(_class_priors(trial)[0])


def _prior_distance(trial: Trial) -> Iterator[Statistic]:
    counts = (trial.final.classes_[:, None] == trial.train.y).sum(axis=1)
    yield constant(np.abs(_class_priors(trial) - counts / counts.sum()).sum() / 2)


def _error_with_gaps(trial: Trial) -> Iterator[Statistic]:
    gappy = (hide_cells(trial.test.X, share, trial.seed) for share in MISSING_SHARES)
    yield Statistic(mean_of(np.column_stack([trial.mistakes(X) for X in gappy])), MISSING_SHARES)


def _error_without_words(trial: Trial) -> Iterator[Statistic]:
    thinned = (
        hide_cells(trial.model[0].transform(trial.test.X), share, trial.seed)
        for share in MISSING_SHARES
    )
    mistakes = [trial.model[1:].predict(counts) != trial.test.y for counts in thinned]
    yield Statistic(mean_of(np.column_stack(mistakes)), MISSING_SHARES)


def _error_without_view(trial: Trial) -> Iterator[Statistic]:
    for name, columns in trial.test.views.items():
        X = trial.test.X.copy()
        X[:, columns] = np.nan
        yield Statistic(mean_of(trial.mistakes(X)), variant=name)


def _calibration(trial: Trial) -> Iterator[Statistic]:
    """How often a class is right, among all (row, class) pairs given a similar probability."""
    bins = np.minimum(trial.probabilities * 5, 4).astype(int)[:, :, None] == np.arange(5)
    bins = bins[:, :, bins.any(axis=(0, 1))]
    pairs, hits = bins.sum(axis=1), (bins & trial.is_true_class[:, :, None]).sum(axis=1)
    stated = np.einsum("nc,ncb->b", trial.probabilities, bins) / pairs.sum(axis=0)

    def frequency(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # A resample may leave a bin empty.
            return weights @ hits / (weights @ pairs)

    yield Statistic(frequency, stated.tolist())


HEDGES, MIXTURE = ("predict_proba",), ("component_classes_",)
METRICS = {
    "error": Metric("error", -1, PREDICTS, _error),
    "accuracy": Metric("accuracy", 1, PREDICTS, _accuracy),
    "f1": Metric("mean F1 of the classes", 1, PREDICTS, _f1),
    "clusters": Metric("clusters found", 1, ("predict_component",), _clusters),
    "log_loss": Metric("log-loss", -1, HEDGES, _log_loss),
    "brier": Metric("Brier score", -1, HEDGES, _brier),
    "log_likelihood": Metric(
        "log p(x | class)", 1, ("log_likelihood", "class_log_prior_"), _log_likelihood
    ),
    "density": Metric("median log p(x, class) a column", 1, ("predict_joint_log_proba",), _density),
    "class_prior": Metric("learnt prior of the first class", 1, MIXTURE, _first_class_prior),
    "prior_distance": Metric("total variation of the class prior", -1, MIXTURE, _prior_distance),
    "error_without_view": Metric("error without", -1, PREDICTS, _error_without_view),
    "error_with_gaps": Metric("error", -1, PREDICTS, _error_with_gaps, "share_of_cells_missing"),
    "error_without_words": Metric(
        "error", -1, PREDICTS, _error_without_words, "share_of_words_missing"
    ),
    "calibration": Metric("observed frequency", 1, HEDGES, _calibration, "stated_probability"),
}
