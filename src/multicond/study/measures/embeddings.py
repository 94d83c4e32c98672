"""Metrics of the space in which a model places the rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import rel_entr

from multicond.study.measures.base import Metric, Statistic, mean_of
from multicond.study.trial import Trial


def _average_precision(trial: Trial, linear: bool) -> Iterator[Statistic]:
    yield Statistic(mean_of(trial.retrieval(linear)[0]))


def _precision(trial: Trial, linear: bool) -> Iterator[Statistic]:
    yield Statistic(mean_of(trial.retrieval(linear)[1]), trial.recall.tolist())


def _class_divergence(trial: Trial) -> Iterator[Statistic]:
    """The lecture's mean KL between classes, each a distribution over its mean latent vector."""
    latent, members = trial.embed(trial.test.X), np.unique(trial.test.y)[:, None] == trial.test.y

    def divergence(weights: np.ndarray) -> np.ndarray:
        totals = np.array([weights[:, rows] @ latent[rows] for rows in members]) + 1e-12
        shares = totals / totals.sum(axis=2, keepdims=True)
        pairs = rel_entr(shares[:, None], shares).sum(axis=(0, 1, 3))
        return pairs[:, None] / (len(members) * (len(members) - 1))

    if latent.min() >= 0:
        yield Statistic(divergence)


EMBEDS = ("transform", "predict_proba", "decision_function")
METRICS = {
    "map": Metric("mean average precision", 1, EMBEDS, partial(_average_precision, linear=False)),
    "map_linear": Metric(
        "mean average precision, linear embedding",
        1,
        EMBEDS,
        partial(_average_precision, linear=True),
    ),
    "class_divergence": Metric("mean KL between classes", 1, ("components_",), _class_divergence),
    "precision": Metric("precision", 1, EMBEDS, partial(_precision, linear=False), "recall"),
    "precision_linear": Metric(
        "precision, linear embedding", 1, EMBEDS, partial(_precision, linear=True), "recall"
    ),
}
