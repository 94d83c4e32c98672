"""A hidden first column: each row's cluster.

In a table of kinds of thing, such as species, the kind shows in many columns and in none alone. One
tree for each column would have to find it anew, and would mix the kinds a little at every step.
"""

import numpy as np
import pandas as pd

from multicond.models.tables.training.partition import k_means_labels

ROWS_PER_CLUSTER, MAX_CLUSTERS = 25, 32
ROWS_TO_JUDGE, MAX_LEVELS = 2000, 16
MAX_RELATIVE_SCATTER = 0.62
"""Clusters are used only if they are this much tighter than those of the shuffled columns."""


def cluster_labels(numbers: np.ndarray, is_category: list[bool]) -> np.ndarray:
    """Return each row's cluster by k-means, or all zeros if the table has no clusters."""
    labels, random = np.zeros(len(numbers)), np.random.default_rng(0)
    n_clusters = min(len(numbers) // ROWS_PER_CLUSTER, MAX_CLUSTERS)
    if n_clusters < 2:
        return labels
    blocks = [_features(own, kind) for own, kind in zip(numbers.T, is_category, strict=True)]
    points = np.hstack(blocks)
    shuffled = np.hstack([random.permutation(own[:ROWS_TO_JUDGE]) for own in blocks])
    real, by_chance = (
        _scatter(own, k_means_labels(own, n_clusters, random))
        for own in (points[:ROWS_TO_JUDGE], shuffled)
    )
    if real >= MAX_RELATIVE_SCATTER * by_chance:
        return labels
    return pd.factorize(k_means_labels(points, n_clusters, random))[0].astype(float)


def _features(numbers: np.ndarray, is_category: bool) -> np.ndarray:
    """Return a number's rank, or indicators of the commonest levels, with a variance near 1."""
    column = pd.Series(numbers)
    if is_category:
        commonest = column.value_counts().index[:MAX_LEVELS].to_numpy()
        return (1.5 * (numbers[:, None] == commonest)).astype(np.float32)
    ranks = column.rank(pct=True).fillna(0).to_numpy()
    return (np.sqrt(12) * ranks[:, None]).astype(np.float32)


def _scatter(points: np.ndarray, labels: np.ndarray) -> float:
    """Return the sum of squares within the clusters."""
    means = pd.DataFrame(points).groupby(labels).transform("mean").to_numpy()
    return float(np.sum((points - means) ** 2))
