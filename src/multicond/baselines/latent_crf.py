"""The model of ``LatentMaxMarginTagger``, trained by likelihood."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator

from multicond.baselines.tree_crf import TreeCRF, fit_weights, used_columns, with_constant
from multicond.models.taggers.hidden import fit_prior, hidden_nodes, hidden_prior, state_mixing
from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.problem import ROOT
from multicond.utils.compat import Interval
from multicond.utils.validation import Seed, fit_method, generators


class LatentChainCRF(TaggerMixin, BaseEstimator):
    """A chain of labels y with hidden nodes z, which maximises log p(y | x) − c2 ‖w‖².

        p(y, z | x) ∝ p₀(z | x) exp(Σ_v x_v·w[z(v), y_v] + Σ_v T[y_(v−1), y_v])

    The edges, the features, the sharing of weights among states and, given the same seed, p₀ are
    those of ``LatentMaxMarginTagger``. It predicts each node's most probable label.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TreeCRF._parameter_constraints,
        "temperature": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        n_hidden_states: int = 8,
        c2: float = 1.0,
        temperature: float = 0.2,
        supervision: str = "nodes",
        max_iter: int = 1000,
        random_state: Seed = None,
    ) -> None:
        self.n_hidden_states = n_hidden_states
        self.c2 = c2
        self.temperature = temperature
        self.supervision = supervision
        self.max_iter = max_iter
        self.random_state = random_state

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        trees, labelled, labels = self._read_training(X, y)
        hidden, owners = hidden_nodes(trees, self.supervision)
        self.centres_, self.bandwidth_ = fit_prior(
            hidden, self.n_hidden_states, self.temperature, generators(self.random_state)[0]
        )
        log_priors = np.log(hidden_prior(hidden, self.centres_, self.bandwidth_))
        self.columns_ = used_columns(labelled.features)
        features, n_labels = with_constant(labelled.features, self.columns_), len(self.classes_)
        mixing, nodes = state_mixing(len(self.centres_)), np.arange(len(labels))
        later, pair_counts = nodes[labelled.parents != ROOT], np.zeros((n_labels, n_labels))
        np.add.at(pair_counts, (labels[later - 1], labels[later]), 1)

        def unpack(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            blocks = weights[:-n_labels].reshape(features.shape[1], -1, n_labels)
            return (mixing @ blocks).reshape(len(blocks), -1), weights[-n_labels:]

        def log_likelihood(weights: np.ndarray) -> tuple[float, np.ndarray]:
            by_state, transitions = unpack(weights)
            scores = (features @ by_state).reshape(len(labels), -1, n_labels)
            # Given the labels, the hidden nodes are independent.
            given = log_priors.copy()
            np.add.at(given, owners, scores[nodes, :, labels])
            value = logsumexp(given, axis=1).sum() + np.vdot(pair_counts, transitions)
            log_partition, by_node, by_edge = chain_marginals(
                scores, transitions, labelled.parents, owners, log_priors
            )
            by_node[nodes, :, labels] -= softmax(given, axis=1)[owners]
            excess = features.T @ by_node.reshape(len(labels), -1)
            by_block = -mixing.T @ excess.reshape(len(excess), -1, n_labels)
            gradient = np.vstack([by_block.reshape(-1, n_labels), pair_counts - by_edge])
            return value - log_partition, gradient

        start = np.zeros((features.shape[1] * mixing.shape[1] + n_labels, n_labels))
        weights = fit_weights(self, log_likelihood, start, len(labels))
        self.weights_, self.transitions_ = unpack(weights)
        return self

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        hidden, owners = hidden_nodes(trees, self.supervision)
        log_priors = np.log(hidden_prior(hidden, self.centres_, self.bandwidth_))
        scores = with_constant(labelled.features, self.columns_) @ self.weights_
        scores = scores.reshape(len(owners), -1, len(self.classes_))
        _, by_node, _ = chain_marginals(
            scores, self.transitions_, labelled.parents, owners, log_priors
        )
        return by_node.sum(axis=1).argmax(axis=1)


def chain_marginals(
    scores: np.ndarray,
    transitions: np.ndarray,
    parents: np.ndarray,
    owners: np.ndarray,
    log_priors: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return log Z, each node's marginal of (state, label), and the sum of the edges' marginals.

    This is forward-backward on pairs (z, y), for all chains at once. ``owners`` has each node's
    hidden node. The state z is carried along that node's run of labels, and summed out at its end.
    """
    nodes, is_later = np.arange(len(parents)), parents != ROOT
    continues = np.append(False, owners[1:] == owners[:-1])
    if (parents != nodes - 1)[is_later].any() or np.sum(~continues) != len(log_priors):
        raise ValueError("The labels must form chains, with a run of them for each hidden node.")
    positions = nodes - np.maximum.accumulate(np.where(is_later, 0, nodes))
    steps = [np.flatnonzero(positions == position) for position in range(positions.max() + 1)]
    peaks, links = scores.max(axis=(1, 2), keepdims=True), np.exp(transitions)
    entering = np.where(continues[:, None], 0, log_priors[owners])
    beliefs = np.exp(scores + (entering[:, :, None] - peaks))

    def sum_out_at_starts(values: np.ndarray, at: np.ndarray) -> np.ndarray:
        """Sum z out at nodes that start a run. If all do, the axis of z keeps length 1."""
        summed = values.sum(axis=1, keepdims=True)
        return np.where(continues[at, None, None], values, summed) if continues.any() else summed

    messages = np.ones_like(sum_out_at_starts(beliefs, nodes))
    log_partition, pairs = peaks.sum(), np.zeros(links.shape)
    for position, at in enumerate(steps):
        if position:
            messages[at] = np.tensordot(sum_out_at_starts(beliefs[at - 1], at), links, axes=1)
        forward = beliefs[at] * messages[at]
        norms = forward.sum(axis=(1, 2), keepdims=True)
        beliefs[at], log_partition = forward / norms, log_partition + np.log(norms).sum()
    for at in steps[:0:-1]:
        ratios = sum_out_at_starts(beliefs[at] / np.maximum(messages[at], np.finfo(float).tiny), at)
        before = beliefs[at - 1] if continues.any() else sum_out_at_starts(beliefs[at - 1], at)
        pairs += np.tensordot(before, ratios, axes=([0, 1], [0, 1]))
        beliefs[at - 1] *= np.tensordot(ratios, links.T, axes=1)
    return float(log_partition), beliefs, pairs * links
