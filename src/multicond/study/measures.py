"""The metrics that an experiment may name.

A metric returns *statistics*: functions from weights on the test rows to figures. Equal weights
give the estimate, and bootstrap counts its interval. Shapes are (n_draws, n_rows) in, and
(n_draws, n_points) out, where a curve has many points and a scalar one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from multicond.errors import InputError
from multicond.study.masking import hide_cells
from multicond.study.trial import Trial

MISSING_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Statistic:
    """One scalar or curve. ``variant`` tells apart several that come from one metric."""

    of: Callable[[np.ndarray], np.ndarray]
    x: Sequence[float | None] = (None,)
    variant: str = ""


@dataclass(frozen=True)
class Metric:
    """``sign`` is 1 if higher is better. It applies to models with any attribute in ``needs``."""

    label: str
    sign: int
    needs: tuple[str, ...]
    statistics: Callable[[Trial], Iterator[Statistic]]
    x_name: str | None = None

    def applies_to(self, trial: Trial) -> bool:
        return any(hasattr(trial.final, name) for name in self.needs)


def _mean(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    columns = np.asarray(values, dtype=float).reshape(len(values), -1)
    return lambda weights: weights @ columns / weights.sum(axis=1, keepdims=True)


def _constant(value: float) -> Statistic:
    return Statistic(lambda weights: np.full((len(weights), 1), value))


def _error(trial: Trial) -> Iterator[Statistic]:
    yield Statistic(_mean(trial.predictions != trial.test.y))


def _accuracy(trial: Trial) -> Iterator[Statistic]:
    yield Statistic(_mean(trial.predictions == trial.test.y))


def _log_loss(trial: Trial) -> Iterator[Statistic]:
    given_to_truth = (trial.probabilities * trial.is_true_class).sum(axis=1)
    yield Statistic(_mean(-np.log(np.maximum(given_to_truth, SMALLEST_PROBABILITY))))


def _brier(trial: Trial) -> Iterator[Statistic]:
    squares = ((trial.probabilities - trial.is_true_class) ** 2).sum(axis=1)
    yield Statistic(_mean(squares + ~trial.is_true_class.any(axis=1)))


def _log_likelihood(trial: Trial) -> Iterator[Statistic]:
    final = trial.final
    if hasattr(final, "log_likelihood"):
        yield Statistic(_mean(final.log_likelihood(trial.inputs, trial.test.y)))
    else:  # naive Bayes
        by_class = final.predict_joint_log_proba(trial.inputs) - final.class_log_prior_
        yield Statistic(_mean(by_class[trial.is_true_class]))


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
    yield _constant(_class_priors(trial)[0])


def _prior_distance(trial: Trial) -> Iterator[Statistic]:
    counts = (trial.final.classes_[:, None] == trial.train.y).sum(axis=1)
    yield _constant(np.abs(_class_priors(trial) - counts / counts.sum()).sum() / 2)


def _average_precision(trial: Trial, linear: bool) -> Iterator[Statistic]:
    yield Statistic(_mean(trial.retrieval(linear)[0]))


def _precision(trial: Trial, linear: bool) -> Iterator[Statistic]:
    yield Statistic(_mean(trial.retrieval(linear)[1]), trial.recall.tolist())


def _error_with_gaps(trial: Trial) -> Iterator[Statistic]:
    gappy = (hide_cells(trial.test.X, share, trial.seed) for share in MISSING_SHARES)
    yield Statistic(_mean(np.column_stack([trial.mistakes(X) for X in gappy])), MISSING_SHARES)


def _error_without_words(trial: Trial) -> Iterator[Statistic]:
    thinned = (
        hide_cells(trial.model[0].transform(trial.test.X), share, trial.seed)
        for share in MISSING_SHARES
    )
    mistakes = [trial.model[1:].predict(counts) != trial.test.y for counts in thinned]
    yield Statistic(_mean(np.column_stack(mistakes)), MISSING_SHARES)


def _error_without_view(trial: Trial) -> Iterator[Statistic]:
    for name, columns in trial.test.views.items():
        X = trial.test.X.copy()
        X[:, columns] = np.nan
        yield Statistic(_mean(trial.mistakes(X)), variant=name)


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


PREDICTS, HEDGES = ("predict",), ("predict_proba",)
EMBEDS, MIXTURE = ("transform", "predict_proba"), ("component_classes_",)
METRICS = {
    "error": Metric("error", -1, PREDICTS, _error),
    "accuracy": Metric("accuracy", 1, PREDICTS, _accuracy),
    "log_loss": Metric("log-loss", -1, HEDGES, _log_loss),
    "brier": Metric("Brier score", -1, HEDGES, _brier),
    "log_likelihood": Metric(
        "log p(x | class)", 1, ("log_likelihood", "class_log_prior_"), _log_likelihood
    ),
    "density": Metric("median log p(x, class) a column", 1, ("predict_joint_log_proba",), _density),
    "class_prior": Metric("learnt prior of the first class", 1, MIXTURE, _first_class_prior),
    "prior_distance": Metric("total variation of the class prior", -1, MIXTURE, _prior_distance),
    "map": Metric("mean average precision", 1, EMBEDS, partial(_average_precision, linear=False)),
    "map_linear": Metric(
        "mean average precision, linear embedding",
        1,
        EMBEDS,
        partial(_average_precision, linear=True),
    ),
    "error_without_view": Metric("error without the view", -1, PREDICTS, _error_without_view),
    "precision": Metric("precision", 1, EMBEDS, partial(_precision, linear=False), "recall"),
    "precision_linear": Metric(
        "precision, linear embedding", 1, EMBEDS, partial(_precision, linear=True), "recall"
    ),
    "error_with_gaps": Metric("error", -1, PREDICTS, _error_with_gaps, "share_of_cells_missing"),
    "error_without_words": Metric(
        "error", -1, PREDICTS, _error_without_words, "share_of_words_missing"
    ),
    "calibration": Metric("observed frequency", 1, HEDGES, _calibration, "stated_probability"),
}


def score(name: str, trial: Trial) -> float:
    """Return the estimate of a scalar metric, with no interval."""
    if not METRICS[name].applies_to(trial):
        raise InputError(f"The metric {name!r} does not apply to {type(trial.final).__name__}.")
    trial.recall = np.empty(0)  # A score has no use for the curve.
    statistic = next(METRICS[name].statistics(trial))
    return float(statistic.of(np.ones((1, len(trial.test.y))))[0, 0])
