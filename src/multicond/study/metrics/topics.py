"""A metric of how well a topic model predicts words."""

import numpy as np
from scipy import sparse

from multicond.study.metrics.base import Statistic, metric, ratio_of
from multicond.study.protocol.trial import Trial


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
