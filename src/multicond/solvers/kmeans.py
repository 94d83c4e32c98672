"""k-means, as a start for hidden states."""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from multicond.utils.threads import one_blas_thread


def cluster(
    features: Any, n_clusters: int, random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """Return k-means centres, and the mean squared distance to the nearest."""
    means = KMeans(min(n_clusters, features.shape[0]), random_state=int(random.integers(2**31)))
    # Threads would change the order of sums. Equal centres, from repeated rows, do no harm.
    with (
        one_blas_thread(),
        threadpool_limits(1, user_api="openmp"),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        means.fit(features)
    return means.cluster_centers_, means.inertia_ / features.shape[0]
