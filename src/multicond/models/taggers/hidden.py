"""The latent tagger's hidden nodes: their prior given features, and posterior given labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import rel_entr, softmax
from sklearn.metrics.pairwise import euclidean_distances

from multicond.models.taggers.trees import Trees
from multicond.solvers.kmeans import cluster
from multicond.solvers.margin.latent import Links, tilts_of
from multicond.solvers.margin.problem import ROOT, Problem, kronecker_rows, labelling
from multicond.solvers.margin.sharing import sharing_matrix
from multicond.solvers.margin.solver import Solution

UNIFORM_SHARE = 1e-3
SHARED_VARIANCE = 0.2


def hidden_nodes(trees: Trees, supervision: str) -> tuple[Any, np.ndarray]:
    """Return the features of the hidden nodes, and the hidden node of each labelled one."""
    if supervision == "nodes":
        return trees.features, np.arange(len(trees.parents))
    leaves = trees.leaf_nodes()
    above = np.where(trees.parents[leaves] == ROOT, leaves, trees.parents[leaves])
    nodes, owners = np.unique(above, return_inverse=True)
    return trees.features[nodes], owners


def fit_prior(
    features: Any, n_states: int, temperature: float, random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return the centres and the bandwidth of ``hidden_prior``, by k-means."""
    centres, spread = cluster(features, n_states, random)
    # Where every node sits on a centre, the spread is only rounding error.
    least = 1e-6 * centres.var(axis=0).sum()
    return centres, float(temperature * max(spread, least)) or 1.0


def state_mixing(n_states: int) -> np.ndarray:
    """Return the matrix that mixes the fitted blocks of weights into each state's weights."""
    return sharing_matrix(n_states, SHARED_VARIANCE)


def by_state(weights: np.ndarray, n_states: int, n_labels: int) -> np.ndarray:
    """Return the solver's weights in the shape (n_features, n_states, n_labels)."""
    mixing = state_mixing(n_states)
    return mixing @ weights[:-n_labels, :n_labels].reshape(-1, mixing.shape[1], n_labels)


def hidden_prior(features: Any, centres: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return p₀(z | x) ∝ exp(−‖x − centre_z‖² / bandwidth), mixed with a little of the uniform."""
    nearness = softmax(-euclidean_distances(features, centres, squared=True) / bandwidth, axis=1)
    return (1 - UNIFORM_SHARE) * nearness + UNIFORM_SHARE / len(centres)


@dataclass(frozen=True)
class HiddenNodes:
    """Labelled nodes, each joined to one hidden node, whose state chooses its weights.

    The states share part of their weights, so a rare state borrows strength from the others.
    """

    labelled: Trees
    features: Any
    labels: np.ndarray
    n_labels: int
    owners: np.ndarray
    """The hidden node of each labelled node. An example's hidden nodes are consecutive."""
    priors: np.ndarray

    @property
    def _mixing(self) -> np.ndarray:
        return state_mixing(self.priors.shape[1])

    def problem(self, posteriors: np.ndarray) -> Problem:
        """Return the max-margin problem whose features are their expectations under q(z)."""
        features = kronecker_rows(self.features, posteriors[self.owners] @ self._mixing)
        return labelling(self.labelled.forest(features), self.labels, self.n_labels)

    def posteriors(self, solution: Solution, C: float, tol: float) -> np.ndarray:
        """Return the q(z) that minimises KL(q ‖ p₀) + C Σ hinge, given the weights."""
        n_nodes, n_states = len(self.labels), self.priors.shape[1]
        table = by_state(solution.weights, n_states, self.n_labels)
        gains = (self.features @ table.reshape(len(table), -1)).reshape(n_nodes, n_states, -1)
        problem = labelling(
            self.labelled.forest(np.empty((n_nodes, 0))), self.labels, self.n_labels
        )
        links = Links(self.owners, np.arange(n_nodes), gains)
        transitions = solution.weights[-self.n_labels :]
        tilts = tilts_of(problem, solution.duals, np.log(self.priors), links, transitions, C, tol)
        return softmax(np.log(self.priors) + tilts, axis=1)

    def divergence(self, posteriors: np.ndarray) -> float:
        """Return Σ KL(q(z) ‖ p₀(z | x))."""
        return float(rel_entr(posteriors, self.priors).sum())
