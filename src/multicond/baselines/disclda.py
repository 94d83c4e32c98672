"""Discriminative LDA (Lacoste-Julien, Sha and Jordan, 2008): each class has its own topic mix.

A document of class y draws θ ~ Dir(α). For each word it draws a slot z from θ, a topic from column
z of the class's matrix T_y, and then the word from that topic. With the topic summed out, class y
is LDA with the topics Φ T_y. So MedLDA's variational updates apply, whereas the paper uses
sampling. Their lower bound B_y replaces log p(words | y). With m the expected counts of words by
slots, and R = m ÷ Φ T_y,

    the expected counts of words by topics are Φ ∘ R T_yᵀ,     ∂B_y/∂T_y = Φᵀ R.

Φ maximises the bound of each document's own class, and T maximises Σ_d log p(y_d | words).
"""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, check_non_negative

from multicond.kernels.jit import kernel
from multicond.models.topics.fit import Priors
from multicond.models.topics.variational import (
    DOCUMENT_PASSES,
    Corpus,
    topic_field,
    update_document,
)
from multicond.solvers.lbfgs import maximize
from multicond.utils.compat import Interval
from multicond.utils.labels import ScoringClassifierMixin, encode_all_labels
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators, validate_matrix

INFERENCE_PASSES = 10
MAX_HELD_OUT = 1000
START_SMOOTHING = 0.01
"""The share of each column of T that starts on all the topics, so that it has a gradient."""


