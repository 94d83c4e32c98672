"""Variational MedLDA (Zhu, Ahmed and Xing, 2012), which is coordinate descent on

    −ELBO of LDA + ½‖μ‖² + C Σ_d hinge(μ · E z̄_d),     q = Dir(θ | γ) Π_n Mult(z_n | φ_n).

A round updates each document, with φ_nk ∝ p(w_n | k) exp(Ψ(γ_k) + tilt_k) by the latent step and
γ = α + Σ_n φ_n; then the topics; then μ, by the solver. With C = 0 it is batch LDA.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multicond.kernels.dense import add_scaled_row, clear, row_dot, set_row_to_product, sum_of
from multicond.kernels.elementary import digamma, exp
from multicond.kernels.jit import kernel
from multicond.models.topics.fit import Fit, Priors
from multicond.models.topics.seeds import FREE, Seeds
from multicond.solvers.margin.duals import Duals, copy_of, new_duals, with_room
from multicond.solvers.margin.latent import SPARE_LABELLINGS, latent_step, one_block
from multicond.solvers.margin.problem import Problem, forest_of
from multicond.solvers.margin.solver import Solution, solve

DOCUMENT_PASSES = 3
SOLVER_PASSES = 200
FINAL_ROUNDS = 3
"""Earlier rounds give the solver a tenth of its passes, which is enough with a warm start."""


class Corpus(NamedTuple):
    """A CSR matrix of counts, as the kernels read it."""

    indptr: np.ndarray
    indices: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, counts: sparse.csr_array) -> "Corpus":
        return cls(counts.indptr.astype(np.intp), counts.indices.astype(np.intp), counts.data)


class Margin(NamedTuple):
    """The supervision, as the latent step sees it."""

    problem: Problem
    duals: Duals
    gains: np.ndarray
    """The score of each label, by column, for a document wholly about each topic."""
    C: float
    tol: float
    """In nats for each token."""


class MeanField:
    """The state of the descent, for classes or for the *partial* regression model."""

    def __init__(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        problem: Problem,
        C: float,
        tol: float,
        random: np.random.Generator,
        start_concentration: float = 100,
    ) -> None:
        """Start from random topics that are nearly uniform, so that the labels can shape them."""
        self.priors, self.problem, self.C, self.tol, self.random = priors, problem, C, tol, random
        self.corpus = Corpus.of(counts)
        self.alpha = np.full(priors.n_topics, priors.alpha)
        self.lengths = counts.sum(axis=1)[:, None]
        self.by_document = np.repeat(self.lengths / priors.n_topics, priors.n_topics, axis=1)
        start = random.gamma(start_concentration, 1, (counts.shape[1], priors.n_topics))
        self.word_probabilities = start / start.sum(axis=0)
        self.weights = np.zeros((priors.n_topics, problem.columns.max() + 1))
        self.duals, self.solver_passes = new_duals(problem), SOLVER_PASSES

    def run(self, n_rounds: int, on_round: Callable[[], object]) -> Fit:
        history = []
        for rounds_left in range(n_rounds, 0, -1):
            is_final = rounds_left <= FINAL_ROUNDS
            self.solver_passes = SOLVER_PASSES if is_final else SOLVER_PASSES // 10
            history.append(self._update_topics() + self._update_weights())
            on_round()
        return Fit(self.word_probabilities, self.by_document, self.weights.T, np.array(history))

    def _update_topics(self) -> float:
        """Update the documents, then the topics. Return −ELBO, with the topics' smoothing prior."""
        gains = np.ascontiguousarray(self.weights[:, self.problem.columns] * self.problem.signs)
        duals = with_room(copy_of(self.duals), self.problem, SPARE_LABELLINGS)
        before, by_word = self.word_probabilities, np.zeros(self.word_probabilities.shape)
        bound = self._update_documents(
            Margin(self.problem, duals, gains, self.C, self.tol), by_word
        )
        self.word_probabilities = self.priors.smoothed(by_word)
        gained = np.vdot(by_word + self.priors.beta, np.log(self.word_probabilities))
        return float(np.vdot(by_word, np.log(before)) - gained - bound)

    def _update_documents(self, margin: Margin, by_word: np.ndarray) -> float:
        return _update_documents(
            self.corpus,
            self.word_probabilities,
            self.alpha,
            margin,
            self.by_document,
            by_word,
        )

    def _update_weights(self) -> float:
        """Update μ, and return the supervised part of the objective."""
        if self.C == 0:
            return 0.0
        solution = self._solve(
            self.problem._replace(forest=forest_of(self.by_document / self.lengths))
        )
        self.weights = solution.weights[:, : self.weights.shape[1]]
        return solution.objective

    def _solve(self, problem: Problem) -> Solution:
        solution = solve(
            problem,
            self.C,
            tol=self.tol,
            max_iter=self.solver_passes,
            random=self.random,
            start=self.duals,
        )
        self.duals = solution.duals
        return solution


