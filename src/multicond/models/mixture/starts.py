"""Where the components of one class start.

Each method takes the class's rows as ``values`` of shape (n_columns, n_rows), and their weights.
For this purpose a missing cell is filled with the mean of its column.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

START_ROWS = 2000
"""At most this many rows of a class are used to estimate its clusters and covariance."""
CENTRES_PER_CLUSTER = 5
"""k-means begins with this many centres for each cluster that is wanted."""
ROWS_PER_CENTRE = 16
"""Those first centres are fitted to a sample of this many rows for each of them."""
LLOYD_STEPS = 2


class Start(NamedTuple):
    """Components' relative sizes and means, and a matrix D for the covariance Dᵀ D of them all."""

    sizes: np.ndarray
    means: np.ndarray
    deviations: np.ndarray


def random_rows(
    values: np.ndarray, weights: np.ndarray, n_components: int, random_state: np.random.RandomState
) -> Start:
    """Centre the components on random rows, and give them the spread of the whole class."""
    # Weighted sampling without replacement (Efraimidis and Spirakis): keep the smallest
    # Exp(1) / weight.
    draws = random_state.standard_exponential(len(weights))
    chosen = np.argpartition(draws / weights, np.arange(n_components))[:n_components]
    rows = np.argpartition(draws, min(START_ROWS, len(draws)) - 1)[:START_ROWS]
    centre, residuals, shares = _sample(values, weights, np.sort(rows))
    means = centre + np.nan_to_num(values[:, chosen].T - centre)
    return Start(np.ones(n_components), means, residuals * np.sqrt(shares)[:, None])


def k_means(
    values: np.ndarray, weights: np.ndarray, n_components: int, random_state: np.random.RandomState
) -> Start:
    """Centre the components on k-means clusters, and give them the spread within those.

    Lloyd's steps seldom recover a cluster in which no centre began. So they begin with a surplus
    of centres, which are then merged by Ward's criterion.
    """
    random, n_centres = (
        np.random.default_rng(random_state.randint(2**31)),
        CENTRES_PER_CLUSTER * n_components,
    )
    n_rows = min(len(weights), max(START_ROWS, n_centres))
    centre, points, shares = _sample(values, weights, random.choice(len(weights), n_rows, False))
    subset = slice(ROWS_PER_CENTRE * n_centres)
    means, sizes, _ = _lloyd(points[subset], shares[subset], points[:n_centres])
    means, sizes, nearest = _lloyd(points, shares, _merged(means, sizes, n_components))
    return Start(sizes, centre + means, (points - means[nearest]) * np.sqrt(shares)[:, None])


STARTS: dict[str, Callable[[np.ndarray, np.ndarray, int, np.random.RandomState], Start]] = {
    "random_from_data": random_rows,
    "kmeans": k_means,
}


def _sample(
    values: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean, the residuals and the shares of weight of some rows."""
    cells, shares = values[:, rows].T, weights[rows] / weights[rows].sum()
    observed = ~np.isnan(cells)
    centre = shares @ np.where(observed, cells, 0) / np.maximum(shares @ observed, 1e-300)
    return centre, np.where(observed, cells - centre, 0), shares


def _lloyd(
    points: np.ndarray, shares: np.ndarray, means: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the clusters' means and sizes, and each point's cluster, after a few steps.

    A cluster's previous mean counts as a point of tiny weight, so an empty cluster stays in place.
    """
    lightest = 1e-3 * shares.min()
    extended = np.column_stack([points, np.ones(len(points))])
    columns = np.arange(len(points) + 1)
    for _ in range(LLOYD_STEPS):
        nearest = (extended @ np.vstack([means.T, -(means**2).sum(axis=1) / 2])).argmax(axis=1)
        totals = sparse.csc_array((shares, nearest, columns), (len(means), len(points))) @ extended
        sizes = totals[:, -1] + lightest
        means = (totals[:, :-1] + lightest * means) / sizes[:, None]
    return means, sizes, nearest


def _merged(means: np.ndarray, sizes: np.ndarray, n_clusters: int) -> np.ndarray:
    """Merge the pair that adds least to the scatter, ‖μ_a − μ_b‖² / (1/n_a + 1/n_b), repeatedly."""
    means, sizes, remains = means.copy(), sizes.copy(), np.ones(len(means), bool)
    costs = cdist(means, means, "sqeuclidean") / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(means) - n_clusters):
        kept, removed = divmod(int(costs.argmin()), len(means))
        sizes[kept] += sizes[removed]
        means[kept] += (means[removed] - means[kept]) * (sizes[removed] / sizes[kept])
        remains[removed] = False
        updated = ((means - means[kept]) ** 2).sum(axis=1) / (1 / sizes + 1 / sizes[kept])
        costs[kept] = costs[:, kept] = np.where(remains, updated, np.inf)
        costs[removed] = costs[:, removed] = costs[kept, kept] = np.inf
    return means[remains]
