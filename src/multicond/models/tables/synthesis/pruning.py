"""Pruning a scikit-learn ``tree_`` to the splits that the rows support.

An unpruned tree learns its rows by heart, and would draw near copies of them. A node's *cost* is
the negative log-probability of its rows if it were a leaf. The subtree that is kept has the least
total cost, with a penalty for each split.
"""

from typing import Any

import numpy as np
from scipy.special import gammaln

NATS_PER_SPLIT = 2.0
MIN_VARIANCE = 1e-4
"""As a share of the whole column's. It keeps the cost of a leaf of equal values finite."""


def node_sums(tree: Any, leaves: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each node's sum of some rows' values, given the rows' leaves."""
    sums = np.column_stack([np.bincount(leaves, own, tree.node_count) for own in values.T])
    for node, left, right in _splits_from_below(tree):
        sums[node] = sums[left] + sums[right]
    return sums


def choice_costs(tree: Any) -> np.ndarray:
    """Return a classifier's costs, under a Dirichlet prior that is worth one of the root's rows."""
    prior, sizes = tree.value[0, 0], tree.n_node_samples
    counts = tree.value[:, 0] * sizes[:, None]
    return gammaln(sizes + 1) - np.sum(gammaln(counts + prior) - gammaln(prior), axis=1)


def normal_costs(tree: Any, leaves: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Return the costs of whichever column of responses varies least in each node.

    The second term is the small-sample form of Akaike's penalty, for a mean and a variance.
    """
    sizes = tree.n_node_samples
    means, squares = np.hsplit(node_sums(tree, leaves, np.hstack([responses, responses**2])), 2)
    variances = (squares / sizes[:, None] - (means / sizes[:, None]) ** 2).min(axis=1).clip(0)
    return sizes / 2 * np.log(variances + MIN_VARIANCE) + 2 * sizes / np.maximum(sizes - 3, 0.5)


def kept_splits(tree: Any, costs: np.ndarray) -> np.ndarray:
    """Return which nodes are splits of the pruned tree."""
    best, is_split = costs.tolist(), np.zeros(tree.node_count, bool)
    splits = _splits_from_below(tree)
    for node, left, right in splits:
        if (divided := best[left] + best[right] + NATS_PER_SPLIT) < best[node]:
            best[node], is_split[node] = divided, True
    for node, left, right in reversed(splits):
        if not is_split[node]:
            is_split[left] = is_split[right] = False
    return is_split


def _splits_from_below(tree: Any) -> list[list[int]]:
    nodes = np.flatnonzero(tree.children_left >= 0)[::-1]
    return np.column_stack([nodes, tree.children_left[nodes], tree.children_right[nodes]]).tolist()
