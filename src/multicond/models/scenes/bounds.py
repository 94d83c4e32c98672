"""The variational bound on an image's words under each scene's prior, and its gradient.

B_d(y) is the bound of latent Dirichlet allocation for image d, under the Dirichlet prior of scene
y. ``tallies[d, y, k]`` is the expected number of that image's words that come from object k.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma, softmax

from multicond.kernels.jit import kernel
from multicond.models.topics.variational import Corpus, topic_field, update_document


class Objects(NamedTuple):
    """The scenes' priors and the objects' words, as unconstrained parameters."""

    log_priors: np.ndarray
    """log α, of shape (n_scenes, n_objects)."""
    logits: np.ndarray
    """Each column's softmax is p(word | object)."""

    @property
    def priors(self) -> np.ndarray:
        return np.exp(self.log_priors)

    @property
    def word_probabilities(self) -> np.ndarray:
        return softmax(self.logits, axis=0)


def even_tallies(corpus: Corpus, priors: np.ndarray) -> np.ndarray:
    """Return a start for inference: each image's words shared out by each scene's prior."""
    lengths = np.diff(np.append(0, np.cumsum(corpus.counts))[corpus.indptr])
    return lengths[:, None, None] * (priors / priors.sum(axis=1, keepdims=True))


def infer(
    corpus: Corpus, objects: Objects, tallies: np.ndarray, n_passes: int, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Update ``tallies`` for each image and scene with a weight other than 0.

    Returns the bounds B_d(y), and the expected counts of words by objects under those weights.
    """
    by_word = np.zeros(objects.logits.shape)
    arguments = objects.word_probabilities, objects.priors, tallies, n_passes, weights, by_word
    return _infer(corpus, *arguments), by_word


def gradient(
    objects: Objects, tallies: np.ndarray, by_word: np.ndarray, weights: np.ndarray
) -> Objects:
    """Return the gradient of Σ_dy weight_dy B_d(y), from what ``infer`` found for those weights."""
    priors, posteriors = objects.priors, objects.priors + tallies
    expected_logs = digamma(posteriors) - digamma(posteriors.sum(axis=2, keepdims=True))
    slopes = expected_logs - digamma(priors) + digamma(priors.sum(axis=1, keepdims=True))
    by_log_prior = priors * np.einsum("dy,dyk->yk", weights, slopes)
    return Objects(by_log_prior, by_word - objects.word_probabilities * by_word.sum(axis=0))


@kernel
def _infer(
    corpus: Corpus,
    word_probabilities: np.ndarray,
    priors: np.ndarray,
    tallies: np.ndarray,
    n_passes: int,
    weights: np.ndarray,
    by_word: np.ndarray,
) -> np.ndarray:
    bounds = np.zeros(weights.shape)
    for image in range(len(tallies)):
        first, end = corpus.indptr[image], corpus.indptr[image + 1]
        words, counts = corpus.indices[first:end], corpus.counts[first:end]
        for scene in range(len(priors)):
            alpha, tally, weight = priors[scene], tallies[image, scene], weights[image, scene]
            for visit in range(n_passes if weight else 0):
                field, is_last = topic_field(tally, alpha), visit == n_passes - 1
                bounds[image, scene] = update_document(
                    words, counts, word_probabilities, alpha, field, tally, is_last, by_word, weight
                )
    return bounds
