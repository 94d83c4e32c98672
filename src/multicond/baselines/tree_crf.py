"""A conditional random field on trees, with or without hidden nodes."""

from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees
from multicond.solvers.lbfgs import Function, maximize
from multicond.solvers.margin.problem import side_by_side
from multicond.solvers.sum_product import tree_marginals
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators

FORBIDDEN = -1e9
"""The score of a label that a node may not take. It is finite, so that sums stay comparable."""
GAIN_PER_LABEL = 1e-6
"""L-BFGS has converged when an iteration gains less than this many nats for each label."""


class Graph(NamedTuple):
    """The nodes of a random field, and the states that each may take."""

    trees: Trees
    observed: np.ndarray
    """The nodes that have labels."""
    owners: np.ndarray
    """Each state's label, or −1 for a state of the hidden nodes."""
    allowed: np.ndarray
    """A mask of shape (n_nodes, n_states)."""


class TreeCRF(TaggerMixin, BaseEstimator):
    """Maximises log p(labels | x) − c2 ‖w‖² by L-BFGS, summing over whatever is hidden.

    With ``n_hidden_states`` above 1, supervision by "nodes" gives each label that many hidden
    styles, and supervision by "leaves" gives that many states to the tree's other nodes. With
    nothing hidden it predicts the best labelling, as M3N does, and otherwise each node's most
    probable label.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_hidden_states": [Interval(Integral, 1, None, closed="left")],
        "c2": [Interval(Real, 0, None, closed="left")],
        "supervision": [StrOptions({"nodes", "leaves"})],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_hidden_states: int = 1,
        c2: float = 1.0,
        supervision: str = "nodes",
        max_iter: int = 1000,
        random_state: Seed = None,
    ) -> None:
        self.n_hidden_states = n_hidden_states
        self.c2 = c2
        self.supervision = supervision
        self.max_iter = max_iter
        self.random_state = random_state

    def _graph(self, trees: Trees, labelled: Trees) -> Graph:
        n_labels, n_hidden = len(self.classes_), self.n_hidden_states
        if self.supervision == "leaves" and n_hidden > 1:
            observed = trees.leaf_nodes()
            owners = np.append(np.arange(n_labels), np.full(n_hidden, -1))
        else:
            trees, observed = labelled, np.arange(len(labelled.parents))
            owners = np.repeat(np.arange(n_labels), n_hidden)
        allowed = np.tile(owners < 0, (len(trees.parents), 1))
        allowed[observed] = owners >= 0
        return Graph(trees, observed, owners, allowed)

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        trees, labelled, labels = self._read_training(X, y)
        graph, observed, owners, free = self._graph(trees, labelled)
        clamped, n_states = free.copy(), len(owners)
        clamped[observed] = owners == labels[:, None]
        self.columns_ = used_columns(graph.features)
        features = with_constant(graph.features, self.columns_)

        def expectations(
            weights: np.ndarray, scores: np.ndarray, allowed: np.ndarray
        ) -> tuple[float, np.ndarray, np.ndarray]:
            return marginals(scores, weights[-n_states:], graph.parents, allowed)

        # With nothing hidden, the clamped marginals are counts, which no weight changes.
        start = np.zeros((features.shape[1] + n_states, n_states))
        _, node_counts, edge_counts = expectations(start, np.zeros(free.shape), clamped)
        is_observed = clamped.sum() == len(clamped)

        def log_likelihood(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = features @ weights[:-n_states]
            if is_observed:
                total = np.vdot(node_counts, scores) + np.vdot(edge_counts, weights[-n_states:])
                given = float(total), node_counts, edge_counts
            else:
                given = expectations(weights, scores, clamped)
            every = expectations(weights, scores, free)
            by_node, by_edge = given[1] - every[1], given[2] - every[2]
            return given[0] - every[0], np.vstack([features.T @ by_node, by_edge])

        if not is_observed:  # A random start tells the hidden states apart.
            start += generators(self.random_state)[0].normal(0, 0.1, start.shape)
        weights = fit_weights(self, log_likelihood, start, len(labels))
        self.weights_, self.transitions_ = np.split(weights, [-n_states])
        return self

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        graph, observed, owners, free = self._graph(trees, labelled)
        scores = with_constant(graph.features, self.columns_) @ self.weights_
        if len(owners) == len(self.classes_):
            return graph.best_labels(np.where(free, scores, FORBIDDEN), self.transitions_.T)
        _, by_node, _ = marginals(scores, self.transitions_, graph.parents, free)
        by_label = by_node[observed] @ (owners[:, None] == np.arange(len(self.classes_)))
        return by_label.argmax(axis=1)


def used_columns(features: Any) -> np.ndarray:
    """Return the columns that are not all zero. The penalty keeps the others' weights at zero."""
    return np.flatnonzero(abs(features).sum(axis=0))


def with_constant(features: Any, columns: np.ndarray) -> Any:
    """Return some columns, and then a column of ones."""
    return side_by_side(features[:, columns], np.ones((features.shape[0], 1)))


def fit_weights(crf: Any, log_likelihood: Function, start: np.ndarray, n_labels: int) -> np.ndarray:
    """Return the weights that maximise the penalised likelihood, and record how the fit went."""

    def penalised(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = log_likelihood(point.reshape(start.shape))
        return value - crf.c2 * (point @ point), gradient.ravel() - 2 * crf.c2 * point

    with one_blas_thread(), np.errstate(all="ignore"):
        ascent = maximize(penalised, start.ravel(), crf.max_iter, GAIN_PER_LABEL * n_labels)
    crf.history_, crf.converged_ = ascent.history, ascent.converged
    return ascent.point.reshape(start.shape)


def marginals(
    scores: np.ndarray, transitions: np.ndarray, parents: np.ndarray, allowed: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return log Z, each node's marginal, and the sum of the (node, parent) marginals."""
    found = tree_marginals(parents, np.where(allowed, scores, -np.inf), transitions.T)
    return found.log_partition, found.nodes, found.edges.T
