"""Metrics of regression, and of topic models as models of the words."""

import numpy as np
from scipy import sparse

from multicond.study.measures.base import Statistic, metric, ratio_of
from multicond.study.trial import Trial


@metric("predictive R²", higher_is_better=True, target="numbers")
def r2(trial: Trial) -> Statistic:
    """The lecture's predictive R²."""
    y = trial.test.y
    squared_errors = (trial.predictions - y) ** 2

    def explained(weights: np.ndarray) -> np.ndarray:
        centred = y - (weights @ y / weights.sum(axis=1))[:, None]
        return (1 - weights @ squared_errors / (weights * centred**2).sum(axis=1))[:, None]

    return Statistic(explained)


@metric("log-likelihood of a held-out word", higher_is_better=True, needs="top_words")
def word_likelihood(trial: Trial) -> Statistic:
    """Infer a document's topics from a random half of its tokens, and score the other half."""
    seen = sparse.csr_array(trial.encoder_input(trial.test.X), copy=True)
    held_out = seen.copy()
    seen.data = np.random.default_rng(trial.seed).binomial(seen.data.astype(int), 0.5)
    held_out.data = held_out.data - seen.data
    shares, (documents, words) = trial.encoder.transform(seen), held_out.tocoo().coords
    by_topic = zip(shares.T, trial.encoder.components_, strict=True)
    probabilities = sum(share[documents] * topic[words] for share, topic in by_topic)
    totals = np.bincount(documents, held_out.data * np.log(probabilities), len(shares))
    return Statistic(ratio_of(totals, held_out.sum(axis=1)))