class DiscLDA(ScoringClassifierMixin, TransformerMixin, BaseEstimator):
    """Fits the topics with a block matrix T that gives each class its own topics, then learns T.

    The topics all but memorise their training documents, which leaves T nothing to learn from
    them. So T is learnt on a quarter of the documents, at most ``MAX_HELD_OUT``, with topics fitted
    to the rest. The topics are then refitted to all, under that T. The bounds of two classes differ
    by tens of nats, so p(y | words) divides them by a temperature, which is fitted just before T.

    Parameters
    ----------
    n_components : int, default=20
        The total number of topics.
    shared : float, default=0.2
        The approximate fraction of the topics that all classes share.
    transformation_steps : int, default=10
        Iterations of L-BFGS on T. With 0 it keeps its blocks.
    doc_topic_prior, topic_word_prior, max_iter, random_state
        As for ``TopicModel``. ``max_iter`` counts the rounds of each fit of the topics.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "shared": [Interval(Real, 0, 1, closed="both")],
        "transformation_steps": [Interval(Integral, 0, None, closed="left")],
        "doc_topic_prior": [Interval(Real, 1e-8, None, closed="left")],
        "topic_word_prior": [Interval(Real, 1e-8, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        shared: float = 0.2,
        transformation_steps: int = 10,
        doc_topic_prior: float = 0.1,
        topic_word_prior: float = 0.01,
        max_iter: int = 50,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.shared = shared
        self.transformation_steps = transformation_steps
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def _counts(self, X: ArrayLike, reset: bool = False) -> sparse.csr_array:
        if not reset:
            check_is_fitted(self)
        counts = sparse.csr_array(validate_matrix(self, X, reset=reset), dtype=float)
        check_non_negative(counts, type(self).__name__)
        return counts

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        counts = self._counts(X, reset=True)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(counts, labels)
        random = generators(self.random_state)[0]
        self.class_log_prior_ = np.log(np.bincount(labels) / len(labels))
        blocks = own_and_shared(len(self.classes_), self.n_components, self.shared)
        self.transformations_, self.temperature_ = blocks, 1.0
        start = random.gamma(100, 1, (counts.shape[1], self.n_components))
        self.components_ = (start / start.sum(axis=0)).T
        with one_blas_thread():
            if self.transformation_steps:
                held_out = np.zeros(len(labels), bool)
                n_held_out = min(len(labels) // 4, MAX_HELD_OUT)
                held_out[random.permutation(len(labels))[:n_held_out]] = True
                self._fit_topics(counts[~held_out], labels[~held_out], blocks)
                self._fit_transformations(counts[held_out], labels[held_out])
            self._fit_topics(counts, labels, self.transformations_)
        return self

    def _fit_topics(
        self, counts: sparse.csr_array, labels: np.ndarray, mixings: np.ndarray
    ) -> None:
        """Run variational EM from the present topics, with T fixed."""
        priors = Priors(self.n_components, self.doc_topic_prior, self.topic_word_prior)
        classes = [Documents(counts[labels == c]) for c in range(len(self.classes_))]
        tallies = [each.even_tallies(mixings.shape[2]) for each in classes]
        topics, history = self.components_.T, []
        for _ in range(self.max_iter):
            ratio_sums, bound = np.zeros(topics.shape), priors.beta * np.log(topics).sum()
            for documents, mixing, own in zip(classes, mixings, tallies, strict=True):
                slots = topics[documents.words] @ mixing
                bounds, ratios = documents.update(slots, priors.alpha, own, DOCUMENT_PASSES)
                ratio_sums[documents.words] += ratios @ mixing.T
                bound += bounds.sum()
            topics = priors.smoothed(topics * ratio_sums)
            history.append(-bound)
        self.components_, self.history_ = topics.T, np.array(history) / counts.sum()

    def _fit_transformations(self, counts: sparse.csr_array, labels: np.ndarray) -> None:
        """Ascend log p(y | words) in the logits of T's columns, with the topics fixed."""
        documents, shape = Documents(counts), self.transformations_.shape
        uniform = START_SMOOTHING / self.n_components
        smoothed = (1 - START_SMOOTHING) * self.transformations_ + uniform
        start, bounds = np.log(smoothed), self._infer(documents, smoothed)[0]

        def log_loss(log_temperature: float) -> float:
            log_posteriors = self._log_posteriors(bounds / np.exp(log_temperature))
            return -log_posteriors[labels, np.arange(len(labels))].sum()

        self.temperature_ = np.exp(minimize_scalar(log_loss, bounds=(0, 7)).x)
        ascent = maximize(
            lambda logits: self._conditional(logits.reshape(shape), documents, labels),
            start.ravel(),
            self.transformation_steps,
            tol=0.0,
        )
        self.transformations_ = softmax(ascent.point.reshape(shape), axis=1)

    def _conditional(
        self, logits: np.ndarray, documents: "Documents", labels: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Return Σ_d log p(y_d | words), and its gradient in the logits."""
        mixings, topics = softmax(logits, axis=1), self.components_.T[documents.words]
        bounds, tallies = self._infer(documents, mixings)
        log_posteriors = self._log_posteriors(bounds / self.temperature_)
        is_true = labels == np.arange(len(mixings))[:, None]
        gradient = np.empty(logits.shape)
        for c, residuals in enumerate(is_true - np.exp(log_posteriors)):
            slots = topics @ mixings[c]
            _, ratios = documents.update(slots, self.doc_topic_prior, tallies[c], 1, residuals)
            gradient[c] = mixings[c] * (topics.T @ ratios) / self.temperature_
        gradient -= mixings * gradient.sum(axis=1, keepdims=True)
        return log_posteriors[is_true].sum(), gradient.ravel()

    def _infer(self, documents: "Documents", mixings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the bounds and the tallies of the slots, with the classes first."""
        topics = self.components_.T[documents.words]
        tallies = np.stack([documents.even_tallies(mixings.shape[2]) for _ in mixings])
        bounds = [
            documents.update(topics @ mixing, self.doc_topic_prior, own, INFERENCE_PASSES)[0]
            for mixing, own in zip(mixings, tallies, strict=True)
        ]
        return np.array(bounds), tallies

    def _log_posteriors(self, bounds: np.ndarray) -> np.ndarray:
        return log_softmax(self.class_log_prior_[:, None] + bounds, axis=0)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return log p(class | words) or, for two classes, the second's log odds."""
        bounds, _ = self._infer(Documents(self._counts(X)), self.transformations_)
        scores = self._log_posteriors(bounds / self.temperature_)
        return scores[1] - scores[0] if len(scores) == 2 else scores.T

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return each document's topic shares, E[T_y θ | words], with the class summed out."""
        bounds, tallies = self._infer(Documents(self._counts(X)), self.transformations_)
        log_posteriors = self._log_posteriors(bounds / self.temperature_)
        gamma = tallies + self.doc_topic_prior
        weighted = np.exp(log_posteriors)[:, :, None] * gamma / gamma.sum(axis=2, keepdims=True)
        return np.tensordot(weighted, self.transformations_, axes=([0, 2], [0, 2]))


def own_and_shared(n_classes: int, n_topics: int, shared: float) -> np.ndarray:
    """Return the T that gives each class its own topics, and all classes the rest.

    Its shape is (n_classes, n_topics, n_slots). The number of shared topics is rounded up so that
    every class has equally many of its own. If ``shared`` < 1 and there are enough topics, each
    class gets at least one.
    """
    n_own = int((n_topics - round(shared * n_topics)) // n_classes)
    if shared < 1 and n_topics >= n_classes:
        n_own = max(n_own, 1)
    own, common = np.split(np.arange(n_topics), [n_classes * n_own])
    columns = [np.append(each, common) for each in own.reshape(n_classes, n_own)]
    return np.stack([np.eye(n_topics)[:, each] for each in columns])


class Documents:
    """Some documents, with just the columns of the words that they use."""

    def __init__(self, counts: sparse.csr_array) -> None:
        self.words, columns = np.unique(counts.indices, return_inverse=True)
        self.corpus = Corpus.of(counts)._replace(indices=columns)
        self.lengths = counts.sum(axis=1)

    def even_tallies(self, n_slots: int) -> np.ndarray:
        return np.repeat(self.lengths[:, None] / n_slots, n_slots, axis=1)

    def update(
        self,
        slots: np.ndarray,
        alpha: float,
        tallies: np.ndarray,
        n_passes: int,
        weights: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Update ``tallies`` under p(word | slot). Return the bounds, and R summed with weights."""
        weights = np.ones(len(tallies)) if weights is None else weights
        alphas, by_word = np.full(slots.shape[1], float(alpha)), np.zeros(slots.shape)
        bounds = _update_documents(self.corpus, slots, alphas, tallies, n_passes, weights, by_word)
        return bounds, by_word / slots


@kernel
def _update_documents(
    corpus: Corpus,
    slots: np.ndarray,
    alpha: np.ndarray,
    tallies: np.ndarray,
    n_passes: int,
    weights: np.ndarray,
    by_word: np.ndarray,
) -> np.ndarray:
    bounds = np.empty(len(tallies))
    for document in range(len(tallies)):
        first, end = corpus.indptr[document], corpus.indptr[document + 1]
        words, counts = corpus.indices[first:end], corpus.counts[first:end]
        tally, weight = tallies[document], weights[document]
        for visit in range(n_passes):
            field, is_last = topic_field(tally, alpha), visit == n_passes - 1
            bounds[document] = update_document(
                words, counts, slots, alpha, field, tally, is_last, by_word, weight
            )
    return bounds
