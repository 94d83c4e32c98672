"""The *full* variational regression model, which adds supervised LDA's likelihood for the target.

It adds y ~ N(η·z̄, δ²), with η ~ N(0, I) and q(η) = N(μ, S). With u = Σ_n φ_n and M = S + μμᵀ,

    E z̄z̄ᵀ = (uuᵀ − Σ_n φ_n φ_nᵀ + diag u)/N²
    log φ_nk gains  y μ_k/(Nδ²) − (2 [M(u − φ_n)]_k + M_kk)/(2N²δ²).

That couples a document's words, so φ is kept between rounds: K numbers for each distinct word of
each document. With C = 0 the model is Bayesian supervised LDA.
"""

from typing import Any, NamedTuple

import numpy as np

from multicond.kernels.dense import row_dot, set_row_to_product, sum_of
from multicond.kernels.elementary import digamma, exp, log_double
from multicond.kernels.jit import kernel, step
from multicond.models.topics.variational import (
    DOCUMENT_PASSES,
    Corpus,
    Margin,
    MeanField,
    exponentiated,
    log_topic_evidence,
    margin_tilt,
)
from multicond.solvers.margin.problem import forest_of, regression

SMALLEST_NOISE = 1e-4
MAX_HALVINGS = 8


class Response(NamedTuple):
    """The targets, and what the documents need of q(η) and δ²."""

    targets: np.ndarray
    epsilon: float
    mean: np.ndarray
    second_moment: np.ndarray
    noise: float


class MeanFieldWithResponse(MeanField):
    """The state of the descent for the full regression model."""

    def __init__(self, targets: np.ndarray, epsilon: float, *arguments: Any) -> None:
        super().__init__(*arguments)
        n_topics = self.priors.n_topics
        self.response = Response(targets, epsilon, np.zeros(n_topics), np.eye(n_topics), 1.0)
        self.posteriors = np.full((len(self.corpus.counts), n_topics), 1 / n_topics)
        self.products = np.zeros((n_topics, n_topics))

    def _update_documents(self, margin: Margin, by_word: np.ndarray) -> float:
        bound, self.products = _update_documents(
            self.corpus,
            self.word_probabilities,
            self.alpha,
            margin,
            self.response,
            self.posteriors,
            self.by_document,
            by_word,
        )
        return bound

    def _update_weights(self) -> float:
        """Update q(η), then δ². With S = RRᵀ and μ = μ₀ + Rv, the solver finds v."""
        y, epsilon, _, _, noise = self.response
        shares, n_topics = self.by_document / self.lengths, self.priors.n_topics
        covariance = np.linalg.inv(np.eye(n_topics) + self.products / noise)
        root, free_mean = np.linalg.cholesky(covariance), covariance @ (y @ shares) / noise
        solution = self._solve(
            regression(forest_of(shares @ root), y - shares @ free_mean, epsilon)
        )
        mean = free_mean + root @ solution.weights[:, 0]
        second_moment = covariance + np.outer(mean, mean)
        squares = y @ y - 2 * y @ shares @ mean + np.vdot(second_moment, self.products)
        noise = max(squares / len(y), SMALLEST_NOISE)
        self.response = Response(y, epsilon, mean, second_moment, noise)
        self.weights = mean[:, None]

        divergence = (np.trace(second_moment) - n_topics) / 2 - np.log(root.diagonal()).sum()
        response_loss = (len(y) * np.log(2 * np.pi * noise) + squares / noise) / 2
        return float(divergence + response_loss + self.C * solution.hinges.sum())


# Numba compiles a matrix product twice as quickly when it is given the array to fill.


