"""Supervised LDA for classes (Wang, Blei and Fei-Fei, 2009): p(y | z) is a softmax of η_y·z̄.

The variational family is MedLDA's. The softmax's normaliser is bounded by Jensen's inequality,

    E log p(y | z) ≥ η_y·E z̄ − log Σ_c exp(A_c),     exp(A_c) = E exp(η_c·z̄) = Π_n φ_n·e_c,

where e_ck = exp(η_ck/N). With p = softmax(A), the words are updated in turn:

    log φ_nk gains  η_yk/N − Σ_c p_c e_ck/(φ_n·e_c).
"""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length

from multicond.kernels.dense import add_scaled_row, row_dot, set_row_to_product
from multicond.kernels.elementary import exp, log_double
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, splat, store
from multicond.models.topics.base import BaseTopicModel
from multicond.models.topics.fit import Priors
from multicond.models.topics.gibbs import Hinges
from multicond.models.topics.variational import (
    DOCUMENT_PASSES,
    Corpus,
    Margin,
    MeanField,
    exponentiated,
    log_topic_evidence,
    topic_field,
)
from multicond.solvers.lbfgs import maximize
from multicond.solvers.margin.problem import bare_forest, labelling
from multicond.utils.compat import Interval
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.validation import Seed, fit_method

ASCENT_STEPS = 4
"""Iterations of L-BFGS on η in each round. The next round continues from there."""


class SupervisedLDA(ScoringClassifierMixin, BaseTopicModel):
    """Minimises −ELBO of LDA − label_weight · Σ_d E log p(y_d | z_d) + ‖η‖²/(2C).

    The published model has a ``label_weight`` of 1. A larger one lets a label count for as much
    as many words, as it does in MedLDA. The other parameters are those of ``TopicModel``.
    """

    inference, stop_words, min_df, max_df = "variational", "english", "auto", "auto"
    _auto_values: ClassVar[dict[str, dict[str, float]]] = {"variational": {}}
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{k: v for k, v in BaseTopicModel._parameter_constraints.items() if k != "inference"},
        "C": [Interval(Real, 0, None, closed="neither")],
        "label_weight": [Interval(Real, 0, None, closed="left")],
        "doc_topic_prior": [Interval(Real, 1e-8, None, closed="left")],
        "topic_word_prior": [Interval(Real, 1e-8, None, closed="left")],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        C: float = 100.0,
        label_weight: float = 1.0,
        doc_topic_prior: float = 0.1,
        topic_word_prior: float = 0.01,
        max_iter: int = 50,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.C = C
        self.label_weight = label_weight
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        counts = self._training_counts(X)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(counts, labels)
        self.coef_ = against_first_if_binary(self._train(counts, labels, self.n_components).weights)
        return self

    def _hinges(self, targets: np.ndarray) -> Hinges:
        return Hinges.none(len(targets))

    def _mean_field(
        self, counts: Any, priors: Priors, targets: np.ndarray, random: np.random.Generator
    ) -> "MeanFieldWithSoftmax":
        problem = labelling(bare_forest(len(targets)), targets, len(self.classes_))
        no_hinge = counts, priors, problem, 0.0, 0.0, random
        return MeanFieldWithSoftmax(targets, float(self.C), float(self.label_weight), *no_hinge)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each class's score or, for two classes, the second's minus the first's."""
        return flat_if_binary(self.transform(X) @ self.coef_.T)


