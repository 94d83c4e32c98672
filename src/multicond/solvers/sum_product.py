"""Each node's marginal under p(y) ∝ exp(score of y), by sum-product."""

import math

import numpy as np

from multicond.kernels.dense import add_scaled_row, row_dot
from multicond.kernels.elementary import exp
from multicond.kernels.jit import kernel
from multicond.solvers.margin.problem import ROOT


def node_marginals(parents: np.ndarray, scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Return p(y_v = label), of shape (n_nodes, n_labels). A score of −∞ forbids a label.

    ``transitions`` has a row for the parent's label, and parents come before their children.
    """
    links = np.exp(np.maximum(transitions - transitions.max(), -300)) * np.isfinite(transitions)
    beliefs = np.array(scores, dtype=float, order="C")
    _sum_product(parents, beliefs, np.ascontiguousarray(links.T), np.zeros(beliefs.shape))
    return beliefs


@kernel
def _sum_product(
    parents: np.ndarray, beliefs: np.ndarray, links: np.ndarray, messages: np.ndarray
) -> None:
    """Turn scores into marginals, in place. ``links`` has a row for the child's label.

    Messages are added to a parent as logarithms, so a node with many children cannot underflow.
    """
    n_nodes, n_labels = beliefs.shape
    for node in range(n_nodes - 1, -1, -1):
        peak = -np.inf
        for label in range(n_labels):
            peak = beliefs[node, label] if beliefs[node, label] > peak else peak
        for label in range(n_labels):
            belief = beliefs[node, label]
            beliefs[node, label] = exp(belief - peak) if belief > -np.inf else 0.0
        if parents[node] != ROOT:
            for label in range(n_labels):
                add_scaled_row(messages[node], beliefs[node, label], links, label)
            for label in range(n_labels):
                beliefs[parents[node], label] += math.log(messages[node, label])
    for node in range(n_nodes):
        if parents[node] != ROOT:
            outside = messages[node]
            for label in range(n_labels):
                if outside[label] > 0:
                    outside[label] = beliefs[parents[node], label] / outside[label]
            for label in range(n_labels):
                beliefs[node, label] *= row_dot(links, label, outside)
        norm = 0.0
        for label in range(n_labels):
            norm += beliefs[node, label]
        for label in range(n_labels):
            beliefs[node, label] /= norm
