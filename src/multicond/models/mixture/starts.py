"""Where the components of one class start.

Each method takes the class's rows as ``values`` of shape (n_columns, n_rows), and their weights.
For this purpose a missing cell is filled with the mean of its column.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from multicond.kernels.dense import add_scaled_row
from multicond.kernels.jit import kernel

START_ROWS = 2000
"""At most this many rows of a class are used to estimate its clusters and covariance."""
CENTRES_PER_CLUSTER = 5
"""k-means begins with this many centres for each cluster that is wanted."""
ROWS_PER_CENTRE = 16
"""Those first centres are fitted to a sample of this many rows for each of them."""
FIRST_STEPS, STAGE_STEPS, LAST_STEPS = 2, 5, 30
"""The most of Lloyd's steps: for the first centres, between merges, and after the last merge."""
SETTLED_SHARE = 0.005
"""Lloyd's steps stop when no more than this share of the rows change their cluster."""


class Start(NamedTuple):
    """Components' relative sizes and means, and a matrix D for the covariance Dᵀ D of them all."""

    sizes: np.ndarray
    means: np.ndarray
    deviations: np.ndarray


class _Clusters(NamedTuple):
    means: np.ndarray
    sizes: np.ndarray
    nearest: np.ndarray
    """Each point's cluster."""
    is_settled: bool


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
    of centres, which are then merged by Ward's criterion. Where clusters overlap, merging all at
    once often joins the wrong ones, so the surplus is halved in stages, with steps between them.
    """
    random, n_centres = (
        np.random.default_rng(random_state.randint(2**31)),
        CENTRES_PER_CLUSTER * n_components,
    )
    n_rows = min(len(weights), max(START_ROWS, n_centres))
    centre, points, shares = _sample(values, weights, random.choice(len(weights), n_rows, False))
    subset = slice(ROWS_PER_CENTRE * n_centres)
    clusters = _lloyd(points[subset], shares[subset], points[:n_centres], FIRST_STEPS)
    at_once = _lloyd(points, shares, _merged(clusters, n_components), FIRST_STEPS + 1)
    if at_once.is_settled:  # The clusters are distinct.
        clusters = at_once
    else:
        for halvings in range(n_components.bit_length() + 1):
            surplus = n_components >> halvings
            means = _merged(clusters, n_components + surplus)
            clusters = _lloyd(points, shares, means, STAGE_STEPS if surplus else LAST_STEPS)
    points -= clusters.means.take(clusters.nearest, axis=0)
    points *= np.sqrt(shares)[:, None]
    return Start(clusters.sizes, centre + clusters.means, points)


STARTS: dict[str, Callable[[np.ndarray, np.ndarray, int, np.random.RandomState], Start]] = {
    "random_from_data": random_rows,
    "kmeans": k_means,
}


def _sample(
    values: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean, the residuals and the shares of weight of some rows."""
    cells, shares = np.ascontiguousarray(values.T[rows]), weights[rows] / weights[rows].sum()
    gaps = np.isnan(cells)
    cells[gaps] = 0
    centre = shares @ cells / np.maximum(shares @ ~gaps, 1e-300)
    cells -= centre
    cells[gaps] = 0
    return centre, cells, shares


def _lloyd(points: np.ndarray, shares: np.ndarray, means: np.ndarray, max_steps: int) -> _Clusters:
    """Move each point to its nearest mean, and each mean to the centre of its points, repeatedly.

    A cluster's previous mean counts as a point of tiny weight, so an empty cluster stays in place.
    """
    lightest, nearest = 1e-3 * shares.min(), np.full(len(points), -1)
    for _ in range(max_steps):
        previous, nearest = nearest, _nearest(means @ points.T, np.vecdot(means, means) / 2)
        totals, sizes = lightest * means, np.bincount(nearest, shares, len(means)) + lightest
        _add_to_clusters(totals, nearest, points, shares)
        means = totals / sizes[:, None]
        if np.count_nonzero(nearest != previous) <= SETTLED_SHARE * len(points):
            return _Clusters(means, sizes, nearest, True)
    return _Clusters(means, sizes, nearest, False)


@kernel
def _nearest(products: np.ndarray, half_squares: np.ndarray) -> np.ndarray:
    """Return the k that maximises μ_k·x − ‖μ_k‖²/2, for each column of ``products``."""
    n_points = products.shape[1]
    best, nearest = np.empty(n_points), np.empty(n_points, np.intp)
    for k in range(len(products)):
        own, half_square = products[k], half_squares[k]
        for i in range(n_points):
            score = own[i] - half_square
            is_nearer = (k == 0) | (score > best[i])
            best[i], nearest[i] = (score, k) if is_nearer else (best[i], nearest[i])
    return nearest


@kernel
def _add_to_clusters(
    totals: np.ndarray, nearest: np.ndarray, points: np.ndarray, shares: np.ndarray
) -> None:
    for i in range(len(points)):
        add_scaled_row(totals[nearest[i]], shares[i], points, i)


def _merged(clusters: _Clusters, n_clusters: int) -> np.ndarray:
    """Return the means that remain after merging down to ``n_clusters``."""
    means, sizes = clusters.means.copy(), clusters.sizes.copy()
    _merge(means, sizes, n_clusters)
    return means[sizes > 0]


@kernel
def _merge(means: np.ndarray, sizes: np.ndarray, n_clusters: int) -> None:
    """Merge the pair that adds least to the scatter, ‖μ_a − μ_b‖² / (1/n_a + 1/n_b), repeatedly.

    This works in place. A cluster that is merged into another is left with a size of 0.
    """
    n_centres, n_columns = means.shape
    costs = np.empty((n_centres, n_centres))
    changed = -1
    for _ in range(n_centres - n_clusters):
        least, kept, removed = np.inf, 0, 0
        for a in range(n_centres):
            for b in range(a + 1, n_centres if sizes[a] else 0):
                if changed < 0 or changed in (a, b):
                    distance = 0.0
                    for d in range(n_columns):
                        distance += (means[a, d] - means[b, d]) ** 2
                    costs[a, b] = distance / (1 / sizes[a] + 1 / sizes[b])
                if sizes[b] and (costs[a, b] < least or not removed):
                    least, kept, removed = costs[a, b], a, b
        sizes[kept] += sizes[removed]
        for d in range(n_columns):
            means[kept, d] += (means[removed, d] - means[kept, d]) * (sizes[removed] / sizes[kept])
        sizes[removed], changed = 0.0, kept
