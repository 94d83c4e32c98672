"""The priors and results of both inference methods, and inference for new documents."""

from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import add_scaled_row, row_dot, set_row_to_product
from multicond.kernels.jit import kernel

INFERENCE_PASSES = 15


class Priors(NamedTuple):
    """Symmetric Dirichlet priors: α on a document's topics, and β on a topic's words."""

    n_topics: int
    alpha: float
    beta: float

    def smoothed(self, by_word: np.ndarray) -> np.ndarray:
        """Turn counts of words by topics into p(word | topic)."""
        return (by_word + self.beta) / (by_word.sum(axis=0) + len(by_word) * self.beta)


class Fit(NamedTuple):
    """The result of one chain."""

    word_probabilities: np.ndarray
    """Shape (n_words, n_topics)."""
    by_document: np.ndarray
    """The training documents' topic counts, which the labels have influenced."""
    weights: np.ndarray
    """Shape (n_tasks, n_topics)."""
    history: np.ndarray
    learnt_alpha: np.ndarray | None = None


def infer_shares(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    word_probabilities: np.ndarray,
    alpha: float | np.ndarray,
) -> np.ndarray:
    """Return each document's topic shares, without its label. An empty document's are uniform.

    It is the fixed point of r_wk ∝ p(w | k) (n_k − r_wk + α) with n = Σ_w count_w r_w: the Gibbs
    update in expectation, which needs no random numbers.
    """
    by_topic = np.full(word_probabilities.shape[1], alpha, float)
    return _infer_shares(indptr, indices, counts, word_probabilities, by_topic)


@kernel
def _infer_shares(
    indptr: np.ndarray,
    indices: np.ndarray,
    counts: np.ndarray,
    word_probabilities: np.ndarray,
    alpha: np.ndarray,
) -> np.ndarray:
    n_topics = word_probabilities.shape[1]
    shares, others = np.zeros((len(indptr) - 1, n_topics)), np.empty(n_topics)
    for document in range(len(shares)):
        first, end, tally = indptr[document], indptr[document + 1], shares[document]
        posteriors, length = np.zeros((end - first, n_topics)), 0.0
        for entry in range(first, end):
            length += counts[entry]
        others[:] = 1.0
        for visit in range(INFERENCE_PASSES + 1):
            for entry in range(first, end):
                word, n = indices[entry], entry - first
                if visit > 0:
                    for k in range(n_topics):
                        others[k] = abs(tally[k] - posteriors[n, k]) + alpha[k]
                    add_scaled_row(tally, -counts[entry], posteriors, n)
                scale = 1 / row_dot(word_probabilities, word, others)
                set_row_to_product(posteriors, n, word_probabilities, word, others, scale)
                add_scaled_row(tally, counts[entry], posteriors, n)
        for k in range(n_topics):
            tally[k] = abs(tally[k]) / length if length else 1 / n_topics
    return shares
