"""Metrics of a model's latent representation of the rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

from multicond.study.metrics.base import Statistic, mean_of, metric
from multicond.study.protocol.trial import Trial

EMBEDDING_METHODS = ("transform", "predict_proba", "decision_function")


@metric("mean average precision", higher_is_better=True, needs=EMBEDDING_METHODS)
def map(trial: Trial) -> np.ndarray:
    return trial.retrieval(linear=False)[0]


@metric("mean average precision, linear embedding", higher_is_better=True, needs=EMBEDDING_METHODS)
def map_linear(trial: Trial) -> np.ndarray:
    return trial.retrieval(linear=True)[0]


@metric("precision", higher_is_better=True, needs=EMBEDDING_METHODS, x_name="recall")
def precision(trial: Trial) -> Statistic:
    return Statistic(mean_of(trial.retrieval(linear=False)[1]), trial.recall.tolist())


@metric(
    "precision, linear embedding", higher_is_better=True, needs=EMBEDDING_METHODS, x_name="recall"
)
def precision_linear(trial: Trial) -> Statistic:
    return Statistic(mean_of(trial.retrieval(linear=True)[1]), trial.recall.tolist())


@metric("mean KL between classes", higher_is_better=True, needs="components_")
def class_divergence(trial: Trial) -> Iterator[Statistic]:
    """Zhu and Xing's mean Kullback-Leibler (KL) divergence between pairs of classes.

    Each class is represented by its mean latent vector, normalised to sum to 1. Noise in the means
    increases a divergence, so plain bootstrap draws would lie above the estimate. The draws are
    therefore of its linear approximation in the rows' weights (the delta method).
    """
    latent = trial.embed(trial.test.X)
    classes, codes = np.unique(trial.test.y, return_inverse=True)
    if latent.min() < 0:
        return
    totals = np.array([latent[codes == code].sum(axis=0) for code in range(len(classes))]) + 1e-12
    sizes, n_pairs = totals.sum(axis=1, keepdims=True), len(classes) * (len(classes) - 1)
    shares = totals / sizes
    divergence = rel_entr(shares[:, None], shares).sum() / n_pairs

    # The derivative of Σ_cd KL(p_c ‖ p_d) by p_c, up to a constant; and then by the class's totals.
    logs = np.log(shares)
    by_share = (len(classes) * logs - logs.sum(axis=0) - shares.sum(axis=0) / shares) / n_pairs
    by_total = (by_share - np.sum(by_share * shares, axis=1, keepdims=True)) / sizes
    influences = len(codes) * np.sum(latent * by_total[codes], axis=1)
    yield Statistic(mean_of(divergence + influences - influences.mean()))
