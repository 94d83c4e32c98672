"""A conditional random field on trees, with or without hidden nodes: the lecture's HCRF."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from multicond.fitting import Seed, generators, one_blas_thread
from multicond.kernels.jit import kernel
from multicond.kernels.rows import add_scaled_row, row_dot, set_row_to_product
from multicond.lbfgs import maximize
from multicond.margin.problem import ROOT, side_by_side
from multicond.networks.tagging import TaggerMixin
from multicond.networks.trees import Trees


class TreeCRF(TaggerMixin, BaseEstimator):
    """Maximises log p(labels | x) − c2 ‖w‖² by L-BFGS, summing over whatever is hidden.

    With ``n_hidden_states`` above 1, supervision by "nodes" gives each label that many hidden
    styles, and supervision by "leaves" gives that many states to the tree's other nodes.
    """

    def __init__(
        self,
        n_hidden_states: int = 1,
        c2: float = 1.0,
        supervision: str = "nodes",
        max_iter: int = 200,
        random_state: Seed = None,
    ) -> None:
        self.n_hidden_states = n_hidden_states
        self.c2 = c2
        self.supervision = supervision
        self.max_iter = max_iter
        self.random_state = random_state

    def _graph(
        self, trees: Trees, labelled: Trees
    ) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray]:
        """Return features, parents, the labelled nodes, and each state's label or −1."""
        n_labels, n_hidden = len(self.classes_), self.n_hidden_states
        if self.supervision == "leaves" and n_hidden > 1:
            graph, observed = trees, trees.leaf_nodes()
            owners = np.append(np.arange(n_labels), np.full(n_hidden, -1))
        else:
            graph, observed = labelled, np.arange(len(labelled.parents))
            owners = np.repeat(np.arange(n_labels), n_hidden)
        features = side_by_side(graph.features, np.ones((len(graph.parents), 1)))
        return features, graph.parents, observed, owners

    def fit(self, X: Any, y: Any) -> Self:
        trees, labelled, labels = self._read_training(X, y)
        features, parents, observed, owners = self._graph(trees, labelled)
        free = _allowed(len(parents), observed, owners, owners >= 0)
        clamped = _allowed(len(parents), observed, owners, owners == labels[:, None])
        n_states = len(owners)

        def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
            weights, transitions = np.split(point.reshape(-1, n_states), [-n_states])
            scores = features @ weights
            parts = (marginals(scores, transitions, parents, mask) for mask in (clamped, free))
            value, by_node, by_edge = (given - every for given, every in zip(*parts, strict=True))
            gradient = np.vstack([features.T @ by_node, by_edge]).ravel()
            return value - self.c2 * point @ point, gradient - 2 * self.c2 * point

        # A random start tells the hidden states apart.
        start = generators(self.random_state)[0].normal(
            0, 0.1, (features.shape[1] + n_states, n_states)
        )
        with one_blas_thread(), np.errstate(all="ignore"):
            ascent = maximize(value_and_gradient, start.ravel(), self.max_iter, 1e-6 * len(labels))
        self.weights_, self.transitions_ = np.split(ascent.point.reshape(-1, n_states), [-n_states])
        self.converged_ = ascent.converged
        return self

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        """Return each node's most probable label."""
        features, parents, observed, owners = self._graph(trees, labelled)
        free = _allowed(len(parents), observed, owners, owners >= 0)
        _, by_node, _ = marginals(features @ self.weights_, self.transitions_, parents, free)
        return (by_node[observed] @ (owners[:, None] == np.arange(len(self.classes_)))).argmax(
            axis=1
        )


def _allowed(
    n_nodes: int, observed: np.ndarray, owners: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """Return a mask in which labelled nodes may take ``states``, and the others a hidden one."""
    mask = np.tile(owners < 0, (n_nodes, 1))
    mask[observed] = states
    return mask


def marginals(
    scores: np.ndarray, transitions: np.ndarray, parents: np.ndarray, allowed: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return log Z, each node's marginal, and the sum of the (node, parent) marginals."""
    scores = np.where(allowed, scores, -np.inf)
    peaks, links = scores.max(axis=1, keepdims=True), np.exp(transitions)
    beliefs = np.exp(scores - peaks)
    log_partition, pairs = _sum_product(beliefs, links, parents)
    return log_partition + peaks.sum(), beliefs, pairs * links


@kernel
def _sum_product(
    beliefs: np.ndarray, links: np.ndarray, parents: np.ndarray
) -> tuple[float, np.ndarray]:
    """Turn potentials into marginals, in place. Return log Z, and the edges' marginals ÷ links."""
    n_nodes, n_states = beliefs.shape
    messages, pairs, log_partition = np.zeros(beliefs.shape), np.zeros(links.shape), 0.0
    for node in range(n_nodes - 1, -1, -1):
        norm = beliefs[node].sum()
        log_partition += math.log(norm)
        for state in range(n_states):
            beliefs[node, state] /= norm
            add_scaled_row(messages[node], beliefs[node, state], links, state)
        if parents[node] != ROOT:
            set_row_to_product(beliefs, parents[node], beliefs, parents[node], messages[node], 1.0)
    for node in range(n_nodes):
        if parents[node] != ROOT:
            outside = messages[node]
            for state in range(n_states):
                outside[state] = beliefs[parents[node], state] / outside[state]
            for state in range(n_states):
                add_scaled_row(pairs[state], beliefs[node, state], messages, node)
                beliefs[node, state] *= row_dot(links, state, outside)
    return log_partition, pairs
