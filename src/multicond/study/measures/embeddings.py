"""Metrics of the space in which a model places the rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

from multicond.study.measures.base import Statistic, mean_of, metric
from multicond.study.trial import Trial

EMBEDS = ("transform", "predict_proba", "decision_function")


@metric("mean average precision", higher_is_better=True, needs=EMBEDS)
def map(trial: Trial) -> np.ndarray:
    return trial.retrieval(linear=False)[0]


@metric("mean average precision, linear embedding", higher_is_better=True, needs=EMBEDS)
def map_linear(trial: Trial) -> np.ndarray:
    return trial.retrieval(linear=True)[0]


@metric("precision", higher_is_better=True, needs=EMBEDS, x_name="recall")
def precision(trial: Trial) -> Statistic:
    return Statistic(mean_of(trial.retrieval(linear=False)[1]), trial.recall.tolist())


@metric("precision, linear embedding", higher_is_better=True, needs=EMBEDS, x_name="recall")
def precision_linear(trial: Trial) -> Statistic:
    return Statistic(mean_of(trial.retrieval(linear=True)[1]), trial.recall.tolist())


@metric("mean KL between classes", higher_is_better=True, needs="components_")
def class_divergence(trial: Trial) -> Iterator[Statistic]:
    """The lecture's mean KL between classes, each a distribution over its mean latent vector."""
    latent, members = trial.embed(trial.test.X), np.unique(trial.test.y)[:, None] == trial.test.y

    def divergence(weights: np.ndarray) -> np.ndarray:
        totals = np.array([weights[:, rows] @ latent[rows] for rows in members]) + 1e-12
        shares = totals / totals.sum(axis=2, keepdims=True)
        pairs = rel_entr(shares[:, None], shares).sum(axis=(0, 1, 3))
        return pairs[:, None] / (len(members) * (len(members) - 1))

    if latent.min() >= 0:
        yield Statistic(divergence)
