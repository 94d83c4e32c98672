"""The exact collapsed Gibbs sampler of MedLDA (Zhu, Chen, Perkins and Zhang, 2014).

The target is LDA's posterior times N(η; 0, ν²I) times Π exp(−2c max(0, ζ)), with a hinge
ζ = offset − sign · η_l·z̄_d for each document d and task l. Given an inverse Gaussian (Wald)
variable a for each hinge, that factor is Gaussian in the score s = η_l·z̄_d:
exp(b s − a s²/2), with b = sign · (c + offset · a).
A sweep draws every a, then every token's topic, then every η_l. With c = 0 it is plain LDA.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, padded, store
from multicond.models.topics.dirichlet import fit_prior, log_evidence
from multicond.models.topics.fit import Fit, Priors
from multicond.models.topics.plain_sweep import plain_sweep
from multicond.models.topics.seeds import Seeds
from multicond.models.topics.sweep import State, sweep

SWEEPS_BETWEEN_PRIOR_FITS = 10


class Hinges(NamedTuple):
    """The supervision. The arrays have shape (hinges for each task, n_documents, n_tasks)."""

    signs: np.ndarray
    offsets: np.ndarray
    c: float
    weight_variance: float

    @classmethod
    def none(cls, n_documents: int) -> "Hinges":
        return cls(np.zeros((1, n_documents, 0)), np.zeros((1, n_documents, 0)), 0.0, 1.0)

    def of(self, documents: np.ndarray) -> "Hinges":
        return self._replace(signs=self.signs[:, documents], offsets=self.offsets[:, documents])

    def slack(self, scores: np.ndarray) -> np.ndarray:
        return self.offsets - self.signs * scores


class Chain:
    """One Markov chain over the topics of a corpus's tokens and the tasks' weights."""

    def __init__(
        self,
        counts: sparse.csr_array,
        priors: Priors,
        hinges: Hinges,
        random: np.random.Generator,
        topics: np.ndarray | None = None,
        seeds: Seeds | None = None,
    ) -> None:
        """Start from the given topic of each token, or from random ones.

        Only plain LDA takes ``seeds``.
        """
        self.seeds = seeds or Seeds.none(counts.shape[1], priors.n_topics)
        self.priors, self.hinges, self.random = priors, hinges, random
        self.lengths = counts.sum(axis=1).astype(np.intp)
        words = np.repeat(counts.indices.astype(np.int32), counts.data.astype(np.int32))
        if len(self.seeds.allowed):
            topics = self.seeds.starting_topics(counts, random)
        elif topics is None:
            topics = random.integers(priors.n_topics, size=len(words), dtype=np.int32)
        width = padded(priors.n_topics)
        self.state = State(
            words,
            np.append(0, np.cumsum(self.lengths)),
            topics,
            np.zeros((counts.shape[0], width), np.float32),
            np.zeros((counts.shape[1], width), np.float32),
            np.zeros(priors.n_topics),
        )
        _count(self.state)
        self.alpha = np.full(priors.n_topics, priors.alpha)
        self.log_joint = collapsed_log_joint(self.state, self.alpha, priors.beta)
        self.weights = self.mean_weights = np.zeros((hinges.signs.shape[2], priors.n_topics))
        self.scores = np.zeros(hinges.signs.shape[1:])

    def advance(self) -> None:
        """Make one sweep."""
        if self.hinges.c == 0:
            alpha, beta = self.alpha.astype(np.float32), self.priors.beta
            self.log_joint += plain_sweep(self.state, alpha, beta, self.seeds, self._key())
            return
        a, b = self._draw_augmentation()
        weights = np.zeros((len(self.weights), self.state.by_word.shape[1]), np.float32)
        weights[:, : self.priors.n_topics] = self.weights
        self.log_joint += sweep(self.state, self.priors, weights, a, b, self._key())
        self._draw_weights(a, b)

    def _key(self) -> np.uint64:
        return self.random.integers(2**63, dtype=np.uint64)

    def _fit_alpha(self) -> None:
        self.alpha = fit_prior(self.state.by_document[:, : len(self.alpha)], self.alpha)
        self.log_joint = collapsed_log_joint(self.state, self.alpha, self.priors.beta)

    def run(self, n_sweeps: int, on_sweep: Callable[[], object], learns_alpha: bool = False) -> Fit:
        """Make some sweeps, and estimate the topics and the weights from the last state.

        Only plain LDA can learn an α for each topic, since MedLDA's sweep has one for all.
        """
        history = []
        for n_made in range(1, n_sweeps + 1):
            self.advance()
            if learns_alpha and n_made % SWEEPS_BETWEEN_PRIOR_FITS == 0:
                self._fit_alpha()
            history.append(self.energy())
            on_sweep()
        by_document = self.state.by_document[:, : self.priors.n_topics].astype(float)
        by_word = self.state.by_word[:, : self.priors.n_topics].astype(float)
        topics, alpha = self.priors.smoothed(by_word), self.alpha if learns_alpha else None
        return Fit(topics, by_document, self.mean_weights, np.array(history), alpha)

    def joined(self, counts: sparse.csr_array, hinges: Hinges, is_new: np.ndarray) -> "Chain":
        """Return a chain that continues from this state, with the documents in ``is_new`` added."""
        is_old = np.repeat(~is_new, counts.sum(axis=1).astype(np.intp))
        topics = self.random.integers(self.priors.n_topics, size=len(is_old), dtype=np.int32)
        topics[is_old] = self.state.topics
        chain = Chain(counts, self.priors, hinges, self.random, topics)
        chain.weights = self.weights
        chain.scores = chain._shares() @ self.weights.T
        return chain

    def _shares(self) -> np.ndarray:
        return self.state.by_document[:, : self.priors.n_topics] / self.lengths[:, None]

    def energy(self) -> float:
        """Return minus the log of the target's unnormalised density."""
        hinge = np.maximum(self.hinges.slack(self.scores), 0).sum()
        penalty = (self.weights**2).sum() / (2 * self.hinges.weight_variance)
        return 2 * self.hinges.c * hinge + penalty - self.log_joint

    def _draw_augmentation(self) -> tuple[np.ndarray, np.ndarray]:
        signs, offsets, c, _ = self.hinges
        distance = np.maximum(np.abs(self.hinges.slack(self.scores)), 1e-4 / c)
        a = self.random.wald(c / distance, c**2)
        return a.sum(axis=0), (signs * (c + offsets * a)).sum(axis=0)

    def _draw_weights(self, a: np.ndarray, b: np.ndarray) -> None:
        """η_l ~ N(P⁻¹ Σ_d b z̄, P⁻¹), where P = I/ν² + Σ_d a z̄ z̄ᵀ."""
        (n_tasks, n_topics), shares = self.weights.shape, self._shares()
        lower = _weighted_products(shares, a)[:, :, :n_tasks].transpose(2, 0, 1)
        factors = np.linalg.cholesky(lower + np.eye(n_topics) / self.hinges.weight_variance)
        whitened = np.linalg.solve(factors, (b.T @ shares)[:, :, None])
        noisy = whitened + self.random.standard_normal(whitened.shape)
        solved = np.linalg.solve(factors.mT, np.concatenate([whitened, noisy], axis=2))
        self.mean_weights, self.weights = solved[:, :, 0], solved[:, :, 1]
        self.scores = shares @ self.weights.T