@step
def _weighted_sum(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.dot(weights, rows, np.empty(rows.shape[1]))


@step
def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.dot(left, right, np.empty((len(left), right.shape[1])))


@kernel
def _cost(
    posteriors: np.ndarray,
    counts: np.ndarray,
    likelihoods: np.ndarray,
    alpha: np.ndarray,
    response: Response,
    y: float,
    C: float,
) -> tuple[float, float]:
    """Return the terms of the objective that a document's φ changes, and its ELBO of LDA."""
    moment, length, tally = (
        response.second_moment,
        sum_of(counts),
        _weighted_sum(counts, posteriors),
    )
    times_moment = _product(posteriors, moment)
    bound, square = (
        log_topic_evidence(tally, alpha),
        np.dot(tally, np.dot(moment, tally, np.empty_like(tally))),
    )
    # The elementwise work is one flat loop, which vectorises however few the topics.
    logs, flat_times_moment = np.empty(posteriors.shape), times_moment.reshape(-1)
    shares, odds, flat = posteriors.reshape(-1), likelihoods.reshape(-1), logs.reshape(-1)
    for i in range(len(flat)):
        flat[i] = shares[i] * log_double(odds[i] / (shares[i] + 1e-200))
        flat_times_moment[i] *= shares[i]
    bound += sum_of(_weighted_sum(counts, logs))
    square -= sum_of(_weighted_sum(counts, times_moment))
    for k in range(len(tally)):
        square += tally[k] * moment[k, k]
    predicted = np.dot(response.mean, tally) / length
    response_loss = (square / length**2 - 2 * y * predicted) / (2 * response.noise)
    return response_loss + C * max(0.0, abs(y - predicted) - response.epsilon) - bound, bound


@kernel
def _proposal(
    posteriors: np.ndarray,
    counts: np.ndarray,
    likelihoods: np.ndarray,
    alpha: np.ndarray,
    margin: Margin,
    response: Response,
    document: int,
) -> np.ndarray:
    """Return each word's best φ with the other words' held fixed, including the margin's tilt."""
    moment, length, tally = (
        response.second_moment,
        sum_of(counts),
        _weighted_sum(counts, posteriors),
    )
    scale, field = 1 / (length**2 * response.noise), np.dot(moment, tally, np.empty_like(tally))
    for k in range(len(tally)):
        gain = response.targets[document] * response.mean[k] * length - field[k] - moment[k, k] / 2
        field[k] = digamma(alpha[k] + tally[k]) + scale * gain
    proposal = _product(posteriors, moment)
    for n in range(len(counts)):
        peak = -np.inf
        for k in range(len(tally)):
            proposal[n, k] = field[k] + scale * proposal[n, k]
            peak = proposal[n, k] if proposal[n, k] > peak else peak
        for k in range(len(tally)):
            proposal[n, k] -= peak
    flat, odds = proposal.reshape(-1), likelihoods.reshape(-1)
    for i in range(len(flat)):
        flat[i] = odds[i] * exp(flat[i])

    factors = exponentiated(margin_tilt(margin, document, proposal, counts)[0])
    for n in range(len(counts)):
        set_row_to_product(proposal, n, proposal, n, factors, 1 / row_dot(proposal, n, factors))
    return proposal


@kernel
def _update_documents(
    corpus: Corpus,
    word_probabilities: np.ndarray,
    alpha: np.ndarray,
    margin: Margin,
    response: Response,
    posteriors: np.ndarray,
    by_document: np.ndarray,
    by_word: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Move each document's φ towards the proposal, halving the step until the cost falls.

    Returns the ELBO of LDA and Σ_d E z̄z̄ᵀ.
    """
    n_topics, total_bound = by_document.shape[1], 0.0
    products = np.zeros((n_topics, n_topics))
    for document in range(len(by_document)):
        first, end, y = (
            corpus.indptr[document],
            corpus.indptr[document + 1],
            response.targets[document],
        )
        words, counts, current = (
            corpus.indices[first:end],
            corpus.counts[first:end],
            posteriors[first:end],
        )
        likelihoods = np.empty(current.shape)
        for n, word in enumerate(words):
            for k in range(n_topics):
                likelihoods[n, k] = word_probabilities[word, k]
        cost, bound = _cost(current, counts, likelihoods, alpha, response, y, margin.C)
        for _ in range(DOCUMENT_PASSES):
            trial = _proposal(current, counts, likelihoods, alpha, margin, response, document)
            for _ in range(MAX_HALVINGS):
                trial_cost, trial_bound = _cost(
                    trial, counts, likelihoods, alpha, response, y, margin.C
                )
                if trial_cost <= cost:
                    current, cost, bound = trial, trial_cost, trial_bound
                    break
                for n in range(len(words)):
                    for k in range(n_topics):
                        trial[n, k] = (trial[n, k] + current[n, k]) / 2

        total_bound += bound
        tally, weighted = _weighted_sum(counts, current), np.empty(current.shape)
        for n, word in enumerate(words):
            for k in range(n_topics):
                posteriors[first + n, k], weighted[n, k] = current[n, k], counts[n] * current[n, k]
                by_word[word, k] += weighted[n, k]
        own, scale = _product(weighted.T, current), 1 / sum_of(counts) ** 2
        for k in range(n_topics):
            by_document[document, k] = tally[k]
            for j in range(n_topics):
                products[k, j] += scale * (tally[k] * (tally[j] + (j == k)) - own[k, j])
    return total_bound, products
