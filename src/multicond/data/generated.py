"""Data drawn from known models."""

import numpy as np

from multicond.data.dataset import Dataset


def interleaved_clusters(random: np.random.Generator) -> Dataset:
    """Return data like the paper's Figure 1, which gives no coordinates.

    Each class has its four clusters at the corners of a wide rectangle, and the second class is
    the first moved up by half the height. Two components a class fit the density best as columns,
    which says nothing about the class, and classify best as rows.
    """
    corners = np.array([[0, 0], [5, 0], [0, 4], [5, 4]])
    return _clusters(np.vstack([corners, corners + np.array([0, 2])]), 1000, random)


def scattered_clusters(random: np.random.Generator) -> Dataset:
    """Return the same two classes of four clusters, at random places in a square of side 7."""
    return _clusters(random.uniform(0, 7, (8, 2)), 250, random)


def _clusters(centres: np.ndarray, n_test: int, random: np.random.Generator) -> Dataset:
    """Draw 100 training and ``n_test`` test points from each cluster, with σ = 0.5."""
    clusters = np.tile(np.arange(len(centres)), 100 + n_test)
    X = random.normal(centres[clusters], 0.5)
    is_test = np.arange(len(X)) >= 100 * len(centres)
    return Dataset(X, 2 * clusters // len(centres), is_test=is_test)