class SeededMeanField(MeanField):
    """Batch LDA in which φ is zero for a seed word's other topics."""

    def __init__(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        problem: Problem,
        seeds: Seeds,
        random: np.random.Generator,
    ) -> None:
        super().__init__(counts, priors, problem, 0.0, 0.0, random)
        self.seeds = seeds
        if len(seeds.allowed):
            self.by_document = self.lengths * seeds.starting_shares(counts)

    def _update_documents(self, margin: Margin, by_word: np.ndarray) -> float:
        allowed = self.word_probabilities.copy()
        allowed[self.seeds.rows != FREE] *= self.seeds.allowed
        return _update_documents(
            self.corpus, allowed, self.alpha, margin, self.by_document, by_word
        )


@kernel
def margin_tilt(
    margin: Margin, document: int, priors: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Return, as a row, what the margin adds to log φ, given the words' unsupervised φ."""
    if margin.C == 0:
        return np.zeros((1, priors.shape[1]))
    row, length = margin.problem.loss_rows[document], sum_of(counts)
    gains = np.empty((1, priors.shape[1], margin.gains.shape[1]))
    for k in range(gains.shape[1]):
        for label in range(gains.shape[2]):
            gains[0, k, label] = margin.gains[k, label] / length
    losses, hidden = margin.problem.losses[row : row + 1], one_block(priors, counts, gains)
    return latent_step(
        margin.problem,
        margin.duals,
        document,
        hidden,
        losses,
        losses[:0],
        margin.C,
        margin.tol * length,
    )


@kernel
def log_topic_evidence(tally: np.ndarray, alpha: np.ndarray) -> float:
    """Return the terms of the ELBO in θ, at the best γ: log B(α + tally) − log B(α)."""
    prior_count = sum_of(alpha)
    total = math.lgamma(prior_count) - math.lgamma(prior_count + sum_of(tally))
    for k in range(len(tally)):
        total += math.lgamma(alpha[k] + tally[k]) - math.lgamma(alpha[k])
    return total


@kernel
def topic_field(tally: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Return Ψ(γ), which is E log θ up to a constant."""
    field = np.empty(len(tally))
    for k in range(len(tally)):
        field[k] = digamma(alpha[k] + tally[k])
    return field


@kernel
def exponentiated(field: np.ndarray) -> np.ndarray:
    """Shift a field, in place, to a maximum of 0, and return its exponential."""
    factors, peak = np.empty(len(field)), field[0]
    for k in range(len(field)):
        peak = max(peak, field[k])
    for k in range(len(field)):
        field[k] -= peak
        factors[k] = exp(field[k])
    return factors


@kernel
def update_document(
    words: np.ndarray,
    counts: np.ndarray,
    word_probabilities: np.ndarray,
    alpha: np.ndarray,
    field: np.ndarray,
    tally: np.ndarray,
    is_last: bool,
    by_word: np.ndarray,
    weight: float,
) -> float:
    """Set ``tally`` to Σ_n φ_n, where φ_nk ∝ p(w_n | k) exp(field_k).

    On the last pass, also add φ times a weight to ``by_word``, and return the document's ELBO.
    """
    factors, posterior, bound = exponentiated(field), np.empty((1, len(tally))), 0.0
    clear(tally)
    for n, word in enumerate(words):
        norm = row_dot(word_probabilities, word, factors)
        add_scaled_row(tally, counts[n] / norm, word_probabilities, word)
        if is_last:
            bound += counts[n] * math.log(norm)
            set_row_to_product(posterior, 0, word_probabilities, word, factors, counts[n] / norm)
            add_scaled_row(by_word[word], weight, posterior, 0)
    for k in range(len(tally)):
        tally[k] *= factors[k]
    if not is_last:
        return 0.0
    # As log φ_nk = log p(w_n | k) + field_k − log norm_n, the entropy needs no more logarithms.
    return bound + log_topic_evidence(tally, alpha) - np.dot(field, tally)


@kernel
def _update_documents(
    corpus: Corpus,
    word_probabilities: np.ndarray,
    alpha: np.ndarray,
    margin: Margin,
    by_document: np.ndarray,
    by_word: np.ndarray,
) -> float:
    """Update each document's Σ_n φ_n, add its φ to ``by_word``, and return the ELBO."""
    bound = 0.0
    for document in range(len(by_document)):
        tally = by_document[document]
        first, end = corpus.indptr[document], corpus.indptr[document + 1]
        words, counts = corpus.indices[first:end], corpus.counts[first:end]
        for visit in range(DOCUMENT_PASSES):
            field = topic_field(tally, alpha)
            if margin.C:
                factors, priors = exponentiated(field), np.empty((len(words), len(tally)))
                for n, word in enumerate(words):
                    set_row_to_product(priors, n, word_probabilities, word, factors, 1.0)
                add_scaled_row(field, 1.0, margin_tilt(margin, document, priors, counts), 0)
            is_last = visit == DOCUMENT_PASSES - 1
            bound += update_document(
                words, counts, word_probabilities, alpha, field, tally, is_last, by_word, 1.0
            )
    return bound