class MeanFieldWithSoftmax(MeanField):
    """The state of the descent. It keeps φ: K numbers for each distinct word of each document."""

    def __init__(
        self, labels: np.ndarray, variance: float, label_weight: float, *arguments: Any
    ) -> None:
        super().__init__(*arguments)
        self.labels, self.variance, self.label_weight = labels, variance, label_weight
        n_topics = self.priors.n_topics
        self.posteriors = np.full((len(self.corpus.counts), n_topics), 1 / n_topics)

    def _update_documents(self, margin: Margin, by_word: np.ndarray) -> float:
        return _update_documents(
            self.corpus,
            self.word_probabilities,
            self.alpha,
            self.labels,
            _minus_maximum(self.weights.T),
            self.label_weight,
            self.posteriors,
            self.by_document,
            by_word,
        )

    def supervision(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the weighted bound on the labels less the penalty, and its gradient in η."""
        weights = _minus_maximum(point.reshape(-1, self.priors.n_topics))
        bound, gradient = _label_bound(self.corpus, self.posteriors, self.labels, weights)
        value = self.label_weight * bound - point @ point / (2 * self.variance)
        return value, self.label_weight * gradient.ravel() - point / self.variance

    def _update_weights(self) -> float:
        ascent = maximize(self.supervision, self.weights.T.flatten(), ASCENT_STEPS, 0.0)
        self.weights = ascent.point.reshape(-1, self.priors.n_topics).T
        return -float(ascent.history[-1])


def _minus_maximum(weights: np.ndarray) -> np.ndarray:
    """Subtract the largest weight from all. That leaves the bound as it is, and e at most 1."""
    return np.ascontiguousarray(weights - weights.max())


@step
def _multiply(vector: np.ndarray, matrix: np.ndarray, product: np.ndarray) -> None:
    """Do ``product = vector @ matrix``, which is too small a job for BLAS."""
    width = len(product)
    for lane in range(0, width - LANES + 1, LANES):
        sums = splat(0.0)
        for row in range(len(vector)):
            sums += vector[row] * load(matrix, row * width + lane)
        store(product, lane, sums)
    for column in range(width - width % LANES, width):
        total = 0.0
        for row in range(len(vector)):
            total += vector[row] * matrix[row, column]
        product[column] = total


@kernel
def _word_factors(weights: np.ndarray, length: float) -> np.ndarray:
    """Return e, with a row for each class."""
    factors = np.empty(weights.shape)
    flat, source = factors.reshape(-1), weights.reshape(-1)
    for i in range(len(flat)):
        flat[i] = exp(source[i] / length)
    return factors


@kernel
def _logs(values: np.ndarray) -> np.ndarray:
    logs = np.empty(values.shape)
    flat, source = logs.reshape(-1), values.reshape(-1)
    for i in range(len(flat)):
        flat[i] = log_double(source[i])
    return logs


@kernel
def _label_bound(
    corpus: Corpus, posteriors: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return Σ_d η_y·E z̄ − log Σ_c exp(A_c), and its gradient."""
    bound, gradient = 0.0, np.zeros(weights.shape)
    for document, label in enumerate(labels):
        first, end = corpus.indptr[document], corpus.indptr[document + 1]
        counts, own = corpus.counts[first:end], posteriors[first:end]
        length, tally = counts.sum(), np.dot(counts, own)
        factors = _word_factors(weights, length)
        means = np.dot(own, factors.T)
        scores = np.dot(counts, _logs(means))
        bound += row_dot(weights, label, tally) / length - scores.max()
        odds = exponentiated(scores)
        norm = odds.sum()
        bound -= np.log(norm)

        for n in range(len(counts)):
            for c in range(len(odds)):
                means[n, c] = counts[n] * odds[c] / means[n, c]
        pulls = np.dot(means.T, own)
        for c in range(len(odds)):
            for k in range(len(tally)):
                gradient[c, k] -= pulls[c, k] * factors[c, k] / (norm * length)
        for k in range(len(tally)):
            gradient[label, k] += tally[k] / length
    return bound, gradient


@kernel
def _update_documents(
    corpus: Corpus,
    word_probabilities: np.ndarray,
    alpha: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    label_weight: float,
    posteriors: np.ndarray,
    by_document: np.ndarray,
    by_word: np.ndarray,
) -> float:
    """Update each document's φ, add it to ``by_word``, and return the ELBO of LDA.

    ``means`` holds each φ_n·e_c, and ``odds`` holds exp(A_c) up to a factor.
    """
    n_classes, n_topics = weights.shape
    bound, field, tilts, fresh = 0.0, np.empty(n_topics), np.empty(n_topics), np.empty(n_topics)
    pulls, changes = np.empty(n_classes), np.empty(n_classes)
    for document, label in enumerate(labels):
        first, end = corpus.indptr[document], corpus.indptr[document + 1]
        words, counts = corpus.indices[first:end], corpus.counts[first:end]
        own, tally, length = posteriors[first:end], by_document[document], counts.sum()
        factors = _word_factors(weights, length)
        means, by_topic = np.dot(own, factors.T), factors.T.copy()
        odds = exponentiated(np.dot(counts, _logs(means)))
        for visit in range(DOCUMENT_PASSES):
            shared = topic_field(tally, alpha)
            add_scaled_row(shared, label_weight / length, weights, label)
            tally[:] = 0.0
            for n, word in enumerate(words):
                scale = label_weight / odds.sum()
                for c in range(n_classes):
                    pulls[c] = scale * odds[c] / means[n, c]
                _multiply(pulls, factors, field)
                for k in range(n_topics):
                    field[k] = shared[k] - field[k]
                peak = -np.inf
                for k in range(n_topics):
                    peak = field[k] if field[k] > peak else peak
                for k in range(n_topics):
                    tilts[k] = exp(field[k] - peak)
                norm = row_dot(word_probabilities, word, tilts)
                set_row_to_product(own, n, word_probabilities, word, tilts, 1 / norm)
                add_scaled_row(tally, counts[n], own, n)

                for k in range(n_topics):
                    fresh[k] = own[n, k]
                _multiply(fresh, by_topic, changes)
                for c in range(n_classes):
                    means[n, c], changes[c] = changes[c], changes[c] / means[n, c]
                for _ in range(int(counts[n])):
                    for c in range(n_classes):
                        odds[c] *= changes[c]
                if visit == DOCUMENT_PASSES - 1:
                    # log φ = log p(w | k) + field − peak − log norm, which gives the entropy.
                    bound += counts[n] * (np.log(norm) + peak - row_dot(own, n, field))
                    add_scaled_row(by_word[word], counts[n], own, n)
        bound += log_topic_evidence(tally, alpha)
    return bound
