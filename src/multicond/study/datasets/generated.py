"""Data drawn from known models."""

import numpy as np
import pandas as pd

from multicond.study.datasets.dataset import Dataset, ragged


def interleaved_clusters(random: np.random.Generator) -> Dataset:
    """Return data like Figure 1 of Pal, Wang, Kelm and McCallum, who give no coordinates.

    Each class has its four clusters at the corners of a wide rectangle, and the second class is the
    first moved up by half the height. With two components for each class, the density is fitted
    best by components that cover the left and right pairs of clusters, which do not separate the
    classes. Classification is best with components that cover the top and bottom pairs.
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
    y = np.where(clusters < len(centres) // 2, 0, 1)
    is_test = np.arange(len(X)) >= 100 * len(centres)
    return Dataset(X, y, is_test=is_test)


def separable_classes(random: np.random.Generator) -> Dataset:
    """Return 300 rows of two unit normal classes, whose means differ by 3 in each of 4 columns."""
    y = np.arange(300) % 2
    return Dataset(3 * y[:, None] + random.normal(size=(300, 4)), y)


def large_table(
    random: np.random.Generator, has_classes: bool = False, n_rows: int = 125_000
) -> Dataset:
    """Return 12 numbers and 4 categories, with a target that has steps, curves and interactions.

    The numbers are correlated, and half of them are skewed. A column of 500 shops has an effect,
    and one of 200 codes has none. The class says whether the target is above its median.
    """
    shared = random.normal(size=(n_rows, 3)) @ random.normal(0, 0.4, (3, 12))
    x = (shared + random.normal(size=(n_rows, 12))).T
    sizes = {"channel": 3, "region": 12, "shop": 500, "code": 200}
    levels = {name: random.integers(size, size=n_rows) for name, size in sizes.items()}
    y = (
        np.sin(2 * x[0])
        + x[1] * x[2] / 2
        + (x[3] > 0.5) * (x[6] < 0)
        + np.abs(x[7]) / 2
        + x[8] * (levels["channel"] - 1) / 2
        + random.normal(0, 0.5, 12)[levels["region"]]
        + random.normal(0, 0.3, 500)[levels["shop"]]
        + random.normal(0, 0.5, n_rows)
    )
    X = pd.DataFrame(np.vstack([x[:6], np.exp(x[6:])]).T).add_prefix("x")
    X = X.join(pd.DataFrame(levels).map("level {}".format))
    return Dataset.from_columns(X, (y > np.median(y)).astype(int) if has_classes else y)


def noisy_chains(random: np.random.Generator) -> Dataset:
    """Return 50 training and 500 test chains of length 8, whose features are mostly noise.

    Each of four labels follows itself with probability 0.7. Of 200 features with unit noise, the
    first ten have a mean of ±0.6 that depends on the label.
    """
    means = np.zeros((4, 200))
    means[:, :10] = random.choice([-0.6, 0.6], (4, 10))
    steps = random.choice(4, (550, 8), p=[0.7, 0.1, 0.1, 0.1])
    labels = (random.integers(4, size=(550, 1)) + steps.cumsum(axis=1)) % 4
    X = random.normal(means[labels])
    return Dataset(ragged(list(X)), ragged(list(labels)), is_test=np.arange(550) >= 50)


def locally_linear(
    random: np.random.Generator,
    n_features: int = 10,
    spread: float = 2,
    n_clusters: int = 5,
    n_train: int = 600,
) -> Dataset:
    """Return ``n_train`` training and 2,000 test rows from Gaussian clusters.

    Within each cluster, a hyperplane of its own separates the two classes.
    """
    centres = random.normal(0, spread, (n_clusters, n_features))
    normals, n_rows = random.normal(size=(n_clusters, n_features)), n_train + 2000
    clusters = random.integers(n_clusters, size=n_rows)
    offsets = random.normal(size=(n_rows, n_features))
    y = (np.sum(offsets * normals[clusters], axis=1) > 0).astype(int)
    return Dataset(centres[clusters] + offsets, y, is_test=np.arange(n_rows) >= n_train)


def quadrants(random: np.random.Generator) -> Dataset:
    """Return 600 training and 2,000 test rows from one Gaussian in ten dimensions.

    The class says whether the first two columns have the same sign. So the rows have no clusters,
    and no linear rule beats chance, but one does within any half of that plane.
    """
    X = random.normal(size=(2600, 10))
    return Dataset(X, (X[:, 0] * X[:, 1] > 0).astype(int), is_test=np.arange(2600) >= 600)


def planted_features(
    random: np.random.Generator,
    n_latent: int = 5,
    n_train: int = 600,
    equal_columns: bool = True,
    first_strength: float = 1.0,
) -> Dataset:
    """Return ``n_train`` training and 500 test rows, each a sum of binary features plus noise.

    A row has each feature with probability 0.3, and its class says whether it has the first. The
    noise has σ = 0.5. With ``equal_columns``, a feature adds ±1 to each of 36 columns, so they all
    have the same variance. Otherwise it adds a standard normal number to each. What the first
    feature adds is multiplied by ``first_strength``.
    """
    patterns, n_rows = random.normal(size=(n_latent, 36)), n_train + 500
    if equal_columns:
        patterns = np.sign(patterns)
    patterns[0] *= first_strength
    has_feature = random.random((n_rows, n_latent)) < 0.3
    X = random.normal(has_feature @ patterns, 0.5)
    return Dataset(X, has_feature[:, 0].astype(int), is_test=np.arange(n_rows) >= n_train)