def collapsed_log_joint(state: State, alpha: np.ndarray, beta: float) -> float:
    """Return log p(words, topics) under LDA."""
    by_document, by_word = state.by_document[:, : len(alpha)], state.by_word[:, : len(alpha)]
    return log_evidence(by_document, alpha) + log_evidence(by_word.T, beta)


@kernel
def _count(state: State) -> None:
    for document in range(len(state.starts) - 1):
        for token in range(state.starts[document], state.starts[document + 1]):
            topic = state.topics[token]
            state.by_document[document, topic] += 1
            state.by_word[state.words[token], topic] += 1
            state.totals[topic] += 1


@kernel
def _weighted_products(shares: np.ndarray, a: np.ndarray) -> np.ndarray:
    """Return the lower triangle of Σ_d a_dl z̄ z̄ᵀ, with tasks on the last axis.

    A document uses few topics, so only those are visited.
    """
    n_topics, width = shares.shape[1], -(-a.shape[1] // LANES) * LANES
    products, by_task = np.zeros((n_topics, n_topics, width)), np.zeros(width)
    used = np.empty(n_topics, np.intp)
    for document in range(len(shares)):
        n_used = 0
        for topic in range(n_topics):
            used[n_used] = topic
            n_used += shares[document, topic] > 0  # This avoids a branch.
        for task in range(a.shape[1]):
            by_task[task] = a[document, task]
        for i in range(n_used):
            for j in range(i + 1):
                product = shares[document, used[i]] * shares[document, used[j]]
                start = (used[i] * n_topics + used[j]) * width
                for lane in range(0, width, LANES):
                    added = load(products, start + lane) + product * load(by_task, lane)
                    store(products, start + lane, added)
    return products
