"""Marginals under p(y) ∝ exp(score of y) on trees, by sum-product."""

import math
from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import add_scaled_row, row_dot
from multicond.kernels.elementary import exp, log_double
from multicond.kernels.jit import kernel
from multicond.solvers.margin.problem import ROOT


class Marginals(NamedTuple):
    log_partition: float
    nodes: np.ndarray
    """p(y_v = label), of shape (n_nodes, n_labels)."""
    edges: np.ndarray
    """The expected number of edges with each pair of labels, laid out as ``transitions`` is."""


def tree_marginals(parents: np.ndarray, scores: np.ndarray, transitions: np.ndarray) -> Marginals:
    """Return the marginals of a forest. A score of −∞ forbids a label, or a pair of them.

    ``transitions`` has a row for the parent's label, and parents come before their children.
    """
    peak = transitions.max()
    links = np.exp(np.maximum(transitions - peak, -300)) * np.isfinite(transitions)
    beliefs, pairs = np.array(scores, dtype=float, order="C"), np.zeros(links.shape)
    by_child, messages = np.ascontiguousarray(links.T), np.zeros(beliefs.shape)
    log_partition = _sum_product(parents, beliefs, by_child, messages, pairs)
    return Marginals(log_partition + peak * np.sum(parents != ROOT), beliefs, pairs.T * links)


@kernel
def _sum_product(
    parents: np.ndarray,
    beliefs: np.ndarray,
    links: np.ndarray,
    messages: np.ndarray,
    pairs: np.ndarray,
) -> float:
    """Turn scores into marginals in place, and return log Z.

    The edges' marginals ÷ links are added to ``pairs``. Both have a row for the child's label.
    Messages reach a parent as logarithms, so a node with many children cannot underflow.
    """
    n_nodes, n_labels = beliefs.shape
    log_partition = 0.0
    for node in range(n_nodes - 1, -1, -1):
        own, message, peak = beliefs[node], messages[node], -np.inf
        for label in range(n_labels):
            peak = own[label] if own[label] > peak else peak
        for label in range(n_labels):
            own[label] = exp(own[label] - peak) if own[label] > -np.inf else 0.0
        log_partition += peak
        if parents[node] != ROOT:
            for label in range(n_labels):
                add_scaled_row(message, own[label], links, label)
            above = beliefs[parents[node]]
            for label in range(n_labels):
                above[label] += log_double(message[label]) if message[label] > 0 else -np.inf
    for node in range(n_nodes):
        own, outside = beliefs[node], messages[node]
        if parents[node] != ROOT:
            above = beliefs[parents[node]]
            for label in range(n_labels):
                outside[label] = above[label] / outside[label] if outside[label] > 0 else 0.0
            for label in range(n_labels):
                add_scaled_row(pairs[label], own[label], messages, node)
                own[label] *= row_dot(links, label, outside)
        norm = 0.0
        for label in range(n_labels):
            norm += own[label]
        log_partition += math.log(norm)  # It is 1, but for rounding, at every node except a root.
        for label in range(n_labels):
            own[label] /= norm
    return log_partition
